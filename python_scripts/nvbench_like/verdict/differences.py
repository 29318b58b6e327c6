"""What else than the code differs between the two sides of a state."""

from collections.abc import Iterator, Sequence
from statistics import median

from nvbench_like.results import State, tags

_SAME_WORK = 1e-4
_SAME_CLOCK = 0.02
_SAME_MEMORY = 0.05


def work_ratio(before: Sequence[State], after: Sequence[State]) -> float:
    """Of the declared elements, or where there are none of the bytes; 1 if that is the same."""
    for _, old, new in _work(before, after):
        return new / old if abs(new / old - 1) > _SAME_WORK else 1
    return 1


def work_notes(before: Sequence[State], after: Sequence[State], change: float | None) -> list[str]:
    """`change` is that of the time."""
    return [
        f"the declared work went from {old:,.0f} to {new:,.0f} {unit}"
        + (
            f", so the rate changed by {new / old / (1 + change) - 1:+.1%}"
            if change is not None and change > -1
            else ""
        )
        for unit, old, new in _work(before, after)
        if abs(new / old - 1) > _SAME_WORK
    ]


def memory_notes(before: Sequence[State], after: Sequence[State]) -> list[str]:
    old, new = ([n for s in side if (n := tags.peak_memory(s))] for side in (before, after))
    if old and new and (rise := median(new) / median(old) - 1) > _SAME_MEMORY:
        return [f"peak memory is {rise:.0%} larger"]
    return []


def unlike_clocks(before: Sequence[State], after: Sequence[State]) -> tuple[float, float] | None:
    """Both sides' SM clocks, if they are known and differ."""
    old, new = (
        [hertz for s in side if (hertz := tags.load(s).sm_clock)] for side in (before, after)
    )
    if old and new and abs(median(new) / median(old) - 1) > _SAME_CLOCK:
        return median(old), median(new)
    return None


def clock_words(old: float, new: float) -> str:
    return f"{old / 1e6:,.0f} MHz in the baseline, {new / 1e6:,.0f} MHz in the candidate"


def _work(before: Sequence[State], after: Sequence[State]) -> Iterator[tuple[str, float, float]]:
    sides = [[tags.load(state) for state in side] for side in (before, after)]
    for unit in ("elements", "bytes"):
        old, new = ([n for load in side if (n := getattr(load, unit))] for side in sides)
        if old and new:
            yield unit, median(old), median(new)
