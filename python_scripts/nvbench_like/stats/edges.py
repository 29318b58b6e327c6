"""The steps of a series that are plain from single jumps, with no test over a window."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import median_filter

from nvbench_like.stats import constants
from nvbench_like.stats.constants import STEP_SIDE, STEP_WINDOW
from nvbench_like.stats.noise import Floats


def plain_edges(points: Floats, threshold: float) -> list[int]:
    """The first point of each new level, in order."""
    large = set(_large_steps(points, threshold))
    for stairs in _stairs(points, threshold):
        large = {*stairs, *(at for at in large if not stairs[0] - 2 < at < stairs[-1] + 2)}
    return sorted({*large, *_ends_of_short_lows(points, threshold)})


def _large_steps(points: Floats, threshold: float) -> Iterator[int]:
    """Where the series jumps so far that two points at the new level are proof enough."""
    size = max(constants.LARGE_STEP, threshold)
    jumps = np.abs(np.diff(points))
    begin, last_sign = 0, 0
    for at in (np.flatnonzero(jumps[:-1] >= size / 2) + 1).tolist():
        sign = np.sign(points[at] - points[at - 1])
        # A quick way back ends an excursion, but a further jump the same way is a step of its own.
        if begin and at < begin + (2 if sign == last_sign else STEP_SIDE):
            continue
        # Over so many points, the median ignores an excursion that was too short to be a step.
        earlier = points[max(begin, at - 2 * STEP_SIDE + 1) : at]
        later = points[at : at + STEP_SIDE]
        if sign < 0 and earlier.size < constants.RUNS_TO_LAST:
            continue  # The series may have begun with a spike.
        away = sign * (later - np.median(earlier))
        away = np.minimum(away, away[:2].max())  # The rest belongs to a later step.
        least = max(size, constants.LARGE_STEP_SIGMAS * noise_of(np.delete(jumps, at - 1)))
        is_plain = np.median(away) >= least and away.min() > np.median(away) / 2
        if is_plain and not (later.size < STEP_SIDE and _had_excursion(sign * points[:at], away)):
            begin, last_sign = at, sign
            yield at


def _stairs(points: Floats, threshold: float) -> Iterator[list[int]]:
    """Where plain rises follow each other closely, and last. Each has its own cause.

    The first may be a large fall. A level above both its neighbours may be a spike, and is none.
    """
    jumps = np.abs(np.diff(points))
    least = max(threshold, constants.STAIR_SIGMAS * noise_of(jumps))
    plain = np.flatnonzero(jumps >= least) + 1
    for edges in np.split(plain, np.flatnonzero(np.diff(plain) >= STEP_SIDE) + 1):
        if not 2 <= edges.size < STEP_SIDE:
            continue
        begin = max(edges[0] - STEP_SIDE, 0)
        levels = np.split(points[begin : edges[-1] + STEP_SIDE], edges - begin)
        first, *rises = np.diff([np.median(level) for level in levels])
        if first + sum(rises) >= constants.LARGE_STEP:
            has_lasted = levels[-1].size >= 2
        else:
            has_lasted = levels[-1].size == STEP_SIDE <= levels[0].size
        is_gain = first <= -constants.LARGE_STEP and levels[1].size >= 2
        if not (has_lasted and (is_gain or first >= least) and min(rises) >= least):
            continue
        away = np.full(1 if is_gain else levels[1].size, abs(first))
        if not _had_excursion(np.sign(first) * points[: edges[0]], away):
            yield edges.tolist()


def _ends_of_short_lows(points: Floats, threshold: float) -> Iterator[int]:
    """Of a level that lasted only a few commits, and that the series has since stayed far above.

    A busy machine makes runs slower, so two quick ones are a level unless the series often dips.
    """
    jumps = np.abs(np.diff(points))
    least = max(threshold, constants.LARGE_CHANGE, constants.STAIR_SIGMAS * noise_of(jumps))
    for at in (np.flatnonzero(np.diff(points[: 1 - STEP_SIDE]) >= least) + 1).tolist():
        floor, begin = points[at : at + STEP_WINDOW].min(), at
        while begin > max(at - STEP_SIDE, 0) and points[begin - 1] <= floor - least:
            begin -= 1
        low = floor - points[begin:at]
        if not 2 <= low.size < STEP_SIDE:
            continue
        earlier, later = points[:begin], points[at : at + constants.HISTORY_RUNS]
        has_fallen = not begin or earlier[-STEP_SIDE:].min() - points[begin:at].max() >= least / 2
        if has_fallen and not any(_had_excursion(-p, low[:1]) for p in (earlier, later) if p.size):
            yield from filter(None, (begin, at))


def _had_excursion(points: Floats, away: Floats) -> bool:
    """Whether the series has lately been this far off for as long, and come back."""
    recent = points[-constants.HISTORY_RUNS :]
    excess = recent - median_filter(recent, 2 * STEP_SIDE + 1, mode="mirror")
    is_far = excess >= constants.LIKE_SPIKE * np.median(away)
    return bool((np.convolve(is_far, np.ones(away.size)) == away.size).any())


def noise_of(jumps: Floats) -> float:
    """The standard deviation of a point, from the moves between points: a step is only one."""
    if jumps.size < constants.YOUNG_RUNS:
        jumps = jumps[jumps < np.log1p(constants.SURE_RISE)]
    if not jumps.size:
        return constants.STEP_NOISE_FLOOR
    widest = constants.SPIKE_IN_SIGMAS * constants.MAD_TO_SIGMA * np.median(jumps)
    sigma = np.sqrt(np.mean(np.minimum(jumps, widest) ** 2) / 2)
    return max(constants.STEP_NOISE_FLOOR, 1.02 * float(sigma))  # Clipping takes about 2% off.
