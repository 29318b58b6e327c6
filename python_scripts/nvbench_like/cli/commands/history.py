"""`nvbench-like history`: runs kept by commit, and the steps in them."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from nvbench_like.cli.commands import Subparsers
from nvbench_like.cli.gate_options import percent
from nvbench_like.cli.history_maintenance import add_maintenance_actions
from nvbench_like.cli.parser import Parser
from nvbench_like.cli.writable import check_writable
from nvbench_like.files import write_text
from nvbench_like.history.accept import accept
from nvbench_like.history.add import add_runs
from nvbench_like.history.blind_spots import has_lost_times
from nvbench_like.history.check import read_history
from nvbench_like.history.incidents import incidents_of
from nvbench_like.history.rows import has_times
from nvbench_like.render import Paragraph, format_change, print_document, print_err
from nvbench_like.results import read_run, result_files
from nvbench_like.stats.constants import DEFAULT_THRESHOLD
from nvbench_like.verdict import FAILED, PASSED, UNDECIDED
from nvbench_like.views.history.check_file import check_json
from nvbench_like.views.history.incidents import check_document
from nvbench_like.views.history.page import history_page
from nvbench_like.words import counted

_USUAL_BUILD = "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j 4"

EXAMPLES = {
    "Store a run of this commit": "history add --db history.db results.json",
    "Look for new slowdowns": "history check --db history.db",
}
_ACTION_EXAMPLES = {
    "add": {
        "Store a run of HEAD": "results.json --branch main",
        "Store a folder of results under a build number": "results/ --commit 1042",
    },
    "check": {
        "Fail if the main branch has a new slowdown": "--branch main",
        "Check some benchmarks, for steps of 2% or more": "-b 'sort*' --threshold 2",
    },
    "accept": {
        "Accept an incident that `check` printed": "528860b307..a5a53b1c2d",
        "Accept up to 10% in one benchmark": "HEAD -b fill --up-to 10",
        "Accept every slowdown so far": "--all --note 'new driver'",
    },
    "report": {
        "Draw every series in history.html": "",
        "Draw one branch in another file": "--branch main -o main.html",
    },
    "list": {"List all runs": "", "List those of one branch": "--branch main"},
    "remove": {
        "Remove two runs, by their numbers in `list`": "12 13",
        "Remove a branch that was merged": "--branch topic",
    },
    "prune": {
        "Keep the newest 500 commits of each branch": "--keep 500",
        "Remove the commits from before a day": "--before 2025-01-31",
    },
    "export": {"Print CSV": "", "Write compressed JSON": "-o history.json.gz"},
    "rename": {
        "Continue the series of a renamed benchmark": "copy=copy_if",
        "Continue those of a renamed axis": "N=Elements",
    },
    "labels": {
        "Show which labels keep runs apart": "",
        "Keep machines apart, but not retries": "--split host --ignore try",
    },
}
"""For each action, the arguments that follow `--db FILE`, by what they do."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    add = _action(actions, "add", _add, "store results; all of them or none")
    add.add_argument("files", nargs="+", type=Path, metavar="RESULT", help="a result or a folder")
    add.add_argument("--commit", help="default: the result's `commit` label, or else git's HEAD")
    add.add_argument("--branch", help="default: the result's `branch` label, or else none")

    check = _action(actions, "check", _check, "list the incidents; exit 1 for a new slowdown")
    check.add_argument("--json", type=Path, metavar="FILE", help="also write them as JSON")

    accepting = _action(actions, "accept", _accept, "mark slowdowns as known, up to their size")
    which = accepting.add_mutually_exclusive_group(required=True)
    which.add_argument("commits", nargs="?", help="a commit, or OLD..NEW as `check` prints it")
    which.add_argument("--all", action="store_true", help="every slowdown that `check` now finds")
    accepting.add_argument(
        "--up-to",
        type=_fraction,
        metavar="PERCENT",
        help="the largest slowdown to accept (default: the largest that shows there now)",
    )
    accepting.add_argument("--note", default="", help="why; shown beside the incident")

    report = _action(actions, "report", _report, "draw the incidents and trends on an HTML page")
    report.add_argument(
        "-o", "--output", type=Path, default=Path("history.html"), help="default: history.html"
    )

    add_maintenance_actions(partial(_action, actions))

    for reader in (check, report):
        reader.add_argument(
            "--build",
            default=_USUAL_BUILD,
            metavar="CMD",
            help="for the `bisect` command beside an incident (default: CMake's, in build/)",
        )
        reader.add_argument("--branch", help="only this branch (default: each by itself)")
    for finder in (check, accepting, report):
        finder.add_argument(
            "-b",
            "--benchmark",
            action="append",
            default=[],
            metavar="NAME",
            help="only this benchmark, or those that a pattern matches",
        )
        finder.add_argument(
            "--threshold",
            type=_fraction,
            default=DEFAULT_THRESHOLD,
            metavar="PERCENT",
            help=f"the smallest step to report (default: {100 * DEFAULT_THRESHOLD:g})",
        )


def _action(
    actions: Subparsers, name: str, run: Callable[[argparse.Namespace], int], summary: str
) -> argparse.ArgumentParser:
    parser = actions.add_parser(name, help=summary, description=summary)
    parser.add_argument("--db", type=Path, required=True, metavar="FILE", help="the SQLite file")
    parser.set_defaults(run=run)
    assert isinstance(parser, Parser)
    parser.examples = {
        aim: f"history {name} --db history.db {arguments}".rstrip()
        for aim, arguments in _ACTION_EXAMPLES[name].items()
    }
    return parser


def _fraction(text: str) -> float:
    if not (value := percent(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive percentage, such as 0.5")
    return value / 100


def _add(args: argparse.Namespace) -> int:
    runs = [read_run(file) for path in args.files for file in result_files(path)]
    for run, commit, is_new, copy_of in add_runs(args.db, runs, args.commit, args.branch):
        states = counted(sum(1 for _ in run.states()), "state")
        outcome = f"added {states}" if is_new else "already there"
        line = f"{run.path}: {outcome} at {commit.name} {commit.subject}"
        print_document([Paragraph(line.rstrip())])
        if not has_times(run):
            print_err(f"warning: no state in {run.path} has a time")
        if copy_of is not None:
            copy = f"{run.path} has the very times of commit {copy_of}"
            print_err(f"warning: {copy}, so the noise seems lower than it is")
    return 0


def _check(args: argparse.Namespace) -> int:
    check_writable([args.json], [args.db])
    histories = read_history(args.db, args.branch, args.threshold, args.benchmark)
    incidents = incidents_of(histories)
    print_document(check_document(histories, incidents, args.db, args.build))
    if args.json:
        write_text(args.json, check_json(histories, incidents, args.build))
    if any(incident.verdict == "slower" for incident in incidents):
        return FAILED
    return UNDECIDED if has_lost_times(histories) else PASSED


def _accept(args: argparse.Namespace) -> int:
    done = accept(args.db, args.commits, args.benchmark, args.note, args.threshold, args.up_to)
    stored = f"The acceptance is stored, for slowdowns of up to {format_change(done.largest)}."
    covered = f"It covers {counted(done.settled, 'step')}."
    if not done.settled:
        covered = "It covers no step now, but will cover such a step if one shows later."
    if args.commits is None and not done.largest:
        stored, covered = "There is no new slowdown to accept,", "so nothing is stored."
    left = f" Not accepted yet: {counted(done.left, 'step')}." if done.left else ""
    print_document([Paragraph(f"{stored} {covered}{left}")])
    return 0


def _report(args: argparse.Namespace) -> int:
    check_writable([args.output], [args.db])
    histories = read_history(args.db, args.branch, args.threshold, args.benchmark)
    write_text(args.output, history_page(histories, incidents_of(histories), args.build))
    print_document([Paragraph(str(args.output))])
    return 0
