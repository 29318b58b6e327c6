"""Gathers the states of several files, or of a comparison, by benchmark."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from nvbench_like.results import Benchmark, Run, State, result_stem, tags
from nvbench_like.verdict import Change, Comparison, Measurement, Row
from nvbench_like.views.comparison.cells import executable_name, shown_change
from nvbench_like.views.results.dimensions import Dimension
from nvbench_like.views.results.figures import Figure, figures_of, pooled


@dataclass(frozen=True)
class GroupEntry:
    """One state, with its measurements in one file or on both sides of a comparison."""

    sides: Mapping[str, Sequence[Measurement]]
    """By `baseline` and `candidate`, or by '' outside a comparison. No side is empty."""
    row: Row | None = None
    executable: str = ""
    """The executable's name, where that must keep apart benchmarks of one name."""
    has_baseline: bool = False
    speedups: Mapping[str, Figure] = field(default_factory=dict)
    """Over the group's baseline, by `tags.speedup_tag`. They take the place of a recorded one."""

    @property
    def shown(self) -> Measurement:
        """The candidate's first run; the baseline's if it has none."""
        return list(self.sides.values())[-1][0]

    @property
    def state(self) -> State:
        return self.shown.state

    @property
    def change(self) -> Change | None:
        """The change that gave the verdict, or else that of the headline time."""
        return (shown_change(self.row) or next(iter(self.row.changes), None)) if self.row else None

    @cached_property
    def figures(self) -> dict[str, Mapping[str, Figure]]:
        """Each side's figures. If one run has only means, all show means, so that they compare."""
        states = [found.state for side in self.sides.values() for found in side]
        use_mean = any(time.typical is None for state in states for time in state.times.values())
        figures = {
            side: pooled([figures_of(found.state, use_mean) for found in measurements])
            for side, measurements in self.sides.items()
        }
        if self.has_baseline or self.speedups:
            own = {tag: figure for tag, figure in figures[""].items() if tag != tags.SPEEDUP}
            figures[""] = {**own, **self.speedups}
        return figures

    @property
    def shown_figures(self) -> Mapping[str, Figure]:
        return list(self.figures.values())[-1]

    @property
    def own_figures(self) -> Mapping[str, Figure]:
        """As `shown_figures`, but empty for a state that only the baseline has."""
        return self.figures.get("candidate" if self.row else "", {})


class Baseline(NamedTuple):
    position: int
    """Which of the group's dimensions holds the baseline."""
    label: str


@dataclass(frozen=True)
class BenchmarkGroup:
    """The entries that have one benchmark name and one set of axes."""

    name: str
    """With its executable's or file's name, if another group has that benchmark name too."""
    dimensions: Sequence[Dimension]
    entries: Sequence[GroupEntry]
    baseline: Baseline | None = None

    def state_name(self, index: int, only_varied: bool = False) -> str:
        dimensions = (d for d in self.dimensions if d.varies or not only_varied)
        return " ".join(f"{d.name}={d.labels[index]}" for d in dimensions)

    def fixed_axes(self) -> str:
        return " ".join(f"{d.name}={d.labels[0]}" for d in self.dimensions if not d.varies)

    def place_without(self, position: int, index: int) -> tuple[str, ...]:
        """What an entry shares with those that differ from it in just one dimension."""
        return tuple(d.labels[index] for at, d in enumerate(self.dimensions) if at != position)

    def title(self, index: int) -> str:
        return f"{self.name} [{self.state_name(index)}]" if self.dimensions else self.name

    def short_title(self, index: int) -> str:
        return " ".join([self.name, *(d.phrase(d.labels[index]) for d in self.dimensions)])

    def zipped_with(self, own: Dimension) -> list[int]:
        """The positions of the other axes whose values pair one to one with those of `own`."""
        return [
            position
            for position, other in enumerate(self.dimensions)
            if other is not own and own.is_axis and other.is_axis and own.moves_with(other)
        ]

    def devices(self) -> list[str]:
        return list(dict.fromkeys(_device_name(entry) for entry in self.entries))


def groups_of_runs(runs: Sequence[Run], compares_files: bool = False) -> list[BenchmarkGroup]:
    """A file that is named for its executable, as `run` names it, has benchmarks of its own.

    That does not hold where single files are to be set against each other.
    """
    stems = [result_stem(run.path) for run in runs]
    is_suite = not compares_files or len(set(stems)) < len(stems)
    entries = []
    for run, stem in zip(runs, stems, strict=True):
        executable = stem if is_suite and stem == run.meta.executable else ""
        entries += [GroupEntry({"": [Measurement(run, s)]}, None, executable) for s in run.states()]
    return _groups(entries, runs)


def groups_of_comparison(comparison: Comparison) -> list[BenchmarkGroup]:
    """The benchmark with the worst verdict comes first; states are in their files' order."""
    entries = []
    for row in comparison.rows:
        sides = {"baseline": row.baseline, "candidate": row.candidate}
        present = {side: found for side, found in sides.items() if found}
        entries.append(GroupEntry(present, row, executable_name(row)))
    worst = dict.fromkeys((entry.executable, entry.state.benchmark) for entry in entries)
    rank = {name: index for index, name in enumerate(worst)}
    runs = [run for side in runs_by_side(comparison).values() for run in side]
    order = {id(state): i for i, state in enumerate(s for run in runs for s in run.states())}
    # Each run of `ab` holds only some of the states, so their own numbers give the order.
    order |= {id(e.state): e.state.index for e in entries if e.state.index is not None}
    entries.sort(key=lambda e: (rank[e.executable, e.state.benchmark], order.get(id(e.state), 0)))
    return _groups(entries, runs)


def runs_by_side(comparison: Comparison) -> dict[str, list[Run]]:
    return {
        "baseline": _runs_of(each for row in comparison.rows for each in row.baseline),
        "candidate": _runs_of(each for row in comparison.rows for each in row.candidate),
    }


def _runs_of(measurements: Iterable[Measurement]) -> list[Run]:
    """A run of `ab` is only a header, so it is given the states that were measured under it."""
    found: dict[int, tuple[Run, list[State]]] = {}
    for run, state in measurements:
        found.setdefault(id(run), (run, []))[1].append(state)
    return [
        run
        if any(run.states())
        else replace(run, benchmarks=[*run.benchmarks, Benchmark("", (), own)])
        for run, own in found.values()
    ]


def file_names(runs: Sequence[Run]) -> dict[Path, str]:
    """The shortest names that tell the files apart."""
    paths = {run.path for run in runs}
    if len({path.name for path in paths}) == len(paths):
        return {path: path.name for path in paths}
    common = os.path.commonpath([path.absolute() for path in paths])
    return {path: str(path.absolute().relative_to(common)) for path in paths}


def _run_names(runs: Sequence[Run]) -> dict[Path, str]:
    """The names from `--names`, or else the part that differs: `old` for `old/a.json`."""
    names = file_names(runs)
    while len({Path(n).name for n in names.values()}) == 1 and all(
        "/" in n for n in names.values()
    ):
        names = {path: name.rpartition("/")[0] for path, name in names.items()}
    return names | {run.path: run.name for run in runs if run.name}


def _groups(entries: Sequence[GroupEntry], runs: Sequence[Run]) -> list[BenchmarkGroup]:
    members = defaultdict(list)
    for entry in entries:
        state = entry.state
        members[state.benchmark, frozenset(state.axis_values), entry.executable].append(entry)
    declared = [(b.name, axis) for run in runs for b in run.benchmarks for axis in b.axes]
    pow2 = {(name, axis.name) for name, axis in declared if axis.is_pow2}
    types = {(name, axis.name) for name, axis in declared if axis.type == "type"}
    uses = Counter(name for name, *_ in members)
    groups = []
    for (name, *_), found in members.items():
        axes = [
            Dimension(
                axis,
                [e.state.axis_values[axis] for e in found],
                True,
                (name, axis) in pow2,
                (name, axis) in types,
            )
            for axis in found[0].state.axis_values
        ]
        stems = {entry.executable or result_stem(entry.shown.run.path) for entry in found}
        title = (
            f"{stems.pop()}: {name}"
            if uses[name] > 1 and len(stems) == 1 and name not in stems
            else name
        )
        groups.append(BenchmarkGroup(title, _told_apart(found, axes), found))
    return groups


def _told_apart(entries: Sequence[GroupEntry], axes: list[Dimension]) -> list[Dimension]:
    """Adds just the dimensions that give each entry a place of its own.

    So the shards of one sweep, from several files or GPUs of one model, form unbroken lines.
    """

    def places(dimensions: Sequence[Dimension]) -> list[tuple[str, ...]]:
        return [tuple(d.labels[i] for d in dimensions) for i in range(len(entries))]

    devices = Dimension("Device", [_device_name(entry) for entry in entries], False)
    dimensions = [devices, *axes] if len(set(devices.values)) > 1 else axes
    names = _run_names([entry.shown.run for entry in entries])
    files = Dimension(
        "File", [names[entry.shown.run.path] for entry in entries], False, is_file=True
    )
    numbers = Dimension("GPU", [f"#{entry.state.device}" for entry in entries], False)
    for extra in (files, numbers):
        distinct = len(set(places(dimensions)))
        if distinct < len(entries) and len(set(places([extra, *dimensions]))) > distinct:
            dimensions = [extra, *dimensions]
    seen: Counter[tuple[str, ...]] = Counter()
    repeats = []
    for place in places(dimensions):
        seen[place] += 1
        repeats.append(f"#{seen[place]}")
    if len(seen) < len(entries):
        return [*dimensions, Dimension("Repeat", repeats, False)]
    return dimensions


def _device_name(entry: GroupEntry) -> str:
    return entry.shown.run.device_name(entry.state.device)
