"""A benchmark command, and the flags that make it measure some states briefly."""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nvbench_like.ab import pytest_suite
from nvbench_like.errors import DamagedFileError, InputError
from nvbench_like.programs.command import Finished, crash_signal, run_command, split_command
from nvbench_like.results import Meta, Run, State, read_run

_SAMPLES, _SECONDS = "12", "0.025"
_BRIEFLY = {"--min-samples": "6", "--max-time": "0.005", "--batch-target-time": "0.005"}
_SOME_STATE_FAILED = 2
_BENCHMARK_FLAGS = {"-b", "--benchmark"}
DEVICE_FLAGS = {"-d", "--device", "--devices"}
STOPPING_FLAGS = {
    *("--stopping-criterion", "--precision", "--max-time", "--min-time", "--max-noise"),
    *("--max-angle", "--min-r2", "--target-samples"),
}
_READS_AS_INDEX = re.compile(r"\s*[+-]?\d")
"""NVBench reads a number's prefix, so its `-b 2d_stencil` may run the benchmark with index 2."""


@dataclass(frozen=True)
class Deadline:
    at: float | None
    """On `time.monotonic`'s clock."""

    def left(self) -> float | None:
        """Raises `TimeoutError` once it has passed."""
        if self.at is None:
            return None
        if (seconds := self.at - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds


class Executable:
    def __init__(self, command: str, deadline: Deadline, only: Sequence[str] = ()) -> None:
        """`only` holds the ids of the states to measure; none stands for all."""
        self._only = only
        self.argv = split_command(command)
        self._deadline = deadline
        self._given = {word.partition("=")[0] for word in self.argv[1:]}
        self._sampling: dict[str, str] = {}
        self._flags: list[str] = []
        self.can_be_brief = False
        self.crashes: list[str] = []
        """The signal of each process that crashed after it had written its whole result."""
        version = self._ask("--version")
        self.is_ours = any(line.startswith("nvbench_like ") for line in version.out.splitlines())
        self.is_pytest = pytest_suite.is_pytest(f"{version.out}\n{version.err}")
        self.modules: dict[str, Path] = {}
        """What a pytest command has imported."""
        if self.is_pytest:
            self.is_ours, self._given = True, pytest_suite.given_flags(self.argv)
        if only and (not self.is_ours or "--states" in self._given):
            raise InputError(f"cannot choose states by id for {command!r}")

    def configure(self, device: int | None, as_nvbench: bool) -> None:
        """Chooses the flags of every round. What the user's command sets is left to it."""
        wanted = {"--min-samples": _SAMPLES}
        if as_nvbench:
            wanted |= self._nvbench_flags()
        elif not self._given & STOPPING_FLAGS:
            wanted |= {"--stopping-criterion": "precision", "--max-time": _SECONDS}
            wanted |= {"--batch-target-time": _SECONDS}  # For a command with --method nvbench.
            self.can_be_brief = True
        if device is None and not self._given & DEVICE_FLAGS and self._may_use_several_gpus():
            device = 0
        self._sampling = wanted
        self._flags = ["-q"] + ([] if device is None else ["-d", str(device)])

    @property
    def folder(self) -> Path:
        """Where the command runs."""
        option, _, folder = "".join(self.argv[1:2]).partition("=")
        return Path(folder if (self.argv[0], option) == ("env", "--chdir") else "")

    @property
    def names_device(self) -> bool:
        return bool(self._given & DEVICE_FLAGS)

    def measure(
        self,
        scratch: Path,
        states: Sequence[State] = (),
        plan: Run | None = None,
        more_flags: Sequence[str] = (),
        is_brief: bool = False,
    ) -> Run:
        """Measures at least `states`, which are from the earlier run `plan`; without them, all."""
        result = scratch / "round.json"
        result.unlink(missing_ok=True)
        sampling = self._sampling | (_BRIEFLY if is_brief else {})
        flags = [word for pair in sampling.items() if pair[0] not in self._given for word in pair]
        flags += [*self._flags, *more_flags, "--json", str(result)]
        if plan:
            flags += self._selecting_flags(scratch, states, plan)
        elif self._only:
            flags += _listing_flags(scratch, self._only)
        # A scoped flag after a `-b` would apply to that benchmark only.
        scopes = (i for i, w in enumerate(self.argv) if w.partition("=")[0] in _BENCHMARK_FLAGS)
        at = next(scopes, len(self.argv))
        codes = (0, _SOME_STATE_FAILED)
        if self.is_pytest:
            flags, codes = pytest_suite.respell(flags, scratch), pytest_suite.EXIT_CODES
        finished = run_command([*self.argv[:at], *flags, *self.argv[at:]], self._deadline.left())
        if self.is_pytest and result.is_file():
            self.modules |= pytest_suite.loaded_modules(scratch)
        if (crash := crash_signal(finished.code)) and result.is_file():
            with suppress(DamagedFileError):
                run = read_run(result)
                self.crashes.append(crash)
                return run
        if finished.code not in codes:
            raise finished.failure()
        if not result.is_file():
            raise finished.failure("wrote no result; is it a benchmark executable?")
        return read_run(result)

    def _selecting_flags(self, scratch: Path, states: Sequence[State], plan: Run) -> list[str]:
        """None where they would clash with the command's own."""
        if not self.is_ours:
            return [] if self._given & _BENCHMARK_FLAGS else _narrowing_flags(states, plan)
        if "--states" in self._given:
            return []
        return _listing_flags(scratch, [state.id for state in states])

    def _ask(self, flag: str) -> Finished:
        return run_command([*self.argv, flag], self._deadline.left())

    def _may_use_several_gpus(self) -> bool:
        if self.is_pytest or not self.is_ours:
            return not self.is_pytest
        try:
            return len(json.loads(self._ask("--jsonlist-devices").out)["devices"]) > 1
        except (ValueError, LookupError, TypeError):
            return False

    def _nvbench_flags(self) -> dict[str, str]:
        """NVBench refuses unknown flags, and has gained some over the years."""
        flags = {"--method": "nvbench"} if self.is_ours else {}
        usage = self._ask("--help").out
        if not self._given & STOPPING_FLAGS:
            if "--stopping-criterion" in usage:
                flags["--stopping-criterion"] = "stdrel"
            flags |= {"--min-time": _SECONDS, "--max-noise": "100"}
        if "--batch-target-time" in usage:
            flags["--batch-target-time"] = _SECONDS
        return flags


def identity(command: Sequence[str], meta: Meta) -> object:
    """Equal for commands that run one build in one way, wherever its executable lies."""
    if not (meta.build and meta.argv):
        return command
    # Words before the executable, as in `env LD_LIBRARY_PATH=new`, can change the code that runs.
    wrapper = command[: command.index(meta.argv[0])] if meta.argv[0] in command else []
    return wrapper, meta.build, meta.argv[1:]


def _listing_flags(scratch: Path, ids: Sequence[str]) -> list[str]:
    listing = scratch / "states.txt"
    listing.write_text("".join(f"{each}\n" for each in dict.fromkeys(ids)))
    return ["--states", str(listing)]


def _narrowing_flags(states: Sequence[State], plan: Run) -> list[str]:
    """NVBench cannot list states, but `-b` and `-a` can select a grid that holds them."""
    wanted: dict[str, list[State]] = {}
    for state in states:
        wanted.setdefault(state.benchmark, []).append(state)
    names = [benchmark.name for benchmark in plan.benchmarks]
    is_ambiguous = len(set(names)) < len(names) or any(map(_READS_AS_INDEX.match, wanted))
    if is_ambiguous or any(key.repeat for key, _ in plan.keyed_states()):
        return []
    flags = []
    for benchmark in plan.benchmarks:
        if own := wanted.get(benchmark.name):
            flags += ["-b", benchmark.name]
            for axis in benchmark.axes:
                words = list(dict.fromkeys(str(s.axis_values.get(axis.name, "")) for s in own))
                if len(words) < len(axis.values) and all(map(_is_plain, [axis.name, *words])):
                    flags += ["-a", f"{axis.name}=[{','.join(words)}]"]
    return flags


def _is_plain(word: str) -> bool:
    """NVBench's axis grammar has no escapes, and trims spaces."""
    return bool(word) and word == word.strip() and not set(word) & set(",:[]=")
