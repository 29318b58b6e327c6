"""Each evaluation and winner, on disk as soon as it is known, so that a stopped run resumes."""

import json
import os
import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from nvbench_like.errors import InputError
from nvbench_like.files import convert, read_bytes, write_bytes
from nvbench_like.tune.model import FORMAT, Evaluation, Key, Winner, key
from nvbench_like.tune.search import seed_or_random


class _Header(Struct):
    format: int
    seed: int
    recipe: dict[str, Any]


class _Line(Struct, omit_defaults=True):
    evaluation: Evaluation | None = None
    """Replaces an earlier one of its configuration."""
    winner: Winner | None = None


class Journal:
    """May be added to from several threads."""

    def __init__(
        self, folder: Path, recipe: Mapping[str, object], seed: int | None, fresh: bool
    ) -> None:
        """`recipe` is what must stay the same, by the words that name a change of it."""
        self.folder, self._path = folder, folder / "journal"
        self.evaluations: dict[Key, Evaluation] = {}
        self.winners: dict[Key, Winner] = {}
        """By group; those that no later configuration has put in doubt."""
        self._lock = threading.Lock()
        header = _Header(FORMAT, seed_or_random(seed), json.loads(json.dumps(recipe)))
        earlier = self._read() if self._path.exists() and not fresh else None
        if earlier and self._continues(earlier, header, seed):
            self.seed = earlier.seed
            return
        if folder.exists():
            if not self._path.exists() and any(folder.iterdir()):
                raise InputError(f"{folder} has files of something else; use another --out")
            shutil.rmtree(folder)
        self.seed, self.evaluations, self.winners = header.seed, {}, {}
        write_bytes(self._path, json.dumps(msgspec.to_builtins(header)).encode() + b"\n")

    def add(self, entry: Evaluation | Winner) -> None:
        line = _Line(entry) if isinstance(entry, Evaluation) else _Line(winner=entry)
        with self._lock, self._path.open("a") as file:
            # The break comes first, so that this line is whole even after one that a kill tore.
            file.write("\n" + json.dumps(msgspec.to_builtins(line)))
            file.flush()
            os.fsync(file.fileno())
            self._take(line)

    def _take(self, line: _Line) -> None:
        if line.evaluation:
            if key(line.evaluation.configuration) not in self.evaluations:
                self.winners.clear()
            self.evaluations[key(line.evaluation.configuration)] = line.evaluation
        if line.winner:
            self.winners[key(line.winner.per)] = line.winner

    def _read(self) -> _Header:
        first, *lines = read_bytes(self._path).split(b"\n")
        try:
            header = convert(json.loads(first), _Header, self._path)
        except ValueError as error:
            raise InputError(f"{self._path} is damaged; --fresh discards it") from error
        if header.format > FORMAT:
            raise InputError(f"{self._path}: written in a newer format; upgrade nvbench-like")
        for line in lines:
            with suppress(ValueError, msgspec.ValidationError):  # What is damaged is done again.
                self._take(msgspec.convert(json.loads(line), _Line))
        return header

    def _continues(self, earlier: _Header, wanted: _Header, seed: int | None) -> bool:
        changes = [name for name, part in wanted.recipe.items() if earlier.recipe.get(name) != part]
        changes += ["another --seed"] * (seed not in (None, earlier.seed))
        # Where nothing worked, the cause may have been mended since.
        if not any(r.seconds for each in self.evaluations.values() for r in each.readings):
            return False
        if changes and not self.winners:
            raise InputError(
                f"{self.folder} holds an unfinished search with {changes[0]}; "
                "--fresh discards it, and another --out keeps it"
            )
        return not changes
