"""`nvbench-like plot`: charts of result files as an image."""

import argparse
import sys
from pathlib import Path

from nvbench_like.cli.commands import Subparsers
from nvbench_like.cli.result_arguments import add_result_arguments


def add_parser(subparsers: Subparsers) -> None:
    summary = "draw a figure against an axis, as PNG or SVG"
    parser = subparsers.add_parser("plot", help=summary, description=summary)
    add_result_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("plot.png"),
        help=".png or .svg; default: plot.png",
    )
    parser.add_argument(
        "-x",
        "--along",
        "--plot-along",
        metavar="AXIS",
        help="default: the numeric axis with the most values",
    )
    parser.add_argument(
        "-y",
        "--figure",
        help="time, throughput, bandwidth, or the name or tag of a column; "
        "default: the candidates' speed-ups, or else time",
    )
    parser.add_argument("--dark", action="store_true", help="draw on a dark ground")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from nvbench_like.pages.images import plot_runs
    from nvbench_like.pages.inputs import read_selected
    from nvbench_like.text.phrases import printable

    runs = read_selected(args.files, args.selection or ())
    if left_out := plot_runs(runs, args.output, args.along, args.figure, args.dark):
        names = printable(", ".join(left_out))
        print(f"warning: left out, for want of the axis or the figure: {names}", file=sys.stderr)
    print(args.output)
    return 0
