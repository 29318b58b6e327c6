"""A checkout of our own, apart from the user's tree, index and stash, and the build in it."""

import json
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from nvbench_like.errors import InputError
from nvbench_like.files import write_text
from nvbench_like.folders import remove_tree
from nvbench_like.repo import cmake, edits
from nvbench_like.repo.build import Build, BuildError
from nvbench_like.repo.commands import (
    own_variables,
    refuse_fixed_build_files,
    refuse_fixed_dependencies,
    refuse_fixed_sources,
)
from nvbench_like.repo.dependencies import dependencies
from nvbench_like.repo.git import Repository
from nvbench_like.repo.kept_objects import KeptObjects
from nvbench_like.repo.native_sources import has_newer_header
from nvbench_like.repo.submodules import submodule_paths, tracked_paths, update_submodules

_REMEMBERED_BUILDS = 200


class Sources(NamedTuple):
    commit: str
    edited: Sequence[str] = ()
    """Paths that are taken from the user's tree instead."""


class _LastBuild(Struct):
    """It is on disk only while no build is running, so a build that was killed is not reused."""

    steps: str
    settings: str
    sources: str
    job: str = ""
    environment: str = ""
    edited: list[str] = []
    is_finished: bool = False
    spans: list[tuple[float, float]] = []
    """When each build in this checkout began and ended."""
    outside: dict[str, str] = {}
    """As `KeptObjects.read_outside` gave it."""


class Checkout(NamedTuple):
    """A git worktree that moves from commit to commit and keeps what its build wrote."""

    repository: Repository
    folder: Path
    """Holds the worktree, and the record of its last build."""

    @property
    def root(self) -> Path:
        # Programs write their path into JSON, which must be UTF-8.
        return self.folder / os.fsencode(self.repository.root.name).decode(errors="replace")

    def has_built(self, sources: Sources, build: Build) -> bool:
        last, wanted = self._last_build(), self._describe(sources, build)
        return bool(last and last.is_finished and _inputs(last) == _inputs(wanted))

    def repeats_job(self, sources: Sources, build: Build) -> str:
        """The job that made this very build, in this very environment; or nothing."""
        last = self._last_build()
        is_alike = last and last.environment == build.environment_digest()
        return last.job if last and is_alike and self.has_built(sources, build) else ""

    def build(
        self, sources: Sources, build: Build, side: str, programs: Sequence[str] = ()
    ) -> None:
        """Keeps what the build tool can be trusted to bring up to date, and nothing else.

        `programs` are the paths or patterns that the build must make anew for other sources.
        """
        refuse_fixed_sources(self.repository, build.steps)
        last, record = self._last_build(), self._describe(sources, build)
        folders = cmake.build_folders(self.root, self.untracked()) if last else []
        # CMake rebuilds what other flags and headers affect. With most tools, one side would keep
        # objects that the other side compiles anew, in another way.
        if not last or last.settings != record.settings or (last.job != record.job and not folders):
            self.remove()
            last, folders = None, []
        record.spans = last.spans[-_REMEMBERED_BUILDS:] if last else []
        self._record_file.unlink(missing_ok=True)
        objects = KeptObjects(self.root, folders, record.spans[-1][1] if record.spans else None)
        start = time.time()
        try:
            is_changed = not last or _inputs(last) != _inputs(record)
            variables = own_variables(self.repository, self.root, build.steps)
            record.edited = last.edited if last else []
            is_renewed = is_changed or bool(last and last.job != record.job)
            if not is_changed:
                objects.link_again(self._sources(record))
            if is_renewed:
                objects.prepare(tracked_paths(self._tree) if folders else ())
            if is_changed:
                record.edited = self._move_to(sources, last, programs, build)
                own, quiet = self._sources(record), replace(build, is_loud=False)
                edits.lead_links_home(self.repository, self.root, own)
                objects.follow(
                    own, lambda step: replace(quiet, steps=[step]).attempt(self.root, "", variables)
                )
            for folder in folders if is_renewed else ():
                cmake.forget_configuration(folder)
            moved = time.time()
            refuse_fixed_build_files(self.repository, self.root, build.steps)
            failure = None if objects.are_stale else build.attempt(self.root, side, variables)
            # Ninja looks at a header before any command runs, unless a rule declares it.
            is_ninjas = any((folder / cmake.NINJA).exists() for folder in folders)
            if is_ninjas and not failure and has_newer_header(self.root, moved):
                failure = build.attempt(self.root, side, variables)
            read = dependencies(self.root)
            refuse_fixed_dependencies(self.repository, read)
            record.outside = objects.read_outside(read, self.untracked())
        except BaseException:
            self.remove()
            raise
        # The command may configure only a new folder, or now build elsewhere.
        is_unconfigured = not all((folder / cmake.CACHE).exists() for folder in folders)
        objects.check_outside(last.outside if last else {})
        if is_changed:
            objects.check_dates(moved)
        # The same sources must give the same files, such as a library that is unpacked only once.
        is_incomplete = (failure or not is_changed) and objects.lack_files
        if is_unconfigured or objects.are_stale or is_incomplete:
            self.remove()
            self.build(sources, build, side, programs)
            return
        record.is_finished = failure is None
        record.spans.append((start, time.time()))
        write_text(self._record_file, json.dumps(msgspec.to_builtins(record)))
        if failure:
            raise BuildError(failure)
        for folder in cmake.build_folders(self.root, self.untracked()):
            if (home := cmake.source_folder(folder)) == self.repository.root.resolve():
                raise InputError(
                    f"the build of {side} took its sources from {home}, so both sides would be "
                    "that code; name them by a path from the root, as in `cmake -S .`"
                )

    def untracked(self) -> list[str]:
        """What builds wrote, ignored or not. A folder without sources is one entry, with a `/`."""
        return self._tree.paths("ls-files", "--others", "--directory")

    def source_files(self) -> list[Path]:
        last = self._last_build()
        files = (self.root / path for path in (self._sources(last) if last else ()))
        return [file for file in files if file.is_file()]

    def build_spans(self) -> list[tuple[float, float]]:
        last = self._last_build()
        return last.spans if last else []

    def remove(self) -> None:
        remove_tree(self.folder)
        forget_worktree(self.repository, self.root)

    @property
    def _tree(self) -> Repository:
        return self.repository.at(self.root)

    @property
    def _record_file(self) -> Path:
        return self.folder / "build.json"

    def _sources(self, record: _LastBuild) -> set[str]:
        return {*tracked_paths(self._tree), *record.edited}

    def _describe(self, sources: Sources, build: Build) -> _LastBuild:
        settings = build.variables_digest() + self.repository.sparse_patterns()
        content = sources.commit + edits.fingerprint(self.repository.root, sources.edited)
        return _LastBuild(
            build.steps_digest(), settings, content, build.job, build.environment_digest()
        )

    def _last_build(self) -> _LastBuild | None:
        try:
            last = msgspec.convert(json.loads(self._record_file.read_text()), _LastBuild)
        except (OSError, ValueError, msgspec.ValidationError):
            return None
        entry = worktree_entry(self.root)
        return last if entry and entry.parent.parent == self.repository.common_folder() else None

    def _move_to(
        self, sources: Sources, last: _LastBuild | None, programs: Sequence[str], build: Build
    ) -> list[str]:
        tree, aside = self._tree, self.folder / ".edits"
        if last is None:
            add = "worktree", "add", "--detach", "--force", "--force", str(self.root)
            self.repository.at(self.repository.root).git(*add, sources.commit)
        else:
            edits.set_aside(self.root, last.edited, aside)
            # Sources that no longer build a program must not be measured with an older one.
            for program in programs:
                tree.attempt("clean", "-ffx", "--", f":(glob){os.path.normpath(program)}")
            before = submodule_paths(tree).keys()
            tree.git("checkout", "--force", "--no-recurse-submodules", sources.commit, "--")
            if gone := before - submodule_paths(tree).keys():
                tree.git("--literal-pathspecs", "clean", "-ffdx", "--", *gone)
        update_submodules(tree, self.repository, build.say)
        try:
            return edits.apply_edits(self.repository.root, sources.edited, self.root, aside)
        except OSError as error:
            raise InputError(f"cannot copy {error.filename}: {error.strerror}") from error


def _inputs(record: _LastBuild) -> tuple[str, str, str]:
    return record.steps, record.settings, record.sources


def forget_worktree(repository: Repository, root: Path) -> None:
    """Drops git's entry for a checkout that we have deleted, and no other."""
    repository.attempt("worktree", "remove", "--force", "--force", str(root))


def worktree_entry(root: Path) -> Path | None:
    """The folder under `.git/worktrees` that belongs to this checkout, if it still has one.

    A checkout outlives its repository. After a new clone in the same place, the entry that the
    checkout names may be that of a worktree of the user's, so the entry must point back.
    """
    try:
        named = os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\n")
        entry = (root / named).resolve()
        back = os.fsdecode((entry / "gitdir").read_bytes()).rstrip("\n")
    except OSError:
        return None
    return entry if (entry / back).resolve() == (root / ".git").resolve() else None
