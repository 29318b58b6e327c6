"""Finds lasting changes in series of log times, one point a commit. Pure statistics."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, median_filter

from nvbench_like.verdict.thresholds import DEFAULT_PERCENT

Floats = NDArray[np.float64]

MIN_POINTS = 20
"""A shorter series tells too little about its own noise."""
MIN_SIDE = 5
"""A level counts once it has lasted this many points."""
MIN_SUITE = 20
"""With fewer series, their median is no measure of the machine."""
WINDOW = 15
"""A level is the mean of at most this many points."""
DEFAULT_THRESHOLD = DEFAULT_PERCENT / 100

_NOISE_FLOOR = 0.0005
_PLAIN_JUMP = 6
"""In standard deviations."""
# The 95% point of the likelihood ratio for the position of a change (Siegmund).
_POSITION_LIMIT = 7.35


@dataclass(frozen=True)
class Step:
    """A lasting change of level. Positions are columns of the input; levels are log times."""

    at: int
    """The likeliest first point of the new level."""
    last_before: int
    first_after: int
    """The cause lies after `last_before`, and no later than `first_after`."""
    before: float
    after: float
    gradual: bool
    undone: bool
    """A slowdown from which the series has since come back."""

    @property
    def change(self) -> float:
        """0.02 for 2% slower."""
        return float(np.expm1(self.after - self.before))


class _Cut(NamedTuple):
    """The old level ends before `end` and the new one starts at `start`; a ramp lies between."""

    end: int
    start: int


def common_series(log_times: Floats) -> Floats | None:
    """What all rows share at each column: the machine, or a change to the whole suite.

    NaN marks a missing point. None if no column has `MIN_SUITE` points.
    """
    full = np.flatnonzero(np.isfinite(log_times).sum(axis=0) >= MIN_SUITE)
    if not full.size:
        return None
    known = log_times[:, full]
    known = known[np.isfinite(known).any(axis=1)]
    common = np.zeros(full.size)
    # The second sweep aligns rows that began or ended while the suite was at another level.
    for _ in range(2):
        common = np.nanmedian(known - np.nanmedian(known - common, axis=1, keepdims=True), axis=0)
    result = np.full(log_times.shape[1], np.nan)
    result[full] = common
    return result


def find_steps(
    log_times: Floats, common: Floats | None = None, threshold: float = DEFAULT_THRESHOLD
) -> list[Step]:
    """The steps of one series that `common` does not explain, oldest first. NaN is a gap."""
    columns = np.flatnonzero(np.isfinite(log_times))
    if columns.size < MIN_POINTS:
        return []
    shared = np.zeros(columns.size)
    if common is not None:
        known = np.flatnonzero(np.isfinite(common))
        shared = np.interp(columns, known, common[known])
    series = _Series(log_times[columns] - shared, shared, threshold)
    return series.describe(series.cuts(0, columns.size), columns.tolist())


def has_lasted(step: Step, log_times: Floats) -> bool:
    """Whether `MIN_SIDE` points lie at the new level, as a few spikes close together do not."""
    later = log_times[step.last_before + 1 :]
    return int((np.abs(later - step.after) < np.abs(later - step.before)).sum()) >= MIN_SIDE


def last_jump(log_times: Floats) -> int:
    """The column from which a series has stayed plainly off its former level, or else 0.

    Unlike a step it needs no long series, but it too must have lasted `MIN_SIDE` points.
    """
    columns = np.flatnonzero(np.isfinite(log_times))[-2 * MIN_POINTS :]
    if columns.size <= MIN_SIDE:
        return 0
    points = log_times[columns]
    plain = max(_PLAIN_JUMP * _noise(points), DEFAULT_THRESHOLD)
    for at in reversed(np.flatnonzero(np.abs(np.diff(points)) > plain) + 1):
        away = points[at:] - np.median(points[max(at - MIN_SIDE, 0) : at])
        if away.size >= MIN_SIDE and (away.min() > plain or away.max() < -plain):
            return int(columns[at])
    return 0


class _Series:
    def __init__(self, own: Floats, shared: Floats, threshold: float) -> None:
        self.noise = _noise(own)
        self.points = _without_spikes(own, self.noise)
        self.shared = shared
        self.threshold = threshold
        self.critical = 4.5 + 100 / own.size

    def cuts(self, begin: int, end: int) -> list[_Cut]:
        """Cuts at the clear peaks, then searches between them for the steps that those hid."""
        if end - begin < 2 * MIN_SIDE:
            return []
        delta, weight = _window_contrast(self.points[begin:end])
        shared, _ = _window_contrast(self.shared[begin:end])
        score = np.abs(delta) / np.sqrt(weight)
        is_step = (
            (score == maximum_filter1d(score, 2 * WINDOW + 1))
            & (np.abs(delta) >= self.threshold)
            # A series follows the machine only roughly, so a move of the machine adds doubt.
            & (np.abs(delta) >= self.critical * np.sqrt(self.noise**2 * weight + shared**2 / 16))
            # One that stood still while the others moved has not changed.
            & (np.sign(delta) * (delta + shared) >= self.threshold / 2)
        )
        found: list[_Cut] = []
        done = begin
        for peak in np.flatnonzero(is_step).tolist():
            split = begin + MIN_SIDE + peak
            if split < done + MIN_SIDE:
                continue
            first, last = _run_around(delta / delta[peak] >= 0.5, peak)
            span = _Cut(max(begin + first, done) + MIN_SIDE, begin + last + MIN_SIDE)
            if not self._is_ramp(max(done, split - WINDOW), split, min(end, split + WINDOW)):
                span = self._sharpest(span, split, np.sign(delta[peak]))
            found += [*self.cuts(done, span.end), span]
            done = span.start
        return found + self.cuts(done, end) if found else []

    def _sharpest(self, span: _Cut, split: int, sign: float) -> _Cut:
        """Wide windows peak anywhere between two close steps; narrow ones show a true edge."""
        points = self.points[span.end - MIN_SIDE : span.start + MIN_SIDE]
        edges = sign * _window_contrast(points, MIN_SIDE)[0]
        if edges.max() > edges[split - span.end] + self.noise:
            split = span.end + int(edges.argmax())
        return _Cut(split, split)

    def describe(self, cuts: list[_Cut], columns: list[int]) -> list[Step]:
        """Measures each cut on the flat stretches beside it."""
        begins = [0, *(cut.start for cut in cuts)]
        ends = [*(cut.end for cut in cuts), len(columns)]
        steps: list[Step] = []
        lowest_later = np.inf
        for index, cut in reversed(list(enumerate(cuts))):
            begin = max(begins[index], cut.end - WINDOW)
            end = min(ends[index + 1], cut.start + WINDOW)
            first, at, last = cut.end, (cut.end + cut.start) // 2, cut.start
            if cut.end == cut.start:
                first, at, last = self._position(begin, cut, end)
                cut = _Cut(at, at)
            before, after = self._levels(begin, cut, end)
            margin = min(max(self.threshold, 2 * self.noise), (after - before) / 2)
            machine = float(self.shared[begin:end].mean())
            steps.append(
                Step(
                    at=columns[at],
                    last_before=columns[first - 1],
                    first_after=columns[last],
                    before=before + machine,
                    after=after + machine,
                    gradual=cut.end < cut.start,
                    undone=after > before and lowest_later < before + margin,
                )
            )
            lowest_later = min(lowest_later, after)
        return steps[::-1]

    def _levels(self, begin: int, cut: _Cut, end: int) -> tuple[float, float]:
        before, after = self.points[begin : cut.end], self.points[cut.start : end]
        return float(before.mean()), float(after.mean())

    def _position(self, begin: int, cut: _Cut, end: int) -> tuple[int, int, int]:
        """The earliest plausible, the likeliest and the latest plausible start of the new level."""
        before, after = self._levels(begin, cut, end)
        points = self.points[begin : end - 1]
        misfit = np.cumsum((points - before) ** 2 - (points - after) ** 2)
        plausible = np.flatnonzero(misfit <= misfit.min() + _POSITION_LIMIT * self.noise**2)
        first, best, last = (
            begin + 1 + int(i) for i in (plausible[0], misfit.argmin(), plausible[-1])
        )
        return first, best, last

    def _is_ramp(self, begin: int, split: int, end: int) -> bool:
        """Whether a straight line fits the window clearly better than two levels do."""
        points = self.points[begin:end]
        x = np.arange(points.size) - (points.size - 1) / 2
        line = points - points.mean() - x * (x @ points) / (x @ x)
        levels = sum(side.var() * side.size for side in np.split(points, [split - begin]))
        # Two steps close together also look like a slope, but they leave more than noise.
        is_straight = line @ line < 2 * points.size * self.noise**2
        return bool(is_straight and line @ line < levels - 4 * self.noise**2)


def _noise(points: Floats) -> float:
    """The standard deviation of a point, from differences so that steps barely add to it."""
    jumps = np.abs(np.diff(points))
    clipped = np.minimum(jumps, 4.45 * np.median(jumps))
    return max(_NOISE_FLOOR, 1.02 * float(np.sqrt(np.mean(clipped**2) / 2)))


def _without_spikes(points: Floats, noise: float) -> Floats:
    centre = median_filter(points, size=7)
    # Padding the ends instead would turn a spike there into a step.
    centre[:3], centre[-3:] = centre[3], centre[-4]
    return np.clip(points, centre - 2 * noise, centre + 2 * noise)


def _window_contrast(points: Floats, window: int = WINDOW) -> tuple[Floats, Floats]:
    """At each split from `MIN_SIDE` on: next mean minus previous mean, and its variance factor."""
    total = np.concatenate(([0.0], np.cumsum(points - points[0])))
    split = np.arange(MIN_SIDE, points.size - MIN_SIDE + 1)
    left, right = np.minimum(split, window), np.minimum(points.size - split, window)
    after = (total[split + right] - total[split]) / right
    before = (total[split] - total[split - left]) / left
    return after - before, 1 / left + 1 / right


def _run_around(mask: NDArray[np.bool_], index: int) -> tuple[int, int]:
    """The first and last index of the unbroken run of True that holds `index`."""
    gaps = np.concatenate(([-1], np.flatnonzero(~mask), [mask.size]))
    after = int(np.searchsorted(gaps, index))
    return int(gaps[after - 1]) + 1, int(gaps[after]) - 1
