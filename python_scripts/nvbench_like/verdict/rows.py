"""Gives every state its row, whether or not both sides measured it."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from nvbench_like.results import State, read_samples, tags
from nvbench_like.stats import LAUNCH_COST, STALL
from nvbench_like.verdict import observations
from nvbench_like.verdict.changes import fraction
from nvbench_like.verdict.exits import Observation, decide, worst
from nvbench_like.verdict.loads import load_notes, memory_notes
from nvbench_like.verdict.model import (
    FAILED,
    OPEN_VERDICTS,
    VERDICTS,
    Change,
    Match,
    Measurement,
    Row,
)
from nvbench_like.verdict.note import Note
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.provenance import Provenance
from nvbench_like.verdict.waivers import Waivers

_SAMPLES_FOR_TAIL = 10


def make_row(
    match: Match, changes: Sequence[Change], policy: Policy, waivers: Waivers, origin: Provenance
) -> Row | None:
    """None for a state that has none of the times which `--metric` asks for."""
    launch_costs = [change for change in changes if change.kind is LAUNCH_COST]
    changes = _without_cheap_launches(changes)
    seen = list(_observations(match, changes, policy, origin))
    if not seen:
        return None
    seen, waiver_notes = waivers.applied(match, seen)
    decided = sorted(
        ((decide(each, policy), each) for each in seen),
        key=lambda pair: (
            pair[0].exit_code != FAILED,
            VERDICTS.index(pair[1].verdict),
            pair[0].rank,
        ),
    )
    verdict, decision = decided[0][1].verdict, worst(decision for decision, _ in decided)
    shown = _telling(changes)
    notes = [*waiver_notes, *_notes([each for _, each in decided]), *_remarks(match, shown)]
    if shown and verdict != "same":
        notes += observations.warned([state for _, state in (*match.baseline, *match.candidate)])
    is_excused = decision.rule in ("report_only", "accepted", "perhaps_accepted", "noise")
    return Row(
        verdict,
        decision,
        match.baseline,
        match.candidate,
        shown,
        notes,
        match.place.file,
        tail=_tail_change(match) if shown else None,
        waiver=max(each.waiver for each in seen) if is_excused else "",
        launch_costs=launch_costs,
    )


def rank(row: Row) -> tuple[tuple[int, bool], int, float]:
    """The worst rows sort first, and rises before falls."""
    size = 0.0
    if change := row.deciding:
        size = math.inf if change.change is None else change.change
    size = size if row.verdict == "faster" else -size
    return row.decision.rank, VERDICTS.index(row.verdict), size


def _without_cheap_launches(changes: Sequence[Change]) -> Sequence[Change]:
    """Below its limit, the cost of a launch has no say, unless nothing else was asked for."""
    return [c for c in changes if c.kind is not LAUNCH_COST or c.verdict == "slower"] or changes


def _telling(changes: Sequence[Change]) -> list[Change]:
    """A mean comes right after its typical time, and is shown only where it says more."""
    return [
        change
        for position, change in enumerate(changes)
        if change.kind is not STALL or _says_more(change, changes[position - 1])
    ]


def _says_more(mean: Change, typical: Change) -> bool:
    if VERDICTS.index(mean.verdict) < VERDICTS.index(typical.verdict):
        return True
    has_risen_further = (mean.change or 0) - (typical.change or 0) >= mean.threshold
    is_open = {mean.verdict, typical.verdict} <= {*OPEN_VERDICTS}
    return is_open and (has_risen_further or mean.rule == "sure_large_rise")


def _observations(
    match: Match, changes: Sequence[Change], policy: Policy, origin: Provenance
) -> Iterator[Observation]:
    if match.overdue:
        yield observations.overdue(*match.overdue)
    if not match.is_reached:
        yield observations.unreached(match)
        return
    if origin.lacks_fork and observations.may_have_other_baseline(match, origin.runs[0]):
        yield Observation("unsure", "unknown_fork")
        return
    (before, after), (old, new) = match.states(), match.measured_states()
    seen = list(observations.failure(before, after))
    if old and new:
        seen += observations.void_time_findings(old, new, changes)
        moved = [change for change in changes if change.verdict != "same"] or changes[:1]
        seen += (_of_change(change, changes, [*old, *new], origin) for change in moved)
        seen += observations.losses(old, new, policy)
        seen += observations.frequent_skips(before, after)
        if not (seen or policy.metrics):
            seen.append(Observation("unsure", "no_common_time", Note("no_common_time")))
    elif not seen:
        seen.append(observations.one_sided(before, after, policy))
    yield from seen


def _of_change(
    change: Change, changes: Sequence[Change], states: Sequence[State], origin: Provenance
) -> Observation:
    note = None
    if change.verdict != "same":
        has_risen = (change.change or 0) >= change.threshold
        typical = next(each for each in changes if each.metric == change.metric)
        has_stalled = (change.change or 0) - (typical.change or 0) >= change.threshold / 2
        note = Note.of(
            "rule",
            rule=change.rule,
            # Shared code ends a job at once, so its open states say nothing of the noise.
            is_open=change.verdict in OPEN_VERDICTS and not origin.same_code,
            is_stall=has_stalled and (has_risen or change.verdict in ("suspect", "slower")),
            void=max(state.voided_by(change.metric) for state in states),
            high=change.high,
            threshold=change.threshold,
            is_interleaved=origin.is_interleaved,
            is_cut_short=bool(origin.cut_short),
        )
    return Observation(
        change.verdict, change.rule, note, change, is_interleaved=origin.is_interleaved
    )


def _notes(seen: Sequence[Observation]) -> Iterator[Note]:
    """Given the worst first. Of a state's changes, only the worst gets its advice."""
    first_change = next((each for each in seen if each.change), None)
    for each in seen:
        if each.note and (each is first_change or not each.change):
            yield each.note


def _remarks(match: Match, changes: Sequence[Change]) -> Iterator[Note]:
    before, after = match.states()
    if changes:
        yield from load_notes(*match.current_states(), changes[0].change)
        yield from observations.partial_runs(before, after)
        if all(change.metric != tags.PEAK_MEMORY for change in changes):
            yield from memory_notes(*match.measured_states())
    if match.baseline_key and before and after:
        yield Note.of("renamed", benchmark=before[0].benchmark, state=before[0].name)


def _tail_change(match: Match) -> float | None:
    """A typical time hides a change in the slowest samples, so the 90th percentile is shown too."""
    if len({state.headline for side in match.measured_states() for state in side}) != 1:
        return None
    baseline = _tail(match.baseline)
    return None if math.isnan(baseline) else fraction(_tail(match.candidate) - baseline)


def _tail(side: Sequence[Measurement]) -> float:
    logarithms = []
    for run, state in side:
        samples = np.array(read_samples(run, state))
        if len(samples) >= _SAMPLES_FOR_TAIL:
            samples.partition(position := round(0.9 * (len(samples) - 1)))
            p90 = samples.item(position)
            logarithms.append(math.log(p90) if 0 < p90 < math.inf else math.nan)
    return sum(logarithms) / len(logarithms) if logarithms else math.nan
