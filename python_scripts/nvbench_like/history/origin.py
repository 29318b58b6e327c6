"""Where a run came from, in words that stay true: its commit, its branch and its command."""

import re
import shlex
import sqlite3
from pathlib import Path

from nvbench_like.errors import InputError
from nvbench_like.repo.git import Commit, Repository, ask_git
from nvbench_like.results import Meta

_MOVING = re.compile(r"(\w+_)?HEAD([~^@].*)?|@([~^{].*)?|(main|master)([~^].*)?|(origin|refs)/.*")
"""Stored as a label, one of these would put the runs of all later commits into one."""
_FLAGS_WITH_VALUE = {
    *("--json", "--jsonbin", "--csv", "--md", "--markdown", "--label", "--shard", "--states"),
    *("--stopping-criterion", "--precision", "--max-time", "--min-time", "--max-noise"),
    *("--max-angle", "--min-r2", "--target-samples", "--min-samples"),
}
"""`ab` chooses its own outputs, states and length."""


def resolve_commit(name: str | None) -> Commit:
    """By git where it knows the name, and otherwise as a label."""
    if name is not None and not name.strip():
        raise InputError("the commit's name is empty")
    wanted = "HEAD" if name is None else name.strip()
    if known := ask_git(wanted):
        return known
    if _MOVING.fullmatch(wanted):
        answer = Repository(Path()).attempt("rev-parse", "--verify", wanted).err.strip()
        lead = "the result has no `commit` label, and " if name is None else ""
        raise InputError(
            f"which commit is this? Give --commit a hash: {lead}git cannot resolve {wanted} "
            f"in this folder.\n{answer}".strip()
        )
    return Commit(wanted)


def resolve_branch(name: str) -> str:
    if name != "HEAD":
        return name
    done = Repository(Path()).attempt("symbolic-ref", "--short", "HEAD")
    if done.code:
        raise InputError(f"HEAD is no branch here; give --branch a name.\n{done.err.strip()}")
    return done.out.strip()


def command_of(meta: Meta, root: Path | None) -> str:
    """What measures a run's states again, from the repository's `root`; empty if `ab` cannot."""
    if meta.tool == "google_benchmark" or not meta.argv:
        return ""
    program, *given = meta.argv
    path = Path(program).absolute().parent.resolve() / Path(program).name
    is_placed = program.startswith("/") or ("/" in program and path.exists())
    if root and is_placed and path.is_relative_to(root):
        program = f"./{path.relative_to(root)}"
    kept = [
        word
        for previous, word in zip(["", *given], given, strict=False)
        if not {previous, word.partition("=")[0]} & _FLAGS_WITH_VALUE
        and word not in ("--resume", "-q", "--quiet")
    ]
    return shlex.join([program, *kept])


def repository_root() -> Path | None:
    done = Repository(Path()).attempt("rev-parse", "--show-toplevel")
    return None if done.code else Path(done.out.rstrip("\n"))


def fill_subjects(db: sqlite3.Connection) -> None:
    """Of the commits that were stored without one, as the first release did."""
    query = "SELECT name FROM commits WHERE subject = '' AND git_time IS NOT NULL"
    names = [name for (name,) in db.execute(query)]
    for start in range(0, len(names), 1000):
        log = "log", "--no-walk", "--ignore-missing", "--format=%H %s"
        lines = Repository(Path()).attempt(*log, *names[start : start + 1000], "--").out.split("\n")
        update = "UPDATE commits SET subject = ? WHERE name = ? AND subject = ''"
        db.executemany(update, [line.partition(" ")[::-2] for line in lines])
