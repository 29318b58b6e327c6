"""What the tests for runs that were made apart take and give."""

from typing import NamedTuple

import numpy as np

from nvbench_like.stats.constants import LARGEST_DRIFT
from nvbench_like.stats.distributions import t_above
from nvbench_like.stats.judgement import Judgement, Signal, slow_bound
from nvbench_like.stats.kinds import VALUE, SeriesKind
from nvbench_like.stats.noise import Floats, Mask, Variance


class Evidence(NamedTuple):
    """Series of one kind on one device, each with a value on both sides."""

    baseline: Floats
    candidate: Floats
    """Logarithms, with a row for each run and a column for each series."""
    error: Floats
    """The standard error of a difference of two runs, from their own samples; NaN if unknown."""
    threshold: Floats
    known_noise: Variance
    """From a noise profile."""
    chance: float
    """Of a false alarm, for each series."""
    kind: SeriesKind = VALUE
    began_to_stall: Mask | bool = False
    """Whether slow calls recur in every run of the candidate, and cost far more than before."""
    known_spike: Floats | float = 0
    """The largest rise that one run of the noise profile may have had."""
    gap_of_repetitions: Floats | float = 0
    """From the baseline's slowest up to the candidate's quickest, where a run has several."""

    @property
    def drift_limit(self) -> float:
        """The largest shift of the whole suite that does not fail it."""
        return float(np.log1p(max(LARGEST_DRIFT, float(np.median(self.threshold)))))

    def signal(
        self, change: Floats, drift: float, error: Floats, dof: Floats, critical: Floats
    ) -> Signal:
        """`critical` is the number of standard errors that noise does not explain."""
        return Signal(
            change,
            error,
            dof,
            self.threshold,
            needed=np.maximum(critical * error, slow_bound(self.threshold)),
            upper=change - min(drift, 0) + t_above(0.05, dof) * error,
            drift=drift,
            is_secondary=self.kind.is_secondary,
            must_surely_exceed=self.kind.must_surely_exceed,
        )


class SuiteJudgement(NamedTuple):
    judgement: Judgement
    shift: float
    """The median change."""
    shift_fails: bool
    """Whether that is more than the machine's drift explains."""
