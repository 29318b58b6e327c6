"""Gives each slower GPU state of a comparison its explanation."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from nvbench_like.explain.profilers import profiler_commands
from nvbench_like.explain.traces import clock_findings, findings
from nvbench_like.results import State
from nvbench_like.verdict.explanation import Explanation
from nvbench_like.verdict.model import Comparison, Measurement, Row

Traces = Sequence[State] | str
"""The baseline's and the candidate's, or the reason that there are none."""

_NOTHING = "Nothing differs in the traces: not the kernels, their times, the gaps or the clock."
_ONLY_FASTER = "Nothing takes longer in the traces."
UNTRACED = "Not traced; record both sides with --timer both to see which kernels differ."


def slower_rows(comparison: Comparison) -> list[Row]:
    return [row for row in comparison.rows if _is_due(row)]


def recorded_traces(row: Row) -> Traces:
    """Those that the comparison's own runs hold."""
    sides = [_first_traced(side) for side in (row.baseline, row.candidate)]
    if len(traced := [state for state in sides if state]) == len(sides):
        return traced
    states = [state for side in (row.baseline, row.candidate) for _, state in side]
    return why_untraced(states) or UNTRACED


def is_traced(state: State) -> bool:
    return bool(state.kernels) or (state.status == "ok" and state.timer in ("cupti", "both"))


def why_untraced(states: Sequence[State]) -> str:
    refusals = (w.message for s in states for w in s.warnings if w.kind == "cupti_unavailable")
    refusal = next(refusals, "").removeprefix("Only events timed this state. ")
    return refusal and f"Not traced, as CUPTI is unavailable: {refusal}"


def explained(
    comparison: Comparison,
    traces_of: Callable[[Row], Traces] = recorded_traces,
    command: Sequence[str] = (),
) -> Comparison:
    """`command` runs the candidate; by default it is the one that its file records."""
    rows = [
        replace(row, explanation=_explain(row, traces_of(row), command)) if _is_due(row) else row
        for row in comparison.rows
    ]
    return replace(comparison, rows=rows)


def _is_due(row: Row) -> bool:
    has_sides = bool(row.baseline and row.candidate)
    return row.verdict == "slower" and has_sides and row.state.device is not None


def _first_traced(side: Sequence[Measurement]) -> State | None:
    return next((state for _, state in side if is_traced(state)), None)


def _explain(row: Row, traces: Traces, command: Sequence[str]) -> Explanation:
    run, state = row.candidate[0]
    commands = profiler_commands(command or run.meta.argv, run.meta, state)
    if isinstance(traces, str):
        return Explanation(clock_findings(row.baseline[0].state, state), traces, commands)
    found = findings(*traces)
    is_slower = any(each.seconds > 0 or each.kind == "allocation" for each in found)
    note = "" if is_slower else _ONLY_FASTER if found else _NOTHING
    return Explanation(found, note, commands, traces)
