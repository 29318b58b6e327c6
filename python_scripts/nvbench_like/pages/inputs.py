"""The result files that a command line names."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from nvbench_like.errors import InputError
from nvbench_like.results import Run, read_run, result_files
from nvbench_like.verdict.selection import parse_selection


def read_selected(paths: Sequence[Path], flags: Iterable[tuple[str, str]] = ()) -> list[Run]:
    """Reads files and folders, and keeps the states that `-b` and `-a` choose: at least one."""
    selection = parse_selection(flags)
    files = {file.absolute(): file for path in paths for file in result_files(path)}
    runs = [read_run(file) for file in files.values()]
    where = str(paths[0]) if len(paths) == 1 else "these files"
    states = [state for run in runs for state in run.states()]
    if not states:
        raise InputError(f"there is no state in {where}")
    selection.check(states, where)
    return [
        replace(
            run,
            benchmarks=[
                replace(benchmark, states=list(filter(selection.admits, benchmark.states)))
                for benchmark in run.benchmarks
            ],
        )
        for run in runs
    ]
