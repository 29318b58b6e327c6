"""The one table that gives every exit code of a comparison.

Exit 0 is a promise, so it needs a rule that says why. Whatever no rule covers exits 3.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from nvbench_like.verdict.model import (
    FAILED,
    PASSED,
    UNDECIDED,
    Change,
    Decision,
    Verdict,
    Waiver,
)
from nvbench_like.verdict.note import Note
from nvbench_like.verdict.policy import Policy


class Observation(NamedTuple):
    """One thing that was seen of a state, or of the job. Each gets a decision; the worst counts."""

    verdict: Verdict
    cause: str
    """The rule that decided the verdict of a change, or a fact such as `now_skipped`."""
    note: Note | None = None
    change: Change | None = None
    waiver: Waiver = ""
    may_exceed_waiver: bool = False
    is_interleaved: bool = False


class ExitRule(NamedTuple):
    name: str
    code: int
    applies: Callable[[Observation, Policy], bool]
    is_open: bool = False
    """For exit 0: whether a doubt remains, so that `--strict` makes it 3."""


def _caused_by(*causes: str) -> Callable[[Observation, Policy], bool]:
    return lambda seen, _: seen.cause in causes


_LOST = "missing", "lacks_counter", "now_skipped", "time_gone"
_UNSEEN = (
    "no_usable_time",
    "no_common_time",
    "unlike_timing",
    "baseline_not_run",
    "broken_baseline",
    "incomparable_baseline",
    "unknown_fork",
)
_NOISE = {
    "too_noisy",
    "unknown_noise",
    "early_pass",
    "near_skip_time",
    "thin_evidence",
    "in_slower_suite",
    "new_stall",
    "count_also_fell",
    "may_be_spike",
    "earlier_rise",
    "undoes_gain",
}
"""The rules by which noise alone leaves a series open."""
_SURE_RISES = "sure_large_rise", "no_run_overlaps", "undoes_large_gain", "no_longer_quick"


def _looks_slower(seen: Observation, _policy: Policy) -> bool:
    """Separate runs often make a suspect by chance. Interleaved rounds hardly ever do."""
    is_sure = seen.cause in _SURE_RISES
    return is_sure or (seen.verdict == "suspect" and seen.is_interleaved)


EXIT_RULES = [
    # What the user allowed
    ExitRule("report_only", PASSED, lambda seen, _: seen.waiver == "report-only"),
    ExitRule("perhaps_accepted", PASSED, lambda seen, _: seen.may_exceed_waiver, is_open=True),
    ExitRule("accepted", PASSED, lambda seen, _: seen.waiver == "accepted"),
    ExitRule(
        "allowed_missing", PASSED, lambda seen, ask: ask.allow_missing and seen.cause in _LOST
    ),
    # What was shown
    ExitRule("slower", FAILED, lambda seen, _: seen.verdict == "slower"),
    ExitRule("failed", FAILED, _caused_by("new_failure", "newly_void", "crashed")),
    ExitRule("missing", FAILED, _caused_by("missing", "lacks_counter")),
    # What cannot pass, though nothing was shown
    ExitRule("same_code", UNDECIDED, _caused_by("same_code")),
    ExitRule("could_not_look", UNDECIDED, _caused_by(*_LOST, *_UNSEEN)),
    ExitRule("unlike_sides", UNDECIDED, _caused_by("unlike_options", "unlike_load")),
    ExitRule("looks_slower", UNDECIDED, _looks_slower),
    ExitRule("thin_sample", UNDECIDED, _caused_by("thin_sample")),
    # What passes, and why
    ExitRule("cleared", PASSED, lambda seen, _: seen.verdict in ("same", "faster")),
    ExitRule("nothing_to_compare", PASSED, _caused_by("new", "skipped")),
    ExitRule("no_baseline", PASSED, _caused_by("old_failure", "no_baseline_time"), is_open=True),
    ExitRule("sampled", PASSED, _caused_by("not_measured"), is_open=True),
    ExitRule("noise", PASSED, lambda seen, _: seen.cause in _NOISE, is_open=True),
]
"""The first rule that applies decides."""
UNRECOGNISED = "unrecognised"
_POSITIONS = {rule.name: position for position, rule in enumerate(EXIT_RULES)}


def decide(seen: Observation, policy: Policy) -> Decision:
    for rule in EXIT_RULES:
        if rule.applies(seen, policy):
            code = UNDECIDED if rule.is_open and policy.strict else rule.code
            return Decision(code, rule.name, seen.cause, rule.is_open or code == UNDECIDED)
    return Decision(UNDECIDED, UNRECOGNISED, seen.cause, is_open=True)


def worst(decisions: Iterable[Decision]) -> Decision:
    """Of those with one code, the first by the table. With no decision, nothing allows exit 0."""
    return min(decisions, key=_severity, default=Decision(UNDECIDED, UNRECOGNISED, "", True))


def _severity(decision: Decision) -> tuple[tuple[int, bool], int]:
    # Under --strict noise exits 3 too, but a reader should hear of a real obstacle first.
    return decision.rank, _POSITIONS.get(decision.rule, -1)
