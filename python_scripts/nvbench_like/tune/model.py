"""What was tried and what came of it, as `tune.json` holds it. Times are seconds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct

FORMAT = 1

Setting = bool | int | float | str
Settings = Mapping[str, Setting]
"""By the name of an axis or macro: a configuration, or a workload."""
Key = frozenset[tuple[str, Setting]]

Status = Literal[
    "ok", "dropped", "skipped", "failed", "crashed", "timed_out", "not_run", "build_failed"
]
"""`dropped` has a time from a few samples, which was clearly too slow to be worth more."""


def key(settings: Settings) -> Key:
    return frozenset(settings.items())


def spelled(settings: Settings) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items())


class Reading(Struct, frozen=True, omit_defaults=True):
    workload: Settings
    """A failure may leave axes out, and then holds for all their values."""
    status: Status
    seconds: float | None = None
    error: float | None = None
    """The relative standard error, within the process."""
    weight: float = 1.0
    fastest: float | None = None
    """The fastest sample on the host, which a busy processor disturbs least."""
    reason: str = ""

    @property
    def has_failed(self) -> bool:
        return self.seconds is None and self.status not in ("skipped", "not_run")


class Evaluation(Struct, frozen=True, omit_defaults=True):
    configuration: Settings
    status: Status
    readings: Sequence[Reading]
    device: str = ""
    wall_seconds: float = 0.0

    @classmethod
    def of(
        cls, configuration: Settings, readings: Sequence[Reading], device: str = "", wall: float = 0
    ) -> "Evaluation":
        """The status is that of a failure if there is one, and else the best of any workload."""
        statuses = [reading.status for reading in readings if reading.has_failed]
        statuses += sorted((r.status for r in readings), key=lambda s: (s != "ok", s != "dropped"))
        return cls(configuration, statuses[0] if statuses else "skipped", readings, device, wall)

    @property
    def reason(self) -> str:
        return next((r.reason for r in self.readings if r.status == self.status), "")


class Goal(Struct, frozen=True):
    """The workloads that share one winner."""

    per: Settings = {}
    workloads: Sequence[Settings] = ()
    """What a configuration must run. While there is none, whatever it does run counts."""

    def own(self, readings: Iterable[Reading]) -> list[Reading]:
        return [r for r in readings if all(r.workload.get(n, v) == v for n, v in self.per.items())]

    def counted(self, readings: Iterable[Reading]) -> list[Reading]:
        """One for each workload, in their order. None after a failure, or if one has no time."""
        own = self.own(readings)
        timed = {key(r.workload): r for r in own if r.seconds}
        wanted = list(map(key, self.workloads)) or list(timed)
        if any(r.has_failed for r in own) or not all(each in timed for each in wanted):
            return []
        return [timed[each] for each in wanted]

    def seconds(self, readings: Iterable[Reading]) -> float | None:
        return mean_seconds(self.counted(readings))


def mean_seconds(readings: Sequence[Reading]) -> float | None:
    """The weighted geometric mean."""
    if len(readings) < 2:
        return readings[0].seconds if readings else None
    total = sum(r.weight * math.log(r.seconds or math.nan) for r in readings)
    return math.exp(total / sum(r.weight for r in readings))


class Winner(Struct, frozen=True):
    per: Settings
    configuration: Settings
    """The best that was found, whatever the verdict."""
    verdict: Literal["faster", "keep_default"]
    speedup: float
    low: float
    high: float
    """`low` to `high` is the 95% interval of `speedup`."""
    default: Settings
    """What `speedup` is measured against."""
    seconds: float
    default_seconds: float
    rounds: int = 0
    """Of the last comparison. 0 for a recording, and where the default is the best."""
    worst_speedup: float | None = None
    worst_workload: Settings | None = None
    """Both only where there are several workloads."""
