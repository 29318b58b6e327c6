"""Puts runs into a history."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.history.branches import stored_name
from nvbench_like.history.database import transaction
from nvbench_like.history.origin import (
    command_of,
    fill_subjects,
    join_main_branch,
    link_parents,
    refuse_edited_tree,
    repository_root,
    resolve_branch,
    resolve_commit,
)
from nvbench_like.history.rows import VALUE_COLUMNS, MeasurementRow, digest_of, has_times, rows_of
from nvbench_like.history.runs import masked, record_json
from nvbench_like.history.series import KEY_COLUMNS, KEY_MARKS, SeriesKey, stored_clashes
from nvbench_like.repo.git import Commit, ask_git
from nvbench_like.results import Run
from nvbench_like.stats.constants import LARGE_CHANGE

_INSERT_SERIES = f"INSERT OR IGNORE INTO series ({KEY_COLUMNS}, state) VALUES ({KEY_MARKS}, ?)"
_INSERT_MEASUREMENT = f"""
    INSERT INTO measurements (run_id, series_id, device_id, status, {", ".join(VALUE_COLUMNS)})
    SELECT ?, id, ?, ?, {", ".join("?" for _ in VALUE_COLUMNS)}
    FROM series WHERE ({KEY_COLUMNS}) = ({KEY_MARKS})"""


class Added(NamedTuple):
    run: Run
    commit: Commit
    is_new: bool
    copy_of: str | None
    """Another commit of the branch that has these very times."""


def add_runs(
    path: Path, runs: Sequence[Run], commit: str | None = None, branch: str | None = None
) -> list[Added]:
    """Adds all runs or none. A run that its commit and branch already have is left as it is."""
    resolve = cache(resolve_commit)
    commits = [resolve(run.meta.labels.get("commit") if commit is None else commit) for run in runs]
    head = ask_git("HEAD")
    if commit is None and head and any(each.name == head.name for each in commits):
        refuse_edited_tree([path, *(run.path for run in runs)])
    for run in runs:
        if next(run.states(), None) is None and run.meta.tool != "nvbench_like":
            raise InputError(f"{run.path}: there is no state in this file")
    names = (run.meta.labels.get("branch", "") if branch is None else branch for run in runs)
    places = list(zip(runs, commits, map(cache(resolve_branch), names, commits), strict=True))
    root = repository_root()
    with transaction(path, create=True) as db:
        fill_subjects(db)
        (last,) = db.execute("SELECT coalesce(max(suite), 0) FROM runs").fetchone()
        folders = {run.path.parent: last + number for number, run in enumerate(runs, 1)}
        added = [_add(db, *place, root, folders[place[0].path.parent]) for place in places]
        _refuse_unlike_twins(added)
        for each in added if commit is None else ():
            if each.is_new and each.copy_of and "commit" not in each.run.meta.labels:
                raise InputError(
                    f"{each.run.path} has the very times of commit {each.copy_of[:10]}, so it is "
                    "no run of HEAD. Run the benchmark again, or give --commit"
                )
        join_main_branch(db)
        link_parents(db)
        return added


def _add(
    db: sqlite3.Connection, run: Run, commit: Commit, branch: str, root: Path | None, suite: int
) -> Added:
    rows, branch = list(rows_of(run)), stored_name(db, branch)
    db.execute(
        """INSERT INTO commits (name, git_time, git_depth, subject) VALUES (?, ?, ?, ?)
           ON CONFLICT (name) DO UPDATE SET git_time = coalesce(excluded.git_time, git_time),
                                            git_depth = coalesce(excluded.git_depth, git_depth),
                                            subject = max(excluded.subject, subject)""",
        commit,
    )
    meta, digest = run.meta, digest_of(rows)
    origin = meta.executable, meta.tool, meta.version, meta.method, meta.cpu, command_of(meta, root)
    suite = _suite_beside(db, run, commit, branch) or suite
    inserted = db.execute(
        """INSERT OR IGNORE INTO runs
           (branch, commit_id, digest, executable, tool, version, method, cpu, command, record,
            suite)
           VALUES (?, (SELECT id FROM commits WHERE name = ?), ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (branch, commit.name, digest, *origin, record_json(meta.record), suite),
    )
    if inserted.rowcount:
        _store_contents(db, inserted.lastrowid, run, rows)
        _separate_clashes(db, inserted.lastrowid)
    query = """SELECT name FROM runs JOIN commits ON commit_id = commits.id
               WHERE branch = ? AND digest = ? AND name != ? ORDER BY runs.id"""
    copy = db.execute(query, (branch, digest, commit.name)).fetchone()
    return Added(run, commit, bool(inserted.rowcount), copy[0] if copy and has_times(run) else None)


def _refuse_unlike_twins(added: Sequence[Added]) -> None:
    """Two configurations that nothing recorded tells apart would be averaged as reruns."""
    groups = defaultdict(list)
    for run, commit, *_ in added:
        record = run.meta.record
        told = record_json(record), str(record.options)
        groups[run.path.parent, commit.name, run.meta.executable, told].append(run)
    for first, *others in groups.values():
        for other in (each for each in others if each.path != first.path):
            old, new = _times(first), _times(other)
            gaps = [abs(math.log(new[key] / old[key])) for key in old.keys() & new.keys()]
            if gaps and median(gaps) > LARGE_CHANGE:
                raise InputError(
                    f"{first.path} and {other.path} have the same states, but other times. If they "
                    "are two configurations, run each with its own --label; if they are reruns, "
                    "add them one by one"
                )


def _times(run: Run) -> dict[SeriesKey, float]:
    rows = (row for row in rows_of(run) if row.series.metric == row.state.headline)
    return {row.series: own.value for row in rows if (own := row.state.estimate())}


def _suite_beside(db: sqlite3.Connection, run: Run, commit: Commit, branch: str) -> int | None:
    """The files of one folder are one suite, even if they are added one by one."""
    query = """SELECT executable, suite FROM runs JOIN commits ON commit_id = commits.id
               WHERE branch = ? AND name = ? AND executable != ? ORDER BY runs.id DESC"""
    others = db.execute(query, (branch, commit.name, run.meta.executable))
    return next((n for name, n in others if (run.path.parent / f"{name}.json").exists()), None)


def _store_contents(
    db: sqlite3.Connection, run_id: int | None, run: Run, rows: Sequence[MeasurementRow]
) -> None:
    clashes = stored_clashes(db)
    rows = [row._replace(series=row.series.owned_by(run.meta.executable, clashes)) for row in rows]
    db.executemany(_INSERT_SERIES, ((*row.series, row.name) for row in rows))
    db.executemany(_INSERT_MEASUREMENT, ((run_id, *row.stored, *row.series) for row in rows))
    devices = {(run_id, row.series.device) for row in rows}
    db.executemany("INSERT INTO run_devices VALUES (?, ?)", devices)
    options = run.meta.record.options.items()
    texts = [(run_id, name, json.dumps(masked(values))) for name, values in options if values]
    db.executemany("INSERT INTO options VALUES (?, ?, ?)", texts)


def _separate_clashes(db: sqlite3.Connection, run_id: int | None) -> None:
    """Splits by executable the series of each benchmark whose name this run makes clash."""
    db.execute(
        """CREATE TEMP TABLE shared AS SELECT * FROM series WHERE executable = '' AND benchmark IN (
               SELECT benchmark FROM runs AS own JOIN runs AS other USING (branch, commit_id)
               JOIN measurements ON run_id = other.id JOIN series ON series.id = series_id
               WHERE own.id = ? AND series.executable = ''
               GROUP BY benchmark HAVING count(DISTINCT other.executable) > 1)""",
        (run_id,),
    )
    if db.execute("SELECT 1 FROM shared").fetchall():
        _split_shared(db)
    db.execute("DROP TABLE shared")


def _split_shared(db: sqlite3.Connection) -> None:
    """Moves each measurement of a shared series to one of its run's executable."""
    owned = ", ".join(
        f"runs.{name}" if name == "executable" else f"shared.{name}" for name in SeriesKey._fields
    )
    db.execute("CREATE UNIQUE INDEX temp.shared_ids ON shared (id)")
    db.execute(
        f"""INSERT OR IGNORE INTO series ({KEY_COLUMNS}, state) SELECT {owned}, shared.state
            FROM measurements JOIN shared ON shared.id = series_id JOIN runs ON runs.id = run_id"""
    )
    db.execute(
        f"""UPDATE measurements SET series_id = (
                SELECT id FROM series WHERE ({KEY_COLUMNS}) = (
                    SELECT {owned} FROM shared, runs
                    WHERE shared.id = series_id AND runs.id = run_id))
            WHERE series_id IN (SELECT id FROM shared)"""
    )
