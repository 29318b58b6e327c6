"""What the rows share: compiling the subjects, timing a command and a row of the table."""

from __future__ import annotations

import os
import resource
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SUBJECTS = Path(__file__).parent / "subjects"
NVCC = (os.environ.get("CUDACXX", "nvcc"), "-std=c++17", "-O3")

Command = Sequence[str | Path]
Result = Literal["met", "missed", "unresolved", "not measured"]


class Row(NamedTuple):
    what: str
    where: str
    """`host`, or `fake` for a figure that depends on the fake runtime."""
    ours: str
    peer: str
    target: str
    result: Result


def met_if(holds: bool) -> Result:
    return "met" if holds else "missed"


class Cost(NamedTuple):
    wall: float
    cpu: float


def run(command: Command, environment: Mapping[str, str] | None = None) -> Cost:
    """Seconds that a command took, its children included. Raises if it fails."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    began = time.monotonic()
    subprocess.run(
        command,
        env={**os.environ, **(environment or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=True,
    )
    wall = time.monotonic() - began
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


@dataclass
class Workshop:
    build: Path
    """Configured with the tests, and built as far as scripts/self-bench builds it."""
    scratch: Path
    is_quick: bool

    def repeats(self, count: int) -> range:
        return range(1 if self.is_quick else count)

    @property
    def include_flags(self) -> list[str]:
        headers = ROOT / "nvbench_like"
        return [f"-I{d}" for d in (headers / "include", headers / "compat", self.build / "include")]

    def program(self, subject: str, *flags: str | Path) -> Path:
        program = self.scratch / Path(subject).stem
        if not program.exists():
            run([*NVCC, "-cudart=none", SUBJECTS / subject, "-o", program, *flags])
        return program

    def program_on_fake(self, subject: str, *flags: str) -> Path:
        folders = [self.build / "tests", self.build / "tests/fake_cuda"]
        return self.program(
            subject,
            *flags,
            *self.include_flags,
            *(flag for d in folders for flag in (f"-L{d}", f"-Xlinker=-rpath={d}")),
            *("-lnvbench_main_on_fake", "-lnvbench_on_fake", "-lfake_cuda"),
        )
