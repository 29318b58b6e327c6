"""States that the newest commit has no time for, in which no step can show."""

import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from nvbench_like.history.commits import branches_of, commits_of, short_names
from nvbench_like.history.database import transaction
from nvbench_like.history.rows import TIME_IS_USABLE, VOID
from nvbench_like.history.series import Series, stored_series
from nvbench_like.history.steps import MIN_POINTS
from nvbench_like.results import FAILURES

_WORDS = {"ok": "zero or not finite", VOID: "misses its work", "": "absent"}


class Lapse(NamedTuple):
    branch: str
    series: Series
    """Any one of the state's."""
    reason: str
    since: str
    """The first commit without a time."""
    commits: int


def read_lapses(path: Path, branch: str | None) -> list[Lapse]:
    """A state that was removed or is skipped counts only until its series would be too short."""
    with transaction(path) as db:
        series = stored_series(db)
        return [lapse for name in branches_of(db, branch) for lapse in _lapses(db, name, series)]


def _lapses(db: sqlite3.Connection, branch: str, series: Mapping[int, Series]) -> Iterator[Lapse]:
    commits = commits_of(db, branch)
    names = dict(zip(commits, short_names(list(commits.values())), strict=True))
    # Walks back from the newest commit until every state has had a time.
    waiting = {_state(each): each for each in series.values()}
    passed: dict[str, list[str]] = {}
    newest: dict[object, str] = {}
    oldest: dict[object, int] = {}
    for age, commit in enumerate(reversed(commits)):
        if age > MIN_POINTS and not waiting.keys() & newest.keys():
            break
        rows = list(_rows(db, branch, commit, series))
        for each, status, is_usable in sorted(rows, key=lambda row: not row[2]):
            key, later = _state(each), passed.get(each.device, [])
            if key in waiting and is_usable:
                del waiting[key]
                status = newest.get(key, "")
                if later and (len(later) <= MIN_POINTS or status not in ("", "skipped")):
                    yield Lapse(branch, each, _words(status), later[-1], len(later))
            elif key in waiting:
                oldest[key] = len(later)
                if not later:
                    newest[key] = status
        for device in {each.device for each, _, _ in rows}:
            passed.setdefault(device, []).append(names[commit])
    for key, each in waiting.items():
        if (status := newest.get(key, "")) in (*FAILURES, "ok", VOID):
            since = passed[each.device][oldest[key]]
            yield Lapse(branch, each, _words(status), since, oldest[key] + 1)


def _rows(
    db: sqlite3.Connection, branch: str, commit: int, series: Mapping[int, Series]
) -> Iterator[tuple[Series, str, bool]]:
    query = f"""SELECT series_id, status, {TIME_IS_USABLE} FROM runs JOIN measurements
                ON run_id = runs.id WHERE branch = ? AND commit_id = ?"""
    for series_id, status, is_usable in db.execute(query, (branch, commit)):
        yield series[series_id], status, bool(is_usable)


def _state(series: Series) -> object:
    return series.device, series.title, series.state, series.repeat


def _words(status: str) -> str:
    return _WORDS.get(status, status.replace("_", " "))
