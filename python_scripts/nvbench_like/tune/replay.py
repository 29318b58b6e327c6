"""Searches a recorded space, by looking each configuration up in place of measuring it."""

import math
import time
from collections.abc import Mapping

from nvbench_like.tune.best import Entry
from nvbench_like.tune.found import Found
from nvbench_like.tune.model import Winner
from nvbench_like.tune.search import Search
from nvbench_like.tune.standings import Standings
from nvbench_like.tune.sweep import Sweep


def replay(
    sweep: Sweep, named_defaults: Mapping[str, str], count: int, seed: int, budget: float | None
) -> Found:
    end = time.monotonic() + (budget or math.inf)
    recorded = {sweep.space.point(each.configuration): each for each in sweep.evaluations}
    search, standings = Search(sweep.space, seed), Standings(sweep.space, {})
    point = sweep.space.point(sweep.default(named_defaults)[0].configuration)
    assert point is not None
    search.take(point)
    while point is not None:
        standings.add(recorded[point])
        has_room = len(standings.entries) < count and time.monotonic() < end
        point = search.choose(standings.times) if has_room else None
    default = sweep.space.default(named_defaults)
    return Found([standings], [_winner(standings)], default, sweep.space.names, seed)


def _winner(standings: Standings) -> Winner:
    """A recording cannot be measured again, so the verdict allows for having picked the best."""
    working = standings.working()
    default, best = (
        Entry.of(evaluation.configuration, standings.goal.counted(evaluation.readings))
        for evaluation, _ in (working[0], standings.ranked()[0])
    )
    speedup = default.seconds / best.seconds
    margin = 1.0 if best == default else math.exp(1.96 * math.hypot(best.error, default.error))
    return Winner(
        per={},
        configuration=best.configuration,
        verdict="keep_default" if best.ties(default, len(working)) else "faster",
        speedup=speedup,
        low=speedup / margin,
        high=speedup * margin,
        default=default.configuration,
        seconds=best.seconds,
        default_seconds=default.seconds,
    )
