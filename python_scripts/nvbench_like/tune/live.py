"""Tuning by measuring: the search, with builds running ahead of it, and then the confirmation."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from nvbench_like.errors import InputError
from nvbench_like.programs.child import Stopped
from nvbench_like.programs.flags import Flag
from nvbench_like.results.on_disk import command_files, with_files
from nvbench_like.results.record import RecordDifference
from nvbench_like.suite.workers import Workers
from nvbench_like.tune.benchmarks import Sampling
from nvbench_like.tune.confirm import CHALLENGERS, still_holds
from nvbench_like.tune.journal import TuneJournal
from nvbench_like.tune.model import Evaluation, Goal, Settings, Winner, key, spelled
from nvbench_like.tune.request import TuneRequest
from nvbench_like.tune.search import TuneSearch
from nvbench_like.tune.space import Point
from nvbench_like.tune.standings import Standings, TuneResult
from nvbench_like.tune.variants import Variants
from nvbench_like.tune.worker import (
    CLEARLY_SLOWER,
    Confirm,
    Evaluate,
    Identify,
    TuneAnswer,
    TuneTask,
    Variant,
)

GRACE_SECONDS = 10.0
"""How long after the end of the budget a measurement, or the default's build, may go on."""
_SECONDS_TO_COMPILE, _SHARE_OF_THE_BUDGET = 180.0, 0.2
"""A configuration may compile for this long, unless a hang would then cost more of the budget."""
_SMALLEST_DEADLINE, _TIMES_THE_DEFAULT = 10.0, 50
_SMALLEST_TIMEOUT, _SHARE_OF_THE_DEFAULT = 1.0, 0.25
"""Sampling ends after a second, or after the time that the default needs for ten calls."""
_SECONDS_BETWEEN_LINES = 30
"""Of progress during a race, which takes minutes if each process is slow to start."""
_LOOKS_AT_A_STORED_TIME = 3
"""A search may have taken hours, so one disturbed measurement does not discard it."""

TuneWorkers = Workers[TuneTask, TuneAnswer]


class TuneListener(Protocol):
    def building(self, macros: Settings) -> None: ...

    def starting(self, resumed: int, changes: Sequence[RecordDifference]) -> None:
        """With how many evaluations are reused, or what has changed since they were made."""

    def outdated(self, configuration: Settings) -> None:
        """Its stored time no longer holds, so the search starts again."""

    def evaluated(self, standings: Sequence[Standings], default: Settings) -> None: ...

    def racing(self, entrants: int, per: Settings, seconds: int = 0) -> None: ...


def tune(
    request: TuneRequest,
    journal: TuneJournal,
    workers_for: Callable[[Sequence[str]], TuneWorkers],
    listener: TuneListener,
) -> TuneResult:
    """`workers_for` is given a command that works, which can list the GPUs."""
    end = time.monotonic() + (request.budget or math.inf)
    with ExitStack() as stack:
        variants = Variants(request, journal, stack, end + GRACE_SECONDS, listener.building)
        workers = workers_for(variants.first_command)
        stack.callback(workers.close)
        tuner = _Tuner(variants, journal, workers, listener, end)
        stack.callback(tuner.stop)
        tuner.check_stored_work(request.evaluations, request.is_on_cluster)
        tuner.search(request.evaluations)
        if variants.builds and variants.builds.are_all_alike():
            journal.give_up()
            raise InputError(
                "every variant was built into the same executable. Check the macros' names, and "
                "that the build compiles again when they change, as `make -B` does"
            )
        groups = () if tuner.has_only_failed_variants() else variants.groups
        winners = [winner for winner in map(tuner.confirm, groups) if winner]
        if not winners:
            journal.give_up()
        default, macros = variants.opening[0], list(request.macros)
        return TuneResult(tuner.all_standings(), winners, default, macros, journal.seed)


class _Tuner:
    """Each of its threads takes one configuration through its build and its measuring."""

    def __init__(
        self,
        variants: Variants,
        journal: TuneJournal,
        workers: TuneWorkers,
        listener: TuneListener,
        end: float,
    ) -> None:
        self._variants, self._journal, self._default = variants, journal, variants.opening[0]
        self._workers, self._listener, self._end = workers, listener, end
        spare = _SHARE_OF_THE_BUDGET * (end - time.monotonic())
        self._seconds_to_compile = min(_SECONDS_TO_COMPILE, spare)
        self._width = workers.count + (variants.builds.builder.jobs if variants.builds else 0)
        self._threads = ThreadPoolExecutor(self._width)
        self._free_workers = threading.Semaphore(workers.count)
        self._has_default = threading.Event()
        """The others wait for the default, as its wall time sets their limits."""
        self._is_over = False
        self._standings: list[Standings] = []

    def all_standings(self) -> list[Standings]:
        evaluations = list(self._journal.evaluations.values())
        return [
            Standings(self._variants.space, per, evaluations, self._default)
            for per in self._variants.groups
        ]

    def stop(self) -> None:
        self._end_search()
        self._workers.stop()
        self._threads.shutdown(cancel_futures=True)

    def check_stored_work(self, count: int, is_on_cluster: bool) -> None:
        """Asks a worker what it would measure, since only a worker sees the GPU that it uses."""
        journal, command = self._journal, self._variants.first_command
        task = Identify(self._variants.tuned, Sampling(), self._seconds_left(), command)
        answer = self._threads.submit(self._workers.run, task).result()
        assert answer.record
        record, builds = with_files(answer.record, command_files(command)), self._variants.builds
        if builds:  # A new build of the same code may have other bytes, as nvcc's has.
            built = journal.builds_folder.resolve()
            files = [f for f in record.files if not Path(f.path).resolve().is_relative_to(built)]
            record = replace(record, files=files)
        journal.check_record(record, is_on_cluster)
        journal.add_files(file for file in record.files if not file.system)
        if journal.has_ended and not self._can_go_on(count):
            journal.start_again()  # No record covers data files or variables.
        elif outdated := self._first_outdated():
            journal.start_again()
            self._listener.outdated(outdated.configuration)
        if not journal.evaluations:
            self._variants.forget_stored_failures()
        self._listener.starting(len(journal.evaluations), journal.changes)
        self._standings = self.all_standings()
        if journal.evaluations:
            self._listener.evaluated(self._standings, self._default)

    def search(self, count: int) -> None:
        """Every configuration is measured for all groups, which take turns to choose the next."""
        (search, opening), end = self._resumed_search(), self._end
        started = len(self._journal.evaluations) + len(opening)
        first = self._threads.submit(self._evaluate_opening, opening)
        running = {first}
        while True:
            while started < count and len(running) < self._width and time.monotonic() < end:
                hopeful = [each.times for each in self._standings if each.goal.workloads] or [{}]
                if point := search.choose(hopeful[started % len(hopeful)]):
                    running.add(self._threads.submit(self._after_default, point))
                started = started + 1 if point else count
            if not running:
                break
            left = end - time.monotonic()
            if left <= 0 and first not in running:
                self._end_search()
            finished, running = wait(running, left if 0 < left < 1e9 else None, FIRST_COMPLETED)
            for future in finished:
                self._note(future)
            if first in finished:
                self._has_default.set()
        if self._variants.builds:
            self._variants.builds.reopen()  # The race rebuilds an executable that has gone.

    def has_only_failed_variants(self) -> bool:
        """Whether other builds than the default's were tried, and none of them gave a time."""
        macros, evaluations = self._variants.macros, self._journal.evaluations.values()
        others = [e for e in evaluations if macros(e.configuration) != macros(self._default)]
        return bool(others) and not any(evaluation.has_time for evaluation in others)

    def confirm(self, per: Settings) -> Winner | None:
        """None if nothing works for this group. A stored winner meets the default again."""
        journal = self._journal
        stored = journal.winners.pop(key(per), None)
        while key(per) not in journal.winners:
            standings = Standings(
                self._variants.space, per, journal.evaluations.values(), self._default
            )
            if not (entrants := self._entrants(standings, stored)):
                return None
            self._listener.racing(len(entrants), per)
            evaluations = (journal.evaluations[key(each.configuration)] for each in entrants)
            seen = [r for each in evaluations for r in standings.goal.own(each.readings)]
            sampling = replace(
                self._sampling(),
                look="long" if any(reading.stalls for reading in seen) else "usual",
                checks_every_round=True,
                covers_device=any(reading.whole_device for reading in seen),
            )
            tuned, goal = self._variants.tuned, standings.goal
            is_unheld = any(reading.seconds and not reading.launch for reading in seen)
            task = Confirm(tuned, sampling, None, entrants, goal, journal.seed, is_unheld)
            race, waited = self._threads.submit(self._run, task), 0
            while not wait([race], _SECONDS_BETWEEN_LINES).done:
                waited += _SECONDS_BETWEEN_LINES
                self._listener.racing(len(entrants), per, waited)
            answer = race.result()
            if answer.winner:
                journal.add(answer.winner.against(self._default))
            elif out := answer.evaluation:
                stored, old = None, journal.evaluations[key(out.configuration)]
                readings = [*out.readings, *old.readings]
                journal.add(
                    Evaluation.of(old.configuration, readings, old.device, old.wall_seconds)
                )
        return journal.winners[key(per)]

    def _can_go_on(self, count: int) -> bool:
        """Whether the stored search has a new configuration to try, within `count` evaluations."""
        search, _ = self._resumed_search()
        tried = len(self._journal.evaluations) + len(self._journal.retries)
        return tried < count and search.choose({}) is not None

    def _first_outdated(self) -> Evaluation | None:
        """Measures each group's default and best again, as a variable or data may have changed."""
        for standings in self.all_standings():
            if standings.fastest:
                winner = self._journal.winners.get(key(standings.goal.per))
                best = (winner or standings.ranked()[0][0]).configuration
                default = standings.reference(self._default)[0].configuration
                for stored, _ in standings.working():
                    is_checked = stored.configuration in (default, best)
                    if is_checked and not self._time_holds(stored, standings.goal):
                        return stored
        return None

    def _time_holds(self, stored: Evaluation, goal: Goal) -> bool:
        task = Evaluate(
            self._variants.tuned, self._sampling(), None, self._built(stored), [(goal, None)]
        )
        answers = (
            self._threads.submit(self._run, task).result() for _ in range(_LOOKS_AT_A_STORED_TIME)
        )
        return any(
            still_holds(goal.counted(stored.readings), goal.counted(answer.evaluation.readings))
            for answer in answers
            if answer.evaluation
        )

    def _resumed_search(self) -> tuple[TuneSearch, list[Settings]]:
        """With the configurations that are due before any that it chooses."""
        variants, done = self._variants, self._journal.evaluations
        space = variants.space
        search = TuneSearch(
            space, self._journal.seed, lambda p: variants.allows(space.configuration(p))
        )
        due = {key(each): each for each in (*variants.opening, *self._journal.retries)}
        opening = [c for c in due.values() if key(c) not in done and variants.has_states(c)]
        for configuration in [*(each.configuration for each in done.values()), *opening]:
            if point := space.point(configuration):
                search.take(point)
        return search, opening

    def _evaluate_opening(self, opening: Sequence[Settings]) -> list[Evaluation]:
        evaluations = []
        with suppress(Stopped):
            for configuration in opening:
                evaluations.append(self._evaluate(configuration))
        if opening and not self._journal.evaluations and not self._is_over:
            raise InputError("--budget ran out before the default was measured; it may hang")
        return evaluations

    def _after_default(self, point: Point) -> list[Evaluation]:
        return [self._evaluate(self._variants.space.configuration(point), self._has_default)]

    def _evaluate(self, configuration: Settings, go: threading.Event | None = None) -> Evaluation:
        outcome = self._variants.variant(configuration)
        if go:
            go.wait()
        if isinstance(outcome, Variant):
            with self._free_workers:
                if self._is_over:
                    raise Stopped
                goals = [(each.goal, each.fastest) for each in self._standings]
                tuned, seconds = self._variants.tuned, self._seconds_left()
                answer = self._run(Evaluate(tuned, self._sampling(), seconds, outcome, goals))
            assert answer.evaluation
            outcome = answer.evaluation
            if outcome.status == "timed_out" and time.monotonic() >= self._end + GRACE_SECONDS:
                raise Stopped  # The budget cut it short, which says nothing about it.
        models = {each.device for each in [outcome, *self._journal.evaluations.copy().values()]}
        if len(models := models - {""}) > 1:
            raise InputError(f"a search needs one model of GPU, not {' and '.join(sorted(models))}")
        self._journal.add(outcome)
        return outcome

    def _run(self, task: TuneTask) -> TuneAnswer:
        answer = self._workers.run(task)
        self._journal.add_files(answer.files)
        return answer

    def _note(self, future: Future[list[Evaluation]]) -> None:
        with suppress(Stopped):
            for evaluation in future.result():
                for standings in self._standings:
                    standings.add(evaluation)
                self._listener.evaluated(self._standings, self._default)

    def _end_search(self) -> None:
        """What is being measured goes on; what is being built, or waits its turn, is given up."""
        self._is_over = True
        self._has_default.set()
        if self._variants.builds:
            self._variants.builds.stop()

    def _seconds_left(self) -> float | None:
        left = self._end + GRACE_SECONDS - time.monotonic()
        return max(left, 1e-3) if left < math.inf else None

    def _sampling(self) -> Sampling:
        """The limits follow from the wall time of the first configuration that was measured."""
        evaluations = self._journal.evaluations.copy().values()
        usual = next((each.wall_seconds for each in evaluations if each.has_time), None)
        if usual is None:
            return Sampling()
        deadline = max(_TIMES_THE_DEFAULT * usual, _SMALLEST_DEADLINE, self._seconds_to_compile)
        return Sampling(
            deadline=None if self._variants.tuned.is_given(Flag.DEADLINE) else deadline,
            timeout=max(_SHARE_OF_THE_DEFAULT * usual, _SMALLEST_TIMEOUT),
        )

    def _entrants(self, standings: Standings, stored: Winner | None) -> list[Variant]:
        """The default first. There is none if nothing works."""
        if standings.fastest is None:
            return []
        limit = CLEARLY_SLOWER * standings.fastest
        default = [standings.reference(self._default)[0]]
        others = [e for e, seconds in standings.ranked() if seconds <= limit and e not in default]
        if stored:
            others = [each for each in others if each.configuration == stored.configuration]
        return list(map(self._built, default + others[:CHALLENGERS]))

    def _built(self, evaluation: Evaluation) -> Variant:
        built = self._variants.variant(evaluation.configuration)
        if not isinstance(built, Variant):
            raise InputError(f"{spelled(built.configuration)} no longer builds: {built.reason}")
        return built
