"""The benchmarks being tuned: their axes, and the requests that measure one configuration."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from nvbench_like.ab.executable import DEVICE_FLAGS, STOPPING_FLAGS
from nvbench_like.errors import InputError
from nvbench_like.programs.server import Document
from nvbench_like.results import Benchmark, parse_run
from nvbench_like.tune.model import Settings
from nvbench_like.tune.request import Request
from nvbench_like.tune.space import Parameter
from nvbench_like.tune.sweep import having_axes

_COMPILE_TIME = "{ct}"
_SAMPLING = ("--stopping-criterion", "precision", "--max-time", "0.05")
_GLANCE = ("--stopping-criterion", "precision", "--max-time", "0", "--min-samples", "3")


class TunedBenchmarks(Struct, frozen=True):
    indices: Sequence[int]
    axes: Sequence[str]
    """Those that are searched."""
    given: frozenset[str]
    """The flags in the user's command, which ours never override."""

    def request(self, settings: Settings, more: Sequence[str]) -> list[str]:
        """For the states that have the axis values `settings`, followed by the flags `more`."""
        own = [*axis_flags(settings), *more]
        return [word for index in self.indices for word in ("-b", str(index), *own)]

    def values(self, configuration: Settings) -> Settings:
        """Without the macros."""
        return {name: configuration[name] for name in self.axes}

    def measuring_flags(self, at_a_glance: bool, deadline: float | None, gpus: int) -> list[str]:
        flags = ["--no-batch"]
        if at_a_glance or not self.given & STOPPING_FLAGS:
            flags += _GLANCE if at_a_glance else _SAMPLING
        if deadline:
            flags += ["--deadline", f"{deadline:.0f}"]
        return [*flags, "-d", "0"] if gpus > 1 and not self.given & DEVICE_FLAGS else flags


class Description(NamedTuple):
    tuned: TunedBenchmarks
    parameters: Sequence[Parameter]
    groups: Sequence[Settings]
    """Each has a winner of its own."""
    type_macros: Settings
    """For CCCL: `TUNE_T`, where the command selects one value of the axis `T{ct}`."""


def axis_flags(settings: Settings) -> list[str]:
    return [word for name, value in settings.items() for word in ("-a", f"{name}={value}")]


def flags_in(command: Sequence[str]) -> frozenset[str]:
    return frozenset(word.partition("=")[0] for word in command[1:] if word.startswith("-"))


def describe(greeting: Document, request: Request) -> Description:
    """Values are those of the first benchmark that has the axes."""
    over, per = request.over, request.per
    for entry in greeting["benchmarks"] or ():
        _deselect_whole_rows(entry)
    benchmarks = parse_run(greeting, Path("the command")).benchmarks
    chosen = list(range(len(benchmarks)))
    if not chosen:
        raise InputError("the command has no benchmark")
    axes = [dict.fromkeys(axis.name for axis in benchmark.axes) for benchmark in benchmarks]
    if per is None:
        shared = (name for name in axes[0] if all(name in own for own in axes))
        per = [name for name in shared if name.endswith(_COMPILE_TIME) and name not in over]
    if over or not request.macros:
        having_axes(axes, over, "the command")
    if over or per:
        chosen = having_axes(axes, [*over, *per], "the command")
    first, raw = benchmarks[chosen[0]], greeting["benchmarks"][chosen[0]]
    parameters = _parameters(first, raw.get("zips") or (), over)
    searched = [name for parameter in parameters for name in parameter.names]
    for name in set(per) & set(searched):
        raise InputError(f"--per {name}: that axis is searched, or zipped with one that is")
    return Description(
        TunedBenchmarks(chosen, searched, flags_in(request.command)),
        parameters,
        _groups(_parameters(first, raw.get("zips") or (), per), per),
        _type_macros(raw),
    )


def _deselect_whole_rows(benchmark: Document) -> None:
    """`-a` on a zipped axis marks only that axis's values, though it drops their whole rows."""
    for names in benchmark.get("zips") or ():
        columns = (axis["values"] for axis in benchmark["axes"] if axis["name"] in names)
        for row in zip(*columns, strict=True):
            is_active = all(value.get("is_active", True) for value in row)
            for value in row:
                value["is_active"] = is_active


def _parameters(
    benchmark: Benchmark, zips: Sequence[Sequence[str]], names: Sequence[str]
) -> list[Parameter]:
    """An axis brings along those that are zipped with it."""
    values = {axis.name: axis.values for axis in benchmark.axes}
    bundles = (next((tuple(each) for each in zips if name in each), (name,)) for name in names)
    return [
        Parameter(bundle, zip(*(values[name] for name in bundle), strict=True))
        for bundle in dict.fromkeys(bundles)
    ]


def _groups(parameters: Sequence[Parameter], per: Sequence[str]) -> list[Settings]:
    names = [name for parameter in parameters for name in parameter.names]
    combinations = itertools.product(*(parameter.declared for parameter in parameters))
    rows = (dict(zip(names, itertools.chain(*each), strict=True)) for each in combinations)
    distinct = dict.fromkeys(tuple(row[name] for name in per) for row in rows)
    return [dict(zip(per, values, strict=True)) for values in distinct]


def _type_macros(benchmark: Document) -> Settings:
    macros = {}
    for axis in benchmark.get("axes") or ():
        active = [value for value in axis["values"] if value.get("is_active", True)]
        if axis["name"].endswith(_COMPILE_TIME) and len(active) == 1:
            name = f"TUNE_{axis['name'].removesuffix(_COMPILE_TIME)}"
            macros[name] = active[0].get("description") or active[0]["input_string"]
    return macros
