"""The stored runs, with the record of what each one measured."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict

from nvbench_like.history.branches import Branch
from nvbench_like.history.rows import TIME_IS_USABLE
from nvbench_like.history.series import stored_clashes
from nvbench_like.masking import MASK, is_secret, mask_text, quote_command
from nvbench_like.results import LAUNCH, Meta, RunRecord

_TOOLCHAIN = "driver", "toolkit", "compiler"
_NOT_IN_THE_RECORD = "files", "build", "settings", "options"
"""Code differs at every commit, and settings do not change a time. Options have their own table."""


class StoredRun(NamedTuple):
    id: int
    position: int
    """Of its commit on the branch."""
    executable: str
    record: RunRecord | None
    """None if a release that kept no record stored the run."""
    meta: Meta
    command: str = ""
    """What measures its states again, from the repository's root. Empty if `ab` cannot."""
    suite: int | None = None
    """Shared by the runs that were added together from one folder."""


class RunStore:
    """Reads stored runs, and what decides which of them are alike."""

    def __init__(self, db: sqlite3.Connection, new_clashes: Iterable[str] = ()) -> None:
        self.db = db
        self.clashes = stored_clashes(db).union(new_clashes)
        """The names of the benchmarks that several executables have."""
        rules = db.execute("SELECT name, splits FROM label_rules")
        self.label_rules = {name: bool(splits) for name, splits in rules}
        """For each name that the user gave to `history labels`, whether it keeps runs apart."""
        self._times = lru_cache(maxsize=64)(self._read_times)

    def at(self, branch: str, commit_id: int, position: int = 0) -> Iterator[StoredRun]:
        """The runs of one commit, in the order of their arrival. Each is given `position`."""
        query = """SELECT id, executable, record, command, tool, version, method, cpu, suite
                   FROM runs WHERE branch = ? AND commit_id = ? ORDER BY id"""
        rows = self.db.execute(query, (branch, commit_id))
        for number, executable, text, command, tool, version, method, cpu, suite in rows:
            record = msgspec.json.decode(text, type=RunRecord) if text else None
            facts: dict[str, Any] = {name: getattr(record, name, "") for name in _TOOLCHAIN}
            meta = Meta(tool, version=version, method=method, cpu=cpu, **facts)
            if not command and tool != "google_benchmark":
                # The first release stored only the executable's name.
                command = quote_command([f"build/{executable}"])
            yield StoredRun(number, position, executable, record, meta, command, suite)

    def by_device(self, branch: Branch) -> dict[str, list[StoredRun]]:
        """The branch's runs that measured each device, oldest first."""
        query = "SELECT device FROM run_devices WHERE run_id = ?"
        runs = defaultdict(list)
        for position, commit in enumerate(branch.commits):
            for run in self.at(branch.name, commit.id, position):
                for (device,) in self.db.execute(query, (run.id,)):
                    runs[device].append(run)
        return runs

    def options(self, run: StoredRun) -> dict[str, dict[str, str]]:
        """The values of the options, by benchmark and then by name."""
        rows = self.db.execute("SELECT benchmark, json FROM options WHERE run_id = ?", (run.id,))
        return {benchmark: json.loads(text) for benchmark, text in rows}

    def distance(self, first: StoredRun, second: StoredRun) -> float:
        """The root mean square of the log ratios of their times. Infinite if they share none."""
        old, new = self._times(first.id), self._times(second.id)
        squares = [math.log(new[series] / old[series]) ** 2 for series in old.keys() & new.keys()]
        return math.sqrt(math.fsum(squares) / len(squares)) if squares else math.inf

    def _read_times(self, run: int) -> dict[int, float]:
        """Without the costs of launches, whose noise would drown the other times."""
        query = f"""SELECT series_id, coalesce(typical, mean)
                    FROM measurements JOIN series ON series.id = series_id
                    WHERE run_id = ? AND {TIME_IS_USABLE} AND metric NOT GLOB '{LAUNCH}*'"""
        return dict(self.db.execute(query, (run,)))


def record_json(record: RunRecord) -> str:
    """What the column `record` holds."""
    facts = {k: v for k, v in asdict(record).items() if v and k not in _NOT_IN_THE_RECORD}
    return msgspec.json.encode(facts | {"labels": masked(record.labels)}).decode()


def masked(values: Mapping[str, str]) -> dict[str, str]:
    """Labels or options, without the credentials that an older executable left in them."""
    return {name: MASK if is_secret(name, v) else mask_text(v) for name, v in values.items()}
