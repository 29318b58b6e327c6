"""Google Benchmark's JSON. The repetitions of one name become the samples of one state."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from nvbench_like.files import convert
from nvbench_like.results import model
from nvbench_like.results.metrics import REAL
from nvbench_like.results.model import Summary, Time, Value

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_AGGREGATES = ("mean", "median", "stddev", "cv", "BigO", "RMS")
_HINTS = {"bytes_per_second": "byte_rate", "items_per_second": "item_rate"}
_BOOKKEEPING = {"family_index", "per_family_instance_index", "repetition_index", "threads"}


class _Row(Struct):
    """A row's own keys. Any other number in it is a counter."""

    name: str
    run_name: str | None = None
    run_type: str | None = None
    aggregate_name: str | None = None
    repetitions: int | None = None
    iterations: float | None = None
    real_time: float | None = None
    cpu_time: float | None = None
    time_unit: Literal["ns", "us", "ms", "s"] = "ns"
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""

    @property
    def seconds(self) -> float | None:
        return None if self.real_time is None else self.real_time * _SECONDS[self.time_unit]


class _Context(Struct):
    date: str = ""
    executable: str = ""
    library_version: str = ""


class _Document(Struct):
    context: _Context
    benchmarks: list[_Row] | None


class _Group(Struct):
    """All rows of one name."""

    repetitions: list[_Row] = []
    aggregates: dict[str, _Row] = {}
    counters: dict[str, list[float]] = {}


def parse(document: Mapping[str, Any], path: Path) -> model.Run:
    parsed = convert(document, _Document, path)
    families: dict[str, list[model.State]] = {}
    for name, group in _groups(parsed.benchmarks or [], document["benchmarks"] or []).items():
        state = _state(name, group)
        families.setdefault(state.benchmark, []).append(state)
    context = parsed.context
    argv = [context.executable] if context.executable else []
    return model.Run(
        path=path,
        meta=model.Meta("google_benchmark", argv, context.library_version, context.date),
        devices={},
        benchmarks=[model.Benchmark(name, _axes(s), s) for name, s in families.items()],
    )


def _groups(rows: Sequence[_Row], entries: Sequence[Mapping[str, Any]]) -> dict[str, _Group]:
    names = {row.name for row in rows}
    groups: dict[str, _Group] = {}
    for row, entry in zip(rows, entries, strict=True):
        name, aggregate = _split_aggregate(row, names)
        if aggregate in ("BigO", "RMS"):
            continue
        group = groups.setdefault(name, _Group())
        if aggregate:
            group.aggregates[aggregate] = row
        else:
            group.repetitions.append(row)
        if not aggregate or (aggregate == "mean" and not group.repetitions):
            for key, value in entry.items():
                is_counter = key not in _Row.__struct_fields__ and key not in _BOOKKEEPING
                if is_counter and type(value) in (int, float) and abs(value) < 1e300:
                    group.counters.setdefault(key, []).append(value)
    return groups


def _split_aggregate(row: _Row, names: set[str]) -> tuple[str, str]:
    """The name that a row belongs to, and which aggregate it is, if any."""
    base, _, suffix = row.name.rpartition("_")
    if row.run_type is not None:
        if row.run_type == "aggregate":
            return row.run_name or base, row.aggregate_name or suffix
        return row.name, ""
    # Old files have only the suffix. A lone `BM_mean` is a benchmark of that name.
    has_company = base in names or f"{base}_stddev" in names or suffix in ("BigO", "RMS")
    return (base, suffix) if suffix in _AGGREGATES and has_company else (row.name, "")


def _state(name: str, group: _Group) -> model.State:
    family, *arguments = name.split("/")
    samples = [row.seconds for row in group.repetitions if row.seconds is not None]
    time = _time_of_samples(samples) if samples else _time_of_aggregates(group.aggregates)
    status: model.Status = "ok"
    reason = ""
    if failed := next((row for row in group.repetitions if row.error_occurred), None):
        status, reason = "failed", failed.error_message
    elif skipped := next((row for row in group.repetitions if row.skipped), None):
        status, reason = "skipped", skipped.skip_message
    elif time is None:
        status, reason = "skipped", "no real_time"
    return model.State(
        benchmark=family,
        name=name,
        device=None,
        axis_values=_axis_values(arguments),
        status=status,
        reason=reason,
        times={REAL: time} if time and status == "ok" else {},
        summaries={
            tag: Summary(tag, tag, sum(values) / len(values), _HINTS.get(tag, ""))
            for tag, values in group.counters.items()
        },
        samples=samples if status == "ok" else (),
    )


def _time_of_samples(samples: Sequence[float]) -> Time:
    count = len(samples)
    mean = sum(samples) / count
    if count < 2 or not mean > 0:
        return Time(mean=mean, count=count)
    stdev = math.hypot(*(sample - mean for sample in samples)) / math.sqrt(count - 1)
    return Time(mean=mean, noise=stdev / mean, count=count)


def _time_of_aggregates(aggregates: Mapping[str, _Row]) -> Time | None:
    row = aggregates.get("mean")
    if row is None or row.seconds is None:
        return None
    stdev = aggregates["stddev"].seconds if "stddev" in aggregates else None
    noise = stdev / row.seconds if stdev is not None and row.seconds > 0 else None
    return Time(mean=row.seconds, noise=noise, count=row.repetitions)


def _axis_values(arguments: Sequence[str]) -> dict[str, Value]:
    """`8/threads:2` has the values `arg0=8` and `threads=2`."""
    values: dict[str, Value] = {}
    for position, argument in enumerate(arguments):
        name, _, text = argument.partition(":")
        if not text or text.startswith(":") or name in values:
            name, text = f"arg{position}", argument
        is_integer = text.removeprefix("-").isdecimal() and len(text) < 20
        values[name] = int(text) if is_integer else text
    return values


def _axes(states: Sequence[model.State]) -> list[model.Axis]:
    values: dict[str, dict[Value, None]] = {}
    for state in states:
        for name, value in state.axis_values.items():
            values.setdefault(name, {})[value] = None
    return [
        model.Axis(
            name, "int64" if all(isinstance(v, int) for v in seen) else "string", False, list(seen)
        )
        for name, seen in values.items()
    ]
