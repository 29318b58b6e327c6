"""pytest-benchmark's JSON. A test function is a benchmark, and its parameters are the axes."""

import re
from array import array
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from msgspec import Struct, field

from nvbench_like.files import convert
from nvbench_like.results import model
from nvbench_like.results.grouping import benchmarks_of
from nvbench_like.results.metrics import HOST
from nvbench_like.results.model import Summary, Time, Value
from nvbench_like.results.pytest_names import Case, axis_rows, benchmark_names, other_names
from nvbench_like.results.summaries import typed
from nvbench_like.results.tags import PYTEST_TEST

_NO_COMMIT = ("", "unversioned", "unknown")
_OBJECT = re.compile(r"UNSERIALIZABLE\[(.*)\]", re.DOTALL)
_NAMED = re.compile(
    r"<\w+\.(\w+): .*>"  # An enum.
    r"|<(?:class '|function |built-in function |ufunc ')(?:[\w<>]+\.)*(\w+)(?:'| at 0x\w+|)>"
    r"|dtype\('(\w+)'\)|(torch\.\w+)"
)
"""The `repr` of an object that the fixture calls by its name."""


class _SavedObject:
    """A parameter of which the file has only the `repr`."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


class _Stats(Struct):
    """In seconds a call."""

    mean: float
    stddev: float | None = None
    median: float | None = None
    q1: float | None = None
    q3: float | None = None
    min: float | None = None
    rounds: int | None = None
    data: list[float] = []


class _Test(Struct):
    fullname: str
    stats: _Stats
    params: dict[str, Any] | None = None
    param: str | None = None
    """The ids of `params`, joined by dashes."""
    extra_info: dict[str, Any] | None = None


class _Processor(Struct):
    brand_raw: str = ""
    brand: str = ""


class _Machine(Struct):
    cpu: _Processor = field(default_factory=_Processor)
    python_implementation: str = ""
    python_version: str = ""


class _Commit(Struct):
    id: str = ""


class _Document(Struct):
    machine_info: _Machine
    benchmarks: list[_Test]
    commit_info: _Commit = field(default_factory=_Commit)
    datetime: str = ""
    version: str = ""


def parse(document: Mapping[str, Any], path: Path) -> model.Run:
    parsed = convert(document, _Document, path)
    machine, commit = parsed.machine_info, parsed.commit_info.id
    meta = model.Meta(
        "pytest_benchmark",
        version=parsed.version,
        time=parsed.datetime,
        compiler=f"{machine.python_implementation} {machine.python_version}".strip(),
        cpu=machine.cpu.brand_raw or machine.cpu.brand,
        labels={} if commit in _NO_COMMIT else {"commit": commit},
    )
    return model.Run(path, meta, {}, benchmarks_of(_states(parsed.benchmarks)))


def _states(tests: list[_Test]) -> Iterator[model.State]:
    functions: dict[tuple[PurePath, str], list[_Test]] = {}
    for test in tests:
        path, _, function = test.fullname.removesuffix(f"[{test.param}]").partition("::")
        functions.setdefault((PurePath(path), function), []).append(test)
    for name, ((file, _), own) in zip(benchmark_names(functions), functions.items(), strict=True):
        cases = [Case(test.param or "", _restored(test.params or {})) for test in own]
        for test, row, names in zip(own, axis_rows(cases), other_names(cases), strict=True):
            origin = Summary(PYTEST_TEST, PYTEST_TEST, str(file), hidden=True, data=names)
            yield _state(test, name, row, origin)


def _state(test: _Test, benchmark: str, values: dict[str, Value], origin: Summary) -> model.State:
    stats = test.stats
    has_noise = stats.stddev is not None and stats.mean > 0 and stats.rounds != 1
    noise = (stats.stddev or 0) / stats.mean if has_noise else None
    summaries = [
        Summary(name, name, typed(value, ""))
        for name, value in (test.extra_info or {}).items()
        if type(value) in (int, float, str)
    ]
    for name, value in ("Median", stats.median), ("Q1", stats.q1), ("Q3", stats.q3):
        summaries.append(Summary(f"{HOST}/{name.lower()}", name, value, "duration", hidden=True))
    return model.State(
        benchmark=benchmark,
        name=" ".join(f"{name}={value}" for name, value in values.items()),
        device=None,
        axis_values=values,
        status="ok",
        times={HOST: Time(mean=stats.mean, noise=noise, count=stats.rounds, min=stats.min)},
        summaries={summary.tag: summary for summary in [*summaries, origin]},
        samples=array("f", stats.data),
    )


def _restored(saved: Any) -> Any:
    """A parameter, as near to what the test was given as the file allows."""
    if isinstance(saved, dict):
        return {key: _restored(item) for key, item in saved.items()}
    if isinstance(saved, list):
        return [_restored(item) for item in saved]
    if not (isinstance(saved, str) and (text := _OBJECT.fullmatch(saved))):
        return saved
    named = _NAMED.fullmatch(text[1])
    return next(filter(None, named.groups())) if named else _SavedObject(text[1])
