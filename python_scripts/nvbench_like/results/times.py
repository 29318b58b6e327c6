"""Derives a state's times from its summaries, for files that do not list them."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache

from nvbench_like.results.metrics import LABELS, parse_metric
from nvbench_like.results.model import Summary, Time

_PARTS = ("mean", "typical", "typical/low", "typical/high", "stdev/relative", "min")


def times_of(tags: tuple[str, ...], summary_at: Callable[[int], Summary]) -> dict[str, Time]:
    """By metric, with the headline first. A tag that comes again is from a later `exec`."""
    times = {}
    for metric, (repeat, places) in _places(tags).items():
        mean, typical, low, high, noise, fastest, count = [
            None if place is None else summary_at(place).number for place in places
        ]
        whole = int(count) if count is not None and math.isfinite(count) else None
        times[metric] = Time(mean, typical, low, high, noise, whole, fastest, repeat)
    return times


@lru_cache
def _places(tags: tuple[str, ...]) -> Mapping[str, tuple[int, list[int | None]]]:
    """The states of a benchmark mostly have the same tags, so this is worked out once."""
    seen: Counter[str] = Counter()
    where = {}
    for place, tag in enumerate(tags):
        where[tag, seen[tag]] = place
        seen[tag] += 1
    found = dict.fromkeys(
        (repeat, parts)
        for tag, repeat in where
        if tag.endswith(("/mean", "/typical"))
        and tag.startswith("nv/")
        and (parts := parse_metric(prefix := tag.rpartition("/")[0]))
        and parts.prefix == prefix
    )
    rank = {prefix: position for position, prefix in enumerate(LABELS)}
    places = {}
    for repeat, parts in sorted(found, key=lambda f: (f[0], rank.get(f[1].prefix, len(rank)))):
        own = [f"{parts.prefix}/{part}" for part in _PARTS]
        own.append(parts.whole.partition("/time/")[0] + "/sample_size")
        metric = f"{parts.prefix}#{repeat + 1}" if repeat else parts.prefix
        places[metric] = repeat, [where.get((tag, repeat)) for tag in own]
    return places
