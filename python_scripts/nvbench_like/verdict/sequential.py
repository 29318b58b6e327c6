"""The rule for interleaved rounds, which looks at the evidence as it grows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nvbench_like.verdict import noise
from nvbench_like.verdict.judgement import (
    BLATANT,
    FASTER,
    SAME,
    SLOWER,
    SUSPECT,
    UNSURE,
    Judgement,
    chance_of_each,
    clears,
    interval_margin,
    resolution,
    slow_bound,
)
from nvbench_like.verdict.noise import Floats, Mask, Variance, t_above

LOOKS = (4, 6, 8, 12, 16, 24, 32)
"""After how many rounds the evidence is judged."""
_ROUNDS_TO_FAIL = 8
"""A state that is slow in some processes only can look steadily slower for fewer rounds."""
_ROUNDS_TO_TRIM = 16
_SHARE_OF_LAST_LOOK = 0.3
"""Of the chance of a false alarm. What the last look misses is never found, so it has the most."""
_OTHER_CHANCES = sum((look >= _ROUNDS_TO_FAIL) + (look >= _ROUNDS_TO_TRIM) for look in LOOKS) - 1
_SHARE_OF_OTHERS = (1 - _SHARE_OF_LAST_LOOK) / _OTHER_CHANCES
_WELL_OVER = 0.01
_DISTURBED = 1.5
"""A difference of more than this many times the median size."""


class Differences(NamedTuple):
    """The candidate's score minus the baseline's in one round, or NaN, for every series."""

    usual: Floats
    fastest: Floats
    """Of what a busy CPU disturbs least: see `Series.fastest_score`. `usual` where nothing fits."""
    is_brief: bool = False
    """Whether the round took fewer samples than a full one."""


class _Estimate(NamedTuple):
    change: Floats
    error: Floats
    dof: Floats
    rounds: NDArray[np.int_]


class SequentialTest:
    """Judges the differences between candidate and baseline, and retires what is decided."""

    def __init__(
        self, threshold: Floats, group: NDArray[np.int_], state: NDArray[np.int_], is_guard: Mask
    ) -> None:
        """Each argument has an entry for each series. Series of one `group` have like noise."""
        self._threshold = threshold
        self._groups = [np.flatnonzero(group == number) for number in np.unique(group)]
        self._state = state
        self._is_guard = is_guard
        self._differences: list[Floats] = []
        self._fastest: list[Floats] = []
        self._is_missing: list[Mask] = []
        self._typical: list[list[float | None]] = []
        """Each group's usual variance, of either kind of difference."""
        self.judgement = Judgement.undecided(len(threshold))
        self.open: Mask = np.ones(len(threshold), bool)
        """The series that need more rounds."""
        self.trimmed: Mask = np.zeros(len(threshold), bool)
        """The series whose judgement is of the undisturbed rounds only."""

    @property
    def rounds(self) -> int:
        return len(self._differences)

    @property
    def allows_brief_round(self) -> bool:
        """The first round looks for stalls, and what the first look leaves open is noisy.

        The rounds between only have to show the shift from process to process.
        """
        return 0 < self.rounds < LOOKS[0]

    def add_round(self, differences: Differences) -> None:
        self._is_missing.append(np.isnan(differences.usual))
        counts = self.open
        if differences.is_brief:
            # It may end before a stall, so it cannot dispute a mean that moved in the full round.
            full = self._differences[0]
            gap = np.fmin(np.abs(full), np.abs(full - differences.usual))
            counts = counts & (~self._is_guard | (gap < slow_bound(self._threshold)))
        self._differences.append(np.where(counts, differences.usual, np.nan))
        self._fastest.append(np.where(counts, differences.fastest, np.nan))
        if self.rounds in LOOKS:
            self._look(is_last=self.rounds == LOOKS[-1])

    def stop(self) -> None:
        """Ends early. This look takes the place of the next planned one."""
        self._look(is_last=True)

    def _look(self, is_last: bool) -> None:
        differences = np.array(self._differences)
        # Fixed at the first look: later, only the noisy series are left.
        self._typical = self._typical or [
            self._typical_variances(np.array(each)) for each in (self._differences, self._fastest)
        ]
        every = self._estimate(differences, self._typical[0])
        upper = every.change + t_above(0.01, every.dof) * every.error
        share = _SHARE_OF_LAST_LOOK if self.rounds == LOOKS[-1] else _SHARE_OF_OTHERS
        look = self._test_for_change(every, share, is_last)
        if self.rounds >= _ROUNDS_TO_TRIM:
            self._see_through_disturbances(look, differences)
        # Only all rounds together can clear a series: its slow ones may be the regression.
        passes = clears(every.change, upper, self._threshold, self._is_guard)
        passes &= (every.rounds >= LOOKS[0]) & (self._is_guard | self._is_not_well_over(every))
        look.verdict[(look.verdict == UNSURE) & passes] = SAME
        self.judgement.assign(self.open, look.select(self.open))

        # What passes but seems faster stays until that is shown, so that it is not called the same.
        seems_faster = (upper < 0) & (every.change <= -slow_bound(self._threshold))
        decided = np.isin(look.verdict, (SLOWER, FASTER)) | ((look.verdict == SAME) & ~seems_faster)
        slower_states = self._state[self.judgement.verdict == SLOWER]
        has_dried_up = np.all(self._is_missing[-_ROUNDS_TO_FAIL:], axis=0)
        ended = np.isin(self._state, slower_states) | has_dried_up | is_last
        # A mean is cleared on little evidence, so it is watched for as long as its state runs.
        running = self._state[self.open & ~decided & ~ended & ~self._is_guard]
        decided &= ~(self._is_guard & (look.verdict == SAME) & np.isin(self._state, running))
        self.open &= ~(decided | ended)

    def _is_not_well_over(self, estimate: _Estimate) -> Mask:
        """Each look is another chance for a noisy series to pass by luck, so this is surer."""
        upper = estimate.change + t_above(0.01 / len(LOOKS), estimate.dof) * estimate.error
        return upper < np.log1p(self._threshold + _WELL_OVER)

    def _see_through_disturbances(self, look: Judgement, differences: Floats) -> None:
        """A neighbour on a shared machine can slow a process by half, which swamps a mean.

        So what is still unsure is tested again, on the fastest samples of the undisturbed rounds.
        The usual time must have moved the same way.
        """
        fastest = np.array(self._fastest)
        estimate = self._estimate(_undisturbed(fastest), self._typical[1])
        calm = self._test_for_change(estimate, _SHARE_OF_OTHERS, is_last=False)
        usual = noise.column_means(_undisturbed(differences)) * np.sign(calm.change)
        agrees = np.isin(calm.verdict, (SLOWER, FASTER)) & (usual >= slow_bound(self._threshold))
        adds = (look.verdict == UNSURE) & agrees & self.open
        look.assign(adds, calm.select(adds))
        # Dropping the large differences makes the mean read low, so the median is reported.
        look.change[adds], look.margin[adds] = _median_with_margin(fastest[:, adds])
        self.trimmed |= adds

    def _estimate(self, differences: Floats, typical: Sequence[float | None]) -> _Estimate:
        count = np.isfinite(differences).sum(axis=0)
        variance, dof = self._moderated(noise.column_variances(differences), typical)
        error = np.maximum(np.sqrt(variance / np.maximum(count, 1)), noise.SMALLEST_ERROR)
        error[count < 2] = np.nan
        return _Estimate(noise.column_means(differences), error, dof, count)

    def _test_for_change(self, estimate: _Estimate, share: float, is_last: bool) -> Judgement:
        change, error, dof, count = estimate
        of_means, of_others = (
            t_above(chance_of_each(self._is_guard, guards) * share, dof) for guards in (True, False)
        )
        critical = np.where(self._is_guard, of_means, of_others)
        needed = np.maximum(critical * error, slow_bound(self._threshold))
        trusted = (count >= _ROUNDS_TO_FAIL) | (is_last & (np.abs(change) >= BLATANT))
        verdict = np.select(
            [(change >= needed) & trusted, change >= needed, (change <= -needed) & trusted],
            [SLOWER, SUSPECT, FASTER],
            UNSURE,
        )
        smallest = resolution(needed, error, dof, self._threshold)
        return Judgement(verdict, change, interval_margin(error, dof), smallest)

    def _typical_variances(self, differences: Floats) -> list[float | None]:
        value, dof = noise.column_variances(differences)
        return [noise.typical_variance(Variance(value[own], dof[own])) for own in self._groups]

    def _moderated(self, seen: Variance, typical: Sequence[float | None]) -> Variance:
        for own, usual in zip(self._groups, typical, strict=True):
            part = Variance(seen.value[own], seen.dof[own])
            seen.value[own], seen.dof[own] = noise.moderated(part, usual)
        return seen


def _undisturbed(differences: Floats) -> Floats:
    """Without the rounds in which something else on the machine slowed one of the two processes.

    Rounds are dropped by their size alone, never their sign, so unchanged code still averages zero.
    """
    sizes = np.abs(differences)
    return np.where(sizes <= _DISTURBED * _column_medians(sizes), differences, np.nan)


def _median_with_margin(differences: Floats) -> tuple[Floats, Floats]:
    """A median's standard error is 1.25 times a mean's, for normal data."""
    count = np.isfinite(differences).sum(axis=0)
    median = _column_medians(differences)
    sigma = 1.4826 * _column_medians(np.abs(differences - median))
    return median, interval_margin(1.25 * sigma / np.sqrt(count), count - 1.0)


def _column_medians(values: Floats) -> Floats:
    """The upper ones. Unlike `np.nanmedian`, this is quiet about a column without values."""
    count = np.isfinite(values).sum(axis=0)
    medians: Floats = np.sort(values, axis=0)[count // 2, np.arange(len(count))]  # NaN sorts last.
    return medians
