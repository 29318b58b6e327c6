"""Recognises a result file and hands it to the parser of its format."""

from pathlib import Path

from nvbench_like.errors import InputError
from nvbench_like.files import paused_collector, read_json
from nvbench_like.results import google_benchmark, nvbench
from nvbench_like.results.model import Run


def read_run(path: Path | str) -> Run:
    """Reads one result file. Raises `InputError`, with the path and the cause, if it is not one."""
    with paused_collector():
        return parse_run(read_json(Path(path)), Path(path))


def parse_run(document: object, path: Path) -> Run:
    """Like `read_run`, for JSON that is already parsed."""
    if not isinstance(document, dict) or "benchmarks" not in document:
        raise InputError(
            f"{path}: this JSON has no 'benchmarks', so it is not a result of nvbench_like, "
            "NVBench or Google Benchmark"
        )
    if "meta" in document:
        return nvbench.parse(document, path)
    if "context" in document:
        return google_benchmark.parse(document, path)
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
    """The JSON files directly in a folder, by name; anything else stands for itself."""
    try:
        if not path.is_dir():
            return [path]
        files = sorted(filter(_is_json_file, path.iterdir()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not files:
        raise InputError(f"{path}: this folder has no .json file")
    return files


def _is_json_file(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not path.name.startswith(".") and not path.is_dir()
