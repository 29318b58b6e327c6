"""Checkouts of our own, apart from the user's tree, index and stash."""

import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.repo.build import Build, BuildError
from nvbench_like.repo.git import Repository
from nvbench_like.repo.submodules import submodule_paths, update_submodules

_NO_HOOKS = "-c", "core.hooksPath=/dev/null"


class Checkout(NamedTuple):
    """A git worktree that moves from commit to commit and keeps what its build wrote."""

    repository: Repository
    folder: Path
    """Holds the worktree, and the record of its last build."""

    @property
    def root(self) -> Path:
        return self.folder / self.repository.root.name

    def build(self, commit: str, build: Build, side: str, program: str | None = None) -> None:
        """An earlier build is reused only if it had the same steps and was not cut short."""
        record, steps = self.folder / "build.json", json.dumps(build.steps)
        if not (record.is_file() and record.read_text() == steps and self._is_ours()):
            self.remove()
        record.unlink(missing_ok=True)
        try:
            self._move_to(commit, program)
            build.run(self.root, side)
        except BuildError:
            record.write_text(steps)
            raise
        except BaseException:
            self.remove()
            raise
        record.write_text(steps)

    def remove(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self.repository.attempt("worktree", "remove", "--force", "--force", str(self.root))

    def _move_to(self, commit: str, program: str | None) -> None:
        tree = self.repository.at(self.root)
        if not self.root.exists():
            add = "worktree", "add", "--detach", "--force", "--force", str(self.root), commit
            self.repository.at(self.repository.root).git(*_NO_HOOKS, *add)
        else:
            if program and tree.find("HEAD") != commit:
                # A commit that no longer builds it must not be measured with an older one's.
                tree.attempt("--literal-pathspecs", "clean", "-ffx", "--", program)
            before = submodule_paths(tree).keys()
            tree.git(*_NO_HOOKS, "checkout", "--force", "--no-recurse-submodules", commit, "--")
            if gone := before - submodule_paths(tree).keys():
                tree.git("--literal-pathspecs", "clean", "-ffdx", "--", *gone)
        update_submodules(tree, self.repository)

    def _is_ours(self) -> bool:
        """A checkout outlives its repository, and another may since have been cloned there."""
        query = "rev-parse", "--path-format=absolute", "--git-common-dir"
        answer = self.repository.at(self.root).attempt(*query).out.rstrip("\n")
        return (self.root / ".git").is_file() and answer == self.repository.git(*query)


def kept_folder(repository: Repository) -> Path:
    """Not even under `.git`, where a build that searches for its sources would find two of each."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser().resolve()
    return cache / "nvbench-like" / hashlib.sha256(bytes(repository.root)).hexdigest()[:12]


@contextmanager
def kept_checkouts(repository: Repository) -> Iterator[tuple[Checkout, Checkout]]:
    """One for the baseline and one for `bisect`, which no other process may use meanwhile."""
    folder = kept_folder(repository)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(f"another nvbench-like is using the checkouts in {folder}") from error
        yield Checkout(repository, folder / "base"), Checkout(repository, folder / "next")


def remove_kept(repository: Repository) -> list[Path]:
    """Returns those that there were."""
    with kept_checkouts(repository) as checkouts:
        present = [checkout.root for checkout in checkouts if checkout.folder.exists()]
        for checkout in checkouts:
            checkout.remove()
        shutil.rmtree(kept_folder(repository), ignore_errors=True)
    return present
