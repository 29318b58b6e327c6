"""What `tune` prints, and its page."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from nvbench_like.masking import quote_word
from nvbench_like.render import (
    Block,
    Cell,
    Code,
    Column,
    Document,
    Heading,
    Paragraph,
    Table,
    TableRow,
)
from nvbench_like.render.page import Page, Tile, View
from nvbench_like.tune.benchmarks import axis_flags
from nvbench_like.tune.macros import define_lines
from nvbench_like.tune.model import TIME, Evaluation, Objective, Winner, spelled
from nvbench_like.tune.standings import Standings, TuneResult
from nvbench_like.views.tune import charts, phrases
from nvbench_like.views.tune.search_warnings import search_warnings
from nvbench_like.words import counted

PAGE_TITLE = "Tuning"
_EFFECTS_SHOWN = 5


def search_document(result: TuneResult) -> Document:
    """It ends with the lines to copy."""
    blocks: list[Block] = []
    usage: list[Block] = []
    for standings in result.standings:
        if winner := result.winner(standings):
            if winner.per:
                blocks.append(Heading(spelled(winner.per)))
            blocks += _outcome(result, standings, winner)
            blocks += _effects_sentence(standings, result.objective)
            usage += _usage(winner, result.macros)
    warnings = map(phrases.warning, search_warnings(result))
    return [*blocks, Paragraph(_tally(result)), *warnings, *usage]


def search_page(result: TuneResult, subject: str) -> Page:
    tiles = [Tile(f"{len(result.evaluations):,}", "evaluations")]
    first, *others = result.winners
    if not others and first.verdict == "faster" and not first.default_stands_in:
        label = "faster" if result.objective == TIME else "better"
        tiles.insert(0, Tile(phrases.factor(first.speedup), label, "good"))
    return Page(PAGE_TITLE, subject, [_view(result, each) for each in result.standings], tiles)


def _view(result: TuneResult, standings: Standings) -> View:
    blocks: list[Block] = []
    if winner := result.winner(standings):
        blocks += [*_outcome(result, standings, winner), *_usage(winner, result.macros)]
    blocks += map(phrases.warning, search_warnings(result))
    effects, space, objective = standings.effects(), standings.space, result.objective
    columns = charts.varied_columns(space)
    columns.sort(key=lambda at: -effects.get(space.parameters[at].label, 0))
    blocks += [charts.search_curve(standings.entries, objective), *charts.effect_bars(effects)]
    blocks += charts.space_map("Heat map", space, columns, standings.entries, objective)
    blocks.append(_evaluation_table(standings, objective))
    return View(spelled(standings.goal.per) or "All workloads", blocks, _tally(result))


def _outcome(result: TuneResult, standings: Standings, winner: Winner) -> Iterator[Block]:
    objective = result.objective
    is_gain = winner.verdict == "faster" and not winner.default_stands_in
    yield Paragraph(_headline(winner, objective), "good" if is_gain else "")
    sides = [("Best", winner.configuration, winner.seconds)]
    if winner.configuration != winner.default:
        header = "First that works" if winner.default_stands_in else "Default"
        sides.append((header, winner.default, winner.default_seconds))
    yield phrases.side_by_side(standings.space, sides, objective)
    if winner.worst_speedup and winner.worst_workload is not None:
        words = phrases.gain_words(winner.worst_speedup, objective)
        yield Paragraph(f"At its worst, {spelled(winner.worst_workload)}, the best is {words}.")
    yield from phrases.scoring_notes(standings.goal, objective, result.evaluations)


def _headline(winner: Winner, objective: Objective) -> str:
    evidence = "by the file's own figures"
    if winner.rounds:
        evidence = f"in {counted(winner.rounds, 'fresh round')}"
    gain = phrases.gain_words(winner.speedup, objective)
    evidence = f"[{phrases.factor(winner.low)}, {phrases.factor(winner.high)}], {evidence}"
    if winner.default_stands_in:
        advice = "Change the default: it does not work."
        if winner.verdict != "faster":
            return advice
        return f"{advice} The best is {gain} than the first that works {evidence}."
    if winner.configuration == winner.default:
        return "Keep the default: it is the best that was found."
    if winner.verdict == "faster":
        return f"The best is {gain} than the default {evidence}."
    speedup = phrases.factor(winner.speedup)
    return f"Keep the default: no gain is confirmed. The best gave {speedup} {evidence}."


def _effects_sentence(standings: Standings, objective: Objective) -> Iterator[Block]:
    if effects := list(standings.effects().items())[:_EFFECTS_SHOWN]:
        listed = ", ".join(f"{phrases.factor(1 + effect)} for {name}" for name, effect in effects)
        yield Paragraph(f"Changing one parameter typically moves the {objective.name} by {listed}.")


def _usage(winner: Winner, macros: Sequence[str]) -> list[Block]:
    """The configuration to use, which is the default unless there is reason to change it."""
    chosen = winner.default if winner.verdict == "keep_default" else winner.configuration
    blocks: list[Block] = []
    if axes := {name: value for name, value in chosen.items() if name not in macros}:
        blocks.append(Code([" ".join(map(quote_word, axis_flags({**winner.per, **axes})))]))
    if defined := {name: chosen[name] for name in macros if name in chosen}:
        blocks.append(Code(define_lines(defined), "cpp"))
    title = f"For {spelled(winner.per)}, use:" if winner.per else "Use:"
    return [Heading(title), *blocks] if blocks else []


def _tally(result: TuneResult) -> str:
    counts = Counter(evaluation.status.replace("_", " ") for evaluation in result.evaluations)
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    where = next((f" on {each.device}" for each in result.evaluations if each.device), "")
    return f"{counted(counts.total(), 'evaluation')} with seed {result.seed}{where}: {statuses}."


def _evaluation_table(standings: Standings, objective: Objective) -> Table:
    names, rows = phrases.varied_names(standings.space), []
    numbered = sorted(enumerate(standings.entries, 1), key=lambda item: item[1][1])
    for number, (evaluation, cost) in numbered:
        own = Evaluation.of(evaluation.configuration, standings.goal.own(evaluation.readings))
        values = [phrases.setting_cell(own.configuration.get(name)) for name in names]
        score = phrases.score_cell(cost, objective) if cost < math.inf else Cell()
        status = Cell(own.status.replace("_", " "))
        rows.append(TableRow([Cell(number), *values, score, status, Cell(own.reason)]))
    columns = [Column("Evaluation", priority=1), *(Column(name, role="key") for name in names)]
    columns += [Column(phrases.score_header(objective)), Column("Status", role="mark")]
    return Table([*columns, Column("Reason", role="text")], rows, "Configurations, best first")
