"""What the columns of NVBench's tables mean, in CSV and Markdown alike, with our additions."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.results import model
from nvbench_like.results.grouping import benchmarks_of
from nvbench_like.results.metrics import BATCH, BUSY, COLD, HOST, SPAN, SUSTAINED, parse_metric
from nvbench_like.results.model import Status, Summary, Value
from nvbench_like.results.summaries import times_of
from nvbench_like.results.tags import ROUNDED, SPEEDUP

_TAGS = {
    # header: the tag, for the row's group of tags and its main time; the hint
    "CPU Time": ("{group}/time/cpu/mean", "duration"),
    "GPU Time": (f"{COLD}/mean", "duration"),
    "Batch GPU": (f"{BATCH}/mean", "duration"),
    "Elem/s": ("{group}/bw/item_rate", "item_rate"),
    "GlobalMem BW": ("{group}/bw/global/bytes_per_second", "byte_rate"),
    "BWUtil": ("{group}/bw/global/utilization", "percentage"),
    "BWPeak": ("{group}/bw/global/utilization", "percentage"),
    "Typical": ("{main}/typical", "duration"),
    "Median": ("{main}/median", "duration"),
    "Batch Typical": (f"{BATCH}/typical", "duration"),
    "Span": (f"{SPAN}/typical", "duration"),
    "Busy": (f"{BUSY}/typical", "duration"),
    "Traced": ("nv/trace/sample_size", "sample_size"),
    "Sustained": (f"{SUSTAINED}/mean", "duration"),
    "Peak Memory": ("nv/memory/peak", "bytes"),
    "Speed-up": (SPEEDUP, "ratio"),
}
TIME_HEADERS = {"CPU Time", "GPU Time", "Batch GPU", "Span"}
OWN_HEADERS = {*_TAGS, "Samples", "Noise"}
_COUNTED = {"CPU Time": "{group}", "GPU Time": "nv/cold", "Batch GPU": "nv/batch"}
_POWER = re.compile(r"2\^(\d{1,2})")
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,18})")
_SEPARATED = re.compile(r"-?\d+([,.'\s]\d+)+([eE][+-]?\d+)?%?")
_FLOAT = re.compile(r"-?(0|[1-9]\d*)(\.\d*[1-9])?(e[+-]\d+)?")


class ReadCell(NamedTuple):
    header: str
    """Without a unit. The ends of the interval of `X` are `X Low` and `X High`."""
    value: Value
    hint: str = ""


class ReadRow(NamedTuple):
    line: int
    benchmark: str
    device: int | None
    axes: Mapping[str, str]
    """As a state's name spells them."""
    cells: Sequence[ReadCell] = ()
    """The filled ones, in order."""
    status: Status = "ok"
    reason: str = ""
    warnings: Sequence[str] = ()


def run_of(path: Path, rows: Sequence[ReadRow], devices: Mapping[int, str]) -> model.Run:
    """Tables have no types: an axis is of numbers if all its values are spelt as numbers are."""
    texts: dict[tuple[str, str], set[str]] = {}
    for row in rows:
        for name, text in row.axes.items():
            texts.setdefault((row.benchmark, name), set()).add(text)
    values = {key: _values(each) for key, each in texts.items()}
    states = [
        _state(path, row, {n: values[row.benchmark, n][text] for n, text in row.axes.items()})
        for row in rows
    ]
    powers = {key for key, each in texts.items() if all(map(_POWER.fullmatch, each))}
    is_ours = any(time.typical is not None for state in states for time in state.times.values())
    return model.Run(
        path,
        model.Meta("nvbench_like", is_table=True)
        if is_ours
        else model.Meta("nvbench", method="nvbench", is_table=True),
        {number: model.Device(number, name) for number, name in devices.items()},
        benchmarks_of(states, powers),
    )


def count_axes(known: Sequence[Sequence[str]], columns: Sequence[Sequence[str]]) -> int:
    """How many of `columns`, each with its header first, are axes where a table does not say.

    They are those that tell the rows apart, beside the `known` ones, and any constant ones next.
    """

    def distinct(count: int) -> int:
        return len(set(zip(*known, *columns[:count], strict=True)))

    count = next(n for n in range(len(columns) + 1) if distinct(n) == distinct(len(columns)))
    for header, *cells in columns[count:]:
        is_figure = re.search(r"(_per_second|/s)$", header) or re.search(r"\.\d{7}", cells[0])
        is_copy = any(
            cells[0] == each[1].rpartition(" ")[2] for each in (*known[1:], *columns[:count])
        )
        if len(set(cells)) > 1 or is_figure or (is_copy and len(cells[0]) > 3):
            break
        count += 1
    return count


def _values(texts: set[str]) -> dict[str, Value]:
    if all(map(_POWER.fullmatch, texts)):
        return {text: 1 << int(text[2:]) for text in texts}
    numbers = {text: text.removesuffix(".0") for text in texts}  # As pandas saves integers.
    if len(set(numbers.values())) < len(texts) or not all(map(_FLOAT.fullmatch, numbers.values())):
        return {text: text for text in texts}
    kind = int if all(map(_INTEGER.fullmatch, numbers.values())) else float
    return {text: kind(number) for text, number in numbers.items()}


def _check(cell: ReadCell, where: str) -> None:
    """What `1,024` or a count of `1.024` means depends on the spreadsheet's language."""
    header, value, hint = cell
    if isinstance(value, str):
        is_separated = bool((hint or header in OWN_HEADERS) and _SEPARATED.fullmatch(value))
    else:
        is_separated = header == "Samples" and value % 1 > 0
    if is_separated:
        raise InputError(
            f"{where}: {header} is {value}; "
            "save numbers with a decimal point and no thousands separator"
        )
    if header in TIME_HEADERS and isinstance(value, str):
        raise InputError(f"{where}: {header} is no time: {value!r}")


def _state(path: Path, row: ReadRow, values: Mapping[str, Value]) -> model.State:
    for cell in row.cells:
        _check(cell, f"{path}: line {row.line}")
    on_host = TIME_HEADERS & {cell.header for cell in row.cells} == {"CPU Time"}
    listed = list(_summaries(row.cells, on_host))
    summaries: dict[str, Summary] = {}
    for summary in listed:
        summaries.setdefault(summary.tag, summary)
    times = times_of(tuple(summary.tag for summary in listed), listed.__getitem__)
    device = None if on_host else row.device
    words = {"Device": device} if device is not None else {}
    return model.State(
        benchmark=row.benchmark,
        name=" ".join(f"{name}={text}" for name, text in (*words.items(), *row.axes.items())),
        device=device,
        axis_values=values,
        status=row.status,
        reason=row.reason,
        times={_named(metric, summaries): time for metric, time in times.items()},
        summaries=summaries,
        warnings=[model.StateWarning(kind, "", kind.replace("_", " ")) for kind in row.warnings],
    )


def _named(metric: str, summaries: Mapping[str, Summary]) -> str:
    """A candidate's column looks like a phase's, but a speed-up goes with it."""
    parts = parse_metric(metric)
    if not (parts and parts.phase and f"{parts.phase} speed-up" in summaries):
        return metric
    return f"{parts.whole}{metric.removeprefix(parts.prefix)}@{parts.phase}"


def _summaries(cells: Sequence[ReadCell], on_host: bool) -> Iterator[Summary]:
    places = (
        {"group": "nv/cpu_only", "main": HOST} if on_host else {"group": "nv/cold", "main": COLD}
    )
    # We and pandas number a header that comes again.
    headers = [
        "",
        *(re.sub(r"( #|(?<=Noise)\.|(?<=Samples)\.)\d+$", "", cell.header) for cell in cells),
        "",
    ]
    tags: dict[str, str] = {}
    for cell, before, header, after in zip(cells, headers, headers[1:], headers[2:], strict=False):
        tag, hint = _TAGS.get(header, ("", cell.hint))
        tag, (of, _, end) = tag.format_map(places), header.rpartition(" ")
        is_end = end in ("Low", "High") and of in tags
        if is_end:
            tag = f"{tags[of]}/{end.lower()}"
        elif header == "Noise" and before in _COUNTED:
            tag, hint = tags[before].removesuffix("mean") + "stdev/relative", "percentage"
        elif header == "Samples" or (header, before) == ("Batch", "Batch GPU"):
            group = _COUNTED.get(after if header == "Samples" else before, "nv/cupti")
            tag, hint = f"{group.format_map(places)}/sample_size", "sample_size"
        elif not tag and hint == "duration" and after == f"{header} Low":
            tag = f"nv/phase/{header}/time/{'cpu' if on_host else 'gpu'}/typical"
        tags[header] = tag = tag or header
        data = {ROUNDED: 1} if "/bw/" in tag and _is_short(cell.value) else {}
        yield Summary(tag, header, cell.value, hint, "", is_end, data)


def _is_short(value: Value) -> bool:
    return not isinstance(value, str) and math.isclose(value, float(f"{value:.7g}"), rel_tol=1e-13)
