"""The history file: its schema, and transactions on it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from nvbench_like.errors import InputError
from nvbench_like.screen import tell

APPLICATION_ID = int.from_bytes(b"NVBL", "big")
_PATIENCE_SECONDS = 600
_DEAF_SECONDS = 0.25
"""How long SQLite itself waits for a lock, during which Ctrl-C has no effect."""

MIGRATIONS: list[list[str]] = [
    [
        # `id` is the order of arrival. `git_depth` counts ancestors; a shallow clone has none.
        """CREATE TABLE commits (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, git_time INTEGER, git_depth INTEGER)
        """,
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY, branch TEXT NOT NULL,
            commit_id INTEGER NOT NULL REFERENCES commits, digest TEXT NOT NULL,
            executable TEXT NOT NULL, tool TEXT NOT NULL, method TEXT NOT NULL, cpu TEXT NOT NULL,
            UNIQUE (branch, commit_id, digest))
        """,
        # One time of one state, measured one way. A state without a time has the metric ''.
        # `executable` is '' unless several executables have a benchmark of that name.
        """CREATE TABLE series (
            id INTEGER PRIMARY KEY, device TEXT NOT NULL, benchmark TEXT NOT NULL,
            axis_values TEXT NOT NULL, repeat INTEGER NOT NULL, metric TEXT NOT NULL,
            estimate TEXT NOT NULL, method TEXT NOT NULL, timer TEXT NOT NULL,
            cache TEXT NOT NULL, graph INTEGER NOT NULL, executable TEXT NOT NULL,
            state TEXT NOT NULL,
            UNIQUE (device, benchmark, axis_values, repeat, metric,
                    estimate, method, timer, cache, graph, executable))
        """,
        # `device_id` is -1 on the host. Times are seconds.
        """CREATE TABLE measurements (
            run_id INTEGER NOT NULL REFERENCES runs, series_id INTEGER NOT NULL REFERENCES series,
            device_id INTEGER NOT NULL, status TEXT NOT NULL,
            mean REAL, typical REAL, low REAL, high REAL, noise REAL, count INTEGER,
            PRIMARY KEY (run_id, series_id, device_id)) WITHOUT ROWID
        """,
        # Both commits are included. The benchmark '' stands for all.
        """CREATE TABLE accepted (
            first_commit INTEGER NOT NULL REFERENCES commits,
            last_commit INTEGER NOT NULL REFERENCES commits,
            benchmark TEXT NOT NULL, note TEXT NOT NULL,
            PRIMARY KEY (first_commit, last_commit, benchmark))
        """,
    ],
    [
        "ALTER TABLE commits ADD COLUMN subject TEXT NOT NULL DEFAULT ''",
        # From the repository's root, for `bisect`.
        "ALTER TABLE runs ADD COLUMN command TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE runs ADD COLUMN version TEXT NOT NULL DEFAULT ''",
        # The declared work of one launch, and hertz.
        "ALTER TABLE measurements ADD COLUMN elements REAL",
        "ALTER TABLE measurements ADD COLUMN bytes REAL",
        "ALTER TABLE measurements ADD COLUMN sm_clock REAL",
    ],
]
"""Entry N takes a file from version N to N + 1. Append; never edit a released entry."""


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path.absolute(), timeout=_DEAF_SECONDS, isolation_level=None)


@contextmanager
def transaction(
    path: Path, *, write: bool = False, create: bool = False
) -> Iterator[sqlite3.Connection]:
    """One transaction on an up-to-date schema: all of it happens, or none. Writers take turns.

    The journal is SQLite's default one, not WAL, so the history is one file that CI can cache.
    """
    if not create and not path.exists():
        raise InputError(f"{path}: there is no such history; `history add` starts one")
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        with closing(connect(path)) as db:
            when_free(db, "BEGIN IMMEDIATE" if write or create else "BEGIN", path)
            when_free(db, "SELECT count(*) FROM sqlite_master", path)  # Takes a reader's lock.
            if _version(db, path) < len(MIGRATIONS):
                # A reader that asked for the write lock now would fail at once instead of waiting.
                db.execute("ROLLBACK")
                when_free(db, "BEGIN IMMEDIATE", path)
                _migrate(db, _version(db, path))
            yield db
            when_free(db, "COMMIT", path)
    except (sqlite3.Error, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{path}: cannot use this history: {error}") from error


def when_free(db: sqlite3.Connection, statement: str, path: Path) -> None:
    start, has_told = time.monotonic(), False
    while True:
        try:
            db.execute(statement).fetchall()
            return
        except sqlite3.OperationalError as error:
            waited = time.monotonic() - start
            if "database is locked" not in str(error) or waited > _PATIENCE_SECONDS:
                raise
        if waited > 1 and not has_told:
            tell(f"waiting for another process to finish with {path}")
            has_told = True


def _version(db: sqlite3.Connection, path: Path) -> int:
    is_empty = db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] == 0
    if is_empty:
        return 0
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{path}: this SQLite file is not a history of nvbench-like")
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise InputError(
            f"{path}: this history has schema version {version}, and this release knows "
            f"only up to {len(MIGRATIONS)}; upgrade nvbench-like"
        )
    return version


def _migrate(db: sqlite3.Connection, version: int) -> None:
    for migration in MIGRATIONS[version:]:
        for statement in migration:
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
