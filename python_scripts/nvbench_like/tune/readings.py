"""From the states of a result to readings."""

import math
from collections.abc import Collection

from nvbench_like.results import Benchmark, State, Time
from nvbench_like.tune.model import Reading, Settings

_IMPORTANCE_ORDERED = "{io}"
_INTERVAL_WIDTH = 6.5
"""In standard errors."""


def reading_of(
    state: State, benchmark: Benchmark, searched: Collection[str], labels: Settings
) -> Reading:
    """Of the headline time. `labels` are what else tells workloads apart, such as the device."""
    workload = {**labels, **{n: v for n, v in state.axis_values.items() if n not in searched}}
    if state.status != "ok":
        return Reading(workload, state.status, reason=state.reason)
    time = state.times.get(state.headline or "", Time())
    if not (time.value and 0 < time.value < math.inf):
        return Reading(workload, "failed", reason="it has no time above zero")
    weight, fastest = _weight(benchmark, workload), time.min if state.device is None else None
    return Reading(workload, "ok", time.value, _error(time), weight, fastest)


def _error(time: Time) -> float | None:
    error = math.nan
    if time.typical and time.low and time.high:
        error = (time.high - time.low) / (_INTERVAL_WIDTH * time.typical)
    elif time.noise is not None and time.count:
        error = time.noise / math.sqrt(min(time.count, 100))  # Samples are correlated.
    return error if 0 <= error < math.inf and time.count != 1 else None


def _weight(benchmark: Benchmark, workload: Settings) -> float:
    """As CCCL weighs the values of an axis whose later values matter more."""
    return math.prod(
        1 - 0.4 * 400 ** (-axis.values.index(workload[axis.name]) / len(axis.values))
        for axis in benchmark.axes
        if axis.name.endswith(_IMPORTANCE_ORDERED) and workload.get(axis.name) in axis.values
    )
