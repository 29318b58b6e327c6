"""From the states of a result to readings."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce

from msgspec.structs import replace

from nvbench_like.results import State, tags
from nvbench_like.results.metrics import parse_metric
from nvbench_like.stats.ratios import LEAST_STALL_SHARE
from nvbench_like.tune.model import Reading, Setting, Settings, Work

IMPORTANCE_ORDERED = "{io}"
"""Ends the name of an axis whose later values matter more, in CCCL's benchmarks."""

AxisValues = Mapping[str, Sequence[Setting]]


def readings_of(
    state: State, declared: AxisValues, searched: Collection[str], labels: Settings
) -> list[Reading]:
    """One for the whole state; if it compares implementations, one for each.

    `declared` has the values that the benchmark gives its axes. `labels` are what else tells
    workloads apart, such as the device.
    """
    workload = {**labels, **{n: v for n, v in state.axis_values.items() if n not in searched}}
    if state.status != "ok" or not state.times:
        status = "failed" if state.status == "ok" else state.status
        reason = state.reason or "it has no time"
        return [Reading(workload, status, reason=reason, is_too_quick=bool(state.quicker_than))]
    shared = Reading(workload, "ok", weight=_weight(declared, workload))
    execs: defaultdict[int, dict[str, Reading]] = defaultdict(dict)
    for metric, number, name in _main_times(state):
        execs[number][name] = _timed(replace(shared, work=_work(state, metric)), state, metric)
    readings = []
    fullest = max(execs.values(), key=len)
    for place, name in enumerate(fullest):
        # Another comparison may have other names, and a plain `exec` counts for all.
        parts = [
            own.get(name) or [*own.values()][min(place, len(own) - 1)] for own in execs.values()
        ]
        void = next((each for each in parts if not each.seconds), None)
        readings.append(replace(void or reduce(_sum, parts), implementation=name))
    return readings


def _sum(first: Reading, second: Reading) -> Reading:
    """A configuration may need more calls of `exec` for its job than another does."""

    def total(one: float | None, other: float | None) -> float | None:
        return one + other if one and other else None

    return replace(
        first,
        seconds=total(first.seconds, second.seconds),
        fastest=total(first.fastest, second.fastest),
        launch=total(first.launch, second.launch),
        error=max(filter(None, (first.error, second.error)), default=None),
        stalls=first.stalls or second.stalls,
        whole_device=first.whole_device or second.whole_device,
        void_phases=first.void_phases + second.void_phases,
    )


def may_stall(state: State) -> bool:
    """Whether slow calls raise a mean, but were too few to show that they recur."""
    for metric, _, _ in _main_times(state):
        typical, mean = state.estimate(metric), state.estimate(metric, "mean")
        is_raised = typical and mean and mean.value > (1 + LEAST_STALL_SHARE) * typical.value
        if is_raised and not state.stalls_recur(metric):
            return True
    return False


def _main_times(state: State) -> Iterator[tuple[str, int, str]]:
    """The times of the headline's kind: each metric, its `exec` from 1, and its implementation."""
    headline = parse_metric(state.headline or "")
    if headline is None:
        yield state.headline or "", 1, ""
        return
    parsed = {metric: parse_metric(metric) for metric in state.times}
    main = {m: parts for m, parts in parsed.items() if parts and parts.prefix == headline.prefix}
    compared = {parts.repeat for parts in main.values() if parts.candidate}
    for metric, parts in main.items():
        name = parts.candidate or state.times[metric].candidate or "baseline"
        yield metric, parts.repeat, name if parts.repeat in compared else ""


def _timed(reading: Reading, state: State, metric: str) -> Reading:
    stalls, estimate = state.stalls_recur(metric), state.paid(metric)
    if estimate is None:
        kind = state.voided_by(metric)
        causes = (each.message or kind for each in state.warnings if kind and each.kind == kind)
        reason = next(causes, "it has no time above zero")
        return replace(reading, status="failed", reason=reason, is_void=kind == "nothing_launched")
    time = state.times[metric]
    return replace(
        reading,
        seconds=estimate.value,
        error=estimate.error,
        fastest=time.min if state.device is None and not stalls else None,
        launch=state.launch_seconds(metric),
        stalls=stalls,
        whole_device=bool(time.whole_device),
        void_phases=state.void_phases(metric),
        phases=_phases(state) if metric == state.headline else {},
    )


def _phases(state: State) -> dict[str, tuple[float, float]]:
    clock = parts.whole if (parts := parse_metric(state.headline or "")) else ""
    return {
        metric: (time.value, elements)
        for metric, elements in tags.phase_elements(state).items()
        if (time := state.paid(metric)) and (parts := parse_metric(metric)) and parts.whole == clock
    }


def _work(state: State, metric: str) -> Work | None:
    return next((Work(*each) for each in tags.work_of(state, metric).items()), None)


def _weight(declared: AxisValues, workload: Settings) -> float:
    """As CCCL weighs the values of an importance-ordered axis."""
    return math.prod(
        1 - 0.4 * 400 ** (-_position(workload[name], values) / len(values))
        for name, values in declared.items()
        if name.endswith(IMPORTANCE_ORDERED) and name in workload and values
    )


def _position(value: Setting, values: Sequence[Setting]) -> int:
    """A number that `-a` has added comes after the smaller ones, and a new word comes last."""
    if value in values:
        return values.index(value)
    return sum(isinstance(value, str) or isinstance(each, str) or each < value for each in values)
