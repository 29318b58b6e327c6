"""States that the newest commit has no time for, so that no step can show in them."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from nvbench_like.history.rows import HOST, TIME_IS_USABLE, VOID
from nvbench_like.history.runs import StoredRun
from nvbench_like.history.series import StoredSeries
from nvbench_like.results import FAILURES
from nvbench_like.stats.constants import STEP_FEWEST_POINTS

ABSENT, NOT_RUN = "", "not_run"
_QUERY = f"SELECT series_id, status, {TIME_IS_USABLE} FROM measurements WHERE run_id = ?"


class UnmeasuredState(NamedTuple):
    series: StoredSeries
    """Any one of the state's series."""
    status: str
    """At the newest commit: as stored, or `ABSENT`. With `ok`, the time is zero or not finite."""
    since: int
    """The position of the first commit without a time."""
    commits: int
    """How many have had none."""
    is_new_failure: bool = False
    """Whether it fails, is void or did not run, and had a time in the last `STEP_FEWEST_POINTS`."""


def unmeasured_states(
    db: sqlite3.Connection, runs: Sequence[StoredRun], series: Mapping[int, StoredSeries]
) -> Iterator[UnmeasuredState]:
    """Walks back from the newest commit until each state has had a time.

    A state that was removed, or is skipped, stops counting after `STEP_FEWEST_POINTS` commits.
    """
    # An age counts commits back from the newest. `passed` has the position of each age so far.
    waiting = {_state(each): each for each in series.values()}
    newest_status: dict[object, str] = {}
    oldest_age: dict[object, int] = {}
    passed: list[int] = []
    for position, of_commit in groupby(reversed(runs), lambda run: run.position):
        is_recent = len(passed) <= STEP_FEWEST_POINTS
        if not (waiting if is_recent else waiting.keys() & newest_status.keys()):
            break
        rows = list(_rows_of(db, of_commit, series, is_newest=not passed))
        for number, status, is_usable in sorted(rows, key=lambda row: not row[2]):
            key = _state(series[number])
            if key in waiting and is_usable:
                status = newest_status.get(key, ABSENT)
                if passed and (is_recent or status not in (ABSENT, "skipped")):
                    is_new = is_recent and status in (*FAILURES, VOID, NOT_RUN)
                    yield UnmeasuredState(series[number], status, passed[-1], len(passed), is_new)
                del waiting[key]
            elif key in waiting:
                oldest_age[key] = len(passed)
                if not passed:
                    newest_status[key] = status
        passed.append(position)
    for key, never_timed in waiting.items():
        status = newest_status.get(key, ABSENT)
        may_lack_gpu = status == "skipped" and never_timed.key.device.startswith(HOST)
        may_lack_gpu = may_lack_gpu and passed[oldest_age[key]] > 0
        if status in (*FAILURES, "ok", VOID, NOT_RUN) or may_lack_gpu:
            yield UnmeasuredState(never_timed, status, passed[oldest_age[key]], oldest_age[key] + 1)


def _rows_of(
    db: sqlite3.Connection,
    newest_first: Iterable[StoredRun],
    series: Mapping[int, StoredSeries],
    is_newest: bool,
) -> Iterator[tuple[int, str, bool]]:
    """At the newest commit, only a state's last run tells whether it works now."""
    seen: set[object] = set()
    for run in newest_first:
        rows = [row for row in db.execute(_QUERY, (run.id,)) if row[0] in series]
        yield from (row for row in rows if _state(series[row[0]]) not in seen)
        seen.update(_state(series[row[0]]) for row in rows if is_newest)


def _state(series: StoredSeries) -> object:
    return series.title, series.state, series.key.repeat
