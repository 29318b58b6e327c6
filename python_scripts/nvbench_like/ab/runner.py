"""Hands processes to the workers, within the job's budget, and reads what they wrote."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from nvbench_like.ab.executables import Executable, ExecutablePair
from nvbench_like.ab.request import Request
from nvbench_like.ab.scheduler import GRACE
from nvbench_like.ab.worker import Ended, Listing, Process, Processes, RoundWorker
from nvbench_like.errors import InputError
from nvbench_like.folders import scratch_folder
from nvbench_like.masking import quote_command
from nvbench_like.programs.command import Finished, crash_signal
from nvbench_like.programs.flags import Flags
from nvbench_like.programs.harness import Length, Subset
from nvbench_like.programs.pytest_harness import continued
from nvbench_like.results import Run, State, Status
from nvbench_like.suite.gpus import choose_gpus
from nvbench_like.suite.slurm_workers import SlurmWorkers
from nvbench_like.suite.workers import LocalWorkers, Workers

T = TypeVar("T")
_LONGEST_ROUND = 7 * 24 * 3600.0
"""Seconds, without a budget. An executable of ours ends a state that hangs long before."""
_MOST_LISTED_AT_ONCE = 8


class Clock:
    def __init__(self, budget: float | None) -> None:
        self.budget, self._start = budget, time.monotonic()

    @property
    def now(self) -> float:
        return time.monotonic() - self._start

    def left(self, share: float = 1) -> float:
        """The seconds until this share of the budget is spent."""
        return share * (self.budget or math.inf) - self.now


class Attempt(NamedTuple):
    """One process. It has a run or a failure, unless it was cut before it wrote anything."""

    seconds: float
    run: Run | None = None
    failure: tuple[Status, InputError] | None = None
    is_cut: bool = False
    is_refusal: bool = False
    """Whether it failed by its own exit code, as for a wrong flag, and did not crash or hang."""


class Runner:
    def __init__(
        self,
        workers: Workers[Processes | Listing, list[Ended]],
        threads: ThreadPoolExecutor,
        scratch: Path,
        clock: Clock,
    ) -> None:
        self.workers, self.threads, self.scratch, self.clock = workers, threads, scratch, clock

    def stop(self) -> None:
        """Ends every process. Nothing can run afterwards."""
        self.workers.stop()
        self.threads.shutdown(cancel_futures=True)

    def first_done(self, futures: Iterable[Future[T]]) -> set[Future[T]]:
        """Raises `TimeoutError` when the budget is over, as it can be while Slurm queues a task."""
        seconds = min(max(self.clock.left(1 + 1.5 * GRACE), 0), _LONGEST_ROUND)
        if not (done := wait(futures, seconds, FIRST_COMPLETED).done):
            raise TimeoutError
        return done

    def each(self, calls: Iterable[Callable[[], T]]) -> Iterator[T]:
        """Their answers, as they come. As many run at once as there are workers."""
        futures = {self.threads.submit(call) for call in calls}
        while futures:
            for future in self.first_done(futures):
                futures.remove(future)
                yield future.result()

    def measure(
        self,
        pair: ExecutablePair,
        states: Mapping[bool, Sequence[State]],
        length: Length,
        more: Flags,
        timeout: float | None,
        needs_first: bool = False,
    ) -> dict[bool, Attempt]:
        """Runs the sides in the order of `states`, on one GPU. No states stand for all."""
        attempts = self._run_sides(pair, states, length, more, timeout, needs_first)
        for side, attempt in attempts.items():
            while attempt.run and (rest := _left_over(pair.present[side], attempt)):
                left = timeout and timeout - sum(each.seconds for each in attempts.values())
                if left is not None and left <= 0:
                    attempts[side] = attempt._replace(is_cut=True)
                    break
                later = self._run_sides(pair, {side: rest}, length, more, left)[side]
                run = continued(attempt.run, later.run) if later.run else attempt.run
                attempts[side] = attempt = later._replace(
                    seconds=attempt.seconds + later.seconds, run=None if later.failure else run
                )
                if len(_left_over(pair.present[side], attempt)) == len(rest):
                    break
        return attempts

    def _run_sides(
        self,
        pair: ExecutablePair,
        states: Mapping[bool, Sequence[State]],
        length: Length,
        more: Flags,
        timeout: float | None,
        needs_first: bool = False,
    ) -> dict[bool, Attempt]:
        """One process for each side."""
        with ExitStack() as stack:
            results, processes = [], []
            for side, own in states.items():
                executable = pair.present[side]
                harness, plan = executable.harness, executable.plan
                assert harness
                result = stack.enter_context(scratch_folder(self.scratch)) / "round.json"
                subset = Subset(own, plan) if own else None
                argv = harness.measuring(result, length, subset, {**pair.flags(side), **more})
                results.append(result)
                processes.append(Process(argv, str(result) if harness.has_journal else None))
            task = Processes(processes, min(timeout or math.inf, _LONGEST_ROUND), needs_first)
            ends = zip(states, self.workers.run(task), results, strict=False)
            return {side: self._read(pair.present[side], end, file) for side, end, file in ends}

    def _read(self, executable: Executable, ended: Ended, result: Path) -> Attempt:
        assert executable.harness
        argv = executable.command.argv
        os.listdir(result.parent)  # noqa: PTH208 - Makes NFS forget that the file was absent.
        if ended.problem:
            return Attempt(ended.seconds, failure=("crashed", InputError(ended.problem)))
        if ended.code is None and self.clock.budget is None:
            error = InputError(f"`{quote_command(argv)}` did not end")
            return Attempt(ended.seconds, failure=("timed_out", error))
        if ended.code is None:
            with suppress(InputError):
                return Attempt(ended.seconds, executable.harness.read_stopped(result), is_cut=True)
            return Attempt(ended.seconds, is_cut=True)
        crash = crash_signal(ended.code)
        try:
            run = executable.harness.read(Finished(argv, ended.code, ended.out, ended.err), result)
        except InputError as error:
            is_refusal = 0 <= ended.code < 128
            status: Status = "failed" if is_refusal else "crashed"
            return Attempt(ended.seconds, failure=(status, error), is_refusal=is_refusal)
        if crash and not executable.harness.has_ended_early(run):
            executable.crashes.append(crash)
        return Attempt(ended.seconds, run)


def _left_over(executable: Executable, attempt: Attempt) -> list[State]:
    """The states that a process did not reach, and that a new one should measure."""
    run, harness = attempt.run, executable.harness
    if attempt.is_cut or not (run and harness and harness.has_ended_early(run)):
        return []
    return [state for state in run.states() if state.status == "not_run"]


@contextmanager
def runners(
    request: Request, pairs: Sequence[ExecutablePair], clock: Clock
) -> Iterator[tuple[Runner, Runner]]:
    """One that lists, on several processors at once, and one that measures, with a GPU a worker."""
    with ExitStack() as stack:
        # Slurm's nodes must see the files, and the working folder is where the commands need to be.
        scratch = stack.enter_context(scratch_folder(Path.cwd() if request.slurm else None))

        def runner(workers: Workers[Processes | Listing, list[Ended]]) -> Runner:
            started = Runner(workers, ThreadPoolExecutor(workers.count), scratch, clock)
            stack.callback(workers.close)
            stack.callback(started.stop)
            return started

        if slurm := request.slurm:
            words = [w for pair in pairs for each in pair.present.values() for w in each.typed]
            options = [*slurm.options]
            shared = runner(SlurmWorkers(RoundWorker, scratch, slurm.tasks, options, words))
            yield shared, shared
            return
        gpus: Sequence[str | None] = _gpus(request.gpus, pairs) if request.gpus else [None]
        at_once = min(max(len(os.sched_getaffinity(0)), 2), _MOST_LISTED_AT_ONCE)
        lister = runner(LocalWorkers(RoundWorker, [gpus[0]] * at_once))
        yield lister, runner(LocalWorkers(RoundWorker, gpus))


def _gpus(choice: str, pairs: Sequence[ExecutablePair]) -> list[str]:
    """Any executable can tell, so one that crashes does not stop the job."""
    commands = [each.command.argv for pair in pairs for each in pair.present.values()]
    for command in commands[1:4]:
        with suppress(InputError):
            return choose_gpus(choice, command)
    return choose_gpus(choice, commands[0])
