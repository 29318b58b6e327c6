"""The incidents of a history, as parts of a document."""

import math
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from nvbench_like.history.blind_spots import devices_behind, has_lost_times, rises_between_series
from nvbench_like.history.branches import StoredCommit
from nvbench_like.history.incidents import DeviceHistory, Incident, PlacedStep
from nvbench_like.history.rows import VOID
from nvbench_like.history.runs import StoredRun
from nvbench_like.history.unmeasured import ABSENT
from nvbench_like.masking import mask_text, quote_command
from nvbench_like.render import (
    Block,
    Cell,
    Code,
    Column,
    Document,
    Facts,
    Heading,
    Paragraph,
    Table,
    TableRow,
    format_change,
    format_value,
)
from nvbench_like.stats.constants import STEP_FEWEST_POINTS, STEP_SIDE
from nvbench_like.views.history.names import (
    commit_range,
    history_title,
    in_common,
    state_count,
    state_name,
    trend_name,
)
from nvbench_like.views.marks import mark_of, verdict_cell
from nvbench_like.words import counted

_MOST_STEPS, _MOST_BENCHMARKS, _MOST_SETTLED, _MOST_UNMEASURED = 4, 6, 10, 30
_STATUS_WORDS = {"ok": "zero or not finite", VOID: "misses its work", ABSENT: "absent"}


def check_document(
    histories: Sequence[DeviceHistory], incidents: Sequence[Incident], db: Path, build: str
) -> Document:
    """New slowdowns in full, then a line for each other incident, and what was not checked."""
    slower = [incident for incident in incidents if incident.verdict == "slower"]
    blocks: list[Block] = [
        Paragraph(
            f"{history_title(each)}: {counted(len(set(each.positions)), 'commit')}, "
            f"{len(_lengths(each)):,} series"
        )
        for each in histories
    ]
    for incident in slower:
        blocks += incident_blocks(incident, build, names_places=len(histories) > 1)
    settled = incidents[len(slower) :]
    blocks.append(incident_table(settled[:_MOST_SETTLED], "Other incidents" if slower else ""))
    if more := len(settled[_MOST_SETTLED:]):
        blocks.append(Paragraph(f"{more:,} more are in `history report`.", "quiet", is_item=True))
    blocks += [*_unmeasured(histories), *coverage_notes(histories)]
    if not slower:
        return [*blocks, Paragraph(_all_clear(histories))]
    worst = slower[0]
    last = worst.branch.commits[worst.first_after]
    commits = last.short_name if worst.is_gradual else commit_range(worst)
    return [
        *blocks,
        Heading(f"{counted(len(slower), 'new slowdown')}.", tone="bad"),
        Paragraph(f"If {'the first' if slower[1:] else 'it'} is intended:"),
        Code([quote_command(["nvbench-like", "history", "accept", "--db", str(db), commits])]),
    ]


def incident_blocks(incident: Incident, build: str, names_places: bool) -> Iterator[Block]:
    sign, tone = mark_of(incident.verdict)
    states = state_count(incident)
    extent = f"{counted(states, 'state')} " if states else ""
    yield Heading(f"{sign} {commit_range(incident)}: {extent}{incident.verdict}", tone=tone)
    facts = [("commit", words)] if (words := commit_words(incident)) else []
    if names_places:
        titles = dict.fromkeys(history_title(each.history) for each in incident.steps)
        facts.append(("on", ", ".join(titles)))
    if changes := record_words(incident):
        facts.append(("changed", ", ".join(changes)))
    if len(incident.steps) <= _MOST_STEPS:
        lines = [_step_words(each, incident) for each in incident.steps]
    else:
        facts.append(("worst", _step_words(incident.worst, incident)))
        lines = [f"{name}: {words}" for name, words in in_common(incident)]
        if more := len(lines[_MOST_BENCHMARKS:]):
            lines[_MOST_BENCHMARKS:] = [f"and {counted(more, 'more benchmark')}"]
    facts += [("" if number else "states", line) for number, line in enumerate(lines)]
    yield Facts(facts)
    if command := incident_bisect(incident, build):
        yield from (Paragraph("To confirm and locate it:"), Code([command]))


def incident_table(
    incidents: Sequence[Incident], title: str, details: Sequence[int] | None = None
) -> Table:
    """On a page, `details` has for each row the index of the detail that it opens."""
    columns = [
        Column("Verdict", role="mark"),
        Column("Commits", role="key"),
        Column("States", "count"),
        Column("Worst", role="key"),
        Column("Change", "change"),
        Column("Note", role="text"),
    ]
    rows = []
    for number, incident in enumerate(incidents):
        _, trend, judged = incident.worst
        notes = judged.note, *record_words(incident), commit_words(incident)
        cells = [
            verdict_cell(incident.verdict),
            Cell(incident.likeliest, text=commit_range(incident)),
            Cell(state_count(incident) or None),
            Cell(trend_name(trend)),
            Cell(judged.step.change),
            Cell("; ".join(filter(None, notes))),
        ]
        rows.append(TableRow(cells, None if details is None else details[number]))
    return Table(columns, rows, title)


def commit_words(incident: Incident) -> str:
    commit = incident.branch.commits[incident.likeliest]
    if incident.is_gradual:
        return "gradual"
    if incident.is_between_reruns:
        return f"none: runs of {commit.short_name} differ, so the machine changed"
    is_sure = incident.first_after - incident.last_before == 1
    return commit.subject if is_sure else f"likeliest {commit.short_name} {commit.subject}".strip()


def record_words(incident: Incident) -> list[str]:
    return [
        f"{name or kind.replace('_', ' ')} {before or 'none'} → {after or 'none'}"
        for kind, name, before, after, *_ in incident.record_changes()
    ]


def incident_bisect(incident: Incident, build: str) -> str | None:
    """The `bisect` command for the executable of its worst state. None if there can be none."""
    commits, worst = incident.branch.commits, incident.worst.judged
    ends = commits[incident.last_before], commits[incident.first_after]
    commands = bisect_commands(*ends, worst.runs_after, build) if worst.step.size > 0 else []
    return next(iter(commands), None)


def bisect_commands(
    good: StoredCommit, bad: StoredCommit, runs: Sequence[StoredRun], build: str
) -> list[str]:
    if good == bad or not (good.is_hash and bad.is_hash):
        return []
    start = quote_command(
        ["nvbench-like", "bisect", good.short_name, bad.short_name, "--build", build]
    )
    commands = dict.fromkeys(mask_text(run.command) for run in runs if run.command)
    return [f"{start} {shlex.quote(command)}" for command in commands]


def status_words(status: str) -> str:
    return _STATUS_WORDS.get(status, status.replace("_", " "))


def unclear_labels(histories: Sequence[DeviceHistory]) -> list[str]:
    return sorted({n for each in histories for n, role in each.roles.items() if role == "unclear"})


def coverage_notes(histories: Sequence[DeviceHistory]) -> Iterator[Paragraph]:
    """Says what could not be checked, so that silence about it is not taken for a pass."""
    for history in histories:
        lengths = _lengths(history)
        if short := [length for length in lengths if length < STEP_FEWEST_POINTS]:
            yield Paragraph(
                f"{history_title(history)}: {len(short):,} of {len(lengths):,} series are too "
                f"short to show a small step; that takes {STEP_FEWEST_POINTS} commits, and "
                f"they have at most {max(short)}.",
                "doubt",
            )
        if rises := list(rises_between_series(history)):
            trend, start, change = max(rises, key=lambda rise: rise[2])
            yield Paragraph(
                f"{counted(len(rises), 'time')} rose where a setting or an option changed, "
                f"which is not judged. The most is {trend_name(trend)}: {format_change(change)} at "
                f"{history.commit(start).short_name}.",
                "doubt",
            )
    for history, since in devices_behind(histories):
        commits = history.branch.commits
        yield Paragraph(
            f"{history_title(history)} has no run since {commits[since - 1].short_name}, so "
            f"nothing is known of the {counted(len(commits) - since, 'commit')} after it.",
            "doubt",
        )
    for name in unclear_labels(histories):
        yield Paragraph(
            f"It is unclear whether {name} matters: its values take turns, and their times are "
            f"alike, so they share their series. Settle it with `history labels --split {name}` "
            f"or `--ignore {name}`.",
            "doubt",
        )


def _step_words(placed: PlacedStep, incident: Incident) -> str:
    _, trend, judged = placed
    size = format_change(judged.step.change)
    if trend.series:
        levels = judged.step.before, judged.step.after
        size = f"{' → '.join(format_value(math.exp(each), 'duration') for each in levels)}, {size}"
    own_verdict = "" if judged.verdict == incident.verdict else f" ({judged.verdict})"
    return f"{trend_name(trend)}: {size}{own_verdict}"


def _lengths(history: DeviceHistory) -> list[int]:
    """How many times each series has."""
    return [t.length for t in history.trends if t.series and not t.is_mean]


def _unmeasured(histories: Sequence[DeviceHistory]) -> Iterator[Block]:
    lines = [
        f"{state_name(series)}: {status_words(status)} since "
        f"{each.branch.commits[since].short_name} ({counted(commits, 'commit')}; "
        f"{history_title(each)})"
        for each in histories
        for series, status, since, commits, _ in each.unmeasured
    ]
    if lines:
        yield Heading(f"{counted(len(lines), 'state')} without a time at the newest commit")
        if more := len(lines[_MOST_UNMEASURED:]):
            lines[_MOST_UNMEASURED:] = [f"and {more:,} more, which --json lists"]
        yield from (Paragraph(line, is_item=True) for line in lines)


def _all_clear(histories: Sequence[DeviceHistory]) -> str:
    if has_lost_times(histories):
        return "Undecided: states that had a time have none at the newest commit."
    lengths = [length for history in histories for length in _lengths(history)]
    if not (checked := sum(length >= STEP_FEWEST_POINTS for length in lengths)):
        longest = max(lengths, default=0)
        return (
            "Checked only for large steps: there are too few commits to find small steps "
            f"({longest} stored, {STEP_FEWEST_POINTS} needed)."
        )
    missing = sum(len(history.unmeasured) for history in histories)
    unmeasured = f", but no time for {counted(missing, 'state')}" if missing else ""
    if behind := dict.fromkeys(each.device for each, _ in devices_behind(histories)):
        unmeasured += f"; the newest commit did not run on {' or '.join(behind)}"
    return (
        f"No new slowdown in {checked:,} of {len(lengths):,} series{unmeasured}. "
        f"A step shows once it has lasted about {STEP_SIDE} commits, or 2 if it is large."
    )
