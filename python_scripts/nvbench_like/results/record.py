"""The record of what a run measured, and the one comparison of two such records.

Whoever reuses, joins or compares results asks `compare_records`. `results.on_disk` checks a
record against the files that are there now.
"""

import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

Role = Literal["executable", "linked", "late", "added"]
Kind = Literal[
    "file",
    "system_file",
    "gpu",
    "driver",
    "toolkit",
    "compiler",
    "cpu",
    "method",
    "build_type",
    "version",
    "option",
    "setting",
    "label",
]

_PLAIN_FACTS: tuple[Kind, ...] = (
    "driver",
    "toolkit",
    "compiler",
    "cpu",
    "method",
    "build_type",
    "version",
)
_VARY_IN_A_CLUSTER = ("driver", "cpu")
_NOUNS = {"gpu": "GPU", "cpu": "processor", "build_type": "build type"}


class LoadedFile(Struct, frozen=True):
    """A file of code that a run used."""

    path: str
    """Absolute, as the process opened it: links are not resolved."""
    size: int = 0
    hash: str = ""
    """XXH64 of the content. Empty for the C runtime and NVIDIA's libraries, which are large and
    which their name and size identify."""
    role: Role = "linked"
    """`linked`: loaded or imported before the first state. `late`: while some state ran, or
    compiled by the process itself, so another shard may lack it. `added`: by one of our commands,
    such as a wrapper script."""
    system: bool = False
    """Of the operating system, the driver or the toolkit, and not the user's."""
    searched: bool | UnsetType = UNSET
    """Set for a late file that lies where a search by its name alone leads."""

    @property
    def name(self) -> str:
        return PurePath(self.path).name

    @property
    def content(self) -> str:
        """Equal for equal files."""
        return self.hash or f"{self.size} bytes"


class Gpu(Struct, frozen=True):
    name: str
    sms: int = 0
    """Tells slices of one GPU apart. 0 if it was not recorded."""

    def __str__(self) -> str:
        return f"{self.name} ({self.sms} SMs)" if self.sms else self.name


class RunRecord(Struct, frozen=True):
    """What produced a result. What its tool did not record is empty, and never differs."""

    files: Sequence[LoadedFile] = ()
    build: str = ""
    """A hash of the executable, by which releases that list no files told builds apart."""
    gpus: Sequence[Gpu] = ()
    """The models that the benchmarks were to run on, by device id; just one if all are alike."""
    driver: str = ""
    toolkit: str = ""
    compiler: str = ""
    cpu: str = ""
    method: str = ""
    build_type: str = ""
    tool: str = ""
    version: str = ""
    """Of the tool."""
    options: Mapping[str, Mapping[str, str]] = {}
    settings: Mapping[str, Mapping[str, str]] = {}
    """Like `options`, by benchmark and then by name."""
    labels: Mapping[str, str] = {}

    @property
    def lists_loaded_files(self) -> bool:
        return any(file.role == "linked" for file in self.files)


class RecordDifference(NamedTuple):
    kind: Kind
    name: str
    """The path of a file (the second record's, if it has one), or the name of an option, a setting
    or a label. Empty for the other kinds."""
    before: str | None
    after: str | None
    """The two values; for a file, its `content`. None where that record has no such entry."""
    is_conflict: bool = True
    """Whether it keeps two runs from being parts of one result. What varies between the machines
    of a cluster does not, nor does a file that only the states of one run loaded."""
    benchmarks: tuple[str, ...] = ()
    """Those whose option or setting it is."""

    def __str__(self) -> str:
        """For an error about stored work, which is the first record."""
        if self.kind not in ("file", "system_file"):
            before, after = ("absent" if v is None else repr(v) for v in (self.before, self.after))
            subject = f"{_NOUNS.get(self.kind, self.kind)} {self.name}".strip()
            return f"the {subject} was {before}, and is now {after}"
        if self.before is None or self.after is None:
            return f"{self.name} is {'now' if self.before is None else 'no longer'} used"
        return f"{self.name or 'the executable'} has changed"


class RecordComparison(NamedTuple):
    differences: Sequence[RecordDifference]
    """Files come first. Stored work may stand in for new work only if there is none."""
    is_same_build: bool | None
    """Whether all of the user's code is the same. None if a record does not list it."""

    @property
    def conflicts(self) -> list[RecordDifference]:
        return [each for each in self.differences if each.is_conflict]


def compare_records(before: RunRecord, after: RunRecord) -> RecordComparison:
    """Everything that both record, and that differs. Files count by content, wherever they lie."""
    files = list(_file_differences(before, after))
    conditions = list(_condition_differences(before, after))
    differences = [
        *files,
        *(each for each in conditions if each.kind != "label"),
        *_benchmark_differences("option", before.options, after.options),
        *_benchmark_differences("setting", before.settings, after.settings),
        *(each for each in conditions if each.kind == "label"),
    ]
    if any(each.kind == "file" for each in files):
        return RecordComparison(differences, False)
    is_known = before.lists_loaded_files and after.lists_loaded_files
    return RecordComparison(differences, True if is_known else None)


def conditions_of(record: RunRecord) -> dict[tuple[Kind, str], str]:
    """Its machine, toolchain and labels, by the `kind` and `name` of a difference in each.

    The values are for naming and sorting runs. Only `compare_records` says whether two differ.
    """
    facts: dict[Kind, str] = {"gpu": ", ".join(map(str, record.gpus))}
    facts |= {kind: getattr(record, kind) for kind in _PLAIN_FACTS}
    conditions = {(kind, ""): value for kind, value in facts.items() if value}
    return conditions | {("label", name): value for name, value in record.labels.items()}


def secret_tag(value: str) -> str:
    """Four hex digits, which tell two credentials apart and are too few to confirm a guess."""
    return f"{zlib.crc32(value.encode(errors='backslashreplace')) & 0xFFFF:04x}"


def _file_differences(before: RunRecord, after: RunRecord) -> Iterator[RecordDifference]:
    old, new = before.files, after.files
    if not (before.lists_loaded_files and after.lists_loaded_files):
        is_older_release = not (before.lists_loaded_files or after.lists_loaded_files)
        if is_older_release and before.build and after.build and before.build != after.build:
            yield RecordDifference("file", "", before.build, after.build)
        if not (old and new):
            return
        old, new = ([each for each in side if each.role == "added"] for side in (old, new))

    # The driver and the toolkit load some of their libraries only on demand.
    shared = {each.name for each in old} & {each.name for each in new}
    old, new = (
        [each for each in side if each.name in shared or not (each.system and each.role == "late")]
        for side in (old, new)
    )
    unpaired: defaultdict[str, list[LoadedFile]] = defaultdict(list)
    for file in _without_equals(old, new):
        unpaired[_pairing_name(file)].append(file)
    for file in _without_equals(new, old):
        if not (namesakes := unpaired[_pairing_name(file)]):
            yield _file_difference(None, file, file.role != "late")
            continue
        in_place = [each for each in namesakes if _places(each, before) & _places(file, after)]
        partner = (in_place or namesakes)[0]
        namesakes.remove(partner)
        are_late = partner.role == file.role == "late"
        yield _file_difference(
            partner, file, bool(in_place) or not are_late or _is_one_library(partner, file)
        )
    for namesakes in unpaired.values():
        yield from (_file_difference(file, None, file.role != "late") for file in namesakes)


def _is_one_library(old: LoadedFile, new: LoadedFile) -> bool:
    """Whether one name led to both. Other namesakes may be what two states compiled or chose."""
    if old.searched is True and new.searched is True:
        return True
    return old.path.endswith(".py") and old.path.split("/")[-2:] == new.path.split("/")[-2:]


def _pairing_name(file: LoadedFile) -> str:
    """Files pair by name, but any two executables pair: builds are often named `old` and `new`."""
    return "" if file.role == "executable" else file.name


def _without_equals(files: Sequence[LoadedFile], others: Sequence[LoadedFile]) -> list[LoadedFile]:
    """The files that are left once each of `others` has cancelled one with the same content."""

    def identity(file: LoadedFile) -> tuple[str, str]:
        return "" if file.role == "added" else _pairing_name(file), file.content

    equals = Counter(map(identity, others))
    left = []
    for file in files:
        equals[identity(file)] -= 1
        if equals[identity(file)] < 0:
            left.append(file)
    return left


def _places(file: LoadedFile, record: RunRecord) -> set[str]:
    """Its absolute path, and its path from the executable, which a copy of the build keeps."""
    executables = (each.path for each in record.files if each.role == "executable")
    return {file.path, *(os.path.relpath(file.path, start) for start in executables)}


def _file_difference(
    old: LoadedFile | None, new: LoadedFile | None, is_conflict: bool
) -> RecordDifference:
    present = [file for file in (new, old) if file]
    is_system = all(file.system for file in present)
    return RecordDifference(
        "system_file" if is_system else "file",
        present[0].path,
        old.content if old else None,
        new.content if new else None,
        is_conflict and not is_system,
    )


def _condition_differences(before: RunRecord, after: RunRecord) -> Iterator[RecordDifference]:
    """A label that one record lacks is a difference. Any other fact that it lacks is unknown."""
    if not all(gpu.sms for gpu in (*before.gpus, *after.gpus)):
        before, after = (replace(r, gpus=[Gpu(g.name) for g in r.gpus]) for r in (before, after))
    if before.tool != after.tool:
        before = replace(before, version="")  # The versions of two tools do not compare.
    old, new = conditions_of(before), conditions_of(after)
    for kind, name in old | new:
        was, now = old.get((kind, name)), new.get((kind, name))
        if was != now and (kind == "label" or (was and now)):
            yield RecordDifference(kind, name, was, now, kind not in _VARY_IN_A_CLUSTER)


def _benchmark_differences(
    kind: Kind, before: Mapping[str, Mapping[str, str]], after: Mapping[str, Mapping[str, str]]
) -> Iterator[RecordDifference]:
    """One for each change of a value, however many benchmarks share it."""
    changes: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for benchmark, values in after.items():
        for name, old in before.get(benchmark, {}).items():
            if values.get(name, old) != old:
                changes[name, old, values[name]].append(benchmark)
    for (name, old, new), benchmarks in changes.items():
        yield RecordDifference(kind, name, old, new, True, tuple(benchmarks))
