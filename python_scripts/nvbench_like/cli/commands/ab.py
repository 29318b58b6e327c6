"""`nvbench-like ab`: verdicts from two executables, run in turn."""

import argparse
from functools import partial
from pathlib import Path

from nvbench_like.ab.against import Sides, sides_against
from nvbench_like.ab.job import run_job
from nvbench_like.ab.request import Check, JobProgress, Request, Side, Slurm
from nvbench_like.ab.shards import Shard, parse_shard
from nvbench_like.ab.shared_code import SharedByBuilds, shared_by_commands
from nvbench_like.cli.commands.run import (
    DEFAULT_SLURM_SHARDS,
    MAX_SHARDS,
    add_slurm_options,
    sbatch_options,
    whole_number,
)
from nvbench_like.cli.gate_options import EXIT_CODES, add_gate_options, gate_policy, with_commits
from nvbench_like.cli.interleaving import add_round_options
from nvbench_like.cli.outputs import (
    add_output_options,
    check_outputs,
    write_outputs,
)
from nvbench_like.errors import InputError
from nvbench_like.files import is_stream
from nvbench_like.programs.command import split_command
from nvbench_like.render import Progress
from nvbench_like.repo.build import Build
from nvbench_like.verdict import Comparison, write_profile
from nvbench_like.views.comparison.job import progress_line

EXAMPLES = {
    "Compare two builds of a suite in 20 minutes": "ab 'old/bin/*' 'new/bin/*' --budget 1200",
    "Compare the working tree with main": "ab --against main --build 'make sort' ./sort",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Runs fresh processes of both commands in turn, and reruns the undecided "
        "states for at most 32 rounds. The executables of two patterns are paired by name, and get "
        "one verdict. Given one build twice, it reports this machine's noise."
    )
    parser.usage = (
        "%(prog)s [options] BASELINE CANDIDATE\n"
        "       %(prog)s [options] --against REF --build CMD COMMAND..."
    )
    parser.epilog = EXIT_CODES
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    for side in ("baseline", "candidate"):
        # With nargs="?", an option could not stand between the two.
        parser.add_argument(
            side,
            metavar=side.upper(),
            help=f"the {side}'s executable, or a pattern for several, and arguments; in quotes",
        ).required = False
    parser.add_argument("more", nargs="*", default=[], help=argparse.SUPPRESS)
    parser.add_argument(
        "--against",
        metavar="REF",
        help="build the merge base of REF and HEAD, and the working tree; run each COMMAND in both",
    )
    parser.add_argument("--build", metavar="CMD", help="the shell command that builds at each root")
    add_round_options(parser)
    parser.add_argument(
        "--save-profile",
        type=Path,
        metavar="FILE",
        help="run every state for at least 10 rounds, and save its noise for `compare --profile`",
    )
    add = parser.add_argument_group("more GPUs").add_argument
    add(
        "--gpus",
        help="share the work among identical GPUs: 'all', or device numbers such as 0,2; "
        "with --slurm, each task's GPU: 1 or TYPE:1",
    )
    add(
        "--shard",
        type=_shard,
        metavar="I/N",
        help="judge share I of N of the matched states; `merge` joins the --json files",
    )
    add(
        "--tasks",
        type=whole_number(1, MAX_SHARDS),
        metavar="N",
        help=f"with --slurm, the GPUs to ask for (default: {DEFAULT_SLURM_SHARDS})",
    )
    add_slurm_options(parser)
    add_gate_options(parser)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    _check_sides(args)
    policy = gate_policy(args)
    check_outputs(args, [args.thresholds], [args.save_profile])
    if args.shard and args.json and Path(args.json).is_file() and not is_stream(Path(args.json)):
        # If this job fails, `merge` must not find an earlier job's verdict in its place.
        Path(args.json).replace(f"{args.json}.old")
    if args.against is None:
        given = Side([args.baseline]), Side([args.candidate])
        return judge(args, Sides(*given, *with_commits(args.commits, policy))).exit_code
    build = Build.in_shell(args.build, Progress(args.quiet).say)
    lines = filter(None, [args.baseline, args.candidate, *args.more])
    with sides_against(args.against, build, [*map(split_command, lines)], policy) as sides:
        return judge(args, sides).exit_code


def _check_sides(args: argparse.Namespace) -> None:
    if args.against is None:
        if args.more:
            raise InputError("give two commands, each with its arguments or its pattern in quotes")
        if args.candidate is None or args.build is not None:
            raise InputError("give BASELINE CANDIDATE, or --against REF --build CMD COMMAND")
    elif args.build is None:
        raise InputError("--against needs --build CMD; give `true` if there is nothing to build")
    elif not args.baseline:
        raise InputError("--against needs a COMMAND, with its arguments in the same quotes")
    elif args.commits is not None:
        raise InputError("--against knows its commits; drop --commits")


def judge(args: argparse.Namespace, sides: Sides) -> Comparison:
    """Runs the job, and writes its outputs."""
    options = sbatch_options(args)
    if args.tasks and not args.slurm:
        raise InputError("--tasks needs --slurm; on this machine, give --gpus")
    request = Request(
        sides.baseline,
        sides.candidate,
        args.device,
        args.budget,
        args.seed,
        wants_profile=bool(args.save_profile),
        explains=True,
        gpus=None if args.slurm else args.gpus,
        slurm=Slurm(args.tasks or DEFAULT_SLURM_SHARDS, options) if args.slurm else None,
        shard=args.shard,
        changed_names=sides.trees.changed_names() if sides.trees and args.budget else None,
    )
    unchanged = [*args.unchanged_library, *sides.policy.thresholds.unchanged_libraries]
    check: Check = partial(shared_by_commands, unchanged=unchanged)
    if sides.trees:
        check = SharedByBuilds(sides.trees, unchanged)
    with Progress(args.quiet) as progress:
        outcome = run_job(request, sides.policy, sides.provenance, check, partial(_show, progress))
    write_outputs(args, outcome.comparison)
    if args.save_profile:
        if outcome.profile is None:
            raise InputError(f"{args.save_profile} was not written: no state was measured twice")
        write_profile(args.save_profile, outcome.profile)
    if outcome.interrupted:
        raise KeyboardInterrupt
    return outcome.comparison


def _show(progress: Progress, job: JobProgress) -> None:
    """A log gets every round of a lone executable, and a line now and then of a suite."""
    if job.step == "measuring" or job.total > 1:
        is_news = job.step == "measuring" and not job.executable
        progress.update(progress_line(job), job.done, job.total, is_news)


def _shard(text: str) -> Shard:
    if not (shard := parse_shard(text)):
        raise argparse.ArgumentTypeError(f"needs I/N with I from 1 to N, such as 2/8, not {text!r}")
    return shard
