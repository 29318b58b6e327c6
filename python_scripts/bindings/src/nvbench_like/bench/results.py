"""A result file in the shape that `cuda.bench.results` gives it."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from nvbench_like.results import Run, State, Summary, Value, read_clocks, read_run, read_samples

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float32]

__all__ = ["BenchmarkResult", "StateResult"]

Center = TypeVar("Center")


@dataclass(frozen=True)
class StateResult:
    """A state that was measured."""

    state_name: str
    device: int | None
    point: Mapping[str, Value]
    """The axis values by name."""
    summaries: Mapping[str, Summary]
    """By tag. The figure is `.value`."""
    bw: float | None
    """The share of the peak memory bandwidth."""
    samples: "Floats | None"
    """Seconds: all of them after --jsonbin, or else up to 512."""
    frequencies: "Floats | None"
    """The SM clock of each sample, after --jsonbin."""

    def name(self) -> str:
        return self.state_name


class BenchmarkResult(Mapping[str, list[StateResult]]):
    """The measured states of each benchmark, by its name."""

    def __init__(self, run: Run, metadata: object = None) -> None:
        self.metadata = metadata
        self._states: dict[str, list[StateResult]] = {each.name: [] for each in run.benchmarks}
        for state in run.states():
            if state.status == "ok":
                self._states[state.benchmark].append(_state_result(run, state))

    @classmethod
    def from_json(cls, path: str | os.PathLike[str], metadata: object = None) -> "BenchmarkResult":
        """Raises `nvbench_like.InputError`, with the cause, for what is no result file."""
        return cls(read_run(Path(path)), metadata)

    def __getitem__(self, name: str) -> list[StateResult]:
        return self._states[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._states)

    def __len__(self) -> int:
        return len(self._states)

    def centers(
        self, estimator: "Callable[[Floats], Center]"
    ) -> dict[str, dict[str, Center | None]]:
        """`estimator(samples)` by benchmark and state name; None for a state without samples."""
        return self._each(lambda s: None if s.samples is None else estimator(s.samples))

    def centers_with_frequencies(
        self, estimator: "Callable[[Floats, Floats], Center]"
    ) -> dict[str, dict[str, Center | None]]:
        """The same with `estimator(samples, frequencies)`."""

        def center(state: StateResult) -> Center | None:
            if state.samples is None or state.frequencies is None:
                return None
            return estimator(state.samples, state.frequencies)

        return self._each(center)

    def _each(self, center: Callable[[StateResult], Center]) -> dict[str, dict[str, Center]]:
        return {name: {s.state_name: center(s) for s in states} for name, states in self.items()}


def _state_result(run: Run, state: State) -> StateResult:
    import numpy as np  # Here, so that importing a benchmark stays quick.

    samples, clocks = (
        np.array(values, np.float32) if values else None
        for values in (read_samples(run, state), read_clocks(run, state))
    )
    share = state.summaries.get("nv/cold/bw/global/utilization")
    bw = share.number if share else None
    return StateResult(
        state.name, state.device, state.axis_values, state.summaries, bw, samples, clocks
    )
