"""Finds code of the user's that both sides load from one file, so that no change to it shows."""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence, Set
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from nvbench_like.ab.libraries import (
    is_installed,
    is_library,
    is_named,
    is_runtime,
    logged_by_loader,
)
from nvbench_like.ab.request import FirstRound, SideRun
from nvbench_like.repo.commands import names_own_file, paths_in_users_tree
from nvbench_like.repo.edits import differing
from nvbench_like.repo.native_sources import COMPILED, INCLUDED, native_sources
from nvbench_like.repo.trees import BuiltTrees
from nvbench_like.verdict import Note

_CLOCK_SLACK_SECONDS = 0.01
"""A file's time comes from a clock that lags by up to one tick of the kernel."""
_NO_DATA = {".py", ".pyc", ".pyi", ".md", ".rst"}
_DEVICE_CODE = {".cubin", ".fatbin", ".ptx"}
_DIGEST = re.compile(r"([0-9a-f]{16}|[0-9A-Za-z]{32}|/[\w-]{43}(?=/))[^/]*(/[^/]+){0,2}$")
"""In the last parts of a path, as in the caches of Triton and Inductor."""
_CACHE = re.compile(r"(?i)cache|jit|torch_extensions")
_SOURCE_SYMBOL = re.compile(
    rb"\0(?:tmpxft_\w+-\d+_)?([\w.-]+?)\.(?:c|cc|cu|(?:cudafe1\.)?cpp|cxx)(?=\0)"
)
"""A compiler leaves the name of its source among the symbols."""


def shared_by_commands(first: FirstRound, unchanged: Sequence[str]) -> Note | None:
    """For two commands that the user built. One program may well run twice, with other flags."""
    sides = first.baseline, first.candidate
    loaded = [_loaded(side) for side in sides]
    old, new = (_programs(side) for side in sides)
    shared = list(_shared(loaded, unchanged))
    trees = _trees_of(sides, old, new) or _trees_of_own_files(sides, shared)
    found = [
        file
        for file in shared
        if not is_installed(file, old | new)
        and ((old != new and is_library(file)) or _is_in_both(file, trees))
    ]
    found += _installed_copies(shared, trees)
    started = [file for file in found if file in old & new]
    note = _note("shared_program", started) or _note("shared_files", found)
    return note or _cached_for_both(shared, loaded, trees, first.started)


class SharedByBuilds:
    """For two sides that we built: each must run what lies in its own checkout."""

    def __init__(self, trees: BuiltTrees, unchanged: Sequence[str]) -> None:
        self._trees, self._unchanged = trees, unchanged
        self._spans = [span for each in trees.checkouts for span in each.build_spans()]

    def __call__(self, first: FirstRound) -> Note | None:
        loaded = [_loaded(side) for side in (first.baseline, first.candidate)]
        shared = list(_shared(loaded, self._unchanged))
        homes = self._trees.repository.root.resolve(), *self._trees.roots
        causes = {
            "shared_from_tree": lambda file: any(_is_source(file, home) for home in homes),
            "shared_from_build": self._was_written_by_a_build,
            "shared_in_place_of_own": lambda file: self._hides_a_change(file, loaded[1]),
        }
        for kind, applies in causes.items():
            if note := _note(kind, [*filter(applies, shared)]):
                return note
        if note := _cached_for_both(shared, loaded, self._trees.roots, first.started):
            return note
        if note := _note("shared_by_name", self._changed_and_named(first.candidate.argv)):
            return note
        if note := _note("shared_from_build", self._installed_changes):
            return note
        root = self._trees.roots[1]
        runs_own = any(file.is_relative_to(root) for file in loaded[1])
        if not (runs_own or names_own_file(root, first.candidate.argv)):
            return Note("no_own_file")
        return None

    def _changed_and_named(self, argv: Sequence[str]) -> list[Path]:
        """The changed sources that the command names in the user's tree, or in a folder there."""
        trees = self._trees
        named = {*paths_in_users_tree(trees.repository, argv)} - {Path()}
        sources = trees.checkouts[1].source_files() if named else []
        own = {file: file.relative_to(trees.roots[1]) for file in sources}
        files = [file for file, path in own.items() if named & {path, *path.parents}]
        changed = [each for each in differing(*trees.roots, files) if each.suffix not in _NO_DATA]
        return [trees.repository.root / own[f] for f in changed if f.name not in self._unchanged]

    @cached_property
    def _installed_changes(self) -> list[Path]:
        """The copies of changed data and kernels that the builds left where both sides find them.

        No record lists what a program reads, so this looks where the builds are known to write.
        """
        old, new = self._trees.roots
        sources = self._trees.checkouts[1].source_files()
        data = (each for each in sources if each.suffix not in {*_NO_DATA, *INCLUDED})
        changed = [each for each in differing(old, new, data) if each.stat().st_size]
        versions = [*changed, *filter(Path.is_file, (old / f.relative_to(new) for f in changed))]
        written = filter(
            self._was_written_by_a_build, self._trees.files_outside() if changed else ()
        )
        return [
            file
            for file in written
            if not is_named(file, self._unchanged)
            and any(filecmp.cmp(file, each, shallow=False) for each in versions)
        ]

    def _was_written_by_a_build(self, file: Path) -> bool:
        """An installer may set a file's time of modification, but not that of its last change."""
        with suppress(OSError):
            changed = file.stat().st_ctime
            return any(a - _CLOCK_SLACK_SECONDS <= changed <= b for a, b in self._spans)
        return False

    def _hides_a_change(self, file: Path, loaded: Collection[Path]) -> bool:
        """Whether the checkouts have their own, different versions of it, which are not loaded."""
        old, new = self._trees.roots
        tail = _import_path(file)
        for own in self._candidates_files.get(file.name, ()):
            if own.parts[-len(tail) :] == tail and own.resolve() not in loaded:
                twin = old / own.relative_to(new)
                if not (twin.is_file() and filecmp.cmp(twin, own, shallow=False)):
                    return True
                if own.name == "__init__.py" and (
                    _has_other_data(twin.parent, own.parent)
                    or self._has_changed_extension(file.parent, loaded)
                ):
                    return True
        return False

    def _has_changed_extension(self, package: Path, loaded: Collection[Path]) -> bool:
        """Its sources may lie anywhere, and need not have been built here."""
        inner = (each for each in loaded if each.is_relative_to(package))
        return any(map(is_library, inner)) and self._differ_in_c

    @cached_property
    def _differ_in_c(self) -> bool:
        old, new = self._trees.roots
        return bool(differing(old, new, native_sources(new)))

    @cached_property
    def _candidates_files(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for folder, _, names in os.walk(self._trees.roots[1]):
            for name in names:
                if name.endswith(".py") or is_library(Path(name)):
                    by_name[name].append(Path(folder, name))
        return by_name


def _has_other_data(old: Path, new: Path) -> bool:
    """Whether two versions of a package differ in a file that is no module, library or text.

    No record lists the kernels and data that an installed package reads for itself.
    """
    files = (path for path in new.rglob("*") if path.suffix not in _NO_DATA and path.is_file())
    return bool(differing(old, new, (path for path in files if not is_library(path))))


def _cached_for_both(
    shared: Sequence[Path], loaded: Sequence[dict[Path, str]], trees: Sequence[Path], since: float
) -> Note | None:
    """Code that one side compiled at run time, in this job or before, and that may hide a change.

    A cache that has a digest in its paths is taken to be keyed by the source.
    """
    compiled = (each for each in shared if is_library(each) or each.suffix in _DEVICE_CODE)
    files = [each for each in compiled if not _DIGEST.search(str(each)) and each.is_file()]
    fresh = [each for each in files if each.stat().st_ctime >= since - _CLOCK_SLACK_SECONDS]
    older = [each for each in files if each not in fresh and not is_installed(each, ())]
    if not (trees and (fresh or older)):
        return None
    sources = native_sources(trees[1])
    changed = differing(trees[0], trees[1], sources)
    found = fresh if changed or {*loaded[0].values()} != {*loaded[1].values()} else []
    # Any source may include a changed header.
    affected = changed if all(each.suffix in COMPILED for each in changed) else sources
    if stems := {os.fsencode(each.stem) for each in affected if each.suffix in COMPILED}:
        found += (each for each in older if _may_be_made_of(each, stems))
    return _note("shared_from_cache", found)


def _may_be_made_of(file: Path, stems: Set[bytes]) -> bool:
    """A stripped library names no source, so any one that lies in a cache may be."""
    names = {*_SOURCE_SYMBOL.findall(file.read_bytes())}
    return not stems.isdisjoint(names) if names else bool(_CACHE.search(str(file.parent)))


def _note(kind: str, files: Sequence[Path]) -> Note | None:
    return Note.of(kind, files=sorted({*map(str, files)})) if files else None


def _loaded(side: SideRun) -> dict[Path, str]:
    """The content of each file. A library that is compiled on each start may differ at one path."""
    files = {Path(file.path).resolve(): file.content for file in side.record.files}
    if not side.record.lists_loaded_files:
        files |= dict.fromkeys(logged_by_loader(side.argv), "")
    return files


def _shared(loaded: Sequence[dict[Path, str]], unchanged: Sequence[str]) -> Iterator[Path]:
    for file, content in sorted(loaded[0].items()):
        other = loaded[1].get(file)
        is_same = other is not None and (other == content or "" in (other, content))
        if is_same and not (is_runtime(file) or is_named(file, unchanged)):
            yield file


def _programs(side: SideRun) -> set[Path]:
    """The executable, and the Python script if it runs one."""
    named = {Path(side.root or "", word).resolve() for word in side.argv if word.endswith(".py")}
    files = [(Path(file.path).resolve(), file.role) for file in side.record.files]
    if not side.record.lists_loaded_files:
        return {path for path, _ in files[-1:]}
    return {
        path for path, role in files if role == "executable" or (role != "added" and path in named)
    }


def _trees_of(sides: Sequence[SideRun], old: set[Path], new: set[Path]) -> list[Path]:
    """The two folders that the commands tell apart, such as `old` and `new`; or none."""
    first, second = (Path(side.root or "").resolve() for side in sides)
    if first == second and old - new and new - old:
        first, second = _tops(max(old - new), max(new - old))
    return [] if first == second else [first, second]


def _tops(first: Path, second: Path) -> tuple[Path, Path]:
    """The folders from which one path leads to the folder of each file."""
    first, second = first.parent, second.parent
    while first != second and first.name == second.name:
        first, second = first.parent, second.parent
    return first, second


def _trees_of_own_files(sides: Sequence[SideRun], shared: Sequence[Path]) -> list[Path]:
    """The two folders from which each side has its own tests or wrapper script; or none.

    The commands must point into them. One benchmark may well run on two copies of a library, which
    a variable or a flag chooses.
    """
    old, new = (_named_paths(side) for side in sides)
    if old == new:
        return []
    for trees in dict.fromkeys(_tops(*pair) for pair in _counterparts(sides)):
        is_pointed_at = all(
            not own or any(path.is_relative_to(tree) for path in own)
            for own, tree in zip((old - new, new - old), trees, strict=True)
        )
        common = (path for path in old & new if any(map(path.is_relative_to, trees)))
        is_one_benchmark = any(file.is_relative_to(path) for path in common for file in shared)
        if trees[0] != trees[1] and is_pointed_at and not is_one_benchmark:
            return list(trees)
    return []


def _named_paths(side: SideRun) -> set[Path]:
    """The user's files and folders among a command's words. `::` begins the name of a test."""
    paths = (Path(side.root, word.partition("::")[0]) for word in side.argv if word)
    present = (path.resolve() for path in paths if os.path.exists(path))  # noqa: PTH110 - Path raises for a long word.
    return {path for path in present if not is_installed(path, ())}


def _counterparts(sides: Sequence[SideRun]) -> Iterator[tuple[Path, Path]]:
    """Pairs of the user's files that only one side uses: wrapper scripts, or files of one name."""
    old, new = (
        {Path(f.path).resolve(): "" if f.role == "added" else f.name for f in side.record.files}
        for side in sides
    )
    namesakes = defaultdict(list)
    for file in sorted(old.keys() - new.keys()):
        if not is_installed(file, ()):
            namesakes[old[file]].append(file)
    for file in sorted(new.keys() - old.keys()):
        if namesakes[new[file]] and not is_installed(file, ()):
            yield min(namesakes[new[file]], key=lambda each: len(_tops(each, file)[0].parts)), file


def _is_in_both(file: Path, trees: Sequence[Path]) -> bool:
    """Whether it is one tree's file, of which the other tree has its own version."""
    inner = max(
        (t for t in trees if file.is_relative_to(t)), key=lambda t: len(t.parts), default=None
    )
    return bool(inner and all((tree / file.relative_to(inner)).exists() for tree in trees))


def _installed_copies(shared: Sequence[Path], trees: Sequence[Path]) -> Iterator[Path]:
    """Modules from elsewhere, of which the candidate's tree has its own version."""
    for file in shared if trees else ():
        places = (Path(trees[1], top, *_import_path(file)) for top in ("", "src", "python"))
        if file.suffix == ".py" and any(own.is_file() and own != file for own in places):
            yield file


def _is_source(file: Path, tree: Path) -> bool:
    """In the tree, but not in an environment there, such as `.venv`."""
    return file.is_relative_to(tree) and not is_installed(file, [tree])


def _import_path(file: Path) -> tuple[str, ...]:
    """The end of a module's path that names it, such as `torch/nn/init.py`. A library's name."""
    top = file
    while file.suffix == ".py" and (top.parent / "__init__.py").exists() and top != top.parent:
        top = top.parent
    return file.relative_to(top.parent).parts
