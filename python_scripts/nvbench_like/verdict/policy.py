"""What the user asks of a comparison."""

from collections.abc import Sequence

from msgspec import Struct

from nvbench_like.verdict.model import Revision
from nvbench_like.verdict.selection import Selection
from nvbench_like.verdict.thresholds import Thresholds


class Accept(Struct, frozen=True):
    pattern: str
    """`BENCHMARK[:STATE]`."""
    limit: float
    reason: str = ""
    is_trailer: bool = False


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
    revisions: tuple[Revision, Revision] | None = None
    warnings: Sequence[str] = ()
    is_in_doubt: bool = False
    """These three are what was known before measuring, and go into the `Comparison`."""

    @property
    def all_renames(self) -> list[str]:
        return [*self.renames, *self.thresholds.rename]

    @property
    def all_report_only(self) -> list[str]:
        return [*self.report_only, *self.thresholds.report_only]
