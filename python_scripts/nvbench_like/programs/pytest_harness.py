"""A pytest command whose tests use the fixture `nvbench`, or pytest-benchmark's."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from nvbench_like.errors import InputError
from nvbench_like.programs.command import Finished
from nvbench_like.programs.flags import Flag, Flags
from nvbench_like.programs.harness import Harness, Length, Subset, write_states_file
from nvbench_like.results import Run, State, read_run

_PREFIX = "--nvbench-"
_PLUGIN_FLAGS = (
    Flag.JSON,
    Flag.MAX_TIME,
    Flag.MIN_SAMPLES,
    Flag.OTHER_STREAMS,
    Flag.STATES,
    Flag.TIMER,
)
"""Those of an executable that the plugin has too, after its prefix."""
_ALWAYS = (f"{_PREFIX}only", f"{_PREFIX}pytest-benchmark")
_USAGE_ERROR = 4


class PytestHarness(Harness):
    exit_codes = (0, 1)

    def measuring(
        self, result: Path, length: Length, subset: Subset | None, more: Flags
    ) -> list[str]:
        if Flag.DEVICE in more:
            raise InputError("--device is not for pytest; set CUDA_VISIBLE_DEVICES instead")
        flags = {**more, Flag.JSON: result}
        has_own_time = any(word.startswith(_respelt(Flag.MAX_TIME)) for word in self.command.argv)
        if length.seconds is not None and not length.sees_stalls and not has_own_time:
            flags[Flag.MAX_TIME] = length.seconds
        if length.samples:
            flags[Flag.MIN_SAMPLES] = length.samples
        if subset:
            flags[Flag.STATES] = write_states_file(result, subset)
        # A path in a word of its own would change what pytest takes for its root folder.
        own = [f"{_respelt(flag)}={flags[flag]}" for flag in _PLUGIN_FLAGS if flag in flags]
        return [*self.command.argv, *own, *_ALWAYS]

    def read(self, finished: Finished, result: Path) -> Run:
        if finished.code == _USAGE_ERROR and _ALWAYS[-1] in finished.err:
            raise finished.failure(
                "lacks our plugin; install this release of nvbench-like-bench where that pytest is"
            )
        if finished.code not in self.exit_codes and result.is_file():
            with suppress(InputError):  # A library may call `exit` with any code.
                if any(state.status == "crashed" for state in read_run(result).states()):
                    return read_run(result)
        return super().read(finished, result)

    def read_stopped(self, result: Path) -> Run:
        """The plugin notes a crash before each test, in case it is the last."""

        def final(state: State) -> State:
            is_stopped = state.status == "crashed"
            return replace(state, status="not_run", reason="") if is_stopped else state

        run = read_run(result)
        benchmarks = [replace(b, states=[*map(final, b.states)]) for b in run.benchmarks]
        return replace(run, benchmarks=benchmarks)

    def has_ended_early(self, run: Run) -> bool:
        """pytest has no supervisor, so a crash or a sticky CUDA error leaves tests unmeasured."""
        return any(state.status in ("crashed", "not_run") for state in run.states())


def continued(first: Run, rest: Run) -> Run:
    """The run `first`, with the results of a later process for the tests that it left."""
    later = {state.id: state for state in rest.states()}
    timed = [state for run in (first, rest) for state in run.states() if state.times]

    def final(state: State) -> State:
        state = later.get(state.id, state)
        if state.status != "crashed" or not timed:
            return state
        # As in one process, a test that cannot tell its device is put on that of its neighbours.
        nearest = min(timed, key=lambda s: (s.benchmark != state.benchmark, s.device is None))
        return replace(state, device=nearest.device)

    files = {file.path: file for run in (rest, first) for file in run.meta.record.files}
    return replace(
        first,
        meta=replace(first.meta, record=replace(first.meta.record, files=[*files.values()])),
        devices={**first.devices, **rest.devices},
        benchmarks=[replace(b, states=[*map(final, b.states)]) for b in first.benchmarks],
    ).with_record()


def _respelt(flag: Flag) -> str:
    return _PREFIX + str(flag).removeprefix("--")
