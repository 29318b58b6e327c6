"""The executables of a job: from patterns to pairs of commands."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from nvbench_like.ab.request import Request, Side
from nvbench_like.errors import InputError
from nvbench_like.masking import mask_words, quote_command
from nvbench_like.programs.benchmark_command import BenchmarkCommand
from nvbench_like.programs.command import split_command
from nvbench_like.programs.flags import Flag, Flags
from nvbench_like.programs.harness import Harness
from nvbench_like.programs.patterns import (
    is_pattern,
    matching_files,
    pair_by_name,
    refuse_unexecutable,
)
from nvbench_like.repo.commands import from_root, own_program, program_position
from nvbench_like.results import Run, Status, on_disk

SIDES = False, True
"""Pairs of things are indexed by whether they are the candidate's."""


@dataclass
class Executable:
    """One side's command, and what has been learnt of it."""

    typed: Sequence[str]
    """Its words, without what makes it run in `root`."""
    root: Path | None
    variables: Sequence[str] = ()
    harness: Harness | None = None
    plan: Run | None = None
    """Its states: a listing, or else its first round."""
    startup_seconds: float = 0
    failure: tuple[Status, InputError] | None = None
    """Why it cannot run at all."""
    crashes: list[str] = field(default_factory=list)
    """The signal of each process that crashed after it had written its whole result."""

    def __post_init__(self) -> None:
        words = from_root(self.root, self.typed, self.variables) if self.root else self.typed
        self.command = BenchmarkCommand.parse(words, words[program_position(words)])

    @property
    def folder(self) -> Path:
        """Where it runs: under its root, or where its own `env --chdir` says."""
        wrapper = self.typed[: program_position(self.typed)]
        named = [word.partition("=")[2] for word in wrapper if word.startswith("--chdir=")]
        return Path(self.root or "", *named)

    def header(self, run: Run) -> Run:
        """A run of this command, as the user gave it, with its wrapper scripts and no states."""
        argv = self.command.argv
        program = next((word for word in run.meta.argv[:1] if word in argv), None)
        own = mask_words(argv[argv.index(program) :]) if program else run.meta.argv
        files = on_disk.command_files(self.typed, self.folder)
        meta = replace(run.meta, argv=own, record=on_disk.with_files(run.meta.record, files))
        return replace(run, meta=meta, benchmarks=[replace(b, states=()) for b in run.benchmarks])

    def words_besides_programs(self) -> list[str]:
        """Its flags and variables. Programs and scripts are compared by their content."""
        files = on_disk.command_files(self.typed, self.folder)
        words = (word for word in self.typed if not word.startswith("--chdir="))
        return [word for word in words if self.folder / word not in files]


@dataclass
class ExecutablePair:
    name: str
    """Empty if the job has only one plain command."""
    sides: tuple[Executable | None, Executable | None]
    device: int | None = None

    @property
    def present(self) -> dict[bool, Executable]:
        return {side: each for side, each in zip(SIDES, self.sides, strict=True) if each}

    @property
    def runnable(self) -> dict[bool, Executable]:
        """None if the candidate does not work, or if the budget ended before a side was asked."""
        if not all(each.harness or each.failure for each in self.present.values()):
            return {}
        working = {s: each for s, each in self.present.items() if each.harness and not each.failure}
        return working if True in working else {}

    @property
    def is_ours(self) -> bool:
        return all(each.harness and each.harness.is_ours for each in self.runnable.values())

    @property
    def has_like_commands(self) -> bool:
        old, new = self.sides
        return (
            bool(old and new)
            and len({str(e.words_besides_programs()) for e in (old, new) if e}) == 1
        )

    def flags(self, side: bool) -> Flags:
        """Those that every process of this side gets."""
        flags: dict[Flag, object] = {} if self.is_ours else {Flag.METHOD: "nvbench"}
        if self.device is not None and not self.present[side].command.has(Flag.DEVICE):
            flags[Flag.DEVICE] = self.device
        return flags


def pair_executables(request: Request) -> list[ExecutablePair]:
    old, new = request.baseline, request.candidate
    if len(old.commands) != len(new.commands) or not new.commands:
        raise InputError("both sides need the same number of commands, and at least one")
    commands = zip(old.commands, new.commands, strict=True)
    pairs = [pair for texts in commands for pair in _pairs(texts, (old, new), len(new.commands))]
    uses = Counter(pair.name for pair in pairs)
    for pair in pairs:
        pair.device = request.device
        if uses[pair.name] > 1:
            pair.name = quote_command([*pair.present.values()][-1].typed)
        names_device = any(each.command.has(Flag.DEVICE) for each in pair.present.values())
        if names_device and (request.device is not None or request.gpus or request.slurm):
            flag = "--slurm" if request.slurm else "--gpus" if request.gpus else "--device"
            raise InputError(f"{flag} is given, but a command chooses its own device; drop one")
    for name, count in Counter(pair.name for pair in pairs).items():
        if count > 1:
            raise InputError(f"`{name}` is given twice")
    return [pair for pair in pairs if not request.states or pair.name in request.states]


def _pairs(texts: Sequence[str], sides: Sequence[Side], commands: int) -> Iterator[ExecutablePair]:
    words = [split_command(text) for text in texts]
    programs = [each[program_position(each)] for each in words]
    roots = [side.root for side in sides]
    if not any(map(is_pattern, programs, (root or Path() for root in roots))):
        old, new = (
            Executable(each, side.root, side.variables) if _exists(each, side.root) else None
            for each, side in zip(words, sides, strict=True)
        )
        if not (old or new):
            raise InputError(f"neither {roots[0]} nor {roots[1]} has {programs[1]}")
        is_path = "/" in programs[1] and "python" not in Path(programs[1]).name
        name = Path(programs[1]).name if is_path else quote_command(words[1])
        yield ExecutablePair(name if commands > 1 else "", (old, new))
        return
    found = [_matching(each, side) for each, side in zip(words, sides, strict=True)]
    for program, root, own in zip(programs, roots, found, strict=True):
        refuse_unexecutable(program, root or Path(), found[1])
        if not own and (root is None or not any(found)):
            raise InputError(f"{program!r} matches no executable" + (f" in {root}" if root else ""))
    for name, both in pair_by_name(*found).items():
        yield ExecutablePair(name, both)


def _exists(words: Sequence[str], root: Path | None) -> bool:
    program = own_program(words)
    return not (root and program) or (root / program).exists()


def _matching(words: Sequence[str], side: Side) -> dict[str, Executable]:
    at = program_position(words)
    files = matching_files(words[at], side.root or Path(), only_programs=True)
    return {
        name: Executable([*words[:at], path, *words[at + 1 :]], side.root, side.variables)
        for name, path in files.items()
    }
