"""Builds a tree, and runs a command from its root."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.programs.child import Child
from nvbench_like.programs.command import Finished, run_command
from nvbench_like.repo.git import ELSEWHERE

_ENV_OPTIONS_WITH_VALUE = {"-u", "--unset"}


class BuildError(InputError):
    """The commit is checked out, but its build failed or lacks the program."""


class Build(NamedTuple):
    steps: Sequence[Sequence[str]]
    is_loud: bool = False
    """Output goes to our own as it comes; otherwise only the end of a failure is shown."""

    @classmethod
    def in_shell(cls, command: str) -> "Build":
        return cls([["sh", "-c", command]])

    def run(self, root: Path, side: str) -> None:
        for step in self.steps:
            argv = ["env", *ELSEWHERE, f"--chdir={root}", "--", *step]
            if self.is_loud:
                print(f"[{side}] {shlex.join(step)}", flush=True)
                child = Child(argv, sys.stdout.buffer)
                try:
                    done = Finished(argv, child.process.wait(), "", "")
                finally:
                    child.end()
            else:
                # Compilers and build tools disagree on which stream errors belong to.
                done = run_command(["sh", "-c", 'exec "$@" 2>&1', "sh", *argv])
            if done.code:
                failure = done._replace(argv=step).failure()
                raise BuildError(f"the build of {side} failed: {failure}")


def program_position(command: Sequence[str]) -> int:
    """Of the word that names the program, past `env` and what it sets."""
    if Path(command[0]).name == "env":
        for position, word in enumerate(command[1:], 1):
            is_value = command[position - 1] in _ENV_OPTIONS_WITH_VALUE
            if not (is_value or word.startswith("-") or "=" in word):
                return position
    return 0


def own_program(command: Sequence[str]) -> str | None:
    """The program's path, if it is relative to the root."""
    word = command[program_position(command)]
    return word if "/" in word and not word.startswith("/") else None


def from_root(root: Path, command: Sequence[str], side: str) -> str:
    """A command line that runs in `root`, so that the paths in its arguments are that tree's."""
    words = list(command)
    if program := own_program(command):
        if not (root / program).exists():
            raise BuildError(f"the build of {side} made no {program} in {root}")
        if "=" not in str(root):  # `env` would set a variable.
            words[program_position(command)] = str(root / program)
    return shlex.join(["env", f"--chdir={root}", "--", *words])


def refuse_fixed_program(root: Path, command: Sequence[str]) -> None:
    """Such as `$PWD/build/bench`, which would compare the user's build with itself."""
    program = Path(command[program_position(command)])
    real = Path(os.path.realpath(program.parent), program.name)
    is_interpreter = any(names_own_file(root, [word]) for word in command[1:2])
    if program.is_absolute() and real.is_relative_to(root) and not is_interpreter:
        raise InputError(
            f"both sides would run {program}; write ./{real.relative_to(root)}, "
            "as the command runs from each root"
        )


def names_own_file(root: Path, command: Sequence[str]) -> bool:
    """Whether a word, or a value in one, is a relative path that exists in this tree."""
    parts = (part for word in command for part in [word, *word.partition("=")[2].split(":")])
    return any(part and part[0] != "/" and os.path.lexists(root / part) for part in parts)
