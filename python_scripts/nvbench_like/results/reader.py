"""Recognises a result file and hands it to the parser of its format."""

import json
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from nvbench_like.errors import AmbiguousResultsError, InputError
from nvbench_like.files import paused_collector, read_rest, reading
from nvbench_like.results import (
    csv_table,
    google_benchmark,
    markdown_table,
    nvbench,
    pytest_benchmark,
)
from nvbench_like.results.model import Run
from nvbench_like.results.streaming import read_document

_KINDS = [re.compile(rf"(?is)[^.].*\.{kind}(\.gz)?") for kind in ("json", "csv", "md")]
_START_OF_A_RESULT = re.compile(rb'\s*\{\s*"(meta|context|machine_info)"')
_START_OF_A_TABLE = re.compile(rb"Benchmark,Device,Device Name,|\s*# Devices\s+## \[")
_START_BYTES = 2**16
_ONE_RUN_SECONDS = 10
"""A run writes all of its formats within this time."""
_RESULT_WORDS = re.compile(
    r'(?i)"(meta|context|machine_info|benchmarks)"|device[ _]+name|\| *samples|# devices'
)
"""Every format has one of these near its start."""
_NOT_RESULTS = {
    r"(?m)\A\s*# Devices\s|^Run: +\[\d": "this run was cut off before it wrote its tables",
    r'\A"?file"?[,;\t]"?benchmark': "`show --csv` wrote this; give the file that it shows",
    r"(?m)\A\s*#+ (?s:.*?)^\|": "this Markdown is not a benchmark's own --md report; if `show` or "
    "`compare` wrote it, give the files that they read",
}


def read_run(path: Path | str) -> Run:
    """Reads one result file. Raises `InputError`, with the path and the cause, if it is not one."""
    path = Path(path)
    with paused_collector(), reading(path) as file:
        is_json = re.match(rb'\s*\{\s*"', file.read(4096))
        file.seek(0)
        if not is_json and (run := _read_table(read_rest(file, path), path)):
            return run.with_record()
        file.seek(0)
        return parse_run(read_document(file, path, nvbench.decode_states), path)


def is_result_file(path: Path) -> bool:
    """Whether `read_run` accepts it. A pipe is not read, and does not count."""
    if not path.is_file():
        return False
    try:
        with reading(path) as file:
            start = file.read(_START_BYTES)
        # An earlier export or trace can be large, and need not be read to tell.
        text = start.decode(json.detect_encoding(start), "replace")
        return bool(_RESULT_WORDS.search(text) and read_run(path))
    except InputError:
        return False


def _read_table(content: bytearray, path: Path) -> Run | None:
    text = content.decode(json.detect_encoding(content), "replace")
    if text.lstrip().startswith("{"):
        return None
    if start := csv_table.find_header(text):
        run = csv_table.parse(text, start, path)
    elif markdown_table.HEADER.search(text):
        run = markdown_table.parse(text, path)
    else:
        has_json = re.search(r'\{\s*"', text)  # The JSON parser then says what surrounds it.
        for pattern, cause in _NOT_RESULTS.items():
            if not has_json and re.search(pattern, text):
                raise InputError(f"{path}: {cause}")
        return None
    # NVBench writes a benchmark's text as it is, and a bad byte in a reason does no harm. In a
    # name it would keep a state from meeting its counterpart.
    if text.count("\ufffd") > content.count("\ufffd".encode()):
        for state in run.states():
            if "\ufffd" in state.benchmark + state.name:
                raise InputError(f"{path}: a name in this table is not in UTF-8; save it so")
    return run


def parse_run(document: object, path: Path) -> Run:
    """Like `read_run`, for JSON that is already parsed."""
    if not isinstance(document, dict) or "benchmarks" not in document:
        raise InputError(
            f"{path}: this JSON has no 'benchmarks', so it is not a result of nvbench_like, "
            "NVBench, Google Benchmark or pytest-benchmark"
        )
    if "meta" in document:
        return nvbench.parse(document, path)
    if "context" in document:
        return google_benchmark.parse(document, path).with_record()
    if "machine_info" in document:
        return pytest_benchmark.parse(document, path).with_record()
    if "devices" in document:
        raise InputError(
            f"{path}: this is NVBench's 2021 layout, without 'meta'; measure again with "
            "nvbench_like or an NVBench from 2022 or later"
        )
    raise InputError(
        f"{path}: this lists benchmarks but has neither 'meta' (nvbench_like, NVBench) nor "
        "'context' (Google Benchmark); write results with --json FILE"
    )


def result_files(path: Path) -> list[Path]:
    """The results directly in a folder, by name; anything else stands for itself.

    A run often writes several formats, so of the files with one stem only the fullest counts.
    If another was written later, the folder is refused.
    Beside a result, a CSV or Markdown file that is none, such as a README, is passed over.
    """
    try:
        if not path.is_dir():
            return [path]
        present = {file for file in path.iterdir() if not file.is_dir()}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    twins = ((file, gz) for file in present if (gz := file.with_name(f"{file.name}.gz")) in present)
    present -= {plain if _is_later(packed, plain) else packed for plain, packed in twins}
    files, *tables = ([file for file in present if kind.fullmatch(file.name)] for kind in _KINDS)
    for own in tables:
        fullest = {result_stem(file): file for file in files}
        for file in own:
            rival = fullest.get(result_stem(file))
            if (not rival or _is_later(file, rival)) and _is_run_table(file):
                if rival:
                    raise AmbiguousResultsError(
                        f"{file} was written after {rival.name}, so they may be of two runs; "
                        "remove the one that is out of date"
                    )
                files.append(file)
    # Where nothing is a result, reading the other files tells the user why.
    if found := next(filter(None, [files, *tables]), None):
        return sorted(found)
    raise InputError(f"{path}: this folder has no .json file, nor any .csv or .md")


def _is_later(file: Path, other: Path) -> bool:
    both_exist = file.exists() and other.exists()
    return both_exist and file.stat().st_mtime - other.stat().st_mtime > _ONE_RUN_SECONDS


def _is_run_table(path: Path) -> bool:
    """Whether a run wrote it. One that was cut off counts, so that reading it is refused."""
    if not path.is_file():
        return False
    with reading(path) as file:
        start = file.read(100)
    return bool(_START_OF_A_TABLE.match(start)) or is_result_file(path)


def read_subfolders(path: Path, excluded: Collection[Path] = ()) -> Iterator[Run]:
    """The results below a folder's own, but not in hidden folders or in `run`'s working folder.

    Nobody has named these files, so one that is no result is passed over.
    """
    left_out = {each.resolve() for each in excluded}
    for parent, names, _ in os.walk(path):
        names[:] = sorted(
            name
            for name in names
            if not (name.startswith(".") or Path(parent, name).resolve() in left_out)
            and not (name == "work" and _is_working_folder(Path(parent, name)))
        )
        for name in names:
            try:
                files = result_files(Path(parent, name))
            except AmbiguousResultsError:
                raise
            except InputError:
                continue
            yield from filter(None, map(_read_if_result, files))


def _is_working_folder(folder: Path) -> bool:
    return (folder / ".lock").exists() or any(folder.glob("*/recipe"))


def _read_if_result(path: Path) -> Run | None:
    try:
        return read_run(path)
    except InputError:
        with reading(path) as file:
            if _START_OF_A_RESULT.match(file.read(100)):
                raise
    return None


def result_stem(path: Path) -> str:
    """What the files of one executable's results share, in whatever format."""
    return Path(path.name.removesuffix(".gz")).stem
