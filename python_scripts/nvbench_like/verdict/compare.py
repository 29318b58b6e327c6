"""Compares runs that were made apart."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
from msgspec.structs import replace

from nvbench_like.results import HOST, REAL, State, Time
from nvbench_like.stats import (
    STALL,
    VALUE,
    Evidence,
    Floats,
    Integers,
    Judgement,
    Mask,
    Variance,
    alarm_chances,
    judge_history,
    judge_separate,
)
from nvbench_like.stats.constants import NEW_STALL_FACTOR, SURE_RISE
from nvbench_like.stats.stalls import has_lone_slow_call
from nvbench_like.verdict import tables
from nvbench_like.verdict.collecting import collect_series
from nvbench_like.verdict.conclude import conclude, suite_shift
from nvbench_like.verdict.matching import SuiteRun, describe, match_states
from nvbench_like.verdict.model import Comparison, Shift
from nvbench_like.verdict.note import Note
from nvbench_like.verdict.overlap import require_overlap
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.profile import Profile
from nvbench_like.verdict.provenance import Provenance
from nvbench_like.verdict.series import Series

_FEWEST_REPETITIONS = 3


def compare_runs(
    baseline: Sequence[SuiteRun],
    candidate: Sequence[SuiteRun],
    policy: Policy,
    profile: Profile | None = None,
    provenance: Provenance | None = None,
) -> Comparison:
    """`provenance` has what the files do not say, such as their commits."""
    matches = match_states(baseline, candidate, policy)
    series = [each for each in collect_series(matches, policy) if not _is_one_slow_call(each)]
    if series or not any(state.incomparable for match in matches for _, state in match.baseline):
        require_overlap(matches, series, describe(baseline, candidate))
    judgement, shifts = judge_series(series, profile, baseline[0].is_stored)

    warnings = [*copied_runs(baseline), *copied_runs(candidate)]
    if _contents(baseline) == _contents(candidate):
        warnings.append(Note("same_measurements"))
    stale = _stale_files(baseline, candidate)
    dof = (profile or Profile()).variances([s for s in series if not s.kind.is_secondary]).dof
    if profile and (unknown := int((dof == 0).sum())):
        warnings.append(Note.of("profile_lacks", count=unknown, total=len(dof)))
    provenance = replace(
        (provenance or Provenance()).warning(*warnings),
        sides=(_side_note(baseline), _side_note(candidate)),
        runs=(len(baseline), len(candidate)),
        has_profile=profile is not None,
        same_code=Note.of("stale_files", files=stale) if stale else None,
    )
    return conclude(matches, series, judgement, policy, provenance, shifts)


def judge_series(
    series: Sequence[Series], profile: Profile | None = None, is_history: bool = False
) -> tuple[Judgement, list[Shift]]:
    """Tests each group of series as runs that were made apart."""
    profile = profile or Profile()
    known, spikes = profile.variances(series), profile.largest_spikes(series)
    baseline, candidate, error = tables.side_tables(series)
    usable = np.isfinite(baseline).any(axis=0) & np.isfinite(candidate).any(axis=0)
    threshold, group = tables.thresholds(series), tables.groups(series)
    chances = alarm_chances(series[at].kind for at in np.flatnonzero(usable).tolist())
    judgement, shifts = Judgement.undecided(len(series)), list[Shift]()
    for own, is_part in _to_judge(series, np.asarray(usable), group, threshold):
        first, earlier = series[own[0]], baseline[:, own]
        evidence = Evidence(
            earlier[np.isfinite(earlier).any(axis=1)],
            candidate[:, own],
            error[own],
            threshold[own],
            Variance(known.value[own], known.dof[own]),
            chances[first.kind],
            first.kind,
            first.kind is STALL
            and np.array([_began_to_stall(series[each]) for each in own.tolist()]),
            spikes[own],
            np.array([_gap_of_repetitions(series[each]) for each in own.tolist()]),
        )
        judged = judge_history(evidence) if is_history else judge_separate(evidence)
        judgement.assign(own, judged.judgement)
        if first.tells_of_suite and (not is_part or judged.shift_fails > shifts[-1].fails):
            shifts.append(suite_shift(first, judged.shift, len(own), judged.shift_fails))
    return judgement, shifts


def _to_judge(
    series: Sequence[Series], usable: Mask, group: Integers, threshold: Floats
) -> Iterator[tuple[Integers, bool]]:
    """Each group, and then again the part of it that no lenient rule covers, which the flag tells.

    A large change that such a rule allows is no noise of the others.
    """
    for number in np.unique(group[usable]):
        own = np.flatnonzero(usable & (group == number))
        yield own, False
        strict = own[threshold[own] <= SURE_RISE]
        if 0 < len(strict) < len(own) and not series[own[0]].kind.is_secondary:
            yield strict, True


def _is_one_slow_call(series: Series) -> bool:
    """Whether it is a mean that one call of the candidate's only run has raised."""
    if series.kind is not STALL or len(series.match.candidate) > 1:
        return False
    time = series.match.candidate[0].state.times[series.metric]
    if not (time.mean and time.typical and time.noise and time.count):
        return False
    return bool(has_lone_slow_call(time.mean, time.typical, time.noise * time.noise / time.count))


def _gap_of_repetitions(series: Series) -> float:
    """The time of Google Benchmark and pytest-benchmark is a mean, which one slow repetition can
    make uncertain. Of the latter's many rounds, the quartiles stand for the ends.
    """
    match = series.match
    if series.kind is not VALUE or series.estimate == "typical" or match.has_history:
        return 0
    if match.candidate[0].run.meta.tool == "pytest_benchmark" and series.metric == HOST:
        before, after = match.measured_states()
        low, high = min(_quartiles(after, "q1")), max(_quartiles(before, "q3"))
        return math.log(low / high) if low > 0 and all(_quartiles(before, "q3")) else 0
    if series.metric != REAL:
        return 0
    old, new = ([t for state in side for t in state.samples] for side in match.measured_states())
    if min(len(old), len(new)) < _FEWEST_REPETITIONS or min(*old, *new) <= 0:
        return 0
    *_, second, slowest = sorted(old)  # One that is slower than the candidate's was disturbed.
    return math.log(min(new) / (second if slowest > max(new) else slowest))


def _quartiles(side: Sequence[State], name: str) -> list[float]:
    """0 for a run of too few rounds."""
    found = ((s.summaries.get(f"{HOST}/{name}"), s.times.get(HOST, Time()).count) for s in side)
    return [(q.number or 0) if q and (n or 0) >= _FEWEST_REPETITIONS else 0 for q, n in found]


def _began_to_stall(series: Series) -> bool:
    """Whether every run of the candidate warns of stalls, which cost far more than before."""
    if not any(state.warnings for _, state in series.match.candidate):
        return False
    before, after = (
        [state for state in side if math.isfinite(series.score(state))]
        for side in series.match.states()
    )
    kinds = ({w.kind for w in s.warnings if w.metric in ("", series.metric)} for s in after)
    times = ([state.times[series.metric] for state in side] for side in (before, after))
    old, new = ([(t.mean or 0) / (t.typical or math.nan) - 1 for t in own] for own in times)
    # The stalls of a history's newest run are not the candidate's doing.
    usual = max(median(old), old[-1] if series.match.has_history else 0, 0)
    return all("stalls" in each for each in kinds) and median(new) > NEW_STALL_FACTOR * usual


def copied_runs(side: Sequence[SuiteRun]) -> Iterator[Note]:
    """A warning for each run that repeats an earlier one, as if the machine had no noise."""
    files = [suite_run for suite_run in side if not suite_run.is_stored]
    contents = [_contents([suite_run]) for suite_run in files]
    for position, suite_run in enumerate(files):
        if (first := contents.index(contents[position])) < position:
            yield Note.of("copied_run", copy=str(suite_run.path), original=str(files[first].path))


def _stale_files(baseline: Sequence[SuiteRun], candidate: Sequence[SuiteRun]) -> list[str]:
    """The candidate's copies of a baseline's file, as a benchmark that did not run leaves them."""
    by_start = defaultdict(list)
    for run in (run for each in baseline for run in each.runs if run.meta.time):
        by_start[run.meta.time, run.meta.executable].append(run)
    return [
        str(run.path)
        for each in candidate
        for run in each.runs
        for old in by_start.get((run.meta.time, run.meta.executable), ())
        if old.benchmarks == run.benchmarks and old.path.resolve() != run.path.resolve()
    ]


def _contents(side: Sequence[SuiteRun]) -> list[object]:
    return [run.benchmarks for suite_run in side for run in suite_run.runs]


def _side_note(side: Sequence[SuiteRun]) -> Note:
    if side[0].is_stored:
        return Note.of(
            "stored_runs", count=len(side), branch=side[-1].branch, commit=side[-1].commit
        )
    commits = {run.meta.labels.get("commit") for each in side for run in each.runs}
    commit = commits.pop() if len(commits) == 1 else None
    return Note.of("files", paths=[str(each.path) for each in side], commit=commit)
