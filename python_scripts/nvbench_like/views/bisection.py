"""What `bisect` found."""

from collections.abc import Iterator, Sequence

from nvbench_like.bisect.locate import BisectResult, Culprit
from nvbench_like.render import Block, Document, Paragraph, format_change, format_interval
from nvbench_like.verdict import PASSED, Change, Row
from nvbench_like.views.comparison.cells import figure_title, state_title
from nvbench_like.views.comparison.notes import row_note, warning_lines
from nvbench_like.views.comparison.outcome import closing_line, revision_label
from nvbench_like.words import counted

_MOST_STATES = 10


def bisection_document(result: BisectResult, good: str, bad: str) -> Document:
    """`good` and `bad` are the commits at the two ends."""
    warnings = [Paragraph(f"Warning: {line}", "doubt") for line in warning_lines(result.whole)]
    return [*warnings, *_findings(result, f"from {good[:10]} to {bad[:10]}")]


def _findings(result: BisectResult, ends: str) -> Iterator[Block]:
    stopped = (row for row in result.whole.rows if row.decision.exit_code != PASSED)
    searched = set(map(id, result.slower))
    unsearched = [
        f"{state_title(row)}: {row_note(row) or row.verdict}"
        for row in stopped
        if id(row) not in searched
    ]
    if not result.slower:
        if result.is_cleared:
            yield Paragraph("No state is slower at the bad commit, so there is nothing to locate.")
        else:
            yield Paragraph("The bad commit shows no slowdown that could be located.")
            yield from _items(unsearched)
        yield Paragraph(closing_line(result.whole))
        return
    others = set(range(len(result.slower))) - result.explained - result.spread
    for states, heading in (
        (result.spread, "The slowdown is spread over several commits in"),
        (others, "The slowdown is too small to locate, against this machine's noise, in"),
    ):
        if states:
            yield Paragraph(f"{heading} {counted(len(states), 'state')}:")
            rows = [result.slower[state] for state in sorted(states)]
            yield from _items([_line(row, row.deciding) for row in rows if row.deciding])
    seen: set[int] = set()
    for culprit in result.culprits:
        states = {each.state for each in culprit.slowdowns if each.is_whole}
        yield from _culprit(culprit, result, ends, is_first=bool(states - seen))
        seen |= states
    if unsearched:
        yield Paragraph("These do not pass at the bad commit either, and were not searched:")
        yield from _items(unsearched)


def _culprit(culprit: Culprit, result: BisectResult, ends: str, is_first: bool) -> Iterator[Block]:
    names = [f"{each.commit} {each.subject}" for each in culprit.commits]
    if len(names) == 1:
        yield Paragraph(f"{'First slow commit' if is_first else 'A part is from'}: {names[0]}")
    else:
        yield Paragraph(
            "One of these is slow; all but the last do not build or cannot be measured:"
        )
        yield from (Paragraph(name, is_item=True) for name in names)
    if culprit.merge:
        yield Paragraph(f"merged by {revision_label(culprit.merge)}", is_item=True)
    lines = []
    for state, change, *_ in culprit.slowdowns:
        line, whole = _line(result.slower[state], change), result.slower[state].deciding
        if whole and _differs(whole, change):
            line += f"; {format_change(whole.change)} in all, {ends}"
        lines.append(line)
    yield from _items(lines)
    if all(each.is_proved for each in culprit.slowdowns):
        yield Paragraph("It lasts: a revert makes the newer code quicker.", is_item=True)


def _differs(whole: Change, part: Change) -> bool:
    """By more than their intervals, and by enough to show."""
    if format_change(whole.change) == format_change(part.change):
        return False
    if whole.low is None or whole.high is None or part.low is None or part.high is None:
        return True
    return whole.low > part.high or whole.high < part.low


def _line(row: Row, change: Change) -> str:
    interval = format_interval(change.low, change.high, "change")
    size = f"{format_change(change.change)} {interval}".strip()
    return f"{state_title(row)}: {figure_title(change)} {size}"


def _items(lines: Sequence[str]) -> Iterator[Block]:
    yield from (Paragraph(line, is_item=True) for line in lines[:_MOST_STATES])
    if len(lines) > _MOST_STATES:
        yield Paragraph(f"and {len(lines) - _MOST_STATES:,} more", is_item=True)
