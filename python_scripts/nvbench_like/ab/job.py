"""From the commands of two sides to one comparison: the entry point of `ab`.

A job lists every executable's states, matches them, and then runs the batches that the scheduler
chooses. One executable is the smallest such job.
"""

import random
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial

import numpy as np
from msgspec.structs import replace

from nvbench_like.ab import listing, shards, summary
from nvbench_like.ab.backlog import FULL, Backlog, Batch, Treatment
from nvbench_like.ab.costs import Costs, TimeSpent
from nvbench_like.ab.coverage import ScreeningOrder
from nvbench_like.ab.evidence import JobEvidence
from nvbench_like.ab.executables import SIDES, ExecutablePair, pair_executables
from nvbench_like.ab.ledger import Ledger, treatment_flags
from nvbench_like.ab.readings import layout_of, mark_as_present
from nvbench_like.ab.request import Check, FirstRound, JobOutcome, JobProgress, Request, SideRun
from nvbench_like.ab.rounds import orders
from nvbench_like.ab.runner import Attempt, Clock, Runner, runners
from nvbench_like.ab.scheduler import Scheduler
from nvbench_like.ab.shard_files import stored_shard
from nvbench_like.ab.touched import has_other_late_files, order_by_touch
from nvbench_like.ab.tracing import explain_slowdowns
from nvbench_like.errors import InputError
from nvbench_like.kernels.touched import Touch
from nvbench_like.stats import LOOKS, SequentialTest
from nvbench_like.verdict import Match, Policy, Provenance, learn_profile

_ROUNDS_FOR_PROFILE = 10
_LARGE_JOB = 1000
"""States, from which on a job keeps no samples."""
_CONCLUDING_SECONDS, _CONCLUDING_SHARE = 3e-4, 0.05
"""Kept back for the rows and the outputs: so much a state, and at most this much of the budget."""


def run_job(
    request: Request,
    policy: Policy,
    provenance: Provenance = Provenance(),  # noqa: B008 - It is frozen.
    check: Check = lambda _: None,
    progress: Callable[[JobProgress], None] = lambda _: None,
) -> JobOutcome:
    """`provenance` holds what the caller knows beforehand, such as the commits."""
    request = shards.with_shard_of_commands(request)
    job = _Job(request, policy, provenance, check, progress)
    with runners(request, job.pairs, job.clock) as (lister, runner):
        job.prepare(lister, runner)
        try:
            job.measure(runner)
        except (TimeoutError, KeyboardInterrupt) as stop:
            runner.stop()
            cause = "budget" if isinstance(stop, TimeoutError) else "interrupt"
            job.provenance = replace(job.provenance, cut_short=cause)
        evidence = job.conclude(runner)
    profile = learn_profile(evidence.series, both_sides=True) if request.wants_profile else None
    comparison = evidence.comparison()
    if request.shard:
        comparison = replace(
            comparison, shard=stored_shard(evidence, job.pairs, *request.shard, job.fingerprint)
        )
    return JobOutcome(comparison, profile, evidence.provenance.cut_short == "interrupt")


class _Job:
    def __init__(
        self,
        request: Request,
        policy: Policy,
        provenance: Provenance,
        check: Check,
        progress: Callable[[JobProgress], None],
    ) -> None:
        self.request, self.policy, self.provenance = request, policy, provenance
        self._check, self._progress = check, progress
        self.clock, self._started = Clock(request.budget), time.time()
        self._rng = np.random.default_rng(random.Random(request.seed).getrandbits(64))
        self.pairs = pair_executables(request)
        self._is_alone = len(self.pairs) == 1 and not self.pairs[0].name
        self._whole_rounds: dict[str, Mapping[bool, Attempt]] = {}
        self._checked: dict[str, set[str]] = {}
        """The files that each executable has been seen to load."""
        self._touches: Mapping[str, Touch] = {}
        self._spent = TimeSpent()

    def _list(self, lister: Runner, runner: Runner) -> None:
        pairs = [self.pairs[number] for number in self._rng.permutation(len(self.pairs))]
        calls = [partial(listing.list_states, lister, p, side) for p in pairs for side in p.present]
        for done, _ in enumerate(lister.each(calls), start=1):
            self._progress(JobProgress("listing", done * len(pairs) // len(calls), len(pairs)))
        list(lister.each(partial(listing.choose_device, lister, pair) for pair in pairs))
        order, ids = orders(random.Random(int(self._rng.integers(2**32)))), self.request.states
        for pair, attempts in runner.each(
            partial(listing.play_whole_round, runner, pair, next(order), ids.get(pair.name, ()))
            for pair in pairs
            if listing.needs_whole_round(pair)
        ):
            self._whole_rounds[pair.name] = attempts
            self._refuse_unusable(pair, attempts)

    def prepare(self, lister: Runner, runner: Runner) -> None:
        """Lists and matches the states, and gives each executable that can run a ledger."""
        try:
            self._list(lister, runner)
        except TimeoutError:
            for each in (lister, runner):
                each.stop()
            self.provenance = replace(self.provenance, cut_short="budget")
        for pair in self.pairs:
            self._refuse_unusable(pair, {})
        matches = self._chosen(listing.match_executables(self.pairs, self.policy))
        count = sum(map(len, matches.values()))
        self.matches, self.fingerprint, self._continued = shards.own_share(
            matches, self.pairs, self.request.shard
        )
        self.ledgers = []
        for pair in self.pairs:
            if pair.runnable and all(each.plan for each in pair.runnable.values()):
                if self.matches[pair.name]:
                    self.ledgers.append(self._ledger(pair, count))
            else:
                self._without_rounds(pair)

    def _refuse_unusable(self, pair: ExecutablePair, attempts: Mapping[bool, Attempt]) -> None:
        """A command that is wrong on both sides is bad input, as is any failure of a lone one."""
        failures = [each.failure for each in attempts.values()]
        failures += [each.failure for each in pair.present.values()]
        refusals = [each.is_refusal for each in attempts.values()]
        if any(failures) and (self._is_alone or refusals == [True] * len(SIDES)):
            raise next(filter(None, failures))[1]

    def _chosen(self, matches: dict[str, list[Match]]) -> dict[str, list[Match]]:
        for name, ids in self.request.states.items():
            if not (wanted := set(ids)):
                continue
            paired = (each for each in matches.get(name, ()) if each.baseline and each.candidate)
            matches[name] = [each for each in paired if each.candidate[0].state.id in wanted]
            if lacking := wanted - {each.candidate[0].state.id for each in matches[name]}:
                raise InputError(f"a side has no state with the id {min(lacking)!r}")
        return matches

    def _ledger(self, pair: ExecutablePair, job_states: int) -> Ledger:
        matches = self.matches[pair.name]
        startup = max(each.startup_seconds for each in pair.runnable.values())
        backlog = Backlog(
            ScreeningOrder(layout_of(pair, matches), self._rng),
            Costs(len(matches), startup, self._spent),
            SequentialTest(job_states=job_states),
            _ROUNDS_FOR_PROFILE if self.request.wants_profile else 0,
        )
        return Ledger(pair, matches, backlog, self.policy, job_states >= _LARGE_JOB)

    def _without_rounds(self, pair: ExecutablePair) -> None:
        """The candidate is absent or broken, or else the budget ran out before its listing."""
        candidate = pair.sides[True]
        for match in self.matches[pair.name]:
            if not match.candidate:
                mark_as_present(match)
            elif candidate and not candidate.failure:
                match.is_reached = False

    def measure(self, runner: Runner) -> None:
        for number, ledger in enumerate(self.ledgers):
            if attempts := self._whole_rounds.pop(ledger.pair.name, None):
                every, first = np.arange(len(ledger.matches)), next(iter(attempts))
                whole = Batch(number, every, every[:0], FULL, Treatment(), (first, not first), None)
                self._absorb(
                    whole, {s: a for s, a in attempts.items() if s in ledger.pair.runnable}
                )
        if self.provenance.cut_short:
            return
        budget = self.request.budget
        if budget:
            states = sum(map(len, self.matches.values()))
            budget -= min(_CONCLUDING_SECONDS * states, _CONCLUDING_SHARE * budget)
        backlogs = [each.backlog for each in self.ledgers]
        scheduler = Scheduler(backlogs, budget, self._rng, runner.workers.count)
        if budget and LOOKS[0] * scheduler.screening_seconds() > self.clock.left():
            changed = self.request.changed_names
            self._touches = order_by_touch(self.ledgers, changed, runner, self._rng)
        running: dict[Future[dict[bool, Attempt]], Batch] = {}
        while not self.provenance.same_code or running:
            has_room = len(running) < runner.workers.count and not self.provenance.same_code
            if has_room and (batch := scheduler.next_batch(self.clock.now)):
                running[self._start(runner, batch)] = batch
            elif not running:
                return
            else:
                for future in runner.first_done(running):
                    batch, attempts = running.pop(future), future.result()
                    scheduler.account(batch, sum(each.seconds for each in attempts.values()))
                    self._absorb(batch, attempts)

    def _start(self, runner: Runner, batch: Batch) -> Future[dict[bool, Attempt]]:
        ledger = self.ledgers[batch.executable]
        total = sum(len(each.matches) for each in self.ledgers)
        done = total - sum(each.backlog.unfinished for each in self.ledgers)
        number = int(ledger.backlog.rounds[batch.states].max()) + 1
        name = ledger.pair.name
        self._progress(JobProgress("measuring", done, total, name, number, len(batch.states)))
        states = ledger.states_of(np.union1d(batch.states, batch.company).tolist(), batch.order)
        flags = treatment_flags(batch.treatment)
        return runner.threads.submit(
            runner.measure, ledger.pair, states, batch.length, flags, batch.timeout
        )

    def _absorb(self, batch: Batch, attempts: Mapping[bool, Attempt]) -> None:
        ledger = self.ledgers[batch.executable]
        pair, backlog = ledger.pair, ledger.backlog
        if not backlog.rounds.any():
            self._refuse_unusable(pair, attempts)
        ledger.absorb(batch, attempts)
        runs = {side: each.run for side, each in attempts.items() if each.run}
        if len(runs) < len(SIDES) or not backlog.is_measured.any():
            return
        files = {file.path for run in runs.values() for file in run.meta.record.files}
        if pair.name in self._checked and files <= self._checked[pair.name]:
            return
        self._checked.setdefault(pair.name, set()).update(files)
        old, new = (
            SideRun(each.command.argv, each.folder, each.header(runs[side]).meta.record)
            for side, each in pair.present.items()
        )
        if not backlog.order.is_touched and has_other_late_files(old.record, new.record):
            backlog.reorder(ScreeningOrder(backlog.order.layout, self._rng))
        if note := self._check(FirstRound(pair.name, old, new, self._started)):
            self.provenance = replace(self.provenance, same_code=note)

    def conclude(self, runner: Runner) -> JobEvidence:
        is_stopped = bool(self.provenance.cut_short)
        if self.request.budget and not is_stopped and not self.provenance.same_code:
            is_left = any(each.backlog.unfinished for each in self.ledgers)
            self.provenance = replace(self.provenance, cut_short="budget" if is_left else "")
        matches = [match for own in self.matches.values() for match in own]
        evidence = JobEvidence.of(matches, [each.conclude() for each in self.ledgers], self.policy)
        if not self.request.shard:
            summary.require_something(evidence, self.pairs)
        if self.request.explains:
            obstacle = self.provenance.cut_short if is_stopped else ""
            evidence.explanations = explain_slowdowns(evidence, self.ledgers, runner, obstacle)
        coverage = summary.coverage(
            matches, self.ledgers, self._touches, self._continued, self.clock, runner.workers.count
        )
        evidence.provenance = summary.provenance(
            replace(self.provenance, coverage=coverage, seconds=self.clock.now),
            self.request,
            self.pairs,
            self.ledgers,
            evidence.series,
        )
        return evidence
