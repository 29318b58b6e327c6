"""Runs one state, with no command line and no worker."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import NamedTuple

from nvbench_like.bench import _engine
from nvbench_like.bench._sequence import as_count
from nvbench_like.bench._state import State


class Setup(NamedTuple):
    cpu_only: bool = False
    precision: float | None = None
    max_time: float | None = None
    timer: str = "events"
    cache: str = "cold"
    flops: float = 0
    nbytes: int = 0


class Harness(NamedTuple):
    """What a test runner imposes on a call, as a command line does on a benchmark."""

    max_time: float | None
    settings: Mapping[str, int | float | str]
    keep: Callable[[_engine.Outcome], None]


harness: ContextVar[Harness | None] = ContextVar("harness", default=None)


def run_alone(measure: Callable[[State], None], setup: Setup) -> _engine.Outcome:
    """What `measure` raises passes through."""
    outer = harness.get() or Harness(None, {}, lambda outcome: None)
    precision = setup.precision
    max_time = setup.max_time if outer.max_time is None else outer.max_time
    if precision is not None and precision >= 1:
        raise ValueError(f"precision is a fraction, such as 0.01 for 1%, not {precision}")
    raised: list[BaseException] = []

    def run(handle: _engine.StateHandle) -> str | None:
        token = harness.set(None)  # An autotuner's measurements are not the test's.
        try:
            measure(_state_for(handle, setup, outer.settings))
        except BaseException as error:
            raised.append(error)
            return "raised"
        finally:
            harness.reset(token)
        return None

    outcome = _engine.run_lone_state(lambda: run, bool(setup.cpu_only), precision, max_time)
    outer.keep(outcome)
    if raised:
        raise raised.pop()
    return outcome


def _state_for(
    handle: _engine.StateHandle, setup: Setup, settings: Mapping[str, int | float | str]
) -> State:
    state = State(handle).set_timer(setup.timer).set_cache(setup.cache)
    for key, value in settings.items():
        handle.set(key, value)
    if setup.flops:
        state.add_counter("FLOP", as_count(setup.flops))
    state.add_global_memory_reads(setup.nbytes)
    return state


def advice_of(outcome: _engine.Outcome) -> tuple[str, ...]:
    """The warnings, each after its candidate's name, with keywords where they name flags."""
    texts = (
        ": ".join(filter(None, [each.metric.partition("@")[2], each.message]))
        for each in outcome.warnings
        if each.kind != "hint"
    )
    return tuple(
        text.replace("--max-time", "max_time").replace("--timer cupti", 'timer="cupti"')
        for text in texts
    )
