"""The raw samples that `--jsonbin` writes beside a result file, read on demand."""

import os
import struct
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from nvbench_like.files import read_bytes
from nvbench_like.results.model import Run, State, Summary
from nvbench_like.results.summaries import Summaries

FOLDER_SUFFIXES = {"file/sample_times": "-bin", "file/sample_freqs": "-freqs-bin"}
_SAMPLE_BYTES = 4


def read_samples(run: Run, state: State) -> Sequence[float]:
    """The headline time's samples in order: all from a sidecar, or else those in the JSON."""
    return _read(run, state, "file/sample_times") or state.samples


def read_clocks(run: Run, state: State) -> Sequence[float]:
    """The SM clock of each sample in hertz; empty without a sidecar."""
    return _read(run, state, "file/sample_freqs")


def sidecar_summaries(state: State) -> list[Summary]:
    """Those that name a sidecar."""
    summaries = state.summaries
    tags = summaries.file_tags if isinstance(summaries, Summaries) else ()
    return [summary for tag in tags if (summary := summaries[tag]).hint in FOLDER_SUFFIXES]


def find_sidecar(result_path: Path, summary: Summary) -> Path | None:
    """The file that a summary names, if it is in the result's folder and has the recorded size.

    Older files give a path from a working directory that may be gone, so only its end counts.
    """
    filename, count = summary.data.get("filename"), summary.data.get("size")
    if summary.hint not in FOLDER_SUFFIXES or not isinstance(filename, str):
        return None
    if not isinstance(count, int):
        return None
    recorded = PureWindowsPath(filename)  # Splits at both kinds of slash.
    result = Path(os.path.realpath(result_path))
    for folder in (result.name + FOLDER_SUFFIXES[summary.hint], recorded.parent.name):
        try:
            file = Path(os.path.realpath(result.parent / folder / recorded.name))
            is_inside = file.is_relative_to(result.parent) and file.is_file()
            if is_inside and file.stat().st_size == count * _SAMPLE_BYTES:
                return file
        except (OSError, ValueError):
            continue
    return None


def _read(run: Run, state: State, hint: str) -> Sequence[float]:
    for summary in sidecar_summaries(state):
        if summary.hint == hint and (file := find_sidecar(run.path, summary)):
            content = read_bytes(file)
            return struct.unpack_from(f"<{len(content) // _SAMPLE_BYTES}f", content)
    return ()
