"""`nvbench-like ab`: verdicts from two executables, run in turn."""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from nvbench_like.cli.commands import Subparsers
from nvbench_like.cli.gate_options import EXIT_CODES, add_gate_options, gate_policy
from nvbench_like.cli.outputs import (
    add_output_options,
    check_outputs,
    write_outputs,
)
from nvbench_like.errors import InputError

_LONGEST_BUDGET = 1e7


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "ab",
        help="find slowdowns by running two executables in turn: the gate for CI",
        description="Runs fresh processes of both commands in turn, and reruns the undecided "
        "states for at most 32 rounds. Given one build twice, it reports this machine's noise.",
        epilog=EXIT_CODES,
    )
    for side in ("baseline", "candidate"):
        parser.add_argument(
            side, metavar=side.upper(), help=f"the {side}'s executable and arguments, in quotes"
        )
    parser.add_argument(
        "-d", "--device", type=int, metavar="N", help="the GPU to run on (default: the first)"
    )
    parser.add_argument(
        "--budget", type=_seconds, metavar="SECONDS", help="stop after this long (default: never)"
    )
    parser.add_argument(
        "--save-profile",
        type=Path,
        metavar="FILE",
        help="run every state for at least 10 rounds, and save its noise for `compare --profile`",
    )
    parser.add_argument("--seed", type=int, help="fixes the order in which the sides run")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    add_gate_options(parser)
    add_output_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from nvbench_like.ab.interleave import Request, interleave
    from nvbench_like.verdict.profile import write_profile

    policy = gate_policy(args)
    check_outputs(args, [args.thresholds], [args.save_profile])
    request = Request(
        args.baseline,
        args.candidate,
        args.device,
        args.budget,
        args.seed,
        bool(args.save_profile),
        explains=True,
    )
    with _progress(args.quiet) as progress:
        outcome = interleave(request, policy, progress)
    write_outputs(args, outcome.comparison)
    if args.save_profile:
        if outcome.profile is None:
            raise InputError(f"{args.save_profile} was not written: no state was measured twice")
        write_profile(args.save_profile, outcome.profile)
    if outcome.interrupted:
        raise KeyboardInterrupt
    return outcome.comparison.exit_code


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= _LONGEST_BUDGET:
        raise argparse.ArgumentTypeError(
            f"needs a number of seconds above 0 and up to {_LONGEST_BUDGET:,.0f}, not {text!r}"
        )
    return seconds


@contextmanager
def _progress(quiet: bool) -> Iterator[Callable[[int, int, int], None]]:
    """A bar on a terminal, and a line for each round in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    has_bar = sys.stderr.isatty() and not quiet
    # No thread redraws the bar, so nothing of ours runs beside a measurement.
    bar = Progress(
        "{task.description}",
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
    )
    task = bar.add_task("", total=None)

    def show(words: str, done: int, total: int) -> None:
        if has_bar:
            bar.update(task, description=words, completed=done, total=total, refresh=True)
        elif not quiet:
            print(words, file=sys.stderr, flush=True)

    with bar if has_bar else nullcontext():
        show("round 1: all states", 0, 1)
        yield lambda number, left, total: show(
            f"round {number}: {left:,} of {total:,} states", total - left, total
        )
