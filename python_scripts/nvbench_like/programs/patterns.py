"""Shell patterns that stand for several files, and the pairing of two sides' files by name."""

import glob
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from nvbench_like.errors import InputError

T = TypeVar("T")


def is_pattern(word: str, root: Path = Path()) -> bool:
    """A file whose own name has `*`, `?` or `[` is no pattern."""
    return glob.escape(word) != word and not os.path.lexists(root / word)


def matching_files(
    pattern: str, root: Path = Path(), only_programs: bool = False
) -> dict[str, str]:
    """The path of each match, as seen from `root`, by its name. `**` crosses folders.

    A name is the path from the pattern's first wildcard folder on, so `old/bin/*` and `new/bin/*`
    give equal names.
    """
    parts = Path(pattern).parts
    fixed = next((i for i, part in enumerate(parts) if glob.escape(part) != part), len(parts) - 1)
    files = {}
    for path in sorted(glob.glob(pattern, root_dir=root, recursive=True)):  # noqa: PTH207
        if (root / path).is_file() and (not only_programs or os.access(root / path, os.X_OK)):
            files["/".join(Path(path).parts[fixed:])] = path if "/" in path else f"./{path}"
    return files


def refuse_unexecutable(pattern: str, root: Path, names: Collection[str]) -> None:
    """A program that has lost its execute bit, as CI's artifacts do, would drop out unseen.

    `names` are known to be programs, since the other side runs them.
    """
    for name, path in matching_files(pattern, root).items():
        if not os.access(root / path, os.X_OK) and (name in names or _names_a_loader(root / path)):
            raise InputError(f"{root / path} is a program, but is not executable; run `chmod +x`")


def _names_a_loader(file: Path) -> bool:
    """Libraries, objects and files of debug symbols do not."""
    with suppress(OSError), file.open("rb") as stream:
        start = stream.read(4096)
        return start.startswith(b"\x7fELF") and b"/ld-" in start
    return False


def pair_by_name(
    old: Mapping[str, T], new: Mapping[str, T]
) -> dict[str, tuple[T | None, T | None]]:
    """Every name of either side, in order, with None for a side that lacks it."""
    return {name: (old.get(name), new.get(name)) for name in sorted({*old, *new})}


def pair_files(old: str, new: str) -> dict[str, tuple[str | None, str | None]]:
    """For two patterns, or plain paths, from the working folder. Each must match something."""
    if not (is_pattern(old) or is_pattern(new)):
        return {Path(new).name: (old, new)}
    sides = [matching_files(each) for each in (old, new)]
    for pattern, files in zip((old, new), sides, strict=True):
        if not files:
            raise InputError(f"{pattern!r} matches no file")
    return pair_by_name(*sides)
