"""The values of one time or counter of one state, over the runs of both sides."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from nvbench_like.errors import InputError
from nvbench_like.results import State, Summary, Time, metric_kind, metric_label
from nvbench_like.verdict.matching import Match
from nvbench_like.verdict.model import Measurement
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.thresholds import names_metric
from nvbench_like.words import suggestion

_RATE = re.compile(r"per_second|/rate/|/bw/|speedup|hit_rate|throughput|item_rate|byte_rate")
_INTERVAL_WIDTH = 6.5
"""In standard errors."""
_INDEPENDENT_SAMPLES = 100
"""Samples are correlated, so more than this many do not make a mean any surer."""


class Series(Struct, frozen=True):
    match: Match
    metric: str
    estimate: Literal["typical", "mean", "counter"]
    threshold: float
    hint: str = "duration"
    higher_is_better: bool = False

    @property
    def kind(self) -> str:
        """Series of one kind on one device drift together, and have like noise."""
        return metric_kind(self.metric)

    def value(self, state: State) -> float | None:
        if state.status != "ok":
            return None
        if self.estimate == "counter":
            summary = state.summaries.get(self.metric)
            return summary.number if summary else None
        time = state.times.get(self.metric)
        if time is None:
            return None
        return time.typical if self.estimate == "typical" else time.mean

    def values(self, side: Sequence[Measurement]) -> list[float]:
        return [value for _, state in side if (value := self.value(state)) is not None]

    def score(self, state: State) -> float:
        """The logarithm of the value, signed so that more is worse; NaN if there is none."""
        value = self.value(state)
        if value is None or not 0 < value < math.inf:
            return math.nan
        return -math.log(value) if self.higher_is_better else math.log(value)

    def fastest_score(self, state: State) -> float:
        """The score of the fastest sample, for host times. A GPU's timer is too coarse for it."""
        is_fit = state.device is None and state.status == "ok"
        seconds = state.times.get(self.metric, Time()).min if is_fit else None
        return math.log(seconds) if seconds and 0 < seconds < math.inf else math.nan

    def error(self, state: State) -> float:
        """The relative standard error within one run; NaN if the file does not tell."""
        if self.estimate == "counter":
            return 0.0
        time = state.times.get(self.metric, Time())
        is_bulk = time.typical is None and metric_kind(self.metric) in ("batch", "sustained")
        if is_bulk and time.noise is None and state.headline:
            # One total of many launches has no noise on record, and no more than single ones.
            time = state.times[state.headline]
        if time.count is not None and time.count < 2:
            return math.nan
        if time.noise is not None and (self.estimate == "mean" or time.low is None):
            error = time.noise / math.sqrt(min(time.count or 1, _INDEPENDENT_SAMPLES))
        elif time.typical and time.low is not None and time.high is not None:
            error = (time.high - time.low) / (_INTERVAL_WIDTH * time.typical)
        else:
            return math.nan
        return error if 0 <= error < 1e6 else math.nan


def collect_series(matches: Sequence[Match], policy: Policy) -> list[Series]:
    """What the policy asks for and both sides measured. Refuses a request that finds nothing."""
    unused = {("--metric", name) for name in policy.metrics}
    unused |= {("--counter", name) for name in policy.counters}
    series = []
    for match in matches:
        sides = [
            [state for _, state in side if state.status == "ok"]
            for side in (match.baseline, match.candidate)
        ]
        if all(sides):
            series += [*_times(match, sides, policy, unused)]
            series += [*_counters(match, sides, policy, unused)]
    if unused:
        flag, name = min(unused)
        known = suggestion(name, set(_choices(flag, matches)) - {name})
        raise InputError(f"{flag} {name!r} matches nothing that both sides measured{known}")
    return series


def _choices(flag: str, matches: Sequence[Match]) -> Iterator[str]:
    for _, state in (match.candidate[-1] for match in matches if match.candidate):
        if flag == "--metric":
            yield from map(metric_label, state.times)
        else:
            for summary in state.summaries.values():
                yield from (summary.tag, summary.name) if summary.number is not None else ()


def _times(
    match: Match, sides: Sequence[Sequence[State]], policy: Policy, unused: set[tuple[str, str]]
) -> Iterator[Series]:
    latest = sides[1][-1]
    for metric in latest.times:
        baseline, candidate = (
            [s.times[metric] for s in side if metric in s.times] for side in sides
        )
        asked = {("--metric", name) for name in policy.metrics if names_metric(name, metric)}
        if baseline and (asked or not policy.metrics):
            unused -= asked
            all_typical = all(time.typical is not None for time in baseline + candidate)
            threshold = policy.thresholds.fraction(latest, metric)
            yield Series(match, metric, "typical" if all_typical else "mean", threshold)


def _counters(
    match: Match, sides: Sequence[Sequence[State]], policy: Policy, unused: set[tuple[str, str]]
) -> Iterator[Series]:
    latest, done = sides[1][-1], set()
    for request in policy.counters:
        pattern, _, better = request.rpartition(":")
        if better not in ("higher", "lower") or not pattern:
            pattern, better = request, ""
        for tag, summary in latest.summaries.items():
            if _is_named(summary, pattern) and any(tag in s.summaries for s in sides[0]):
                unused.discard(("--counter", request))
                is_rate = bool(_RATE.search(f"{tag} {summary.hint}"))
                if tag not in done:
                    done.add(tag)
                    threshold = policy.thresholds.fraction(latest, tag)
                    higher = better == "higher" if better else is_rate
                    yield Series(match, tag, "counter", threshold, summary.hint, higher)


def _is_named(summary: Summary, pattern: str) -> bool:
    return summary.number is not None and (
        summary.name == pattern or names_metric(pattern, summary.tag)
    )
