"""What the user asks of a comparison."""

from collections.abc import Sequence

from msgspec import Struct

from nvbench_like.results.selection import Selection
from nvbench_like.verdict.thresholds import Thresholds


class Accept(Struct, frozen=True):
    """A slowdown that was meant."""

    pattern: str
    """`[EXECUTABLE:]BENCHMARK[:STATE]`, or an executable alone."""
    limit: float
    reason: str = ""
    commit: str = ""
    """The one whose trailer it is, if any."""
    stored_from: int | None = None
    """The first run of a history that has that commit. A state timed since then has no waiver."""


class Policy(Struct, frozen=True):
    thresholds: Thresholds = Thresholds()
    selection: Selection = Selection()
    metrics: Sequence[str] = ()
    """Patterns for the times to compare; empty for all."""
    counters: Sequence[str] = ()
    """Tags or names of other summaries to compare, each perhaps with `:higher` or `:lower`."""
    baseline_devices: Sequence[int] = ()
    candidate_devices: Sequence[int] = ()
    """If given, only these devices count, and they are paired by position."""
    ignore_devices: bool = False
    allow_missing: bool = False
    strict: bool = False
    renames: Sequence[str] = ()
    report_only: Sequence[str] = ()
    """Both add to those of the thresholds file."""
    accepts: Sequence[Accept] = ()

    @property
    def all_renames(self) -> list[str]:
        return [*self.renames, *self.thresholds.rename]

    @property
    def all_report_only(self) -> list[str]:
        return [*self.report_only, *self.thresholds.report_only]
