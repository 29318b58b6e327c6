"""The winners of a finished sweep: for each workload, and for all together."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

from msgspec import Struct

from nvbench_like.tune.model import Goal, Key, Reading, Settings, key, mean_seconds
from nvbench_like.tune.sweep import Sweep

_DRIFT = 0.003
"""Between two states of one process, beyond what their samples show."""
_UNKNOWN_ERROR = 0.01


class Entry(NamedTuple):
    configuration: Settings
    seconds: float
    error: float
    """The relative standard error."""

    @classmethod
    def of(cls, configuration: Settings, readings: Sequence[Reading]) -> "Entry":
        errors = (_UNKNOWN_ERROR if r.error is None else r.error for r in readings)
        parts = (r.weight * math.hypot(e, _DRIFT) for r, e in zip(readings, errors, strict=True))
        error = math.hypot(*parts) / sum(reading.weight for reading in readings)
        return cls(configuration, mean_seconds(readings) or math.inf, error)

    def ties(self, other: "Entry", among: int) -> bool:
        """Whether chance could explain the gap, given that one is the best of `among`."""
        critical = NormalDist().inv_cdf(1 - 0.025 / max(among - 1, 1))
        gap = abs(math.log(other.seconds / self.seconds))
        return gap <= critical * math.hypot(self.error, other.error)


class Choice(Struct, frozen=True):
    workload: Settings
    configuration: Settings
    seconds: float
    ties: Sequence[Settings]
    """The others that cannot be told from it, fastest first."""
    speedup: float | None
    """Over the default; None where that has no time."""
    beats_default: bool
    """Whether the default can be told from it."""


class WorstCase(Struct, frozen=True):
    workload: Settings
    loss: float
    """0.1 is 10% slower than that workload's own winner."""
    speedup: float | None


class Best(Struct, frozen=True):
    title: str
    default: Settings
    default_stands_in: bool
    workloads: Sequence[Choice]
    overall: Choice | None
    """By geometric mean, of those that ran every workload and failed none."""
    worst_case: WorstCase | None
    unmeasured: Sequence[Settings]
    """Workloads that no configuration ran."""
    not_run: int
    """States that an interrupted run left out."""


def find_best(sweep: Sweep, named_defaults: Mapping[str, str]) -> Best:
    default, stands_in = sweep.default(named_defaults)
    workloads = {key(r.workload): r.workload for e in sweep.evaluations for r in e.readings}
    entries: dict[Key, list[Entry]] = defaultdict(list)
    for evaluation in sweep.evaluations:
        repeats = defaultdict(list)
        for reading in evaluation.readings:
            repeats[key(reading.workload)].append(reading)
        for workload, readings in repeats.items():
            if all(reading.seconds for reading in readings):
                entries[workload].append(Entry.of(evaluation.configuration, readings))
    choices = [_choose(workloads[k], own, default.configuration) for k, own in entries.items()]
    goal = Goal({}, [choice.workload for choice in choices])
    complete = [
        Entry.of(each.configuration, readings)
        for each in sweep.evaluations
        if (readings := goal.counted(r for r in each.readings if key(r.workload) in entries))
    ]
    overall = _choose({}, complete, default.configuration) if complete else None
    return Best(
        title=sweep.title,
        default=default.configuration,
        default_stands_in=stands_in,
        workloads=choices,
        overall=overall,
        worst_case=_worst_case(overall, choices, entries, default.configuration),
        unmeasured=[workload for each, workload in workloads.items() if each not in entries],
        not_run=sum(r.status == "not_run" for e in sweep.evaluations for r in e.readings),
    )


def _choose(workload: Settings, entries: Sequence[Entry], default: Settings) -> Choice:
    first, *others = sorted(entries, key=lambda entry: entry.seconds)
    ties = [other.configuration for other in others if first.ties(other, len(entries))]
    usual = _seconds(entries, default)
    beats_default = usual is not None and default not in (first.configuration, *ties)
    speedup = usual and usual / first.seconds
    return Choice(workload, first.configuration, first.seconds, ties, speedup, beats_default)


def _worst_case(
    overall: Choice | None,
    choices: Sequence[Choice],
    entries: Mapping[Key, Sequence[Entry]],
    default: Settings,
) -> WorstCase | None:
    cases = []
    for choice in choices:
        own = entries[key(choice.workload)]
        if overall and (seconds := _seconds(own, overall.configuration)):
            usual = _seconds(own, default)
            loss = seconds / choice.seconds - 1
            cases.append(WorstCase(choice.workload, loss, usual and usual / seconds))
    return max(cases, key=lambda case: case.loss) if len(cases) > 1 else None


def _seconds(entries: Sequence[Entry], configuration: Settings) -> float | None:
    return next((entry.seconds for entry in entries if entry.configuration == configuration), None)
