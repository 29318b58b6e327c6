"""The earlier runs in a history against which a new run is judged."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from nvbench_like.errors import InputError
from nvbench_like.history.ancestors import branch_before, without_reverted
from nvbench_like.history.branches import Branch
from nvbench_like.history.database import transaction
from nvbench_like.history.rows import HOST, HOST_ID, rows_of
from nvbench_like.history.series import SeriesKey
from nvbench_like.history.state_reader import (
    EarlierRun,
    StateReader,
    StoredState,
    state_of,
    trouble_of,
)
from nvbench_like.results import (
    Benchmark,
    Device,
    Gpu,
    Load,
    Meta,
    RecordDifference,
    Run,
    RunRecord,
    compare_records,
)
from nvbench_like.results.metrics import LABELS
from nvbench_like.stats.constants import DEFAULT_THRESHOLD
from nvbench_like.verdict import SuiteRun


def earlier_runs(
    path: Path, candidates: Sequence[SuiteRun], branch: str | None = None
) -> list[SuiteRun]:
    """Up to `HISTORY_RUNS` runs, oldest first, of the code as it stood before `candidates`.

    They come from the files that share a state with a candidate, measured in the same way and in
    the same setup. A state is there only if a candidate or the newest run of its file has it. The
    files of one commit form one run: if the candidates are folders, a folder with their file names.
    """
    # Files that measure one state in two configurations each need a baseline of their own.
    apart = _files_that_repeat(candidates)
    runs = _earlier_runs(path, _only(candidates, lambda file: file not in apart), branch)
    for name in apart:
        own = _only(_earlier_runs(path, _only(candidates, name.__eq__), branch), name.__eq__)
        runs = [replace(each, runs=[]) for each in own[: -len(runs)]] + runs
        for place, each in enumerate(own, len(runs) - len(own)):
            moved = (replace(run, path=runs[place].path / name) for run in each.runs)
            runs[place] = replace(runs[place], runs=[*runs[place].runs, *moved])
    return runs


def _files_that_repeat(candidates: Sequence[SuiteRun]) -> list[str]:
    """Those of a folder that have a state of an earlier file's, from the same executable."""
    owners: dict[object, str] = {}
    repeating = set()
    for each in candidates if all(each.is_folder for each in candidates) else ():
        for run in each.runs:
            file = str(each.place_of(run))
            keys = ((run.meta.executable, row.series.of_any_time()) for row in rows_of(run))
            if {owners.setdefault(key, file) for key in keys} - {file}:
                repeating.add(file)
    return sorted(repeating)


def _only(suite_runs: Sequence[SuiteRun], is_wanted: Callable[[str], bool]) -> list[SuiteRun]:
    return [
        replace(each, runs=[run for run in each.runs if is_wanted(str(each.place_of(run)))])
        for each in suite_runs
    ]


def _earlier_runs(path: Path, candidates: Sequence[SuiteRun], branch: str | None) -> list[SuiteRun]:
    by_file = all(suite_run.is_folder for suite_run in candidates)
    with transaction(path) as db:
        before = branch_before(db, branch, [run for each in candidates for run in each.runs])
        before = without_reverted(before)
        reader = StateReader(db, before, candidates, by_file)
        newest_first = reader.newest_runs(before.commits)
        newest_first += _older_runs(db, reader, before, newest_first)
    found = {stored.key for _, states in newest_first for stored in states}
    incomparable = list(_incomparable(reader, (key for key in reader.files if key not in found)))
    if not newest_first:
        _refuse_unless_new_processor(path, before, incomparable)
    # A state that the candidate measures in another way is not also missing in the stored way.
    apart = {stored.key.of_any_way() for stored in incomparable}
    runs = [
        (Path(f"{path}@{commit.name}"), commit.short_name, kept)
        for commit, states in _still_current(reader, newest_first)
        if (kept := [s for s in states if s.key in reader.files or s.key.of_any_way() not in apart])
    ] or [(path, "", [])]
    runs[0][2].extend(incomparable)
    return [
        SuiteRun(name, _files(name, states), by_file, True, before.name, commit)
        for name, commit, states in reversed(runs)
    ]


def _older_runs(
    db: sqlite3.Connection, reader: StateReader, branch: Branch, recent: Sequence[EarlierRun]
) -> list[EarlierRun]:
    """Looks further back for the candidates' states that have no time in the recent runs."""
    timed = {stored.key for _, states in recent for stored in states if stored.state.times}
    if not (lacking := reader.files.keys() - timed):
        return []
    names = {(key.benchmark, key.axis_values) for key in lacking}
    ids = [
        n
        for n, (*_, k) in reader.series.items()
        if k.metric and (k.benchmark, k.axis_values) in names
    ]
    query = f"""SELECT commit_id FROM runs WHERE branch = ? AND EXISTS (
                    SELECT 1 FROM measurements
                    WHERE run_id = runs.id AND series_id IN ({", ".join(map(str, ids))}))"""
    older = {row[0] for row in db.execute(query, (branch.name,))} - {c.id for c, _ in recent}
    runs = reader.newest_runs([commit for commit in branch.commits if commit.id in older])
    return [(commit, [s for s in states if s.key in lacking]) for commit, states in runs]


def _still_current(reader: StateReader, newest_first: Sequence[EarlierRun]) -> Iterator[EarlierRun]:
    """Leaves out what the branch itself has since changed, which is not the candidate's doing.

    - A state that both the newest run and the candidate lack.
    - The times from before a state's declared work changed.
    - The times from before a state's failure, skip or void time, if the candidate has it too.
    - The records of all runs but the newest, so that an old change of driver gives no warning.
    """
    newest = {s.file: commit for commit, states in reversed(newest_first) for s in states}
    current = {s.key for commit, states in newest_first for s in states if commit is newest[s.file]}
    # A state that had no trouble in one run of the newest commit has none there.
    newest_troubles: dict[tuple[SeriesKey, int | None], str] = {
        (s.key, s.state.device): ""
        for commit, states in newest_first
        for s in states
        if commit is newest[s.file] and not trouble_of(s.state)
    }
    loads: dict[SeriesKey, Load | None] = {}
    bare = {tool: Meta(tool) for tool in {s.meta.tool for _, run in newest_first for s in run}}
    for commit, states in newest_first:
        kept = []
        for stored in states:
            key, state, meta, file = stored
            trouble = trouble_of(state)
            newest_trouble = newest_troubles.setdefault((key, state.device), trouble)
            is_from_before = trouble != newest_trouble and (key, newest_trouble) in reader.troubles
            is_outdated = state.times and (
                is_from_before or _is_other_work(state.load, loads.setdefault(key, state.load))
            )
            if (key in current or key in reader.files) and not is_outdated:
                is_newest = commit is newest[file]
                kept.append(stored if is_newest else stored._replace(meta=bare[meta.tool]))
        if kept:
            yield commit, kept


def _is_other_work(load: Load | None, newest: Load | None) -> bool:
    pairs = (
        [(load.elements, newest.elements), (load.bytes, newest.bytes)] if load and newest else []
    )
    return any(a and b and not math.isclose(a, b, rel_tol=DEFAULT_THRESHOLD) for a, b in pairs)


def _incomparable(reader: StateReader, keys: Iterable[SeriesKey]) -> Iterator[StoredState]:
    """Of the states without a baseline, those stored from another device, setup or way to measure.

    They are not new, so each stands in the baseline with what differs, and with no time.
    """
    others = defaultdict(list)
    for series in reversed(reader.series.values()):
        if series.key.metric:
            others[series.key.of_any_way()].append(series)
    meta = Meta("nvbench_like")
    for key in keys:
        for other in others[key.of_any_way()]:
            if difference := reader.differences.get(key) or _difference(other.key, key):
                device = HOST_ID if key.device.startswith(HOST) else 0
                state = state_of(
                    key, other.state, device, status="not_run", incomparable=difference
                )
                yield StoredState(key, state, meta, reader.files[key])
                break


def _difference(stored: SeriesKey, wanted: SeriesKey) -> RecordDifference | None:
    def as_record(key: SeriesKey) -> RunRecord:
        settings = {"timer": key.timer, "cache": key.cache, "graph": str(bool(key.graph))}
        record = RunRecord(method=key.method or "none", settings={key.benchmark: settings})
        if wanted.device.startswith(HOST) and stored.device.startswith(HOST):
            return replace(record, cpu=key.device)
        return replace(record, gpus=[Gpu(key.device)])

    differences = compare_records(as_record(stored), as_record(wanted)).differences
    return differences[0]._replace(benchmarks=()) if differences else None


def _refuse_unless_new_processor(
    path: Path, branch: Branch, incomparable: Sequence[StoredState]
) -> None:
    """Nothing can be compared. That is an error, unless a hosted pool brought another processor."""
    differences = [each.state.incomparable for each in incomparable if each.state.incomparable]
    if any(difference.kind == "cpu" for difference in differences):
        return
    on_branch = f" on branch {branch.name!r}" if branch.name else ""
    message = f"{path}: no earlier run{on_branch} has one of these states, measured alike"
    if differences:
        kind, name, stored, own, *_ = differences[0]
        message += f"; {name or kind} is {stored or 'unset'} there, and {own or 'unset'} here"
        if kind in ("label", "option"):
            message += f". If that does not matter, run `history labels --ignore {name}`"
    raise InputError(message)


def _files(path: Path, stored: Sequence[StoredState]) -> list[Run]:
    files = defaultdict(list)
    for each in stored:
        files[each.file].append(each)
    return [_run(path / file, states) for file, states in files.items()]


def _run(path: Path, stored: Sequence[StoredState]) -> Run:
    # Files from machines with different GPUs may all have used the id 0. Then the ids are new.
    gpus = sorted({(s.state.device, s.key.device) for s in stored if s.state.device is not None})
    ids = [device_id for device_id, _ in gpus]
    id_of: dict[tuple[int | None, str], int]
    id_of = dict(zip(gpus, ids if len(set(ids)) == len(ids) else range(len(ids)), strict=True))
    benchmarks = defaultdict(list)
    for key, state, *_ in sorted(stored, key=lambda each: each.key.repeat):
        device = id_of.get((state.device, key.device))
        name = state.name if device is None else f"Device={device} {state.name}".strip()
        headline_first = {metric: state.times[metric] for metric in LABELS if metric in state.times}
        times = {**headline_first, **state.times}
        benchmarks[key.benchmark].append(replace(state, name=name, device=device, times=times))
    return Run(
        path=path,
        meta=stored[0].meta,
        devices={number: Device(number, name) for (_, name), number in id_of.items()},
        benchmarks=[Benchmark(name, (), states) for name, states in benchmarks.items()],
    ).with_record()
