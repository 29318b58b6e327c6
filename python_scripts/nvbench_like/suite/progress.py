"""How far the shards have come, read from their files and shown on standard error."""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

import msgspec
from msgspec import Struct

from nvbench_like.suite.shard import Outcome, Shard

_SECONDS_BETWEEN_LOG_LINES = 30


class _JournalLine(Struct):
    states: int | None = None
    """In the header."""
    job: int | None = None
    """In the line of a finished state."""


class StateCounter:
    """Counts a shard's finished states, reading each line of its journal once."""

    def __init__(self, shard: Shard) -> None:
        self.total: int | None = None
        """Known once the shard has started."""
        self._shard = shard
        self._offset = 0
        self._done = 0
        self._is_final = False

    def count(self) -> int:
        if self._is_final:
            return self._done
        with suppress(OSError), self._shard.journal.open("rb") as journal:
            journal.seek(self._offset)
            for text in journal:
                if text.endswith(b"\n"):
                    self._offset += len(text)
                    self._take_line(text)
        if self._shard.outcome() is Outcome.FINISHED:
            self._is_final = True
            self.total = self._done = len(self._shard.statuses() or ())
        return self._done

    def _take_line(self, text: bytes) -> None:
        with suppress(ValueError, msgspec.DecodeError):  # A damaged state runs again.
            line = msgspec.json.decode(text, type=_JournalLine)
            self._done += line.job is not None
            if line.states is not None:
                self.total = line.states


class Progress:
    """One line that is redrawn on a terminal, and repeated now and then in a log."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        from rich.console import Console
        from rich.live import Live

        self._counters = {shard: StateCounter(shard) for shard in shards}
        self._start = time.monotonic()
        self._logged = ""
        self._next_log = self._start
        console = Console(stderr=True, markup=False, highlight=False)
        self._live = Live(
            console=console, transient=True, auto_refresh=False, redirect_stdout=sys.stdout.isatty()
        )
        self._on_terminal = sys.stderr.isatty()

    def __enter__(self) -> "Progress":
        if self._on_terminal:
            self._live.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._live.stop()

    def states_done(self, shard: Shard) -> int:
        return self._counters[shard].count()

    def show(self, ended: int, activities: Iterable[str]) -> None:
        states = sum(counter.count() for counter in self._counters.values())
        totals = [counter.total for counter in self._counters.values()]
        total = f"{'at least ' if None in totals else ''}{sum(filter(None, totals))}"
        shards = [f"{ended} of {len(self._counters)} ended"]
        shards += [f"{count} {doing}" for doing, count in sorted(Counter(activities).items())]
        done = f"{states} of {total}" if any(totals) else "0"
        text = f"states done: {done}; shards: {', '.join(shards)}"
        now = time.monotonic()
        line = f"[{timedelta(seconds=round(now - self._start))}] {text}"
        if self._on_terminal:
            self._live.update(line, refresh=True)
        elif text != self._logged and now >= self._next_log:
            print(line, file=sys.stderr)
            self._logged, self._next_log = text, now + _SECONDS_BETWEEN_LOG_LINES
