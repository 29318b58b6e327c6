"""Makes what a kept build has compiled follow a change of sources, where build tools would not."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from nvbench_like.repo import cmake
from nvbench_like.repo.dependencies import identity, outside_inputs
from nvbench_like.repo.edits import is_compiled
from nvbench_like.repo.native_sources import (
    SUFFIXES,
    has_backdated_source,
    link_targets,
    native_sources,
    touch_embedding,
    touch_misled,
)
from nvbench_like.results.on_disk import file_hash

_KEPT_FILE = re.compile(r".*\.(o|d|gch|pch)|\.git|\.ninja_(deps|log)|CMakeCache\.txt")
_KEPT_FOLDER = re.compile(r"CMakeFiles|_deps")
_MARK_OF_A_KEPT_FOLDER = re.compile(r".*-stamp/|pyvenv\.cfg|conda-meta/|CACHEDIR\.TAG")
"""CMake's external projects, environments and caches follow their versions by themselves."""


class KeptObjects:
    """Call `prepare` before the checkout moves to other sources, and `follow` afterwards."""

    def __init__(self, root: Path, folders: Sequence[Path], last_build: float | None) -> None:
        """`folders` are CMake's. `last_build` is when the last one ended."""
        self._root, self._folders, self._last_build = root, folders, last_build
        self._earlier: set[Path] = set()
        self._links: dict[Path, Path] = {}
        self.are_stale = False
        """Whether they are of no use."""
        self._removed: list[Path] = []

    @property
    def lack_files(self) -> bool:
        """Whether files are gone that the build has not made again."""
        return not all(map(os.path.lexists, self._removed))

    def prepare(self, tracked: Iterable[str]) -> None:
        root = self._root.resolve()
        generated = {
            file for each in self._folders for file in cmake.generated_files(each.resolve())
        }
        for file in generated.difference(root / path for path in tracked):
            if file.is_file() and file.parent.resolve().is_relative_to(root):
                file.unlink()
        self._earlier, self._links = native_sources(self._root), link_targets(self._root)

    def follow(self, sources: Collection[str], run: Callable[[Sequence[str]], object]) -> None:
        """Removes what earlier builds wrote, but for objects. `run` runs a step of a build.

        Such a file could hide a header, be read by a benchmark, or be kept by `if(NOT EXISTS)`.
        Sources that configuring writes again as they were keep their dates, and so their objects.
        """
        paths = {self._root / path for path in sources}
        files = [file for file in _leftovers(self._root) if file not in paths]
        self._removed = [file for file in files if not is_compiled(file)]
        generated = (f for f in files if f.name.endswith(SUFFIXES) and not f.is_symlink())
        before = {file: (file_hash(file), file.stat()) for file in generated}
        _remove_with_folders(self._root, files)
        start = time.time()
        for folder in self._folders if before else ():
            run(cmake.configure_again(folder))
        self._keep_dates(before, start)
        touch_misled(self._root, self._earlier, self._links)
        touch_embedding(self._root)

    def link_again(self, sources: Collection[str]) -> None:
        """For unchanged sources. No build tool notices that a library from outside has changed."""
        paths = {self._root / path for path in sources}
        files = (each for each in _leftovers(self._root) if each not in paths)
        self._removed = [file for file in files if is_compiled(file)]
        for file in self._removed:
            file.unlink()

    def _keep_dates(self, before: Mapping[Path, tuple[str, os.stat_result]], since: float) -> None:
        if before:
            self.check_dates(since)
        for file, (content, status) in before.items():
            if file.is_file() and file_hash(file) == content:
                os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    def read_outside(self, headers: Iterable[Path], untracked: Iterable[str]) -> dict[str, str]:
        """What a build depends on outside the checkout. A compiler may have resolved the links in
        its headers' paths, so the links and the folders of system headers count too.
        """
        folders = cmake.build_folders(self._root, untracked)
        included = (each for folder in folders for each in cmake.system_folders(folder))
        return outside_inputs(self._root, {*headers, *included, *link_targets(self._root)})

    def check_outside(self, before: Mapping[str, str]) -> None:
        """An installed header, or one that a link now leads to, may be new and have an old date."""
        self.are_stale |= any(identity(Path(path)) != was for path, was in before.items())

    def check_dates(self, since: float) -> None:
        """Of the sources that were written since then."""
        if self._last_build and not self.are_stale:
            self.are_stale = has_backdated_source(self._root, since, self._last_build)


def _leftovers(root: Path) -> Iterator[Path]:
    """All files and links that are not known to be safe to keep. The sources are among them."""
    for at, folders, names in os.walk(root):
        entries = (*(f"{name}/" for name in folders), *names)
        if Path(at) != root and any(map(_MARK_OF_A_KEPT_FOLDER.fullmatch, entries)):
            folders.clear()
            continue
        links = [name for name in folders if Path(at, name).is_symlink()]
        folders[:] = [name for name in folders if not _KEPT_FOLDER.fullmatch(name)]
        yield from (Path(at, name) for name in (*names, *links) if not _KEPT_FILE.fullmatch(name))


def _remove_with_folders(root: Path, files: Sequence[Path]) -> None:
    """Also the folders that then hold no file, since a build may only ask whether one exists."""
    for file in files:
        file.unlink()
    tops = {root / file.relative_to(root).parts[0] for file in files}
    for top in tops:
        for at, _, _ in os.walk(top, topdown=False):
            if "CMakeFiles" not in Path(at).parts and not any(Path(at).iterdir()):
                Path(at).rmdir()
