"""What `compare` returns."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from nvbench_like.bench._report import Stored
from nvbench_like.bench._timing import Interval, formatted, printed

_CLEARLY_MORE = 1.1
"""A launch cost within this factor of another time decides no ranking."""


@dataclass(frozen=True)
class Speedup(Interval):
    """The baseline's time over a candidate's, and its 95% interval. Above 1 is faster."""

    def __str__(self) -> str:
        return formatted(self.typical, "speedup", self.low, self.high)


@dataclass(frozen=True, repr=False)
class Comparison:
    baseline: str
    """The baseline's name."""
    times: Mapping[str, Interval]
    """By name, the baseline's first. One that lost has none."""
    speedups: Mapping[str, Speedup]
    lost: Mapping[str, str]
    """Why, for each candidate that raised, was wrong or launched nothing."""
    warnings: tuple[str, ...]
    seed: int | None
    """The first seed that the input maker was given. None if outputs were not checked."""
    checked_rounds: int = 0
    """The least number of rounds in which an implementation that has a time was checked."""
    launch_costs: Mapping[str, Interval] = field(default_factory=dict)
    """By name, the time that the host spends in each function, unless they wait for the GPU."""
    _stored: Stored | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        rows = list(self._rows())
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return printed(self._verdicts(), table, self._notes())

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: Iterator[str] | tuple[str, ...]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        head, *rows = self._rows()
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        table = f"<table><thead><tr>{tagged('th', head)}</tr></thead><tbody>{body}</tbody></table>"
        return tagged("p", self._verdicts()) + table + tagged("p", self._notes())

    def _verdicts(self) -> Iterator[str]:
        """Losses come first, since pytest's summary shows only the first line."""
        yield from (f"{name} lost: {reason}" for name, reason in self.lost.items())
        for name, speedup in sorted(self.speedups.items(), key=lambda pair: -pair[1].typical):
            if speedup.low <= 1 <= speedup.high:
                yield f"{name} and {self.baseline} cannot be told apart"
            else:
                yield f"{name} is {formatted(speedup.typical, 'speedup')} than {self.baseline}"
            if speedup.high >= 1 and self._is_held_back(name, self.baseline):
                yield self._reversal(name, self.baseline)
            elif speedup.low <= 1 and self._is_held_back(self.baseline, name):
                yield self._reversal(self.baseline, name)

    def _is_held_back(self, name: str, other: str) -> bool:
        """Whether launching it surely takes longer than either running or launching the other."""
        if name not in self.launch_costs:
            return False
        rivals = self.times[name], self.times[other], self.launch_costs.get(other)
        slowest = max(each.high for each in rivals if each)
        return self.launch_costs[name].low > _CLEARLY_MORE * slowest

    def _reversal(self, name: str, other: str) -> str:
        cost = formatted(self.launch_costs[name].typical, "duration")
        return (
            f"But {name} is slower than {other} in a loop: its launch costs the host {cost}, "
            "which is more than its time on the GPU"
        )

    def _rows(self) -> Iterator[tuple[str, ...]]:
        yield "", "Time", "Speed-up"
        for name, time in self.times.items():
            yield name, str(time), str(self.speedups.get(name, ""))
        for name in self.lost:
            yield name, "lost", ""

    def _notes(self) -> Iterator[str]:
        if self.seed is None:
            yield "Outputs were not checked against the baseline's; pass inputs= for that."
        else:
            count = f"{self.checked_rounds:,} iterations"
            yield f"Checked against {self.baseline} in {count} (seed={self.seed})."
        yield from (f"warning: {text}" for text in self.warnings)
