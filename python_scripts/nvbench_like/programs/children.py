"""The programs that several threads have started, which can be ended all at once."""

import threading
from collections.abc import Sequence
from typing import IO

from nvbench_like.programs.child import Child
from nvbench_like.programs.command import cannot_run


class Stopped(Exception):
    """The children were ended on purpose, so what became of one says nothing about it."""


class Children:
    def __init__(self) -> None:
        self._children: list[Child] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def start(self, argv: Sequence[str], log: IO[bytes]) -> Child:
        with self._lock:
            self.check()
            try:
                child = Child(argv, log)
            except OSError as error:
                raise cannot_run(argv[0], error) from error
            self._children = [child, *(each for each in self._children if not each.has_ended)]
            return child

    def check(self) -> None:
        if self._is_closed:
            raise Stopped

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for child in self._children:
            child.end()
