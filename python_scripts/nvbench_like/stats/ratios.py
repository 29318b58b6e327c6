"""The ratio of two times, where there is no suite to learn their noise from."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import NamedTuple, Protocol

LEAST_STALL_SHARE = 0.1
"""What slow calls must add to the mean before the executable warns that they recur."""
SAME_WORK = 0.99
"""What declares this share of the usual work, or more, counts as doing it all."""
_DEARER_LAUNCH = (2.0, 10e-6), (1.3, 100e-6)
"""A launch is charged for from one of these factors, with its seconds, above the cheapest. A busy
host, as while variants are built, can nearly double a short launch."""
_ERRORS_FOR_95_PERCENT = 1.96


class Measured(Protocol):
    """A positive value, such as a `results.Estimate`."""

    @property
    def value(self) -> float: ...

    @property
    def error(self) -> float | None:
        """The relative standard error; None or NaN if unknown."""


class Ratio(NamedTuple):
    value: float
    low: float
    high: float
    """`low` to `high` is the 95% interval."""
    error: float
    """The relative standard error."""

    def is_tie(self, among: int = 2) -> bool:
        """Whether chance could explain the gap, if one side was picked as the best of `among`."""
        critical = NormalDist().inv_cdf(1 - 0.025 / max(among - 1, 1))
        return abs(math.log(self.value)) <= critical * self.error


def with_launch(seconds: float, launch: float, cheapest: float) -> float:
    """A time on the GPU, or its launch's extra cost if the GPU would have to wait for the host."""
    extra = launch - cheapest
    is_dearer = any(extra > max((factor - 1) * cheapest, least) for factor, least in _DEARER_LAUNCH)
    return max(seconds, extra) if is_dearer else seconds


def short_phases(own: Mapping[str, float], usual: Mapping[str, float]) -> dict[str, float]:
    """The share of its usual elements that each phase does, if the others do not make up for it."""
    if sum(own.values()) >= sum(usual.values()):
        return {}
    shares = {name: own[name] / usual[name] for name in own.keys() & usual.keys()}
    return {name: share for name, share in shares.items() if share < SAME_WORK}


def ratio(a: Measured, b: Measured, least_error: float = 0) -> Ratio:
    """`a` over `b`. `least_error` stands for the noise that their own samples cannot show."""
    known = (error for error in (a.error, b.error) if error is not None and not math.isnan(error))
    error = max(math.hypot(*known), least_error)
    value, reach = a.value / b.value, math.exp(min(_ERRORS_FOR_95_PERCENT * error, 700))
    return Ratio(value, value / reach, value * reach, error)
