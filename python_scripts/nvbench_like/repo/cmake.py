"""Makes CMake configure a kept build afresh, without losing its objects."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

CACHE = "CMakeCache.txt"
_GENERATED = (CACHE, "Makefile", "build.ninja")
"""With the last two, make or Ninja would call CMake again without the user's options."""
_RULES = {
    "CMakeFiles/CMakeRuleHashes.txt": re.compile(r"(?m)^[0-9a-f]{32} (.+)"),
    "build.ninja": re.compile(r"(?m)^build ((?:\$.|[^$ :\n])+).*: CUSTOM_COMMAND\b"),
}
"""Where make's and Ninja's builds list the first output of each custom command."""
_FETCHING_STAMP = re.compile(r"-stamp/.*-(mkdir|download|update|patch)$")
"""Of an external project's steps that read none of our sources."""


def build_folders(root: Path, untracked: Iterable[str]) -> list[Path]:
    """The outermost ones. A build inside another is that one's to configure."""
    found = []
    if (root / CACHE).is_file():
        return [root]
    for path in untracked:
        if path.endswith(f"/{CACHE}"):
            found.append((root / path).parent)
        for folder, inner, files in os.walk(root / path) if path.endswith("/") else ():
            if CACHE in files:
                found.append(Path(folder))
                inner.clear()
    return [folder for folder in found if not set(folder.parents) & set(found)]


def source_folder(folder: Path) -> Path | None:
    """The one that this build folder was configured with."""
    found = re.search(rb"(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)$", (folder / CACHE).read_bytes())
    return Path(os.fsdecode(found[1])).resolve() if found else None


def generated_files(folder: Path) -> Iterator[Path]:
    """Without these, each custom command runs again, whatever its `DEPENDS` leaves out."""
    for name, rule in _RULES.items():
        text = os.fsdecode((folder / name).read_bytes()) if (folder / name).is_file() else ""
        for output in rule.findall(text):
            if not _FETCHING_STAMP.search(output):
                yield Path(os.path.normpath(folder / re.sub(r"\$([ :$])", r"\1", output)))


def forget_configuration(folder: Path) -> None:
    """A cache keeps the defaults of `option()` and `set(... CACHE ...)` of an earlier commit.

    `cmake --fresh` would also delete the objects of the top folder's targets.
    """
    for name in _GENERATED:
        (folder / name).unlink(missing_ok=True)
