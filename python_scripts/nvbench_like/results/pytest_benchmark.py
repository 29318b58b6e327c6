"""pytest-benchmark's JSON. A test function is a benchmark, and its parameters are the axes."""

import json
from array import array
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from nvbench_like.files import convert
from nvbench_like.results import model
from nvbench_like.results.grouping import benchmarks_of
from nvbench_like.results.metrics import REAL
from nvbench_like.results.model import Summary, Time, Value
from nvbench_like.results.summaries import typed

_NO_COMMIT = ("", "unversioned", "unknown")


class _Stats(Struct):
    """In seconds a call."""

    mean: float
    stddev: float | None = None
    median: float | None = None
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
    return model.Run(path, meta, {}, benchmarks_of(map(_state, parsed.benchmarks)))


def _state(test: _Test) -> model.State:
    stats, values = test.stats, _axis_values(test)
    has_noise = stats.stddev is not None and stats.mean > 0 and stats.rounds != 1
    noise = (stats.stddev or 0) / stats.mean if has_noise else None
    summaries = [
        Summary(name, name, typed(value, ""))
        for name, value in (test.extra_info or {}).items()
        if type(value) in (int, float, str)
    ]
    summaries.append(Summary(f"{REAL}/median", "Median", stats.median, "duration", hidden=True))
    return model.State(
        benchmark=test.fullname.removesuffix(f"[{test.param}]"),
        name=" ".join(f"{name}={value}" for name, value in values.items()),
        device=None,
        axis_values=values,
        status="ok",
        times={REAL: Time(mean=stats.mean, noise=noise, count=stats.rounds, min=stats.min)},
        summaries={summary.tag: summary for summary in summaries},
        samples=array("f", stats.data),
    )


def _axis_values(test: _Test) -> dict[str, Value]:
    """An object is saved as its `repr`, whose address changes in every run, so its id stands in."""
    values = {name: _value(param) for name, param in (test.params or {}).items()}
    objects = [name for name, value in values.items() if "UNSERIALIZABLE[" in str(value)]
    ids = (test.param or "").split("-")
    for word in (word for value in values.values() for word in str(value).split("-")):
        if word in ids and len(ids) > 1:
            ids.remove(word)
    if len(ids) != len(objects):
        ids = ["-".join(ids)] * len(objects)
    return values | dict(zip(objects, ids, strict=True))


def _value(param: object) -> Value:
    if isinstance(param, bool) or param is None:
        return str(param)
    if isinstance(param, int | float | str):
        return typed(param, "")
    return json.dumps(param, ensure_ascii=False, sort_keys=True)
