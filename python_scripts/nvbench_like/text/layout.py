"""Fits sentences and tables to the terminal. What goes to a pipe or a file is never broken."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from rich.cells import cell_len, chop_cells

from nvbench_like.text.phrases import printable

UNLIMITED = 10**6
_NARROWEST, _NARROWEST_COLUMN = 40, 8
_WIDEST_PADDING = 100
"""One very long name must not pad every other line to its length."""
_UNBROKEN = re.compile(
    r"`[^`]*`|--rename .*| → | (?=time\b)|(?<=\d) (?=[num]?s\b|\w*/s\b|[KMGT]?i?B\b)"
)


class Item(NamedTuple):
    """A row whose name may be too long to share a line with its figures."""

    mark: str
    name: str
    figures: Sequence[str] = ()
    note: str = ""


def screen_width(stream: TextIO | None = None) -> int:
    """Of stdout by default. `COLUMNS` sets it for a pipe too."""
    is_screen = (stream or sys.stdout).isatty() or "COLUMNS" in os.environ
    return max(shutil.get_terminal_size().columns, _NARROWEST) if is_screen else UNLIMITED


def tell(line: str, stream: TextIO | None = None) -> None:
    """Prints a sentence, by default on stderr."""
    stream = stream or sys.stderr
    print(*wrapped(line, screen_width(stream)), sep="\n", file=stream, flush=True)


def wrapped(line: str, width: int, label: str = "", hang: int = 2) -> list[str]:
    """Later lines start under the first one's text, or else `hang` further in.

    A path, a command in backticks, and a number with its unit stay whole.
    """
    line = printable(line)
    if text_width(label + line) <= width:
        return [label + line]
    text = line.lstrip(" ")
    label += " " * (len(line) - len(text))
    lines = textwrap.wrap(
        _UNBROKEN.sub(lambda found: found[0].replace(" ", "\0"), text),
        max(width - (text_width(text) - len(text)), width // 2),
        initial_indent=label,
        subsequent_indent=" " * (len(label) + (0 if label.strip() else hang)),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [each.replace("\0", " ") for each in lines]


def wrapped_all(lines: Iterable[str], width: int) -> list[str]:
    return [part for line in lines for part in wrapped(line, width)]


def align(
    rows: Sequence[Sequence[str]], at_right: Sequence[bool], width: int = UNLIMITED
) -> list[str]:
    """Where the rows are too wide, the widest texts go on in further lines; numbers never do.

    A rich table takes a millisecond a row: minutes for a large suite.
    """
    widths = [min(max(map(text_width, c)), _WIDEST_PADDING) for c in zip(*rows, strict=True)]
    if width < UNLIMITED:
        texts = [place for place, is_number in enumerate(at_right) if not is_number]
        while texts and sum(widths) + 2 * (len(widths) - 1) > width:
            if widths[widest := max(texts, key=widths.__getitem__)] <= _NARROWEST_COLUMN:
                break
            widths[widest] -= 1
        rows = [line for cells in rows for line in _broken(cells, widths)]
    return ["  ".join(map(_pad, cells, widths, at_right)).rstrip() for cells in rows]


def item_lines(
    title: str, headers: Sequence[str], items: Sequence[Item], width: int
) -> Iterator[list[str]]:
    """The lines of the heading, then those of each item. Empty columns are left out."""
    cells = [[*item.figures, *[""] * (len(headers) - len(item.figures))] for item in items]
    used = [place for place in range(len(headers)) if any(row[place] for row in cells)]
    table = [[row[place] for place in used] for row in (headers, *cells)]
    indent = max(text_width(item.mark) for item in items) + 2
    at_right = [bool(headers[place]) and headers[place] != "Commits" for place in used]
    header, *figures = align(table, at_right)
    span = max(map(text_width, [header, *figures]))
    names = [indent + text_width(i.name) for i, f in zip(items, figures, strict=True) if f]
    longest = min(max([text_width(title), *names]), _WIDEST_PADDING)
    start = min(longest + 2, max(width - span, 0))

    def beside(lines: list[str], text: str) -> list[str]:
        if text and text_width(lines[-1]) + 2 <= start:
            return [*lines[:-1], _pad(lines[-1], start, False) + text]
        return [*lines, " " * start + text] if text else lines

    yield beside(_whole(title, width), header)
    for item, text in zip(items, figures, strict=True):
        lines = beside(_whole(item.name, width, _pad(item.mark, indent, False)), text)
        notes = wrapped(item.note, width, " " * indent) if item.note else []
        yield [line.rstrip() for line in lines + notes]


def text_width(cell: str) -> int:
    return len(cell) if cell.isascii() else cell_len(cell)


def _whole(name: str, width: int, label: str = "") -> list[str]:
    """Unlike a path, a name may be broken anywhere."""
    return [part for line in wrapped(name, width, label) for part in chop_cells(line, width)] or [
        ""
    ]


def _broken(cells: Sequence[str], widths: Sequence[int]) -> Iterator[list[str]]:
    parts = [
        [cell]
        if text_width(cell) <= width
        else [piece for line in textwrap.wrap(cell, width) for piece in chop_cells(line, width)]
        for cell, width in zip(cells, widths, strict=True)
    ]
    for line in range(max(map(len, parts))):
        yield [own[line] if line < len(own) else "" for own in parts]


def _pad(cell: str, width: int, at_right: bool) -> str:
    padding = " " * (width - text_width(cell))
    return padding + cell if at_right else cell + padding
