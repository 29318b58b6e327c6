"""Charts as PNG or SVG files, from the templates that the page uses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import vl_convert

from nvbench_like.errors import InputError
from nvbench_like.files import write_bytes, write_text
from nvbench_like.limits import address_limit
from nvbench_like.pages import charts
from nvbench_like.pages.changes import changes_of
from nvbench_like.pages.charts import Spec
from nvbench_like.pages.groups import Group, groups_of_comparison, groups_of_runs
from nvbench_like.pages.model import Point, Sweep
from nvbench_like.pages.speedups import speedup_picture
from nvbench_like.pages.sweep import measured_figures, sweep_of
from nvbench_like.pages.themes import theme
from nvbench_like.results import Run
from nvbench_like.text.phrases import printable
from nvbench_like.verdict.model import Comparison

MAX_CHARTS = 24
MAX_CHANGES = 100
_SIZE = {"width": 680, "height": 340}
_RENDERER_GIB = 70
"""Its JavaScript engine reserves over 64 GiB of addresses, and aborts the process without them."""


def plot_runs(
    runs: Sequence[Run], path: Path, x: str | None = None, y: str | None = None, dark: bool = False
) -> list[str]:
    """`y` against the axis `x`, for each benchmark that has both. Returns the others' names.

    Given neither, a benchmark that compares implementations shows their speed-ups.
    """
    return _write_sweeps(groups_of_runs(runs), x, y, path, dark)


def plot_along(comparison: Comparison, axis: str, path: Path, dark: bool = False) -> None:
    """Both sides' times against an axis, as NVBench's `--plot-along` draws them."""
    _write_sweeps(groups_of_comparison(comparison), axis, "time", path, dark)


def plot_changes(comparison: Comparison, path: Path, dark: bool = False) -> None:
    """The change of each state, as NVBench's `--plot` draws it."""
    changes = changes_of(groups_of_comparison(comparison), MAX_CHANGES)
    if changes is None:
        raise InputError("no state was measured on both sides, so there is nothing to draw")
    chart = charts.compose("changes", changes.points)
    _write(chart | {"title": changes.title, "width": _SIZE["width"]}, path, dark)


def _write(chart: Spec, path: Path, dark: bool) -> None:
    if (limit := address_limit()) and limit < _RENDERER_GIB * 2**30:
        raise InputError(
            f"cannot draw {path} under `ulimit -v {limit // 1024}`: the renderer reserves "
            f"{_RENDERER_GIB} GiB of addresses. Raise the limit, or use `nvbench-like report`"
        )
    spec = _printable(chart) | {"config": theme(dark), "padding": 18}
    if path.suffix.lower() == ".svg":
        write_text(path, vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
    elif path.suffix.lower() == ".png":
        write_bytes(path, vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[]))
    else:
        raise InputError(f"{path}: the name of a chart must end in .png or .svg")


def _printable(node: Any) -> Any:
    """SVG cannot hold control characters, and the renderer aborts the process on meeting one."""
    if isinstance(node, dict):
        return {key: _printable(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [_printable(value) for value in node]
    return printable(node) if isinstance(node, str) else node


def _write_sweeps(
    groups: Sequence[Group], x: str | None, y: str | None, path: Path, dark: bool
) -> list[str]:
    """One chart above the other. Returns the names of the groups that have none."""
    drawn, left_out = [], []
    for group in groups:
        sweep = sweep_of(group)
        names = [axis.name for axis in sweep.axes]
        along = sweep.along if x is None else names.index(x) if x in names else None
        measure = _find_measure(group, y or "time")
        if x is None and y is None and (chart := _speedup_chart(group, sweep)):
            drawn.append(chart)
        elif along is not None and measure is not None:
            drawn.append(_sweep_chart(sweep, along, measure))
        else:
            left_out.append(group.name)
        if len(drawn) > MAX_CHARTS:
            raise InputError(f"an image holds at most {MAX_CHARTS} benchmarks; choose some with -b")
    if not drawn:
        raise InputError(_why_nothing(groups, x, y or "time"))
    apart = dict.fromkeys(("color", "shape", "xOffset", "opacity", "strokeDash"), "independent")
    _write({"vconcat": drawn, "spacing": 36, "resolve": {"scale": apart}}, path, dark)
    return left_out


def _find_measure(group: Group, wanted: str) -> int | None:
    for index, (tag, (figure, *_)) in enumerate(measured_figures(group).items()):
        name = figure.name.lower()
        if wanted.lower() in (tag.lower(), figure.kind, name, name.removesuffix(" time")):
            return index
    return None


def _why_nothing(groups: Sequence[Group], x: str | None, y: str) -> str:
    axes = dict.fromkeys(dimension.name for group in groups for dimension in group.dimensions)
    names = dict.fromkeys(f[0].name for group in groups for f in measured_figures(group).values())
    if x is not None and x not in axes:
        return f"no benchmark has an axis {x!r}; there are {', '.join(map(repr, axes)) or 'none'}"
    if not names:
        return "no state was measured, so there is nothing to draw"
    if all(_find_measure(group, y) is None for group in groups):
        return f"no benchmark has a figure {y!r}; there are {', '.join(map(repr, names))}"
    return f"no benchmark has both {y!r} and an axis {repr(x) if x else 'with two values'}"


def _speedup_chart(group: Group, sweep: Sweep) -> Spec | None:
    if (picture := speedup_picture(group)) is None:
        return None
    title = {
        "text": f"{sweep.title}: {picture.title}",
        "subtitle": f"{sweep.note} · {picture.note}",
    }
    chart = charts.compose(picture.template, picture.datasets["points"])
    return chart | {"title": title, "width": _SIZE["width"]}


def _sweep_chart(sweep: Sweep, along: int, index: int) -> Spec:
    axis, measure = sweep.axes[along], sweep.measures[index]
    lines = _lines_of(sweep, along)
    names = list(lines)[: charts.MAX_LINES]
    points = [
        {"x": axis.positions[point.at[along]], "series": name, "side": point.side}
        | {"y": reading.value, "low": reading.low, "high": reading.high, "warned": reading.warned}
        for name in names
        for point in lines[name]
        if (reading := point.readings[index])
    ]
    notes = [sweep.note, measure.note]
    if len(lines) > charts.MAX_LINES:
        notes.append(f"The first {charts.MAX_LINES} of {len(lines):,} lines; choose with -a")
    channels = {"x": axis.channel, "y": measure.channels[axis.mark] | {"title": measure.name}}
    series: Spec = {"scale": {"domain": names}} if any(names) else {"legend": None}
    channels |= {"color": series, "shape": series}
    template = f"{axis.mark} overlay" if sweep.overlay else axis.mark
    title = {"text": sweep.title, "subtitle": " · ".join(filter(None, notes))}
    return charts.compose(template, points, channels) | _SIZE | {"title": title}


def _lines_of(sweep: Sweep, along: int) -> dict[str, list[Point]]:
    """The points by the name of their line, as `linesOf` in sweep.js has them."""
    on_x = along, *sweep.axes[along].zipped
    others = [i for i, axis in enumerate(sweep.axes) if i not in on_x and len(axis.labels) > 1]
    lines: dict[str, list[Point]] = {}
    for point in sweep.points:
        name = " ".join(sweep.axes[i].phrases[point.at[i]] for i in others)
        lines.setdefault(name, []).append(point)
    return lines
