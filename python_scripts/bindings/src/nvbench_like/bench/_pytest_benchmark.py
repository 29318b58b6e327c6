"""Takes in the tests that use pytest-benchmark's fixture, so that `ab` can gate them unedited.

pytest-benchmark still does the timing, with the suite's own markers, set-up and timer.
"""

from argparse import Namespace

from nvbench_like.bench import _engine
from nvbench_like.bench._report import Stored

FIXTURE = "benchmark"

_FOR_A_GATE: dict[str, object] = {
    # Many suites switch timing off for their ordinary runs.
    "benchmark_skip": False,
    "benchmark_disable": False,
    # A gate runs the suite many times, and must not fill or consult the user's saved runs.
    "benchmark_autosave": None,
    "benchmark_save": None,
    "benchmark_compare": [],
    "benchmark_compare_fail": None,
    "benchmark_histogram": [],
    "benchmark_cprofile": None,
}


def pass_on_flags(option: Namespace) -> bool:
    """Sets pytest-benchmark's options, before it reads them. Returns whether it is installed."""
    if not hasattr(option, "benchmark_max_time"):
        return False
    vars(option).update(_FOR_A_GATE)
    if option.nvbench_max_time is not None:
        option.benchmark_max_time = str(option.nvbench_max_time)
    option.benchmark_min_rounds = max(option.benchmark_min_rounds, option.nvbench_min_samples or 0)
    return True


def result_of(fixture: object) -> Stored | None:
    """None unless the test has timed something with that fixture."""
    run = getattr(fixture, "stats", None)
    return Stored(_engine.encode_samples(run.stats.data), None) if run and run.stats.data else None
