"""The numbers, cells and sentences that the formats share."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nvbench_like.verdict.model import VERDICTS, Change, Comparison, Revision, Row, Shift, Verdict
from nvbench_like.words import counted

_DECIMAL = ("", "K", "M", "G", "T", "P")
_UNITS: dict[str, tuple[float, int, Sequence[str]]] = {
    # hint: the size of the first unit, the step between units, and their names
    "duration": (1e-9, 1000, (" ns", " us", " ms", " s")),
    "bytes": (1, 1024, (" B", " KiB", " MiB", " GiB", " TiB")),
    "byte_rate": (1, 1000, [f" {prefix}B/s" for prefix in _DECIMAL]),
    "item_rate": (1, 1000, [f" {prefix}/s" for prefix in _DECIMAL]),
    "frequency": (1, 1000, [f" {prefix}Hz" for prefix in _DECIMAL]),
    "percentage": (0.01, 1, ("%",)),
    "ratio": (1, 1, ("x",)),
    "energy": (1e-6, 1000, (" uJ", " mJ", " J", " kJ")),
    "power": (1, 1000, (" W", " kW")),
}


class Cells(NamedTuple):
    """One line of a table. The fields are its headers."""

    verdict: str
    benchmark: str
    state: str
    metric: str = ""
    baseline: str = ""
    candidate: str = ""
    change: str = ""
    interval: str = ""
    p90: str = ""
    note: str = ""


NUMERIC = ("baseline", "candidate", "change", "interval", "p90")


def printable(text: str) -> str:
    """Spells out control characters, so that a name cannot move a cursor or end a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def format_value(value: float | None, hint: str = "duration") -> str:
    """Four digits, in the unit that suits."""
    if value is None:
        return ""
    size, step, names = _UNITS.get(hint, (1, 1000, _DECIMAL))
    number, position = value / size, 0
    while abs(number) >= 999.95 and position + 1 < len(names):
        number, position = number / step, position + 1
    is_whole = hint != "duration" and position == 0 and number.is_integer()
    digits = f"{number:.4g}" if is_whole else f"{number:#.4g}".removesuffix(".")
    return digits + names[position]


def format_change(change: float | None) -> str:
    if change is None:
        return ""
    if not change < 1e4:
        return f"{change:.2g}x" if math.isfinite(change) else "+inf"
    return f"{round(100 * change, 2) + 0.0:+.{2 if abs(change) < 0.1 else 1}f}%"


def format_interval(change: Change) -> str:
    if change.low is None or change.high is None or change.low == change.high:
        return ""
    return f"[{format_change(change.low)}, {format_change(change.high)}]"


def benchmark_label(row: Row) -> str:
    """With the file, if folders are compared: several executables may use one name."""
    name, file = row.state.benchmark, row.file.removesuffix(".gz").rpartition(".")[0]
    return printable(name if file in ("", name) else f"{file}: {name}")


def shift_label(shift: Shift) -> str:
    """Such as `cold on NVIDIA H200`. Host times need no place."""
    return printable(shift.kind if shift.device == "host" else f"{shift.kind} on {shift.device}")


def revision_label(revision: Revision) -> str:
    edits = " (with uncommitted edits)" * revision.is_edited
    return printable(f"{revision.commit[:12]} {revision.subject}{edits}")


def row_cells(row: Row, every_metric: bool = False) -> Iterator[Cells]:
    """The state's line, then a line for each of its other metrics that changed."""
    cells = Cells(row.verdict, benchmark_label(row), printable(row.state.name))
    deciding = row.deciding
    if deciding:
        cells = _with_change(cells, deciding)
        if deciding.metric == row.state.headline:
            cells = cells._replace(p90=format_change(row.tail))
    yield cells._replace(note=printable(row.note))
    moved = "slower", "suspect", "faster"
    for change in row.changes:
        if change is not deciding and (every_metric or change.verdict in moved):
            yield _with_change(Cells("", "", "", note=change.verdict), change)


def _with_change(cells: Cells, change: Change) -> Cells:
    return cells._replace(
        metric=printable(change.label),
        baseline=format_value(change.baseline, change.hint),
        candidate=format_value(change.candidate, change.hint),
        change=format_change(change.change),
        interval=format_interval(change),
    )


def headline(comparison: Comparison) -> str:
    names: dict[Verdict, str] = {}
    if not any(row.fails for row in comparison.rows if row.verdict == "failed"):
        names["failed"] = "failed on both sides"
    kinds = Counter((row.verdict, row.waiver) for row in comparison.rows)
    counts = [
        f"{count:,} {verdict} but {waiver}"
        if waiver
        else f"{count:,} {names.get(verdict, verdict)}"
        for (verdict, waiver), count in sorted(kinds.items(), key=lambda k: VERDICTS.index(k[0][0]))
    ]
    if any(shift.fails for shift in comparison.shifts):
        counts.insert(0, "the suite as a whole is slower")
    if comparison.has_crashed:
        counts.insert(0, "the candidate crashed")
    cleared, due = comparison.cleared
    share = f"{cleared:,} of {counted(due, 'state')} cleared"
    return f"{comparison.outcome}: {share}; {', '.join(counts)} ({comparison.evidence})."


def summary_lines(comparison: Comparison) -> list[str]:
    """What the reader needs besides the headline, the warnings and the rows."""
    lines = [
        f"Suite shift: {format_change(shift.change)} ({shift_label(shift)}, the median of "
        f"{shift.states:,})" + (", too much for the machine's drift." if shift.fails else ".")
        for shift in comparison.shifts
    ]
    if (resolution := comparison.resolution) is not None:
        lines.append(
            "Smallest slowdown that would be flagged 19 times in 20, in the median state: "
            f"{format_change(resolution).removeprefix('+')}."
        )
    for side, revision in zip(("Baseline", "Candidate"), comparison.revisions or (), strict=False):
        lines.append(f"{side}: {revision_label(revision)}")
    return [*lines, *comparison.notes]


def used_columns(lines: Sequence[Cells], hidden: Sequence[str] = ()) -> list[str]:
    return [
        name
        for position, name in enumerate(Cells._fields)
        if name not in hidden and any(cells[position] for cells in lines)
    ]
