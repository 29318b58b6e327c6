"""The times of one setup as a table, with a row for each series and a column for each commit."""

import math
import sqlite3
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nvbench_like.history.option_sets import OptionSets
from nvbench_like.history.rows import TIME_IS_USABLE
from nvbench_like.history.runs import StoredRun
from nvbench_like.history.series import StoredSeries
from nvbench_like.results import COLD, HOST
from nvbench_like.stats import Floats, Integers
from nvbench_like.stats.constants import SURE_RISE
from nvbench_like.stats.stalls import has_lone_slow_call
from nvbench_like.stats.steps import rerun_numbers

_POINT = np.dtype([("series", "i8"), ("time", "f8"), ("mean", "f8"), ("squared_error", "f8")])
_QUERY = f"""SELECT series_id, coalesce(typical, mean),
                    CASE WHEN mean BETWEEN 1e-30 AND 1e30 THEN mean ELSE typical END,
                    coalesce(noise * noise / count, 0)
             FROM measurements WHERE run_id = ? AND {TIME_IS_USABLE}"""


class TimeTable(NamedTuple):
    rows: list[tuple[StoredSeries, int]]
    """Each is a series, and the number of its option set."""
    positions: list[int]
    """Each column's commit on the branch. One where a time moved has a column for each run."""
    log_times: Floats
    log_means: Floats
    """The runs of a column are averaged. NaN where there is none."""
    runs: NDArray[np.int32]
    """For each time, the index in the setup's runs of one that measured it."""


def read_table(
    db: sqlite3.Connection,
    runs: Sequence[StoredRun],
    series: Mapping[int, StoredSeries],
    options: OptionSets,
) -> TimeTable:
    """Only `series` are read."""
    # A row is numbered by its series' id plus `count` times the number of its option set.
    count = db.execute("SELECT max(id) + 1 FROM series").fetchone()[0]
    is_wanted = np.zeros(count, bool)
    is_wanted[list(series)] = True
    parts = []
    for run in runs:
        points = np.fromiter(db.execute(_QUERY, (run.id,)), _POINT)
        points = points[is_wanted[points["series"]]]
        if numbers := options.numbers(run):
            sets = [
                numbers.get(series[each].key.benchmark, 0) for each in points["series"].tolist()
            ]
            points["series"] += count * np.array(sets, int)
        parts.append(points)
    sizes = [len(part) for part in parts]
    points = np.concatenate(parts)
    # One slow call raises the mean of its run, but is no lasting stall.
    is_lone = has_lone_slow_call(points["mean"], points["time"], points["squared_error"])
    points["mean"][is_lone] = points["time"][is_lone]
    keys, row_of = _numbered(points["series"])
    commits = np.repeat([run.position for run in runs], sizes)
    reruns = _reruns(row_of, commits, points["time"])
    width = int(reruns.max(initial=0)) + 1
    columns, column_of = _numbered(commits * width + reruns)
    positions = [column // width for column in columns]
    shape = len(keys), len(positions)
    cells = row_of * shape[1] + column_of
    counts = np.bincount(cells, minlength=shape[0] * shape[1])

    def averages(values: Floats) -> Floats:
        totals = np.bincount(cells, np.log(values), counts.size)
        means: Floats = np.divide(
            totals, counts, out=np.full(counts.size, np.nan), where=counts > 0
        )
        return means.reshape(shape)

    origins = np.zeros(shape, np.int32)
    origins.flat[cells] = np.repeat(np.arange(len(runs)), sizes)
    rows = [(series[key % count], key // count) for key in keys]
    table = TimeTable(rows, positions, averages(points["time"]), averages(points["mean"]), origins)
    _fill_quick_starts(db, runs, series, table)
    return table


def _reruns(rows: Integers, commits: Integers, times: Floats) -> Integers:
    """For each time, which of its commit's columns it belongs in."""
    numbers = np.zeros_like(commits)
    if rows.size and np.bincount(rows * (commits[-1] + 1) + commits).max() > 1:
        order = np.argsort(rows, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(rows[order])) + 1):
            if own.size > 2:
                numbers[own] = rerun_numbers(np.log(times[own]), commits[own])
    return numbers


def _fill_quick_starts(
    db: sqlite3.Connection,
    runs: Sequence[StoredRun],
    series: Mapping[int, StoredSeries],
    table: TimeTable,
) -> None:
    """Gives a state that `--skip-time` skipped for being quick that limit as its earlier times.

    It does so only if the state's first real time is far above the limit, which is then a step.
    """
    query = "SELECT high FROM measurements WHERE run_id = ? AND series_id = ?"
    untimed = {each.key.of_any_time(): each.id for each in series.values() if not each.key.metric}
    column_of = {position: column for column, position in enumerate(table.positions)}
    for row, (own, _) in enumerate(table.rows):
        if own.key.metric not in (COLD, HOST) or not (number := untimed.get(own.key.of_any_time())):
            continue
        first = int(np.isfinite(table.log_times[row]).argmax())
        for index, run in enumerate(runs):
            if (column := column_of.get(run.position, first)) < first:
                (limit,) = db.execute(query, (run.id, number)).fetchone() or [0]
                if limit and math.log(limit * (1 + SURE_RISE)) < table.log_times[row, first]:
                    table.log_times[row, column] = table.log_means[row, column] = math.log(limit)
                    table.runs[row, column] = index


def _numbered(values: NDArray[np.int64]) -> tuple[list[int], NDArray[np.int64]]:
    """The distinct values in order, and each value's index among them, without a sort."""
    is_present = np.bincount(values) > 0
    return np.flatnonzero(is_present).tolist(), (np.cumsum(is_present) - 1)[values]
