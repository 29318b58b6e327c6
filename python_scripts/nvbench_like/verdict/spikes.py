"""The rule for a run against a history, in which single readings may spike.

No distribution fits hosted machines, so the earlier runs themselves tell what is unusual.
"""

from typing import NamedTuple

import numpy as np

from nvbench_like.verdict import noise
from nvbench_like.verdict.judgement import FASTER, SAME, SLOWER, SUSPECT, resolution, slow_bound
from nvbench_like.verdict.noise import SUITE_SIZE, Floats, Mask, Variance, column_medians, t_above
from nvbench_like.verdict.separate import (
    HEAVY_TAILS_DOF,
    Group,
    Outcome,
    drift_limit,
    judge_changes,
    steadied,
)

FEWEST_RUNS = 3
_ENOUGH_RUNS = 25
_LONGEST_STREAK = 5
"""After that the history takes the new level for the baseline."""
_STREAK_BY_CHANCE = 0.002
_SPIKE_IN_SIGMAS = 3


class _Past(NamedTuple):
    """What some runs tell of each series."""

    level: Floats
    variance: Variance
    """Of one run, without its spikes."""
    readings: Floats
    residuals: Floats
    shifts: Floats
    """What all series of each run share."""

    def error(self, runs: int | Floats) -> Floats:
        """Of the mean of so many new runs against the level."""
        variance = self.variance.value * (1 / runs + 1 / np.maximum(self.readings, 1))
        return np.maximum(np.sqrt(variance), noise.SMALLEST_ERROR)

    def critical(self, chance: float) -> Floats:
        return t_above(chance, np.minimum(self.variance.dof, HEAVY_TAILS_DOF))

    @property
    def scale(self) -> Floats:
        """A spike like the largest so far is no surprise."""
        scale: Floats = np.fmax(self.error(1), np.fmax.reduce(self.residuals) / _SPIKE_IN_SIGMAS)
        return scale


def judge_against_history(group: Group) -> Outcome:
    """The baseline's runs are oldest first."""
    past = _past(group.baseline)
    change = noise.column_means(group.candidate) - past.level
    shift, limit = float(np.median(change)), _shift_limit(group, past)
    is_suite = len(change) >= SUITE_SIZE
    drift = shift if is_suite and abs(shift) <= limit else 0.0
    runs = np.isfinite(group.candidate).sum(axis=0).astype(float)
    error = np.hypot(past.error(runs), drift / 2)
    dof = np.minimum(past.variance.dof, HEAVY_TAILS_DOF)
    needed = np.maximum(past.critical(group.chance) * error, slow_bound(group.threshold))
    judgement = judge_changes(group, change, drift, Variance(error**2, dof), needed)

    alone = np.maximum(needed, _beyond_spikes(group, group.baseline, past) / np.sqrt(runs))
    judgement.resolution[:] = resolution(alone + max(drift, 0), error, dof, group.threshold)
    verdict = judgement.verdict
    may_be_spike = (change - max(drift, 0) < alone) | (group.is_guard & (runs == 1))
    verdict[(verdict == SLOWER) & may_be_spike] = SUSPECT
    verdict[_lasts(group) & (change >= slow_bound(group.threshold))] = SLOWER
    if (verdict == SLOWER).any():
        verdict[(verdict == SLOWER) & _came_earlier(group, change - drift, needed)] = SUSPECT
    # If the newest commit was a real gain, the candidate has lost it.
    newest = past.residuals[-1]
    undoes = (newest <= -needed) & (change - drift - newest >= needed)
    verdict[undoes & np.isin(verdict, (SAME, FASTER))] = SUSPECT
    return Outcome(judgement, shift, bool(is_suite and shift > limit))


def _past(runs: Floats) -> _Past:
    shifts = _shifts(runs - column_medians(runs))
    aligned = runs - shifts[:, None]
    level = column_medians(aligned)
    residuals = aligned - level
    spread = 1.4826 * column_medians(np.abs(residuals))
    width = _SPIKE_IN_SIGMAS * np.fmax(spread, column_medians(spread[:, None]))
    variance = steadied(noise.column_variances(np.clip(residuals, -width, width)))
    return _Past(level, variance, np.isfinite(runs).sum(axis=0).astype(float), residuals, shifts)


def _shifts(deviations: Floats) -> Floats:
    is_suite = np.isfinite(deviations).sum(axis=1) >= SUITE_SIZE
    return np.where(is_suite, column_medians(deviations.T), 0)


def _own_deviations(runs: Floats, past: _Past) -> Floats:
    deviations = runs - past.level
    own: Floats = deviations - _shifts(deviations)[:, None]
    return own


def _shift_limit(group: Group, past: _Past) -> float:
    """The suite as a whole may move as far as this machine usually moves it."""
    count = len(past.shifts)
    usual = t_above(0.005, [count - 1])[0] * past.shifts.std(ddof=1) * np.sqrt(1 + 1 / count)
    return max(drift_limit(group), float(usual))


def _beyond_spikes(group: Group, runs: Floats, past: _Past) -> Floats:
    """The rise of each series that hardly any of the runs would show against the others."""
    worst = []
    for number in range(len(runs)):
        others = _past(np.delete(runs, number, axis=0))
        scores = _own_deviations(runs[[number]], others)[0] / others.scale
        worst.append(np.fmax.reduce(scores, initial=1))
    # Between the two highest, so that one regression since reverted does not blind the rule.
    critical = np.sqrt(np.prod(np.sort(worst)[-2:]))
    critical *= max(_ENOUGH_RUNS / len(runs), 1) ** 0.5  # Few runs have shown few of the spikes.
    rise: Floats = np.maximum(critical, past.critical(group.chance)) * past.scale
    return rise


def _lasts(group: Group) -> Mask:
    """Whether the newest runs all agree on a rise, for longer than this series' spikes explain."""
    runs = np.vstack([group.baseline, group.candidate])
    lasts = np.zeros(runs.shape[1], bool)
    for length in range(2, _LONGEST_STREAK + 1):
        earlier = min(len(runs) - length, len(group.baseline))
        if earlier < FEWEST_RUNS:
            break
        past = _past(runs[:earlier])
        rises = np.sort(_own_deviations(runs[-length:], past), axis=0)
        if length < _LONGEST_STREAK:
            rise, critical = rises[0], past.critical(group.chance)
            rise[~_is_rare(past, rise, length)] = np.nan
        else:
            # Noise may pull one run of these down, though not back to the old level.
            rise = np.minimum(rises[1:-1].mean(axis=0), 4 * rises[0])
            critical = t_above(group.chance, past.variance.dof)
        needed = np.maximum(critical * past.error(length), slow_bound(group.threshold))
        lasts |= np.isfinite(rises[-1]) & (rise >= needed)
    return lasts


def _is_rare(past: _Past, rise: Floats, length: int) -> Mask:
    """Whether spikes this high seldom come so often in a row, in this series or in any."""
    own = (past.residuals > rise / 2).sum(axis=0) / np.maximum(past.readings, 1)
    readings = np.sort(past.residuals[np.isfinite(past.residuals)])
    anywhere = 1 - np.searchsorted(readings, 0.8 * rise) / max(readings.size, 1)
    is_rare: Mask = np.maximum(own**length, len(rise) * anywhere**length / 5) <= _STREAK_BY_CHANCE
    return is_rare


def _came_earlier(group: Group, change: Floats, needed: Floats) -> Mask:
    """Whether a recent commit already failed for this rise, so the candidate did not cause it."""
    earlier = np.zeros(len(change), bool)
    for age in range(1, min(_LONGEST_STREAK, len(group.baseline) - FEWEST_RUNS + 1)):
        past = _past(runs := group.baseline[:-age])
        rises = _own_deviations(group.baseline[-age:], past)
        stayed = (change - rises.min(axis=0) < needed) & (rises.min(axis=0) >= change / 2)
        if stayed.any():
            failed = np.maximum(_beyond_spikes(group, runs, past), slow_bound(group.threshold))
            earlier |= stayed & (rises[0] >= failed)
    return earlier
