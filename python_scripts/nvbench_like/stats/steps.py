"""Finds lasting changes in a series of log times that has one point for each commit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from nvbench_like.stats import constants
from nvbench_like.stats.constants import DEFAULT_THRESHOLD, STEP_SIDE, STEP_WINDOW
from nvbench_like.stats.edges import noise_of, plain_edges
from nvbench_like.stats.noise import Floats, Integers, Mask


@dataclass(frozen=True)
class Step:
    """A lasting change of level. Positions are columns of the input; levels are log times."""

    at: int
    """The likeliest first point of the new level."""
    last_before: int
    first_after: int
    """The cause likely lies after `last_before`, and no later than `first_after`."""
    widest: tuple[int, int]
    """The same pair for a range that all but surely holds it. For a creep, its last stretch."""
    before: float
    after: float
    gradual: bool
    undone: bool
    """A slowdown from which the series has since come back."""
    came_again: bool = False
    """Whether its range also holds an earlier rise, which was taken back before `at`."""

    @property
    def size(self) -> float:
        return self.after - self.before

    @property
    def change(self) -> float:
        """0.02 for 2% slower."""
        return float(np.expm1(self.size))


class _Cut(NamedTuple):
    """The old level ends before `end` and the new one starts at `start`; a ramp lies between."""

    end: int
    start: int


def find_steps(
    log_times: Floats, jitter: Floats | None = None, threshold: float = DEFAULT_THRESHOLD
) -> list[Step]:
    """The steps of one series, oldest first. NaN is a gap.

    `jitter` is the noise that it shares with the others, as `suite_trend` gives it.
    """
    columns = np.flatnonzero(np.isfinite(log_times))
    if columns.size < 3:
        return []
    points = log_times[columns]
    shared = np.zeros(columns.size) if jitter is None else jitter[columns]
    edges = [0, *plain_edges(points, threshold), columns.size]
    is_short = columns.size < constants.STEP_FEWEST_POINTS
    least = max(threshold, np.log1p(constants.SURE_RISE)) if is_short else threshold
    series = _Series(points - shared, shared, edges, threshold)
    cuts = []
    for begin, end in pairwise(edges):
        cuts += [_Cut(begin, begin), *series.cuts(begin, end, least)]
    return series.describe(cuts[1:], columns.tolist())


def rerun_numbers(log_times: Floats, commits: Integers) -> Integers:
    """For one series' runs in order: 0, but 0, 1, 2... at a commit where the time plainly moved.

    Its reruns show that a step lasts, or that the machine changed between them.
    """
    jumps = np.abs(np.diff(log_times))
    across = jumps[np.diff(commits) > 0]
    noise = max(noise_of(jumps), noise_of(across) if across.size >= STEP_SIDE else 0)
    differing = commits[1:][jumps >= max(constants.LARGEST_DRIFT, constants.STAIR_SIGMAS * noise)]
    numbers = np.arange(commits.size) - np.searchsorted(commits, commits)
    return np.where(np.isin(commits, differing), numbers, 0)


class _Series:
    def __init__(self, own: Floats, shared: Floats, edges: Sequence[int], threshold: float) -> None:
        """`edges` are its two ends, and the large steps between them."""
        self.noise = noise_of(np.delete(np.abs(np.diff(own)), np.array(edges[1:-1], int) - 1))
        self.points = np.concatenate(
            [_without_spikes(own[begin:end], self.noise) for begin, end in pairwise(edges)]
        )
        self.own, self.shared = own, shared
        self.threshold = threshold
        surplus = constants.STEP_CRITICAL_IF_SHORT / own.size
        self.critical = constants.STEP_CRITICAL + surplus
        self.critical_if_large = constants.STEP_CRITICAL + constants.LARGE_SURPLUS_SHARE * surplus

    def cuts(self, begin: int, end: int, least: float) -> list[_Cut]:
        """Cuts at the clear peaks, then searches between them for the steps that those hid."""
        if end - begin < 2 * STEP_SIDE:
            return []
        delta, weight = _window_contrast(self.points[begin:end])
        shared, _ = _window_contrast(self.shared[begin:end])
        score = np.abs(delta) / np.sqrt(weight)
        # A series follows the machine only roughly, so a move of the machine adds doubt.
        error = np.hypot(self.noise * np.sqrt(weight), constants.STEP_JITTER_SHARE * shared)
        is_large = np.abs(delta) >= np.log1p(constants.SURE_RISE)
        critical = np.where(is_large, self.critical_if_large, self.critical)
        is_step = (
            (score == maximum_filter1d(score, 2 * STEP_WINDOW + 1))
            & (np.abs(delta) >= least)
            & (np.abs(delta) >= critical * error)
            # One that stood still while the others moved has not changed.
            & (np.sign(delta) * (delta + shared) >= self.threshold / 2)
        )
        found: list[_Cut] = []
        done = begin
        for peak in np.flatnonzero(is_step).tolist():
            split = begin + STEP_SIDE + peak
            if split < done + STEP_SIDE:
                continue
            first, last = _run_around(delta / delta[peak] >= 0.5, peak)
            span = _Cut(max(begin + first, done) + STEP_SIDE, begin + last + STEP_SIDE)
            if not self._is_ramp(
                max(done, split - STEP_WINDOW), split, min(end, split + STEP_WINDOW)
            ):
                span = self._sharpest(span, split, np.sign(delta[peak]))
            found += [*self.cuts(done, span.end, least), span]
            done = span.start
        return found + self.cuts(done, end, least) if found else []

    def _sharpest(self, span: _Cut, split: int, sign: float) -> _Cut:
        """Wide windows peak anywhere between two close steps; narrow ones show a true edge."""
        points = self.points[span.end - STEP_SIDE : span.start + STEP_SIDE]
        edges = sign * _window_contrast(points, STEP_SIDE)[0]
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
            begin = max(begins[index], cut.end - STEP_WINDOW)
            end = min(ends[index + 1], cut.start + STEP_WINDOW)
            first, at, last = cut.end, (cut.end + cut.start) // 2, cut.start
            earliest, latest = max(first, last - STEP_WINDOW + 1), last
            rises = []
            if cut.end == cut.start:
                misfit = self._misfit(begin, cut, end)
                at = begin + 1 + int(misfit.argmin())
                first, last = _span(misfit <= constants.POSITION_LIKELY, begin + 1)
                earliest, latest = _span(misfit <= constants.POSITION_POSSIBLE, begin + 1)
                cut = _Cut(at, at)
                rises = self._rises(begin, cut, end)
                if rises and rises[-1] != at:
                    first, at, last = rises[0], rises[-1], rises[-1]
                    earliest, latest = first, last
            before, after = self._levels(begin, cut, end)
            margin = min(max(self.threshold, 2 * self.noise), (after - before) / 2)
            step = Step(
                at=columns[at],
                last_before=columns[first - 1],
                first_after=columns[last],
                widest=(columns[earliest - 1], columns[latest]),
                before=before + float(self.shared[begin : cut.end].mean()),
                after=after + float(self.shared[cut.start : end].mean()),
                gradual=cut.end < cut.start,
                undone=after > before and lowest_later < before + margin,
                came_again=len(rises) > 1,
            )
            steps.append(step)
            lowest_later = min(lowest_later, after, float(np.median(self.points[cut.start : end])))
        return steps[::-1]

    def _levels(self, begin: int, cut: _Cut, end: int) -> tuple[float, float]:
        before, after = self.points[begin : cut.end], self.points[cut.start : end]
        return float(before.mean()), float(after.mean())

    def _rises(self, begin: int, cut: _Cut, end: int) -> list[int]:
        """The points near a plain rise that left the old level. A change that was reverted and
        landed again has several, and clipping them as spikes would blame a commit between them.
        """
        before, after = self._levels(begin, cut, end)
        if after - before < max(constants.STAIR_SIGMAS * self.noise, constants.LARGEST_DRIFT):
            return []
        start = max(begin, cut.end - STEP_SIDE)
        is_high = self.own[start : min(end, cut.end + STEP_SIDE + 1)] > (before + after) / 2
        return [start + 1 + at for at in np.flatnonzero(is_high[1:] & ~is_high[:-1]).tolist()]

    def _misfit(self, begin: int, cut: _Cut, end: int) -> Floats:
        """For each start of the new level after `begin`, how much worse than the best it fits."""
        before, after = self._levels(begin, cut, end)
        points = self.points[begin : end - 1]
        squares = np.cumsum((points - before) ** 2 - (points - after) ** 2)
        misfit: Floats = (squares - squares.min()) / self.noise**2
        return misfit

    def _is_ramp(self, begin: int, split: int, end: int) -> bool:
        """Whether a straight line fits the window clearly better than two levels do."""
        points = self.points[begin:end]
        x = np.arange(points.size) - (points.size - 1) / 2
        line = points - points.mean() - x * (x @ points) / (x @ x)
        levels = sum(side.var() * side.size for side in np.split(points, [split - begin]))
        # Two steps close together also look like a slope, but they leave more than noise.
        is_straight = line @ line < 2 * points.size * self.noise**2
        return bool(is_straight and line @ line < levels - 4 * self.noise**2)


def _without_spikes(points: Floats, noise: float) -> Floats:
    half = constants.STEP_CLIP_WINDOW // 2
    if points.size < constants.STEP_CLIP_WINDOW:
        centre = np.full(points.size, np.median(points))
    else:
        centre = median_filter(points, size=constants.STEP_CLIP_WINDOW)
        # Padding the ends instead would turn a spike there into a step.
        centre[:half], centre[-half:] = centre[half], centre[-half - 1]
    width = constants.STEP_CLIP_SIGMAS * noise
    return np.clip(points, centre - width, centre + width)


def _window_contrast(points: Floats, window: int = STEP_WINDOW) -> tuple[Floats, Floats]:
    """At each split from `STEP_SIDE` on: next mean minus previous mean, and its variance factor."""
    total = np.concatenate(([0.0], np.cumsum(points - points[0])))
    split = np.arange(STEP_SIDE, points.size - STEP_SIDE + 1)
    left, right = np.minimum(split, window), np.minimum(points.size - split, window)
    after = (total[split + right] - total[split]) / right
    before = (total[split] - total[split - left]) / left
    return after - before, 1 / left + 1 / right


def _run_around(mask: Mask, index: int) -> tuple[int, int]:
    """The first and last index of the unbroken run of True that holds `index`."""
    gaps = np.concatenate(([-1], np.flatnonzero(~mask), [mask.size]))
    after = int(np.searchsorted(gaps, index))
    return int(gaps[after - 1]) + 1, int(gaps[after]) - 1


def _span(mask: Mask, offset: int) -> tuple[int, int]:
    """The first and the last index that is True, plus `offset`."""
    indices = np.flatnonzero(mask)
    return offset + int(indices[0]), offset + int(indices[-1])
