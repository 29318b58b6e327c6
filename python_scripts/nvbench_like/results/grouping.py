"""Benchmarks and their axes, worked out from states."""

from collections.abc import Container, Iterable, Iterator, Sequence

from nvbench_like.results.model import Axis, Benchmark, State, Value


def benchmarks_of(
    states: Iterable[State], powers: Container[tuple[str, str]] = ()
) -> list[Benchmark]:
    """For a format that lists no axes. `powers` has the benchmark and name of each pow2 axis."""
    members: dict[str, list[State]] = {}
    for state in states:
        members.setdefault(state.benchmark, []).append(state)
    return [Benchmark(name, list(_axes(own, powers)), own) for name, own in members.items()]


def _axes(states: Sequence[State], powers: Container[tuple[str, str]]) -> Iterator[Axis]:
    values: dict[str, dict[Value, None]] = {}
    for state in states:
        for name, value in state.axis_values.items():
            values.setdefault(name, {})[value] = None
    for name, seen in values.items():
        types = set(map(type, seen))
        kind = "string" if str in types else "float64" if float in types else "int64"
        yield Axis(name, kind, (states[0].benchmark, name) in powers, list(seen))
