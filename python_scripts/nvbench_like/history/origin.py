"""Where a run came from: its commit, branch and command, in a form that is still valid later."""

import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from nvbench_like.errors import InputError
from nvbench_like.history.main_branch import heads_of, main_names, plain_name, pull_request_of
from nvbench_like.masking import quote_command
from nvbench_like.programs.benchmark_command import BenchmarkCommand
from nvbench_like.programs.flags import Flag, Group
from nvbench_like.repo.git import Commit, Repository, ask_git
from nvbench_like.results import Meta

_MOVING = re.compile(r"(\w+_)?HEAD([~^@].*)?|@([~^{].*)?|(main|master)([~^].*)?|(origin|refs)/.*")
"""Names that move. Stored as they are, they would make all later commits into one."""
_CHOSEN_BY_AB = Group.OUTPUT, Group.STOPPING, Flag.SHARD, Flag.STATES, Flag.MIN_SAMPLES
_MOST_LINKED = 5000
"""How many of the newest commits `link_parents` updates. More would not fit on a command line."""


def resolve_commit(name: str | None) -> Commit:
    """The commit that git knows by this name, or else a bare label. None stands for HEAD."""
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


def refuse_edited_tree(own_files: Sequence[Path]) -> None:
    """Times of uncommitted code, stored as HEAD's, would be the baseline of later changes.

    `own_files` are the history and the results, which a project may keep in git.
    """
    if root := repository_root():
        own = {file.resolve() for file in own_files}
        flags = (
            "--porcelain",
            "--no-renames",
            "--untracked-files=no",
            "--ignore-submodules=untracked",
        )
        entries = Repository(root).paths("status", *flags)
        if edited := [entry[3:] for entry in entries if (root / entry[3:]).resolve() not in own]:
            raise InputError(
                f"{edited[0]} has uncommitted edits, so this may not be a run of HEAD; "
                "commit them, or give --commit HEAD if they change no time"
            )


def resolve_branch(name: str, commit: Commit) -> str:
    """Names the branch of a pull request's run, as a shallow clone could not tell it later.

    It is not the main branch's, whatever the job says: it would be the next push's baseline.
    """
    here = Repository(Path())
    if not name or plain_name(name) in main_names(here):
        return (
            pull_request_of(here, commit.name) or (name and _topic_of(here, name, commit)) or name
        )
    if name != "HEAD":
        return name
    done = here.attempt("symbolic-ref", "--short", "HEAD")
    if done.code:
        raise InputError(f"HEAD is no branch here; give --branch a name.\n{done.err.strip()}")
    return done.out.strip()


def _topic_of(here: Repository, main: str, commit: Commit) -> str:
    """The branch that is checked out, if this commit is its tip and the main branch lacks it."""
    heads = heads_of(here, plain_name(main))
    if not heads or commit.name != here.find("HEAD") or commit.name in heads:
        return ""
    is_own = here.attempt("rev-list", "-1", commit.name, "--not", *heads, "--").out
    return here.attempt("symbolic-ref", "--short", "HEAD").out.strip() if is_own else ""


def command_of(meta: Meta, root: Path | None) -> str:
    """What measures a run's states again, from the repository's `root`; empty if `ab` cannot."""
    if meta.tool == "google_benchmark" or not meta.argv:
        return ""
    program, *given = meta.argv
    path = Path(program).absolute().parent.resolve() / Path(program).name
    is_placed = program.startswith("/") or ("/" in program and path.exists())
    if root and is_placed and path.is_relative_to(root):
        program = f"./{path.relative_to(root)}"
    return quote_command(BenchmarkCommand.parse([program, *given]).without(*_CHOSEN_BY_AB).argv)


def repository_root() -> Path | None:
    done = Repository(Path()).attempt("rev-parse", "--show-toplevel")
    return None if done.code else Path(done.out.rstrip("\n"))


def fill_subjects(db: sqlite3.Connection) -> None:
    """Asks git for the subjects that are missing, since the first release stored none."""
    query = "SELECT name FROM commits WHERE subject = '' AND git_time IS NOT NULL"
    names = [name for (name,) in db.execute(query)]
    for start in range(0, len(names), 1000):
        log = "log", "--no-walk", "--ignore-missing", "--format=%H %s"
        lines = Repository(Path()).attempt(*log, *names[start : start + 1000], "--").out.split("\n")
        update = "UPDATE commits SET subject = ? WHERE name = ? AND subject = ''"
        parts = (line.partition(" ") for line in lines)
        db.executemany(update, [(subject, name) for name, _, subject in parts])


def join_main_branch(db: sqlite3.Connection) -> None:
    """Where only some jobs named the main branch, gives it the other runs of its commits too."""
    stored = {plain_name(name): name for (name,) in db.execute("SELECT DISTINCT branch FROM runs")}
    if "" not in stored or len(stored) == 1:
        return
    here = Repository(Path())
    name = next((name for name in main_names(here) if name in stored), None)
    if name and (heads := heads_of(here, name)):
        on_main = set(here.git("rev-list", "--first-parent", *heads, "--").split())
        query = """SELECT id, name FROM commits WHERE id IN (
                       SELECT commit_id FROM runs WHERE branch = ''
                       EXCEPT SELECT commit_id FROM runs WHERE branch = ?)"""
        own = [(stored[name], n) for n, c in db.execute(query, (stored[name],)) if c in on_main]
        db.executemany("UPDATE runs SET branch = ? WHERE branch = '' AND commit_id = ?", own)


def link_parents(db: sqlite3.Connection) -> None:
    """Gives each commit that git knows its nearest stored ancestor, so that forks can be told."""
    query = "SELECT name FROM commits WHERE git_time IS NOT NULL ORDER BY id"
    stored = [name for (name,) in db.execute(query)]
    newest, here = stored[-_MOST_LINKED:], Repository(Path())
    listing = "rev-list", "--first-parent", "--parents", "--ignore-missing"
    lines = here.attempt(*listing, *newest, "--").out.splitlines() if newest else []
    parents = {commit: next(iter(rest), "") for commit, *rest in map(str.split, lines)}
    ends, is_complete = {*stored, ""}, bool(parents) and not here.is_shallow
    for name in parents.keys() & newest:
        parent = parents[name]
        while parent not in ends:
            parent = parents.get(parent, "")
        if parent or is_complete:
            db.execute("UPDATE commits SET parent = ? WHERE name = ?", (parent, name))
