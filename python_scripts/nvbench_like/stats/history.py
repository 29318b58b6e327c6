"""The test for a run against a history. It fails only for a rise that this run brought."""

from dataclasses import dataclass

import numpy as np

from nvbench_like.stats import constants, noise
from nvbench_like.stats.apart import APART_RULES, RunsApart
from nvbench_like.stats.distributions import t_above
from nvbench_like.stats.evidence import Evidence, SuiteJudgement
from nvbench_like.stats.judgement import (
    FASTER,
    SAME,
    SLOWER,
    SUSPECT,
    Rule,
    base_decision,
    resolution,
)
from nvbench_like.stats.noise import Floats, Integers, Mask
from nvbench_like.stats.past import Past, past_of, suite_shifts
from nvbench_like.stats.separate import judge_separate


@dataclass(frozen=True)
class _RunsWithPast(RunsApart):
    runs: Floats
    """How many of the candidate's runs have each series."""
    beyond_spikes: Floats
    """The rise that neither noise nor a spike explains."""
    newest: Floats
    """How far above the baseline the newest stored run is."""
    deepest_dip: Floats


def _may_be_spike(runs: _RunsWithPast, verdict: Integers) -> Mask:
    may_be_outlier: Mask = (runs.runs == 1) & runs.evidence.kind.follows_outliers
    is_slower: Mask = verdict == SLOWER
    return is_slower & ((runs.signal.rise < runs.beyond_spikes) | may_be_outlier)


def _is_earlier_rise(runs: _RunsWithPast, verdict: Integers) -> Mask:
    """The newest stored run was higher still, so the candidate need not be the cause."""
    is_slower: Mask = verdict == SLOWER
    return is_slower & (runs.newest >= runs.signal.rise)


def _undoes_gain(runs: _RunsWithPast, verdict: Integers) -> Mask:
    """If the newest commit was a real gain, the candidate has lost it."""
    signal = runs.signal
    is_lost = signal.change - signal.drift - runs.newest >= signal.needed
    return np.isin(verdict, (SAME, FASTER)) & (runs.newest <= -signal.needed) & is_lost


def _undoes_large_gain(runs: _RunsWithPast, verdict: Integers) -> Mask:
    """A busy machine makes a run slower, and not far quicker."""
    signal = runs.signal
    large = np.log1p(np.maximum(signal.threshold, constants.SURE_RISE)) + signal.margin
    lost = signal.rise - runs.newest
    is_large = (runs.newest < -signal.margin) & (lost > np.maximum(large, signal.needed))
    swing = runs.deepest_dip + np.clip(signal.rise, 0, runs.largest_spike.clip(0))
    has_dipped = swing >= lost - 2**0.5 * signal.margin
    return np.not_equal(verdict, SLOWER) & is_large & ~has_dipped & runs.evidence.kind.is_steady


HISTORY_RULES: list[Rule[_RunsWithPast]] = [
    Rule("may_be_spike", _may_be_spike, SUSPECT),
    Rule("earlier_rise", _is_earlier_rise, SUSPECT),
    Rule("undoes_gain", _undoes_gain, SUSPECT),
    Rule("undoes_large_gain", _undoes_large_gain, SUSPECT),
]

_UNDOING = "undoes_gain", "undoes_large_gain"
"""These give the change from the newest run."""


def judge_history(evidence: Evidence) -> SuiteJudgement:
    """The baseline's runs are oldest first, and may hold steps."""
    earlier = _without_outdated(_without_disturbed_newest(evidence.baseline, evidence.candidate))
    evidence = evidence._replace(baseline=earlier)
    if len(evidence.baseline) < constants.HISTORY_FEWEST_RUNS:
        return judge_separate(evidence)
    shifts = suite_shifts(evidence.baseline)
    past = past_of(evidence.baseline - shifts[:, None])
    candidate = noise.column_means(evidence.candidate)
    is_suite = len(candidate) >= constants.SUITE_SIZE
    shared = float(np.median(candidate - past.level)) if is_suite else 0.0
    shift, limit = _suite_shift(evidence, shifts, shared)
    drift = shift if abs(shift) <= limit else 0.0

    variance = noise.shrink_variance(past.variance)
    sigma = np.maximum(np.sqrt(variance.value), constants.SMALLEST_ERROR)
    baseline, readings = _baseline(past, sigma, candidate - shared)
    change = candidate - shared - baseline + shift
    counts = np.isfinite(evidence.candidate).sum(axis=0).astype(float)
    error = np.hypot(sigma * np.sqrt(1 / counts + 1 / readings), drift / 2)
    dof = np.minimum(variance.dof, constants.HEAVY_TAILS_DOF)
    critical = t_above(evidence.chance, dof)
    signal = evidence.signal(change, drift, error, dof, critical)

    spike_limit = _spike_limit(past, sigma, critical)
    beyond_spikes = np.maximum(signal.needed, spike_limit / np.sqrt(counts))
    newest = past.newest - baseline
    own = past.spikes.max(axis=0)
    # A blip that another series has had can come in this one too.
    borrowed = np.minimum(spike_limit, min(past.largest_blip, constants.UNSEEN_SPIKE))
    largest_spike = np.maximum(np.maximum(own, borrowed), newest)
    runs = _RunsWithPast(
        evidence, signal, largest_spike, counts, beyond_spikes, newest, past.deepest_dip
    )
    judgement = base_decision(signal)
    judgement.resolution[:] = resolution(signal, beyond_spikes)
    judgement.apply(HISTORY_RULES, runs)
    judgement.apply(APART_RULES, runs)
    judgement.change[:] -= np.where(np.isin(judgement.rule, _UNDOING), newest, 0)
    return SuiteJudgement(judgement, shift if is_suite else float(np.median(change)), shift > limit)


def _without_outdated(runs: Floats) -> Floats:
    """Of two runs that disagree, the older is of other code. Their average is no baseline."""
    is_known = np.isfinite(runs)
    disagree = np.fmax.reduce(runs) - np.fmin.reduce(runs) > constants.LARGEST_DRIFT
    is_oldest = is_known & (is_known.cumsum(axis=0) == 1)
    return np.where(is_oldest & disagree & (is_known.sum(axis=0) == 2), np.nan, runs)


def _without_disturbed_newest(runs: Floats, candidate: Floats) -> Floats:
    """The newest run was on a busy machine if most series rose there, and are back now.

    A larger suite needs no such care, as each of its runs is moved by its own shift.
    """
    is_small = constants.SMALL_SUITE_SIZE <= runs.shape[1] < constants.SUITE_SIZE
    if not is_small or len(runs) <= constants.HISTORY_FEWEST_RUNS:
        return runs
    level = noise.column_medians(runs[-constants.RECENT_RUNS - 1 : -1])
    now = noise.column_means(candidate)
    rise, left = noise.column_medians(np.stack([runs[-1] - level, now - level], axis=1))
    is_disturbed = rise > constants.LARGE_CHANGE and left < rise / 2
    newest = np.where(is_disturbed & np.isfinite(level), np.nan, runs[-1])
    return np.vstack([runs[:-1], newest])


def _baseline(past: Past, sigma: Floats, candidate: Floats) -> tuple[Floats, Floats]:
    """The level, and the runs behind it. The newest run replaces it if both it and the candidate
    rose, since that rise is not the candidate's own. So does a large gain that two runs show.
    """
    has_risen = past.newest - past.level > constants.RISEN_IN_SIGMAS * sigma
    lowest_alike = past.newest - constants.SPIKE_IN_SIGMAS * 2**0.5 * sigma
    agrees = has_risen & (candidate > np.maximum((past.level + past.newest) / 2, lowest_alike))
    large = np.maximum(constants.SPIKE_IN_SIGMAS * sigma, np.log1p(constants.SURE_RISE))
    has_gained = past.level - past.last_two > large
    level = np.select([agrees, has_gained], [past.newest, past.last_two], past.level)
    return level, np.where(agrees | has_gained, 1, past.readings)


def _suite_shift(evidence: Evidence, shifts: Floats, shared: float) -> tuple[float, float]:
    """How far the whole suite moved, and how far this machine may move it by itself."""
    past = past_of(shifts[:, None])
    sigma = np.sqrt(past.variance.value)
    baseline, readings = _baseline(past, sigma, np.array([shared]))
    critical = t_above(constants.SHIFT_CHANCE, past.variance.dof)
    usual = float((critical * sigma * np.sqrt(1 + 1 / readings))[0])
    seen = float(past.spikes.max()) / constants.LIKE_SPIKE
    return shared - float(baseline[0]), max(evidence.drift_limit, usual, seen)


def _spike_limit(past: Past, sigma: Floats, critical: Floats) -> Floats:
    """For each series, the rise of one run that is too large to be a spike.

    Each earlier spike is scored as its own job would have scored it: without knowing of it.
    """
    second, largest = np.sort(past.spikes, axis=0)[-2:]
    others = np.where(past.spikes == largest, second, largest)
    scores = past.spikes / np.maximum(sigma, others / constants.SPIKE_IN_SIGMAS)
    # A spike that many series have shown can come in any of them.
    beyond_noise = np.where(largest > constants.SPIKE_IN_SIGMAS * sigma, largest, 0)
    floor = np.quantile(beyond_noise, constants.SPIKY_QUANTILE, method="lower")
    floor = min(floor, np.log1p(constants.SURE_RISE))
    worst = np.sort(np.where(past.spikes > floor, scores, 0).max(axis=1))
    # Between the two highest, but so that one reverted regression does not blind the test.
    score = np.sqrt(worst[-2] * min(worst[-1], constants.HIGHEST_SCORE_FACTOR * worst[-2]))
    score *= max(constants.HISTORY_ENOUGH_RUNS / len(worst), 1) ** 0.5
    scale = np.maximum(sigma, largest / constants.SPIKE_IN_SIGMAS)
    limit: Floats = np.maximum(np.maximum(score, critical) * scale, floor)
    return limit
