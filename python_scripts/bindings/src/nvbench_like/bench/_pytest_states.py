"""The tests that use the fixture, as benchmarks and states."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pytest

from nvbench_like.bench import _engine
from nvbench_like.bench._axes import Axes, as_value, axes_of, printable
from nvbench_like.bench._report import Stored, make_report, state_ids


@dataclass
class Job:
    """One test, and what has come of it so far."""

    item: pytest.Item
    point: int
    id: str
    measured: Stored | None = None
    has_loser: bool = False
    """Then the measurement itself says that the state failed, and keeps the others' times."""
    status: str = "not_run"
    reason: str = "The run ended before this test."

    def end(self, status: str, reason: str = "") -> None:
        """A failure stays, whatever the later phases of the test do."""
        if self.status != "failed":
            self.status, self.reason = status, reason

    def result(self, likely_device: int | None) -> Stored:
        if self.measured is None:
            if self.status == "ok":
                return Stored.unmeasured("skipped", "The test timed nothing.", likely_device)
            return Stored.unmeasured(self.status, self.reason, likely_device)
        if self.status == "ok" or self.has_loser:
            return self.measured
        return Stored.unmeasured(self.status, self.reason, self.measured.device)


class Group(NamedTuple):
    """The tests of one function: a benchmark."""

    name: str
    axes: Axes
    jobs: list[Job]


def group_tests(items: Iterable[pytest.Item]) -> list[Group]:
    functions: dict[tuple[Path, str], list[pytest.Item]] = {}
    for item in items:
        if "nvbench" in getattr(item, "fixturenames", ()):
            classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
            function = "::".join([*classes, getattr(item, "originalname", item.name)])
            functions.setdefault((item.path, function), []).append(item)
    groups = []
    for (path, function), tests in functions.items():
        rivals = [other for other, named in functions if named == function and other != path]
        name, axes = f"{_shortest_tail(path, rivals)}::{function}", _axes_of(tests)
        jobs = map(Job, tests, axes.points, state_ids(name, axes))
        groups.append(Group(name, axes, list(jobs)))
    return groups


def report_of(groups: Sequence[Group]) -> _engine.Report:
    """A test that never reached its call is put on the device of its neighbours."""
    everywhere = _devices([job for group in groups for job in group.jobs])
    benchmarks = []
    for name, axes, jobs in groups:
        device = [*_devices(jobs), *everywhere, None][0]
        benchmarks.append((name, axes, {job.point: job.result(device) for job in jobs}))
    return make_report(each for each in benchmarks if each[2])


def _devices(jobs: Sequence[Job]) -> list[int | None]:
    """A GPU comes before the host."""
    devices = dict.fromkeys(job.measured.device for job in jobs if job.measured)
    return sorted(devices, key=lambda device: device is None)


def _shortest_tail(path: Path, rivals: Sequence[Path]) -> str:
    """The file's name, after as many folders as tell it from the others."""
    length = 1
    while any(other.parts[-length:] == path.parts[-length:] for other in rivals):
        length += 1
    return "/".join(path.parts[-length:])


def _axes_of(tests: Sequence[pytest.Item]) -> Axes:
    """pytest's own id stands in for parameters that have no lasting text."""
    parameters = [getattr(getattr(test, "callspec", None), "params", {}) for test in tests]
    rows = [{k: v for k, p in row.items() if (v := as_value(p)) is not None} for row in parameters]
    names = [name for name in rows[0] if all(name in row for row in rows)]
    rows = [{name: row[name] for name in names} for row in rows]
    if all(len(row) == len(names) for row in parameters) and (axes := axes_of(rows)).are_distinct:
        return axes
    ids = [{"id": printable(test.name.partition("[")[2][:-1])} for test in tests]
    axes = axes_of([row | own for row, own in zip(rows, ids, strict=True)])
    return axes if axes.are_distinct else axes_of(ids)
