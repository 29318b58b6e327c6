"""Results as flat records, one for each state."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nvbench_like.results import Run, State, Status, Time, metric_label, read_run, result_files


class Record(dict[str, Any]):
    """One state, as a `dict` whose fixed keys are also typed attributes. Times are seconds.

    After those come the state's axis values by name and its summaries by tag. A name that is
    taken gets the prefix `axis:` or `summary:`.
    """

    file: str
    benchmark: str
    state: str
    device: str
    """The GPU's model, or `host`."""
    device_id: int | None
    status: Status
    reason: str
    """Why the status is not `ok`."""
    metric: str
    """Which time is the headline: `cold`, `span`, `host` or `real`; empty without one."""
    time: float | None
    """The typical time; the mean in a file that has none."""
    time_low: float | None
    time_high: float | None
    """The 95% interval of a typical time."""
    noise: float | None
    """The samples' standard deviation over their mean."""
    sample_count: int | None
    warnings: str
    """The messages, one a line."""

    def __getattr__(self, name: str) -> Any:
        if name not in FIXED_KEYS:
            raise AttributeError(f"a record has no attribute {name!r}; try record[{name!r}]")
        return self[name]


FIXED_KEYS = tuple(Record.__annotations__)


def load(path: str | os.PathLike[str]) -> list[Record]:
    """Reads a result file, or all in a folder. `pandas.DataFrame(load(path))` is a tidy table.

    Raises `nvbench_like.InputError`, with the cause, for anything but a result of nvbench_like,
    NVBench, Google Benchmark or pytest-benchmark.
    """
    return list(records_of([read_run(file) for file in result_files(Path(path))]))


def records_of(runs: Sequence[Run]) -> Iterator[Record]:
    names = {name for run in runs for state in run.states() for name in state.axis_values}
    axis_keys = {name: f"axis:{name}" if name in FIXED_KEYS else name for name in names}
    taken = {*FIXED_KEYS, *axis_keys.values()}
    for run in runs:
        for state in run.states():
            record = _fixed_part(run, state)
            record.update((axis_keys[name], value) for name, value in state.axis_values.items())
            for tag, summary in state.summaries.items():
                if summary.value is not None:
                    record[f"summary:{tag}" if tag in taken else tag] = summary.value
            yield record


def _fixed_part(run: Run, state: State) -> Record:
    time = state.times[state.headline] if state.headline else Time()
    return Record(
        file=str(run.path),
        benchmark=state.benchmark,
        state=state.name,
        device=run.device_name(state.device),
        device_id=state.device,
        status=state.status,
        reason=state.reason,
        metric=metric_label(state.headline or ""),
        time=time.value,
        time_low=time.low,
        time_high=time.high,
        noise=time.noise,
        sample_count=time.count,
        warnings="\n".join(warning.message for warning in state.warnings),
    )
