"""What the earlier runs of a history tell of each series: its level, its noise and its spikes.

Tables have a row for each run, oldest first. No distribution fits real machines, so each earlier
run stands for a job, and the rises that did not last show what is usual.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nvbench_like.stats import constants
from nvbench_like.stats.noise import Floats, Variance, column_medians, column_variances


class Past(NamedTuple):
    level: Floats
    """The median since the series last moved."""
    readings: Floats
    """How many runs that is the median of."""
    newest: Floats
    last_two: Floats
    """The higher of the two newest runs."""
    deepest_dip: Floats
    """The largest fall that did not last."""
    variance: Variance
    """Of one run, without spikes and steps."""
    spikes: Floats
    """For each run but the first, its rise if that did not last, and otherwise 0."""
    largest_blip: float
    """The largest rise that two runs had, in any series, and the next gave back whole. In one run
    alone it may be a regression that was mended at once."""


def past_of(runs: Floats) -> Past:
    # Closing the gaps makes the last row each series' newest value.
    runs = np.take_along_axis(runs, np.argsort(np.isfinite(runs), axis=0, kind="stable"), axis=0)
    variance = _variance(runs)
    recent = _trailing(runs, constants.RECENT_RUNS)
    medians = column_medians(recent.reshape(len(recent), -1)).reshape(runs.shape)
    settled = column_medians(runs[-constants.SETTLED_RUNS :])
    is_settled = np.abs(settled - medians[-1]) <= constants.SETTLED_IN_SIGMAS * variance.value**0.5
    lengths = np.where(is_settled, constants.SETTLED_RUNS, constants.RECENT_RUNS)
    spikes = _spikes(runs, np.fmax(runs, medians)[:-1])
    is_blip = np.abs(runs[2:] - runs[:-2]) < constants.HELD_WITHIN * spikes[:-1]
    blips = np.where(is_blip, spikes[:-1], 0).max(axis=1, initial=0)
    return Past(
        level=np.where(is_settled, settled, medians[-1]),
        readings=np.minimum(lengths, np.isfinite(runs).sum(axis=0)).astype(float),
        newest=runs[-1],
        last_two=runs[-2:].max(axis=0),
        deepest_dip=_spikes(-runs, -np.fmin(runs, medians)[:-1]).max(axis=0),
        variance=variance,
        spikes=spikes,
        largest_blip=float(np.sort(blips)[-2:-1].max(initial=0)),
    )


def suite_shifts(runs: Floats) -> Floats:
    """What all series of each run share. A run with few series keeps its predecessor's shift."""
    shifts = column_medians((runs - column_medians(runs)).T)
    known = np.flatnonzero(np.isfinite(runs).sum(axis=1) >= constants.SUITE_SIZE)
    if not known.size:
        return np.zeros(len(runs))
    latest = np.maximum(np.searchsorted(known, np.arange(len(runs)), "right") - 1, 0)
    return shifts[known[latest]]


def _trailing(runs: Floats, count: int) -> Floats:
    """For each run, it and those before it, along a new first axis."""
    padded = np.vstack([np.full((count - 1, runs.shape[1]), np.nan), runs])
    return np.moveaxis(sliding_window_view(padded, count, axis=0), 2, 0)


def _spikes(runs: Floats, before: Floats) -> Floats:
    """A rise did not last if one of the next runs gave back half of it.

    A large one that the next run repeats closely was a change of the code, and is no spike.
    """
    lowest_next = np.fmin.reduce(_trailing(runs[::-1], constants.RUNS_TO_LAST))[::-1]
    lowest_next = np.vstack([lowest_next[2:], np.full(runs.shape[1], np.nan)])
    rises = runs[1:] - before
    next_move = np.abs(np.diff(runs[1:], axis=0, append=np.nan))
    has_held = (rises > np.log1p(constants.SURE_RISE)) & (next_move < constants.HELD_WITHIN * rises)
    return np.where((rises > 0) & ~has_held & (lowest_next - before < rises / 2), rises, 0)


def _variance(runs: Floats) -> Variance:
    """Around the median. Where a step inflates that, from the moves between runs."""
    around_median = column_variances(_clipped(runs - column_medians(runs)))
    moves = np.diff(runs, axis=0)
    usual = constants.MAD_TO_SIGMA * column_medians(np.abs(moves).reshape(-1, 1))
    is_large = np.abs(moves) > np.fmax(constants.LARGE_CHANGE, constants.SPIKE_IN_SIGMAS * usual)
    is_large |= np.abs(moves) > np.log1p(constants.SURE_RISE)
    is_step = is_large & (np.isfinite(runs).sum(axis=0) < constants.YOUNG_RUNS)
    moves = _clipped(np.where(is_step, np.nan, moves))
    count = np.isfinite(moves).sum(axis=0)
    from_moves = np.nansum(moves**2, axis=0) / (2 * np.maximum(count, 1))
    has_step = around_median.value > constants.STEP_VARIANCE_FACTOR * from_moves
    has_step |= is_step.any(axis=0)
    # Neighbouring moves share a run, so they are worth two thirds as many.
    return Variance(
        np.where(has_step, from_moves, around_median.value),
        np.where(has_step, count * 2 / 3, around_median.dof),
    )


def _clipped(deviations: Floats) -> Floats:
    spread = constants.MAD_TO_SIGMA * column_medians(np.abs(deviations))
    width = constants.SPIKE_IN_SIGMAS * np.fmax(spread, column_medians(spread[:, None]))
    return np.clip(deviations, -width, width)
