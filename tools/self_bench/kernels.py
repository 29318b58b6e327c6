"""The defaults beside `--method nvbench`, on the fake runtime with a real host clock."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpu_check.session import BATCH, COLD, State, read_states

from .workshop import Row, Workshop, met_if, run

RUNS = 25
TIMER_STEP = 32e-9
NVBENCH_METHOD = ("--method", "nvbench")


class Noise(NamedTuple):
    name: str
    deviation: float
    outliers: float
    wanted_gain: int


QUIET = Noise("0.2% noise", 0.002, 0, 20)
NOISY = Noise("2% noise and 1% outliers", 0.02, 0.01, 10)


class Outcome(NamedTuple):
    seconds: float
    states: list[State]


def _measure(shop: Workshop, noise: Noise, seed: int, *flags: str) -> Outcome:
    fake = {
        "FAKE_CUDA_PACED": "1",
        "FAKE_CUDA_LAUNCH_COST": "3e-6",
        "FAKE_CUDA_NOISE": str(noise.deviation),
        "FAKE_CUDA_OUTLIERS": str(noise.outliers),
        "FAKE_CUDA_SEED": str(seed + 1),
    }
    result = shop.scratch / "kernels.json"
    cost = run([shop.program_on_fake("kernels.cu"), "--json", result, *flags], fake)
    return Outcome(cost.wall, read_states(result))


def _truth(state: State) -> float:
    (axis,) = state.raw["axis_values"]
    return float(axis["value"])


def _error(state: State, tag: str) -> float:
    return state.value(tag) / _truth(state) - 1


def _by_kernel(runs: list[Outcome]) -> Iterator[Sequence[State]]:
    return zip(*(outcome.states for outcome in runs), strict=True)


def _rms_error(states: Sequence[State], tag: str) -> float:
    return math.sqrt(statistics.fmean(_error(state, tag) ** 2 for state in states))


def _worst_rms_error(runs: list[Outcome], tag: str) -> float:
    return max(_rms_error(states, tag) for states in _by_kernel(runs))


def _share_of_allowed_width(states: Sequence[State]) -> float:
    tag = f"{COLD}/typical"
    half = statistics.median(s.value(f"{tag}/high") - s.value(f"{tag}/low") for s in states) / 2
    return half / max(5 * _rms_error(states, tag) * _truth(states[0]), TIMER_STEP)


def _wall_time_row(noise: Noise, ours: list[Outcome], theirs: Outcome) -> Row:
    seconds = statistics.median(outcome.seconds for outcome in ours)
    gain = theirs.seconds / seconds
    return Row(
        f"Wall time, cold and batch, of four kernels with {noise.name}",
        "fake",
        f"{seconds:.2f} s",
        f"`--method nvbench` {theirs.seconds:.1f} s ({gain:.1f} times)",
        f"{noise.wanted_gain} times less",
        met_if(gain >= noise.wanted_gain),
    )


def accuracy_rows(noise: Noise, ours: list[Outcome], theirs: Outcome) -> Iterator[Row]:
    error = _worst_rms_error(ours, f"{COLD}/typical")
    yield Row(
        f"Error (rms) of the worst kernel's cold time, with {noise.name}",
        "fake",
        f"{error:.2%}",
        f"`--method nvbench` {_worst_rms_error([theirs], f'{COLD}/mean'):.2%}",
        "0.25% at most",
        met_if(error <= 0.0025),
    )
    covers = [
        state.value(f"{COLD}/typical/low") <= _truth(state) <= state.value(f"{COLD}/typical/high")
        for outcome in ours
        for state in outcome.states
    ]
    yield Row(
        f"Cold intervals that cover the truth, with {noise.name}",
        "fake",
        f"{sum(covers)} of {len(covers)}",
        "",
        "93% at least",
        met_if(statistics.fmean(covers) >= 0.93),
    )
    width = max(map(_share_of_allowed_width, _by_kernel(ours)))
    yield Row(
        f"Their median half-width, for the worst kernel, with {noise.name}",
        "fake",
        f"{width:.2f} of the target",
        "",
        "5 times the error, or a timer step",
        met_if(width <= 1) if len(ours) > 1 else "unresolved",
    )


def sampling(shop: Workshop) -> Iterator[Row]:
    for noise in (QUIET, NOISY):
        ours = [_measure(shop, noise, seed) for seed in shop.repeats(RUNS)]
        theirs = _measure(shop, noise, 0, *NVBENCH_METHOD)
        yield _wall_time_row(noise, ours, theirs)
        yield from accuracy_rows(noise, ours, theirs)


def batch(shop: Workshop) -> Iterator[Row]:
    shortest = ("-a", "Seconds=2e-6")
    ours = [_measure(shop, QUIET, seed, *shortest).states[0] for seed in shop.repeats(RUNS)]
    # The short timeout ends only its cold samples, which this row does not read.
    (theirs,) = _measure(shop, QUIET, 0, *shortest, *NVBENCH_METHOD, "--timeout", "2").states
    error = max((_error(state, f"{BATCH}/typical") for state in ours), key=abs)
    yield Row(
        "Error of the batch time of a 2 µs kernel with a 3 µs launch cost, in the worst run",
        "fake",
        f"{error:+.2%}",
        f"`--method nvbench` {_error(theirs, f'{BATCH}/mean'):+.0%}",
        "within 0.2%",
        met_if(abs(error) <= 0.002),
    )
