"""Which branch is the main one, by git and by the variables of a CI job."""

import os
from collections.abc import Sequence

from nvbench_like.repo.git import Repository

PULL_REQUESTS = "refs/pull/"
"""How GitHub's name for the branch of a pull request begins."""
_USUAL_NAMES = "main", "master", "trunk", "develop"
_TARGET_VARIABLES = "GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CHANGE_TARGET"
"""Where GitHub, GitLab and Jenkins name the branch that a request is for."""
_REF_PREFIXES = "refs/heads/", "refs/remotes/origin/", "refs/remotes/upstream/"


def main_names(here: Repository) -> list[str]:
    """The names that the main branch may have, the likeliest first."""
    default = here.attempt("symbolic-ref", "refs/remotes/origin/HEAD").out.strip()
    if here.attempt("config", "remote.origin.url").out.startswith(("file:", "/", ".")):
        default = ""  # In a clone of a local folder, it is whichever branch was checked out there.
    names = *map(os.environ.get, _TARGET_VARIABLES), plain_name(default), *_USUAL_NAMES
    return [name for name in names if name]


def plain_name(branch: str) -> str:
    """`main` for `refs/heads/main` or `origin/main`."""
    for prefix in (*_REF_PREFIXES, "origin/"):
        branch = branch.removeprefix(prefix)
    return branch


def heads_of(here: Repository, name: str) -> list[str]:
    """The tips of the local and remote branches with this name."""
    return [head for prefix in _REF_PREFIXES if (head := here.find(prefix + name))]


def fork_points(here: Repository, tips: Sequence[str]) -> list[str]:
    """The newest commit that each tip shares with the main branch, where git can tell."""
    if len(merge := _pull_request_merge(here)) == 3 and merge[0] in tips:
        return [merge[1]]
    for name in main_names(here):
        if heads := heads_of(here, name):
            return [b for tip in tips for b in here.attempt("merge-base", tip, *heads).out.split()]
    return []


def measured_commit(here: Repository, labelled: str) -> str:
    """A job that has checked out a request's merge measured that, even if it names the head."""
    merge = _pull_request_merge(here)
    return merge[0] if merge[2:] == [labelled] and merge[0] == here.find("HEAD") else labelled


def pull_request_of(here: Repository, commit: str) -> str:
    """Such as `refs/pull/7/merge`, if this job is for a pull request that ends in that commit."""
    if (number := os.environ.get("CI_MERGE_REQUEST_IID")) and commit == os.environ.get(
        "CI_COMMIT_SHA"
    ):
        return f"{PULL_REQUESTS}{number}/head"
    merge = _pull_request_merge(here)
    return os.environ["GITHUB_REF"] if commit in merge[::2] else ""


def _pull_request_merge(here: Repository) -> list[str]:
    """The merge that GitHub made for this job, the target's tip and the request's; or nothing."""
    is_request = os.environ.get("GITHUB_REF", "").startswith(PULL_REQUESTS)
    merge = here.find(os.environ.get("GITHUB_SHA", "")) if is_request else None
    return [merge, *here.parents(merge)] if merge else []
