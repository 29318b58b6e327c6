"""What a rule concludes about many series at once."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from nvbench_like.verdict.model import VERDICTS
from nvbench_like.verdict.noise import ALPHA, Floats, Mask, t_above

SLOWER, SUSPECT, UNSURE, FASTER, SAME = (
    VERDICTS.index(name) for name in ("slower", "suspect", "unsure", "faster", "same")
)
BLATANT = float(np.log(1.1)) - 1e-9
"""On thin evidence a slowdown is only suspect, unless it is this large."""
LARGEST_DRIFT = 0.03
"""The most that a whole suite may move between runs and still be put down to the machine."""
MEAN_FLOOR = 0.05
"""The lowest threshold of a mean that is judged beside a typical time."""
_MEANS_SHARE = 0.1
"""Of the chance of a false alarm. A stall is large, so it needs little."""
_WIDEST_SLACK = 0.005


@dataclass(frozen=True)
class Judgement:
    """One entry for each series. Sizes are logarithms of ratios, and NaN where unknown."""

    verdict: NDArray[np.int_]
    """An index into `VERDICTS`."""
    change: Floats
    margin: Floats
    """Half the width of the 95% interval."""
    resolution: Floats

    @classmethod
    def undecided(cls, count: int) -> "Judgement":
        change, margin, resolution = np.full((3, count), np.nan)
        return cls(np.full(count, UNSURE), change, margin, resolution)

    def assign(self, where: Mask | NDArray[np.int_], part: "Judgement") -> None:
        for field in fields(self):
            getattr(self, field.name)[where] = getattr(part, field.name)

    def select(self, where: Mask) -> "Judgement":
        return Judgement(*(getattr(self, field.name)[where] for field in fields(self)))


def interval_margin(error: Floats, dof: Floats) -> Floats:
    return t_above(0.025, dof) * error


def slow_bound(threshold: Floats) -> Floats:
    """The smallest change that fails. One of exactly the threshold does, and none at all never."""
    return np.maximum(np.log1p(threshold) - 1e-9, 1e-12)


def same_bound(threshold: Floats) -> Floats:
    return np.log1p(threshold + np.minimum(threshold, _WIDEST_SLACK))


def clears(change: Floats, upper: Floats, threshold: Floats, is_guard: Mask | bool) -> Mask:
    """Outliers would make a mean slow to clear, so it only has to be estimated below its floor."""
    return (change < slow_bound(threshold)) & (is_guard | (upper < same_bound(threshold)))


def resolution(needed: Floats, error: Floats, dof: Floats, threshold: Floats) -> Floats:
    """A slowdown of just `needed` is flagged only half the time; this one 19 times in 20."""
    return np.maximum(needed + t_above(0.05, dof) * error, same_bound(threshold))


def chance_of_each(is_guard: Mask, of_guards: bool) -> float:
    """Shares out the suite's chance of a false alarm over its series."""
    share = _MEANS_SHARE if of_guards else 1 - _MEANS_SHARE * bool(is_guard.any())
    return ALPHA * share / max(int((is_guard == of_guards).sum()), 1)
