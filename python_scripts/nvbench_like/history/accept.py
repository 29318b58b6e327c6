"""Marks slowdowns as known, so that `check` no longer fails for them."""

import math
import sqlite3
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nvbench_like.errors import InputError
from nvbench_like.history.branches import Branch, find_commit, stored_branches
from nvbench_like.history.check import device_histories
from nvbench_like.history.database import transaction
from nvbench_like.history.incidents import (
    DeviceHistory,
    Incident,
    Trend,
    first_showing,
    incidents_of,
)
from nvbench_like.history.series import select_series, stored_series
from nvbench_like.stats import Floats
from nvbench_like.stats.constants import RECENT_RUNS


class Acceptance(NamedTuple):
    settled: int
    """How many `slower` steps it accepted."""
    left: int
    """How many remain."""
    largest: float
    """The largest change that it covers: 0.02 for 2% slower."""


class _Scope(NamedTuple):
    """What a row of `accepted` covers."""

    first_commit: int
    last_commit: int
    size: float
    """The logarithm of the largest slowdown."""


def accept(
    path: Path,
    commits: str | None,
    benchmarks: Sequence[str],
    note: str,
    threshold: float,
    up_to: float | None = None,
) -> Acceptance:
    """Accepts what a commit or a range `OLD..NEW` causes, or with None every slowdown so far.

    It covers slowdowns up to `up_to`, or else up to the largest that the history shows there now.
    """
    with transaction(path, write=True) as db:
        chosen = select_series(stored_series(db), benchmarks)
        titles = sorted({series.title for series in chosen.values()}) if benchmarks else []
        histories = list(device_histories(db, None, threshold))
        incidents = incidents_of(histories)
        wanted = chosen if benchmarks else None
        if commits is None:
            scopes = list(_new_slowdowns(incidents, wanted))
        else:
            first, last = _range(db, commits)
            size = _size_seen(incidents, first, last, wanted)
            scopes = [_Scope(first, last, size or _rise_stored(histories, first, last, wanted))]
        rows = [(s, title) for s in scopes for title in titles or _titles_seen(incidents, s)]
        rows += (row for scope in scopes for row in _seen_later(incidents, scope, wanted))
        if up_to is not None:
            rows = [(scope._replace(size=math.log1p(up_to)), title) for scope, title in rows]
        db.executemany(
            """INSERT OR REPLACE INTO accepted (first_commit, last_commit, size, benchmark, note)
               VALUES (?, ?, ?, ?, ?)""",
            [(*scope, title, note) for scope, title in sorted(rows)],
        )
        after = incidents_of(device_histories(db, None, threshold))
    before, left = (
        sum(step.judged.verdict == "slower" for each in found for step in each.steps)
        for found in (incidents, after)
    )
    return Acceptance(before - left, left, math.expm1(max((s.size for s, _ in rows), default=0)))


def _is_wanted(trend: Trend, wanted: Container[int] | None) -> bool:
    return wanted is None or (trend.series is not None and trend.series.id in wanted)


def _largest_step(incident: Incident, wanted: Container[int] | None) -> float:
    steps = [judged for _, trend, judged in incident.steps if _is_wanted(trend, wanted)]
    return max((s.step.size for s in steps if s.verdict in ("slower", "accepted")), default=0)


def _new_slowdowns(
    incidents: Sequence[Incident], wanted: Container[int] | None
) -> Iterator[_Scope]:
    for incident in incidents:
        if incident.verdict == "slower" and (size := _largest_step(incident, wanted)):
            first, last = incident.accepted_range()
            yield _Scope(incident.branch.commits[first].id, incident.branch.commits[last].id, size)


def _titles_seen(incidents: Sequence[Incident], scope: _Scope) -> set[str]:
    """The benchmarks that are slower there, since a smaller step shows later and was not reviewed.

    The empty title stands for all: if the whole suite is slower, or no step shows yet.
    """
    return {
        trend.series.title if trend.series else ""
        for incident in _incidents_at(incidents, scope.first_commit, scope.last_commit)
        for _, trend, judged in incident.steps
        if judged.verdict in ("slower", "accepted")
    } or {""}


def _seen_later(
    incidents: Sequence[Incident], scope: _Scope, wanted: Container[int] | None
) -> Iterator[tuple[_Scope, str]]:
    """For each step of the accepted incidents whose series first ran again after those commits."""
    for incident in incidents:
        span = _span(incident.branch, scope.first_commit, scope.last_commit)
        for history, trend, judged in incident.steps if incident.likeliest in span else ():
            first = first_showing(judged.step, trend.log_times, history.positions)
            if trend.series and _is_wanted(trend, wanted) and first > span[-1]:
                commit = incident.branch.commits[first].id
                yield _Scope(commit, commit, judged.step.size), trend.series.title


def _span(branch: Branch, first: int, last: int) -> range:
    """The positions from one commit to another. Empty on a branch that lacks either."""
    positions = branch.positions()
    return range(positions.get(first, len(positions)), positions.get(last, -1) + 1)


def _size_seen(
    incidents: Sequence[Incident], first: int, last: int, wanted: Container[int] | None
) -> float:
    """The largest slowdown among the incidents at these commits."""
    return max((_largest_step(i, wanted) for i in _incidents_at(incidents, first, last)), default=0)


def _incidents_at(incidents: Sequence[Incident], first: int, last: int) -> list[Incident]:
    return [
        incident
        for incident in incidents
        if (span := _span(incident.branch, first, last))
        and span[0] <= incident.first_after
        and span[-1] > min(incident.last_before, incident.first_after - 1)
    ]


def _rise_stored(
    histories: Sequence[DeviceHistory], first: int, last: int, wanted: Container[int] | None
) -> float:
    """The largest rise of a stored time over these commits, which may be too new to be a step."""
    largest = 0.0
    for history in histories:
        span = _span(history.branch, first, last)
        if not span:
            continue
        begin, end = np.searchsorted(history.positions, [span[0], span[-1]])
        for trend in history.trends:
            sides = trend.log_times[:begin], trend.log_times[end:]
            before, after = (side[np.isfinite(side)] for side in sides)
            if before.size and after.size and _is_wanted(trend, wanted):
                largest = max(largest, float(after[0] - _level(before)))
    return largest


def _level(times: Floats) -> float:
    """A rise that the newest of them has already is not the next commit's."""
    return max(float(np.median(times[-RECENT_RUNS:])), float(times[-1]))


def _range(db: sqlite3.Connection, commits: str) -> tuple[int, int]:
    """The ids of the first and the last commit that a name or `OLD..NEW` includes."""
    old, is_range, new = commits.partition("..")
    if not is_range:
        commit = find_commit(db, commits)
        return commit, commit
    before, last = find_commit(db, old), find_commit(db, new)
    for branch in stored_branches(db, None):
        if len(span := _span(branch, before, last)) > 1:
            return branch.commits[span[1]].id, last
    raise InputError(f"{old!r} comes before {new!r} on no branch of the history")
