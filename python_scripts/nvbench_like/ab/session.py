"""The processes of one `ab` run, and the measurements that they have given so far."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from nvbench_like.ab.executable import Executable, identity
from nvbench_like.ab.rounds import Order
from nvbench_like.results import Run
from nvbench_like.verdict.compare import require_overlap
from nvbench_like.verdict.matching import Match, SuiteRun, match_states
from nvbench_like.verdict.model import Measurement
from nvbench_like.verdict.noise import Mask
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.sequential import Differences
from nvbench_like.verdict.series import collect_series

Progress = Callable[[int, int, int], None]
"""Told the round that begins, and how many states are undecided of how many."""


class Session:
    """Made by playing the first round, on every state. Lists of two are baseline, candidate."""

    def __init__(
        self,
        sides: Sequence[Executable],
        order: Order,
        scratch: Path,
        policy: Policy,
        progress: Progress,
    ) -> None:
        self._sides, self._scratch, self._progress = sides, scratch, progress
        runs = {side: sides[side].measure(scratch) for side in order}
        self.plans = [
            replace(runs[False], path=Path("the baseline")),
            replace(runs[True], path=Path("the candidate")),
        ]
        self.matches = match_states(
            [SuiteRun.of(self.plans[0])], [SuiteRun.of(self.plans[1])], policy
        )
        self.series = collect_series(self.matches, policy)
        require_overlap(self.matches, self.series, "the two commands")
        self._measured = list({id(each.match): each.match for each in self.series}.values())
        numbers = {id(match): number for number, match in enumerate(self._measured)}
        self.state_numbers = np.array([numbers[id(each.match)] for each in self.series], int)
        self.rounds = 1

    def play(self, order: Order, wanted: Mask) -> Differences:
        """A round that is cut short leaves no trace."""
        due = [self._measured[number] for number in np.unique(self.state_numbers[wanted])]
        self._progress(self.rounds + 1, len(due), len(self._measured))
        due = [match for match in due if not _has_broken(match)]
        runs = {side: self._measure(side, due) for side in order} if due else {}
        for side, run in runs.items():
            found = {(key, state.device): state for key, state in run.keyed_states()}
            for match in due:
                if state := found.get((match.place.key, _first(match, side).state.device)):
                    match.add(side, self.rounds, Measurement(run, state))
        self.rounds += 1
        return self.differences()

    def differences(self) -> Differences:
        """Of the latest round."""
        usual, fastest = np.full(len(self.series), np.nan), np.full(len(self.series), np.nan)
        for position, each in enumerate(self.series):
            match = each.match
            if match.baseline_runs[-1] == match.candidate_runs[-1] == self.rounds - 1:
                before, after = match.baseline[-1].state, match.candidate[-1].state
                usual[position] = each.score(after) - each.score(before)
                fastest[position] = each.fastest_score(after) - each.fastest_score(before)
        return Differences(usual, np.where(np.isnan(fastest), usual, fastest))

    @property
    def is_one_build(self) -> bool:
        """Whether both sides ran one executable in the same way."""
        baseline, candidate = (
            identity(side.argv, plan.meta)
            for side, plan in zip(self._sides, self.plans, strict=True)
        )
        return baseline == candidate

    def _measure(self, side: bool, due: Sequence[Match]) -> Run:
        states = [_first(match, side).state for match in due]
        return self._sides[side].measure(self._scratch, states, self.plans[side])


def _first(match: Match, is_candidate: bool) -> Measurement:
    return (match.candidate if is_candidate else match.baseline)[0]


def _has_broken(match: Match) -> bool:
    """A candidate that failed has its verdict, and may cost a whole deadline each time."""
    return match.candidate[-1].state.has_failed and not any(
        state.has_failed for _, state in match.baseline
    )
