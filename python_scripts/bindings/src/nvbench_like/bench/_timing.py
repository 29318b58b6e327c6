"""Measures one callable, with no command line and no worker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from nvbench_like.bench import _engine
from nvbench_like.bench._lone_state import Setup, advice_of, run_alone
from nvbench_like.bench._report import Stored
from nvbench_like.bench._sequence import Check, Launches, Sequence, plain_sequence, takes_nothing
from nvbench_like.bench._state import State
from nvbench_like.bench._streams import Stream, choose_stream

_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns"))
_PREFIXES = ((1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, ""))


@dataclass(frozen=True)
class Interval:
    """A typical time and its 95% interval, in seconds."""

    typical: float
    low: float
    high: float

    def __str__(self) -> str:
        scale, unit = next((pair for pair in _UNITS if self.typical >= pair[0]), _UNITS[-1])
        spread = (self.high - self.low) / (2 * self.typical) if self.typical > 0 else 0
        return f"{self.typical / scale:.4g} {unit} ±{spread:.2%}"


@dataclass(frozen=True)
class Timing(Interval):
    """The headline time: of one launch on a cold cache, or of one call on the host."""

    warnings: tuple[str, ...]
    """Reasons to doubt it."""
    phases: Mapping[str, Interval]
    batch: Interval | None
    """One of many launches back to back; only with `batched=True`."""
    samples: tuple[float, ...] = field(repr=False)
    flops_per_second: float | None = None
    bytes_per_second: float | None = None
    _stored: Stored | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        rates = ((self.flops_per_second, "FLOP"), (self.bytes_per_second, "B"))
        headline = [super().__str__(), *(_rate(rate, unit) for rate, unit in rates if rate)]
        lines = [", ".join(headline), *(f"  {name}: {each}" for name, each in self.phases.items())]
        lines += [f"  batch: {self.batch}"] if self.batch else []
        return "\n".join([*lines, *(f"warning: {text}" for text in self.warnings)])


def time(
    fn: Callable[..., object] | Sequence | Launches,
    /,
    *,
    cpu_only: bool = False,
    stream: Stream | None = None,
    sync: bool = False,
    batched: bool = False,
    verify: Check | None = None,
    precision: float | None = None,
    max_time: float | None = None,
    timer: str = "events",
    cache: str = "cold",
    flops: float = 0,
    bytes: int = 0,
) -> Timing:
    """Measures `fn()`, or anything that `State.exec` takes, on the current GPU or on the host.

    `fn()` is timed on the current stream of PyTorch or CuPy, or else CUDA's default one, and
    `fn(launch)` on a stream of ours, unless `stream` names another. `precision` is a fraction, such
    as 0.01. `flops` and `bytes` are the work of one call. What `fn` raises passes through.
    """

    def measure(state: State) -> None:
        if verify is not None:
            state.verify(verify)
        is_plain = takes_nothing(fn)
        choose_stream(state._handle, stream, is_plain)
        state.exec(plain_sequence(fn) if is_plain else fn, batched=batched, sync=sync)

    outcome = run_alone(measure, Setup(cpu_only, precision, max_time, timer, cache, flops, bytes))
    if not outcome.times:
        raise _engine.NVBenchRuntimeError(outcome.reason)
    headline, *others = outcome.times
    seconds = headline.interval[0]
    return Timing(
        *headline.interval,
        warnings=advice_of(outcome),
        phases={time.phase: Interval(*time.interval) for time in others if time.phase},
        batch=next((Interval(*time.interval) for time in others if time.is_batch), None),
        samples=tuple(outcome.samples),
        flops_per_second=flops / seconds if flops and seconds else None,
        bytes_per_second=bytes / seconds if bytes and seconds else None,
        _stored=Stored.of(outcome),
    )


def _rate(per_second: float, unit: str) -> str:
    scale, prefix = next((pair for pair in _PREFIXES if per_second >= pair[0]), _PREFIXES[-1])
    return f"{per_second / scale:.4g} {prefix}{unit}/s"
