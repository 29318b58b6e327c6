"""`nvbench-like clean`: removes the checkouts that were kept for next time."""

import argparse
from pathlib import Path

from nvbench_like.cli.commands import Subparsers


def add_parser(subparsers: Subparsers) -> None:
    summary = "remove the checkouts and builds that `ab --against` and `bisect` keep"
    subparsers.add_parser("clean", help=summary, description=summary).set_defaults(run=run)


def run(_args: argparse.Namespace) -> int:
    from nvbench_like.repo.checkout import remove_kept
    from nvbench_like.repo.git import Repository

    removed = remove_kept(Repository.around(Path()))
    print("\n".join(f"removed {path}" for path in removed) or "no checkout is kept")
    return 0
