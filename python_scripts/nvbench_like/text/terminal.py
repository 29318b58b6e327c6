"""An aligned table with the conclusion last, where a scrolled terminal or log shows it."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len
from rich.style import Style

from nvbench_like.text import explanations, phrases
from nvbench_like.verdict.model import Comparison

_STYLES = {
    "verdict": "bold",
    "slower": "bold red",
    "failed": "bold red",
    "missing": "red",
    "suspect": "bold yellow",
    "unsure": "yellow",
    "faster": "green",
    "new": "cyan",
    "skipped": "dim",
    "Passed": "bold green",
    "Undecided": "bold yellow",
    "Failed": "bold red",
}
_WIDEST_PADDING = 100
"""One very long name must not pad every other line to its length."""


def render_terminal(comparison: Comparison, color: bool = False, display: str = "intervals") -> str:
    """`display` is `simple` (no intervals), `intervals` or `explain` (every metric)."""
    lines = [c for row in comparison.rows for c in phrases.row_cells(row, display == "explain")]
    columns = phrases.used_columns(lines, hidden=("interval", "p90") if display == "simple" else ())
    table = [columns, *([getattr(cells, name) for name in columns] for cells in lines)]
    aligned = align(table, [name in phrases.NUMERIC for name in columns])

    def paint(words: str, style: str) -> str:
        return Style.parse(style).render(words) if color and style else words

    output = [paint(line, _STYLES.get(c[0], "")) for line, c in zip(aligned, table, strict=True)]
    for title, differences, commands in explanations.sections(comparison):
        output += ["", paint(f"{title}:", "bold")]
        output += [part for line in differences for part in wrapped(line)]
        output += [f"  {command}" for command in commands]
    output += ["", *phrases.summary_lines(comparison)]
    output += [paint(f"Warning: {phrases.printable(w)}", "yellow") for w in comparison.warnings]
    style = _STYLES[comparison.outcome]
    return "\n".join([*output, paint(phrases.headline(comparison), style), ""])


def wrapped(line: str) -> list[str]:
    """As an indented item."""
    parts = textwrap.wrap(
        line.replace(" → ", "\0→\0"),  # An arrow stays with its values.
        80,
        initial_indent="  ",
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [part.replace("\0", " ") for part in parts]


def align(rows: Sequence[Sequence[str]], at_right: Sequence[bool]) -> list[str]:
    """A line for each row. A rich table takes a millisecond a row: minutes for a large suite."""
    widths = [min(max(map(_width, cells)), _WIDEST_PADDING) for cells in zip(*rows, strict=True)]
    return ["  ".join(map(_pad, cells, widths, at_right)).rstrip() for cells in rows]


def _width(cell: str) -> int:
    return len(cell) if cell.isascii() else cell_len(cell)


def _pad(cell: str, width: int, at_right: bool) -> str:
    padding = " " * (width - _width(cell))
    return padding + cell if at_right else cell + padding
