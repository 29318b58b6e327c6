"""Two sets of sources, built alike: each in a checkout of our own, by one command."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.repo import cmake
from nvbench_like.repo.build import Build
from nvbench_like.repo.checkout import Checkout, Sources
from nvbench_like.repo.commands import absolute_paths
from nvbench_like.repo.edits import differing, edited_paths, untracked_digest
from nvbench_like.repo.git import Repository
from nvbench_like.repo.kept import kept_checkouts
from nvbench_like.repo.native_sources import link_targets
from nvbench_like.repo.submodules import refuse_lagging_submodules


class BuiltTrees(NamedTuple):
    repository: Repository
    checkouts: tuple[Checkout, Checkout]
    """The baseline's and the candidate's."""
    commits: tuple[str, str]
    is_edited: bool = False
    """Whether the candidate has uncommitted edits of tracked files."""
    untracked: str = ""
    """A digest of the candidate's untracked sources."""
    steps: Sequence[Sequence[str]] = ()
    """Those of the build."""

    @property
    def roots(self) -> tuple[Path, Path]:
        return self.checkouts[0].root, self.checkouts[1].root

    def changed_names(self) -> list[str]:
        """Of the candidate's sources that are new or changed, without their folders."""
        files = differing(*self.roots, self.checkouts[1].source_files())
        return sorted({file.name for file in files})

    def files_outside(self) -> Iterator[Path]:
        """Those in the places that the build names, links to, or lists as installed by CMake."""
        root = self.roots[1]
        links = (link.resolve() for link in link_targets(root))
        folders = cmake.build_folders(root, self.checkouts[1].untracked())
        installed = (file for folder in folders for file in cmake.installed_files(folder))
        own = [each.resolve() for each in (self.repository.root, *self.roots)]
        for place in {*absolute_paths(self.steps), *links, *installed}:
            if not any(place.is_relative_to(each) or each.is_relative_to(place) for each in own):
                files = (Path(at, name) for at, _, names in os.walk(place) for name in names)
                yield from [place] if place.is_file() else files


@contextmanager
def built_against(
    repository: Repository, ref: str, build: Build, programs: Sequence[str] = ()
) -> Iterator[BuiltTrees]:
    """The merge base of `ref` and HEAD, and the working tree as it stands, in the kept checkouts.

    `programs` are the paths or patterns, from the root, of what the caller will run or read.
    A commit is compared with itself only if `ref` is `HEAD`, which asks for just that.
    """
    base, head = repository.merge_base(ref, "HEAD"), repository.resolve("HEAD")
    if upstream := repository.find(f"{ref}@{{upstream}}"):  # The local branch may lag behind it.
        fork = repository.git("merge-base", head, base, upstream)
        base = base if fork == head and not repository.has_edits() else fork
    if merging := repository.find("MERGE_HEAD"):  # The tree already has that commit's changes.
        base = repository.git("merge-base", repository.resolve(ref), head, merging)
    # An untracked file is more often a job's helper or log than the change that is to be judged.
    if base == head and ref != "HEAD" and not repository.has_edits():
        raise InputError(
            f"nothing to compare: {ref} already has this commit, and no tracked file is edited; "
            "give --against HEAD^ to judge the last commit, or --against HEAD for untracked files"
        )
    refuse_lagging_submodules(repository, base)
    with kept_checkouts(repository) as kept:
        old, new = kept.checkouts

        def working_tree() -> Sources:
            return Sources(head, edited_paths(repository, set(old.untracked())))

        # A second job with the same sources waits here for the first one's builds, and uses them.
        with (kept.folder / "building").open("w") as turn:
            build.say(f"building in {kept.folder}, which is kept until `nvbench-like clean`")
            fcntl.flock(turn, fcntl.LOCK_EX)
            if kept.take():
                job = old.repeats_job(Sources(base), build)
                if job and job == new.repeats_job(working_tree(), build):
                    build = replace(build, job=job)
                build.say(f"building the baseline {base[:10]}")
                old.build(Sources(base), build, f"the baseline {base[:10]}", programs)
                build.say("building the working tree")
                new.build(working_tree(), build, "the working tree", programs)
                is_ready = kept.share()
            else:
                is_ready = (
                    kept.share()
                    and old.has_built(Sources(base), build)
                    and new.has_built(working_tree(), build)
                )
            if not is_ready:
                raise kept.refusal()
        untracked = untracked_digest(repository, edited_paths(repository, set(old.untracked())))
        yield BuiltTrees(
            repository, kept.checkouts, (base, head), repository.has_edits(), untracked, build.steps
        )


@contextmanager
def built_commits(
    repository: Repository, commits: tuple[str, str], build: Build, folder: Path
) -> Iterator[BuiltTrees]:
    """In checkouts under `folder` that last as long as the block.

    If the user's tree is at the second commit, it is taken as it stands.
    """
    is_users = commits[1] == repository.find("HEAD")
    if is_users:
        refuse_lagging_submodules(repository, commits[0])
    old, new = Checkout(repository, folder / "base"), Checkout(repository, folder / "head")
    try:
        old.build(Sources(commits[0]), build, "the base")
        edited = edited_paths(repository, set(old.untracked())) if is_users else []
        new.build(Sources(commits[1], edited), build, "the head")
        is_edited = is_users and repository.has_edits()
        untracked = untracked_digest(repository, edited)
        yield BuiltTrees(repository, (old, new), commits, is_edited, untracked, build.steps)
    finally:
        old.remove()
        new.remove()
