"""Joins the shards of one plan into the file that a single run would have written."""

import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from nvbench_like.errors import InputError
from nvbench_like.files import paused_collector, replacing
from nvbench_like.results import State, find_sidecar
from nvbench_like.results.sidecars import FOLDER_SUFFIXES, sidecar_summaries
from nvbench_like.suite.pieces import (
    Piece,
    Placed,
    Spool,
    check_one_model_per_device,
    check_one_plan,
    first_difference,
    place_states,
    read_piece,
    some_of,
)

_HOLE = "\0a state"
"""Stands in the document for each state's text. No name or argument can hold a NUL."""

Filenames = Mapping[str, str | None]
"""A state's new sidecars by tag. One that is gone is None: its name could now be another's."""


@dataclass(frozen=True)
class Merged:
    path: Path
    states: Sequence[State]
    warnings: Sequence[str]

    def __str__(self) -> str:
        statuses = Counter(state.status.replace("_", " ") for state in self.states)
        counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        return f"{self.path}: {counts or 'no states'}"


def merge_files(paths: Sequence[Path], out: Path) -> Merged:
    """Writes `out` and its sidecars, or raises `InputError` before it changes any file."""
    with paused_collector(), tempfile.TemporaryFile() as file:
        spool = Spool(file)
        pieces = [read_piece(path, spool) for path in paths]
        check_one_plan(pieces)
        states = place_states(pieces)
        document = {
            **pieces[0].document,
            "meta": _meta(pieces),
            "devices": _devices(pieces, states),
            "benchmarks": _benchmarks(pieces, states),
        }
        copies, names = _renumber_sidecars(states, Path(os.path.realpath(out)))
        texts = (_with_sidecars(spool.text(each.entry), names.get(id(each), {})) for each in states)
        _write(out, lambda file: _write_document(file, document, texts), copies)
    without_sidecar = [each for each in states if None in names.get(id(each), {}).values()]
    warnings = _differences(pieces)
    if without_sidecar:
        warnings.append(f"the sample files of {some_of(without_sidecar)} were not found")
    return Merged(out, [placed.state for placed in states], warnings)


def _meta(pieces: Sequence[Piece]) -> dict[str, Any]:
    meta = pieces[0].document["meta"]
    ours = {key: value for key, value in meta["nvbench_like"].items() if key != "shard"}
    if times := [piece.run.meta.time for piece in pieces if piece.run.meta.time]:
        ours["time"] = min(times)
    return {**meta, "argv": _without_shard(pieces[0].run.meta.argv), "nvbench_like": ours}


def _without_shard(argv: Sequence[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *argv], argv, strict=False)
        if "--shard" not in (before, word.partition("=")[0])
    ]


def _devices(pieces: Sequence[Piece], states: Sequence[Placed]) -> list[object] | None:
    listed = {n: device for piece in reversed(pieces) for n, device in piece.run.devices.items()}
    listed.update(check_one_model_per_device(states))
    return [listed[number].properties for number in sorted(listed)] or None


def _benchmarks(pieces: Sequence[Piece], states: Sequence[Placed]) -> list[object] | None:
    entries: list[list[object]] = [[] for _ in pieces[0].run.benchmarks]
    devices: list[set[int]] = [set() for _ in entries]
    for placed in states:
        entries[placed.benchmark].append(_HOLE)
        if placed.state.device is not None:
            devices[placed.benchmark].add(placed.state.device)
    merged: list[object] = []
    for position, benchmark in enumerate(pieces[0].document["benchmarks"] or ()):
        used = {"devices": sorted(devices[position])} if devices[position] else {}
        merged.append({**benchmark, **used, "states": entries[position] or None})
    return merged or None


def _differences(pieces: Sequence[Piece]) -> list[str]:
    """What the merged file can record only once, though it may differ from machine to machine."""
    aspects: list[Callable[[Piece], object]] = [
        lambda piece: f"driver {piece.run.meta.driver or 'none'}",
        lambda piece: f"the processor {piece.run.meta.cpu}",
        lambda piece: f"the labels {dict(sorted(piece.run.meta.labels.items()))}",
    ]
    differences = (first_difference(pieces, aspect) for aspect in aspects)
    return [f"{difference}; the first is recorded" for difference in differences if difference]


def _renumber_sidecars(
    states: Sequence[Placed], out: Path
) -> tuple[dict[Path, Path], dict[int, Filenames]]:
    """The source of each new sidecar beside `out`, and their names by the `id` of the state."""
    copies: dict[Path, Path] = {}
    names: dict[int, Filenames] = {}
    counts: Counter[str] = Counter()
    for placed in states:
        own: dict[str, str | None] = {}
        for summary in sidecar_summaries(placed.state):
            own[summary.tag], suffix = None, FOLDER_SUFFIXES[summary.hint]
            if source := find_sidecar(placed.piece.path, summary):
                own[summary.tag] = filename = f"{out.name}{suffix}/{counts[suffix]}.bin"
                counts[suffix] += 1
                copies[out.parent / filename] = source
        names[id(placed)] = own
    return copies, names


def _with_sidecars(text: bytes, names: Filenames) -> bytes:
    if not names:
        return text
    entry = json.loads(text)
    entry["summaries"] = [each for each in entry["summaries"] if names.get(each.get("tag"), True)]
    for summary in entry["summaries"]:
        for item in summary.get("data") or ():
            if summary.get("tag") in names and item.get("name") == "filename":
                item["value"] = names[summary["tag"]]
    return json.dumps(entry).encode()


def _write_document(file: IO[bytes], document: object, texts: Iterator[bytes]) -> None:
    """Indented as an executable's, which lets it be read a few states at a time."""
    first, *others = json.dumps(document, indent=2).split(json.dumps(_HOLE))
    file.write(first.encode())
    for text, after in zip(texts, others, strict=True):
        file.write(text + after.encode())
    file.write(b"\n")


def _write(out: Path, write: Callable[[IO[bytes]], None], copies: dict[Path, Path]) -> None:
    """Copies sidecars aside first, because `out` may be one of the inputs."""
    if not copies:
        with replacing(out) as file:
            write(file)
        return
    if out.exists() and not out.is_file():
        raise InputError(f"cannot write {out}: results with sample files need a regular file")
    try:
        for folder in {destination.parent for destination in copies}:
            folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".nvbench-like.") as aside:
            for number, source in enumerate(copies.values()):
                shutil.copyfile(source, Path(aside, str(number)))
            with replacing(out) as file:
                write(file)
            for number, destination in enumerate(copies):
                shutil.move(Path(aside, str(number)), destination)
    except OSError as error:
        raise InputError(f"cannot write the sample files of {out}: {error}") from error
