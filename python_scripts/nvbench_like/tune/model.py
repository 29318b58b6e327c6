"""What was tried and what came of it, as `tune.json` holds it. Times are seconds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from nvbench_like.stats.ratios import SAME_WORK, short_phases, with_launch

Setting = bool | int | float | str
Settings = Mapping[str, Setting]
"""By the name of an axis or macro: a configuration, or a workload."""
Key = frozenset[tuple[str, Setting]]

Status = Literal[
    "ok", "dropped", "skipped", "failed", "crashed", "timed_out", "not_run", "build_failed"
]
"""`dropped` has a time, which was clearly too slow to be worth another look."""


def key(settings: Settings) -> Key:
    return frozenset(settings.items())


def spelled(settings: Settings) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items())


class Objective(NamedTuple):
    """What is ranked. Only another tuner's recording can have one that is not the time.

    Every field called `seconds` then holds a cost, of which less is better.
    """

    name: str
    is_maximized: bool = False

    def convert(self, number: float) -> float:
        """From a value to its cost, and back."""
        return 1 / number if self.is_maximized else number


TIME = Objective("time")


BYTES = "bytes"
"""The unit of work of a benchmark that declares only its memory traffic."""


class Work(NamedTuple):
    """What a benchmark declares that one call does."""

    unit: str
    amount: float

    def is_part_of(self, other: "Work") -> bool:
        return self.unit == other.unit and self.amount < SAME_WORK * other.amount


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
    launch: float | None = None
    """The host's time in the quickest call of a GPU launcher."""
    reason: str = ""
    log: str = ""
    """The path of a failed build's output."""
    may_pass: bool = False
    """Whether the machine may be to blame for a failure, so that the next run tries again."""
    implementation: str = ""
    """In a state that compares several."""
    work: Work | None = None
    stalls: bool = False
    """Whether stalls recur, so that `seconds` is the mean."""
    whole_device: bool = False
    """Whether the time covers other streams too."""
    is_too_quick: bool = False
    """Whether it was skipped under `--skip-time`."""
    void_phases: tuple[str, ...] = ()
    """Those that launch nothing, and so add nothing to `seconds`."""
    is_void: bool = False
    """Whether it failed because it launches nothing."""
    phases: Mapping[str, tuple[float, float]] = {}
    """The seconds and the elements of each one that declares some."""

    @property
    def has_failed(self) -> bool:
        return self.seconds is None and self.status not in ("skipped", "not_run")

    @property
    def benchmark(self) -> str:
        """Empty where only one is tuned."""
        return str(self.workload.get("benchmark", ""))

    def for_work(self, usual: Work | None, phases: Mapping[str, float]) -> "Reading":
        """With the time that the usual work would take, if it does less. More earns nothing.

        `phases` has the usual elements of each phase.
        """
        shares = short_phases({name: n for name, (_, n) in self.phases.items()}, phases)
        if self.seconds and shares:
            lacking = sum(self.phases[name][0] * (1 / own - 1) for name, own in shares.items())
            return replace(self, seconds=self.seconds + lacking, fastest=None)
        if not (self.seconds and self.work and usual and self.work.is_part_of(usual)):
            return self
        share = self.work.amount / usual.amount
        fastest = self.fastest and self.fastest / share
        return replace(self, seconds=self.seconds / share, fastest=fastest, work=usual)

    def for_launch(self, cheapest: float | None) -> "Reading":
        """With its launch's extra cost as the time, if the GPU would have to wait for the host."""
        if not (self.seconds and self.launch and cheapest):
            return self
        return replace(self, seconds=with_launch(self.seconds, self.launch, cheapest))


class Usual(NamedTuple):
    """What the configurations of one workload are held to."""

    work: Work | None = None
    """What the default declares, or else the middle one of the others' amounts."""
    launch: float | None = None
    """The cheapest."""
    void_phases: frozenset[str] = frozenset()
    """Those that launch nothing in any of them."""
    phases: Mapping[str, float] = {}
    """The elements of the default's."""

    def omitted_by(self, reading: Reading) -> str:
        """Why its time cannot be set against the others', or else empty."""
        if not reading.seconds:
            return ""
        if phases := set(reading.void_phases) - self.void_phases:
            return f"its phase {min(phases)!r} launches nothing"
        if self.work and not (reading.work and reading.work.unit == self.work.unit):
            return f"it declares no {self.work.unit}, though the others do"
        return ""

    def charged(self, reading: Reading) -> Reading:
        """With the time that is scored, or as a failure if it leaves work out."""
        if reason := self.omitted_by(reading):
            return replace(reading, status="failed", seconds=None, reason=reason)
        return reading.for_launch(self.launch).for_work(self.work, self.phases)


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

    @property
    def has_time(self) -> bool:
        return any(reading.seconds for reading in self.readings)

    @property
    def may_pass(self) -> bool:
        return any(reading.may_pass for reading in self.readings)


class Goal(Struct, frozen=True):
    """The workloads that share one winner, and how their times are scored."""

    per: Settings = {}
    workloads: Sequence[Settings] = ()
    """What a configuration must run. While there is none, whatever it does run counts."""
    usual: Sequence[Usual] = ()
    """For each workload."""
    implementations: Mapping[str, str] = {}
    """By `Reading.benchmark`, which one of a comparison is tuned."""
    names: Mapping[str, Sequence[str]] = {}
    """By `Reading.benchmark`, what the implementations of its comparison are called here."""
    working: frozenset[tuple[str, str]] = frozenset()
    """Each workload, spelled, with each implementation that has a time there in some
    configuration. One in which it has none cannot win, whichever implementation is scored."""

    def own(self, readings: Iterable[Reading]) -> list[Reading]:
        return [
            reading
            for reading in (self._renamed(list(readings)) if self.names else readings)
            if all(reading.workload.get(name, value) == value for name, value in self.per.items())
            and self._is_tuned(reading)
        ]

    def _renamed(self, readings: Sequence[Reading]) -> list[Reading]:
        """A name may hold a parameter's value, so new names stand for the absent ones, in order."""
        aliases: dict[tuple[Key, str], str] = {}
        for (benchmark, workload), present in compared_names(readings).items():
            known = self.names.get(benchmark, ())
            new = [(workload, name) for name in present if name not in known]
            if len(absent := [name for name in known if name not in present]) == len(new):
                aliases |= dict(zip(new, absent, strict=True))
        renamed = ((r, aliases.get((key(r.workload), r.implementation))) for r in readings)
        return [replace(r, implementation=alias) if alias else r for r, alias in renamed]

    def _is_tuned(self, reading: Reading) -> bool:
        tuned = self.implementations.get(reading.benchmark)
        if tuned in (None, reading.implementation):
            return True
        workload = spelled(reading.workload)
        if reading.implementation:
            return reading.is_void and (workload, reading.implementation) in self.working
        # A plain `exec` in place of the comparison, such as a fallback, is not the tuned code.
        return not (reading.seconds and (workload, tuned) in self.working)

    def counted(self, readings: Iterable[Reading]) -> list[Reading]:
        """One for each workload, in their order. None after a failure, or if one has no time."""
        own = self.own(readings)
        timed = {key(r.workload): r for r in own if r.seconds}
        wanted = list(map(key, self.workloads)) or list(timed)
        if any(r.has_failed for r in own) or not all(each in timed for each in wanted):
            return []
        charged = [self.charged(timed[each], place) for place, each in enumerate(wanted)]
        return charged if all(reading.seconds for reading in charged) else []

    def charged(self, reading: Reading, place: int) -> Reading:
        """`place` is that of its workload."""
        return self.usual[place].charged(reading) if self.usual else reading

    def failures(self, readings: Iterable[Reading]) -> list[Reading]:
        """Those that failed or have a void time, and those that leave work out."""
        usual = dict(zip(map(key, self.workloads), self.usual, strict=False))
        charged = (usual.get(key(r.workload), Usual()).charged(r) for r in self.own(readings))
        return [reading for reading in charged if reading.has_failed]

    def only(self, place: int) -> "Goal":
        """For one of the workloads."""
        workload = self.workloads[place]
        return replace(self, per=workload, workloads=[workload], usual=[self.usual[place]])

    def seconds(self, readings: Iterable[Reading]) -> float | None:
        return mean_seconds(self.counted(readings))

    def fastest_by_time(self, evaluations: Sequence[Evaluation]) -> tuple[Settings, float] | None:
        """The configuration that loses only because it declares fewer bytes, and its own time."""
        usual = [
            u._replace(work=None) if u.work and u.work.unit == BYTES else u for u in self.usual
        ]
        if usual == list(self.usual):
            return None
        unscaled = replace(self, usual=usual)
        winner, fastest = (
            min(evaluations, key=lambda each: goal.seconds(each.readings) or math.inf)
            for goal in (self, unscaled)
        )
        seconds = unscaled.seconds(fastest.readings)
        return (fastest.configuration, seconds) if seconds and fastest is not winner else None


def compared_names(readings: Iterable[Reading]) -> dict[tuple[str, Key], list[str]]:
    """By benchmark and workload, the implementations of each comparison, the baseline first."""
    names = defaultdict(list)
    compared = (
        (r.benchmark, key(r.workload), r.implementation) for r in readings if r.implementation
    )
    for benchmark, workload, name in dict.fromkeys(compared):
        names[benchmark, workload].append(name)
    return names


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
    verdict: Literal["faster", "keep_default", "replace_default"]
    """`replace_default`: the default does not work, and nothing surely beats its stand-in."""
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
    default_stands_in: bool = False
    """Whether `default` is the first configuration that works, because the real one does not."""

    def against(self, default: Settings) -> "Winner":
        """Notes if it was judged against a stand-in for `default`."""
        if self.default == default:
            return self
        is_faster = self.verdict == "faster"
        verdict = "faster" if is_faster else "replace_default"
        return replace(self, verdict=verdict, default_stands_in=True)
