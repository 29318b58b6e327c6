"""Picks the winner by a race, then judges it by the rounds of `ab`, whose data chose nothing."""

import math
import random
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from nvbench_like.ab.rounds import Order, orders, run_rounds
from nvbench_like.stats import SLOWER, Differences, SequentialTest
from nvbench_like.tune.model import Goal, Reading, Settings, Winner, mean_seconds
from nvbench_like.verdict import DEFAULT_PERCENT

CHALLENGERS = 8
"""How many configurations race against the default."""
_HEATS = ((2, 4), (3, 2), (5, 1))
"""How many more processes each entrant gets, and how many entrants then stay."""
_SAME_ON_A_GPU, _SAME_ON_THE_HOST = 1.1, 1.3
"""The factor by which a time may move from one day to the next, with nothing changed."""

Measure = Callable[[Settings], Sequence[Reading]]
"""Measures a configuration in a fresh process."""


class Withdrawal(Exception):
    """A configuration that had worked has failed, so it is out, and the race starts again."""

    def __init__(self, configuration: Settings, readings: Sequence[Reading]) -> None:
        self.configuration = configuration
        self.readings = [replace(each, implementation="") for each in readings]
        """They hold for the whole state, whatever its implementations are called."""


def confirm(
    entrants: Sequence[Settings],
    goal: Goal,
    measure: Measure,
    seed: int,
    measure_in_heat: Measure | None = None,
) -> Winner:
    """The first entrant is the default. The heats may measure more briefly. Raises `Withdrawal`."""

    def run(configuration: Settings, measure: Measure = measure) -> list[Reading]:
        readings = measure(configuration)
        if counted := goal.counted(readings):
            return counted
        untimed = Reading(goal.per, "failed", reason="a workload that it had run gave no time")
        raise Withdrawal(configuration, goal.failures(readings) or [untimed])

    rng = random.Random(seed)
    place, seconds = _race(entrants, partial(run, measure=measure_in_heat or measure), rng)
    default, best = entrants[0], entrants[place]
    if place == 0:
        return Winner(goal.per, best, "keep_default", 1.0, 1.0, 1.0, default, seconds, seconds)
    return _judge(default, best, goal, run, rng)


def still_holds(stored: Sequence[Reading], fresh: Sequence[Reading]) -> bool:
    """Whether a configuration scores as it did. It has no `fresh` readings if it now fails."""
    factor = _SAME_ON_THE_HOST if any(each.fastest for each in stored) else _SAME_ON_A_GPU
    return bool(fresh) and abs(_fastest_score(fresh) - _fastest_score(stored)) <= math.log(factor)


def _race(entrants: Sequence[Settings], run: Measure, rng: random.Random) -> tuple[int, float]:
    """The place of the fastest, and its time."""
    scores: dict[int, list[float]] = {place: [] for place in range(len(entrants))}
    for processes, staying in _HEATS:
        for _ in range(processes):
            for place in rng.sample(list(scores), len(scores)):
                scores[place].append(_score(run(entrants[place])))
        order = sorted(scores, key=lambda place: _undisturbed(scores[place]))
        scores = {place: scores[place] for place in order[:staying]}
        if len(scores) == 1:
            break
    return order[0], math.exp(_undisturbed(scores[order[0]]))


def _undisturbed(scores: Sequence[float]) -> float:
    """The mean of the faster half: a neighbour on the machine only ever adds time."""
    return fmean(sorted(scores)[: (len(scores) + 1) // 2])


def _score(readings: Sequence[Reading]) -> float:
    return math.log(mean_seconds(readings) or math.nan)


def _fastest_score(readings: Sequence[Reading]) -> float:
    return _score([replace(each, seconds=each.fastest or each.seconds) for each in readings])


def _judge(
    default: Settings, best: Settings, goal: Goal, run: Measure, rng: random.Random
) -> Winner:
    """The default is the candidate, since a slowdown is the verdict that `ab` guards the most."""
    sides: dict[bool, list[Sequence[Reading]]] = {False: [], True: []}

    def play(order: Order, _wanted: object) -> Differences:
        for side in order:
            sides[side].append(run(default if side else best))
        after, before = sides[True][-1], sides[False][-1]
        usual, fastest = (score(after) - score(before) for score in (_score, _fastest_score))
        return Differences(np.array([usual]), np.array([fastest]))

    only = np.zeros(1, int)
    test = SequentialTest(np.array([DEFAULT_PERCENT / 100]), only, only)
    run_rounds(test, play, orders(rng))
    change, margin = float(test.judgement.change[0]), float(test.judgement.margin[0])
    logs = {
        side: np.log([[r.seconds or 0 for r in each] for each in sides[side]]) for side in sides
    }
    gains = np.median(logs[True] - logs[False], axis=0)
    default_seconds = math.exp(fmean(map(_score, sides[True])))
    return Winner(
        per=goal.per,
        configuration=best,
        verdict="faster" if test.judgement.verdict[0] == SLOWER else "keep_default",
        speedup=math.exp(change),
        low=math.exp(change - margin),
        high=math.exp(change + margin),
        default=default,
        seconds=default_seconds / math.exp(change),
        default_seconds=default_seconds,
        rounds=test.rounds,
        worst_speedup=math.exp(gains.min()) if len(gains) > 1 else None,
        worst_workload=goal.workloads[int(gains.argmin())] if len(gains) > 1 else None,
    )
