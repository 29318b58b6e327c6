"""Where a history has stopped measuring something, so that no step could show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from nvbench_like.history.incidents import DeviceHistory, Trend
from nvbench_like.history.rows import HOST
from nvbench_like.history.unmeasured import NOT_RUN
from nvbench_like.stats.constants import STEP_FEWEST_POINTS, SURE_RISE


def has_lost_times(histories: Sequence[DeviceHistory]) -> bool:
    """Whether a branch's newest commit has no time at all, or a state has begun to fail there."""
    newest = {each.branch.title: len(each.branch.commits) - 1 for each in histories}
    timed = {h.branch.title for h in histories if newest[h.branch.title] in h.positions}
    current = [h for h in histories if h.last_run == newest[h.branch.title]]
    has_failure = any(state.is_new_failure for each in current for state in each.unmeasured)
    return len(timed) < len(newest) or has_failure or _has_lost_gpu(histories, current)


def _has_lost_gpu(histories: Sequence[DeviceHistory], current: Sequence[DeviceHistory]) -> bool:
    """A state that finds no GPU is stored for the host, from where its device's times end."""
    without_gpu = {
        (each.branch.title, state.series.title, state.series.state): state.since
        for each in current
        if each.device.startswith(HOST)
        for state in each.unmeasured
        if state.status in (NOT_RUN, "skipped")
    }
    last_timed: defaultdict[tuple[str, str, str], int] = defaultdict(int)
    for each in histories if without_gpu else ():
        for trend in each.trends if not each.device.startswith(HOST) else ():
            if trend.series and trend.length:
                name = each.branch.title, trend.series.title, trend.series.state
                last = each.positions[np.flatnonzero(np.isfinite(trend.log_times))[-1]]
                last_timed[name] = max(last_timed[name], last)
    return any(last < without_gpu.get(name, 0) for name, last in last_timed.items())


def rises_between_series(history: DeviceHistory) -> Iterator[tuple[Trend, int, float]]:
    """Each young series that is far slower than one that it replaced, as after a new cache mode.

    With its first point, and the change. No step can show between the two.
    """
    alike = defaultdict(list)
    for trend in history.trends:
        if trend.series and trend.variant and not trend.is_mean and trend.length:
            points = np.flatnonzero(np.isfinite(trend.log_times))
            name = trend.series.title, trend.series.state, trend.series.key.metric
            alike[name].append((int(points[0]), int(points[-1]), trend))
    for own in alike.values():
        for (_, end, old), (start, _, new) in pairwise(sorted(own, key=lambda each: each[0])):
            change = float(np.expm1(new.log_times[start] - old.log_times[end]))
            is_young = len(history.positions) - start < STEP_FEWEST_POINTS
            if end < start and is_young and change > SURE_RISE:
                yield new, start, change


def devices_behind(histories: Sequence[DeviceHistory]) -> Iterator[tuple[DeviceHistory, int]]:
    """Each device with no time at its branch's newest commit, and the first position it lacks."""
    timed = sorted((each for each in histories if each.positions), key=lambda h: h.positions[-1])
    for history in {(each.branch.title, each.device): each for each in timed}.values():
        since = history.positions[-1] + 1
        if since < len(history.branch.commits) and not history.unmeasured:
            yield history, since
