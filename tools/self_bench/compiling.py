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

from .workshop import NVCC, ROOT, SUBJECTS, Row, Workshop, run

PEER_VERSION = "0.3.0"
RECORDED_LIBRARY_SECONDS = 90


class Subject(NamedTuple):
    what: str
    file: str
    repeats: int
    recorded_seconds: float
    """What NVBench 66212f1 took on a 2-core machine: the baseline where its wheel is not served."""
    largest_share: float


MINIMAL = Subject("a minimal benchmark", "minimal.cu", 15, 4.9, 2 / 3)
COMBINATIONS = Subject("6 x 6 x 6 type combinations", "type_combinations.cu", 1, 47, 1 / 6)


def _peer_headers() -> Path | None:
    """NVBench's include folder, from its wheel on PyPI. It is downloaded once, never installed."""
    folder = ROOT / ".cache" / f"cuda-bench-{PEER_VERSION}"
    if not any(folder.glob("*.whl")):
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        download += ["--only-binary=:all:", "--python-version=3.12", f"--dest={folder}"]
        download += ["--platform=manylinux_2_27_x86_64", f"cuda-bench=={PEER_VERSION}"]
        if subprocess.run([*download, "--disable-pip-version-check"], check=False).returncode != 0:
            print("warning: no cuda-bench wheel, so its recorded times stand in", file=sys.stderr)
            return None
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    version = subprocess.check_output([NVCC[0], "--version"], text=True)
    (major,) = re.findall(r"release (\d+)", version)
    return folder / f"cuda/bench/cu{major}/nvbench/include"


def _compile_row(shop: Workshop, subject: Subject) -> Row:
    command = [*NVCC, "-c", str(SUBJECTS / subject.file), "-o", str(shop.scratch / "subject.o")]
    headers = _peer_headers()
    turns = [
        (
            run([*command, *shop.include_flags]).cpu,
            run([*command, f"-I{headers}"]).cpu if headers else subject.recorded_seconds,
        )
        for _ in shop.repeats(subject.repeats)
    ]
    ours, theirs = (statistics.median(side) for side in zip(*turns, strict=True))
    return Row(
        f"Compiling {subject.what}",
        "host",
        f"{ours:.2f} CPU s ({ours / theirs:.3f} of it)",
        f"NVBench{f' {PEER_VERSION}' if headers else ', recorded,'} {theirs:.1f} CPU s",
        f"{subject.largest_share:.3f} of it at most",
        ours <= subject.largest_share * theirs,
    )


def minimal(shop: Workshop) -> Iterator[Row]:
    yield _compile_row(shop, MINIMAL)


def combinations(shop: Workshop) -> Iterator[Row]:
    yield _compile_row(shop, COMBINATIONS)


def library(shop: Workshop) -> Iterator[Row]:
    """A user's default build, from nothing."""
    folder = shop.scratch / "library"
    run(["cmake", "-S", ROOT, "-B", folder, "-GNinja"])
    seconds = run(["cmake", "--build", folder, "--parallel", "1"], {"CCACHE_DISABLE": "1"}).cpu
    yield Row(
        "Building the library",
        "host",
        f"{seconds:.0f} CPU s",
        f"NVBench, recorded, {RECORDED_LIBRARY_SECONDS} CPU s",
        "no more",
        seconds <= RECORDED_LIBRARY_SECONDS,
    )
