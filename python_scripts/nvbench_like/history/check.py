"""Reads a history, and finds and judges the steps in it."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from nvbench_like.errors import InputError
from nvbench_like.history.ancestors import without_discarded
from nvbench_like.history.branches import Branch, stored_branches
from nvbench_like.history.database import transaction
from nvbench_like.history.incidents import (
    DeviceHistory,
    JudgedStep,
    StepVerdict,
    Trend,
    first_showing,
)
from nvbench_like.history.option_sets import OptionSets
from nvbench_like.history.runs import RunStore, StoredRun
from nvbench_like.history.series import StoredSeries, select_series, stored_series, variants_of
from nvbench_like.history.setups import Setups
from nvbench_like.history.time_table import read_table
from nvbench_like.history.unmeasured import unmeasured_states
from nvbench_like.results import CPU, LAUNCH, Load, RecordDifference, metric_prefix
from nvbench_like.stats import Floats, constants
from nvbench_like.stats.constants import ACCEPTED_FACTOR, ACCEPTED_SLACK, DEFAULT_THRESHOLD
from nvbench_like.stats.steps import Step, find_steps
from nvbench_like.stats.suite_trend import suite_trend


def read_history(
    path: Path,
    branch: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    benchmarks: Sequence[str] = (),
) -> list[DeviceHistory]:
    """`branch` and the patterns in `benchmarks` select a part. The default is everything."""
    with transaction(path) as db:
        histories = list(device_histories(db, branch, threshold, benchmarks))
    if not any(history.trends for history in histories):
        raise InputError(f"{path}: no state in this history has a time")
    return histories


def device_histories(
    db: sqlite3.Connection, wanted: str | None, threshold: float, benchmarks: Sequence[str] = ()
) -> Iterator[DeviceHistory]:
    store, series = RunStore(db), stored_series(db)
    chosen = select_series(series, benchmarks)
    # A processor's time follows the real time, which would then have each step twice.
    series = {n: each for n, each in series.items() if each.key.metric != CPU}
    for branch in map(without_discarded, stored_branches(db, wanted)):
        if branch.fork == len(branch.commits) - 1:
            continue  # No step shows in one commit.
        for device, runs in store.by_device(branch).items():
            own = {n: each for n, each in series.items() if each.key.device == device}
            if not (shown := {n: each for n, each in own.items() if n in chosen}):
                continue
            setups = Setups(runs, store)
            for setup in setups.all:
                finder = _StepFinder(store, branch, setup.runs, own)
                yield DeviceHistory(
                    branch,
                    device,
                    (setup.facts or ()) if setups.all[1:] else (),
                    setups.roles,
                    finder.table.positions,
                    list(finder.trends(shown, threshold, has_suite=not benchmarks)),
                    list(unmeasured_states(db, setup.runs, shown)),
                    setup.runs[-1].position,
                )


class _StepFinder:
    """For the runs of one setup."""

    def __init__(
        self,
        store: RunStore,
        branch: Branch,
        runs: Sequence[StoredRun],
        series: Mapping[int, StoredSeries],
    ) -> None:
        self._db, self._branch, self._runs = store.db, branch, runs
        self._options = OptionSets(runs, store)
        self.table = read_table(store.db, runs, series, self._options)
        positions = branch.positions()
        self._accepted = defaultdict(list)
        query = "SELECT first_commit, last_commit, benchmark, size, note FROM accepted"
        for first, last, benchmark, size, note in store.db.execute(query):
            if first in positions and last in positions:
                self._accepted[benchmark].append((positions[first], positions[last], size, note))

    def trends(self, chosen: Container[int], threshold: float, has_suite: bool) -> Iterator[Trend]:
        """All series tell how the suite moved, but only the chosen ones get a trend."""
        table = self.table
        is_launch = np.array([metric_prefix(s.key.metric) == LAUNCH for s, _ in table.rows], bool)
        suite = suite_trend(table.log_times[~is_launch], threshold)
        jitter = suite.jitter if suite else None
        if suite and has_suite:
            yield Trend(None, suite.common, self._judged(suite.steps, None))
        ways = variants_of({series for series, _ in table.rows})
        for row, (series, number) in enumerate(table.rows):
            if series.id not in chosen:
                continue
            times, means = table.log_times[row], table.log_means[row]
            values = self._options.telling_values(series.key, number)
            variant = (*ways[series.id], *values.items())
            if is_launch[row]:
                steps = _launch_steps(times, threshold)
                yield Trend(series, times, self._judged(steps, row), variant)
                continue
            steps = find_steps(times, jitter, threshold)
            yield Trend(series, times, self._judged(steps, row), variant)
            if stalls := self._judged(_steps_of_the_mean(means, times, jitter, threshold), row):
                yield Trend(series, means, stalls, variant, is_mean=True)

    def _judged(self, steps: Sequence[Step], row: int | None) -> list[JudgedStep]:
        """`row` is None for the whole suite. A fork leaves out the steps from before it began."""
        series, positions = None if row is None else self.table.rows[row][0], self.table.positions
        judged = []
        for step in (each for each in steps if positions[each.at] >= (self._branch.fork or 0)):
            before, after = (self._runs_at(at, row) for at in (step.last_before, step.first_after))
            loads = list(_load_changes(self._db, series, before[0], after[0])) if series else []
            verdict, note = self._verdict(step, series, row)
            judged.append(JudgedStep(step, verdict, note, before, after, loads))
        return judged

    def _verdict(
        self, step: Step, series: StoredSeries | None, row: int | None
    ) -> tuple[StepVerdict, str]:
        """With the note of its acceptance, if it has one."""
        if step.size < 0:
            return "faster", ""
        if step.undone:
            return "undone", ""
        # A gradual change that goes on moves this range past what was accepted, and fails again.
        begin, end = (self.table.positions[point] for point in step.widest)
        begin = min(begin + 1, end)
        if row is not None:
            begin = first_showing(step, self.table.log_times[row], self.table.positions)
        for name in (series.title, series.key.benchmark, "") if series else ("",):
            for first, last, size, note in self._accepted.get(name, ()):
                largest = math.inf if size is None else size * ACCEPTED_FACTOR + ACCEPTED_SLACK
                if first <= end and last >= begin and step.size <= largest:
                    return "accepted", note
        return "slower", ""

    def _runs_at(self, column: int, row: int | None) -> list[StoredRun]:
        if row is None:
            return [run for run in self._runs if run.position == self.table.positions[column]]
        return [self._runs[self.table.runs[row, column]]]


def _launch_steps(times: Floats, threshold: float) -> list[Step]:
    """The host's cost of a launch is noisy, so only a large step of it counts."""
    least = max(threshold, math.log1p(constants.LAUNCH_THRESHOLD))
    return [
        step
        for step in find_steps(times, None, least)
        if abs(math.exp(step.after) - math.exp(step.before)) >= constants.LAUNCH_LEAST_RISE
    ]


def _steps_of_the_mean(
    means: Floats, typical: Floats, jitter: Floats | None, threshold: float
) -> list[Step]:
    """The steps of the mean that the typical time lacks, as when some calls begin to stall."""
    excess, threshold = means - typical, max(threshold, constants.STALL_THRESHOLD)
    if not np.fmax.reduce(excess) - np.fmin.reduce(excess) >= threshold / 2:
        return []
    own = find_steps(excess, None, threshold / 2)
    return [
        step
        for step in find_steps(means, jitter, threshold)
        if any(abs(step.at - s.at) <= constants.STEP_WINDOW and step.size * s.size > 0 for s in own)
    ]


def _load_changes(
    db: sqlite3.Connection, series: StoredSeries, before: StoredRun, after: StoredRun
) -> Iterator[RecordDifference]:
    """How the declared work and the clock differ, since either moves a time by itself."""
    query = f"SELECT {', '.join(Load._fields)} FROM measurements WHERE run_id = ? AND series_id = ?"
    old, new = (db.execute(query, (run.id, series.id)).fetchone() or () for run in (before, after))
    figures = [
        ("declared elements", 1, DEFAULT_THRESHOLD),
        ("declared bytes", 1, DEFAULT_THRESHOLD),
        ("SM clock (MHz)", 1e6, constants.UNLIKE_CLOCKS),
    ]
    for (name, unit, tolerance), was, now in zip(figures, old, new, strict=False):
        if was and now and max(was, now) > (1 + tolerance) * min(was, now):
            yield RecordDifference("setting", name, f"{was / unit:,.0f}", f"{now / unit:,.0f}")
