"""The commits that a GitHub job compares, in the shallow clone that actions/checkout leaves."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from nvbench_like.errors import InputError
from nvbench_like.repo.changes import is_cut_off
from nvbench_like.repo.git import Repository
from nvbench_like.repo.submodules import present_submodules

_USUAL_DEPTH = 100
_FETCH = "fetch", "--no-tags", "--no-recurse-submodules"


def trusted(workspace: Path, scratch: Path) -> Repository:
    """In a container the clone has another owner, and actions/checkout trusts it only for itself.

    The setting is in a file because git drops `-c` when it reads a submodule's copy.
    """
    file = scratch / "gitconfig"
    plain = Repository(scratch)
    home = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/config"), "~/.gitconfig"
    for usual in [own] if (own := os.environ.get("GIT_CONFIG_GLOBAL")) else home:
        plain.git("config", f"--file={file}", "--add", "include.path", str(usual))
    repository = Repository(workspace, [f"GIT_CONFIG_GLOBAL={file}"])

    def trust(tree: Repository) -> None:
        plain.git("config", f"--file={file}", "--add", "safe.directory", str(tree.root))
        plain.git("config", f"--file={file}", "--add", "safe.directory", str(tree.root / ".git"))
        folder = tree.attempt("rev-parse", "--absolute-git-dir").out.strip()
        plain.git("config", f"--file={file}", "--add", "safe.directory", folder or str(tree.root))
        for _, inner in present_submodules(tree):
            trust(inner)

    trust(repository)
    return Repository.around(workspace, repository.environment)


def commits_to_compare(repository: Repository, base: str, head: str) -> tuple[str, str]:
    """From the inputs; the event stands in for an empty `base`."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    event = json.loads(Path(path).read_bytes()) if path else {}
    is_self_check, head = base == head, _fetched(repository, "head", head)
    run = event.get("workflow_run", {})
    if run.get("event") == "pull_request" and run["head_sha"] not in (
        head,
        *repository.parents(head),
    ):
        raise _lacks_the_change(head)
    if request := event.get("pull_request"):
        found = _base_of_request(repository, request, base, head)
    else:
        found = _named_base(repository, base, head) if base else head
        # A push to the base's own branch is judged by what it adds to that branch.
        if not base or (found == head and event.get("before") and not is_self_check):
            found = _base_of_event(repository, event, head)
    if found == head and not is_self_check:
        raise InputError(
            f"nothing to compare: the base already has the head {head[:10]}; "
            "check out the change, or set the input 'base' to an earlier commit"
        )
    return found, head


def fetch_range(repository: Repository, base: str, head: str, key: str) -> None:
    """As much history as it takes to tell which commits with such a trailer are in the range."""
    _deepen(repository, f"--deepen={_USUAL_DEPTH}", base, head)
    has_trailer = repository.git("rev-list", "-i", "-F", f"--grep={key}", f"{base}..{head}", "--")
    if has_trailer or is_cut_off(repository, base, head):
        _deepen(repository, "--unshallow", base, head)


def _base_of_request(
    repository: Repository, request: Mapping[str, Any], base: str, head: str
) -> str:
    """GitHub merges a request into the tip of its branch, which may be newer than `base.sha`."""
    tip, parents = request.get("head", {}).get("sha"), repository.parents(head)
    is_target = os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target"
    is_jobs_own = head == os.environ.get("GITHUB_SHA") != tip and not is_target
    is_merge = len(parents) == 2 and (parents[1] == tip or is_jobs_own)
    if is_target and not (is_merge or head == tip):
        raise InputError(
            f"pull_request_target checks out the default branch, so the head {head[:10]} lacks the "
            "change; use the event pull_request, or set the input 'head' to the request's"
        )
    target = request.get("base", {}).get("ref")
    if target and not (is_merge or head == tip) and _named_base(repository, target, head) == head:
        raise _lacks_the_change(head)
    given = request.get("base", {}).get("sha", "")
    if base not in ("", given):
        return _named_base(repository, base, head)
    if is_merge:
        return _fetched(repository, "base", parents[0])
    forks = [_fork_point(repository, _fetched(repository, "base", given), head)]
    with suppress(InputError):  # The head may have merged more of its target since then.
        forks += {_named_base(repository, f"origin/{target}", head)} - {head} if target else ()
    return repository.git("merge-base", "--independent", *forks).split()[0]


def _lacks_the_change(head: str) -> InputError:
    return InputError(
        f"the head {head[:10]} lacks the change of the pull request; "
        "check that out, or set the input 'head' to it"
    )


def _named_base(repository: Repository, name: str, head: str) -> str:
    """A branch stands for where the head left it: its later changes would hide the head's own."""
    commit = _fetched(repository, "base", name)
    if commit.startswith(name):
        return commit
    branch = "refs/heads/" + re.sub("^(refs/heads/|(refs/remotes/)?origin/)", "", name)
    is_branch = repository.find(branch) or repository.attempt("ls-remote", "origin", branch).out
    return _fork_point(repository, commit, head) if is_branch else commit


def _base_of_event(repository: Repository, event: Mapping[str, Any], head: str) -> str:
    """A new or rewritten branch is built on the last commit that it shares with what was there."""
    before = event.get("merge_group", {}).get("base_sha") or event.get("before") or ""
    if not (event.get("forced") or event.get("created")):
        return _fetched(repository, "base", before)
    forks = []
    default = event.get("repository", {}).get("default_branch")
    for name in before, f"refs/remotes/origin/{default}", f"refs/heads/{default}":
        with suppress(InputError):  # The discarded tip may be gone.
            forks.append(_fork_point(repository, _fetched(repository, "base", name), head))
    if not (forks := [fork for fork in forks if fork != head]):
        raise InputError("this event gives no base commit; set the input 'base'")
    return repository.git("merge-base", "--independent", *forks).split()[0]


def _fork_point(repository: Repository, branch: str, head: str) -> str:
    _deepen(repository, "--unshallow", branch, head)
    return repository.merge_base(branch, head)


def _fetched(repository: Repository, side: str, name: str) -> str:
    if not name.strip("0"):  # The first push of a branch has a `before` of zeros.
        raise InputError(f"this event gives no {side} commit; set the input '{side}'")
    if commit := repository.find(name):
        return commit
    try:
        if ":" in name:
            raise InputError("a name has no colon")  # git would read it as a ref to overwrite.
        depth = ["--depth=1"] if repository.is_shallow else []
        repository.git(*_FETCH, "--refmap=", *depth, "--", "origin", name.removeprefix("origin/"))
    except InputError as error:
        raise InputError(
            f"the {side} {name!r} is not in the clone or at origin: {error}"
        ) from error
    return repository.resolve("FETCH_HEAD")


def _deepen(repository: Repository, how: str, *commits: str) -> None:
    """Whatever needs the history says so if this fails, as it does without credentials."""
    if repository.is_shallow:
        repository.attempt(*_FETCH, how, "origin", *commits)
