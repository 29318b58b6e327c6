"""Decides what configurations are ranked by: which implementation, workloads and amount of work."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean, median_high

import numpy as np
from msgspec.structs import replace

from nvbench_like.stats import Floats
from nvbench_like.tune.model import (
    Evaluation,
    Goal,
    Key,
    Reading,
    Settings,
    Usual,
    Work,
    compared_names,
    key,
    mean_seconds,
    spelled,
)

_Readings = dict[Key, list[Reading]]
"""For each workload, every configuration's reading."""
_STILL_ON_A_GPU, _STILL_ON_THE_HOST = 0.04, 0.1
"""How far a time may scatter from state to state, beyond its own error, with nothing changed."""


class GoalChooser:
    """The goal may change with each evaluation that is added."""

    def __init__(self, per: Settings, default: Settings | None) -> None:
        self._default = default
        self._start(Goal(per))

    def _start(self, everything: Goal) -> None:
        self._everything = self._narrowed = everything
        self._evaluations: list[Evaluation] = []
        self._compared: dict[str, dict[str, _Readings]] = defaultdict(dict)
        """By benchmark, and then by implementation."""
        self._defaults_work: dict[tuple[Key, str], Work] = {}
        self._others_work: dict[tuple[Key, str], list[Work]] = defaultdict(list)
        """Both by workload and implementation."""
        self._launches: dict[Key, dict[str, float]] = defaultdict(dict)
        """The cheapest, by workload and then by implementation."""
        self._void_phases: dict[Key, dict[str, frozenset[str]]] = defaultdict(dict)
        """Those that are void in every configuration, by the same two keys."""
        self._best: dict[str, dict[str, tuple[int, float]]] = defaultdict(dict)
        """By the same keys, the rank of its best configuration: most workloads, then least time."""
        self._defaults_phases: dict[Key, dict[str, float]] = {}
        self._working: set[tuple[str, str]] = set()
        self._widest: list[Settings] = []
        self._seen = 0

    def add(self, evaluation: Evaluation) -> None:
        for (benchmark, _), names in compared_names(evaluation.readings).items():
            known, earlier = self._everything.names, self._evaluations
            if len(names) > len(known.get(benchmark, ())):  # The fullest comparison names them.
                self._start(replace(self._everything, names={**known, benchmark: names}))
                for each in earlier:
                    self.add(each)
        self._evaluations.append(evaluation)
        readings = self._everything.own(evaluation.readings)
        self._note_scores(readings)
        for reading in readings:
            name = reading.implementation
            if reading.work and evaluation.configuration == self._default:
                self._defaults_work[key(reading.workload), name] = reading.work
            elif reading.work:
                self._others_work[key(reading.workload), name].append(reading.work)
            if reading.phases and evaluation.configuration == self._default:
                elements = {phase: n for phase, (_, n) in reading.phases.items()}
                self._defaults_phases[key(reading.workload)] = elements
            if reading.seconds:
                void, own = self._void_phases[key(reading.workload)], frozenset(reading.void_phases)
                void[name] = own & void.get(name, own)
            # The time of a launcher that waits for the GPU has its launch in it.
            if launch := reading.launch or reading.seconds:
                cheapest = self._launches[key(reading.workload)]
                cheapest[name] = min(launch, cheapest.get(name, math.inf))
            if reading.seconds and reading.implementation:
                times = self._compared[reading.benchmark].setdefault(reading.implementation, {})
                times.setdefault(key(reading.workload), []).append(reading)
                self._working.add((spelled(reading.workload), name))

    def _note_scores(self, readings: Sequence[Reading]) -> None:
        timed = defaultdict(list)
        for reading in (each for each in readings if each.seconds and each.implementation):
            timed[reading.benchmark, reading.implementation].append(reading)
        for (benchmark, name), own in timed.items():
            rank = -len(own), mean_seconds(own) or math.inf
            self._best[benchmark][name] = min(rank, self._best[benchmark].get(name, rank))

    def goal(self) -> Goal:
        """Its workloads are those of the first configuration that runs the most of them."""
        chosen = {
            benchmark: _tuned_implementation(
                own, self._everything.names[benchmark][0], self._best[benchmark]
            )
            for benchmark, own in self._compared.items()
        }
        goal = replace(self._everything, implementations=chosen, working=frozenset(self._working))
        if goal != self._narrowed:
            self._narrowed = goal
            self._widest, self._seen = [], 0
        for evaluation in self._evaluations[self._seen :]:
            counted = self._narrowed.counted(evaluation.readings)
            if len(counted) > len(self._widest):
                self._widest = [reading.workload for reading in counted]
        self._seen = len(self._evaluations)
        return self.for_workloads(self._widest)

    def for_workloads(self, workloads: Sequence[Settings]) -> Goal:
        """The last result of `goal`, but with these workloads."""
        return replace(self._narrowed, workloads=workloads, usual=list(map(self._usual, workloads)))

    def _usual(self, workload: Settings) -> Usual:
        launches, void = self._launches[key(workload)], self._void_phases[key(workload)]
        tuned = self._narrowed.implementations.get(str(workload.get("benchmark", "")), "")
        own = key(workload), tuned if tuned in void else ""
        work, others = self._defaults_work.get(own), self._others_work[own]
        return Usual(
            work=work or (median_high(others) if others else None),
            launch=launches.get(tuned, launches.get("")),
            void_phases=void.get(tuned, void.get("", frozenset())),
            phases=self._defaults_phases.get(key(workload), {}),
        )


def _tuned_implementation(
    readings: Mapping[str, _Readings], baseline: str, best: Mapping[str, tuple[int, float]]
) -> str:
    """The fastest candidate whose time the parameters move. If they move none, the baseline."""
    logs = {
        name: [np.log([r.seconds or math.nan for r in each]) for each in own.values()]
        for name, own in readings.items()
    }
    spreads = {name: fmean(map(np.std, own)) for name, own in logs.items()}
    noticeable = max(spreads.values()) / 2
    moved = [name for name in logs if spreads[name] >= min(noticeable, _noise(readings[name]))]
    if moved == [baseline]:  # A candidate that always beats it needs less proof.
        quickest = fmean(map(min, logs[baseline]))
        ahead = (name for name in logs if fmean(map(max, logs[name])) < quickest)
        moved += (name for name in ahead if spreads[name] >= _noise(readings[name], 0.25))
    # Two that move a little, and in step, show the machine's drift.
    slight = [name for name in moved if spreads[name] < noticeable]
    for pair in combinations(slight, 2):
        if _are_in_step(*(logs[name] for name in pair)):
            moved = [name for name in moved if name not in pair]
    return min(moved, key=lambda name: (name == baseline, best[name][1]))


def _are_in_step(one: Sequence[Floats], other: Sequence[Floats]) -> bool:
    if list(map(len, one)) != list(map(len, other)):
        return False
    apart = fmean(np.std(a - b) for a, b in zip(one, other, strict=True))
    return apart < fmean(map(np.std, one)) / 2


def _noise(readings: _Readings, share: float = 1) -> float:
    return fmean(
        3 * (r.error or 0) + (_STILL_ON_THE_HOST if r.fastest else share * _STILL_ON_A_GPU)
        for own in readings.values()
        for r in own
    )
