"""How the configurations that were tried rank for one goal, and the outcome of a search."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from nvbench_like.tune.goals import GoalChooser
from nvbench_like.tune.model import TIME, Evaluation, Goal, Objective, Settings, Winner, key
from nvbench_like.tune.space import Point, Space
from nvbench_like.tune.surrogate import MOST_POINTS, Forecast, Surrogate

_FEWEST_FOR_EFFECTS = 5
_SHUFFLED_POINTS = 500


class Standings:
    def __init__(
        self,
        space: Space,
        per: Settings,
        evaluations: Iterable[Evaluation] = (),
        default: Settings | None = None,
    ) -> None:
        self.space, self.goal = space, Goal(per)
        self.entries: list[tuple[Evaluation, float]] = []
        """In the order tried. The time is infinite for what cannot win."""
        self.times: dict[Point, float] = {}
        self.fastest: float | None = None
        self._chooser = GoalChooser(per, default)
        self.add(*evaluations)

    def add(self, *evaluations: Evaluation) -> None:
        for evaluation in evaluations:
            self._chooser.add(evaluation)
        if (goal := self._chooser.goal()) != self.goal:  # All that came before is scored again.
            evaluations = (*(evaluation for evaluation, _ in self.entries), *evaluations)
            self.goal, self.entries, self.fastest = goal, [], None
        for evaluation in evaluations:
            seconds = goal.seconds(evaluation.readings) or math.inf
            self.entries.append((evaluation, seconds))
            if seconds < (self.fastest or math.inf):
                self.fastest = seconds
            if point := self.space.point(evaluation.configuration):
                self.times[point] = seconds

    def reference(self, default: Settings) -> tuple[Evaluation, float]:
        """The default's entry if it works, and else the first that does. There must be one."""
        working = self.working()
        return next((each for each in working if each[0].configuration == default), working[0])

    def working(self) -> list[tuple[Evaluation, float]]:
        return [entry for entry in self.entries if entry[1] < math.inf]

    def ranked(self) -> list[tuple[Evaluation, float]]:
        """Those that work, fastest first."""
        return sorted(self.working(), key=lambda entry: entry[1])

    def left_out(self) -> list[Settings]:
        """Workloads that do not count, because no configuration runs them and all the others."""
        counted = set(map(key, self.goal.workloads))
        readings = (r for e, _ in self.entries for r in self.goal.own(e.readings) if r.seconds)
        run = {key(reading.workload): reading.workload for reading in readings}
        return [workload for each, workload in run.items() if each not in counted]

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


class TuneResult(NamedTuple):
    standings: Sequence[Standings]
    """For each group of workloads."""
    winners: Sequence[Winner]
    """For those groups in which something worked. There is none if no variant of a build did."""
    default: Settings
    """As asked for, even where another stands in."""
    macros: Sequence[str]
    """The names in a configuration that are set by `#define`; the others are axes."""
    seed: int
    objective: Objective = TIME

    @property
    def evaluations(self) -> list[Evaluation]:
        return [evaluation for evaluation, _ in self.standings[0].entries]

    def winner(self, standings: Standings) -> Winner | None:
        return next((each for each in self.winners if each.per == standings.goal.per), None)
