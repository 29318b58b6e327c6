"""Makes what a kept build has compiled follow a change of sources, where build tools would not."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

from nvbench_like.repo import cmake
from nvbench_like.repo.dependencies import identity, outside_inputs
from nvbench_like.repo.native_sources import (
    has_backdated_source,
    link_targets,
    native_sources,
    touch_embedding,
    touch_misled,
)


class KeptObjects:
    """Call `prepare` before the checkout moves to other sources, and `follow` afterwards."""

    def __init__(self, root: Path, folders: Sequence[Path], last_build: float | None) -> None:
        """`folders` are CMake's. `last_build` is when the last one ended."""
        self._root, self._folders, self._last_build = root, folders, last_build
        self._earlier: set[Path] = set()
        self._links: dict[Path, Path] = {}
        self.are_stale = False
        """Whether they are of no use."""
        self.lack_files = False
        """Whether files are gone that a build may not make again."""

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
        """`run` runs a step of a build."""

        def configure(step: Sequence[str]) -> None:
            start = time.time()
            run(step)
            self.check_dates(start)

        paths = {self._root / path for path in sources}
        for folder in self._folders:
            self.lack_files |= cmake.renew_configured(folder, paths, configure)
        touch_misled(self._root, self._earlier, self._links)
        touch_embedding(self._root)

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
