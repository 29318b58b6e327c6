"""A benchmark executable under `--serve`, which measures the states that it is asked for."""

import json
import math
import signal
import socket
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

from nvbench_like.errors import InputError
from nvbench_like.programs.children import Children
from nvbench_like.programs.command import Finished
from nvbench_like.results import Status

Document = dict[str, Any]
"""In the result format, for `results.parse_run`."""

_POLL_SECONDS = 0.05
_SECONDS_TO_EXIT = 5
_LOG_TAIL_BYTES = 4000
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class NoResult(Exception):
    """A request was refused, or took the process down."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Server:
    """`patience`, in seconds, is for what the executable's own `--deadline` does not cover."""

    def __init__(self, argv: Sequence[str], children: Children, patience: float | None) -> None:
        self.argv, self._children = argv, children
        self._line: tuple[socket.socket, BinaryIO] | None = None
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nvbench-like-")))
            self._log = folder / "log"
            self._listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            self._listener.bind(str(folder / "socket"))
            self._listener.listen()
            self._listener.settimeout(_POLL_SECONDS)
            with self._log.open("wb") as log:
                self._child = children.start([*argv, "--serve", str(folder / "socket")], log)
            stack.callback(self._child.end)
            stack.callback(self._hang_up)
            self.greeting = self._accept(patience)
            """The selected benchmarks and their axes, with no states."""
            self._resources = stack.pop_all()

    def request(self, words: Sequence[str], patience: float | None = None) -> Document:
        """`words` are flags, as on a command line. Raises `NoResult`."""
        for _ in range(2):  # After a sticky CUDA error, the first may go to a worker that has left.
            assert self._line
            with suppress(ConnectionError):
                self._line[0].sendall(json.dumps(words).encode() + b"\n")
            if reply := self._read(patience):
                return _unless_error(reply)
            if "error" in (first := self._accept(patience)):
                self._read(patience)
                _unless_error(first)
        raise NoResult("crashed", "its worker left twice without an answer")

    def close(self) -> None:
        with self._resources:
            self._hang_up()
            self._listener.close()
            self._child.wait(_SECONDS_TO_EXIT)

    def _hang_up(self) -> None:
        for end in self._line or ():
            end.close()

    def _accept(self, patience: float | None) -> Document:
        """The first message of the next worker."""
        end = time.monotonic() + (patience or math.inf)
        while (code := self._child.process.poll()) is None:
            if time.monotonic() > end:
                raise self._overdue(patience)
            with suppress(TimeoutError):
                connection = self._listener.accept()[0]
                self._hang_up()
                self._line = connection, connection.makefile("rb")
                if message := self._read(patience):
                    return message
        self._children.check()
        words = self._log.read_bytes()[-_LOG_TAIL_BYTES:].decode(errors="replace")
        failure = Finished(self.argv, code, "", words).failure()
        if -code in _INTERRUPTS or code - 128 in _INTERRUPTS:
            raise InputError(f"{failure}\nIt was stopped from outside")
        raise NoResult("crashed", str(failure))

    def _read(self, patience: float | None) -> Document | None:
        """None if the worker has left."""
        assert self._line
        self._line[0].settimeout(patience)
        try:
            line = self._line[1].readline()
        except ConnectionError:
            return None
        except TimeoutError as error:
            raise self._overdue(patience) from error
        self._children.check()
        return json.loads(line.decode(errors="replace")) if line.endswith(b"\n") else None

    def _overdue(self, patience: float | None) -> NoResult:
        self._child.end()
        return NoResult("timed_out", f"no answer in {patience:.0f} s")


def _unless_error(message: Document) -> Document:
    if "error" in message:
        raise NoResult(message.get("status", "failed"), message["error"])
    return message
