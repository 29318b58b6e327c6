"""The steps that were found in a history, and the incidents that group them by commit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from nvbench_like.history.branches import Branch, StoredCommit
from nvbench_like.history.facts import Role, fact_name
from nvbench_like.history.runs import StoredRun
from nvbench_like.history.series import StoredSeries
from nvbench_like.history.setups import SetupFacts
from nvbench_like.history.unmeasured import UnmeasuredState
from nvbench_like.results import RecordDifference, compare_records
from nvbench_like.stats import Floats
from nvbench_like.stats.steps import Step

StepVerdict = Literal["slower", "accepted", "undone", "faster"]
STEP_VERDICTS: tuple[StepVerdict, ...] = get_args(StepVerdict)
"""Worst first. `slower` is a new slowdown: neither accepted nor since undone."""


class JudgedStep(NamedTuple):
    step: Step
    verdict: StepVerdict
    note: str
    """Why it was accepted."""
    runs_before: Sequence[StoredRun]
    runs_after: Sequence[StoredRun]
    """Those that measured the series at the two ends of the step's range."""
    load_changes: Sequence[RecordDifference] = ()
    """How their declared work and their clocks differ."""

    @property
    def severity(self) -> tuple[int, float]:
        """Sorts new slowdowns first, and the largest first."""
        return STEP_VERDICTS.index(self.verdict), -abs(self.step.size)


@dataclass(frozen=True)
class Trend:
    """A series with its times and its steps."""

    series: StoredSeries | None
    """None for the movement that the whole suite shares, whose times are relative."""
    log_times: Floats
    """One for each of `DeviceHistory.positions`; NaN where there is none."""
    steps: Sequence[JudgedStep]
    variant: SetupFacts = ()
    """What tells it from the other trends of this state and metric, such as an option."""
    is_mean: bool = False
    """The mean has a trend only if it has steps that the typical time does not share."""

    @property
    def length(self) -> int:
        return int(np.isfinite(self.log_times).sum())


@dataclass(frozen=True)
class DeviceHistory:
    """The history of one device, in one setup, on one branch."""

    branch: Branch
    device: str
    setup: SetupFacts
    """Empty unless the device has several setups."""
    roles: Mapping[str, Role]
    """Of the labels and facts that differ between the device's runs."""
    positions: Sequence[int]
    """For each point of a trend, its commit on the branch."""
    trends: Sequence[Trend]
    """That of the whole suite first, if there is one."""
    unmeasured: Sequence[UnmeasuredState]
    last_run: int
    """The position of its newest run, with times or without."""

    @property
    def commits(self) -> list[StoredCommit]:
        return [self.branch.commits[position] for position in self.positions]

    def commit(self, point: int) -> StoredCommit:
        return self.branch.commits[self.positions[point]]


def first_showing(step: Step, times: Floats, positions: Sequence[int]) -> int:
    """The position of the earliest run that may be the first to have this step.

    To accept an earlier commit says nothing of it, as its series was not measured there.
    """
    start = step.at if step.came_again else step.widest[0] + 1
    return positions[start + int(np.isfinite(times[start:]).argmax())]


class PlacedStep(NamedTuple):
    history: DeviceHistory
    trend: Trend
    judged: JudgedStep

    @property
    def is_between_reruns(self) -> bool:
        """Whether runs of one commit lie on both sides of it, so that no commit is its cause."""
        positions, step = self.history.positions, self.judged.step
        return positions[step.last_before] == positions[step.first_after]


@dataclass(frozen=True)
class Incident:
    """The steps that one commit may have caused, across states, executables and devices."""

    steps: Sequence[PlacedStep]
    """Worst first. Either all are rises, or all are falls."""
    last_before: int
    likeliest: int
    first_after: int
    """Positions on the branch. The range is what the steps' ranges share."""

    @property
    def deciding(self) -> list[PlacedStep]:
        """The steps that have its verdict. Others may since have been undone or accepted."""
        return [each for each in self.steps if each.judged.verdict == self.verdict]

    @property
    def worst(self) -> PlacedStep:
        """The worst step of a state, if there is one, as the whole suite has no time to show."""
        return next((each for each in self.deciding if each.trend.series), self.steps[0])

    @property
    def verdict(self) -> StepVerdict:
        return self.steps[0].judged.verdict

    @property
    def branch(self) -> Branch:
        return self.steps[0].history.branch

    @property
    def is_gradual(self) -> bool:
        return self.steps[0].judged.step.gradual

    @property
    def is_between_reruns(self) -> bool:
        return self.steps[0].is_between_reruns

    def accepted_range(self) -> tuple[int, int]:
        """The first and last position to accept.

        For a gradual change that is only its end, as its whole range may hold other steps.
        """
        first = self.first_after if self.is_gradual else self.last_before + 1
        return min(first, self.first_after), self.first_after

    def record_changes(self) -> list[RecordDifference]:
        """What changed there in the machine or the toolchain, and in the worst state's load."""
        pairs = {
            (before.id, after.id): (before.record, after.record, history.roles)
            for history, _, judged in self.steps
            for before, after in zip(judged.runs_before[:1], judged.runs_after, strict=False)
            if before.record and after.record
        }
        differences = (
            difference
            for before, after, roles in pairs.values()
            for difference in compare_records(before, after).differences
            if difference.kind != "label"
            or roles.get(fact_name("label", difference.name)) in ("replaced", "side by side")
        )
        return [*dict.fromkeys(differences), *self.worst.judged.load_changes]


def incidents_of(histories: Iterable[DeviceHistory]) -> list[Incident]:
    """Worst first. Gradual changes are grouped apart, as their wide ranges would hold any step."""
    groups = defaultdict(list)
    for history in histories:
        for trend in history.trends:
            for judged in trend.steps:
                placed = PlacedStep(history, trend, judged)
                kind = judged.verdict == "faster", judged.step.gradual, placed.is_between_reruns
                groups[history.branch.title, kind].append(placed)
    incidents = [incident for steps in groups.values() for incident in _grouped(steps)]
    return sorted(incidents, key=lambda incident: incident.worst.judged.severity)


def _grouped(steps: Sequence[PlacedStep]) -> Iterator[Incident]:
    """Finds the commit in most steps' ranges, and groups the steps that it may have caused.

    Then it does so again with the steps that are left. A tie goes to the commit that is the
    likeliest one of most steps.
    """
    begin, at, end, widest_begin, widest_end = np.array([_positions(each) for each in steps]).T
    size = end.max() + 2
    is_left = np.ones(len(steps), bool)
    while is_left.any():
        starts, stops = (np.bincount(e[is_left] + 1, minlength=size) for e in (begin, end))
        votes = np.bincount(at[is_left], minlength=size)
        commit = int(np.lexsort((votes, np.cumsum(starts - stops)))[-1])
        holds = is_left & (begin < commit) & (commit <= end)
        joins = is_left & (widest_begin < commit) & (commit <= widest_end)
        members = sorted(
            (steps[i] for i in np.flatnonzero(joins).tolist()), key=lambda s: s.judged.severity
        )
        last_before = int(begin[holds].max())
        if members[0].judged.step.gradual:  # No one commit is its cause, so keep the whole range.
            last_before = min(s.history.positions[s.judged.step.last_before] for s in members)
        elif members[0].is_between_reruns:
            last_before = commit
        yield Incident(members, last_before, commit, int(end[holds].min()))
        is_left &= ~joins


def _positions(placed: PlacedStep) -> list[int]:
    """Of the start of its range, its likeliest commit, the end, and its widest range."""
    step = placed.judged.step
    columns = step.last_before, step.at, step.first_after, *step.widest
    if step.gradual:  # Gradual changes are grouped by where they end.
        columns = step.widest[0], step.first_after, step.first_after, *step.widest
    begin, at, end, widest_begin, widest_end = (placed.history.positions[c] for c in columns)
    return [min(begin, at - 1), at, end, min(widest_begin, at - 1), widest_end]
