"""The last step of `compare` and of `ab`: from judged series to rows and an exit code."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
from msgspec.structs import replace

from nvbench_like.results import metric_kind
from nvbench_like.stats import LAUNCH_COST, Judgement
from nvbench_like.stats.constants import LARGEST_DRIFT
from nvbench_like.verdict import tables
from nvbench_like.verdict.changes import describe_changes, fraction
from nvbench_like.verdict.conditions import compare_conditions
from nvbench_like.verdict.exits import Observation, decide, worst
from nvbench_like.verdict.loads import load_effect
from nvbench_like.verdict.model import PASSED, Change, Comparison, Match, Row, Shift
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.provenance import Provenance
from nvbench_like.verdict.renames import idle_renames, rename_hints
from nvbench_like.verdict.rows import make_row, rank
from nvbench_like.verdict.series import Series, shared_timing
from nvbench_like.verdict.waivers import Waivers


def conclude(
    matches: Sequence[Match],
    series: Sequence[Series],
    judgement: Judgement,
    policy: Policy,
    provenance: Provenance,
    shifts: Sequence[Shift] | None = None,
) -> Comparison:
    """`judgement` has an entry for each series. Only the `shifts` of a test can fail the job."""
    if provenance.is_interleaved:
        series = [_after_all_rounds(each) for each in series]
    conditions = compare_conditions(matches, provenance.is_interleaved)
    changes: defaultdict[int, list[Change]] = defaultdict(list)
    described = describe_changes(
        series, judgement, conditions.unlike_options, provenance.lacks_fork
    )
    for each, change in zip(series, described, strict=True):
        changes[id(each.match)].append(change)
    waivers = Waivers(policy, matches)
    made = (make_row(match, changes[id(match)], policy, waivers, provenance) for match in matches)
    rows = sorted(filter(None, made), key=rank)

    if shifts is None:
        shifts = _median_changes(series, judgement)
    shifts = [_without_excused_states(shift, rows) for shift in shifts]
    of_job = [decide(each, policy) for each in _job_observations(rows, shifts, provenance)]
    decision = worst([*of_job, *(row.decision for row in rows)])
    warnings = [
        *filter(None, [provenance.same_code]),
        *provenance.warnings,
        *conditions.warnings,
        *policy.thresholds.idle_rules((each.match, each.metric) for each in series),
        *rename_hints(matches),
        *idle_renames(matches, policy.renames),
        *waivers.warnings(job_fails=decision.exit_code != PASSED),
    ]
    return Comparison(
        rows,
        decision,
        provenance,
        of_job,
        shifts,
        warnings,
        conditions.differences,
        conditions.is_one_build,
        threshold=policy.thresholds.default_fraction,
        has_rules=bool(policy.thresholds.rules),
    )


def suite_shift(first: Series, logarithm: float, states: int, fails: bool = False) -> Shift:
    """Of the group that `first` belongs to."""
    change = fraction(logarithm)
    change = math.inf if change is None else change
    return Shift(first.match.place.device, metric_kind(first.metric), change, states, fails)


def _after_all_rounds(series: Series) -> Series:
    """A series is chosen after one round, but its clock and its timing rest on all of them."""
    if series.estimate == "counter" or series.kind is LAUNCH_COST:
        return series
    sides = series.match.measured_states()
    return replace(series, load=load_effect(*sides), timing=shared_timing(*sides, series.metric))


def _job_observations(
    rows: Sequence[Row], shifts: Sequence[Shift], provenance: Provenance
) -> Iterator[Observation]:
    if provenance.crashed:
        yield Observation("failed", "crashed")
    if any(shift.fails for shift in shifts):
        yield Observation("slower", "suite_slower")
    if provenance.same_code:
        yield Observation("unsure", "same_code")
    if _has_broken_baseline(rows):
        yield Observation("unsure", "broken_baseline")
    is_enough = provenance.coverage is not None and provenance.coverage.is_enough
    if not is_enough and any(row.verdict == "not_measured" for row in rows):
        yield Observation("not_measured", "thin_sample")


def _has_broken_baseline(rows: Sequence[Row]) -> bool:
    """Whether an executable works in the candidate, and only failed in the baseline.

    A change may mend a state. If none of them ran, the baseline's build or machine is at fault.
    """
    mended = (row for row in rows if row.decision.cause == "no_baseline_time" and not row.waiver)
    files = {row.file for row in mended if any(state.has_failed for _, state in row.baseline)}
    working = (row.file for row in rows for _, state in row.baseline if state.status == "ok")
    return bool(files) and not files <= set(working)


def _median_changes(series: Sequence[Series], judgement: Judgement) -> list[Shift]:
    """Only for the reader: interleaving has already removed the drift."""
    group, known = tables.groups(series), np.isfinite(judgement.change)
    members = (np.flatnonzero(known & (group == number)) for number in np.unique(group[known]))
    return [
        suite_shift(series[own[0]], float(np.median(judgement.change[own])), len(own))
        for own in members
        if series[own[0]].tells_of_suite
    ]


def _without_excused_states(shift: Shift, rows: Sequence[Row]) -> Shift:
    """A slower suite fails only if it is still slower without its waived and unlike states."""
    counted = [row for row in rows if not row.waiver and row.decision.rule != "unlike_sides"]
    counted = [row for row in counted if row.decision.cause != "unknown_fork"]
    if not shift.fails or len(counted) == len(rows):
        return shift
    by_device = defaultdict(list)
    for row in counted:
        for change in row.changes:
            if metric_kind(change.metric) == shift.kind and change.change is not None:
                by_device[row.device].append(change.change)
    return replace(shift, fails=any(median(each) > LARGEST_DRIFT for each in by_device.values()))
