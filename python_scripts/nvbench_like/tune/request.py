"""What the user asks to have tuned by measuring."""

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.files import read_bytes
from nvbench_like.programs.command import split_command
from nvbench_like.tune.builds import OUTPUT, Builder, cccl_builder, plain_builder
from nvbench_like.tune.model import Setting

_SOURCE_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".cuh", ".py", ".sh"}


class Request(NamedTuple):
    command: Sequence[str]
    """With `{output}` for the executable, if there is a builder."""
    over: Sequence[str]
    per: Sequence[str] | None
    """None for CCCL's `{ct}` axes."""
    defaults: Mapping[str, str]
    macros: dict[str, list[Setting]]
    builder: Builder | None
    ranges: Path | None
    evaluations: int
    budget: float | None

    def recipe(self) -> dict[str, object]:
        """What a resumed search must share with its start. Included headers are not known."""
        build = self.builder.variant if self.builder else ""
        words = [*self.command, *re.split(r"""[\s"';&|()]+""", build), str(self.ranges or "")]
        files = [Path(word) for word in words if Path(word).suffix in _SOURCE_SUFFIXES]
        programs = [self.command[0], *(word for word in self.command[1:] if "/" in word)]
        files += map(Path, filter(None, map(shutil.which, programs)))
        if self.builder and self.builder.base:  # Its header is ours, and changes all the time.
            files = [file for file in files if file.suffixes[-2:] != [".variant", ".h"]]
        return {
            "another command": self.command,
            "other axes": [self.over, self.per],
            "another --default": self.defaults,
            "other macros": self.macros,
            "another --build": build,
            "another executable or source": [
                hashlib.sha256(read_bytes(file)).hexdigest() for file in files if file.is_file()
            ],
        }


def command_and_builder(
    text: str, has_macros: bool, build: str | None, jobs: int, timeout: float | None
) -> tuple[list[str], Builder | None]:
    """A command whose executable is `ALG.base` is CCCL's."""
    command = split_command(text)
    if not has_macros:
        if build or any(OUTPUT in word for word in command):
            raise InputError("a build needs macros to search: give --define or --ranges")
        return command, None
    if bases := [word for word in command if word.endswith(".base")]:
        command = [OUTPUT if word == bases[0] else word for word in command]
        return command, cccl_builder(Path(bases[0]), build, timeout)
    if not build:
        raise InputError("macros need --build, as in --build 'nvcc {defines} k.cu -o {output}'")
    return command, plain_builder(build, command, jobs, timeout)
