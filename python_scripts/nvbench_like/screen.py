"""Fits sentences to the terminal. What goes to a pipe or a file is never broken."""

import os
import re
import sys
import textwrap
from collections.abc import Iterable
from typing import TextIO

from rich.cells import cell_len, chop_cells

UNLIMITED = 10**6
_NARROWEST, _USUAL = 40, 80
_TO_COPY = re.compile("[/`]|--rename")
_UNBROKEN = re.compile(
    r"`[^`]*`|--rename .*| → | (?=time\b)|(?<=\d) (?=[num]?s\b|\w*/s\b|[KMGT]?i?B\b)"
)


def printable(text: str) -> str:
    """Spells out control characters, so that a name cannot move a cursor or end a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def screen_width(stream: TextIO | None = None) -> int:
    """Of stdout by default. `COLUMNS` sets it, for a pipe too."""
    stream = stream or sys.stdout
    if (columns := os.environ.get("COLUMNS", "")).isdecimal():
        return max(int(columns), _NARROWEST)
    if not stream.isatty():
        return UNLIMITED
    return max(os.get_terminal_size(stream.fileno()).columns or _USUAL, _NARROWEST)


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
    whole = (
        [each] if _TO_COPY.search(each) else chop_cells(each.replace("\0", " "), width)
        for each in lines
    )
    return [part.replace("\0", " ") for parts in whole for part in parts]


def wrapped_all(lines: Iterable[str], width: int) -> list[str]:
    return [part for line in lines for part in wrapped(line, width)]


def text_width(cell: str) -> int:
    return len(cell) if cell.isascii() else cell_len(cell)
