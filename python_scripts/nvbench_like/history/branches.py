"""The stored commits and their order, on named branches and on those that only git shows."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.history.main_branch import plain_name
from nvbench_like.repo.git import ask_git
from nvbench_like.stats.constants import STEP_FEWEST_POINTS

_FULL_HASH = re.compile("[0-9a-f]{40,}")
_NUMBER = re.compile("[0-9]{1,20}")


class StoredCommit(NamedTuple):
    id: int
    name: str
    subject: str
    parent: str | None
    git_time: int | None
    git_depth: int | None
    """These are columns of `commits`. The last three are None if git could not tell."""
    short_name: str = ""

    @property
    def is_hash(self) -> bool:
        """Whether git could know it, even if it was added outside the repository."""
        return bool(re.fullmatch("[0-9a-f]{7,}", self.name))


class Branch(NamedTuple):
    name: str
    """Empty for the runs that were added without one."""
    commits: Sequence[StoredCommit]
    """Oldest first."""
    fork: int | None = None
    """For a fork among the runs without a branch, the position of its first own commit."""

    @property
    def title(self) -> str:
        return self.name if self.fork is None else f"fork {self.commits[self.fork].short_name}"

    def positions(self) -> dict[int, int]:
        """By commit id."""
        return {commit.id: position for position, commit in enumerate(self.commits)}


def stored_branches(db: sqlite3.Connection, wanted: str | None) -> Iterator[Branch]:
    """As `named_branches`, but the runs without a branch are split where git's ancestry forks."""
    parents = dict(db.execute("SELECT name, parent FROM commits"))
    for branch in named_branches(db, wanted):
        yield from [branch] if branch.name else _forks(branch.commits, parents)


def named_branches(db: sqlite3.Connection, wanted: str | None) -> list[Branch]:
    """The wanted branch, or else all, the longest first."""
    query = (
        "SELECT branch FROM runs GROUP BY branch ORDER BY count(DISTINCT commit_id) DESC, branch"
    )
    stored = [branch for (branch,) in db.execute(query)]
    if not stored:
        raise InputError("the history is empty; `history add` fills it")
    wanted = wanted and stored_name(db, wanted)
    if wanted is not None and wanted not in stored:
        listed = ", ".join(map(repr, stored[:10]))
        raise InputError(f"the history has no branch {wanted!r}; it has {listed}")
    return [Branch(name, _commits_of(db, name)) for name in stored if wanted in (None, name)]


def stored_name(db: sqlite3.Connection, branch: str) -> str:
    """As the history already spells it, such as `main` for `refs/heads/main`."""
    stored = [name for (name,) in db.execute("SELECT DISTINCT branch FROM runs")]
    alike = [name for name in stored if plain_name(name) == plain_name(branch)]
    return alike[0] if alike and branch not in alike else branch


def find_commit(db: sqlite3.Connection, name: str) -> int:
    """The id of the stored commit with this name, this start of a hash, or this name in git."""
    stored: dict[str, int] = dict(db.execute("SELECT name, id FROM commits"))
    if name in stored:
        return stored[name]
    matches = [
        full for full in stored if name and full.startswith(name) and _FULL_HASH.fullmatch(full)
    ]
    if len(matches) > 1:
        raise InputError(f"{len(matches)} commits in the history start with {name!r}")
    if not matches and (known := ask_git(name)) and known.name in stored:
        matches = [known.name]
    if not matches:
        raise InputError(f"the history has no commit {name!r}")
    return stored[matches[0]]


def _short_names(names: Sequence[str]) -> list[str]:
    """Hashes cut to ten digits, if that keeps them apart; other names as they are."""
    short = [name[:10] if _FULL_HASH.fullmatch(name) else name for name in names]
    return short if len(set(short)) == len(names) else list(names)


def _commits_of(db: sqlite3.Connection, branch: str) -> list[StoredCommit]:
    """Oldest first.

    Commits that git knew are sorted among themselves, and so are build numbers. Any other name
    keeps the place at which it was added.
    """
    query = """SELECT id, name, subject, parent, git_time, git_depth FROM commits
               WHERE id IN (SELECT commit_id FROM runs WHERE branch = ?) ORDER BY id"""
    commits = [StoredCommit(*row) for row in db.execute(query, (branch,))]
    known = [c for c in commits if c.git_time is not None]
    numbers = [c for c in commits if c.git_time is None and _NUMBER.fullmatch(c.name)]
    # Depth follows ancestry even where clocks were wrong. A shallow clone could not tell it.
    by_depth = all(c.git_depth is not None for c in known)
    in_order = sorted(known, key=lambda c: (c.git_depth if by_depth else 0, c.git_time))
    in_order += sorted(numbers, key=lambda c: int(c.name))
    takes_place_of = dict(zip(known + numbers, in_order, strict=True))
    commits = [takes_place_of.get(commit, commit) for commit in commits]
    shorts = _short_names([commit.name for commit in commits])
    return [c._replace(short_name=short) for c, short in zip(commits, shorts, strict=True)]


def _forks(commits: Sequence[StoredCommit], parents: Mapping[str, str | None]) -> Iterator[Branch]:
    """Where commits share a parent, the longest chain goes on, and each other one is a fork.

    A fork starts with some of its ancestors, so that it has a past to step from.
    """
    by_name = {commit.name: commit for commit in commits}
    parent_of: dict[str, str] = {}
    for commit in commits:
        parent = commit.parent
        while parent and parent not in by_name:  # It is stored for another branch.
            parent = parents.get(parent)
        if parent is not None:
            parent_of[commit.name] = parent
    children: defaultdict[str, list[str]] = defaultdict(list)
    length = dict.fromkeys(by_name, 1)
    for name in reversed(parent_of):
        children[parent_of[name]].insert(0, name)
        length[parent_of[name]] = max(length.get(parent_of[name], 0), length[name] + 1)
    # Of the children of a commit, its heir is the one with the longest chain after it.
    heirs = {parent: max(names, key=length.__getitem__) for parent, names in children.items()}

    forks, forked = [], set()
    for first in (name for name, parent in parent_of.items() if heirs[parent] != name):
        chain = [first]
        while chain[-1] in heirs:
            chain.append(heirs[chain[-1]])
        forked.update(chain)
        own = len(chain)
        while parent_of.get(chain[0]) and len(chain) < own + STEP_FEWEST_POINTS:
            chain.insert(0, parent_of[chain[0]])
        forks.append(Branch("", [by_name[name] for name in chain], len(chain) - own))
    yield Branch("", [commit for commit in commits if commit.name not in forked])
    yield from forks
