"""One traced run a side, of the states that were found slower."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from nvbench_like.ab.executable import Executable
from nvbench_like.errors import InputError
from nvbench_like.explain import slowdowns
from nvbench_like.results import Run, State
from nvbench_like.verdict.model import Comparison, Row


def explain_slowdowns(
    comparison: Comparison, sides: Sequence[Executable], plans: Sequence[Run], obstacle: str
) -> Comparison:
    """`obstacle` says why no process may be started, if so. No failure here touches a verdict."""
    rows = slowdowns.slower_rows(comparison)
    traces = {id(row): slowdowns.recorded_traces(row) for row in rows}
    # Where CUPTI has refused already, it would again.
    due = [row for row in rows if traces[id(row)] == slowdowns.UNTRACED]
    if due and not all(side.is_ours for side in sides):
        obstacle = "An executable of NVBench cannot trace"
    try:
        runs = _trace(due, sides, plans) if due and not obstacle else []
    except (InputError, OSError, KeyboardInterrupt) as error:
        obstacle = _cause(error)
    for row in due:
        traces[id(row)] = f"Not traced. {obstacle}." if obstacle else _traces_of(row, runs)
    return slowdowns.explained(comparison, lambda row: traces[id(row)], sides[1].argv)


def _trace(
    rows: Sequence[Row], sides: Sequence[Executable], plans: Sequence[Run]
) -> list[dict[tuple[str, int | None], State]]:
    states = zip(*map(_states, rows), strict=True)
    with tempfile.TemporaryDirectory(prefix="nvbench-like-") as scratch:
        runs = [
            side.measure(Path(scratch), own, plan, ["--timer", "cupti"])
            for side, own, plan in zip(sides, states, plans, strict=True)
        ]
    return [{(state.id, state.device): state for state in run.states()} for run in runs]


def _states(row: Row) -> tuple[State, State]:
    return row.baseline[0].state, row.candidate[0].state


def _traces_of(row: Row, runs: Sequence[dict[tuple[str, int | None], State]]) -> slowdowns.Traces:
    found = [
        run.get((state.id, state.device)) for run, state in zip(runs, _states(row), strict=True)
    ]
    states = [state for state in found if state and state.status == "ok"]
    if len(states) < len(found):
        return "Not traced. The state did not run to its end under the tracer."
    if all(map(slowdowns.is_traced, states)):
        return states
    return (
        slowdowns.why_untraced(states)
        or "Not traced. The command or the benchmark sets its own timer."
    )


def _cause(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "The run was interrupted"
    if isinstance(error, TimeoutError):
        return "The --budget ran out"
    return f"The traced run failed: {str(error).rpartition('` ')[2][:200].splitlines()[0]}"
