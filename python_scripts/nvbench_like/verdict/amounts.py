"""Counters that are counted, not timed, such as peak memory. Steady ones need no statistics."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from nvbench_like.results import tags
from nvbench_like.verdict.model import Change, Verdict
from nvbench_like.verdict.series import Series

_FALLS_TO_FAIL = 6


def exact_changes(series: Sequence[Series]) -> list[Change | None]:
    """None for each series that is not such a counter, or that varies within a side."""
    changes = [_exact_change(each) if each.estimate == "counter" else None for each in series]
    lowest: dict[str, float] = {}
    for change in filter(None, changes):
        # A fall to nothing is no accident.
        ratio = (1 + (change.change or 0)) or 1
        lowest[change.metric] = min(lowest.get(change.metric, 1), ratio)
    return [
        change and _doubted(each, change, lowest[change.metric])
        for each, change in zip(series, changes, strict=True)
    ]


def _doubted(series: Series, change: Change, lowest_ratio: float) -> Change:
    """Peak memory varies by itself where threads or streams race, and one run cannot show that.

    Such a counter also falls in some states, so a rise must dwarf the deepest fall to fail.
    """
    is_repeated = min(len(series.match.baseline), len(series.match.candidate)) > 1
    if change.verdict != "slower" or change.change is None or is_repeated:
        return change
    if (1 + change.change) * lowest_ratio**_FALLS_TO_FAIL > 1:
        return change
    return replace(
        change, verdict="suspect", advice="this counter also fell elsewhere; repeat runs"
    )


def _exact_change(series: Series) -> Change | None:
    sides = [set(series.values(side)) for side in (series.match.baseline, series.match.candidate)]
    if any(len(values) != 1 or not 0 <= min(values) < math.inf for values in sides):
        return None
    (baseline,), (candidate,) = sides
    is_amount = series.hint == "bytes" or tags.is_amount(series.metric)
    is_plain = baseline == candidate or 0 in (baseline, candidate)
    if not is_plain and (series.higher_is_better or not is_amount):
        return None
    before, after = (candidate, baseline) if series.higher_is_better else (baseline, candidate)
    change = 0.0 if before == after else (after - before) / before if before else math.inf
    verdict: Verdict = "same"
    if change != 0 and abs(change) >= series.threshold:
        verdict = "slower" if change > 0 else "faster"
    size = change if math.isfinite(change) else None
    values = baseline, candidate, size, size, size, series.threshold
    return Change(series.metric, verdict, "counter", *values, hint=series.hint)
