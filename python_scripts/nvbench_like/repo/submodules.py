"""Fills a checkout's submodules from the user's copies, which need no network and no token."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from nvbench_like.errors import InputError
from nvbench_like.repo.git import Repository


def update_submodules(
    checkout: Repository, source: Repository | None, say: Callable[[str], None]
) -> None:
    """Never `--init`, which would write to the configuration that the user's tree shares."""
    for name, path, commit in _submodules(checkout):
        settings = ["-c", f"submodule.{name}.active=true"]
        update = ["submodule", "update", "--force"]
        if copy := source and _copy_in(source, name, path):
            if not copy.find(commit):
                # The copy's own configuration may hold the only credentials.
                copy.attempt("fetch", "--no-tags", "--no-write-fetch-head", "origin", commit)
            if copy.find(commit):
                settings += ["-c", f"submodule.{name}.url={copy.root}"]
                settings += ["-c", "protocol.file.allow=always"]
                update.append("--checkout")
        done = checkout.attempt("--literal-pathspecs", *settings, *update, "--", path)
        inner = checkout.at(checkout.root / path)
        is_there = (inner.root / ".git").exists()
        if done.code and (copy or is_there):
            raise done.failure(f"could not check out {commit[:10]} in the submodule {path}")
        if done.code:
            # The user's tree does without it too, so the build may not need it.
            say(f"warning: the submodule {path} stays empty: {done.failure()}")
        elif is_there:
            update_submodules(inner, copy, say)


def submodule_paths(checkout: Repository) -> dict[str, str]:
    """The name of the submodule at each path."""
    query = "config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"
    entries = re.findall(r"submodule\.(.*)\.path\n([^\0]+)", checkout.attempt(*query).out)
    return {path: name for name, path in entries}


def tracked_paths(tree: Repository) -> Iterator[str]:
    """In its submodules too."""
    yield from tree.paths("ls-files")
    for path, inner in present_submodules(tree):
        yield from (f"{path}/{each}" for each in tracked_paths(inner))


def refuse_lagging_submodules(tree: Repository, base: str) -> None:
    """Git leaves a submodule behind when it changes commits. Only the user knows which is meant.

    One that has moved on from the staged commit, and not just back to `base`'s, is an edit.
    """
    for path, inner in present_submodules(tree):
        staged, former = (
            tree.attempt("rev-parse", "--verify", f"{commit}:{path}").out.strip()
            for commit in (":0", base)
        )
        now = inner.find("HEAD")
        if staged not in ("", now) and (
            now == former or inner.attempt("merge-base", "--is-ancestor", staged, "HEAD").code
        ):
            raise InputError(
                f"the submodule {inner.root} is not at the commit {staged[:10]} that git records; "
                "run `git submodule update --recursive`, or `git add` it to judge it as it stands"
            )
        refuse_lagging_submodules(inner, former or "HEAD")


def present_submodules(tree: Repository) -> Iterator[tuple[str, Repository]]:
    """Those that are checked out, by path."""
    for path in submodule_paths(tree):
        inner = (tree.root / path).resolve()
        if tree.root.resolve() in inner.parents and (inner / ".git").exists():
            yield path, tree.at(inner)


def _submodules(checkout: Repository) -> Iterator[tuple[str, str, str]]:
    """The name, path and commit of each."""
    for path, name in submodule_paths(checkout).items():
        listed = checkout.git("--literal-pathspecs", "ls-tree", "HEAD", "--", path).split()
        if listed[1:2] == ["commit"]:
            yield name, path, listed[2]


def _copy_in(source: Repository, name: str, path: str) -> Repository | None:
    """Git keeps the repository of a submodule that was since removed or moved."""
    if (source.root / path / ".git").exists():
        return source.at(source.root / path)
    kept = Path(source.attempt("rev-parse", "--absolute-git-dir").out.strip(), "modules", name)
    return source.at(kept) if kept.is_absolute() and kept.is_dir() else None
