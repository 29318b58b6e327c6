"""Result files as pieces of one plan, and the checks that they fit together."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Any

import msgspec
from msgspec import Meta, Struct

from nvbench_like.errors import InputError
from nvbench_like.files import convert, reading
from nvbench_like.results import Device, Run, State, parse_run
from nvbench_like.results.nvbench import decode_states
from nvbench_like.results.streaming import read_document

MAX_SHARDS = 1_000_000
_NAMED = 5
"""How many states or shards a message names before it counts the rest."""


class _Plan(Struct):
    fingerprint: str
    states: Annotated[int, Meta(ge=0)]


class _Shard(Struct):
    index: Annotated[int, Meta(ge=1)]
    count: Annotated[int, Meta(ge=1, le=MAX_SHARDS)]


class _Origin(Struct):
    build: str
    plan: _Plan
    shard: _Shard | None = None


class Spool:
    """Keeps the text of each state in a file, so that a merge needs little memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._places: dict[int, tuple[int, int]] = {}

    def decode(self, text: bytes) -> list[State]:
        states = decode_states(text)
        for state, raw in zip(
            states, msgspec.json.decode(text, type=list[msgspec.Raw]), strict=True
        ):
            self._places[id(state)] = self._file.tell(), self._file.write(raw)
        self._file.flush()
        return states

    def text(self, entry: object) -> bytes:
        """The JSON of a state in a document."""
        if not isinstance(entry, State):
            return json.dumps(entry).encode()
        offset, size = self._places[id(entry)]
        return os.pread(self._file.fileno(), size, offset)


@dataclass(frozen=True)
class Piece:
    path: Path
    document: dict[str, Any]
    run: Run
    origin: _Origin

    def entries(self) -> Iterator[tuple[int, State, object]]:
        """Each state with its benchmark's position and its entry in the document."""
        benchmarks = zip(self.run.benchmarks, self.document["benchmarks"] or (), strict=True)
        for position, (benchmark, raw) in enumerate(benchmarks):
            for state, entry in zip(benchmark.states, raw["states"] or (), strict=True):
                yield position, state, entry


@dataclass(frozen=True)
class Placed:
    """A state of the plan, and where its result is."""

    piece: Piece
    benchmark: int
    state: State
    entry: object

    def __str__(self) -> str:
        return f"{self.state.benchmark} [{self.state.name}]"


def read_piece(path: Path, spool: Spool) -> Piece:
    with reading(path) as file:
        document = read_document(file, path, spool.decode)
    run = parse_run(document, path)
    if run.meta.tool != "nvbench_like":
        raise InputError(
            f"{path}: not written by nvbench_like, so it does not say which share of a plan it is"
        )
    return Piece(path, document, run, convert(document["meta"]["nvbench_like"], _Origin, path))


def check_one_plan(pieces: Sequence[Piece]) -> None:
    """Refuses pieces of different builds or plans."""
    aspects: list[tuple[str, Callable[[Piece], object]]] = [
        ("mixed builds", lambda piece: f"build {piece.origin.build}"),
        ("mixed methods", lambda piece: f"--method {piece.run.meta.method}"),
        ("mixed plans", lambda piece: f"the benchmarks {[b.name for b in piece.run.benchmarks]}"),
        (
            "mixed plans (run every shard with the same arguments and number of GPUs)",
            lambda piece: (
                f"plan {piece.origin.plan.fingerprint} of {piece.origin.plan.states} states"
            ),
        ),
    ]
    for fault, aspect in aspects:
        if difference := first_difference(pieces, aspect):
            raise InputError(f"{fault}: {difference}")


def first_difference(pieces: Sequence[Piece], aspect: Callable[[Piece], object]) -> str | None:
    """Names two pieces that disagree on `aspect`, if there are any."""
    first, expected = pieces[0], aspect(pieces[0])
    for piece in pieces[1:]:
        if aspect(piece) != expected:
            return f"{first.path} has {expected}, but {piece.path} has {aspect(piece)}"
    return None


def place_states(pieces: Sequence[Piece]) -> list[Placed]:
    """The plan's states in order. Refuses overlaps and gaps; a `not_run` state is no result."""
    total = pieces[0].origin.plan.states
    found: dict[int, Placed] = {}
    not_run: dict[int, Placed] = {}
    for piece in pieces:
        overlap = []
        for position, state, entry in piece.entries():
            placed = Placed(piece, position, state, entry)
            if state.index is None or not 0 <= state.index < total:
                raise InputError(f"{piece.path}: {placed} has no index in a plan of {total} states")
            if state.status == "not_run":
                not_run[state.index] = placed
            elif found.setdefault(state.index, placed) is not placed:
                overlap.append(found[state.index])
        if overlap:
            raise InputError(_overlap(overlap, piece))
    if len(found) < total:
        unfinished = [placed for index, placed in not_run.items() if index not in found]
        gap = f"gap: {total - len(found)} of {total} states have no result"
        raise InputError("; ".join([gap, *_missing_shards(pieces), *_unfinished(unfinished)]))
    return [found[index] for index in range(total)]


def check_one_model_per_device(states: Sequence[Placed]) -> Mapping[int, Device]:
    """The devices that ran states, by id. Refuses an id that stands for two models."""
    users: dict[int, tuple[Piece, Device]] = {}
    for placed in states:
        number = placed.state.device
        if number is None or (device := placed.piece.run.devices.get(number)) is None:
            continue
        first, expected = users.setdefault(number, (placed.piece, device))
        if device is not expected and gpu_model(device.properties) != gpu_model(
            expected.properties
        ):
            raise InputError(
                f"mixed GPUs: device {number} is {gpu_model(expected.properties)} in "
                f"{first.path}, but {gpu_model(device.properties)} in {placed.piece.path}"
            )
    return {number: device for number, (_, device) in users.items()}


def gpu_model(entry: Mapping[str, object]) -> str:
    """What identical GPUs share. The SM count tells slices of one GPU apart."""
    name = str(entry.get("name", "unknown GPU"))
    return f"{name} ({entry['number_of_sms']} SMs)" if "number_of_sms" in entry else name


def some_of(items: Sequence[object]) -> str:
    named = ", ".join(str(item) for item in items[:_NAMED])
    return named if len(items) <= _NAMED else f"{named} and {len(items) - _NAMED} more"


def _overlap(earlier: Sequence[Placed], piece: Piece) -> str:
    other = earlier[0].piece
    shared = [placed for placed in earlier if placed.piece is other]
    return f"overlap: {other.path} and {piece.path} both have {some_of(shared)}"


def _missing_shards(pieces: Sequence[Piece]) -> list[str]:
    shards = [piece.origin.shard for piece in pieces if piece.origin.shard]
    if len({shard.count for shard in shards}) != 1:
        given = [f"{shard.index}/{shard.count}" for shard in shards]
        return [f"the shards have different counts: {some_of(given)}"] if given else []
    count, present = shards[0].count, {shard.index for shard in shards}
    missing = [f"{index}/{count}" for index in range(1, count + 1) if index not in present]
    return [f"no file has shard {some_of(missing)}"] if missing else []


def _unfinished(states: Sequence[Placed]) -> list[str]:
    if not states:
        return []
    files = list(dict.fromkeys(placed.piece.path for placed in states))
    return [f"{some_of(files)} stopped before {some_of(states)} (finish with --resume)"]
