"""Makes CMake configure a kept build afresh, without losing its objects."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

CACHE, NINJA = "CMakeCache.txt", "build.ninja"
_GENERATED = (CACHE, "Makefile", NINJA)
"""With the last two, make or Ninja would call CMake again without the user's options."""
_NINJA_OUTPUT = r"(?m)^build ((?:\$.|[^$ :\n])+).*: "
_COMMANDS = {
    "CMakeFiles/CMakeRuleHashes.txt": r"(?m)^[0-9a-f]{32} (.+)",
    "**/*.ninja": _NINJA_OUTPUT + "CUSTOM_COMMAND",
}
"""Where make's and Ninja's builds list the first output of each custom command."""
_LINKS = {
    "**/*.dir/build.make": r"(?m)^\S+\.dir/build: (.+)",
    "**/*.ninja": _NINJA_OUTPUT + r"\w+_LINKER_",
}
_FLAG_FILES = "**/*.dir/flags.make", "**/*.dir/includes_*.rsp", "**/*.ninja"
_SYSTEM_FOLDER = re.compile(r'-isystem[ =](?:"([^"]+)"|(\S+))')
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
    found = _internal(folder, "CMAKE_HOME_DIRECTORY")
    return Path(found).resolve() if found else None


def installed_files(folder: Path) -> list[Path]:
    manifests = folder.glob("install_manifest*.txt")
    return [
        Path(line) for each in manifests for line in os.fsdecode(each.read_bytes()).splitlines()
    ]


def system_folders(folder: Path) -> set[Path]:
    """Those that the build passes to a compiler with `-isystem`."""
    files = (file for pattern in _FLAG_FILES for file in folder.glob(pattern))
    found = (_SYSTEM_FOLDER.findall(os.fsdecode(file.read_bytes())) for file in files)
    return {folder / (quoted or plain) for own in found for quoted, plain in own}


def _internal(folder: Path, name: str) -> str:
    found = re.search(rf"(?m)^{name}:INTERNAL=(.*)$", os.fsdecode((folder / CACHE).read_bytes()))
    return found[1] if found else ""


def configure_again(folder: Path) -> list[str]:
    """The command, with the options that the cache holds."""
    return [_internal(folder, "CMAKE_COMMAND"), str(folder)]


def generated_files(folder: Path) -> Iterator[Path]:
    """Without these, each custom command runs again, whatever its `DEPENDS` leaves out.

    One that follows a link has no `DEPENDS`, so the programs and libraries are among them.
    """
    yield from (
        each for each in _outputs(folder, _COMMANDS) if not _FETCHING_STAMP.search(str(each))
    )
    # Only linking the file itself brings back a link such as libx.so.
    yield from (each.resolve() for each in _outputs(folder, _LINKS))


def _outputs(folder: Path, rules: Mapping[str, str]) -> Iterator[Path]:
    for pattern, rule in rules.items():
        for file in folder.glob(pattern):
            for output in re.findall(rule, os.fsdecode(file.read_bytes())):
                yield Path(os.path.normpath(folder / re.sub(r"[$\\]([ :$])", r"\1", output)))


def forget_configuration(folder: Path) -> None:
    """A cache keeps the defaults of `option()` and `set(... CACHE ...)` of an earlier commit.

    `cmake --fresh` would also delete the objects of the top folder's targets.
    """
    for name in _GENERATED:
        (folder / name).unlink(missing_ok=True)
