"""One GPU, or the host, and its three tasks: to identify the code, to evaluate and to confirm."""

import math
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from nvbench_like.errors import InputError
from nvbench_like.masking import mask_text
from nvbench_like.programs.child import Children
from nvbench_like.programs.command import startup_timeout
from nvbench_like.programs.server import Document, NoResult, Server
from nvbench_like.results import Run, parse_run
from nvbench_like.results.record import LoadedFile, RunRecord
from nvbench_like.suite.gpus import on_gpu
from nvbench_like.tune.benchmarks import Sampling, TunedBenchmarks
from nvbench_like.tune.confirm import Withdrawal, confirm
from nvbench_like.tune.faults import is_machine_fault
from nvbench_like.tune.model import Evaluation, Goal, Reading, Settings, Winner, key
from nvbench_like.tune.readings import may_stall

CLEARLY_SLOWER = 1.5
"""A configuration that takes this many times the best one's time is not looked at again."""
_DEADLINES_PER_REQUEST = 3


class Variant(Struct, frozen=True):
    configuration: Settings
    command: Sequence[str]


class _Task(Struct, frozen=True, tag=True):
    tuned: TunedBenchmarks
    sampling: Sampling
    seconds: float | None
    """The most that the whole task may take."""


class Identify(_Task, frozen=True):
    command: Sequence[str]


class Evaluate(_Task, frozen=True):
    variant: Variant
    goals: Sequence[tuple[Goal, float | None]]
    """Each with its best time so far."""


class Confirm(_Task, frozen=True):
    entrants: Sequence[Variant]
    goal: Goal
    seed: int
    has_unheld_times: bool = False


TuneTask = Identify | Evaluate | Confirm


class TuneAnswer(Struct, frozen=True):
    """`Confirm` gives a winner, or else an evaluation with an entrant's failure."""

    evaluation: Evaluation | None = None
    winner: Winner | None = None
    record: RunRecord | None = None
    files: Sequence[LoadedFile] = ()
    """The user's files that its processes loaded, and that no earlier answer has listed."""


class TuneWorker:
    def __init__(self, children: Children, gpu: str | None = None) -> None:
        self._children = children
        self._prefix = on_gpu(gpu)
        self._server: Server | None = None
        self._device = ""
        self._end = math.inf
        self._loaded: set[LoadedFile] = set()

    def run(self, task: TuneTask) -> TuneAnswer:
        self._end = time.monotonic() + (task.seconds or math.inf)
        listed = self._loaded.copy()
        if isinstance(task, Identify):
            answer = TuneAnswer(record=self._identify(task.command))
        elif isinstance(task, Evaluate):
            answer = TuneAnswer(self._evaluate(task))
        else:
            answer = self._confirm(task)
        return replace(answer, files=list(self._loaded - listed))

    def close(self) -> None:
        if server := self._server:
            self._server = None
            server.close()

    def _identify(self, command: Sequence[str]) -> RunRecord:
        try:
            return self._parse(self._started(command).greeting, command).meta.record
        except NoResult as error:
            raise InputError(str(error)) from error

    def _evaluate(self, task: Evaluate) -> Evaluation:
        start, self._device = time.monotonic(), ""
        readings = []
        for goal, best in task.goals:
            limit = CLEARLY_SLOWER * (best or math.inf)
            own, is_in_doubt = self._measure(task.tuned, task.sampling, task.variant, goal)
            seconds = goal.seconds(own) or math.inf
            is_new_best = seconds < (best or 0) and task.tuned.has_few_calls(seconds)
            if is_new_best or (is_in_doubt and seconds < limit):
                longer = replace(task.sampling, look="long")
                own, _ = self._measure(task.tuned, longer, task.variant, goal)
            if (goal.seconds(own) or 0) > limit:
                own = [replace(r, status="dropped") if r.seconds else r for r in own]
            readings += own
        wall = time.monotonic() - start
        return Evaluation.of(task.variant.configuration, readings, self._device, wall)

    def _confirm(self, task: Confirm) -> TuneAnswer:
        variants = {key(each.configuration): each for each in task.entrants}

        def measure(configuration: Settings, sampling: Sampling = task.sampling) -> list[Reading]:
            self.close()  # Each measurement gets a fresh process.
            return self._measure(task.tuned, sampling, variants[key(configuration)], task.goal)[0]

        # Where the search saw stalls, the heats must be long enough to see them too.
        look = "long" if task.sampling.look == "long" else "brief"
        in_heat = partial(measure, sampling=replace(task.sampling, look=look))
        entrants = [each.configuration for each in task.entrants]
        try:
            winner = confirm(entrants, task.goal, measure, task.seed, in_heat)
            self._check_alone(task, variants[key(winner.configuration)])
            if winner.configuration != winner.default:
                self._check_launches(task, variants[key(winner.configuration)])
            return TuneAnswer(winner=winner)
        except Withdrawal as out:
            return TuneAnswer(Evaluation.of(out.configuration, out.readings))
        finally:
            self.close()

    def _check_alone(self, task: Confirm, variant: Variant) -> None:
        """Runs each later workload in a fresh process, where no earlier one has left an output."""
        sampling = replace(task.sampling, look="brief")
        for tuned, values in task.tuned.states(task.goal.workloads)[1:]:
            self.close()
            readings, _ = self._measure(tuned, sampling, variant, Goal(values))
            if failed := [reading for reading in task.goal.own(readings) if reading.has_failed]:
                raise Withdrawal(variant.configuration, failed)

    def _check_launches(self, task: Confirm, variant: Variant) -> None:
        """A launcher that waits is timed with its host work, so only a trace shows an empty one."""

        def voids(traced: Variant) -> list[Reading]:
            sampling = replace(task.sampling, is_traced=True)
            readings, _ = self._measure(task.tuned, sampling, traced, task.goal)
            return [reading for reading in task.goal.own(readings) if reading.is_void]

        if task.has_unheld_times and self._device and (found := voids(variant)):
            on_the_host = [reading.workload for reading in voids(task.entrants[0])]
            if found := [reading for reading in found if reading.workload not in on_the_host]:
                raise Withdrawal(variant.configuration, found)

    def _measure(
        self, tuned: TunedBenchmarks, sampling: Sampling, variant: Variant, goal: Goal
    ) -> tuple[list[Reading], bool]:
        """Also tells whether a longer look is needed to show if a slow call recurs."""
        wanted, is_in_doubt = {**tuned.values(variant.configuration), **goal.per}, False
        try:
            run = self._ask(tuned, sampling, variant, wanted)
            readings = tuned.readings(run, wanted)
            is_in_doubt = tuned.sets_sampling and any(map(may_stall, run.states()))
        except NoResult as error:
            readings = [Reading(goal.per, error.status, reason=str(error))]
        readings = [_with_safe_reason(reading, variant.command) for reading in readings]
        if any(reading.has_failed for reading in readings):
            self.close()  # It may have spoilt an input that later configurations would share.
        elif absent := [reading for reading in readings if reading.status == "not_run"]:
            raise InputError(f"a state was not run: {absent[0].reason}")
        ruled_out = Reading(goal.per, "skipped", reason="a constraint rules it out")
        return readings or [ruled_out], is_in_doubt

    def _ask(
        self, tuned: TunedBenchmarks, sampling: Sampling, variant: Variant, wanted: Settings
    ) -> Run:
        server = self._started(variant.command)
        flags = tuned.measuring_flags(sampling, len(server.greeting.get("devices") or ()))
        timeout = self._at_most(_DEADLINES_PER_REQUEST * (sampling.deadline or math.inf))
        reply = server.request(tuned.request(wanted, flags), timeout)
        run = self._parse(reply, variant.command)
        devices = {state.device for state in run.states()} - {None}
        self._device = ", ".join(sorted(set(map(run.device_name, devices)))) or self._device
        return run

    def _started(self, command: Sequence[str]) -> Server:
        argv = [*self._prefix, *command]
        if not (self._server and self._server.argv == argv):
            self.close()
            self._server = Server(argv, self._children, self._at_most(startup_timeout()))
        return self._server

    def _parse(self, document: Document, command: Sequence[str]) -> Run:
        run = parse_run(document, Path(command[0]))
        self._loaded.update(file for file in run.meta.record.files if not file.system)
        return run

    def _at_most(self, seconds: float) -> float | None:
        """A timeout that keeps to the end of the task. None if there is no limit."""
        timeout = max(min(seconds, self._end - time.monotonic()), 1e-3)
        return timeout if timeout < math.inf else None


def _with_safe_reason(reading: Reading, command: Sequence[str]) -> Reading:
    """Masks credentials, and notes whether the machine may be to blame."""
    if not reading.reason:
        return reading
    may_pass = reading.status != "timed_out" and is_machine_fault(reading.reason)
    return replace(reading, reason=mask_text(reading.reason, command), may_pass=may_pass)
