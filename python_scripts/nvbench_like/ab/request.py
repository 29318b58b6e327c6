"""What `run_job` is asked, and what it tells its caller along the way."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from nvbench_like.results import RunRecord
from nvbench_like.verdict import Comparison, Note, Profile


class Side(Struct, frozen=True):
    commands: Sequence[str] = ()
    """Each pairs with the other side's command in the same place. A program may be a pattern."""
    root: Path | None = None
    """The folder in which they run. A program that it lacks is missing or new, not an error."""
    variables: Sequence[str] = ()
    """NAME=VALUE, for those that would lead to the user's tree and not to `root`."""


class Slurm(Struct, frozen=True):
    tasks: int
    options: Sequence[str] = ()
    """For sbatch."""


class Request(Struct, frozen=True):
    baseline: Side = Side()
    candidate: Side = Side()
    device: int | None = None
    budget: float | None = None
    seed: int | None = None
    states: Mapping[str, Sequence[str]] = {}
    """The ids of the states to compare, by `Row.file`. Empty stands for all."""
    wants_profile: bool = False
    explains: bool = False
    """Whether slower states get a traced run a side."""
    gpus: str | None = None
    """As `--gpus` takes them, on this machine."""
    slurm: Slurm | None = None
    shard: tuple[int, int] | None = None
    """Which share of the matched states to judge, from 1, and of how many."""
    changed_names: Sequence[str] | None = None
    """Of the sources in which the sides differ, without their folders, if those are known."""


class SideRun(NamedTuple):
    argv: Sequence[str]
    root: Path
    """The folder in which it ran."""
    record: RunRecord
    """With the command's wrapper scripts among its files."""


class FirstRound(NamedTuple):
    name: str
    """Of the executable. Empty if the job has only one plain command."""
    baseline: SideRun
    candidate: SideRun
    started: float = math.inf
    """When the job began, as `time.time` gives it."""


Check = Callable[[FirstRound], Note | None]
"""Called for each round that loads new files. A note of code that the sides share ends the job."""


class JobProgress(NamedTuple):
    step: Literal["listing", "measuring"]
    done: int
    total: int
    """Executables while listing. Afterwards states; one is done when it needs no more rounds."""
    executable: str = ""
    round: int = 0
    running: int = 0
    """The states of the round that begins."""


class JobOutcome(NamedTuple):
    comparison: Comparison
    profile: Profile | None
    """The noise from process to process, if it was asked for and a state ran twice."""
    interrupted: bool
