"""From a test's judgement to a `Change` for each series, by rules that know the benchmarks."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from statistics import median
from typing import cast

import numpy as np

from nvbench_like.results import tags
from nvbench_like.stats import (
    FASTER,
    SAME,
    SLOWER,
    SUSPECT,
    UNSURE,
    VERDICT_NAMES,
    Floats,
    Integers,
    Judgement,
    Mask,
    Rule,
)
from nvbench_like.stats.constants import FALLS_TO_FAIL, LARGEST_DRIFT, SPIKE_IN_SIGMAS
from nvbench_like.stats.judgement import judge_exact, same_bound, slow_bound
from nvbench_like.verdict import tables
from nvbench_like.verdict.model import Change, Verdict
from nvbench_like.verdict.series import Series


@dataclass(frozen=True)
class _Judged:
    """What the rules look at. The arrays have an entry for each series."""

    series: Sequence[Series]
    change: Floats
    margin: Floats
    """0 for a secondary series, which is judged by its estimate."""
    threshold: Floats
    is_secondary: Mask
    is_exact: Mask
    advantage: Floats
    handicap: Floats
    """Both as in `LoadEffect`."""
    has_unlike_options: Mask
    has_unlike_timing: Mask
    lacks_fork: bool


def _count_also_fell(judged: _Judged, verdict: Integers) -> Mask:
    """Peak memory varies by itself where threads or streams race, and one run cannot show that.

    Such a counter also falls in some states, so a rise must dwarf the deepest fall to fail.
    """
    positions = np.flatnonzero(judged.is_exact).tolist()
    exact = [(at, judged.series[at], judged.change[at]) for at in positions]
    deepest: dict[str, float] = {}
    for _, series, change in exact:
        if math.isfinite(change):  # A fall to nothing is no accident.
            deepest[series.metric] = max(deepest.get(series.metric, 0), -change)
    is_doubted = np.zeros(len(verdict), bool)
    for at, series, change in exact:
        is_single = min(len(series.match.baseline), len(series.match.candidate)) == 1
        is_doubted[at] = is_single and change <= FALLS_TO_FAIL * deepest.get(series.metric, 0)
    return np.equal(verdict, SLOWER) & is_doubted


def _load_explains_gain(judged: _Judged, verdict: Integers) -> Mask:
    is_own_gain = judged.change + judged.advantage <= -slow_bound(judged.threshold)
    return np.equal(verdict, FASTER) & (judged.advantage > 0) & ~is_own_gain


def _load_leaves_doubt(judged: _Judged, verdict: Integers) -> Mask:
    """Other work or another clock could explain the rise that was seen, or hide one."""
    bound = slow_bound(judged.threshold)
    rise = judged.change - judged.handicap
    is_slower_anyway = np.equal(verdict, SLOWER) & (rise >= np.maximum(bound, judged.margin))
    may_explain = (judged.handicap > 0) & (judged.change >= bound)
    worst = judged.change + judged.advantage
    is_bounded = (worst < bound) & (worst + judged.margin < same_bound(judged.threshold))
    return ~is_slower_anyway & (may_explain | ((judged.advantage > 0) & ~is_bounded))


def _depends_on_fork(judged: _Judged, verdict: Integers) -> Mask:
    """The candidate is slower than one level that the series has had, and not than another."""
    depends = np.zeros(len(verdict), bool)
    for at in np.flatnonzero(~judged.is_secondary & judged.lacks_fork).tolist():
        series = judged.series[at]
        before, after = (
            [score for state in side if math.isfinite(score := series.score(state))]
            for side in series.match.states()
        )
        if before and after:
            levels = [*map(median, zip(before, before[1:], before[2:], strict=False)), before[-1]]
            noise = max(SPIKE_IN_SIGMAS * judged.margin[at], series.threshold, LARGEST_DRIFT)
            has_moved = min(median(after), max(levels)) - min(levels) > noise
            is_slower_anyway = verdict[at] == SLOWER and median(after) - max(levels) > noise
            depends[at] = has_moved and not is_slower_anyway
    return depends


def _lacks_value(judged: _Judged, _verdict: Integers) -> Mask:
    """A secondary series may lack one for good reason, and its state's times speak for it."""
    return np.isnan(judged.change) & ~judged.is_secondary


def _lacks_only_baseline(judged: _Judged, verdict: Integers) -> Mask:
    lacks = _lacks_value(judged, verdict)
    for at in np.flatnonzero(lacks).tolist():
        series = judged.series[at]
        before, after = (
            any(math.isfinite(series.score(state)) for state in side)
            for side in series.match.states()
        )
        lacks[at] = after and not before
    return lacks


SERIES_RULES: list[Rule[_Judged]] = [
    Rule("count_also_fell", _count_also_fell, SUSPECT),
    Rule("gain_from_load", _load_explains_gain, SAME),
    Rule("unlike_load", _load_leaves_doubt, UNSURE),
    Rule("unlike_options", lambda judged, _: judged.has_unlike_options, UNSURE),
    Rule("unknown_fork", _depends_on_fork, UNSURE),
    Rule("no_usable_time", _lacks_value, UNSURE),
    Rule("unlike_timing", lambda judged, _: judged.has_unlike_timing, UNSURE),
    Rule("no_baseline_time", _lacks_only_baseline, UNSURE),
]
"""They follow the rules of whichever test was made."""


def describe_changes(
    series: Sequence[Series], tested: Judgement, unlike_options: Container[int], lacks_fork: bool
) -> list[Change]:
    """`unlike_options` holds the `id` of each match whose sides had other options."""
    judgement, threshold = tested.select(np.arange(len(series))), tables.thresholds(series)
    exact = np.array([_exact_change(each) for each in series], float)
    is_exact = ~np.isnan(exact)
    judgement.assign(is_exact, judge_exact(exact[is_exact], threshold[is_exact]))
    has_unlike_timing = np.array([each.timing is None for each in series], bool)
    judgement.change[has_unlike_timing] = np.nan
    advantage, handicap = np.array([each.load for each in series], float).reshape(-1, 2).T
    is_secondary = np.array([each.kind.is_secondary for each in series], bool)
    judged = _Judged(
        series,
        judgement.change,
        np.where(is_secondary, 0, judgement.margin),
        threshold,
        is_secondary,
        is_exact,
        advantage,
        handicap,
        np.array([id(each.match) in unlike_options for each in series], bool),
        has_unlike_timing,
        lacks_fork,
    )
    judgement.apply(SERIES_RULES, judged)
    columns = judgement.verdict, judgement.rule, judgement.change, judgement.margin
    entries = zip(series, *(c.tolist() for c in (*columns, judgement.resolution)), strict=True)
    return [_change(*entry) for entry in entries]


def fraction(logarithm: float) -> float | None:
    """0.02 for the logarithm of 1.02; None for NaN, and for what no float holds."""
    return math.expm1(logarithm) if logarithm < 700 else None


def _exact_change(series: Series) -> float:
    """Of a counter that is steady on both sides, such as peak memory. NaN for any other series."""
    if series.estimate != "counter":
        return math.nan
    sides = [set(series.values(side)) for side in (series.match.baseline, series.match.candidate)]
    if any(len(values) != 1 or min(values) < 0 for values in sides):
        return math.nan
    (before,), (after,) = sides
    if before == after:
        return 0
    if 0 in (before, after):
        return math.inf if (after > before) != series.higher_is_better else -math.inf
    is_amount = series.hint == "bytes" or tags.is_amount(series.metric)
    return math.log(after / before) if is_amount and not series.higher_is_better else math.nan


def _change(
    series: Series, code: int, rule: str, change: float, margin: float, resolution: float
) -> Change:
    match = series.match
    baseline = candidate = None
    if not (series.kind.follows_outliers and code == SAME):  # No row shows a cleared mean.
        baseline = _centre(series.values(match.baseline))
        candidate = _centre(series.values(match.candidate))
    if baseline and candidate and abs(change) < 100 and margin != 0:
        # The figures must agree with the change, which may rest on only some of the runs.
        factor = math.exp(-change if series.higher_is_better else change)
        if match.has_history:
            baseline = candidate / factor
        elif len(match.candidate) > 1:
            candidate = baseline * factor
    is_counter = series.estimate == "counter"
    summary = match.candidate[0].state.summaries.get(series.metric) if is_counter else None
    return Change(
        metric=series.metric,
        verdict=cast(Verdict, VERDICT_NAMES[code]),
        estimate=series.estimate,
        baseline=baseline,
        candidate=candidate,
        change=fraction(change),
        low=fraction(change - margin),
        high=fraction(change + margin),
        resolution=fraction(resolution),
        hint=series.hint,
        rule=rule,
        kind=series.kind,
        threshold=series.threshold,
        higher_is_better=series.higher_is_better,
        name=summary.name if summary else "",
        advantage=1 + (fraction(series.load.advantage) or 0),
    )


def _centre(values: Sequence[float]) -> float | None:
    """The geometric mean of the middle two values that the tests could use, or the middle one."""
    if len(values) == 1:
        return values[0]
    usable = [value for value in values if value > 0]
    if len(set(usable)) < 2:
        return next(iter(usable or values), None)
    return math.exp(min(median(map(math.log, usable)), 709))
