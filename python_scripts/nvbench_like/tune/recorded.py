"""Spaces that another tuner has measured: Kernel Tuner's cache files, and T4 results."""

import json
import math
import re
import statistics
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, field

from nvbench_like.errors import InputError
from nvbench_like.files import convert, parse_json, read_rest, reading
from nvbench_like.tune.model import Evaluation, Reading, Setting, Status

_SIGNATURE = re.compile(rb'"tune_params_keys"|"cache"\s*:\s*\{|"results"\s*:\s*\[')
_SECONDS = {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
_SECONDS["miliseconds"] = 1e-3  # As older versions of Kernel Tuner spell it.
_FAILURES: Mapping[str, Status] = {
    "InvalidConfig": "skipped",
    "CompilationFailedConfig": "build_failed",
    "compile": "build_failed",
    "timeout": "timed_out",
}


class Recording(NamedTuple):
    values: Mapping[str, Sequence[Setting]]
    """By parameter, in the file's order."""
    evaluations: Sequence[Evaluation]


class _Cache(Struct):
    tune_params_keys: list[str]
    tune_params: dict[str, list[Any]]
    cache: dict[str, dict[str, Any]]


class _Measurement(Struct):
    name: str
    value: Any = None


class _Result(Struct):
    configuration: dict[str, Any]
    invalidity: str
    times: dict[str, Any] = {}
    measurements: list[_Measurement] = []


class _Metadata(Struct):
    timeunit: str = "milliseconds"


class _T4(Struct):
    results: list[_Result]
    metadata: _Metadata = field(default_factory=_Metadata)


def may_be_recording(path: Path) -> bool:
    """By its start. A pipe may, since a look would use it up."""
    if not path.is_file():
        return True
    with reading(path) as file:
        return bool(_SIGNATURE.search(file.read(2**16).replace(b"\0", b"")))


def read_document(path: Path) -> Any:
    """JSON, gzipped or not. A cache whose tuner was stopped lacks its last two braces."""
    with reading(path) as file:
        content = read_rest(file, path)
    try:
        return parse_json(content, path)
    except InputError:
        with suppress(InputError):
            if "cache" in (document := parse_json(content.rstrip(b", \t\r\n") + b"}}", path)):
                return document
        raise


def parse_recording(document: object, path: Path) -> Recording | None:
    """None for JSON of any other kind."""
    if not isinstance(document, dict) or not document.keys() & {"cache", "results"}:
        return None
    if "cache" in document:
        declared, evaluations = _from_cache(convert(document, _Cache, path))
    else:
        declared, evaluations = {}, _from_t4(convert(document, _T4, path), path)
    names = dict.fromkeys([*declared, *(name for e in evaluations for name in e.configuration)])
    if not (evaluations and names):
        raise InputError(f"{path}: it holds no configuration")
    for number, evaluation in enumerate(evaluations, 1):
        for name in names.keys() - evaluation.configuration.keys():
            raise InputError(f"{path}: entry {number} has no value for {name!r}")
    values = {
        name: [*declared.get(name, ()), *(each.configuration[name] for each in evaluations)]
        for name in names
    }
    return Recording(values, evaluations)


def _from_cache(cache: _Cache) -> tuple[dict[str, list[Setting]], list[Evaluation]]:
    names, evaluations = cache.tune_params_keys, []
    for entry in cache.cache.values():
        time = entry.get("__error__") or entry.get("time")
        found = _reading(time, entry.get("times"), _SECONDS["milliseconds"])
        configuration = {name: _setting(entry[name]) for name in names if name in entry}
        evaluations.append(Evaluation(configuration, found.status, [found]))
    return {n: list(map(_setting, cache.tune_params.get(n, ()))) for n in names}, evaluations


def _from_t4(file: _T4, path: Path) -> list[Evaluation]:
    if (unit := _SECONDS.get(file.metadata.timeunit)) is None:
        raise InputError(f"{path}: the time unit {file.metadata.timeunit!r} is unknown")
    evaluations = []
    for result in file.results:
        if result.invalidity != "constraints":
            samples = _numbers(result.times.get("runtimes"))
            mean = statistics.fmean(samples) if samples else None
            time = next((each.value for each in result.measurements if each.name == "time"), mean)
            is_correct = result.invalidity == "correct"
            found = _reading(time if is_correct else result.invalidity, samples, unit)
            configuration = {name: _setting(v) for name, v in result.configuration.items()}
            evaluations.append(Evaluation(configuration, found.status, [found]))
    return evaluations


def _reading(time: Any, samples: object, unit: float) -> Reading:
    """`time` may be the word for a failure."""
    if not _numbers([time]):
        reason = time if isinstance(time, str) else "it has no time above zero"
        return Reading({}, _FAILURES.get(reason, "failed"), reason=reason)
    error, numbers = None, _numbers(samples)
    if (count := len(numbers)) > 1:
        mean = statistics.fmean(numbers)
        error = math.dist(numbers, [mean] * count) / math.sqrt(count * (count - 1)) / mean
    return Reading({}, "ok", time * unit, error)


def _numbers(samples: object) -> list[float]:
    """Those that can be times. Early versions of Kernel Tuner wrote 1e20 for a failure."""
    listed = samples if isinstance(samples, list) else []
    return [each for each in listed if type(each) in (int, float) and 1e-20 < each < 1e20]


def _setting(value: object) -> Setting:
    is_plain = isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else json.dumps(value)  # type: ignore[return-value]
