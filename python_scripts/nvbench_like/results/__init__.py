"""Result files of nvbench_like, NVBench, Google Benchmark and pytest-benchmark, as one model.

Internal: `__all__` lists what the rest of the package may use. Users have `nvbench_like.load`.
"""

from nvbench_like.results.metrics import (
    BATCH,
    BUSY,
    COLD,
    CPU,
    HOST,
    REAL,
    SPAN,
    SUSTAINED,
    metric_kind,
    metric_label,
    metric_prefix,
    parse_metric,
)
from nvbench_like.results.model import (
    FAILURES,
    Axis,
    Benchmark,
    Device,
    Kernel,
    Meta,
    Run,
    State,
    StateKey,
    StateWarning,
    Status,
    Summary,
    Time,
    Value,
)
from nvbench_like.results.reader import parse_run, read_run, result_files, result_stem
from nvbench_like.results.sidecars import find_sidecar, read_clocks, read_samples

__all__ = [
    "BATCH",
    "BUSY",
    "COLD",
    "CPU",
    "FAILURES",
    "HOST",
    "REAL",
    "SPAN",
    "SUSTAINED",
    "Axis",
    "Benchmark",
    "Device",
    "Kernel",
    "Meta",
    "Run",
    "State",
    "StateKey",
    "StateWarning",
    "Status",
    "Summary",
    "Time",
    "Value",
    "find_sidecar",
    "metric_kind",
    "metric_label",
    "metric_prefix",
    "parse_metric",
    "parse_run",
    "read_clocks",
    "read_run",
    "read_samples",
    "result_files",
    "result_stem",
]
