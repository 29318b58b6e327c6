"""What the runs of one state show, besides how its values moved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nvbench_like.results import State, metric_label
from nvbench_like.verdict import attempts
from nvbench_like.verdict.counters import named_counters
from nvbench_like.verdict.differences import clock_words, unlike_clocks, work_notes
from nvbench_like.verdict.model import VERDICTS, Change, Verdict
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.series import MEDIAN, has_median, is_wanted


class Finding(NamedTuple):
    """A row has the worst verdict of its findings, and the notes of all."""

    verdict: Verdict
    note: str
    fails: bool = False
    undecided: bool = False


def failure(before: Sequence[State], after: Sequence[State]) -> Iterator[Finding]:
    old, new = attempts.failures(before), attempts.failures(after)
    if not any(new):
        return
    note = _why([state for state in after if any(attempts.failures([state]))])
    if len(new) > 1:
        note += f" in {sum(new)} of {len(new)} runs"
    if any(old) and len(old) > 1:
        note += f"; the baseline failed in {sum(old)} of {len(old)} runs"
    # Repetitions of one process are not independent tries, so one more that fails is news.
    counts = [
        max((s.repetitions.count("failed") for s in side), default=0) for side in (before, after)
    ]
    has_more = counts[1] > counts[0] > 0 and any(state.reason for state in before)
    if has_more or attempts.is_new_failure(old, new):
        yield Finding("failed", note, fails=True)
    else:
        yield Finding("failed", f"on both sides: {note}", undecided=True)


def escaped(
    before: Sequence[State], after: Sequence[State], changes: Sequence[Change]
) -> Iterator[Finding]:
    """Work that the candidate no longer times would otherwise read as a great gain."""
    for change in changes:
        old, new = ([state.voided_by(change.metric) for state in side] for side in (before, after))
        voids = attempts.without_fluke([*map(bool, new)])
        if any(voids) and attempts.is_more_often([*map(bool, old)], voids):
            note = f"the candidate's {change.label} time misses its work ({max(new)})"
            yield Finding("failed", note, fails=True)
            return


def judged(changes: Sequence[Change]) -> Iterator[Finding]:
    if changes:
        worst = min(changes, key=lambda change: VERDICTS.index(change.verdict))
        is_open = worst.verdict in ("suspect", "unsure")
        yield Finding(worst.verdict, worst.advice, worst.verdict == "slower", is_open)


def lost(before: Sequence[State], after: Sequence[State], policy: Policy) -> Iterator[Finding]:
    """What was asked for and the baseline has, but the candidate lacks."""
    kept = {metric for state in after for metric in state.times}
    absent = [m for m in before[0].times if m not in kept and all(m in s.times for s in before)]
    labels = [metric_label(metric) for metric in absent if is_wanted(metric, policy)]
    if MEDIAN in policy.metrics:
        had = (metric for metric in before[0].times if has_median(before, metric))
        labels += [f"{metric_label(m)} {MEDIAN}" for m in had if not has_median(after, m)]
    if labels:
        yield Finding("unsure", f"no longer measured: {', '.join(labels)}", undecided=True)
    old, new = (
        {tag for name in policy.counters for s in side for tag in named_counters(name, s)}
        for side in (before, after)
    )
    if gone := sorted(old - new):
        yield Finding("missing", f"the candidate lacks {', '.join(gone)}", not policy.allow_missing)


def one_sided(before: Sequence[State], after: Sequence[State], policy: Policy) -> Finding:
    old, new = ({state.status for state in side} for side in (before, after))
    if "ok" in new:
        note = f"in the baseline: {_why(before)}" if before else ""
        is_new = old <= {"skipped"}
        return Finding("new" if is_new else "unsure", note, undecided=not is_new)
    if skipped := [state for state in after if state.status == "skipped"]:
        if "ok" in old:
            return Finding("skipped", f"measured in the baseline; {_why(skipped)}", undecided=True)
        return Finding("skipped", skipped[0].reason)
    if not after and old <= {"skipped", "not_run"}:
        return Finding("skipped", f"only in the baseline: {_why(before)}")
    note = _why(after) if after else "not in the candidate"
    return Finding("missing", note, fails=not policy.allow_missing)


def remarks(
    before: Sequence[State], after: Sequence[State], headline: Change, verdict: Verdict
) -> Iterator[str]:
    yield from work_notes(before, after, headline.change)
    if clocks := unlike_clocks(before, after):
        yield f"SM clock: {clock_words(*clocks)}"
    for name, side in (("baseline", before), ("candidate", after)):
        runs = [status for state in side for status in state.repetitions or [state.status]]
        if "ok" in runs and len(set(runs)) > 1 and not any(attempts.failures(after)):
            without = [state for state in side if state.repetitions or state.status != "ok"]
            count = len(runs) - runs.count("ok")
            yield f"in {count} of the {name}'s {len(runs)} runs: {_why(without)}"
    kinds = {warning.kind for state in (*before, *after) for warning in state.warnings}
    kinds.discard("not_converged")  # The interval already shows it.
    if kinds and verdict != "same":
        yield f"warned of: {', '.join(sorted(kinds))}"


def _why(states: Sequence[State]) -> str:
    """What became of some runs without a time. Their order does not matter."""
    status, reason = min(
        (min(state.repetitions, key="ok".__eq__, default=state.status), state.reason)
        for state in states
    )
    words = status.replace("_", " ")
    return f"{words} ({reason})" if reason not in ("", status) else words
