"""Marks slowdowns as known, so that `check` no longer fails for them."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.history.commits import branches_of, commits_of, find_commit
from nvbench_like.history.database import transaction
from nvbench_like.history.series import stored_series
from nvbench_like.history.trends import timelines_in


class _Scope(NamedTuple):
    """What a row of `accepted` covers."""

    first_commit: int
    last_commit: int
    benchmark: str


def accept(
    path: Path, commits: str | None, benchmarks: Sequence[str], note: str, threshold: float
) -> tuple[int, int]:
    """Accepts what a commit or a range `OLD..NEW` causes, or with None every slowdown so far.

    Returns how many slowdowns that settled, and how many new ones are left.
    """
    with transaction(path, write=True) as db:
        series = stored_series(db).values()
        known = {name for each in series for name in (each.benchmark, each.title)}
        wanted = {each.title for each in series if {each.benchmark, each.title} & {*benchmarks}}
        if unknown := [name for name in benchmarks if name not in known]:
            raise InputError(f"the history has no benchmark {unknown[0]!r}")
        slowdowns = _new_slowdowns(db, threshold)
        if commits is None:
            scopes = [scope for scope in slowdowns if not benchmarks or scope.benchmark in wanted]
        else:
            scopes = [_Scope(*_range(db, commits), benchmark) for benchmark in benchmarks or [""]]
        insert = "INSERT OR REPLACE INTO accepted VALUES (?, ?, ?, ?)"
        db.executemany(insert, [(*scope, note) for scope in scopes])
        left = len(_new_slowdowns(db, threshold))
        return len(slowdowns) - left, left


def _new_slowdowns(db: sqlite3.Connection, threshold: float) -> list[_Scope]:
    return [
        _Scope(
            timeline.commit_ids[finding.step.last_before + 1],
            timeline.commit_ids[finding.step.first_after],
            trend.series.title if trend.series else "",
        )
        for timeline in timelines_in(db, None, threshold)
        for trend, finding in timeline.new_slowdowns()
    ]


def _range(db: sqlite3.Connection, commits: str) -> tuple[int, int]:
    """The ids of the first and the last commit that a name or `OLD..NEW` includes."""
    old, is_range, new = commits.partition("..")
    if not is_range:
        commit = find_commit(db, commits)
        return commit, commit
    before, last = find_commit(db, old), find_commit(db, new)
    for branch in branches_of(db, None):
        order = list(commits_of(db, branch))
        if before in order and last in order[order.index(before) + 1 :]:
            return order[order.index(before) + 1], last
    raise InputError(f"{old!r} comes before {new!r} on no branch of the history")
