"""Comparing files: what `nvbench-like compare` and the NVBench-style commands share."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from nvbench_like.cli.gate_options import add_gate_options, with_commits
from nvbench_like.cli.outputs import add_output_options, check_outputs
from nvbench_like.errors import InputError
from nvbench_like.explain.slowdowns import explained
from nvbench_like.files import paused_collector
from nvbench_like.verdict import (
    Comparison,
    Policy,
    SuiteRun,
    compare_runs,
    read_profile,
)


def add_compare_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="BASELINE CANDIDATE",
        help="two result files, or two folders whose files are paired by name",
    )
    group = parser.add_argument_group("more evidence")
    for side in ("baseline", "candidate"):
        group.add_argument(
            f"--{side}",
            nargs="+",
            action="extend",
            default=[],
            type=Path,
            metavar="RUN",
            help=f"several runs of the {side}, each a file or a folder",
        )
    group.add_argument(
        "--profile", type=Path, metavar="FILE", help="a noise profile, from `nvbench-like profile`"
    )
    group.add_argument(
        "--history",
        type=Path,
        metavar="FILE",
        help="take the baseline and its noise from this database; name only the candidate",
    )
    group.add_argument(
        "--branch", help="the branch of --history to compare with (default: the main one)"
    )
    add_gate_options(parser)
    add_output_options(parser)


def compare_files(
    args: argparse.Namespace, policy: Policy, more_outputs: Sequence[Path | None] = ()
) -> Comparison:
    policy, provenance = with_commits(args.commits, policy)
    baseline_paths, candidate_paths = _sides(args)
    paths = baseline_paths + candidate_paths
    profile = read_profile(args.profile) if args.profile else None
    with paused_collector():
        baseline = [SuiteRun.read(path, paths) for path in baseline_paths]
        candidate = [SuiteRun.read(path, paths) for path in candidate_paths]
        results = [run.path for each in baseline + candidate for run in each.runs]
        check_outputs(args, [*results, args.profile, args.history, args.thresholds], more_outputs)
        if args.history:
            # Imported here, so that a comparison of two files does not load SQLite and git.
            from nvbench_like.cli.stored_baseline import since_stored
            from nvbench_like.history.baseline import earlier_runs

            baseline = earlier_runs(args.history, candidate, args.branch)
            if not args.commits:
                policy, provenance = since_stored(baseline, candidate, policy)
        return explained(compare_runs(baseline, candidate, policy, profile, provenance))


def _sides(args: argparse.Namespace) -> tuple[list[Path], list[Path]]:
    if args.branch is not None and not args.history:
        raise InputError("--branch needs --history")
    if args.history:
        if args.baseline or len(args.paths) + bool(args.candidate) != 1:
            raise InputError("with --history, name one candidate, or several with --candidate")
        return [], distinct_runs(args.paths or args.candidate)
    if args.baseline and args.candidate and not args.paths:
        return distinct_runs(args.baseline), distinct_runs(args.candidate)
    if len(args.paths) != 2 or args.baseline or args.candidate:
        raise InputError("give BASELINE CANDIDATE, or --baseline RUN... --candidate RUN...")
    return args.paths[:1], args.paths[1:]


def distinct_runs(paths: list[Path]) -> list[Path]:
    """A run that is named twice would pass for a machine without noise."""
    seen = set()
    for path in paths:
        if (identity := os.path.realpath(path)) in seen:
            raise InputError(f"{path} is named twice, but each run counts only once")
        seen.add(identity)
    return paths
