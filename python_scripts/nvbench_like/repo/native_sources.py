"""The C, C++ and CUDA files of a checkout, and the changes to them that build tools miss."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

COMPILED = {".c", ".cc", ".cpp", ".cxx", ".cu"}
INCLUDED = {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp", ".ptx", ".def"}
SUFFIXES = tuple(COMPILED | INCLUDED)


def native_sources(root: Path) -> set[Path]:
    """Those in its build folders too."""
    walk = os.walk(root)
    return {Path(at, name) for at, _, names in walk for name in names if name.endswith(SUFFIXES)}


def touch_shadowed(root: Path, earlier: Collection[Path]) -> None:
    """A new header may hide one of its name, later on the search path, that objects depend on."""
    present = native_sources(root)
    new = {path.name for path in present.difference(earlier) if path.suffix in INCLUDED}
    for path in present.intersection(earlier):
        if path.name in new and not path.is_symlink():
            path.touch()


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
