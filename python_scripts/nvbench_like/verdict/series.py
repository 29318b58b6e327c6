"""The values of one time or counter of one state, over the runs of both sides."""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from nvbench_like.results import BATCH, COLD, SUSTAINED, State, metric_kind, parse_metric, tags
from nvbench_like.stats import LAUNCH_COST, VALUE, SeriesKind
from nvbench_like.verdict.loads import LoadEffect
from nvbench_like.verdict.model import Match, Measurement


class Series(Struct, frozen=True):
    match: Match
    metric: str
    estimate: Literal["typical", "mean", "median", "counter"]
    threshold: float
    kind: SeriesKind = VALUE
    load: LoadEffect = LoadEffect()
    timing: str | None = ""
    """As `shared_timing` gave it when the series was chosen."""
    hint: str = "duration"
    higher_is_better: bool = False

    @property
    def group(self) -> tuple[str, str, SeriesKind, bool]:
        """Series of one group drift together, and have like noise."""
        return self.match.place.device, metric_kind(self.metric), self.kind, any(self.load)

    @property
    def tells_of_suite(self) -> bool:
        """Whether its group's median change is reported as the suite's shift."""
        return not (self.kind.is_secondary or any(self.load))

    def reading(self, state: State) -> tuple[float, float]:
        """The value and its relative standard error within the run. NaN stands for unknown."""
        if self.estimate == "counter":
            summary = state.summaries.get(self.metric) if state.status == "ok" else None
            number = summary.number if summary else None
            return math.nan if number is None else number, 0
        if self.kind is LAUNCH_COST and self.metric not in state.times:
            estimate = tags.launch_overhead(state)
        elif self.kind is LAUNCH_COST and state.stalls_recur(self.metric):
            estimate = state.paid(self.metric)
        else:
            estimate = state.estimate(self.metric, self.estimate)
        if estimate is None:
            return math.nan, math.nan
        return estimate.value, math.nan if estimate.error is None else estimate.error

    def values(self, side: Sequence[Measurement]) -> list[float]:
        """Those of one side that can be compared with the other's, if any can."""
        states = (state for _, state in side if len(side) == 1 or self.is_timed_alike(state))
        return [value for state in states if math.isfinite(value := self.reading(state)[0])]

    def is_timed_alike(self, state: State) -> bool:
        """Whether a run took this time in the way that both sides share, if they share one."""
        return not self.timing or timing_of(state, self.metric) == self.timing

    def score(self, state: State) -> float:
        """The logarithm of the value, signed so that more is worse; NaN if there is none."""
        return self.score_of(self.reading(state)[0])

    def score_of(self, value: float) -> float:
        if not 0 < value < math.inf:
            return math.nan
        return -math.log(value) if self.higher_is_better else math.log(value)

    def fastest_score(self, state: State) -> float:
        """The score of the fastest sample, for host times. A GPU's timer is too coarse for it.

        For a mean, it is the excess over the typical time, which a slow process leaves alone.
        """
        time = state.times.get(self.metric)
        if state.device is not None or time is None or math.isnan(self.score(state)):
            return math.nan
        if self.kind.follows_outliers:
            return self.score_of((time.mean or 0) / (time.typical or math.nan))
        return self.score_of(time.min or 0)

    def difference(self, before: State, after: State) -> float:
        """Between the scores of one round; NaN unless both were taken in one way."""
        if timing_of(before, self.metric) != timing_of(after, self.metric):
            return math.nan
        return self.score(after) - self.score(before)


def timing_of(state: State, metric: str) -> str:
    """How a GPU time was taken. Two times that differ in this are never compared."""
    time, parts = state.times.get(metric), parse_metric(metric)
    if time is None or parts is None or parts.whole not in (COLD, BATCH, SUSTAINED):
        return ""
    timer = time.timer or state.timer
    return time.whole_device or ("events" if timer in ("", "both") else timer)


def shared_timing(before: Sequence[State], after: Sequence[State], metric: str) -> str | None:
    """The way of timing that both sides have, the latest if several; None if there is none."""
    known = {timing_of(state, metric) for state in before if metric in state.times}
    for state in reversed(after):
        if metric in state.times and (timing := timing_of(state, metric)) in known:
            return timing
    return None if known else ""
