"""CPU time to compile a user's file, beside NVBench's headers, and to build the library."""

from __future__ import annotations

import re
import statistics
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .workshop import NVCC, ROOT, SUBJECTS, Row, Workshop, met_if, run

PEER_VERSION = "0.3.0"
LIBRARY_BUDGET = 22
"""In compilations of subjects/yardstick.cpp."""


class Subject(NamedTuple):
    what: str
    file: str
    repeats: int
    largest_share: float


MINIMAL = Subject("a minimal benchmark", "minimal.cu", 15, 0.70)
COMBINATIONS = Subject("6 x 6 x 6 type combinations", "type_combinations.cu", 1, 1 / 6)


def _peer_headers() -> Path | None:
    """NVBench's include folder, from its wheel on PyPI. It is downloaded once, never installed."""
    folder = ROOT / ".cache" / f"cuda-bench-{PEER_VERSION}"
    if not any(folder.glob("*.whl")):
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        download += ["--only-binary=:all:", "--python-version=3.12", f"--dest={folder}"]
        download += ["--platform=manylinux_2_27_x86_64", f"cuda-bench=={PEER_VERSION}"]
        if subprocess.run([*download, "--disable-pip-version-check"], check=False).returncode != 0:
            return None
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    version = subprocess.check_output([NVCC[0], "--version"], text=True)
    (major,) = re.findall(r"release (\d+)", version)
    return folder / f"cuda/bench/cu{major}/nvbench/include"


def _compile_row(shop: Workshop, subject: Subject) -> Row:
    command = [*NVCC, "-c", str(SUBJECTS / subject.file), "-o", str(shop.scratch / "subject.o")]
    what, target = f"Compiling {subject.what}", f"{subject.largest_share:.3f} of it at most"
    if (headers := _peer_headers()) is None:
        return Row(what, "host", "", "no `cuda-bench` wheel", target, "not measured")
    turns = [
        (run([*command, *shop.include_flags]).cpu, run([*command, f"-I{headers}"]).cpu)
        for _ in shop.repeats(subject.repeats)
    ]
    ours, theirs = (statistics.median(side) for side in zip(*turns, strict=True))
    return Row(
        what,
        "host",
        f"{ours:.2f} CPU s ({ours / theirs:.3f} of it)",
        f"NVBench {PEER_VERSION} {theirs:.1f} CPU s",
        target,
        met_if(ours <= subject.largest_share * theirs),
    )


def minimal(shop: Workshop) -> Iterator[Row]:
    yield _compile_row(shop, MINIMAL)


def combinations(shop: Workshop) -> Iterator[Row]:
    yield _compile_row(shop, COMBINATIONS)


def library(shop: Workshop) -> Iterator[Row]:
    """A user's default build, from nothing."""
    folder = shop.scratch / "library"
    run(["cmake", "-S", ROOT, "-B", folder, "-GNinja"])
    fixed = [*NVCC, "-c", str(SUBJECTS / "yardstick.cpp"), "-o", str(folder / "yardstick.o")]
    before = [run(fixed).cpu for _ in shop.repeats(3)]
    seconds = run(["cmake", "--build", folder, "--parallel", "1"], {"CCACHE_DISABLE": "1"}).cpu
    unit = statistics.median(before + [run(fixed).cpu for _ in shop.repeats(3)])
    yield Row(
        "Building the library",
        "host",
        f"{seconds:.0f} CPU s ({seconds / unit:.1f} times it)",
        f"a fixed file {unit:.2f} CPU s",
        f"{LIBRARY_BUDGET} times it at most",
        met_if(seconds <= LIBRARY_BUDGET * unit),
    )
