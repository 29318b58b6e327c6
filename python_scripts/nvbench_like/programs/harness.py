"""What differs between the kinds of program that run benchmarks: ours, NVBench's and pytest."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import DamagedFileError
from nvbench_like.files import write_text
from nvbench_like.programs.benchmark_command import BenchmarkCommand
from nvbench_like.programs.command import Finished, crash_signal
from nvbench_like.programs.flags import Flag, Flags, Group, spell
from nvbench_like.results import Run, State, read_run

PLAIN_RUN_CALLS = 40
"""The fewest samples that a plain run takes, unless they last over a second."""


class Length(NamedTuple):
    """How long to measure each state. A benchmark's own `set_min_samples` always holds."""

    seconds: float | None
    """None leaves it to the benchmark's own stopping criterion."""
    sees_stalls: bool = False
    """Whether to go on to `PLAIN_RUN_CALLS` calls, if a second allows."""
    samples: int = 0
    """The fewest to take, where more are wanted than the benchmark asks for."""


class Subset(NamedTuple):
    """Some states of the earlier run or listing `plan`. A process may measure others too."""

    states: Sequence[State]
    plan: Run | None


class Harness(ABC):
    """Turns a wish into a command line, and a finished process into its result."""

    is_ours = True
    """Whether it measures by our method, selects states by id, and can trace kernels."""
    has_journal = False
    """Whether a file beside its result shows that it has got through its start-up."""
    exit_codes: Sequence[int] = (0, 2)
    """Those after which every state has a result, though that may be a failure."""

    def __init__(self, command: BenchmarkCommand) -> None:
        self.command = command

    @abstractmethod
    def measuring(
        self, result: Path, length: Length, subset: Subset | None, more: Flags
    ) -> list[str]:
        """The command that measures `subset`, or else every state, and writes `result`.

        `more` replaces flags of the user's, who otherwise has the last word. This may put other
        files beside `result`.
        """

    def read(self, finished: Finished, result: Path) -> Run:
        """Also after a crash that came once the result was whole. Raises `InputError`."""
        if crash_signal(finished.code) and result.is_file():
            with suppress(DamagedFileError):
                return read_run(result)
        if finished.code not in self.exit_codes:
            raise finished.failure()
        if not result.is_file():
            raise finished.failure("wrote no result; is it a benchmark executable?")
        return read_run(result)

    def read_stopped(self, result: Path) -> Run:
        """What a process that we ended had finished. Raises `InputError`."""
        return read_run(result)

    def has_ended_early(self, run: Run) -> bool:
        """Whether the process that wrote `run` stopped before the end of its states."""
        return False

    def _with(self, wishes: Flags, orders: Flags) -> BenchmarkCommand:
        """`wishes` yield to the user's own flags, and `orders` replace them."""
        has_criterion = self.command.has(Group.STOPPING)
        kept = {
            flag: value
            for flag, value in wishes.items()
            if not (self.command.has(flag) or (has_criterion and flag.group is Group.STOPPING))
        }
        return self.command.without(*orders).with_flags({**kept, **orders})


def write_states_file(result: Path, subset: Subset) -> Path:
    """Lists the states' ids in a file beside `result`."""
    file = result.with_name("states.txt")
    write_text(file, "".join(f"{each}\n" for each in dict.fromkeys(s.id for s in subset.states)))
    return file


class OurHarness(Harness):
    has_journal = True

    def measuring(
        self, result: Path, length: Length, subset: Subset | None, more: Flags
    ) -> list[str]:
        wishes: dict[Flag, object] = {Flag.QUIET: True}
        if more.get(Flag.METHOD) == "nvbench":
            wishes |= {Flag.STOPPING_CRITERION: "stdrel", **_nvbench_length(length)}
        elif length.seconds is not None:
            # With any precision accepted, the criterion stops at its first look.
            end = {Flag.PRECISION: 100} if length.sees_stalls else {Flag.MAX_TIME: length.seconds}
            wishes |= {Flag.STOPPING_CRITERION: "precision", **end}
        if length.seconds is not None:
            wishes[Flag.BATCH_TARGET_TIME] = length.seconds
        orders = {**more, Flag.JSON: result}
        if length.samples:
            orders[Flag.MIN_SAMPLES] = length.samples
        if subset:
            orders[Flag.STATES] = write_states_file(result, subset)
        return self._with(wishes, orders).argv


class NVBenchHarness(Harness):
    is_ours = False

    def __init__(self, command: BenchmarkCommand, usage: str) -> None:
        """`usage` is its `--help`: NVBench refuses unknown flags, and has gained some over time."""
        super().__init__(command)
        self._usage = usage

    def measuring(
        self, result: Path, length: Length, subset: Subset | None, more: Flags
    ) -> list[str]:
        newer = {Flag.STOPPING_CRITERION: "stdrel", Flag.BATCH_TARGET_TIME: _nvbench_time(length)}
        wishes: dict[Flag, object] = {f: v for f, v in newer.items() if str(f) in self._usage}
        wishes |= {**_nvbench_length(length), Flag.QUIET: True}
        orders: Flags = {flag: value for flag, value in more.items() if flag != Flag.METHOD}
        argv = self._with(wishes, {**orders, Flag.JSON: result}).argv
        if subset and not self.command.has(Flag.BENCHMARK):
            argv += _narrowing_words(subset)
        return argv


_NVBENCH_SECONDS = 0.025
_READS_AS_INDEX = re.compile(r"\s*[+-]?\d")
"""NVBench reads a number's prefix, so its `-b 2d_stencil` may run the benchmark with index 2."""


def _nvbench_time(length: Length) -> float:
    return max(length.seconds or 0, _NVBENCH_SECONDS)


def _nvbench_length(length: Length) -> Flags:
    """Its only time is the mean, so every round must be long enough to see a stall."""
    return {
        Flag.MIN_SAMPLES: PLAIN_RUN_CALLS,
        Flag.MIN_TIME: _nvbench_time(length),
        Flag.MAX_NOISE: 100,
    }


def _narrowing_words(subset: Subset) -> list[str]:
    """NVBench cannot list states, but `-b` and `-a` can select a grid that holds them."""
    if subset.plan is None:
        return []
    wanted: dict[str, list[State]] = {}
    for state in subset.states:
        wanted.setdefault(state.benchmark, []).append(state)
    names = [benchmark.name for benchmark in subset.plan.benchmarks]
    is_ambiguous = len(set(names)) < len(names) or any(map(_READS_AS_INDEX.match, wanted))
    if is_ambiguous or any(key.repeat for key, _ in subset.plan.keyed_states()):
        return []
    words = []
    for benchmark in subset.plan.benchmarks:
        if own := wanted.get(benchmark.name):
            words += spell({Flag.BENCHMARK: benchmark.name})
            for axis in benchmark.axes:
                values = list(dict.fromkeys(str(s.axis_values.get(axis.name, "")) for s in own))
                if len(values) < len(axis.values) and all(map(_is_plain, [axis.name, *values])):
                    words += spell({Flag.AXIS: f"{axis.name}=[{','.join(values)}]"})
    return words


def _is_plain(word: str) -> bool:
    """NVBench's axis grammar has no escapes, and trims spaces."""
    return bool(word) and word == word.strip() and not set(word) & set(",:[]=")
