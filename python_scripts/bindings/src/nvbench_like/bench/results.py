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

__all__ = ["BenchmarkResult", "BenchmarkResultSummary", "StateResult", "SubBenchmarkResult"]

Center = TypeVar("Center")


@dataclass(frozen=True)
class BenchmarkResultSummary:
    """One figure of a state. `[key]` and `get` look in `data`."""

    tag: str
    name: str
    hint: str
    hide: str | None
    """Some text if it is no column."""
    description: str
    data: Mapping[str, Value | None]
    """By name, `value` among them."""

    @property
    def value(self) -> Value | None:
        return self.data.get("value")

    @property
    def number(self) -> float | None:
        """The value, unless it is absent or text."""
        return float(self.value) if isinstance(self.value, int | float) else None

    @property
    def hidden(self) -> bool:
        return self.hide is not None

    def __getitem__(self, key: str) -> Value | None:
        return self.data[key]

    def get(self, key: str, default: Value | None = None) -> Value | None:
        return self.data.get(key, default)


@dataclass(frozen=True)
class StateResult:
    """A state that was measured."""

    state_name: str
    device: int | None
    point: Mapping[str, Value]
    """The axis values by name."""
    summaries: Mapping[str, BenchmarkResultSummary]
    """By tag. The figure is `.value`."""
    bw: float | None
    """The share of the peak memory bandwidth."""
    samples: "Floats | None"
    """Seconds: all of them after --jsonbin, or else up to 512."""
    frequencies: "Floats | None"
    """The SM clock of each sample, after --jsonbin."""

    def name(self) -> str:
        return self.state_name

    def center(self, estimator: "Callable[[Floats], Center]") -> Center | None:
        """`estimator(samples)`; None without samples."""
        return None if self.samples is None else estimator(self.samples)

    def center_with_frequencies(
        self, estimator: "Callable[[Floats, Floats], Center]"
    ) -> Center | None:
        """`estimator(samples, frequencies)`; None without either."""
        if self.samples is None or self.frequencies is None:
            return None
        return estimator(self.samples, self.frequencies)


class SubBenchmarkResult(list[StateResult]):
    """The measured states of one benchmark."""

    def centers(self, estimator: "Callable[[Floats], Center]") -> dict[str, Center | None]:
        """Each state's `center`, by its name."""
        return {state.state_name: state.center(estimator) for state in self}

    def centers_with_frequencies(
        self, estimator: "Callable[[Floats, Floats], Center]"
    ) -> dict[str, Center | None]:
        return {state.state_name: state.center_with_frequencies(estimator) for state in self}


class BenchmarkResult(Mapping[str, SubBenchmarkResult]):
    """The measured states of each benchmark, by its name."""

    def __init__(self, run: Run, metadata: object = None) -> None:
        self.metadata = metadata
        self._states = {each.name: SubBenchmarkResult() for each in run.benchmarks}
        for state in run.states():
            if state.status == "ok":
                self._states[state.benchmark].append(_state_result(run, state))

    @classmethod
    def from_json(cls, path: str | os.PathLike[str], metadata: object = None) -> "BenchmarkResult":
        """Raises `nvbench_like.InputError`, with the cause, for what is no result file."""
        return cls(read_run(Path(path)), metadata)

    def __getitem__(self, name: str) -> SubBenchmarkResult:
        return self._states[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._states)

    def __len__(self) -> int:
        return len(self._states)

    def centers(
        self, estimator: "Callable[[Floats], Center]"
    ) -> dict[str, dict[str, Center | None]]:
        """`estimator(samples)` by benchmark and state name; None for a state without samples."""
        return {name: states.centers(estimator) for name, states in self.items()}

    def centers_with_frequencies(
        self, estimator: "Callable[[Floats, Floats], Center]"
    ) -> dict[str, dict[str, Center | None]]:
        """The same with `estimator(samples, frequencies)`."""
        return {name: states.centers_with_frequencies(estimator) for name, states in self.items()}


def _summary(summary: Summary) -> BenchmarkResultSummary:
    data = {**({} if summary.value is None else {"value": summary.value}), **summary.data}
    hide = "Not a column" if summary.hidden else None
    return BenchmarkResultSummary(
        summary.tag, summary.name, summary.hint, hide, summary.description, data
    )


def _state_result(run: Run, state: State) -> StateResult:
    import numpy as np  # Here, so that importing a benchmark stays quick.

    samples, clocks = (
        np.array(values, np.float32) if values else None
        for values in (read_samples(run, state), read_clocks(run, state))
    )
    share = state.summaries.get("nv/cold/bw/global/utilization")
    bw = share.number if share else None
    summaries = {tag: _summary(summary) for tag, summary in state.summaries.items()}
    return StateResult(state.name, state.device, state.axis_values, summaries, bw, samples, clocks)
