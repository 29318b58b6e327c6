"""The C, C++ and CUDA files of a checkout, and the changes to them that build tools miss."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

COMPILED = {".c", ".cc", ".cpp", ".cxx", ".cu"}
INCLUDED = {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp", ".ptx", ".def"}
SUFFIXES = tuple(COMPILED | INCLUDED)
_PROBE = re.compile(rb'__has_include\w*\s*\(\s*["<]([^">]+)')


def native_sources(root: Path) -> set[Path]:
    """Those in its build folders too."""
    return _files(root, SUFFIXES)


def _files(root: Path, suffixes: tuple[str, ...]) -> set[Path]:
    walk = os.walk(root)
    return {Path(at, name) for at, _, names in walk for name in names if name.endswith(suffixes)}


def link_targets(root: Path) -> dict[Path, Path]:
    paths = (Path(at, name) for at, folders, files in os.walk(root) for name in (*folders, *files))
    return {path: path.readlink() for path in paths if path.is_symlink()}


def touch_misled(root: Path, earlier: Collection[Path], links: Mapping[Path, Path]) -> None:
    """Dates the files anew whose objects would now read other headers, though none has changed.

    A link may lead elsewhere. A new header may hide one of its name, or satisfy `__has_include`.
    """
    present = native_sources(root)
    new = {path.name for path in present.difference(earlier) if path.suffix in INCLUDED}
    targets = link_targets(root).items()
    led_to = {link.resolve() for link, to in targets if links.get(link) != to}
    for path in present.intersection(earlier):
        if path.is_symlink():
            continue
        is_led_to = bool(led_to) and not led_to.isdisjoint(
            [path.resolve(), *path.resolve().parents]
        )
        if is_led_to or path.name in new or (new and new & _probed_headers(path)):
            path.touch()


def touch_embedding(root: Path) -> None:
    """Dates anew the sources that embed a file through the assembler, which no compiler lists."""
    for path in (each for each in _files(root, (*SUFFIXES, ".s", ".S")) if each.is_file()):
        if b".incbin" in path.read_bytes() and not path.is_symlink():
            path.touch()


def _probed_headers(path: Path) -> set[str]:
    return {Path(os.fsdecode(name)).name for name in _PROBE.findall(path.read_bytes())}


def has_newer_header(root: Path, since: float) -> bool:
    headers = (path for path in native_sources(root) if path.suffix in INCLUDED)
    return any(path.lstat().st_mtime >= since for path in headers)


def has_backdated_source(root: Path, since: float, last_build: float) -> bool:
    """Whether a file that was written `since` then is dated before the last build.

    Unpacking an archive keeps its dates, so the objects of an older dependency pass for new.
    """
    for path in native_sources(root):
        with suppress(OSError):
            status = path.lstat()
            if status.st_ctime >= since and status.st_mtime < last_build:
                return True
    return False
