"""The stored series, and what they are called."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_WAYS = ("method", "cache", "timer", "graph", "estimate", "repeat")


class Series(NamedTuple):
    """One time of one state, always measured the same way."""

    id: int
    device: str
    executable: str
    benchmark: str
    state: str
    metric: str
    method: str
    cache: str
    timer: str
    graph: int
    estimate: str
    repeat: int

    @property
    def title(self) -> str:
        """The benchmark's name, after its executable's if another uses that name too."""
        return f"{self.executable}: {self.benchmark}" if self.executable else self.benchmark


def stored_series(db: sqlite3.Connection) -> dict[int, Series]:
    query = f"SELECT {', '.join(Series._fields)} FROM series"
    return {row[0]: Series(*row) for row in db.execute(query)}


def variants_of(series: Iterable[Series]) -> dict[int, str]:
    """By id, what tells a series from others of its name, such as `cache=warm`; mostly nothing."""
    by_name = defaultdict(list)
    for each in series:
        by_name[each.title, each.state, each.metric].append(each)
    variants: dict[int, str] = {}
    for alike in by_name.values():
        labels = [""] * len(alike)
        for way in _WAYS:
            longer = [f"{a} {way}={getattr(b, way)}" for a, b in zip(labels, alike, strict=True)]
            if len(set(longer)) > len(set(labels)):
                labels = longer
        variants |= {each.id: label.strip() for each, label in zip(alike, labels, strict=True)}
    return variants
