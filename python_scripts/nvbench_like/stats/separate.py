"""The test for runs that were made apart, between which the whole machine may have drifted."""

from dataclasses import dataclass

import numpy as np

from nvbench_like.stats import constants, noise
from nvbench_like.stats.apart import APART_RULES, RunsApart
from nvbench_like.stats.distributions import t_above
from nvbench_like.stats.evidence import Evidence, SuiteJudgement
from nvbench_like.stats.judgement import (
    SAME,
    SLOWER,
    SUSPECT,
    UNSURE,
    Rule,
    base_decision,
    slow_bound,
)
from nvbench_like.stats.noise import Floats, Integers, Mask, Variance
from nvbench_like.stats.run_levels import level_runs
from nvbench_like.stats.scatter import one_run_noise


@dataclass(frozen=True)
class _SeparateRuns(RunsApart):
    is_unrepeated: Mask
    """Whether too few runs or profiles show the series' own noise."""
    cautious_limit: Floats
    """The rise that such a series needs in order to fail."""
    suite_is_slower: bool
    gap: Floats
    """From the baseline's slowest run up to the candidate's quickest. 0 if it tells nothing."""
    gap_to_fail: Floats
    """The gap that would fail if no run of the candidate were slower than its quickest."""
    gap_to_doubt: Floats
    """The gap that the suite's usual noise does not explain."""


def _is_thin_evidence(runs: _SeparateRuns, verdict: Integers) -> Mask:
    is_small = runs.signal.change < np.maximum(constants.LARGE_CHANGE, runs.cautious_limit)
    nearest = np.fmin.reduce(runs.evidence.candidate) - np.fmax.reduce(runs.evidence.baseline)
    repeats_differ: Mask = nearest < np.minimum(runs.signal.change, constants.LARGE_CHANGE) / 2
    may_be_luck = is_small | repeats_differ | runs.evidence.kind.follows_outliers
    return np.equal(verdict, SLOWER) & runs.is_unrepeated & may_be_luck


def _has_unknown_noise(runs: _SeparateRuns, verdict: Integers) -> Mask:
    is_unknown = runs.is_unrepeated & np.isnan(runs.evidence.error)
    return np.equal(verdict, SAME) & is_unknown & (not runs.evidence.kind.is_secondary)


def _rose_with_the_suite(runs: _SeparateRuns, verdict: Integers) -> Mask:
    """Once the suite has failed, naming its states needs no limit that holds across all of them."""
    signal = runs.signal
    has_risen = (signal.change > signal.margin) & (signal.change >= slow_bound(signal.threshold))
    return np.equal(verdict, UNSURE) & has_risen & runs.suite_is_slower


def _has_gap(runs: _SeparateRuns, verdict: Integers, least: Floats) -> Mask:
    """A run that is slower still widens the interval, but is no reason to doubt the others."""
    has_spiked = runs.largest_spike >= constants.LIKE_SPIKE * runs.gap
    is_apart = runs.gap > np.maximum(slow_bound(runs.signal.threshold), least)
    return np.not_equal(verdict, SLOWER) & is_apart & ~has_spiked & runs.evidence.kind.is_steady


SEPARATE_RULES: list[Rule[_SeparateRuns]] = [
    Rule("thin_evidence", _is_thin_evidence, SUSPECT),
    Rule("unknown_noise", _has_unknown_noise, UNSURE),
    Rule("in_slower_suite", _rose_with_the_suite, SUSPECT),
    Rule("no_run_overlaps", lambda runs, v: _has_gap(runs, v, runs.gap_to_doubt), SUSPECT),
    Rule("every_run_slower", lambda runs, v: _has_gap(runs, v, runs.gap_to_fail), SLOWER),
]


def judge_separate(evidence: Evidence) -> SuiteJudgement:
    baseline, candidate, shift_error = level_runs(evidence.baseline, evidence.candidate)
    if evidence.kind.is_steady:
        baseline = _without_disturbed_run(baseline, candidate)
    evidence = evidence._replace(baseline=baseline, candidate=candidate)
    change = noise.column_means(candidate) - noise.column_means(baseline)
    shift = float(np.median(change))
    drift_limit = max(evidence.drift_limit, constants.LEVEL_SIGMAS * shift_error)
    is_suite = len(change) >= constants.SUITE_SIZE
    is_drift = abs(shift) <= (drift_limit if is_suite else constants.SMALL_SUITE_DRIFT)
    drift = shift if is_drift and len(change) >= constants.SMALL_SUITE_SIZE else 0.0

    repeated = _repeated_variance(evidence)
    is_unrepeated = repeated.dof == 0
    unrepeated = one_run_noise(change, evidence.error, shift > drift_limit)
    variance = np.where(is_unrepeated, unrepeated.likely, repeated.value)
    dof = np.where(is_unrepeated, constants.ONE_RUN_DOF, repeated.dof)
    # Most series may have gained for real, which says nothing of the noise of one that rose.
    of_drift = np.where((change > 0) & (drift < 0), 0, drift**2 / 4)
    # A machine that drifts further than usual widens every interval. It hides no series that
    # stands out from its suite. In a small suite, each series' own variance includes that drift.
    of_machine = (drift_limit**2 - evidence.drift_limit**2) / constants.LEVEL_SIGMAS**2 * is_suite
    error, error_in_suite = (
        np.maximum(np.sqrt(variance + rest), constants.SMALLEST_ERROR)
        for rest in (of_drift + of_machine, np.minimum(of_drift, evidence.drift_limit**2 / 4))
    )
    critical = np.where(is_unrepeated, constants.ONE_RUN_CRITICAL, t_above(evidence.chance, dof))

    signal = evidence.signal(change, drift, error, dof, critical * error_in_suite / error)
    largest_spike = np.zeros(len(change)) + evidence.known_spike
    # A run that is slower still widens the drift, but is no reason to doubt the others.
    least_shift = np.median(np.fmin.reduce(candidate) - np.fmax.reduce(baseline))
    is_shifted = shift > drift_limit or least_shift > evidence.drift_limit + np.log1p(
        constants.SURE_RISE
    )
    shift_fails = len(change) >= constants.SHIFT_SUITE_SIZE and bool(is_shifted)
    limit = constants.ONE_RUN_CRITICAL * np.sqrt(unrepeated.cautious)
    gaps = _gaps(evidence, drift, critical)
    # One slow repetition widens the interval, as one slow run would.
    least, sure = evidence.gap_of_repetitions - max(drift, 0), np.log1p(constants.SURE_RISE)
    is_plain = (least > sure) & (least > change - signal.margin) & (gaps[0] == 0)
    gaps = np.where(is_plain, least, gaps[0]), *(np.where(is_plain, sure, g) for g in gaps[1:])
    runs = _SeparateRuns(evidence, signal, largest_spike, is_unrepeated, limit, shift_fails, *gaps)
    judgement = base_decision(runs.signal)
    judgement.apply(SEPARATE_RULES, runs)
    judgement.apply(APART_RULES, runs)
    return SuiteJudgement(judgement, shift, shift_fails)


def _without_disturbed_run(baseline: Floats, candidate: Floats) -> Floats:
    """A lone reading of the baseline, far above the candidate's, must not hide a plain rise."""
    slowest = np.fmax.reduce(baseline)
    others = np.where(baseline == slowest, np.nan, baseline)
    (old_low, old_high), (new_low, new_high) = (
        (np.fmin.reduce(side), np.fmax.reduce(side)) for side in (others, candidate)
    )
    plain = constants.LEVEL_SIGMAS * np.fmax(old_high - old_low, new_high - new_low)
    is_far = slowest - new_high > np.fmax(constants.LARGE_CHANGE, plain)
    count = np.isfinite(others).sum(axis=0)
    is_lone = (count >= 2) & (count + 1 == np.isfinite(baseline).sum(axis=0))
    return np.where(is_far & is_lone & (new_low - old_high > plain), others, baseline)


def _gaps(evidence: Evidence, drift: float, critical: Floats) -> tuple[Floats, ...]:
    """`gap`, `gap_to_fail` and `gap_to_doubt`."""
    sides = evidence.baseline, evidence.candidate
    quickest = np.fmin.reduce(evidence.candidate)
    gap = quickest - np.fmax.reduce(evidence.baseline) - max(drift, 0)
    fewest = np.minimum(*(np.isfinite(side).sum(axis=0) for side in sides))
    large, small = constants.LARGE_CHANGE, constants.LARGEST_DRIFT
    if not (is_apart := (fewest >= 2) & (gap > np.where(fewest >= 3, small, large))).any():
        return np.zeros_like(gap), np.zeros_like(gap), np.zeros_like(gap)
    # Where the other series often spike, all runs of one may do so by chance.
    excess = np.vstack([side - np.fmin.reduce(side) for side in sides])
    if len(gap) >= constants.SMALL_SUITE_SIZE:  # A run that is slow as a whole has no spikes.
        excess -= np.fmin.reduce(excess, axis=1)[:, None]
    others = excess[:, ~is_apart]
    spikes = np.where(gap > large, (others > large).sum(), (others > small).sum())
    is_apart &= (spikes / max(others.size, 1)) ** fewest <= evidence.chance
    own = noise.pooled(noise.run_to_run(evidence.baseline), evidence.known_noise)
    usual = noise.robust_sigma(np.sqrt(own.value))
    to_fail = critical * np.sqrt(2 * np.maximum(own.value, usual**2))
    to_doubt = constants.SPIKE_IN_SIGMAS * usual * (len(gap) >= constants.SMALL_SUITE_SIZE)
    # Nor does such a run put in doubt a series that stands out from the others.
    levelled = noise.run_to_run(excess[: len(evidence.baseline)]).value
    shared = max(float(np.median(gap)), 0) + constants.SPIKE_IN_SIGMAS * noise.robust_sigma(
        levelled**0.5
    )
    to_doubt = max(min(to_doubt, shared), np.log1p(constants.SURE_RISE))
    # Two spikes are seldom of one size.
    agree = np.fmax.reduce(evidence.candidate) - quickest < constants.HELD_WITHIN * gap
    is_repeated = (fewest >= 3) | (agree & (gap > np.log1p(constants.SURE_RISE)))
    return np.where(is_apart, gap, 0), to_fail, np.where(is_repeated, to_doubt, to_fail)


def _repeated_variance(evidence: Evidence) -> Variance:
    """The variance of the change, from repeated runs and the profile; no `dof` with too few."""
    sides = evidence.baseline, evidence.candidate
    seen = noise.pooled(noise.pooled(*map(noise.run_to_run, sides)), evidence.known_noise)
    value, dof = noise.shrink_variance(seen)
    before, after = (np.isfinite(side).sum(axis=0) for side in sides)
    value = value * (1 / before + 1 / after)
    dof = np.where(np.minimum(before, after) == 1, np.minimum(dof, constants.HEAVY_TAILS_DOF), dof)
    # A profile cannot know that one of these two runs was disturbed, but their own samples can.
    value = np.where(before + after == 2, np.fmax(value, evidence.error**2), value)
    return Variance(value, np.where(seen.dof >= constants.FEWEST_DOF, dof, 0))
