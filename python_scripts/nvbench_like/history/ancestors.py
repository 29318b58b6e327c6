"""Chooses the stored commits that a new run is judged against."""

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from nvbench_like.errors import InputError
from nvbench_like.history.branches import Branch, StoredCommit, stored_branches
from nvbench_like.history.main_branch import (
    PULL_REQUESTS,
    fork_points,
    heads_of,
    main_names,
    measured_commit,
    plain_name,
    pull_request_of,
)
from nvbench_like.history.rows import digest_of, has_times, rows_of
from nvbench_like.repo.changes import reverts
from nvbench_like.repo.git import Repository, ask_git
from nvbench_like.results import Run
from nvbench_like.stats.constants import HISTORY_RUNS

_SHORTEST_HASH = 7


def ancestry_of(commit: str, candidates: Sequence[Run]) -> tuple[str, str, int] | None:
    """The hashes of a stored commit and of the candidates', if git has the first before the second.

    The count is of the main branch's commits between them.
    """
    here = Repository(Path())
    labels = {run.meta.labels.get("commit", "HEAD") for run in candidates}
    base, tip = ask_git(commit), ask_git(labels.pop())
    if labels or not (base and tip):
        return None
    head = measured_commit(here, tip.name)
    if here.attempt("merge-base", "--is-ancestor", base.name, head).code:
        return None
    if not (forks := fork_points(here, [head])):
        return base.name, head, 0
    last = f"{head}^" if head in forks else forks[0]
    between = here.attempt("rev-list", "--first-parent", f"{base.name}..{last}", "--").out.split()
    return base.name, head, len(between)


def is_guessed(commit: str) -> bool:
    """Whether a shallow clone took this stored commit for an ancestor by its date alone."""
    here = Repository(Path())
    is_hash = re.fullmatch("[0-9a-f]{7,}", commit)
    if not (is_hash and (head := here.find("HEAD")) and here.is_shallow):
        return False
    return StoredCommit(0, commit, "", None, None, None) not in _Ancestry(here, [head])


def knows_fork() -> bool:
    """Whether this clone shows where HEAD left the main branch."""
    here = Repository(Path())
    return bool(fork_points(here, [here.resolve("HEAD")]))


def without_reverted(branch: Branch) -> Branch:
    """Leaves out a lone commit that has a change which the next one has reverted.

    Its slowdown would pass for a spike of the machine, and excuse the change when it comes again.
    """
    recent = [commit.name for commit in branch.commits[-HISTORY_RUNS:] if commit.git_time]
    here, dropped = Repository(Path()), set()
    if not recent:
        return branch
    # Main's commits since the newest stored one count too, but never the job's own.
    end = next(iter(fork_points(here, ["HEAD^"])), recent[-1])
    end = recent[-1] if here.attempt("merge-base", "--is-ancestor", recent[-1], end).code else end
    for revert, reverted in reverts(here, recent[0], end):
        later = here.attempt("rev-list", "--ancestry-path", f"{reverted}..{end}", "--").out
        mended = here.attempt("rev-list", "--ancestry-path", f"{revert}..{end}", "--").out
        having = {here.find(reverted), *later.split()} - {revert, *mended.split()}
        if len(stored := having.intersection(recent)) == 1:
            dropped |= stored
    return branch._replace(commits=[each for each in branch.commits if each.name not in dropped])


def branch_before(db: sqlite3.Connection, wanted: str | None, candidates: Sequence[Run]) -> Branch:
    """The wanted branch, or else the main one, as it stood before the candidates' commit.

    The candidates' own branch is no default, since a slowdown that failed one push would be the
    baseline of the next.
    """
    here, branches = Repository(Path()), list(stored_branches(db, wanted))
    candidate = _Candidate(db, here, candidates)
    past = _Ancestry(here, candidate.tips)
    if wanted is not None:
        return max((candidate.before(past.cut(each)) for each in branches), key=past.closeness)
    for name in main_names(here):
        for branch in (each for each in branches if plain_name(each.name) == name):
            if (main := candidate.before(past.cut(branch))).commits:
                return main
    return _main_under_another_name(here, branches, candidate)


def without_discarded(branch: Branch) -> Branch:
    """Leaves out the commits that a force push has dropped, if this clone can tell.

    They are older than the commit that was added last, and neither it nor git's branch has them.
    """
    here, known = Repository(Path()), [commit for commit in branch.commits if commit.git_time]
    tip = max(known, key=lambda commit: commit.id, default=None)
    if not (branch.name and tip and tip.git_time and here.find(tip.name)) or here.is_shallow:
        return branch
    past = _Ancestry(here, [tip.name, *heads_of(here, plain_name(branch.name))])
    kept = [c for c in branch.commits if (c.git_time or math.inf) >= tip.git_time or c in past]
    return branch._replace(commits=kept)


class _Candidate:
    """Where the new runs stand: in git, and in the history if they are stored already."""

    def __init__(self, db: sqlite3.Connection, here: Repository, runs: Sequence[Run]) -> None:
        self._db = db
        self._digests = {digest_of(rows_of(run)) for run in runs if has_times(run)}
        self._labels = {run.meta.labels["commit"] for run in runs if "commit" in run.meta.labels}
        self.branches = {run.meta.labels["branch"] for run in runs if "branch" in run.meta.labels}
        known = filter(None, map(ask_git, self._labels or ["HEAD"]))
        self.tips = [measured_commit(here, commit.name) for commit in known]
        """The hashes of its `commit` labels, or else of HEAD."""
        self._heads = {*self.tips, *(here.parents(self.tips[0])[1:] if self.tips else ())}
        """With the head of a request, if that is merged."""
        # A tree with edits comes after HEAD, whose stored runs are then part of its past.
        is_edited = self.tips == [here.find("HEAD")] and here.has_edits()
        self._own_names = set() if is_edited else self._labels
        self._own_hashes = [] if is_edited else self.tips
        if is_edited and (merging := here.find("MERGE_HEAD")):  # The tree has its changes already.
            self.tips = [*self.tips, merging]

    def before(self, branch: Branch) -> Branch:
        """Ends the branch before the candidate's own commit, so that a retry is judged alike."""
        query = "SELECT commit_id, digest FROM runs WHERE branch = ?"
        stored = self._db.execute(query, (branch.name,))
        copies = {commit for commit, digest in stored if digest in self._digests}
        own = [i for i, c in enumerate(branch.commits) if c.id in copies or self._is_at(c)]
        last = branch.commits[own[-1]] if own else None
        is_other = last and last.git_time and last.name not in self._heads
        if last and is_other and self.tips and not self._labels:
            raise InputError(
                f"the history has this very result for {last.short_name}, so it is no run of HEAD. "
                "Run the benchmark again, or check out that commit"
            )
        return branch._replace(commits=branch.commits[: own[-1]]) if own else branch

    def _is_at(self, commit: StoredCommit) -> bool:
        if commit.name in self._own_names:
            return True
        return commit.is_hash and any(each.startswith(commit.name) for each in self._own_hashes)


class _Ancestry:
    """Some commits and their ancestors, as far as this clone has them."""

    def __init__(self, here: Repository, tips: Sequence[str]) -> None:
        self._here = here
        self._is_complete = bool(tips) and not here.is_shallow
        self._horizon = math.inf
        """The ancestors that a shallow clone lacks were committed by this time."""
        revisions = "--ignore-missing", *tips, "--"
        listed = here.git("rev-list", "--topo-order", *revisions).split() if tips else []
        if listed and not self._is_complete:
            oldest = here.git("rev-list", "--max-parents=0", "--timestamp", *revisions).split()
            self._horizon = max(map(int, oldest[::2]))
            listed += [parent for commit in oldest[1::2] for parent in here.parents(commit)]
        self._listed = list(dict.fromkeys([*listed, *tips]))
        self._ages: defaultdict[str, list[int]] = defaultdict(list)
        for age, name in enumerate(self._listed):
            self._ages[name[:_SHORTEST_HASH]].append(age)

    def __contains__(self, commit: StoredCommit) -> bool:
        return self._age(commit) < len(self._listed)

    def cut(self, branch: Branch) -> Branch:
        """Leaves out the commits that cannot be among these."""
        commits = list(branch.commits)
        if inherited := [i for i, commit in enumerate(commits) if commit in self]:
            # Git cannot place a name such as a build number, so it stays with the commit before it.
            later = (i for i in range(inherited[-1] + 1, len(commits)) if commits[i].is_hash)
            commits = commits[: next(later, None)]
            if self._is_complete:
                commits = [commit for commit in commits if commit in self or not commit.is_hash]
        elif not self._is_complete:
            commits = [commit for commit in commits if (commit.git_time or 0) <= self._horizon]
        elif commits and commits[0].is_hash and self._here.find(commits[0].name):
            commits = []  # The history is of this repository, but begins after the fork.
        return branch._replace(commits=commits)

    def closeness(self, branch: Branch) -> tuple[int, int]:
        """Largest for the branch that has the nearest ancestor, and then for the longest."""
        return -min(map(self._age, branch.commits), default=len(self._listed)), len(branch.commits)

    def _age(self, commit: StoredCommit) -> int:
        """Its place among these, newest first. A stored hash may be abbreviated."""
        ages = self._ages.get(commit.name[:_SHORTEST_HASH], ())
        return next((n for n in ages if self._listed[n].startswith(commit.name)), len(self._listed))


def _main_under_another_name(
    here: Repository, branches: Sequence[Branch], candidate: _Candidate
) -> Branch:
    """Only the commits that git's main branch has, or else those of the longest stored branch.

    Several stored branches may hold them, such as one for each toolchain. The candidate's `branch`
    label then chooses.
    """
    forks = fork_points(here, candidate.tips)
    shared, past = _Ancestry(here, forks), _Ancestry(here, forks or candidate.tips)
    name = next((each.name for each in branches if not each.name.startswith(PULL_REQUESTS)), None)
    in_longest = {commit.id for each in branches if each.name == name for commit in each.commits}

    def on_main(branch: Branch) -> Branch:
        commits = candidate.before(past.cut(branch)).commits
        return branch._replace(commits=[c for c in commits if c in shared or c.id in in_longest])

    def preference(branch: Branch) -> tuple[bool, bool, tuple[int, int]]:
        return bool(branch.commits), branch.name in candidate.branches, past.closeness(branch)

    best = max(map(on_main, branches), key=preference)
    is_stored_apart = candidate.branches or any(pull_request_of(here, t) for t in candidate.tips)
    may_be_own = not best.name and any(commit.git_time for commit in best.commits)
    if candidate.tips and not forks and may_be_own and not is_stored_apart:
        raise InputError(
            "the stored runs name no branch, and git cannot tell where this commit left the main "
            f"branch{here.shallow_hint()}. Fetch the main branch, or give --branch '' if the "
            "history holds no other"
        )
    return best
