"""`nvbench-like compare`: verdicts from result files."""

import argparse

from nvbench_like.cli.commands import Subparsers
from nvbench_like.cli.comparing import add_compare_options, compare_files
from nvbench_like.cli.gate_options import EXIT_CODES, gate_policy
from nvbench_like.cli.outputs import write_outputs
from nvbench_like.files import paused_collector


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "compare",
        help="find slowdowns between result files",
        description="Compares results of nvbench_like or NVBench (JSON, CSV or Markdown), "
        "Google Benchmark or pytest-benchmark.",
        epilog=EXIT_CODES,
    )
    add_compare_options(parser)
    parser.set_defaults(run=run)


@paused_collector()
def run(args: argparse.Namespace) -> int:
    comparison = compare_files(args, gate_policy(args))
    write_outputs(args, comparison)
    return comparison.exit_code
