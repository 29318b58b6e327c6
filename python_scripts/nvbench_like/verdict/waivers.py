"""Slowdowns that were meant, and states that are only reported."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from nvbench_like.errors import InputError
from nvbench_like.stats.constants import CLEARING_SLACK, STALL_THRESHOLD
from nvbench_like.verdict.exits import Observation
from nvbench_like.verdict.model import Change, Match
from nvbench_like.verdict.naming import executable_in, named_by
from nvbench_like.verdict.note import Note
from nvbench_like.verdict.policy import Accept, Policy

TRAILER = "Accept-Slowdown"
_ACCEPT = re.compile(r"\s*(\S.*?)\s*(?:<=|≤)\s*\+?(\d+\.?\d*|\.\d+)(?:\s*%[\s,:;-]*(.*)|\s*)", re.S)
_NEEDS_NO_WAIVER = "same", "faster"


def parse_accept(text: str) -> Accept:
    if not (parts := _ACCEPT.fullmatch(text)):
        raise InputError(f"{text!r} is not BENCHMARK[:STATE]<=PERCENT%, such as 'sort*<=10%'")
    pattern = re.sub(r"^(['\"`])(.*)\1$", r"\2", parts[1])
    return Accept(pattern, float(parts[2]) / 100, (parts[3] or "").strip())


def parse_trailer(value: str, commit: str, subject: str) -> Accept:
    accept = parse_accept(re.sub(r"^(['\"`])(.*%)\1", r"\2", value))
    return replace(accept, reason=accept.reason or subject, commit=commit)


class Waivers:
    """A policy's waivers, with the states that each of them names."""

    def __init__(self, policy: Policy, matches: Sequence[Match]) -> None:
        self._policy = policy
        patterns = [*(accept.pattern for accept in policy.accepts), *policy.all_report_only]
        self._named = {
            pattern: {id(match): match.place.file for match in named_by(pattern, matches)}
            for pattern in patterns
        }

    def applied(
        self, match: Match, seen: list[Observation]
    ) -> tuple[list[Observation], list[Note]]:
        """What was seen of one state, marked with its waiver; and the notes that say so."""
        if not self._named or all(_is_harmless(each) for each in seen):
            return seen, []
        if any(id(match) in self._named[pattern] for pattern in self._policy.all_report_only):
            return [each._replace(waiver="report-only") for each in seen], [Note("report_only")]
        accepts = [each for each in self._policy.accepts if id(match) in self._named[each.pattern]]
        accepts = [each for each in accepts if not _is_in_baseline(each, match)]
        if not accepts or any(each.verdict in ("failed", "missing") for each in seen):
            return seen, []
        # Among the flags, or the lines of one commit, the narrowest pattern is the exception.
        accepts.sort(key=lambda each: (-len(self._named[each.pattern]), each.limit))
        accept = max({each.commit: each for each in accepts}.values(), key=lambda each: each.limit)
        seen = [_accepted(each, accept.limit) for each in seen]
        return seen, list(_accept_notes(seen, accept))

    def warnings(self, job_fails: bool) -> Iterator[Note]:
        """A trailer or a thresholds file may be meant for another job, unless this one fails."""
        policy = self._policy
        patterns = [("accepted", each.pattern, not each.commit) for each in policy.accepts]
        patterns += [("report-only", p, p in policy.report_only) for p in policy.all_report_only]
        for waiver, pattern, is_for_this_job in dict.fromkeys(patterns):
            files = sorted(map(executable_in, set(self._named[pattern].values())))
            if len(files) > 1:
                yield Note.of("wide_waiver", waiver=waiver, pattern=pattern, files=files)
            elif not files and (job_fails or is_for_this_job):
                yield Note.of("idle_waiver", waiver=waiver, pattern=pattern)


def _is_in_baseline(accept: Accept, match: Match) -> bool:
    runs = zip(match.baseline_runs, match.baseline, strict=True)
    first = accept.stored_from
    return first is not None and any(n >= first and state.estimate() for n, (_, state) in runs)


def _is_harmless(seen: Observation) -> bool:
    return seen.verdict in _NEEDS_NO_WAIVER or seen.cause in ("new", "skipped")


def _accepted(seen: Observation, limit: float) -> Observation:
    if seen.change is None or _is_harmless(seen) or _exceeds(seen.change, limit):
        return seen
    return seen._replace(waiver="accepted", may_exceed_waiver=_may_exceed(seen.change, limit))


def _accept_notes(seen: Sequence[Observation], accept: Accept) -> Iterator[Note]:
    beyond = [each for each in seen if each.change and not (each.waiver or _is_harmless(each))]
    if shown := [each.change for each in beyond if each.change and each.verdict == "slower"]:
        yield Note.of("beyond_accepted", limit=accept.limit, label=shown[0].label)
    elif any(each.waiver for each in seen):
        may_be_more = bool(beyond) or any(each.may_exceed_waiver for each in seen)
        yield Note.of(
            "accepted",
            limit=accept.limit,
            reason=accept.reason,
            commit=accept.commit,
            may_be_more=may_be_more,
        )


def _exceeds(change: Change, limit: float) -> bool:
    """Outliers move a mean, so beside a typical time its whole interval has to be over."""
    by_low_end = change.kind.is_secondary and change.low is not None
    return _is_over(change.low if by_low_end else change.change, change, limit + 1e-9)


def _may_exceed(change: Change, limit: float) -> bool:
    if change.kind.is_secondary:
        return _is_over(change.change, change, limit + STALL_THRESHOLD)
    return _is_over(change.high, change, limit + CLEARING_SLACK)


def _is_over(size: float | None, change: Change, limit: float) -> bool:
    """The amount includes what less work or a higher clock could have hidden."""
    return size is None or (1 + size) * change.advantage - 1 > limit
