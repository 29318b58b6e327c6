"""The pytest fixture `nvbench`, and its flags."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ParamSpec, TypeVar

import pytest

from nvbench_like.bench._compare import compare
from nvbench_like.bench._comparison import Comparison
from nvbench_like.bench._lone_state import Overrides, overrides
from nvbench_like.bench._pytest_run import PytestRun
from nvbench_like.bench._timing import VoidTiming, time

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_RUN = pytest.StashKey[PytestRun]()


class Fixture:
    """`bench.time` and `bench.compare`, whose result becomes the test's state.

    A candidate that loses fails the test, and so does a function that launches nothing.
    """

    def __init__(self, get_overrides: Callable[[], Overrides]) -> None:
        self._get_overrides = get_overrides
        self.time = self._recorded(time)
        self.compare = self._recorded(compare)

    def _recorded(self, measure: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            __tracebackhide__ = True
            token = overrides.set(self._get_overrides())
            try:
                result = measure(*args, **kwargs)
            finally:
                overrides.reset(token)
            if isinstance(result, VoidTiming) or (isinstance(result, Comparison) and result.lost):
                pytest.fail(str(result))
            return result

        return call


@pytest.fixture
def nvbench(request: pytest.FixtureRequest) -> Fixture:
    """Makes the test a benchmark's state. Call `nvbench.time` or `nvbench.compare` once."""
    return Fixture(partial(request.config.stash[_RUN].overrides_for, request.node))


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("nvbench", "benchmarks that use the fixture nvbench").addoption
    add("--nvbench-json", type=Path, metavar="FILE", help="write a result file")
    add("--nvbench-smoke", action="store_true", help="run each body once, untimed")
    add("--nvbench-only", action="store_true", help="run only the tests that use the fixture")
    add("--nvbench-states", type=Path, metavar="FILE", help="run only the states with these ids")
    add("--nvbench-max-time", type=float, metavar="SECONDS", help="replace each call's max_time")
    add("--nvbench-min-samples", type=int, metavar="N", help="take at least this many samples")
    add("--nvbench-timer", choices=("events", "cupti", "both"), help="replace each call's timer")
    add(
        "--nvbench-other-streams",
        choices=("check", "ignore", "include"),
        help="replace each call's other_streams",
    )
    add(
        "--nvbench-pytest-benchmark",
        action="store_true",
        help="also make states of the tests that use pytest-benchmark's fixture",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_RUN] = PytestRun(config)
    config.pluginmanager.register(config.stash[_RUN], "nvbench_like_run")
