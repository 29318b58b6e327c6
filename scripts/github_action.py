"""The logic of action.yml: builds two commits, and compares them with `nvbench-like ab`.

Inputs come from INPUT_* variables. Commands are split into words, and no shell runs them.
"""

import html
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from nvbench_like.cli.main import main as nvbench_like
from nvbench_like.errors import InputError
from nvbench_like.programs.command import run_command, split_command

PASS, FAIL, ERROR, UNDECIDED = 0, 1, 2, 3
RESULTS = {PASS: "pass", UNDECIDED: "undecided", FAIL: "fail", ERROR: "error"}
"""The exit codes of `ab`, from best to worst."""
MAX_SUMMARY_BYTES = 1_000_000
"""GitHub drops the whole summary of a step that writes more than 1 MiB."""


def main() -> int:
    reports = Path(tempfile.mkdtemp(prefix="nvbench-like-", dir=os.environ.get("RUNNER_TEMP")))
    codes: list[int] = []
    try:
        codes += compare_commits(reports)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        summarize(f"**Error:** {literal(str(error))}")
        codes.append(ERROR)
    worst = max(codes, key=list(RESULTS).index)
    append("GITHUB_OUTPUT", f"result={RESULTS[worst]}\nreports={reports}\n")
    return worst


def compare_commits(reports: Path) -> Iterator[int]:
    """Yields an exit code for each benchmark command."""
    benchmarks, build = commands("benchmarks"), commands("build")
    if not benchmarks:
        raise InputError("the input 'benchmarks' is empty")
    options = [f"--{name}={given(name)}" for name in ("threshold", "budget") if given(name)]
    options += [word for line in commands("ab-options") for word in line]
    repository = Path(given("repository-path") or ".").resolve()
    base_commit, head_commit = (resolve(repository, side) for side in ("base", "head"))
    summarize(f"Benchmarks of {head_commit[:12]} against {base_commit[:12]}.")
    with (
        built(repository, "base", base_commit, build) as base,
        built(repository, "head", head_commit, build) as head,
    ):
        for number, command in enumerate(benchmarks, start=1):
            name = re.sub(r"[^\w.-]", "_", Path(command[0]).name)
            yield compare(command, base, head, reports / f"{number}-{name}", options)


def compare(command: list[str], base: Path, head: Path, stem: Path, options: list[str]) -> int:
    summarize(f"## {literal(shlex.join(command))}")
    if "/" in command[0] and not (head / command[0]).exists():
        summarize(f"**Error:** the build of the head made no {literal(command[0])}.")
        return ERROR
    if "/" in command[0] and not (base / command[0]).exists():
        summarize("New: the base has no such executable, so there is nothing to compare.")
        return PASS
    # Each side runs in its own checkout, so that relative paths in arguments are its own too.
    sides = [shlex.join(["env", f"--chdir={side}", "--", *command]) for side in (base, head)]
    outputs = [f"--markdown={stem}.md", f"--html={stem}.html", f"--json={stem}.json"]
    try:
        code = nvbench_like(["ab", *sides, *options, *outputs])
    except SystemExit as refusal:
        raise InputError("`ab` does not accept these options: " + shlex.join(options)) from refusal
    if code not in RESULTS:
        raise InputError("interrupted")
    if code == ERROR:
        summarize("**Error:** nothing could be compared. The log of this step has the cause.")
    else:
        summarize(Path(f"{stem}.md").read_text(encoding="utf-8"))
    return code


def resolve(repository: Path, side: str) -> str:
    """The commit that the input `side` names. A shallow clone has to fetch it."""
    name = given(side)
    if not name.strip("0"):  # The first push of a branch has a `before` of zeros.
        raise InputError(f"this event gives no {side} commit; set the input '{side}'")
    lookup = ["rev-parse", "--verify", "--end-of-options"]
    try:
        return git(repository, *lookup, f"{name}^{{commit}}")
    except InputError:
        is_shallow = git(repository, "rev-parse", "--is-shallow-repository") == "true"
    try:
        if ":" in name:
            raise InputError("a name has no colon")  # git would read it as a ref to overwrite.
        git(repository, "fetch", "--no-tags", *["--depth=1"] * is_shallow, "--", "origin", name)
    except InputError as error:
        raise InputError(
            f"the {side} {name!r} is not in the clone or at origin: {error}"
        ) from error
    return git(repository, *lookup, "FETCH_HEAD^{commit}")


@contextmanager
def built(repository: Path, side: str, commit: str, build: Sequence[list[str]]) -> Iterator[Path]:
    """A built checkout of `commit`, apart from the user's. Both sides' paths are equally long."""
    with tempfile.TemporaryDirectory(prefix=side, dir=os.environ.get("RUNNER_TEMP")) as scratch:
        tree = Path(scratch, repository.name)
        git(repository, "worktree", "add", "--detach", str(tree), commit)
        try:
            if (tree / ".gitmodules").exists():
                git(tree, "submodule", "update", "--init", "--recursive")
            for command in build:
                print(f"[{side}] {shlex.join(command)}", flush=True)
                if code := subprocess.run(command, cwd=tree, check=False).returncode:
                    raise InputError(f"in the {side}, {shlex.join(command)} exited with {code}")
            yield tree
        finally:
            git(repository, "worktree", "remove", "--force", str(tree))


def git(repository: Path, *arguments: str) -> str:
    done = run_command(["git", "-C", str(repository), *arguments])
    if done.code != 0:
        raise done.failure()
    return done.out.strip()


def given(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def commands(name: str) -> list[list[str]]:
    """The words of each line of an input. A backslash continues a line, and # starts a comment."""
    lines = [line.strip() for line in re.sub(r"\\\r?\n", " ", given(name)).splitlines()]
    return [split_command(line) for line in lines if line and not line.startswith("#")]


def literal(text: str) -> str:
    """Markdown that shows `text` as it is, on one line."""
    escaped = html.escape(" ".join(text.split()), quote=False)
    return "<code>" + re.sub(r"[\\`*_\[\]~$]", lambda m: f"&#{ord(m[0])};", escaped) + "</code>"


def summarize(markdown: str) -> None:
    file = Path(os.environ.get("GITHUB_STEP_SUMMARY") or os.devnull)
    written = file.stat().st_size if file.exists() else 0
    if written + len(markdown.encode(errors="replace")) > MAX_SUMMARY_BYTES and "\n" in markdown:
        markdown = "The summary is full; see the HTML report."
    append("GITHUB_STEP_SUMMARY", markdown + "\n\n")


def append(variable: str, text: str) -> None:
    """Adds to one of the runner's files, or prints where there is no runner."""
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
    else:
        print(text, end="")


if __name__ == "__main__":
    sys.exit(main())
