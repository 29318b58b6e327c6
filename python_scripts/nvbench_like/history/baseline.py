"""The earlier runs in a history against which a new run is judged."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.history.commits import branches_of, commits_of
from nvbench_like.history.database import transaction
from nvbench_like.history.namesakes import namesakes_among, stored_namesakes
from nvbench_like.history.rows import (
    HOST,
    HOST_ID,
    NUMBER_COLUMNS,
    PARTLY_FAILED,
    TIME_COLUMNS,
    VOID,
    SeriesKey,
    digest_of,
    has_times,
    host_name,
    rows_of,
)
from nvbench_like.history.steps import DEFAULT_THRESHOLD, has_lasted, last_jump
from nvbench_like.history.stored import Stored, suite_run_of
from nvbench_like.history.trends import timelines_in
from nvbench_like.history.unlike import stored_otherwise
from nvbench_like.repo.git import ask_git
from nvbench_like.results import FAILURES, Load, Meta, Run, Status, Time
from nvbench_like.verdict.matching import SuiteRun

MAX_RUNS = 20
_RUNS_TO_BE_BROKEN = 3


class _Wanted(NamedTuple):
    files: Mapping[SeriesKey, str]
    """The candidates' states, each with its `Stored.file`."""
    failing: set[SeriesKey]
    namesakes: set[str]
    host: str
    """What stands for the machine of Google Benchmark's runs that were stored without it."""


def earlier_runs(
    path: Path, candidates: Sequence[SuiteRun], branch: str | None = None
) -> list[SuiteRun]:
    """Up to `MAX_RUNS` runs, oldest first, of the code as it stood before `candidates`.

    They come from the files that share a state with a candidate, measured in the same way on the
    same model of device, on `branch` or else the longest one. Each state is there only since its
    last change, and only if a candidate or the newest run of its file has it. The files of one
    commit form one run: if the candidates are folders, a folder with their file names.
    """
    by_file = all(suite_run.is_folder for suite_run in candidates)
    with transaction(path) as db:
        branch = branches_of(db, branch)[0]
        commits = _commits_before(db, branch, [run for each in candidates for run in each.runs])
        wanted = _wanted(db, candidates, by_file)
        newest_first = _newest_runs(db, branch, list(commits), wanted)
        timed = {state.key for _, states in newest_first for state in states if state.times}
        if lacking := wanted.files.keys() - timed:
            older = _commits_with(db, branch, lacking) - {commit for commit, _ in newest_first}
            for commit, states in _newest_runs(
                db, branch, [c for c in commits if c in older], wanted
            ):
                newest_first.append((commit, [state for state in states if state.key in lacking]))
        found = {state.key for _, states in newest_first for state in states}
        unlike = stored_otherwise(
            db, {k: file for k, file in wanted.files.items() if k not in found}
        )
        # A pool of hosted machines brings a new processor unasked, which must not fail the job.
        if not newest_first and all(state.device_id != HOST_ID for state in unlike):
            on_branch = f" on branch {branch!r}" if branch else ""
            raise InputError(
                f"{path}: no earlier run{on_branch} has one of these states on the same model of "
                "GPU or processor with the same method, timer and cache mode"
            )
        position = {commit: index for index, commit in enumerate(commits)}
        since = _last_changes(db, branch, position)
    apart = {state.key.of_any_way() for state in unlike}
    runs = [
        (Path(f"{path}@{commits[commit]}"), kept)
        for commit, states in _still_current(newest_first, position, since, wanted)
        if (kept := [s for s in states if s.key in wanted.files or s.key.of_any_way() not in apart])
    ] or [(path, [])]
    runs[0][1].extend(unlike)
    return [suite_run_of(name, states, by_file) for name, states in reversed(runs)]


def _wanted(db: sqlite3.Connection, candidates: Sequence[SuiteRun], by_file: bool) -> _Wanted:
    namesakes = stored_namesakes(db).union(*(namesakes_among(each.runs) for each in candidates))
    files, failing = {}, set()
    for run in (run for suite_run in candidates for run in suite_run.runs):
        for row in rows_of(run):
            key = row.series.of_any_time().owned_by(run.meta.executable, namesakes)
            files[key] = run.path.name if by_file else ""
            if row.measurement[1] in FAILURES:
                failing.add(key)
    hosts = (host_name(run) for each in candidates for run in each.runs if not run.meta.method)
    return _Wanted(files, failing, namesakes, next(hosts, HOST))


def _newest_runs(
    db: sqlite3.Connection, branch: str, commits: Sequence[int], wanted: _Wanted
) -> list[tuple[int, list[Stored]]]:
    """Newest first, each with its commit."""
    runs: list[tuple[int, list[Stored]]] = []
    for commit in reversed(commits):
        if len(runs) < MAX_RUNS:
            repeats = _repeats(_states_at(db, branch, commit, wanted))
            runs += [(commit, states) for states in reversed(repeats)]
    return runs[:MAX_RUNS]


def _commits_with(db: sqlite3.Connection, branch: str, keys: Iterable[SeriesKey]) -> set[int]:
    """Those that may have a time of one of these states."""
    names = {(key.benchmark, key.axis_values) for key in keys}
    timed = db.execute("SELECT id, benchmark, axis_values FROM series WHERE metric != ''")
    ids = ", ".join(str(row[0]) for row in timed if row[1:] in names)
    query = f"""SELECT commit_id FROM runs WHERE branch = ? AND EXISTS (
                    SELECT 1 FROM measurements WHERE run_id = runs.id AND series_id IN ({ids}))"""
    return {commit for (commit,) in db.execute(query, (branch,))}


def _still_current(
    newest_first: Sequence[tuple[int, list[Stored]]],
    position: Mapping[int, int],
    since: Mapping[int, int],
    wanted: _Wanted,
) -> Iterator[tuple[int, list[Stored]]]:
    """Without the states that have since gone, and those from before their last change.

    Several failures in a row are such a change, for a candidate that fails too.
    """
    newest = {state.file: commit for commit, states in reversed(newest_first) for state in states}
    current = {s.key for commit, states in newest_first for s in states if commit == newest[s.file]}
    failed: defaultdict[SeriesKey, list[bool]] = defaultdict(list)
    for commit, states in newest_first:
        kept = []
        for state in states:
            later = failed[state.key][:_RUNS_TO_BE_BROKEN]
            is_broken = state.key in wanted.failing and sum(later) == _RUNS_TO_BE_BROKEN
            is_level = all(since[series] <= position[commit] for series in state.series_ids)
            is_current = state.key in current or state.key in wanted.files
            if is_current and (not later or is_level) and not (is_broken and state.times):
                kept.append(state)
            failed[state.key].append(state.status in FAILURES)
        if kept:
            yield commit, kept


def _commits_before(
    db: sqlite3.Connection, branch: str, candidates: Sequence[Run]
) -> dict[int, str]:
    """The branch up to the candidates' own commit, known by its label or by their results."""
    commits = commits_of(db, branch)
    labels = {run.meta.labels["commit"] for run in candidates if "commit" in run.meta.labels}
    names = labels | {known.name for label in labels if (known := ask_git(label))}
    digests = {digest_of(rows_of(run)) for run in candidates if has_times(run)}
    stored = db.execute("SELECT commit_id, digest FROM runs WHERE branch = ?", (branch,))
    same = {commit for commit, digest in stored if digest in digests}
    own = [i for i, (commit, name) in enumerate(commits.items()) if commit in same or name in names]
    return dict(list(commits.items())[: own[-1]]) if own else commits


def _states_at(
    db: sqlite3.Connection, branch: str, commit: int, wanted: _Wanted
) -> Iterator[Stored]:
    query = """SELECT id, executable, tool, version, method, cpu FROM runs
               WHERE branch = ? AND commit_id = ? ORDER BY id"""
    columns = ", ".join([*NUMBER_COLUMNS, *SeriesKey._fields])
    runs = db.execute(query, (branch, commit)).fetchall()
    for run_id, executable, tool, version, method, cpu in runs:
        meta = Meta(tool, version=version, method=method, cpu=cpu)
        states: dict[tuple[SeriesKey, int], Stored] = {}
        for series_id, name, device_id, status, *rest in db.execute(
            f"""SELECT id, state, device_id, status, {columns}
                FROM measurements JOIN series ON series_id = id WHERE run_id = ?""",
            (run_id,),
        ):
            numbers, series = rest[: len(NUMBER_COLUMNS)], SeriesKey(*rest[len(NUMBER_COLUMNS) :])
            time, load = Time(*numbers[: len(TIME_COLUMNS)]), Load(*numbers[len(TIME_COLUMNS) :])
            key = series.of_any_time().owned_by(executable, wanted.namesakes)
            if key.device == HOST and not method:
                key = key._replace(device=wanted.host)
            is_flawed = status in (VOID, PARTLY_FAILED)
            outcome: Status = "ok" if is_flawed else status
            state = Stored(key, name, device_id, outcome, {}, {}, [], meta, load)
            state = states.setdefault((key, device_id), state)
            state.series_ids.append(series_id)
            if series.metric:
                state.times[series.metric] = time
            if is_flawed:
                state.flaws[series.metric] = status
        if files := [wanted.files[key] for key, _ in states if key in wanted.files]:
            yield from (s._replace(file=wanted.files.get(s.key, files[0])) for s in states.values())


def _repeats(states: Iterator[Stored]) -> list[list[Stored]]:
    """Splits a commit's states into runs: a state that comes again belongs to the next."""
    runs: defaultdict[int, list[Stored]] = defaultdict(list)
    seen: Counter[object] = Counter()
    for state in states:
        runs[seen[state.key, state.device_id]].append(state)
        seen[state.key, state.device_id] += 1
    return list(runs.values())


def _last_changes(
    db: sqlite3.Connection, branch: str, position: dict[int, int]
) -> defaultdict[int, int]:
    """By series, the position of the first commit that is surely at its present level."""
    since: defaultdict[int, int] = defaultdict(int)
    for timeline in timelines_in(db, branch, DEFAULT_THRESHOLD):
        earlier = [position[commit] for commit in timeline.commit_ids if commit in position]
        shared = 0
        for trend in timeline.trends if earlier else ():
            points = trend.log_times[: len(earlier)]
            steps = (
                each.step.first_after for each in trend.findings if has_lasted(each.step, points)
            )
            start = max((column for column in steps if column < len(earlier)), default=0)
            if trend.series is None:
                shared = start
            else:
                jump = last_jump(points)
                first = earlier[max(shared, start, jump)]
                since[trend.series.id] = max(since[trend.series.id], first)
    return since
