"""The tests that use the fixture, as benchmarks and states."""

import functools
import inspect
import json
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import NamedTuple

import pytest

from nvbench_like.bench import _engine
from nvbench_like.bench._opened import is_installed, is_standard
from nvbench_like.bench._report import Axes, Stored, axes_of, make_report, state_ids
from nvbench_like.results.pytest_names import (
    Case,
    axis_rows,
    benchmark_names,
    id_rows,
    other_names,
    printable,
)
from nvbench_like.results.tags import PYTEST_TEST

_NOT_RUN = "The run ended before this test, or before its result was saved."


@dataclass
class Job:
    """One test, and what has come of it so far."""

    item: pytest.Item
    point: int
    id: str
    names: dict[str, str]
    """As `other_names` gives them."""
    measured: Stored | None = None
    has_loser: bool = False
    """Whether a candidate lost. `measured` then has the failure, and the others' times too."""
    status: str = "not_run"
    reason: str = _NOT_RUN
    fixtures: list[object] = field(default_factory=list)
    """The measuring fixtures that it has got."""
    is_guess: bool = False
    """Whether only running it can tell if it is a benchmark."""

    @property
    def is_state(self) -> bool:
        return not self.is_guess or bool(self.fixtures) or self.status == "not_run"

    def restart(self) -> None:
        self.measured, self.has_loser, self.fixtures = None, False, []
        self.status, self.reason = "not_run", _NOT_RUN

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


def group_tests(items: Iterable[pytest.Item], fixtures: Collection[str]) -> list[Group]:
    """Of the tests that name one of `fixtures`, or may ask `request` for one."""
    ways = {*fixtures, "request"} if _may_be_requested(fixtures) else set(fixtures)
    functions: dict[tuple[PurePath, str], list[pytest.Item]] = {}
    for item in items:
        if _names_any(item, ways):
            classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
            function = "::".join([*classes, getattr(item, "originalname", item.name)])
            functions.setdefault((item.path, function), []).append(item)
    groups = []
    for name, tests in zip(benchmark_names(functions), functions.values(), strict=True):
        cases = [*map(_case_of, tests)]
        axes = _axes_of(cases)
        jobs = [*map(Job, tests, axes.points, state_ids(name, axes), other_names(cases))]
        for job in jobs:
            job.is_guess = not _names_any(job.item, fixtures)
        groups.append(Group(name, axes, jobs))
    return groups


def _names_any(item: pytest.Item, fixtures: Collection[str]) -> bool:
    return any(name in fixtures for name in getattr(item, "fixturenames", ()))


def _may_be_requested(fixtures: Collection[str]) -> bool:
    """Whether the suite's own modules call `getfixturevalue`, and have such a name as a string."""
    modules = (each for name, each in sys.modules.copy().items() if "nvbench_like." not in name)
    # An ordinary look-up would load a lazy module.
    names = (inspect.getattr_static(each, "__file__", None) for each in modules)
    files = (Path(name) for name in names if isinstance(name, str) and name.endswith(".py"))
    own = (each for each in files if not (is_installed(each) or is_standard(each)))
    text = "".join(each.read_text("latin-1") for each in own if each.is_file())
    return "getfixturevalue" in text and bool(re.search(f"['\"]({'|'.join(fixtures)})['\"]", text))


def report_of(groups: Sequence[Group], crashed: Job | None = None) -> _engine.Report:
    """A test that never reached its call is put on the device of its neighbours."""
    everywhere = _devices([job for group in groups for job in group.jobs])
    benchmarks = []
    for name, axes, jobs in groups:
        device = [*_devices(jobs), *everywhere, None][0]
        crash = Stored.unmeasured("crashed", "pytest ended during this test.", device)
        results = {}
        for job in (each for each in jobs if each.is_state):
            result = crash if job is crashed else job.result(device)
            results[job.point] = _with_origin(result, printable(str(job.item.path)), **job.names)
        benchmarks.append((name, axes, results))
    return make_report(each for each in benchmarks if each[2])


@functools.cache  # Each checkpoint asks again for every test.
def _with_origin(result: Stored, path: str, **names: str) -> Stored:
    """Adds what lets a comparison find the test under another name."""
    texts = {"value": path, **names}
    data = [{"name": name, "type": "string", "value": text} for name, text in texts.items()]
    state = json.loads(result.encoded)
    origin = {"tag": PYTEST_TEST, "hide": "Not a column", "data": data}
    state["summaries"] = [*(state["summaries"] or ()), origin]
    return result._replace(encoded=json.dumps(state))


def _devices(jobs: Sequence[Job]) -> list[int | None]:
    """Those that these tests measured on. None stands for the host, and comes last."""
    devices = dict.fromkeys(job.measured.device for job in jobs if job.measured)
    return sorted(devices, key=lambda device: device is None)


def _case_of(test: pytest.Item) -> Case:
    parameters = getattr(getattr(test, "callspec", None), "params", {})
    return Case(test.name.partition("[")[2][:-1], parameters)


def _axes_of(cases: Sequence[Case]) -> Axes:
    axes = axes_of(axis_rows(cases))
    return axes if axes.are_distinct else axes_of(id_rows(cases))
