"""What a result file holds, whatever tool wrote it. Times are seconds."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from statistics import median
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from nvbench_like.launch_stalls import launch_stalls
from nvbench_like.results.metrics import BATCH, COLD, LAUNCH, SUSTAINED, metric_kind, parse_metric
from nvbench_like.results.record import Gpu, RecordDifference, RunRecord

Value = int | float | str
Status = Literal["ok", "skipped", "failed", "crashed", "timed_out", "not_run"]
FAILURES = ("failed", "crashed", "timed_out")
EstimateKind = Literal["typical", "mean", "median"]

_INTERVAL_WIDTH = 6.5
"""The width of a stored interval, in standard errors."""
_INDEPENDENT_SAMPLES = 100
"""Samples are correlated, so more than this many do not make a mean any surer."""
_MEDIAN_ERROR = math.sqrt(math.pi / 2)
"""A median's standard error over a mean's, for normal samples."""


class Estimate(Struct, frozen=True, gc=False):
    """A time that may be ranked, divided or judged: positive, finite, and of the whole work."""

    value: float
    low: float | None
    high: float | None
    """The 95% interval, which only a typical time has."""
    error: float | None
    """The relative standard error within the run, if the file tells it."""
    kind: EstimateKind


class Time(Struct, frozen=True, gc=False):
    """One time as the file has it, which may be void. `State.estimate` gives one to rely on.

    A field that the file lacks is None; others may be zero or not finite.
    """

    mean: float | None = None
    typical: float | None = None
    low: float | None = None
    high: float | None = None
    noise: float | None = None
    """The samples' standard deviation over their mean."""
    count: int | None = None
    min: float | None = None
    exec: int = 0
    """Which `exec` call of the state took it, from 0."""
    candidate: str = ""
    """The implementation, in a state that compares several."""
    timer: str | None = None
    cache: str | None = None
    graph: bool | None = None
    """What was used, after any fallback. None where only the state tells."""
    whole_device: str = ""
    """`span` or `wait` if a cold time was made to cover every stream, by that means."""
    void: str = ""
    """Why it does not measure the work, where no warning says so. Ask `State.voided_by`."""

    @property
    def value(self) -> float | None:
        """The time to show: the typical one, or else the mean."""
        return self.mean if self.typical is None else self.typical


class Summary(Struct, frozen=True, gc=False):
    tag: str
    name: str
    """The column header; the tag where the file has none."""
    value: Value | None = None
    hint: str = ""
    description: str = ""
    hidden: bool = False
    data: Mapping[str, Value | None] = {}
    """Entries other than `value`, such as `unit`, `time` or `filename`."""

    @property
    def number(self) -> float | None:
        """The value, unless it is absent or text."""
        return None if self.value is None or isinstance(self.value, str) else float(self.value)


class Load(NamedTuple):
    """The work that a benchmark declared for one launch, and the hertz at which it was done."""

    elements: float | None = None
    bytes: float | None = None
    sm_clock: float | None = None


class StateWarning(Struct, frozen=True):
    kind: str = ""
    metric: str = ""
    message: str = ""


class Kernel(Struct, frozen=True):
    name: str = ""
    kind: str = "kernel"
    count: float | None = None
    time: float | None = None
    grid: tuple[int, ...] | None = None
    block: tuple[int, ...] | None = None
    registers: int | None = None
    shared_memory: int | None = None
    occupancy: float | None = None
    """Theoretical, from 0 to 1."""
    limited_by: str = ""
    waves: float | None = None


class Timeline(Struct, frozen=True):
    """One traced sample, in columns with an entry for each launch."""

    kernel: Sequence[int]
    """The position in the state's `kernels`."""
    device: Sequence[int]
    stream: Sequence[int]
    start_ns: Sequence[int]
    end_ns: Sequence[int]
    omitted: int = 0
    """Further launches at the end."""

    def fits(self, kernels: Sequence[Kernel]) -> bool:
        columns = self.kernel, self.device, self.stream, self.start_ns, self.end_ns
        return (
            len(set(map(len, columns))) == 1
            and all(0 <= row < len(kernels) for row in self.kernel)
            and all(0 <= a <= b < 2**63 for a, b in zip(self.start_ns, self.end_ns, strict=True))
        )


class State(Struct, frozen=True):
    benchmark: str
    name: str
    device: int | None
    """None on the host."""
    axis_values: Mapping[str, Value]
    status: Status
    reason: str = ""
    """Why the status, or that of a repetition, is not `ok`."""
    times: Mapping[str, Time] = {}
    """By metric, such as `COLD`, with the headline first."""
    summaries: Mapping[str, Summary] = {}
    """The first summary of each tag, in the file's order, including those behind `times`."""
    warnings: Sequence[StateWarning] = ()
    hints: Sequence[StateWarning] = ()
    """Advice, which casts no doubt on a number. The file lists it among the warnings."""
    samples: Sequence[float] = ()
    """The samples inside the JSON. `read_samples` also looks for a sidecar."""
    kernels: Sequence[Kernel] = ()
    timeline: Timeline | None = None
    id: str = ""
    index: int | None = None
    timer: str = ""
    cache: str = ""
    graph: bool = False
    stopping_criterion: str = ""
    failed_repetitions: int = 0
    skipped_repetitions: int = 0
    """Of Google Benchmark's repetitions, in a state whose other repetitions have a time."""
    quicker_than: float | None = None
    """The `--skip-time` for which it was skipped."""
    incomparable: RecordDifference | None = None
    """In a baseline from a history: how the stored runs of this state differ from the candidate."""
    load: Load | None = None
    """Only from a history, which keeps no summaries. Ask `tags.load`."""
    setup_seconds: float | None = None
    """The wall time of the benchmark's own code outside `exec`."""

    @property
    def headline(self) -> str | None:
        """The key in `times` of the main time, which is also that of `samples`."""
        return next(iter(self.times), None)

    @property
    def has_failed(self) -> bool:
        return self.status in FAILURES

    def estimate(
        self, metric: str | None = None, kind: EstimateKind | None = None
    ) -> Estimate | None:
        """The only way to a time that is ranked or judged. None if it is void or unusable.

        The defaults are the headline time, and its typical value or else its mean.
        """
        metric = metric or self.headline or ""
        time = self.times.get(metric)
        if time is None or self.status != "ok" or self.voided_by(metric):
            return None
        kind = kind or ("mean" if time.typical is None else "typical")
        value = self.median(metric) if kind == "median" else getattr(time, kind)
        if value is None or not 0 < value < math.inf:
            return None
        low, high = (time.low, time.high) if kind == "typical" else (None, None)
        return Estimate(value, low, high, self._relative_error(metric, kind), kind)

    def stalls_recur(self, metric: str) -> bool:
        """Whether slow calls keep coming back, and are not the host's doing."""
        if metric.startswith(LAUNCH):
            time = self.times.get(metric, Time())
            return launch_stalls(time.mean, time.typical, time.noise, time.count)
        warned = (each.metric or self.headline for each in self.warnings if each.kind == "stalls")
        return metric in warned

    def paid(self, metric: str) -> Estimate | None:
        """What a call costs the user, by which winners are chosen: the mean where stalls recur."""
        return self.estimate(metric, "mean" if self.stalls_recur(metric) else None)

    def launch_seconds(self, metric: str) -> float | None:
        """The host's, in the same `exec` and implementation. The quickest is least disturbed."""
        parts = parse_metric(metric)
        own = LAUNCH + metric.removeprefix(parts.prefix) if parts and parts.phase is None else ""
        if not (time := self.times.get(own)):
            return None
        return time.mean if self.stalls_recur(own) else time.min

    def _relative_error(self, metric: str, kind: EstimateKind) -> float | None:
        time = self.times[metric]
        is_total = time.typical is None and metric_kind(metric) in ("batch", "sustained")
        if is_total and time.noise is None:
            # NVBench records no noise for a total of many launches. Single launches have no less.
            time = next(iter(self.times.values()))
        if time.count is not None and time.count < 2:
            return None
        if time.noise is not None and (kind == "mean" or time.low is None):
            error = time.noise / math.sqrt(min(time.count or 1, _INDEPENDENT_SAMPLES))
        elif time.typical and time.low is not None and time.high is not None:
            error = (time.high - time.low) / (_INTERVAL_WIDTH * time.typical)
        else:
            return None
        if kind == "median":
            error *= _MEDIAN_ERROR
        return error if 0 <= error < 1e6 else None

    def median(self, metric: str) -> float | None:
        """Of a time's samples: as recorded, or else from the samples if all are here."""
        if summary := self.summaries.get(f"{metric}/median"):
            return summary.number
        has_all = metric == self.headline and 0 < len(self.samples) == self.times[metric].count
        return median(self.samples) if has_all else None

    def voided_by(self, metric: str) -> str:
        """The kind of warning which says that this time does not measure the work, if any."""
        if metric in self.times and self.times[metric].void:
            return self.times[metric].void
        for warning in self.warnings:
            if warning.kind in ("other_stream", "nothing_launched") and (
                warning.metric == metric or self._shares_events(warning.metric, metric)
            ):
                return warning.kind
        return ""

    def void_phases(self, metric: str) -> tuple[str, ...]:
        """The names of this time's phases that launch nothing."""
        whole, number = parse_metric(metric), self.times[metric].exec
        return tuple(
            part.phase
            for name, time in self.times.items()
            if whole and whole.phase is None and (part := parse_metric(name)) and part.phase
            if (part.whole, part.candidate, time.exec) == (whole.whole, whole.candidate, number)
            if self.voided_by(name)
        )

    def _shares_events(self, warned: str, metric: str) -> bool:
        """Events miss the same work in all times of one `exec` and implementation."""
        source, own = parse_metric(warned or COLD), parse_metric(metric)
        if not (source and own and own.whole in (COLD, BATCH, SUSTAINED)):
            return False
        first, second = (self.times.get(each, Time()) for each in (warned, metric))
        is_sibling = (first.exec, source.candidate) == (second.exec, own.candidate)
        return is_sibling and source.prefix == COLD


class Axis(Struct, frozen=True):
    name: str
    type: str
    """`type`, `int64`, `float64` or `string`."""
    is_pow2: bool = False
    values: Sequence[Value] = ()


class Benchmark(Struct, frozen=True):
    name: str
    axes: Sequence[Axis]
    states: Sequence[State]
    baseline: tuple[str, Value] | None = None
    """The axis and the value that recorded speed-ups are over."""


class Device(Struct, frozen=True):
    id: int
    name: str
    properties: Mapping[str, object] = {}
    """The file's whole entry, such as `global_memory_bus_bandwidth`."""

    @property
    def model(self) -> Gpu:
        sms = self.properties.get("number_of_sms")
        return Gpu(self.name, sms if isinstance(sms, int) else 0)


class Meta(Struct, frozen=True):
    """Where a run came from. What its tool does not record is empty."""

    tool: Literal["nvbench_like", "nvbench", "google_benchmark", "pytest_benchmark"]
    argv: Sequence[str] = ()
    version: str = ""
    time: str = ""
    toolkit: str = ""
    driver: str = ""
    compiler: str = ""
    cpu: str = ""
    method: str = ""
    build: str = ""
    labels: Mapping[str, str] = {}
    build_type: str = ""
    """Of Google Benchmark's library."""
    is_table: bool = False
    """From CSV or Markdown, whose axis values have no type and may be rounded."""
    record: RunRecord = RunRecord()
    """What was measured, to compare with another run's. See `Run.with_record`."""

    @property
    def executable(self) -> str:
        """Its name, without the folder."""
        return PureWindowsPath(self.argv[0]).name if self.argv else ""  # Either kind of slash.


class StateKey(NamedTuple):
    """What makes a state the same one in another run, on whatever device."""

    benchmark: str
    axis_values: tuple[tuple[str, Value], ...]
    """Sorted by name."""
    repeat: int
    """How many earlier states on the same device have the same benchmark and values."""


class Run(Struct, frozen=True):
    path: Path
    meta: Meta
    devices: Mapping[int, Device]
    benchmarks: Sequence[Benchmark]
    name: str = ""
    """What the user calls it."""

    def states(self) -> Iterator[State]:
        for benchmark in self.benchmarks:
            yield from benchmark.states

    def keyed_states(self, as_in_table: bool = False) -> Iterator[tuple[StateKey, State]]:
        """Every state with its key. Key and device together are unique in a run."""
        seen: Counter[object] = Counter()
        matchable = _as_in_table if as_in_table else _matchable
        for state in self.states():
            values = tuple(sorted((k, matchable(v)) for k, v in state.axis_values.items()))
            identity = state.device, state.benchmark, values
            yield StateKey(state.benchmark, values, seen[identity]), state
            seen[identity] += 1

    def device_name(self, device: int | None) -> str:
        """The model of a state's device, or `host`."""
        if device is None:
            return "host"
        return self.devices[device].name if device in self.devices else "unknown GPU"

    def with_record(self, planned_devices: Iterable[int] = ()) -> "Run":
        """Completes `meta.record` from the rest of the run. Reading a file does this."""
        meta = self.meta
        used = {*planned_devices, *(state.device for state in self.states())}
        gpus = [device.model for number, device in sorted(self.devices.items()) if number in used]
        facts = {name: getattr(meta, name) for name in _RECORDED_IN_META}
        record = replace(meta.record, gpus=tuple(gpus if len(set(gpus)) > 1 else gpus[:1]), **facts)
        return replace(self, meta=replace(meta, record=record))


_RECORDED_IN_META = set(Meta.__struct_fields__) & set(RunRecord.__struct_fields__)


def _as_in_table(value: Value) -> Value:
    """What Markdown keeps: five digits of a fraction, and no difference between 1 and "1"."""
    if isinstance(value, int):
        return value
    try:
        number = float(value)
    except ValueError:
        return value
    if not math.isfinite(number):
        return str(number)
    return number if number.is_integer() else float(f"{number:.5g}")


def _matchable(value: Value) -> Value:
    """Rounds off what differs between ways to step through a range, as in 0.30000000000000004."""
    if not isinstance(value, float):
        return value
    return float(f"{value:.13g}") if math.isfinite(value) else str(value)
