"""What the runs of one state show, besides how its values moved."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from nvbench_like.results import Estimate, State, metric_label
from nvbench_like.stats import ratio
from nvbench_like.stats.constants import HISTORY_RUNS, SURE_RISE
from nvbench_like.verdict import attempts
from nvbench_like.verdict.collecting import MEDIAN, has_median, is_launch_cost, is_wanted
from nvbench_like.verdict.counters import named_counters
from nvbench_like.verdict.exits import Observation
from nvbench_like.verdict.model import Change, Match
from nvbench_like.verdict.note import Note
from nvbench_like.verdict.policy import Policy


def failure(before: Sequence[State], after: Sequence[State]) -> Iterator[Observation]:
    old, new = attempts.failures(before), attempts.failures(after)
    if not any(new):
        return
    # Repetitions of one process are not independent tries, so one more that fails is news.
    # A history does not keep their number, nor a reason.
    most = [max((s.failed_repetitions for s in side), default=0) for side in (before, after)]
    has_more = most[1] > most[0] > 0 and any(state.reason for state in before)
    has_more |= bool(_kept_times(before[-1:]).keys() - _kept_times(after).keys())
    is_new = has_more or attempts.is_new_failure(old, new)
    note = Note.of(
        "failure",
        fate=_fate([state for state in after if any(attempts.failures([state]))]),
        baseline=(sum(old), len(old)),
        candidate=(sum(new), len(new)),
        is_new=is_new,
    )
    yield Observation("failed", "new_failure" if is_new else "old_failure", note)
    if not is_new:
        yield from _rises_beside_a_failure(before, after)


def _kept_times(states: Sequence[State]) -> dict[str, list[Estimate]]:
    """A comparison in which one implementation fails keeps the times of the others."""
    kept = defaultdict(list)
    for state in (replace(each, status="ok") for each in states if each.has_failed):
        for metric, time in state.times.items():
            if time.candidate and not is_launch_cost(metric) and (own := state.paid(metric)):
                kept[metric].append(own)
    return kept


def _rises_beside_a_failure(
    before: Sequence[State], after: Sequence[State]
) -> Iterator[Observation]:
    old, new = _kept_times(before), _kept_times(after)
    for metric in (metric for metric in old if metric in new):
        slowest = max(old[metric], key=lambda each: each.value)
        least = ratio(min(new[metric], key=lambda each: each.value), slowest)
        if least.low > 1 + SURE_RISE:
            rise, high = least.value - 1, least.high - 1
            change = Change(metric, "suspect", "typical", change=rise, high=high)
            note = Note.of("slower_beside_failure", label=change.label, rise=rise)
            yield Observation("suspect", "sure_large_rise", note, change)


def void_time_findings(
    before: Sequence[State], after: Sequence[State], changes: Sequence[Change]
) -> Iterator[Observation]:
    """Work that the candidate no longer times would otherwise read as a great gain."""
    for change in changes:
        old, new = ([state.voided_by(change.metric) for state in side] for side in (before, after))
        voids = attempts.without_fluke([*map(bool, new)])
        if any(voids) and attempts.is_more_often([*map(bool, old)], voids):
            note = Note.of("newly_void", label=change.label, warning=max(new))
            yield Observation("failed", "newly_void", note)
            return


def losses(
    before: Sequence[State], after: Sequence[State], policy: Policy
) -> Iterator[Observation]:
    """What was asked for and the baseline has, but the candidate lacks."""
    kept = {metric for state in after for metric in state.times}
    absent = [m for m in before[0].times if m not in kept and all(m in s.times for s in before)]
    labels = [metric_label(m) for m in absent if is_wanted(m, policy) and not is_launch_cost(m)]
    if MEDIAN in policy.metrics:
        had = (metric for metric in before[0].times if has_median(before, metric))
        labels += [f"{metric_label(m)} {MEDIAN}" for m in had if not has_median(after, m)]
    if labels:
        yield Observation("unsure", "time_gone", Note.of("time_gone", labels=labels))
    old, new = (
        {tag for name in policy.counters for s in side for tag in named_counters(name, s)}
        for side in (before, after)
    )
    if gone := sorted(old - new):
        yield Observation("missing", "lacks_counter", Note.of("lacks_counter", tags=gone))


def frequent_skips(before: Sequence[State], after: Sequence[State]) -> Iterator[Observation]:
    """For a state that has begun to skip itself in half of its runs, or more."""
    old, new = (
        [status == "skipped" for state in side for status in attempts.outcomes(state)]
        for side in (before, after)
    )
    if not any(old) and 2 * sum(new) >= len(new):
        yield Observation("unsure", "now_skipped")


def may_have_other_baseline(match: Match, stored_runs: int) -> bool:
    """Whether stored runs disagree on if a state runs, or the fork point may be older than all."""
    outcomes = {(state.status, state.has_failed) for _, state in match.baseline}
    is_partial = 0 < len(set(match.baseline_runs)) < stored_runs
    return len(outcomes) > 1 or is_partial or len(match.baseline) >= HISTORY_RUNS


def unreached(match: Match) -> Observation:
    """For a state that was only listed. The lists alone tell what is missing or new."""
    if not match.candidate:
        return Observation("missing", "missing", Note("missing"))
    if not match.baseline:
        return Observation("new", "new")
    return Observation("not_measured", "not_measured")


def overdue(waited: float, usual: float) -> Observation:
    note = Note.of("overdue", waited=waited, usual=usual)
    return Observation("suspect", "overdue", note, is_interleaved=True)


def one_sided(before: Sequence[State], after: Sequence[State], policy: Policy) -> Observation:
    """For a state that at most one side measured, and that did not fail in the candidate."""
    old, new = ({state.status for state in side} for side in (before, after))
    if "ok" in new:
        return _only_in_candidate(before, after, policy)
    if skipped := [state for state in after if state.status == "skipped"]:
        # A state that found no GPU is the host's, and so fits no stored run.
        lacks_gpu = skipped[0].device is None and any(
            state.incomparable and state.incomparable.kind != "cpu" for state in before
        )
        if "ok" not in old and not lacks_gpu:
            return Observation("skipped", "skipped", Note.of("skipped", reason=skipped[0].reason))
        limit, seconds = skipped[0].quicker_than, _headline_seconds(before)
        is_near_limit = limit is not None and 0 < seconds < limit * (1 + SURE_RISE)
        cause = "near_skip_time" if is_near_limit else "now_skipped"
        return Observation("skipped", cause, Note.of("now_skipped", fate=_fate(skipped)))
    if not after and old <= {"skipped", "not_run"}:
        return Observation("skipped", "skipped", Note.of("only_in_baseline", fate=_fate(before)))
    return Observation("missing", "missing", _fate(after) if after else Note("missing"))


def _only_in_candidate(
    before: Sequence[State], after: Sequence[State], policy: Policy
) -> Observation:
    if not before:
        return Observation("new", "new")
    if difference := next((state.incomparable for state in before if state.incomparable), None):
        # A pool of hosted machines brings a new processor unasked, which must not fail the job.
        cause = "no_baseline_time" if difference.kind == "cpu" else "incomparable_baseline"
        return Observation("unsure", cause, Note.of("incomparable", difference=difference))
    note, statuses = Note.of("in_baseline", fate=_fate(before)), {s.status for s in before}
    if statuses != {"skipped"}:
        has_failed = any(state.has_failed for state in before)
        return Observation("unsure", "no_baseline_time" if has_failed else "baseline_not_run", note)
    limit, seconds = before[0].quicker_than, _headline_seconds(after)
    threshold = max(policy.thresholds.default_fraction, SURE_RISE)
    if limit and seconds > limit * (1 + threshold):
        rise = seconds / limit - 1
        change = Change(after[0].headline or "", "suspect", "typical", change=rise, high=rise)
        note = Note.of("no_longer_quick", limit=limit, seconds=seconds)
        return Observation("suspect", "no_longer_quick", note, change)
    return Observation("new", "new", note)


def _headline_seconds(states: Sequence[State]) -> float:
    """The shortest of the runs; 0 if none has a time."""
    return min((estimate.value for s in states if (estimate := s.estimate())), default=0)


def partial_runs(before: Sequence[State], after: Sequence[State]) -> Iterator[Note]:
    """For a side that has a time in some of its runs only. A failure has a note of its own."""
    for name, side in (("baseline", before), ("candidate", after)):
        runs = [status for state in side for status in attempts.outcomes(state)]
        if "ok" in runs and len(set(runs)) > 1 and not any(attempts.failures(after)):
            without = [state for state in side if set(attempts.outcomes(state)) != {"ok"}]
            count = len(runs) - runs.count("ok")
            yield Note.of("partial", side=name, count=count, runs=len(runs), fate=_fate(without))


def warned(states: Sequence[State]) -> Iterator[Note]:
    kinds = {warning.kind for state in states for warning in state.warnings}
    kinds.discard("not_converged")  # The interval already shows it.
    if kinds:
        yield Note.of("warned", kinds=sorted(kinds))


def _fate(states: Sequence[State]) -> Note:
    """What became of some runs without a time. Their order does not matter."""
    status, reason = min(
        (min(attempts.outcomes(state), key="ok".__eq__), state.reason) for state in states
    )
    return Note.of("fate", status=status, reason=reason)
