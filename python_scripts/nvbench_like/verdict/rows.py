"""Gives every state its row, whether or not both sides measured it."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from nvbench_like.results import read_samples, tags
from nvbench_like.verdict.changes import fraction
from nvbench_like.verdict.differences import memory_notes
from nvbench_like.verdict.findings import (
    Finding,
    escaped,
    failure,
    judged,
    lost,
    one_sided,
    remarks,
)
from nvbench_like.verdict.model import VERDICTS, Change, Match, Measurement, Row, Verdict
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.series import Series
from nvbench_like.verdict.waivers import waived

_SAMPLES_FOR_TAIL = 10


def make_rows(
    matches: Sequence[Match], series: Sequence[Series], changes: Sequence[Change], policy: Policy
) -> list[Row]:
    """Worst first. `changes` has an entry for each of `series`."""
    own: dict[int, list[Change]] = {}
    for each, change in zip(series, changes, strict=True):
        own.setdefault(id(each.match), []).append(change)
    rows = (_row(match, own.get(id(match), []), policy) for match in matches)
    return sorted((row for row in rows if row), key=_rank)


def _telling(changes: Sequence[Change]) -> list[Change]:
    """A mean comes right after its typical time, and is of interest only where it says more."""
    return [
        change
        for position, change in enumerate(changes)
        if not change.is_guard or _is_worse(change.verdict, changes[position - 1].verdict)
    ]


def _is_worse(verdict: Verdict, other: Verdict) -> bool:
    return VERDICTS.index(verdict) < VERDICTS.index(other)


def _rank(row: Row) -> tuple[bool, bool, int, float]:
    size = 0.0
    if change := row.deciding:
        size = math.inf if change.change is None else change.change
    size = size if row.verdict == "faster" else -size
    return not row.fails, not row.undecided, VERDICTS.index(row.verdict), size


def _row(match: Match, every_change: Sequence[Change], policy: Policy) -> Row | None:
    changes = _telling(every_change)
    before, after = ([state for _, state in side] for side in (match.baseline, match.candidate))
    old, new = ([state for state in side if state.status == "ok"] for side in (before, after))
    findings = list(failure(before, after))
    if old and new:
        findings += [*escaped(old, new, changes), *judged(changes), *lost(old, new, policy)]
    if not findings and old and new:
        if policy.metrics:
            return None
        findings = [Finding("unsure", "the two sides have no time in common", undecided=True)]
    findings = findings or [one_sided(before, after, policy)]
    findings.sort(key=lambda each: (not each.fails, VERDICTS.index(each.verdict)))
    verdict, notes = findings[0].verdict, [each.note for each in findings]
    if changes:
        notes += remarks(before, after, changes[0], verdict)
    if changes and all(change.metric != tags.PEAK_MEMORY for change in changes):
        notes += memory_notes(old, new)
    if match.baseline_key and before and after:
        notes.append(f"was {before[0].benchmark} {before[0].name}".strip())
    row = Row(
        verdict,
        match.baseline,
        match.candidate,
        changes,
        note="; ".join(filter(None, notes)),
        fails=findings[0].fails,
        undecided=not findings[0].fails and any(each.undecided for each in findings),
        file=match.place.file,
    )
    row = waived(row, findings, every_change, policy)
    has_tail = changes and len({state.headline for state in old + new}) == 1
    return replace(row, tail=_tail_change(row)) if has_tail else row


def _tail_change(row: Row) -> float | None:
    """A typical time hides a change in the slowest samples, so the 90th percentile is shown too."""
    baseline = _tail(row.baseline)
    return None if math.isnan(baseline) else fraction(_tail(row.candidate) - baseline)


def _tail(side: Sequence[Measurement]) -> float:
    logarithms = []
    for run, state in side:
        samples = np.array(read_samples(run, state))
        if len(samples) >= _SAMPLES_FOR_TAIL:
            samples.partition(rank := round(0.9 * (len(samples) - 1)))
            p90 = samples.item(rank)
            logarithms.append(math.log(p90) if 0 < p90 < math.inf else math.nan)
    return sum(logarithms) / len(logarithms) if logarithms else math.nan
