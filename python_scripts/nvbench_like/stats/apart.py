"""The rules that all runs which were made apart share, with a history or without."""

from dataclasses import dataclass

import numpy as np

from nvbench_like.stats.constants import LARGE_CHANGE, SURE_RISE
from nvbench_like.stats.evidence import Evidence
from nvbench_like.stats.judgement import SAME, SLOWER, SUSPECT, UNSURE, Rule, Signal, slow_bound
from nvbench_like.stats.noise import Floats, Integers, Mask


@dataclass(frozen=True)
class RunsApart:
    """What the rules look at. Each test adds what its own rules need."""

    evidence: Evidence
    signal: Signal
    largest_spike: Floats
    """How far above its level each series has been in one earlier run; 0 if none is known."""


def _is_surely_lower(runs: RunsApart, verdict: Integers) -> Mask:
    return np.equal(verdict, UNSURE) & (runs.signal.change + runs.signal.margin < 0)


def _is_new_stall(runs: RunsApart, verdict: Integers) -> Mask:
    """Slow calls that recur are no outliers, though they make the mean look as uncertain."""
    has_risen = runs.signal.change >= slow_bound(runs.signal.threshold)
    return np.not_equal(verdict, SLOWER) & has_risen & runs.evidence.began_to_stall


def _is_large_new_stall(runs: RunsApart, verdict: Integers) -> Mask:
    return _is_new_stall(runs, verdict) & (runs.signal.change >= LARGE_CHANGE)


def _is_sure_large_rise(runs: RunsApart, verdict: Integers) -> Mask:
    """No suite-wide limit is needed for a rise that real reruns have never come near."""
    signal = runs.signal
    is_sure = signal.change - signal.margin > np.log1p(np.maximum(signal.threshold, SURE_RISE))
    has_spiked = runs.largest_spike >= signal.change - signal.margin
    return (
        np.not_equal(verdict, SLOWER)
        & is_sure
        & ~has_spiked
        & (not runs.evidence.kind.must_surely_exceed)
    )


APART_RULES: list[Rule[RunsApart]] = [
    Rule("below_zero", _is_surely_lower, SAME),
    Rule("new_stall", _is_new_stall, SUSPECT),
    Rule("large_new_stall", _is_large_new_stall, SLOWER),
    Rule("sure_large_rise", _is_sure_large_rise, SUSPECT),
]
"""They come after each test's own rules."""
