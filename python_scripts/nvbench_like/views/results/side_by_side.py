"""A table with a column for each implementation or file, against the baseline's."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean, geometric_mean
from typing import NamedTuple

from nvbench_like.explain.roofline import Place
from nvbench_like.render import (
    EMPTY,
    Block,
    Cell,
    Column,
    Paragraph,
    Table,
    TableRow,
    format_speedup,
)
from nvbench_like.results import metric_kind, metric_label, metric_prefix, parse_metric, tags
from nvbench_like.views.results.baselines import are_other_implementations, compared_times
from nvbench_like.views.results.columns import FilledColumn, key_column, roofline_cell
from nvbench_like.views.results.false_gains import FALSE_GAINS
from nvbench_like.views.results.figures import Figure
from nvbench_like.views.results.groups import BenchmarkGroup

_MOST_STRETCHES = 3


class _Entrant(NamedTuple):
    entry: int
    """Its place in the group."""
    time: Figure | None
    speedup: Figure | None
    metric: str = ""
    """Which of its state's times it is, in a table that has a row for each."""

    @property
    def bounds(self) -> tuple[float, float] | None:
        """Of its speed-up."""
        if not (self.speedup and (value := self.speedup.value)):
            return None
        return self.speedup.low or value, self.speedup.high or value

    @property
    def may_win(self) -> bool:
        warnings = self.speedup.warnings if self.speedup else ()
        return not any(each.kind in FALSE_GAINS for each in warnings)


_Race = Mapping[str, _Entrant]
"""One row, by column."""


def side_by_side(
    group: BenchmarkGroup, notes: Sequence[Sequence[str]], places: Mapping[int, Place]
) -> list[Block]:
    """Empty for a benchmark that has neither a baseline nor candidates. `notes` are by entry."""
    races = _by_axis(group) if group.baseline else _by_candidate(group)
    times = [each.time for race in races for each in race.values() if each.time]
    if not times:
        return []
    baseline = group.baseline.label if group.baseline else next(iter(races[0]))
    names = list(dict.fromkeys([baseline, *(name for race in races for name in race)]))
    keys = _keys(group, races)
    columns = [key.column for key in keys]
    columns += [Column(f"{n} (baseline)" if n == baseline else n, "duration") for n in names]
    columns.append(Column("Best on roofline", priority=1))
    rows = []
    for at, race in enumerate(races):
        cells = [_cell(group, race, name, baseline, notes) for name in names]
        shares = (roofline_cell(places.get(each.entry)) for each in race.values())
        best = max(shares, key=lambda cell: float(cell.value or 0)) if group.baseline else EMPTY
        rows.append(TableRow([*(key.cells[at] for key in keys), *cells, best]))
    if len(races) > 1 and keys:
        means = [Cell(aside=_mean_speedup(races, name, baseline)) for name in names[1:]]
        rows.append(TableRow([Cell(text="geomean"), *[EMPTY] * len(keys), *means]))
    headline = next(filter(None, (entry.state.headline for entry in group.entries)))
    sentences = [_legend(metric_kind(headline).capitalize(), times)]
    if len(keys) == 1 and not any(isinstance(cell.value, str) for cell in keys[0].cells):
        sentences += [line for n in names[1:] for line in _stretches(n, baseline, races, keys[0])]
    return [Table(columns, rows), *(Paragraph(each, is_item=True) for each in sentences)]


def _by_axis(group: BenchmarkGroup) -> list[_Race]:
    assert group.baseline
    position = group.baseline.position
    places: dict[tuple[str, ...], dict[str, dict[str, _Entrant]]] = {}
    for index, entry in enumerate(group.entries):
        figures, label = entry.shown_figures, group.dimensions[position].labels[index]
        races = places.setdefault(group.place_without(position, index), {})
        for metric in compared_times(entry.state):
            tag = tags.speedup_tag(entry.state, metric) if metric else tags.SPEEDUP
            entrant = _Entrant(index, figures.get(metric), figures.get(tag), metric)
            # In another file, the baseline of a comparison may be another implementation.
            others = (group.entries[each.entry].state for each in races.get(tag, {}).values())
            if group.dimensions[position].is_file and any(
                are_other_implementations(other, entry.state, metric) for other in others
            ):
                tag += entry.state.times[metric].candidate
            races.setdefault(tag, {})[label] = entrant
    return [race for races in places.values() for race in races.values()]


def _by_candidate(group: BenchmarkGroup) -> list[_Race]:
    races: list[_Race] = []
    for index, entry in enumerate(group.entries):
        figures, state = entry.shown_figures, entry.state
        if any(time.exec for time in state.times.values()):
            return []  # A row has no room for a later `exec`, and the table of all times has.
        speedups = {tags.candidate_of(tag): figure for tag, figure in figures.items()}
        kind = metric_prefix(state.headline or "")
        if race := {
            time.candidate: _Entrant(index, figures[metric], speedups.get(time.candidate))
            for metric, time in state.times.items()
            if time.candidate and metric_prefix(metric) == kind
        }:
            races.append(race)
    return races


def _keys(group: BenchmarkGroup, races: Sequence[_Race]) -> list[FilledColumn]:
    """The axes that tell the rows apart."""
    without = group.baseline.position if group.baseline else None
    firsts = [next(iter(race.values())).entry for race in races]
    whole = (key_column(d) for at, d in enumerate(group.dimensions) if d.varies and at != without)
    keys = [FilledColumn(column, [cells[index] for index in firsts]) for column, cells in whole]
    if group.baseline and any(len(compared_times(entry.state)) > 1 for entry in group.entries):
        names = [_time_name(group, race) for race in races]
        keys.append(FilledColumn(Column("Time", role="key"), [Cell(n, text=n) for n in names]))
    return keys


def _time_name(group: BenchmarkGroup, race: _Race) -> str:
    """Such as `cold mine` or `phase sort`."""
    entrant = max(race.values(), key=lambda each: len(each.metric))  # A skipped state has none.
    time = group.entries[entrant.entry].state.times.get(entrant.metric)
    is_reference = time and time.candidate and metric_prefix(entrant.metric) == entrant.metric
    label = metric_label(entrant.metric)
    return f"{label} {time.candidate}" if time and is_reference else label


def _cell(
    group: BenchmarkGroup, race: _Race, name: str, baseline: str, notes: Sequence[Sequence[str]]
) -> Cell:
    if (own := race.get(name)) is None:
        return EMPTY
    if own.time is None:
        return Cell(text=group.entries[own.entry].state.status.replace("_", " "))
    words = [own.speedup.text] if own.speedup and name != baseline else []
    if _is_fastest(race, name, baseline):
        words.append("*")
    return Cell(own.time.value, notes=notes[own.entry], text=own.time.words, aside=" ".join(words))


def _is_fastest(race: _Race, name: str, baseline: str) -> bool:
    """By more than the intervals allow for."""
    bounds = {key: own for key, each in race.items() if (own := each.bounds) and each.may_win}
    if bounds and baseline in race:
        bounds[baseline] = 1, 1
    rivals = [high for key, (_, high) in bounds.items() if key != name]
    return name in bounds and bool(rivals) and bounds[name][0] > max(rivals)


def _mean_speedup(races: Sequence[_Race], name: str, baseline: str) -> str:
    """States may drift together, so their errors do not cancel. Phases count in their sum.

    There is none for a column that lacks a time where the baseline has one, or has more `exec`s.
    """
    timed = (race for race in races if baseline in race and race[baseline].time)
    if any(name in race and not (race[name].time and race[name].speedup) for race in timed):
        return ""
    extra = (race[name].metric for race in races if name in race and baseline not in race)
    if any((parts := parse_metric(metric)) and parts.repeat > 1 for metric in extra):
        return ""
    known = [r[name] for r in races if name in r and metric_kind(r[name].metric) != "phase"]
    # The reference of a comparison is the same in every column, and would dilute the others.
    known = [each for each in known if "@" in each.metric] or known
    pairs = [(abs(e.speedup.value or 1), e.bounds) for e in known if e.speedup and e.bounds]
    if not pairs:
        return ""
    mean = geometric_mean(value for value, _ in pairs)
    reach = 1 + fmean(abs(high - low) / (2 * value) for value, (low, high) in pairs)
    return format_speedup(mean, mean / reach, mean * reach)


def _legend(kind: str, times: Sequence[Figure]) -> str:
    worst = max(times, key=lambda t: ((t.high or 0) - (t.low or 0)) / (t.value or 1))
    margin = f", each within {worst.margin}" if worst.margin else ""
    return f"{kind} time{margin}   * fastest   ~ no clear difference"


def _stretches(
    name: str, baseline: str, races: Sequence[_Race], key: FilledColumn
) -> Iterator[str]:
    """Says where the lead changes hands."""
    found = [
        ("faster" if bounds[0] > 1 else "slower", cell.text)
        for race, cell in zip(races, key.cells, strict=True)
        if name in race and (bounds := race[name].bounds) and not bounds[0] <= 1 <= bounds[1]
    ]
    runs = [(word, [label for _, label in own]) for word, own in groupby(found, lambda p: p[0])]
    if 1 < len(runs) <= _MOST_STRETCHES:
        parts = [f"{word} at {' to '.join(dict.fromkeys([at[0], at[-1]]))}" for word, at in runs]
        yield f"Against {baseline}, {name} is {', '.join(parts)}."
