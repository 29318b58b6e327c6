"""The words and cells that the outputs of `tune` and `best` share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from nvbench_like.render import Cell, Column, Paragraph, Table, TableRow, format_value
from nvbench_like.render.units import format_speedup
from nvbench_like.tune.model import (
    BYTES,
    TIME,
    Evaluation,
    Goal,
    Objective,
    Setting,
    Settings,
    Usual,
    key,
    spelled,
)
from nvbench_like.tune.space import Space
from nvbench_like.words import counted

_LONGEST_LIST = 80
_MOST_CAUSES = 3
_SAME = "="

Side = tuple[str, Settings, float | None]
"""A header, a configuration, and its cost if it has one."""


def named(configuration: Settings) -> str:
    return spelled(configuration) or "the base"


def some_named(configurations: Iterable[Settings]) -> str:
    """Their names, or their count if the names would fill more than a line."""
    distinct = {key(each): each for each in configurations}
    names = "; ".join(map(named, distinct.values()))
    return names if len(names) <= _LONGEST_LIST else counted(len(distinct), "configuration")


def failure_sentences(failures: Iterable[tuple[Settings, str, str]]) -> Iterator[str]:
    """The commonest causes first. A failure is a configuration, a reason and the path of a log."""
    by_cause, logs = defaultdict(list), {}
    for configuration, reason, log in failures:
        cause = reason.strip().partition("\n")[0]
        by_cause[cause].append(configuration)
        logs[cause] = f" (see {log})" if log else ""
    for cause in sorted(by_cause, key=lambda cause: -len(by_cause[cause]))[:_MOST_CAUSES]:
        yield f"No time for {some_named(by_cause[cause])}: {cause}{logs[cause]}"
    if len(by_cause) > _MOST_CAUSES:
        yield f"The JSON has {counted(len(by_cause) - _MOST_CAUSES, 'further cause')} of failure."


def warning(text: str) -> Paragraph:
    return Paragraph(f"Warning: {text}", "doubt")


def factor(value: float) -> str:
    """A ratio with no word for its direction."""
    decimals = 3 if 0.9 < value < 1.1 else 2 if value < 10 else 1
    return f"{value:.{decimals}f}x"


def gain_words(speedup: float, objective: Objective) -> str:
    """Such as `1.63x faster`."""
    if speedup == 1:
        return "no different"
    if objective == TIME:
        return format_speedup(speedup)
    return f"{factor(max(speedup, 1 / speedup))} {'better' if speedup > 1 else 'worse'}"


def score_header(objective: Objective) -> str:
    return "Time" if objective == TIME else objective.name


def score_text(cost: float, objective: Objective) -> str:
    return format_value(cost) if objective == TIME else f"{objective.convert(cost):.4g}"


def score_cell(cost: float, objective: Objective) -> Cell:
    return Cell(objective.convert(cost), text=score_text(cost, objective))


def setting_cell(value: Setting | None) -> Cell:
    """None is a macro that CCCL's base leaves undefined."""
    if value is None:
        return Cell("base")
    return Cell(str(value) if isinstance(value, bool) else value, text=str(value).strip() or "''")


def varied_names(space: Space) -> list[str]:
    """A parameter with a single value tells no two configurations apart."""
    varied = [name for each in space.parameters if len(each.rows) > 1 for name in each.names]
    return varied or space.names


def side_by_side(space: Space, sides: Sequence[Side], objective: Objective) -> Table:
    """A column for each side. `=` marks what is as in the first."""
    first, rows = sides[0][1], []
    for name in varied_names(space):
        cells = [Cell(name), setting_cell(first.get(name))]
        for _, configuration, _ in sides[1:]:
            value = configuration.get(name)
            is_same = value == first.get(name)
            cells.append(Cell(_SAME, tone="quiet") if is_same else setting_cell(value))
        rows.append(TableRow(cells))
    costs = [score_cell(cost, objective) if cost else Cell() for _, _, cost in sides]
    rows.append(TableRow([Cell(score_header(objective)), *costs]))
    columns = [Column(header, priority=max(at - 1, 0)) for at, (header, _, _) in enumerate(sides)]
    return Table([Column("Parameter", role="key"), *columns], rows)


def scoring_notes(
    goal: Goal, objective: Objective, evaluations: Sequence[Evaluation]
) -> Iterator[Paragraph]:
    """Says where a score is not simply the typical time."""
    if fastest := goal.fastest_by_time(evaluations):
        yield Paragraph(
            f"By time alone, {named(fastest[0])} is the fastest, at {format_value(fastest[1])}. It "
            "lost because it declares fewer bytes, and so may skip work. If it does all the work "
            "with less traffic, it is the one to use.",
            "doubt",
        )
    if objective != TIME:
        direction = "more" if objective.is_maximized else "less"
        yield Paragraph(f"Configurations are ranked by {objective.name}; {direction} is better.")
    for benchmark, name in goal.implementations.items():
        where = f" of {benchmark}" if benchmark else ""
        seen = {
            r.implementation for e in evaluations for r in e.readings if r.benchmark == benchmark
        }
        where += ", or what takes its place" if seen - {"", *goal.names[benchmark]} else ""
        yield Paragraph(f"Times are of `{name}`{where}, the implementation that the values affect.")
    by_workload = dict(zip(map(key, goal.workloads), goal.usual, strict=True))
    stalling, waiting, doing_less, doing_more = [], [], defaultdict(list), defaultdict(list)
    for evaluation in evaluations:
        configuration = evaluation.configuration
        for reading in goal.own(evaluation.readings):
            usual = by_workload.get(key(reading.workload), Usual())
            if reading.stalls:
                stalling.append(configuration)
            if reading.for_launch(usual.launch) != reading:
                waiting.append(configuration)
            if reading.work and reading.for_work(usual.work, usual.phases) is not reading:
                doing_less[reading.work.unit].append(configuration)
            if usual.work and reading.work and usual.work.is_part_of(reading.work):
                doing_more[reading.work.unit].append(configuration)
    if stalling:
        yield Paragraph(f"Stalls recur in {some_named(stalling)}, so there the mean time counts.")
    if waiting:
        yield Paragraph(
            f"The GPU would wait for the host's launches in {some_named(waiting)}, "
            "so there their cost beyond the cheapest launch counts."
        )
    for unit, configurations in doing_less.items():
        text = (
            f"Fewer {unit} than usual are declared by {some_named(configurations)}, so there "
            "the time is scaled up to the usual work."
        )
        if unit == BYTES:
            text += " Declare elements with `add_element_count`, and bytes no longer count."
        yield warning(text)
    for unit, configurations in doing_more.items():
        yield Paragraph(
            f"More {unit} than usual are declared by {some_named(configurations)}, which earns "
            "nothing. If the default leaves work out, name another with `--default`."
        )
