"""The files that compilers say that they have read, from the lists that builds keep."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from nvbench_like.results.on_disk import file_hash

_NINJAS_LIST = ".ninja_deps"
_NINJAS_HEADER, _WORD = 16, 4
_IS_NO_PATH = 1 << 31


def dependencies(root: Path) -> set[Path]:
    """Of all builds under `root`. Links in the paths are not resolved."""
    names: set[bytes] = set()
    for folder, _, files in os.walk(root):
        for file in (Path(folder, name) for name in files if name.endswith((".d", _NINJAS_LIST))):
            text = file.read_bytes() if file.is_file() else b""
            if file.name == _NINJAS_LIST:
                names.update(bytes(file.parent / os.fsdecode(n)) for n in _ninjas_paths(text))
            else:
                names.update(text.replace(b"\\ ", b"\0").split())
    absolute = (name.replace(b"\0", b" ") for name in names if name.startswith(b"/"))
    return {Path(os.fsdecode(name).removesuffix(":")) for name in absolute}


def outside_inputs(root: Path, paths: Iterable[Path]) -> dict[str, str]:
    """The `identity` of those that lie outside `root`, or that a link leads to there."""
    home = root.resolve()
    outside = (path for path in paths if not Path(os.path.realpath(path)).is_relative_to(home))
    return {str(path): identity(path) for path in outside}


def identity(path: Path) -> str:
    """A file's content, or where a folder really lies."""
    return file_hash(path) if path.is_file() else os.path.realpath(path)


def _ninjas_paths(text: bytes) -> Iterator[bytes]:
    """Each record follows its size. That of a path is padded with zeros, and ends in a checksum."""
    at = _NINJAS_HEADER
    while at < len(text):
        word = int.from_bytes(text[at : at + _WORD], "little")
        start, at = at + _WORD, at + _WORD + (word & ~_IS_NO_PATH)
        if not word & _IS_NO_PATH:
            yield text[start : at - _WORD].rstrip(b"\0")
