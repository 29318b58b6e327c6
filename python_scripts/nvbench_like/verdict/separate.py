"""The rule for runs that were made apart, between which the whole machine may have drifted."""

from typing import NamedTuple

import numpy as np

from nvbench_like.verdict import noise
from nvbench_like.verdict.judgement import (
    BLATANT,
    FASTER,
    LARGEST_DRIFT,
    SAME,
    SLOWER,
    SUSPECT,
    UNSURE,
    Judgement,
    clears,
    interval_margin,
    resolution,
    slow_bound,
)
from nvbench_like.verdict.noise import SUITE_SIZE, Floats, Mask, Variance, t_above

_SMALL_SUITE_SIZE = 3
_SMALL_SUITE_DRIFT = 0.01
"""A few states may well all be slower, so less of what they share is put down to the machine."""
_ASSUMED_SIGMA = 0.01
"""From run to run, where nothing tells."""
_ASSUMED_ERROR = 0.03
"""Within a run, where the file does not tell."""
_SMALLEST_SPREAD = 0.001
_LARGEST_SPREAD = 0.08
"""The noisiest reruns on record scatter by 4.5%. More than this is change, not noise."""
_ONE_RUN_CRITICAL = 6.0
_ONE_RUN_DOF = 4
_FEWEST_DOF = 2
"""A single repeat says less about the noise than the other states do."""
HEAVY_TAILS_DOF = 12
"""A single run is not averaged into a normal shape, however well its variance is known."""


class Group(NamedTuple):
    """Series of one kind on one device, each with a value on both sides."""

    baseline: Floats
    candidate: Floats
    """Scores, with a row for each run."""
    error: Floats
    """The standard error of a difference of two runs, from their own samples."""
    threshold: Floats
    profile: Variance
    chance: float
    """Of a false alarm, for each series."""
    is_guard: bool = False


class Outcome(NamedTuple):
    judgement: Judgement
    shift: float
    """The median change."""
    shift_fails: bool


def judge_group(group: Group) -> Outcome:
    change = noise.column_means(group.candidate) - noise.column_means(group.baseline)
    shift = float(np.median(change))
    is_suite = len(change) >= SUITE_SIZE
    limit = drift_limit(group)
    is_drift = abs(shift) <= (limit if is_suite else _SMALL_SUITE_DRIFT)
    drift = shift if is_drift and len(change) >= _SMALL_SUITE_SIZE else 0.0

    repeated = _repeated_variance(group)
    one_run = repeated.dof == 0
    variance = np.where(one_run, _one_run_variance(change - shift, group.error), repeated.value)
    dof = np.where(one_run, _ONE_RUN_DOF, repeated.dof)
    error = np.maximum(np.sqrt(variance + drift**2 / 4), noise.SMALLEST_ERROR)
    critical = np.where(one_run, _ONE_RUN_CRITICAL, t_above(group.chance, dof))

    needed = np.maximum(critical * error, slow_bound(group.threshold))
    judgement = judge_changes(group, change, drift, Variance(error**2, dof), needed)
    is_thin = one_run & ((change < BLATANT) | group.is_guard)
    judgement.verdict[(judgement.verdict == SLOWER) & is_thin] = SUSPECT
    if not group.is_guard:
        judgement.verdict[(judgement.verdict == SAME) & one_run & np.isnan(group.error)] = UNSURE
    return Outcome(judgement, shift, bool(is_suite and shift > limit))


def drift_limit(group: Group) -> float:
    return float(np.log1p(max(LARGEST_DRIFT, float(np.median(group.threshold)))))


def judge_changes(
    group: Group, change: Floats, drift: float, variance: Variance, needed: Floats
) -> Judgement:
    """The drift counts against neither side."""
    error, dof = np.sqrt(variance.value), variance.dof
    rise, fall = change - max(drift, 0), change - min(drift, 0)
    passes = clears(change, fall + t_above(0.05, dof) * error, group.threshold, group.is_guard)
    # A large gain that is not certain is no sign of sameness.
    passes &= group.is_guard | (fall > -np.maximum(BLATANT, slow_bound(group.threshold)))
    verdict = np.select([rise >= needed, fall <= -needed, passes], [SLOWER, FASTER, SAME], UNSURE)
    smallest = resolution(needed + max(drift, 0), error, dof, group.threshold)
    return Judgement(verdict, change, interval_margin(error, dof), smallest)


def steadied(seen: Variance) -> Variance:
    """With what the other series tell of each one's noise, or else with an assumption."""
    typical = noise.typical_variance(seen)
    value, dof = noise.moderated(seen, _ASSUMED_SIGMA**2 if typical is None else typical)
    # A few degrees of freedom alone would resolve less than one run does under the assumption.
    alone = (seen.dof >= noise.PRIOR_DOF) & (typical is None)
    return Variance(np.where(alone, seen.value, value), np.where(alone, seen.dof, dof))


def _one_run_variance(deviation: Floats, error: Floats) -> Floats:
    """With nothing repeated, how the states differ from each other stands in for their noise."""
    unknown: Mask = np.isnan(error)
    spread, assumed = 2**0.5 * _ASSUMED_SIGMA, _ASSUMED_ERROR
    if len(deviation) >= SUITE_SIZE:
        spread = 1.4826 * float(np.median(np.abs(deviation)))
        spread = min(max(spread, _SMALLEST_SPREAD), _LARGEST_SPREAD)
        if unknown.mean() > 0.5:
            assumed = 0.0  # The spread already holds what is usual for these states.
    variance: Floats = spread**2 + np.where(unknown, assumed, error) ** 2
    return variance


def _repeated_variance(group: Group) -> Variance:
    """The variance of the change, from repeated runs and the profile. No dof where too few."""
    seen = noise.pooled(noise.run_to_run(group.baseline), noise.run_to_run(group.candidate))
    seen = noise.pooled(seen, group.profile)
    value, dof = steadied(seen)
    baseline, candidate = (np.isfinite(side).sum(axis=0) for side in group[:2])
    value = value * (1 / baseline + 1 / candidate)
    single = np.minimum(baseline, candidate) == 1
    dof = np.where(single, np.minimum(dof, HEAVY_TAILS_DOF), dof)
    # A profile knows nothing of a run that was itself disturbed.
    value = np.where(baseline + candidate == 2, np.fmax(value, group.error**2), value)
    return Variance(value, np.where(seen.dof >= _FEWEST_DOF, dof, 0))
