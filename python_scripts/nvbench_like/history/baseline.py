"""The earlier runs in a history against which a new run is judged."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.history.commits import branches_of, commits_of
from nvbench_like.history.database import transaction
from nvbench_like.history.namesakes import namesakes_among, stored_namesakes
from nvbench_like.history.rows import (
    HOST_ID,
    TIME_COLUMNS,
    SeriesKey,
    digest_of,
    has_times,
    rows_of,
)
from nvbench_like.history.steps import DEFAULT_THRESHOLD, last_jump
from nvbench_like.history.trends import timelines_in
from nvbench_like.repo.git import ask_git
from nvbench_like.results import Benchmark, Device, Meta, Run, State, Status, Time
from nvbench_like.results.metrics import LABELS
from nvbench_like.verdict.matching import SuiteRun

MAX_RUNS = 20


class _Stored(NamedTuple):
    """One state of one stored run."""

    key: SeriesKey
    name: str
    device_id: int
    status: Status
    times: dict[str, Time]
    series_ids: list[int]
    meta: Meta
    file: str = ""
    """The candidate's file that it belongs with, if folders are compared."""


class _Wanted(NamedTuple):
    files: Mapping[SeriesKey, str]
    """The candidates' states, each with its `_Stored.file`."""
    namesakes: set[str]


def earlier_runs(
    path: Path, candidates: Sequence[SuiteRun], branch: str | None = None
) -> list[SuiteRun]:
    """Up to `MAX_RUNS` runs, oldest first, of the code as it stood before `candidates`.

    They come from the files that share a state with a candidate, measured in the same way on the
    same model of device, on `branch` or else the longest one. Each state is there only since its
    last change, and only if the newest run of its file has it. The files of one commit form one
    run: if the candidates are folders, a folder with their file names.
    """
    by_file = all(suite_run.is_folder for suite_run in candidates)
    with transaction(path) as db:
        branch = branches_of(db, branch)[0]
        commits = _commits_before(db, branch, [run for each in candidates for run in each.runs])
        wanted = _wanted(db, candidates, by_file)
        newest_first: list[tuple[int, list[_Stored]]] = []
        for commit in reversed(commits):
            if len(newest_first) < MAX_RUNS:
                repeats = _repeats(_states_at(db, branch, commit, wanted))
                newest_first += [(commit, states) for states in reversed(repeats)]
        if not newest_first:
            on_branch = f" on branch {branch!r}" if branch else ""
            raise InputError(
                f"{path}: no earlier run{on_branch} has one of these states on the same model of "
                "device with the same method, timer and cache mode"
            )
        position = {commit: index for index, commit in enumerate(commits)}
        since = _last_changes(db, branch, position)
    return [
        _suite_run(Path(f"{path}@{commits[commit]}"), states, by_file)
        for commit, states in _still_current(newest_first[:MAX_RUNS], position, since)
    ][::-1]


def _wanted(db: sqlite3.Connection, candidates: Sequence[SuiteRun], by_file: bool) -> _Wanted:
    namesakes = stored_namesakes(db).union(*(namesakes_among(each.runs) for each in candidates))
    files = {}
    for run in (run for suite_run in candidates for run in suite_run.runs):
        for row in rows_of(run):
            key = row.series.of_any_time().owned_by(run.meta.executable, namesakes)
            files[key] = run.path.name if by_file else ""
    return _Wanted(files, namesakes)


def _still_current(
    newest_first: Sequence[tuple[int, list[_Stored]]],
    position: Mapping[int, int],
    since: Mapping[int, int],
) -> Iterator[tuple[int, list[_Stored]]]:
    """Without the states that have since gone, and those from before their last change."""
    newest = {state.file: commit for commit, states in reversed(newest_first) for state in states}
    current = {s.key for commit, states in newest_first for s in states if commit == newest[s.file]}
    for commit, states in newest_first:
        kept = [
            state
            for state in states
            if state.key in current
            and (
                commit == newest[state.file]
                or all(since[series] <= position[commit] for series in state.series_ids)
            )
        ]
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
) -> Iterator[_Stored]:
    query = """SELECT id, executable, tool, method, cpu FROM runs
               WHERE branch = ? AND commit_id = ? ORDER BY id"""
    columns = ", ".join([*TIME_COLUMNS, *SeriesKey._fields])
    for run_id, executable, tool, method, cpu in db.execute(query, (branch, commit)).fetchall():
        meta = Meta(tool, method=method, cpu=cpu)
        states: dict[tuple[SeriesKey, int], _Stored] = {}
        for series_id, name, device_id, status, *rest in db.execute(
            f"""SELECT id, state, device_id, status, {columns}
                FROM measurements JOIN series ON series_id = id WHERE run_id = ?""",
            (run_id,),
        ):
            time, series = Time(*rest[: len(TIME_COLUMNS)]), SeriesKey(*rest[len(TIME_COLUMNS) :])
            key = series.of_any_time().owned_by(executable, wanted.namesakes)
            state = _Stored(key, name, device_id, status, {}, [], meta)
            state = states.setdefault((key, device_id), state)
            state.series_ids.append(series_id)
            if series.metric:
                state.times[series.metric] = time
        if files := [wanted.files[key] for key, _ in states if key in wanted.files]:
            yield from (s._replace(file=wanted.files.get(s.key, files[0])) for s in states.values())


def _repeats(states: Iterator[_Stored]) -> list[list[_Stored]]:
    """Splits a commit's states into runs: a state that comes again belongs to the next."""
    runs: defaultdict[int, list[_Stored]] = defaultdict(list)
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
            steps = (found.step.first_after for found in trend.findings)
            start = max((column for column in steps if column < len(earlier)), default=0)
            if trend.series is None:
                shared = start
            else:
                jump = last_jump(trend.log_times[: len(earlier)])
                since[trend.series.id] = earlier[max(shared, start, jump)]
    return since


def _suite_run(path: Path, stored: Sequence[_Stored], by_file: bool) -> SuiteRun:
    files = defaultdict(list)
    for state in stored:
        files[state.file].append(state)
    return SuiteRun(path, [_run(path / file, states) for file, states in files.items()], by_file)


def _run(path: Path, stored: Sequence[_Stored]) -> Run:
    # Files from machines with different GPUs may all have used the id 0.
    places = sorted({(s.device_id, s.key.device) for s in stored if s.device_id != HOST_ID})
    ids = [device_id for device_id, _ in places]
    id_of = dict(zip(places, ids if len(set(ids)) == len(ids) else range(len(ids)), strict=True))
    benchmarks = defaultdict(list)
    for state in sorted(stored, key=lambda state: state.key.repeat):
        device = id_of.get((state.device_id, state.key.device))
        benchmarks[state.key.benchmark].append(_state(state, device))
    return Run(
        path=path,
        meta=stored[0].meta,
        devices={number: Device(number, name) for (_, name), number in id_of.items()},
        benchmarks=[Benchmark(name, (), states) for name, states in benchmarks.items()],
    )


def _state(stored: _Stored, device: int | None) -> State:
    key = stored.key
    axis_values: dict[str, Any] = json.loads(key.axis_values)
    headline_first = {metric: stored.times[metric] for metric in LABELS if metric in stored.times}
    return State(
        benchmark=key.benchmark,
        name=stored.name if device is None else f"Device={device} {stored.name}".strip(),
        device=device,
        axis_values=axis_values,
        status=stored.status,
        times=headline_first | stored.times,
        timer=key.timer,
        cache=key.cache,
        graph=bool(key.graph),
    )
