"""The search along a line of commits, for each state that is slower at its end.

A commit is not simply good or bad: each state has a level there. The search follows every rise
that makes up a fair part of a state's slowdown, and drops a rise that a later commit takes back.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

_SHARE_TO_FOLLOW = 0.15
_ALIKE = 0.05
"""The share by which a rise may differ from the fall that it takes back."""


class Level(NamedTuple):
    """The logarithm of a state's time over its time at the first commit."""

    value: float = 0
    margin: float = 0
    """Half the width of the 95% interval."""


Probe = Callable[[int, Sequence[int]], Mapping[int, Level]]
"""The levels of some states at a position, without those that cannot be measured there."""
Undoers = Callable[[int, int, int, float], Iterable[int]]
"""The later positions that may have taken back a rise: of a state, between two positions, and of
this size."""

Reverted = Callable[[int], int | None]
"""The position of the change that the commit at a position says it reverts."""


class Stretch(NamedTuple):
    """Positions with none between them at which these states can be measured."""

    before: int
    after: int
    states: Sequence[int]


class Search:
    def __init__(
        self,
        last: int,
        totals: Mapping[int, Level],
        probe: Probe,
        undoers: Undoers,
        reverted: Reverted = lambda _: None,
    ) -> None:
        """`totals` are the levels at the position `last`."""
        self._totals, self._undoers, self._reverted = totals, undoers, reverted
        self._dips: dict[int, list[tuple[range, Level]]] = {state: [] for state in totals}
        """Gains that were taken back, each with its positions. The levels are without them."""
        self._levels = {state: {0: Level(), last: total} for state, total in totals.items()}
        self._tried = {state: {0, last} for state in totals}
        self.divided: set[int] = set()
        """The states that became slower on both sides of some commit."""
        while wanted := {s: place for s in totals if (place := self._next_position(s))}:
            position = min(wanted.values())
            states = [state for state, place in wanted.items() if place == position]
            levels = probe(position, states)
            for state in states:
                self._tried[state].add(position)
                if state in levels:
                    self._levels[state][position] = _filled(
                        levels[state], position, self._dips[state]
                    )
        found: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for state in totals:
            for rise in self._lasting_rises(state):
                found[rise].append(state)
        self.stretches = [Stretch(*rise, states) for rise, states in sorted(found.items())]

    def most_left(self, state: int, before: int, after: int) -> float:
        """How much of a rise can still be there at the end; infinite if the level never fell.

        What only takes back an earlier gain is not there.
        """
        levels = self._levels[state]
        lower = [p for p in levels if p > after and self._exceeds(state, after, p)]
        left = min((levels[p].value - levels[before].value for p in lower), default=math.inf)
        return min(left, levels[after].value) if self._exceeds(state, 0, before) else left

    def _next_position(self, state: int) -> int | None:
        while dip := next(self._found_dips(state), None):
            self._dips[state].append(dip)
            self.divided.discard(state)
            levels = self._levels[state]
            levels |= {position: _filled(levels[position], position, [dip]) for position in levels}
        rises = self._lasting_rises(state)
        if len(rises) > 1:
            self.divided.add(state)
        return next((p for p in self._wanted(state, rises) if p not in self._tried[state]), None)

    def _found_dips(self, state: int) -> Iterator[tuple[range, Level]]:
        """A commit that only takes back a gain of this line is not why its end is slower."""
        levels = self._levels[state]
        for before, after in self._lasting_rises(state):
            rise = _between(levels[before], levels[after])
            start = self._reverted(after) if after - before == 1 else None
            # Below the first level, a fall is no cure of an earlier rise.
            for high, low in self._falls(state) if self._exceeds(state, 0, before) else ():
                fall = _between(levels[low], levels[high])
                doubt = math.hypot(rise.margin, fall.margin) + _ALIKE * rise.value
                is_located = low - high == after - before == 1
                if is_located and low < after and abs(rise.value - fall.value) <= doubt:
                    start = start or low
            if start:
                yield range(start, after), rise

    def _falls(self, state: int) -> list[tuple[int, int]]:
        pairs = pairwise(sorted(self._levels[state]))
        return [(before, after) for before, after in pairs if self._exceeds(state, before, after)]

    def _wanted(self, state: int, rises: Sequence[tuple[int, int]]) -> Iterator[int]:
        """Falls come first: a rise that one of them takes back need not be located."""
        follows_gain = any(self._exceeds(state, 0, before) for before, _ in rises)
        for before, after in self._falls(state):
            if follows_gain or (rises and before >= rises[0][1]):
                yield from from_the_middle(before, after)
        for before, after in rises:
            yield from from_the_middle(before, after)
        # A revert and a new slowdown of the same size leave no fall between two measured commits.
        for before, after in rises:
            size = self._levels[state][after].value - self._levels[state][before].value
            yield from self._undoers(state, before, after, size)

    def _lasting_rises(self, state: int) -> list[tuple[int, int]]:
        measured = sorted(self._levels[state])
        return [
            (before, after)
            for before, after in pairwise(measured)
            if all(self._exceeds(state, later, before) for later in measured if later >= after)
        ]

    def _exceeds(self, state: int, high: int, low: int) -> bool:
        rise = _between(self._levels[state][low], self._levels[state][high])
        return rise.value > max(_SHARE_TO_FOLLOW * self._totals[state].value, rise.margin)


def _between(low: Level, high: Level) -> Level:
    return Level(high.value - low.value, math.hypot(low.margin, high.margin))


def _filled(level: Level, position: int, dips: Iterable[tuple[range, Level]]) -> Level:
    for positions, depth in dips:
        if position in positions:
            level = Level(level.value + depth.value, math.hypot(level.margin, depth.margin))
    return level


def from_the_middle(before: int, after: int) -> Iterator[int]:
    """The half, then the quarters and so on: the neighbours of a broken commit often are too."""
    queue = deque([(before, after)])
    while queue:
        low, high = queue.popleft()
        if high - low > 1:
            yield (middle := (low + high) // 2)
            queue += [(low, middle), (middle, high)]
