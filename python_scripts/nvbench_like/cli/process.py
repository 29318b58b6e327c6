"""What every command sets up in its process: signals, threads and the spelling of its output."""

import codecs
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SPELLINGS = {"±": "+-", "µ": "u", "\N{MULTIPLICATION SIGN}": "x", "…": "...", "·": "-", "✕": "x"}
_SPELLINGS |= {"▲": "^", "▼": "v", "◆": "!", "→": "->"}


def spell_in_any_locale() -> None:
    """As an escape, ±0.01% would be `\\xb10.01%`, which reads as 10.01%."""
    codecs.register_error(__name__, _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=__name__)


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    return _SPELLINGS.get(letter) or letter.encode("unicode_escape").decode(), error.start + 1


def limit_threads() -> None:
    """OpenBLAS reserves memory for each core, and under a limit it tries again for ever.

    This leaves `os.environ` alone, which is what the user's programs are started with.
    """
    os.putenv("OPENBLAS_NUM_THREADS", "1")


@contextmanager
def stop_signals() -> Iterator[list[int]]:
    """Makes SIGTERM and SIGHUP unwind as Ctrl-C does, and lists those that came."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # `timeout` sends two, and the second must not end the clean-up.
            raise KeyboardInterrupt

    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) is signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield received
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
