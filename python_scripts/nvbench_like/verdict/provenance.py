"""What is known of a comparison besides its measurements and what the user asked."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from nvbench_like.verdict.note import Note


class Revision(NamedTuple):
    commit: str
    subject: str
    is_edited: bool = False
    """With uncommitted edits."""


class Coverage(Struct, frozen=True):
    """How much of a suite a budget reached."""

    states: int
    measured: int
    combinations: int
    combinations_measured: int
    """Of a benchmark's type axes."""
    is_enough: bool
    """Whether the sample may pass."""
    touched: int = 0
    touched_measured: int = 0
    """The states whose device code changed."""
    seconds_for_all: float | None = None
    """The budget that would have reached every state."""


class ExecutableCost(NamedTuple):
    """Seconds in the processes of one executable, over both sides and all rounds."""

    file: str
    startup: float
    setup: float
    measuring: float
    setups: int
    """How often a state was set up."""

    @property
    def total(self) -> float:
        return self.startup + self.setup + self.measuring


class StoredShard(Struct, frozen=True):
    """What `merge` needs of one share of a job. `ab/shard_files.py` writes and reads it."""

    index: int
    count: int
    fingerprint: str
    """Of the states of all shares."""
    version: str
    evidence: str


class Provenance(Struct, frozen=True):
    sides: tuple[str | Note, str | Note] = "", ""
    """The commands of the baseline and the candidate, or a note of their files."""
    revisions: tuple[Revision, Revision] | None = None
    untracked: str = ""
    """A digest of the untracked sources that the candidate was built with."""
    command: Sequence[str] = ()
    """What ran the candidate, where that is known better than its result records it."""
    warnings: Sequence[Note] = ()
    same_code: Note | None = None
    """Why both sides may have run the same code. Then nothing is cleared."""
    crashed: bool = False
    """Whether the candidate crashed outside its states. One of the warnings says how."""

    runs: tuple[int, int] = 0, 0
    """How many each side has, if they were made apart."""
    has_profile: bool = False
    lacks_fork: bool = False
    """Whether any of a history's runs may be the one that the candidate came from."""

    rounds: int = 0
    """How many were played, if the sides ran in turn."""
    seconds: float = 0
    cut_short: Literal["", "budget", "interrupt"] = ""
    coverage: Coverage | None = None
    costs: Sequence[ExecutableCost] = ()
    """The costliest first."""
    noise: Note | None = None
    """`Profile.summary` of the rounds, if both commands have the same flags and variables."""

    @property
    def is_interleaved(self) -> bool:
        return self.rounds > 0

    def warning(self, *notes: Note) -> "Provenance":
        """With more warnings."""
        return replace(self, warnings=[*self.warnings, *notes])
