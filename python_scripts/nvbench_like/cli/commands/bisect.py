"""`nvbench-like bisect`: the commit that made states slower."""

import argparse
from pathlib import Path

from nvbench_like.ab.request import JobProgress, Request
from nvbench_like.bisect.comparer import CommitComparer
from nvbench_like.bisect.locate import BisectResult, line_of, locate
from nvbench_like.cli.gate_options import add_judging_options, judging_policy
from nvbench_like.cli.interleaving import add_round_options
from nvbench_like.programs.command import split_command
from nvbench_like.render import Progress, print_document
from nvbench_like.repo.build import Build
from nvbench_like.repo.commands import refuse_fixed_program
from nvbench_like.repo.git import Repository
from nvbench_like.repo.kept import kept_checkouts
from nvbench_like.views.bisection import bisection_document
from nvbench_like.views.comparison.job import progress_line

FOUND, NOTHING_SLOWER, NOT_ONE_COMMIT = 0, 1, 3

EXAMPLES = {
    "Find the commit since a release": "bisect v1.2 HEAD --build 'make sort' ./sort",
    "Measure only one benchmark": "bisect v1.2 HEAD --build 'make sort' './sort -b radix'",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Finds the states that are slower at BAD than at GOOD, and measures only those "
        "on the commits between. Builds in checkouts of its own."
    )
    parser.epilog = (
        "Exits 0 if it names a first slow commit; 1 if nothing is slower; 2 for bad input; "
        "3 if the slowdown is spread, too small to locate, or among commits that do not build, "
        "or if the two ends cannot be compared."
    )
    parser.add_argument("good", metavar="GOOD", help="a commit that is fast")
    parser.add_argument("bad", metavar="BAD", help="a later commit that is slow")
    parser.add_argument(
        "command",
        metavar="COMMAND",
        help="the executable, or a pattern for several, and arguments; from the root, in quotes",
    )
    parser.add_argument(
        "--build", required=True, metavar="CMD", help="a shell command, run at each commit's root"
    )
    add_round_options(parser)
    add_judging_options(parser)


def run(args: argparse.Namespace) -> int:
    policy = judging_policy(args)
    repository, command = Repository.around(Path()), split_command(args.command)
    refuse_fixed_program(repository.root, command)
    line = line_of(repository, args.good, args.bad)
    request = Request(device=args.device, budget=args.budget, seed=args.seed)
    unchanged = [*args.unchanged_library, *policy.thresholds.unchanged_libraries]
    with kept_checkouts(repository) as kept, Progress(args.quiet) as progress:
        if not kept.take():
            raise kept.refusal()
        progress.say(f"checkouts are kept in {kept.folder}; `nvbench-like clean` removes them")

        def show(job: JobProgress) -> None:
            progress.update(progress_line(job), job.done, job.total)

        build = Build.in_shell(args.build, progress.say)
        comparer = CommitComparer(kept.checkouts, build, command, request, policy, unchanged, show)
        result = locate(repository, line, comparer)
    print_document(bisection_document(result, line[0], line[-1]))
    return _exit_code(result)


def _exit_code(result: BisectResult) -> int:
    if not result.slower:
        return NOTHING_SLOWER if result.is_cleared else NOT_ONE_COMMIT
    alone = {s.state for c in result.culprits if len(c.commits) == 1 for s in c.slowdowns}
    return FOUND if alone & result.explained else NOT_ONE_COMMIT
