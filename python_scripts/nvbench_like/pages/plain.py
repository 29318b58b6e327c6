"""Results as text: aligned tables for a terminal, and CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from nvbench_like.explain.roofline import Peaks
from nvbench_like.pages.figures import warning_text
from nvbench_like.pages.groups import Group, groups_of_runs
from nvbench_like.pages.kernel_tables import occupancy_table
from nvbench_like.pages.model import Cell, Table
from nvbench_like.pages.pictures import places_of
from nvbench_like.pages.tables import state_table
from nvbench_like.records import FIXED_KEYS, records_of
from nvbench_like.results import Run
from nvbench_like.text.phrases import printable
from nvbench_like.text.roofline import ceiling_words, place_words
from nvbench_like.text.terminal import align, wrapped

_FORMULA = re.compile(r"(?![+-][0-9.]+\Z)(\s*[=+\-@]|[\t\r])")


def results_lines(
    runs: Sequence[Run], peaks: Peaks | None = None, with_median: bool = False
) -> Iterator[str]:
    """A table for each benchmark, with the warnings and hints in full beneath it."""
    for number, group in enumerate(groups_of_runs(runs)):
        if number:
            yield ""
        yield printable(f"{group.name} ({', '.join(group.devices())})")
        yield from table_lines(state_table(group, with_median=with_median))
        if (kernels := occupancy_table(group)).rows:
            yield from (f"  {line}" for line in table_lines(kernels))
        yield from _roofline_lines(group, peaks or {})
        for index, entry in enumerate(group.entries):
            for warning in entry.state.warnings:
                yield printable(f"warning: {group.title(index)}: {warning_text(warning)}")
        hints = (hint.message for entry in group.entries for hint in entry.state.hints)
        yield from (printable(f"hint: {group.name}: {hint}") for hint in dict.fromkeys(hints))


def _roofline_lines(group: Group, peaks: Peaks) -> Iterator[str]:
    places = places_of(group, peaks)
    lines = [f"{group.state_name(i) or group.name}: {place_words(p)}" for i, p in places.items()]
    lines += dict.fromkeys(words for place in places.values() for words in ceiling_words(place))
    if lines:
        yield "Roofline, from the declared work:"
    yield from (part for line in lines for part in wrapped(printable(line)))


def table_lines(table: Table) -> list[str]:
    lines = [[printable(column.name) for column in table.columns]]
    lines += [[_text(cell) for cell in row.cells] for row in table.rows]
    return align(lines, [column.numeric for column in table.columns])


def results_csv(runs: Sequence[Run]) -> str:
    """One row for each state, with the columns of `nvbench_like.load` and unscaled numbers."""
    records = list(records_of(runs))
    axes = {name for run in runs for state in run.states() for name in state.axis_values}
    keys = dict.fromkeys([*FIXED_KEYS, *(key for record in records for key in record)])
    columns = sorted(keys, key=lambda key: (key not in FIXED_KEYS, key not in {*FIXED_KEYS, *axes}))
    return csv_text(columns, ([record.get(key) for key in columns] for record in records))


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)
    return output.getvalue()


def _text(cell: Cell) -> str:
    return printable(" ".join(filter(None, ["!" if cell.warning else "", cell.text, cell.small])))


def _inert(value: object) -> object:
    """A spreadsheet shows text that starts with an apostrophe, and does not run it."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
