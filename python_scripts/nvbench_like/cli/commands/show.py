"""`nvbench-like show`: result files as tables or as CSV."""

import argparse
from pathlib import Path

from nvbench_like.cli.commands import Subparsers
from nvbench_like.cli.outputs import check_writable, show
from nvbench_like.cli.result_arguments import add_peak_option, add_result_arguments


def add_parser(subparsers: Subparsers) -> None:
    summary = "print result files as tables or as CSV"
    parser = subparsers.add_parser("show", help=summary, description=summary)
    add_result_arguments(parser)
    parser.add_argument("--csv", action="store_true", help="tidy CSV, with one row for each state")
    parser.add_argument("--median", action="store_true", help="add the median to the tables")
    parser.add_argument("-o", "--output", type=Path, help="write to this file instead")
    add_peak_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from nvbench_like.explain.roofline import parse_peaks
    from nvbench_like.files import paused_collector, write_text
    from nvbench_like.pages.inputs import read_selected
    from nvbench_like.pages.plain import results_csv, results_lines

    runs = read_selected(args.files, args.selection or ())
    peaks = parse_peaks(args.peak, runs)
    check_writable([args.output], (each.path for each in runs))
    with paused_collector():
        lines = results_lines(runs, peaks, args.median)
        text = results_csv(runs) if args.csv else "\n".join([*lines, ""])
    if args.output:
        write_text(args.output, text)
    else:
        show(text)
    return 0
