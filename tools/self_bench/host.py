"""Host bodies, timed by this library and by Google Benchmark in turn, each with its defaults."""

from __future__ import annotations

import json
import statistics
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gpu_check.session import read_states

from .workshop import Row, Workshop, run

TURNS = 7
STEPS = [10**power for power in range(7)]
BODIES = [
    # A shorter wait is mostly the reading of the clock, which is not steady.
    ("wait", "steady", STEPS[3:]),
    ("chain", "latency-bound", STEPS),
    ("update", "throughput-bound", STEPS),
]
TYPICAL = "nv/cpu_only/time/cpu/typical"
# A tight loop's speed depends on where it lies, which must not tell the two programs apart.
SAME_LAYOUT = "-Xcompiler=-falign-loops=64"


class Reading(NamedTuple):
    """One process, which times one size of a body."""

    wall: float
    nanoseconds: float
    is_converged: bool = True


class Turn(NamedTuple):
    """Two readings, taken one after the other so that the processor has little time to change."""

    ours: Reading
    theirs: Reading


def _ours(shop: Workshop, body: str, steps: int) -> Reading:
    result = shop.scratch / "host.json"
    program = shop.program_on_fake("host_ours.cpp", SAME_LAYOUT)
    cost = run([program, "-b", body, "-a", f"Steps={steps}", "--json", result])
    (state,) = read_states(result)
    return Reading(cost.wall, 1e9 * state.value(TYPICAL), "not_converged" not in state.warnings)


def _google(shop: Workshop, body: str, steps: int) -> Reading:
    result = shop.scratch / "host.json"
    program = shop.program("host_google.cpp", SAME_LAYOUT, "-lbenchmark")
    cost = run([program, f"--benchmark_filter={body}/{steps}$", f"--benchmark_out={result}"])
    (row,) = json.loads(result.read_bytes())["benchmarks"]
    # Its CPU time, since its real time is a mean that includes every interruption.
    return Reading(cost.wall, row["cpu_time"])


def _their_time(turns: Sequence[Turn]) -> float:
    return statistics.median(turn.theirs.nanoseconds for turn in turns)


def _difference(turns: Sequence[Turn]) -> float:
    return statistics.median(turn.ours.nanoseconds / turn.theirs.nanoseconds for turn in turns) - 1


def _share_of_allowance(turns: Sequence[Turn]) -> float:
    return abs(_difference(turns)) / max(0.05, 0.5 / _their_time(turns))


def _agreement_row(kind: str, sizes: Sequence[Sequence[Turn]]) -> Row:
    worst = max(sizes, key=_share_of_allowance)
    peer = f"Google Benchmark {_their_time(worst):,.1f} ns"
    moves = [abs(b.theirs.nanoseconds / a.theirs.nanoseconds - 1) for a, b in pairwise(worst)]
    return Row(
        f"The size that agrees least, of {len(sizes)} {kind} host bodies "
        f"from {_their_time(sizes[0]):.1f} ns to {_their_time(sizes[-1]) / 1e6:.1f} ms",
        "host",
        f"{_difference(worst):+.1%}",
        peer + (f", and {statistics.median(moves):.1%} from its own last turn" if moves else ""),
        "within 5% or 0.5 ns",
        _share_of_allowance(worst) <= 1,
    )


def _wall_time_row(kind: str, sizes: Sequence[Sequence[Turn]]) -> Row:
    ours = sum(statistics.fmean(turn.ours.wall for turn in turns) for turns in sizes)
    theirs = sum(statistics.fmean(turn.theirs.wall for turn in turns) for turns in sizes)
    converged = statistics.fmean(turn.ours.is_converged for turns in sizes for turn in turns)
    return Row(
        f"Wall time of those {kind} bodies",
        "host",
        f"{ours:.2f} s ({ours / theirs:.2f} of it); {converged:.0%} converged",
        f"Google Benchmark {theirs:.2f} s",
        "0.20 of it at most",
        5 * ours <= theirs,
    )


def bodies(shop: Workshop) -> Iterator[Row]:
    for body, kind, step_counts in BODIES:
        rounds = [
            [Turn(_ours(shop, body, steps), _google(shop, body, steps)) for steps in step_counts]
            for _ in shop.repeats(TURNS)
        ]
        sizes = list(zip(*rounds, strict=True))
        yield _agreement_row(kind, sizes)
        yield _wall_time_row(kind, sizes)
