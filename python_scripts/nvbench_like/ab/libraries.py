"""Finds the libraries of the user's own that two executables both load from one file."""

import os
import re
from collections.abc import Sequence

from nvbench_like.ab.executable import Deadline
from nvbench_like.programs.command import run_command

_LOADED = re.compile(r"calling init: (.+)")
_NOT_THE_USERS = re.compile(
    r"^(/usr)?/lib(32|64)?/|/(site-packages|dist-packages|lib-dynload)/"
    r"|/(ld-linux[^/]*|libnvbench[^/]*|libpython[^/]*|libnvidia-[^/]*|libnpp[a-z]*"
    r"|lib(c|m|dl|rt|util|pthread|stdc\+\+|c\+\+(abi)?|gcc_s|g?omp|atomic|[atl]san|ubsan)"
    r"|libcu(da|dart|pti|blas(Lt)?|fftw?|rand|solver(Mg)?|sparse|file|dnn[a-z_]*)"
    r"|libnv(rtc(-builtins)?|JitLink|ToolsExt|jpeg|perf_[a-z]*|fatbin|vm)|libnccl)\.so[^/]*$"
)


def shared_libraries(commands: Sequence[Sequence[str]], deadline: Deadline) -> list[str]:
    """A copy of an executable still loads the library that the next build replaces."""
    first, second = (_loaded_by(command, deadline) for command in commands)
    return sorted(path for path in first & second if not _NOT_THE_USERS.search(path))


def _loaded_by(command: Sequence[str], deadline: Deadline) -> set[str]:
    """Unlike `ldd`, the loader's own log sees through a wrapper and the variables that it sets."""
    log = run_command(["env", "LD_DEBUG=libs", *command, "--version"], deadline.left()).err
    return {os.path.realpath(path) for path in _LOADED.findall(log)}
