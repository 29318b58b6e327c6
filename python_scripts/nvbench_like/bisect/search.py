"""The search along a line of commits, for each state that is slower at its end.

A commit is not simply good or bad: each state has a level there, and the search follows every
stretch in which a fair part of a state's slowdown arose.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

_SHARE_TO_FOLLOW = 0.15


class Level(NamedTuple):
    """The logarithm of a state's time over its time at the first commit."""

    value: float = 0
    margin: float = 0
    """Half the width of the 95% interval."""


Probe = Callable[[int, Sequence[int]], Mapping[int, Level]]
"""The levels of some states at a position, without those that cannot be measured there."""


class Stretch(NamedTuple):
    """Positions with none between them at which these states can be measured."""

    before: int
    after: int
    states: Sequence[int]


class Search:
    def __init__(self, last: int, totals: Mapping[int, Level], probe: Probe) -> None:
        """`totals` are the levels at the position `last`."""
        self._totals, self._probe = totals, probe
        self._levels = {0: dict.fromkeys(totals, Level()), last: dict(totals)}
        self.divided: set[int] = set()
        """The states that became slower on both sides of some commit."""
        self.stretches = list(self._narrow(0, last, list(totals)))

    def _narrow(self, before: int, after: int, states: Sequence[int]) -> Iterator[Stretch]:
        for middle in _from_the_middle(before, after):
            if not states:
                return
            levels = self._levels.setdefault(middle, {})
            levels |= self._probe(middle, states)
            measured = [state for state in states if state in levels]
            states = [state for state in states if state not in levels]
            early, late = (
                [state for state in measured if self._rises(state, *ends)]
                for ends in ((before, middle), (middle, after))
            )
            self.divided |= {*early} & {*late}
            yield from self._narrow(before, middle, early)
            yield from self._narrow(middle, after, late)
        if states:
            yield Stretch(before, after, states)

    def _rises(self, state: int, before: int, after: int) -> bool:
        first, second = self._levels[before][state], self._levels[after][state]
        least = _SHARE_TO_FOLLOW * self._totals[state].value
        return second.value - first.value > max(least, math.hypot(first.margin, second.margin))


def _from_the_middle(before: int, after: int) -> Iterator[int]:
    """The half, then the quarters and so on: the neighbours of a broken commit often are too."""
    queue = deque([(before, after)])
    while queue:
        low, high = queue.popleft()
        if high - low > 1:
            yield (middle := (low + high) // 2)
            queue += [(low, middle), (middle, high)]
