"""Measures one callable, with no command line and no worker."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from nvbench_like.bench import _engine
from nvbench_like.bench._sequence import Check, Launches, Sequence, make_step, makes_generator
from nvbench_like.bench._state import State, SupportsCudaStream

_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns"))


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

    def __str__(self) -> str:
        lines = [super().__str__(), *(f"  {name}: {each}" for name, each in self.phases.items())]
        lines += [f"  batch: {self.batch}"] if self.batch else []
        return "\n".join([*lines, *(f"warning: {text}" for text in self.warnings)])


def time(
    fn: Callable[..., object] | Sequence | Launches,
    /,
    *,
    cpu_only: bool = False,
    stream: SupportsCudaStream | None = None,
    sync: bool = False,
    batched: bool = False,
    verify: Check | None = None,
    precision: float | None = None,
    max_time: float | None = None,
    timer: str = "events",
    cache: str = "cold",
) -> Timing:
    """Measures `fn()`, or anything that `State.exec` takes, on the current GPU or on the host.

    `fn()` is timed on CUDA's default stream, and `fn(launch)` on a stream of ours, unless `stream`
    names another. `precision` is a fraction, such as 0.01. What `fn` raises passes through.
    """
    if precision is not None and precision >= 1:
        raise ValueError(f"precision is a fraction, such as 0.01 for 1%, not {precision}")
    raised: list[BaseException] = []

    def run(handle: _engine.StateHandle) -> str | None:
        try:
            state = State(handle).set_timer(timer).set_cache(cache)
            if verify is not None:
                state.verify(verify)
            _exec(state, fn, stream, batched=batched, sync=sync)
        except BaseException as error:
            raised.append(error)
            return "raised"
        return None

    outcome = _engine.run_lone_state(lambda: run, bool(cpu_only), precision, max_time)
    if raised:
        raise raised.pop()
    if not outcome.times:
        raise _engine.NVBenchRuntimeError(outcome.reason)
    return _timing_of(outcome)


def _exec(
    state: State,
    fn: Callable[..., object] | Sequence | Launches,
    stream: SupportsCudaStream | None,
    *,
    batched: bool,
    sync: bool,
) -> None:
    if callable(fn) and not makes_generator(fn) and not _needs_argument(fn):
        state._handle.set_stream(0)
        step = make_step(fn, arguments=0)
        fn = Sequence()
        fn._steps.append(step)
    if stream is not None:
        state.set_stream(stream)
    state.exec(fn, batched=batched, sync=sync)


def _needs_argument(fn: Callable[..., object]) -> bool:
    try:
        signature = inspect.signature(fn)
    except ValueError:  # Some built-ins have none.
        return False
    try:
        signature.bind()
    except TypeError:
        return True
    return False


def _as_keywords(advice: str) -> str:
    """The engine's advice names flags, and `time` has no command line."""
    return advice.replace("--max-time", "max_time").replace("--timer cupti", 'timer="cupti"')


def _timing_of(outcome: _engine.Outcome) -> Timing:
    headline, *others = outcome.times
    return Timing(
        *headline.interval,
        warnings=tuple(_as_keywords(w.message) for w in outcome.warnings if w.kind != "hint"),
        phases={time.phase: Interval(*time.interval) for time in others if time.phase},
        batch=next((Interval(*time.interval) for time in others if time.is_batch), None),
        samples=tuple(outcome.samples),
    )
