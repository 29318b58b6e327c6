"""What the commits of a range say in their messages, and which of them were undone."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nvbench_like.folders import scratch_folder
from nvbench_like.repo.git import UNSET_GIT_ENV, Repository

_REVERTS_COMMIT, _REVERTS_REQUEST = r"(?i)reverts commit ([0-9a-f]{7,})", r"Reverts \S*#(\d+)"
"""As git and GitHub word it. The subject of a squashed request ends with its number."""
_SQUASHED_COMMIT = r"(?m)^(?=commit [0-9a-f]{40}|\* (?!Accept-))"
_SQUASH_HEADER = r"\Acommit \w+\n(?:\w+: .*\n)*|\A\* "
"""As git and GitHub write them."""
_MOST_FILES = 200
"""More are not passed to git. That many files are back as they were only after a revert."""


class Trailer(NamedTuple):
    commit: str
    subject: str
    value: str
    undone_by: str | None
    """The later commit that took back the change that the trailer was written for."""


def trailers(repository: Repository, key: str, base: str, head: str) -> list[Trailer] | None:
    """Each line `KEY: VALUE` of the commits that `head` has and `base` lacks, also as a copy.

    The line may stand anywhere, as a squash turns messages into an indented or bulleted list.
    None if there are some, but the clone is too shallow to tell whether they are in the range.
    """
    layout = "--format=%x00%H%x00%s%x00%B"
    log = repository.git("log", layout, "-i", "-F", f"--grep={key}", f"{base}..{head}", "--")
    fields = log.split("\0")[1:]
    if fields and is_cut_off(repository, base, head):
        return None
    line = re.compile(rf"(?im)^([ \t]*)(?:[*+-] +)?{key} *:(.*(?:\n\1[ \t]+(?!{key})\S.*)*)")
    found: list[Trailer] = []
    for commit, subject, message in zip(*[iter(fields)] * 3, strict=True):
        # A squash names its commits. While the clone has them, they tell which lines have ended.
        tip = re.search(r"(?m)^commit ([0-9a-f]{40,})$", message)
        if tip and repository.find(tip[1]) and not changed_files(repository, tip[1], commit):
            inner = trailers(repository, key, base, tip[1]) or ()
            undone_by = _undone_for_good(repository, f"{commit}^", commit, head)
            found += (each._replace(undone_by=each.undone_by or undone_by) for each in inner)
            continue
        # A commit that changes nothing speaks for the commits before it.
        start = f"{commit}^" if changed_files(repository, f"{commit}^", commit) else base
        undone_by = _undone_for_good(repository, start, commit, head)
        fork = repository.attempt("merge-base", start, commit).out.strip()
        if not undone_by and _has_change(repository, fork, commit, head, base):
            continue
        values = (" ".join(value.split()) for _, value in line.findall(_without_reverted(message)))
        found += [Trailer(commit, subject, value, undone_by) for value in values if value]
    return found


def _without_reverted(message: str) -> str:
    """A squash lists the messages of its commits. Those that another one reverts are left out."""
    parts = re.split(_SQUASHED_COMMIT, message)
    subjects = [re.sub(_SQUASH_HEADER, "", part).strip().partition("\n")[0] for part in parts]

    def is_reverted(subject: str) -> bool:
        return subjects.count(f'Revert "{subject}"') > sum(
            subjects.count(each)
            for each in (f'Reapply "{subject}"', f'Revert "Revert "{subject}""')
        )

    return "".join(part for part, own in zip(parts, subjects, strict=True) if not is_reverted(own))


def _undone_for_good(repository: Repository, before: str, after: str, head: str) -> str | None:
    """The first commit that undid a change and was not itself undone, as a reapplied one's is."""
    undoing = undoing_commits(repository, before, after, head)
    return next((c for c in undoing if not _undone_for_good(repository, f"{c}^", c, head)), None)


def undoing_commits(repository: Repository, before: str, after: str, head: str) -> Iterator[str]:
    """The commits up to `head` that take back what happened from `before` to `after`.

    Either the message says so, as `git revert` words it, or the files are as they were.
    """
    reviewed = repository.attempt("rev-list", f"{before}..{after}", "--").out.split()
    for revert, reverted in reverts(repository, after, head):
        if any(commit.startswith(reverted) for commit in reviewed):
            yield revert
    files = changed_files(repository, before, after)
    for commit in touching_commits(repository, files, after, head):
        if not changed_files(repository, before, commit, files):
            yield commit


def reverts(repository: Repository, after: str, head: str) -> Iterator[tuple[str, str]]:
    """Each commit whose message says that it reverts another, with that name. Oldest first."""
    query = "log", "--reverse", "--format=%x00%H %B", "-i", "--grep=reverts "
    for entry in repository.attempt(*query, f"{after}..{head}", "--").out.split("\0")[1:]:
        revert, names = entry.partition(" ")[0], re.findall(_REVERTS_COMMIT, entry)
        for number in () if names else re.findall(_REVERTS_REQUEST, entry):
            squashed = "log", "-1", "--format=%H", f"--grep=(#{number})$", f"{revert}^"
            names += repository.attempt(*squashed, "--").out.split()
        yield from ((revert, name) for name in names)


def without_change(repository: Repository, before: str, after: str, head: str) -> str | None:
    """A new commit, on no branch: `head` without what happened from `before` to `after`.

    None if later commits changed the same lines.
    """
    with _undoing(repository, before, after, head) as (apart, apply):
        if apart.attempt(*apply).code:
            return None
        return _commit_of_index(apart, head, f"{head[:10]} without {after[:10]}")


def with_edits(repository: Repository, head: str) -> str:
    """A new commit, on no branch: `head` with the working tree's edits of tracked files."""
    with _own_index(repository, head) as (apart, _):
        apart.attempt("add", "--update")
        return _commit_of_index(apart, head, "Uncommitted edits")


def _commit_of_index(apart: Repository, parent: str, subject: str) -> str:
    author = "-c", "user.name=nvbench-like", "-c", "user.email=nvbench-like@invalid"
    return apart.git(*author, "commit-tree", "-p", parent, "-m", subject, apart.git("write-tree"))


def _has_change(repository: Repository, before: str, after: str, head: str, base: str) -> bool:
    """Whether `base` has a copy of the change, as after a squash, perhaps with later ones."""
    files = changed_files(repository, before, after)
    if not (files and changed_files(repository, before, base, files)):
        return False
    later = touching_commits(repository, files, after, head)
    if any(not changed_files(repository, commit, base, files) for commit in later):
        return True
    with _undoing(repository, before, after, base) as (apart, apply):
        return not apart.attempt(*apply, "--check").code


@contextmanager
def _undoing(
    repository: Repository, before: str, after: str, commit: str
) -> Iterator[tuple[Repository, list[str]]]:
    """The repository with `commit` in an index of its own, and what undoes the change there."""
    with _own_index(repository, commit) as (apart, folder):
        apart.git("diff-tree", "-p", "--binary", f"--output={folder}/patch", after, before)
        yield apart, ["apply", "--cached", "--whitespace=nowarn", f"{folder}/patch"]


@contextmanager
def _own_index(repository: Repository, commit: str) -> Iterator[tuple[Repository, Path]]:
    """With the scratch folder that the index lies in."""
    with scratch_folder() as folder:
        index = f"GIT_INDEX_FILE={folder}/index"
        apart = Repository(repository.root, [*UNSET_GIT_ENV, *repository.environment, index])
        apart.git("read-tree", commit)
        yield apart, folder


def touching_commits(
    repository: Repository, files: Sequence[str], after: str, head: str
) -> list[str]:
    """The descendants of `after`, up to `head`, that change one of the files. Oldest first."""
    if not files:
        return []
    query = "--literal-pathspecs", "rev-list", "--reverse", "--ancestry-path", f"{after}..{head}"
    return repository.git(*query, "--", *files[:_MOST_FILES]).split()


def changed_files(
    repository: Repository, before: str, after: str, among: Sequence[str] = ()
) -> list[str]:
    query = "--literal-pathspecs", "diff-tree", "-r", "-z", "--name-only", before, after
    return repository.attempt(*query, "--", *among[:_MOST_FILES]).out.split("\0")[:-1]


def is_cut_off(repository: Repository, base: str, head: str) -> bool:
    """Whether a shallow clone ends before it can tell which commits are in the range."""
    return repository.is_shallow and bool(
        repository.git("rev-list", "--max-parents=0", f"{base}..{head}", "--")
    )


def dirty_submodules(repository: Repository) -> list[str]:
    """Those with uncommitted edits, or at another commit than git records."""
    flags = "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no"
    status = repository.git("status", *flags, "--ignore-submodules=untracked")
    entries = re.findall(r"(?:^|\0)1 \S+ S(\S+) (?:\S+ ){5}([^\0]+)", status)
    return [path for state, path in entries if "C" in state or "M" in state]
