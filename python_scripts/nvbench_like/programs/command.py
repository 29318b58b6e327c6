"""Runs a user's command, and says what went wrong if it fails."""

import os
import shlex
import signal
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.programs.child import Child

_KEPT_BYTES = 2**20
_QUOTED_LINES = 15
_FAULTS = ("SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGSEGV", "SIGSYS", "SIGTRAP")


class Finished(NamedTuple):
    argv: Sequence[str]
    code: int
    """Negative for a signal."""
    out: str
    err: str

    def failure(self, problem: str = "") -> InputError:
        """An error that quotes the command and its last words."""
        if not problem and self.code < 0:
            problem = f"was killed: {signal.strsignal(-self.code)}"
        lines = (self.err.strip() or self.out.strip()).splitlines()[-_QUOTED_LINES:]
        quote = "".join(f"\n  {line[:500]}" for line in lines)
        return InputError(f"`{shlex.join(self.argv)}` {problem or f'exited {self.code}'}{quote}")


def crash_signal(code: int) -> str | None:
    """The fault that an exit code stands for, whether Python, a shell or a supervisor gave it."""
    number = -code if code < 0 else code - 128
    return next((name for name in _FAULTS if signal.Signals[name] == number), None)


def split_command(command: str) -> list[str]:
    """Splits as a shell would, though none is run. The path of a file needs no quotes."""
    try:
        words = [command] if os.path.isfile(command) else shlex.split(command)  # noqa: PTH113
    except ValueError as error:
        raise InputError(f"cannot split the command {command!r}: {error}") from error
    if not words:
        raise InputError("a command is empty")
    if {"&&", "||", "|", ";", ">"} & set(words):
        raise InputError(f"{command!r} needs a shell, but none is run; put it in a script")
    return [os.path.expanduser(words[0]), *words[1:]]  # noqa: PTH111 - Path would drop "./"


def run_command(argv: Sequence[str], timeout: float | None = None) -> Finished:
    """Keeps the end of the output, and leaves no process. Raises `TimeoutError` at `timeout`."""
    # Files, unlike pipes, cost the measured process no reader and outlive no kill.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            child = Child(argv, out, err)
        except OSError as error:
            raise cannot_run(argv[0], error) from error
        try:
            code = child.wait(timeout)
        finally:
            child.end()
        if code is None:
            raise TimeoutError(f"`{shlex.join(argv)}` did not end in time")
        texts = []
        for file in (out, err):
            file.seek(max(file.seek(0, os.SEEK_END) - _KEPT_BYTES, 0))
            texts.append(file.read().decode(errors="replace"))
    return Finished(argv, code, *texts)


def cannot_run(program: str, error: OSError) -> InputError:
    return InputError(f"cannot run {program!r}: {error.strerror}{_hint(program)}")


def _hint(program: str) -> str:
    if "=" in program:
        return "; to set a variable, start the command with `env`"
    if "/" not in program and Path(program).is_file():
        return f"; write ./{program}"
    return ""
