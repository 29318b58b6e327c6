"""How much a series varies from process to process.

Tables have a row for each run and a column for each series. Values are logarithms; NaN is absent.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nvbench_like.stats.constants import (
    ASSUMED_SIGMA,
    LARGE_STEP_SIGMAS,
    LARGEST_DRIFT,
    LEVEL_SIGMAS,
    MAD_TO_SIGMA,
    PRIOR_DOF,
    RUNS_TO_KEEP_A_GAIN,
    RUNS_TO_LAST,
    SUITE_SIZE,
    SURE_RISE,
)
from nvbench_like.stats.distributions import chi_squared_median

Floats = NDArray[np.float64]
Integers = NDArray[np.int_]
Mask = NDArray[np.bool_]


class Variance(NamedTuple):
    """For each series, an estimate and its degrees of freedom. Both are 0 where there is none."""

    value: Floats
    dof: Floats


def column_means(scores: Floats) -> Floats:
    """NaN for a column without values."""
    counts = np.isfinite(scores).sum(axis=0)
    return np.where(counts > 0, np.nansum(scores, axis=0) / np.maximum(counts, 1), np.nan)


def column_medians(values: Floats) -> Floats:
    """Unlike `np.nanmedian`, this is quick, and does not warn of a column without values."""
    count, columns = np.isfinite(values).sum(axis=0), np.arange(values.shape[1])
    ordered = np.sort(values, axis=0)  # NaN sorts last.
    medians: Floats = (ordered[(count - 1) // 2, columns] + ordered[count // 2, columns]) / 2
    return medians


def column_variances(scores: Floats) -> Variance:
    dof = np.maximum(np.isfinite(scores).sum(axis=0) - 1.0, 0)
    squares = np.nansum((scores - column_means(scores)) ** 2, axis=0)
    return Variance(squares / np.maximum(dof, 1), dof)


def robust_sigma(deviations: Floats) -> float:
    """The standard deviation that the median size of these deviations implies."""
    return MAD_TO_SIGMA * float(np.median(np.abs(deviations)))


def run_to_run(scores: Floats) -> Variance:
    """Each series' variance over the runs, without the shift that all series of a run share."""
    return column_variances(_own_residuals(scores))


def night_to_night(scores: Floats) -> Variance:
    """As `run_to_run`, for runs in order of time. A step that lasts is a change, and no noise."""
    residuals = _own_residuals(scores)
    for column in residuals.T:
        rows = np.flatnonzero(np.isfinite(column))
        if len(rows) >= 2 * RUNS_TO_LAST:
            for level in np.split(rows, _lasting_steps(column[rows])):
                column[level] -= column[level].mean()
    seen = column_variances(residuals)
    # A steady drift moves a series far in all, and little from run to run.
    from_moves = column_means(np.diff(residuals, axis=0) ** 2) / 2
    drifts = (seen.dof >= 2 * RUNS_TO_LAST) & (seen.value > LEVEL_SIGMAS * from_moves)
    return Variance(np.where(drifts, from_moves, seen.value), seen.dof)


def _own_residuals(scores: Floats) -> Floats:
    residuals = scores - column_means(scores)
    for run in residuals:
        if np.isfinite(run).sum() >= SUITE_SIZE:
            run -= np.nanmedian(run)
    return residuals


def _lasting_steps(points: Floats) -> Integers:
    """The positions from which all points lie far to one side of all earlier ones, or that
    bound a lone change.
    """
    rises, falls = (
        np.minimum.accumulate(each[::-1])[::-1][1:] - np.maximum.accumulate(each)[:-1]
        for each in (points, -points)
    )
    least = max(LARGE_STEP_SIGMAS * robust_sigma(np.diff(points)), LARGEST_DRIFT)
    steps = np.flatnonzero(np.maximum(rises, falls) > least) + 1
    # Spikes add time, so a fall needs fewer runs to be believed than a rise does.
    needed = np.where(falls[steps - 1] > least, RUNS_TO_KEEP_A_GAIN, RUNS_TO_LAST)
    is_large_gain = (falls[steps - 1] > max(least, np.log1p(SURE_RISE))) & (steps >= needed)
    lasting = steps[is_large_gain | (np.minimum(steps, len(points) - steps) >= needed)]
    # A large change, and perhaps its revert, where nothing else has moved so far.
    jumps = np.flatnonzero(np.abs(np.diff(points)) > max(least, np.log1p(SURE_RISE))) + 1
    has_held = len(jumps) <= 2 and np.diff([0, *jumps, len(points)]).min() >= 2
    return np.union1d(lasting, jumps) if has_held else lasting


def pooled(first: Variance, second: Variance) -> Variance:
    dof = first.dof + second.dof
    squares = first.value * first.dof + second.value * second.dof
    return Variance(squares / np.maximum(dof, 1), dof)


def typical_variance(variance: Variance) -> float | None:
    """The true variance of the median series, or None if there are too few series to tell."""
    known = variance.dof > 0
    if known.sum() < SUITE_SIZE:
        return None
    dof = variance.dof[known]
    return float(np.median(variance.value[known] * dof / chi_squared_median(dof)))


def moderated(variance: Variance, typical: float | None) -> Variance:
    """Raises variances that are low by luck towards the typical one, and never lowers any."""
    if typical is None:
        return variance
    dof = variance.dof + PRIOR_DOF
    blend = (variance.value * variance.dof + typical * PRIOR_DOF) / dof
    return Variance(np.maximum(variance.value, blend), dof)


def shrink_variance(seen: Variance) -> Variance:
    """Moderates each variance by the suite's typical one, or in a small suite by an assumed one.

    In a small suite, a series with enough runs of its own needs no assumption.
    """
    typical = typical_variance(seen)
    value, dof = moderated(seen, ASSUMED_SIGMA**2 if typical is None else typical)
    stands_alone = (seen.dof >= PRIOR_DOF) & (typical is None)
    return Variance(
        np.where(stands_alone, seen.value, value), np.where(stands_alone, seen.dof, dof)
    )
