"""Runs a user's command, and says what went wrong if it fails."""

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError

_KEPT_BYTES = 2**20
_QUOTED_LINES = 15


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
    """Keeps the end of the output. Kills the process and raises `TimeoutError` at `timeout`."""
    # Files, unlike pipes, cost the measured process no reader and outlive no kill.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            code = subprocess.call(
                argv, stdin=subprocess.DEVNULL, stdout=out, stderr=err, timeout=timeout
            )
        except subprocess.TimeoutExpired as error:
            raise TimeoutError(f"`{shlex.join(argv)}` did not end in time") from error
        except OSError as error:
            raise InputError(f"cannot run {argv[0]!r}: {error.strerror}{_hint(argv[0])}") from error
        texts = []
        for file in (out, err):
            file.seek(max(file.seek(0, os.SEEK_END) - _KEPT_BYTES, 0))
            texts.append(file.read().decode(errors="replace"))
    return Finished(argv, code, *texts)


def _hint(program: str) -> str:
    if "=" in program:
        return "; to set a variable, start the command with `env`"
    if "/" not in program and Path(program).is_file():
        return f"; write ./{program}"
    return ""
