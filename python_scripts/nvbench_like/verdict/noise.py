"""How much a state varies from process to process. All values are logarithms; NaN is absent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

ALPHA = 0.01
"""The chance of any false alarm in a whole suite."""
SUITE_SIZE = 20
"""From this many states on, they tell each other what the machine's drift and noise are."""
PRIOR_DOF = 4
SMALLEST_ERROR = 1e-4


class Variance(NamedTuple):
    """For each series, an estimate and its degrees of freedom. Both are 0 where there is none."""

    value: Floats
    dof: Floats


def t_above(chance: float, dof: ArrayLike) -> Floats:
    """The value that Student's t exceeds with this chance."""
    distinct, where = np.unique(np.maximum(np.asarray(dof, float), 1), return_inverse=True)
    return np.asarray(-special.stdtrit(distinct, chance)[where], float)


def column_means(scores: Floats) -> Floats:
    """NaN for a column without values."""
    counts = np.isfinite(scores).sum(axis=0)
    return np.where(counts > 0, np.nansum(scores, axis=0) / np.maximum(counts, 1), np.nan)


def column_variances(scores: Floats) -> Variance:
    dof = np.maximum(np.isfinite(scores).sum(axis=0) - 1.0, 0)
    squares = np.nansum((scores - column_means(scores)) ** 2, axis=0)
    return Variance(squares / np.maximum(dof, 1), dof)


def run_to_run(scores: Floats) -> Variance:
    """Each column's variance over the rows, which are runs, without what a whole run shares."""
    residuals = scores - column_means(scores)
    for run in residuals:
        if np.isfinite(run).sum() >= SUITE_SIZE:
            run -= np.nanmedian(run)
    return column_variances(residuals)


def pooled(first: Variance, second: Variance) -> Variance:
    dof = first.dof + second.dof
    squares = first.value * first.dof + second.value * second.dof
    return Variance(squares / np.maximum(dof, 1), dof)


def typical_variance(variance: Variance) -> float | None:
    """The true variance of the median series, or None if there are too few to tell."""
    known = variance.dof > 0
    if known.sum() < SUITE_SIZE:
        return None
    dof = variance.dof[known]
    distinct, where = np.unique(dof, return_inverse=True)
    return float(np.median(variance.value[known] * dof / special.chdtri(distinct, 0.5)[where]))


def moderated(variance: Variance, typical: float | None) -> Variance:
    """Raises variances that are low by luck towards the typical one, and never lowers any."""
    if typical is None:
        return variance
    dof = variance.dof + PRIOR_DOF
    blend = (variance.value * variance.dof + typical * PRIOR_DOF) / dof
    return Variance(np.maximum(variance.value, blend), dof)


def column_medians(values: Floats) -> Floats:
    """Unlike `np.nanmedian`, this is quick, and quiet about a column without values."""
    count, columns = np.isfinite(values).sum(axis=0), np.arange(values.shape[1])
    ordered = np.sort(values, axis=0)  # NaN sorts last.
    medians: Floats = (ordered[(count - 1) // 2, columns] + ordered[count // 2, columns]) / 2
    return medians
