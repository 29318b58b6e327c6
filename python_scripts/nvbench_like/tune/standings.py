"""How the configurations that were tried rank for one goal."""

import math
from collections.abc import Iterable

import numpy as np

from nvbench_like.tune.model import Evaluation, Goal, Settings, key, spelled
from nvbench_like.tune.space import Point, Space
from nvbench_like.tune.surrogate import MOST_POINTS, Forecast, Surrogate

_FEWEST_FOR_EFFECTS = 5
_SHUFFLED_POINTS = 500


class Standings:
    """The first evaluation that works is the default, and what it runs are the workloads."""

    def __init__(self, space: Space, per: Settings, evaluations: Iterable[Evaluation] = ()) -> None:
        self.space, self.goal = space, Goal(per)
        self.entries: list[tuple[Evaluation, float]] = []
        """In the order tried. The time is infinite for what cannot win."""
        self.times: dict[Point, float] = {}
        self.fastest: float | None = None
        for evaluation in evaluations:
            self.add(evaluation)

    def add(self, evaluation: Evaluation) -> None:
        if not self.goal.workloads:
            workloads = [reading.workload for reading in self.goal.counted(evaluation.readings)]
            self.goal = Goal(self.goal.per, workloads)
        seconds = self.goal.seconds(evaluation.readings) or math.inf
        self.entries.append((evaluation, seconds))
        if seconds < (self.fastest or math.inf):
            self.fastest = seconds
        if point := self.space.point(evaluation.configuration):
            self.times[point] = seconds

    def working(self) -> list[tuple[Evaluation, float]]:
        return [entry for entry in self.entries if entry[1] < math.inf]

    def ranked(self) -> list[tuple[Evaluation, float]]:
        """Those that work, fastest first."""
        return sorted(self.working(), key=lambda entry: entry[1])

    def left_out(self) -> list[str]:
        """The workloads that some configuration was given, but that the default does not run."""
        counted = set(map(key, self.goal.workloads))
        readings = (r for e, _ in self.entries for r in self.goal.own(e.readings) if r.seconds)
        return list({spelled(r.workload): 0 for r in readings if key(r.workload) not in counted})

    def effects(self) -> dict[str, float]:
        """By parameter, largest first: how far the time typically moves when only it changes.

        0.1 is 10%. It is read off a model of the working configurations, by shuffling a column.
        """
        times = {point: time for point, time in self.times.items() if time < math.inf}
        if len(times) < _FEWEST_FOR_EFFECTS:
            return {}
        surrogate, rng = Surrogate(self.space), np.random.default_rng(0)
        for point in times:
            surrogate.add(point)
        logs = np.log(list(times.values()))[:MOST_POINTS]
        white = surrogate.whiten(logs - logs.mean())
        points = rng.choice(surrogate.points, _SHUFFLED_POINTS)
        usual = Forecast(surrogate, points).mean_and_deviation(white)[0]
        effects = {}
        for column in np.flatnonzero(self.space.sizes > 1).tolist():
            shuffled = points.copy()
            rng.shuffle(shuffled[:, column])
            moved = Forecast(surrogate, shuffled).mean_and_deviation(white)[0] - usual
            if (differs := shuffled[:, column] != points[:, column]).any():
                label = self.space.parameters[column].label
                effects[label] = math.expm1(np.abs(moved[differs]).mean())
        return dict(sorted(effects.items(), key=lambda item: -item[1]))
