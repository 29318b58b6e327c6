"""The winners of a finished sweep: for each workload, and for all together."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from nvbench_like.stats import ratio
from nvbench_like.tune.goals import GoalChooser
from nvbench_like.tune.model import Goal, Key, Reading, Settings, Status, key, mean_seconds
from nvbench_like.tune.sweep import Sweep

_DRIFT = 0.003
"""The relative error between two states of one process, beyond what their samples show."""
_UNKNOWN_ERROR = 0.01


class Score(NamedTuple):
    """A configuration's time over some workloads."""

    configuration: Settings
    value: float
    error: float
    """The relative standard error."""

    @classmethod
    def of(cls, configuration: Settings, readings: Sequence[Reading]) -> "Score":
        errors = (_UNKNOWN_ERROR if r.error is None else r.error for r in readings)
        parts = (r.weight * math.hypot(e, _DRIFT) for r, e in zip(readings, errors, strict=True))
        error = math.hypot(*parts) / sum(reading.weight for reading in readings)
        return cls(configuration, mean_seconds(readings) or math.inf, error)


class Choice(Struct, frozen=True):
    workload: Settings
    configuration: Settings
    seconds: float
    ties: Sequence[Settings]
    """The others that cannot be told from it, fastest first."""
    tie_seconds: Sequence[float]
    speedup: float | None
    """Over the default; None where that has no time."""
    beats_default: bool
    """Whether the default can be told from it."""


class WorstCase(Struct, frozen=True):
    workload: Settings
    loss: float
    """0.1 is 10% slower than that workload's own winner."""
    speedup: float | None


class FailedReading(Struct, frozen=True):
    configuration: Settings
    workload: Settings
    status: Status
    reason: str


class Best(Struct, frozen=True):
    title: str
    default: Settings
    default_stands_in: bool
    workloads: Sequence[Choice]
    overall: Choice | None
    """By geometric mean, of those that ran every workload and failed none."""
    worst_case: WorstCase | None
    unmeasured: Sequence[Settings]
    """Workloads that no configuration ran."""
    not_run: int
    """States that an interrupted run left out."""
    failures: Sequence[FailedReading]
    """Those that failed, whose time is void, or that leave work out."""
    too_quick: Sequence[Settings]
    """Configurations that `--skip-time` skipped in a workload in which others have a time."""
    fastest_by_time: Settings | None
    """It would win overall, but declares fewer bytes than the others."""
    goal: Goal


def find_best(sweep: Sweep, named_defaults: Mapping[str, str]) -> Best:
    default, stands_in = sweep.default(named_defaults)
    chooser = GoalChooser({}, None if stands_in else default.configuration)
    for evaluation in sorted(sweep.evaluations, key=lambda each: each is not default):
        chooser.add(evaluation)
    narrowed = chooser.goal()
    own = [(each.configuration, narrowed.own(each.readings)) for each in sweep.evaluations]
    workloads = {key(r.workload): r.workload for _, readings in own for r in readings}
    for_all = chooser.for_workloads(list(workloads.values()))
    scores = _scores_by_workload(own, for_all)
    choices = [_choose(workloads[k], rivals, default.configuration) for k, rivals in scores.items()]
    goal = chooser.for_workloads([choice.workload for choice in choices])
    # A failure counts against a configuration, unless all of them fail there.
    spared = {key(r.workload) for _, readings in own for r in readings if not r.has_failed}
    complete = [
        Score.of(configuration, counted)
        for configuration, readings in own
        if (counted := goal.counted(r for r in readings if key(r.workload) in spared))
    ]
    overall = _choose({}, complete, default.configuration) if complete else None
    everything = [(configuration, r) for configuration, readings in own for r in readings]
    fastest = goal.fastest_by_time(sweep.evaluations)
    return Best(
        title=sweep.title,
        default=default.configuration,
        default_stands_in=stands_in,
        workloads=choices,
        overall=overall,
        worst_case=_worst_case(overall, choices, scores, default.configuration),
        unmeasured=[workload for each, workload in workloads.items() if each not in scores],
        not_run=sum(reading.status == "not_run" for _, reading in everything),
        failures=[
            FailedReading(configuration, r.workload, r.status, r.reason)
            for configuration, readings in own
            for r in for_all.failures(readings)
        ],
        too_quick=[each for each, r in everything if r.is_too_quick and key(r.workload) in scores],
        fastest_by_time=fastest[0] if fastest else None,
        goal=goal,
    )


def _scores_by_workload(
    measured: Sequence[tuple[Settings, Sequence[Reading]]], goal: Goal
) -> dict[Key, list[Score]]:
    places = {key(workload): place for place, workload in enumerate(goal.workloads)}
    scores = defaultdict(list)
    for configuration, readings in measured:
        repeats = defaultdict(list)
        for reading in readings:
            workload = key(reading.workload)
            repeats[workload].append(goal.charged(reading, places[workload]))
        for workload, own in repeats.items():
            if all(reading.seconds for reading in own):
                scores[workload].append(Score.of(configuration, own))
    return dict(scores)


def _choose(workload: Settings, scores: Sequence[Score], default: Settings) -> Choice:
    first, *others = sorted(scores, key=lambda score: score.value)
    ties = [other for other in others if ratio(other, first).is_tie(len(scores))]
    usual = _seconds(scores, default)
    return Choice(
        workload=workload,
        configuration=first.configuration,
        seconds=first.value,
        ties=[tie.configuration for tie in ties],
        tie_seconds=[tie.value for tie in ties],
        speedup=usual and usual / first.value,
        beats_default=usual is not None and _seconds([first, *ties], default) is None,
    )


def _worst_case(
    overall: Choice | None,
    choices: Sequence[Choice],
    scores: Mapping[Key, Sequence[Score]],
    default: Settings,
) -> WorstCase | None:
    cases = []
    for choice in choices:
        own = scores[key(choice.workload)]
        if overall and (seconds := _seconds(own, overall.configuration)):
            usual = _seconds(own, default)
            loss = seconds / choice.seconds - 1
            cases.append(WorstCase(choice.workload, loss, usual and usual / seconds))
    return max(cases, key=lambda case: case.loss) if len(cases) > 1 else None


def _seconds(scores: Sequence[Score], configuration: Settings) -> float | None:
    return next((score.value for score in scores if score.configuration == configuration), None)
