"""The arguments of the commands that display result files."""

import argparse
from pathlib import Path

from nvbench_like.cli.gate_options import add_state_filters


def add_result_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds `files`, and `selection`: the pairs of flag and value that `-b` and `-a` give."""
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a result or a folder")
    add_state_filters(parser)


def add_baseline_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--baseline",
        metavar="AXIS=VALUE|FILE",
        help="set an axis's other values, or the other files, against this one",
    )
    parser.add_argument(
        "--names", type=listed, default=[], metavar="NAME,...", help="what to call each FILE"
    )


def listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def add_peak_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--peak",
        action="append",
        default=[],
        metavar="NAME=RATE",
        help="a roofline's ceiling for 'bytes' or a counter, as in FLOP=989T; repeatable",
    )
