"""The outcome of a comparison, which every output format draws. A change of 0.02 is 2% slower."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from nvbench_like.results import Run, State, StateKey, metric_label
from nvbench_like.verdict.explanation import Explanation

Verdict = Literal[
    "slower", "failed", "missing", "suspect", "unsure", "faster", "new", "skipped", "same"
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
"""Worst first."""

PASSED, FAILED, UNDECIDED = 0, 1, 3


class Measurement(NamedTuple):
    """A state as one file recorded it."""

    run: Run
    state: State


class Place(NamedTuple):
    """What a state must share with another to be compared with it."""

    file: str
    device: str
    """The model, because a device's index changes from one machine to the next."""
    key: StateKey
    ordinal: int
    """Tells apart the same state on several devices of one model."""


class Match(Struct):
    place: Place
    baseline: list[Measurement] = []
    candidate: list[Measurement] = []
    baseline_runs: list[int] = []
    candidate_runs: list[int] = []
    """Which of its side's runs each measurement is from."""
    baseline_key: StateKey | None = None
    """Where the baseline knows the state by another name."""
    renamed_by: list[str] = []

    def add(self, is_candidate: bool, suite_run: int, measurement: Measurement) -> None:
        (self.candidate if is_candidate else self.baseline).append(measurement)
        (self.candidate_runs if is_candidate else self.baseline_runs).append(suite_run)


class Revision(NamedTuple):
    commit: str
    subject: str
    is_edited: bool = False
    """With uncommitted edits."""


class Change(Struct, frozen=True):
    """How one time or counter of a state moved. What could not be worked out is None."""

    metric: str
    """The tag of a counter, or the tag prefix of a time."""
    verdict: Verdict
    estimate: Literal["typical", "mean", "median", "counter"]
    """What both sides' values are."""
    baseline: float | None = None
    candidate: float | None = None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    """`low` to `high` is the 95% interval of `change`."""
    resolution: float | None = None
    """The smallest slowdown that this evidence would have flagged 19 times in 20."""
    hint: str = "duration"
    """The unit of the values, as a summary's hint."""
    advice: str = ""
    """What to do next, if undecided; or how the verdict was reached, if unusually."""
    is_guard: bool = False
    """The mean of a time whose typical value has a milder verdict."""
    threshold: float = 0
    higher_is_better: bool = False
    """Then `change` is that of the value's inverse, so that more is still worse."""
    name: str = ""
    """A counter's column."""

    @property
    def label(self) -> str:
        is_named = self.is_guard or self.estimate == "median"
        return metric_label(self.metric) + f" {self.estimate}" * is_named


class Row(Struct, frozen=True):
    """One state on one device."""

    verdict: Verdict
    baseline: Sequence[Measurement]
    candidate: Sequence[Measurement]
    """One for each run of that side that has the state."""
    changes: Sequence[Change] = ()
    """The headline time first; empty unless both sides were measured."""
    note: str = ""
    fails: bool = False
    """Whether this row fails the job. A state that failed on both sides does not."""
    undecided: bool = False
    """Whether this row fails the job under `--strict`."""
    file: str = ""
    """The file's name, when folders are compared."""
    tail: float | None = None
    """The change of the 90th percentile of the headline time, where both sides have samples."""
    explanation: Explanation | None = None
    """Of a slower state on a GPU."""
    waiver: Literal["", "accepted", "report-only"] = ""
    """Why it does not fail, despite its verdict."""

    @property
    def state(self) -> State:
        """The state whose benchmark, name and axis values label this row."""
        return (self.candidate or self.baseline)[0].state

    @property
    def device(self) -> str:
        run, state = (self.candidate or self.baseline)[0]
        return run.device_name(state.device)

    @property
    def deciding(self) -> Change | None:
        """The first change with the row's verdict."""
        return next((change for change in self.changes if change.verdict == self.verdict), None)


class Shift(Struct, frozen=True):
    """The median change of one kind of time over the states of one device."""

    device: str
    kind: str
    """A label such as `cold`."""
    change: float
    states: int
    fails: bool = False
    """Too large to be the machine's drift, so it fails the job whatever the rows say."""


class Comparison(Struct, frozen=True):
    rows: Sequence[Row]
    """Worst first."""
    evidence: str
    """In words, such as `5 runs against 5`."""
    shifts: Sequence[Shift] = ()
    warnings: Sequence[str] = ()
    """Reasons to doubt the comparison as a whole, such as unlike cache modes."""
    notes: Sequence[str] = ()
    """Sentences on how far the evidence reaches and what to do next."""
    strict: bool = False
    is_in_doubt: bool = False
    """A warning says that the sides may have run the same code, so no pass is earned."""
    revisions: tuple[Revision, Revision] | None = None
    """Of the baseline and the candidate."""
    has_crashed: bool = False
    """A warning says that the candidate crashed outside its states, which fails the job."""
    sides: tuple[str, str] = "", ""
    """The files or commands of the baseline and the candidate, in words."""
    command: Sequence[str] = ()
    """What ran the candidate, where that is known better than its result records it."""
    threshold: float = 0
    has_rules: bool = False
    """Whether some states may have another threshold."""

    @property
    def cleared(self) -> tuple[int, int]:
        """How many states were shown to be no slower than is accepted, of those that could be."""
        due = [row for row in self.rows if row.undecided or row.verdict not in ("new", "skipped")]
        due = [row for row in due if row.waiver != "report-only"]
        cleared = sum(
            row.verdict in ("same", "faster") or bool(row.waiver and not row.undecided)
            for row in due
        )
        return 0 if self.is_in_doubt else cleared, len(due)

    @property
    def outcome(self) -> Literal["Passed", "Undecided", "Failed"]:
        if self.exit_code == FAILED:
            return "Failed"
        cleared, due = self.cleared
        return "Passed" if 0 < cleared == due else "Undecided"

    @property
    def counts(self) -> dict[Verdict, int]:
        """The number of states of each verdict that occurs, worst first."""
        counts = Counter(row.verdict for row in self.rows)
        return {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}

    @property
    def resolution(self) -> float | None:
        """The smallest slowdown that would have been flagged in the median state."""
        firsts = (row.changes[0].resolution for row in self.rows if row.changes)
        known = sorted(value for value in firsts if value is not None)
        return known[len(known) // 2] if known else None

    @property
    def exit_code(self) -> int:
        if self.has_crashed:
            return FAILED
        if any(row.fails for row in self.rows) or any(shift.fails for shift in self.shifts):
            return FAILED
        is_open = self.is_in_doubt or any(row.undecided for row in self.rows)
        return UNDECIDED if self.strict and is_open else PASSED
