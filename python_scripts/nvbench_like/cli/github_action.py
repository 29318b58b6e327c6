"""The logic of action.yml: builds the job's two commits, runs `ab` and `kernels`, and reports.

Inputs come from INPUT_* variables. Commands are split into words, and no shell runs them.
"""

import argparse
import glob
import os
import re
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.ab.against import sides_of
from nvbench_like.cli.commands import ab, kernels
from nvbench_like.cli.gate_options import gate_policy
from nvbench_like.errors import InputError
from nvbench_like.folders import scratch_folder
from nvbench_like.masking import mask_text, quote_command
from nvbench_like.programs.command import split_command
from nvbench_like.render import Code, Heading, markdown_text, print_err, print_out
from nvbench_like.repo import github
from nvbench_like.repo.build import Build
from nvbench_like.repo.commands import refuse_fixed_program
from nvbench_like.repo.trees import BuiltTrees, built_commits
from nvbench_like.verdict import TRAILER

_RESULTS = {"Passed": "pass", "Sampled": "sampled", "Undecided": "undecided", "Failed": "fail"}
"""The output `result` for each heading of a comparison."""
_BEST_FIRST = [*_RESULTS.values(), "error"]


class _Outcome(NamedTuple):
    result: str
    exit_code: int
    summary: str
    """Markdown."""


_UP_TO_A_COMMENT = re.compile(r"""^((?:[^'"]|'[^']*'|"[^"]*")*?)(?<!\S)#.*""")


def main() -> int:
    reports = Path(tempfile.mkdtemp(prefix="nvbench-like-", dir=os.environ.get("RUNNER_TEMP")))
    outcomes: list[_Outcome] = []
    try:
        for outcome in _compare_commits(reports):
            outcomes.append(outcome)
    except (InputError, OSError, KeyboardInterrupt) as error:
        outcomes.append(_refusal(str(error) or "interrupted"))
    outcomes.sort(key=lambda each: -_BEST_FIRST.index(each.result))
    _append("GITHUB_STEP_SUMMARY", "\n".join(each.summary for each in outcomes))
    _append("GITHUB_OUTPUT", f"result={outcomes[0].result}\nreports={reports}\n")
    return outcomes[0].exit_code


def _compare_commits(reports: Path) -> Iterator[_Outcome]:
    benchmarks, pattern = _commands("benchmarks"), _given("kernels")
    if not (benchmarks or pattern):
        raise InputError("the input 'benchmarks' is empty, and so is 'kernels'")
    build = Build(_commands("build"), lambda line: print_out(f"{line}\n"), is_loud=True)
    args = _ab_arguments(reports)
    policy = gate_policy(args)
    _kernels_arguments(reports, "OLD", "NEW")  # A mistyped option is refused before the builds.
    with scratch_folder(reports.parent) as scratch:
        repository = github.trusted(Path(_given("repository-path") or ".").resolve(), scratch)
        for command in benchmarks:
            refuse_fixed_program(repository.root, command)
        commits = github.commits_to_compare(repository, _given("base"), _given("head"))
        github.fetch_range(repository, *commits, TRAILER)
        with built_commits(repository, commits, build, scratch) as trees:
            if benchmarks:
                comparison = ab.judge(args, sides_of(trees, benchmarks, policy))
                summary = Path(args.markdown).read_text(encoding="utf-8")
                yield _Outcome(_RESULTS[comparison.outcome], comparison.exit_code, summary)
            if pattern:
                yield _compare_kernels(trees, pattern, reports)


def _compare_kernels(trees: BuiltTrees, pattern: str, reports: Path) -> _Outcome:
    old, new = (f"{glob.escape(str(root))}/{pattern}" for root in trees.roots)
    args = _kernels_arguments(reports, old, new)
    code = kernels.run(args)
    summary = Path(args.markdown).read_text(encoding="utf-8")
    return _Outcome("fail" if code else "pass", code, summary)


def _ab_arguments(reports: Path) -> argparse.Namespace:
    words = [f"--{name}={_given(name)}" for name in ("threshold", "budget") if _given(name)]
    words += [word for line in _commands("ab-options") for word in line]
    args = _parse("ab", ab.add_options, words)
    if args.baseline or args.against or args.build or args.commits:
        raise _bad_options("ab", words)
    args.markdown, args.html, args.json = (f"{reports}/ab.{end}" for end in ("md", "html", "json"))
    return args


def _kernels_arguments(reports: Path, old: str, new: str) -> argparse.Namespace:
    words = [word for line in _commands("kernels-options") for word in line]
    args = _parse("kernels", kernels.add_arguments, [old, new, *words])
    args.markdown, args.json = (f"{reports}/kernels.{end}" for end in ("md", "json"))
    return args


def _parse(
    command: str, add_arguments: Callable[[argparse.ArgumentParser], None], words: Sequence[str]
) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"nvbench-like {command}")
    add_arguments(parser)
    try:
        return parser.parse_args(words)
    except SystemExit as stop:
        raise _bad_options(command, words) from stop


def _bad_options(command: str, words: Sequence[str]) -> InputError:
    return InputError(f"`{command}` does not accept these options here: {quote_command(words)}")


def _refusal(message: str) -> _Outcome:
    lines = mask_text(message).splitlines()
    for line in [f"error: {lines[0]}", *lines[1:]]:
        print_err(line)
    return _Outcome("error", 2, markdown_text([Heading("Error"), Code(lines, "text")]))


def _given(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def _commands(name: str) -> list[list[str]]:
    """The words of each line of an input. A backslash continues a line, and # starts a comment."""
    lines = [line.strip() for line in re.sub(r"\\\r?\n", " ", _given(name)).splitlines()]
    kept = (_UP_TO_A_COMMENT.sub(r"\1", line).strip() for line in lines)
    return [split_command(line) for line in kept if line]


def _append(variable: str, text: str) -> None:
    """Adds to one of the runner's files, or prints where there is no runner."""
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
    else:
        print(text, end="")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A cancelled job cleans up too.
    sys.exit(main())
