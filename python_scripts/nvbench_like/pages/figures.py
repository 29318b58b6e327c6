"""The numbers of a state that are worth showing, each with its name, text and interval."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, geometric_mean
from typing import Literal, NamedTuple

from msgspec.structs import replace

from nvbench_like.results import (
    State,
    StateWarning,
    Summary,
    Time,
    metric_kind,
    metric_label,
    metric_prefix,
    tags,
)
from nvbench_like.text.phrases import format_value

Kind = Literal["time", "throughput", "bandwidth", "other"]


class Figure(NamedTuple):
    name: str
    kind: Kind
    hint: str
    value: float | None
    """None for text, and for what is not finite."""
    text: str
    low: float | None = None
    high: float | None = None
    method: str = ""
    """What the value and its interval are, in words."""
    warnings: Sequence[StateWarning] = ()
    in_table: bool = True

    @property
    def margin(self) -> str:
        """Half the interval, such as `±0.31%`."""
        if self.low is None or self.high is None or self.low == self.high or not self.value:
            return ""
        percent = 50 * (self.high - self.low) / abs(self.value)
        return f"±{percent:.2f}%" if percent < 10 else f"±{percent:.3g}%"


def figures_of(state: State, use_mean: bool = False) -> dict[str, Figure]:
    """By tag: the times, headline first, then the speed-up and the other summaries."""
    figures = {
        metric: _time_figure(state, metric, time, use_mean) for metric, time in state.times.items()
    }
    for tag, summary in sorted(state.summaries.items(), key=lambda item: item[0] != tags.SPEEDUP):
        is_wanted = not summary.hidden or tags.is_rate(tag) or tags.candidate_of(tag)
        if is_wanted and summary.value is not None and not tags.is_bookkeeping(tag):
            figures[tag] = _summary_figure(state, summary, figures)
    return figures


def pooled(runs: Sequence[Mapping[str, Figure]]) -> Mapping[str, Figure]:
    """The figures of several runs as one: their mean, with their range as its interval."""
    if len(runs) == 1:
        return runs[0]
    result: dict[str, Figure] = {}
    for tag, figure in {tag: figure for run in runs for tag, figure in run.items()}.items():
        found = [run[tag] for run in runs if tag in run]
        one_of_each_kind = {warning.kind: warning for each in found for warning in each.warnings}
        result[tag] = figure._replace(warnings=list(one_of_each_kind.values()))
        if len(values := [each.value for each in found if each.value is not None]) > 1:
            mean = geometric_mean(values) if min(values) > 0 else fmean(values)
            result[tag] = result[tag]._replace(
                value=mean,
                text=format_value(mean, figure.hint),
                low=min(values),
                high=max(values),
                method="Mean of the runs, with their range",
            )
    return result


def conditions_of(state: State) -> Iterator[tuple[str, str]]:
    """Names and texts of what surrounded the measurement."""
    for tag, summary in state.summaries.items():
        if tag in tags.CONDITIONS and summary.value != "":
            yield tags.CONDITIONS[tag], _text(summary)


def warning_text(warning: StateWarning) -> str:
    return (
        f"{metric_label(warning.metric)}: {warning.message}" if warning.metric else warning.message
    )


def finite(value: float | None) -> float | None:
    """None for NaN, and for what is too large to compute with."""
    return value if value is not None and abs(value) < 1e150 else None


def _time_figure(state: State, metric: str, time: Time, use_mean: bool) -> Figure:
    value, low, high = time.typical, finite(time.low), finite(time.high)
    method = "Typical time, with its 95% interval"
    if value is None or (use_mean and time.mean is not None):
        value, low, high, method = time.mean, None, None, "Mean time"
        if (mean := finite(value)) and (noise := finite(time.noise)) is not None:
            low, high = mean * max(1 - noise, 0.1), mean * (1 + noise)
            method = "Mean time, with one standard deviation of the samples"
    label = metric_label(metric)
    is_plain = metric == metric_prefix(metric) and metric_kind(metric) != "phase"
    name = ("CPU" if label == "cpu" else label[:1].upper() + label[1:]) + " time" * is_plain
    # A warning about the whole state, or about a time that it lacks, goes beside the headline.
    warnings = [
        warning
        for warning in state.warnings
        if metric == (warning.metric if warning.metric in state.times else state.headline)
    ]
    text = "" if value is None else format_value(value, "duration")
    return Figure(name, "time", "duration", finite(value), text, low, high, method, warnings)


def _summary_figure(state: State, summary: Summary, times: Mapping[str, Figure]) -> Figure:
    tag, value = summary.tag, finite(summary.number)
    figure = Figure(summary.name, "other", summary.hint, value, _text(summary))
    if candidate := tags.candidate_of(tag):
        figure = figure._replace(name=f"{candidate} speed-up", in_table=True)
    if candidate or tag == tags.SPEEDUP:
        ends = (state.summaries.get(f"{tag}/{end}") for end in ("low", "high"))
        low, high = (finite(end.number) if end else None for end in ends)
        method = "The baseline's time over this one's, with its 95% interval"
        return figure._replace(low=low, high=high, method=method if low and high else "")
    rate = tags.is_rate(tag)
    # cuDF and others pass a rate as a count named `bytes_per_second`, which has no hint.
    if not (rate or summary.hint in ("byte_rate", "item_rate") or tag.endswith("_per_second")):
        return figure
    kind: Kind = "bandwidth" if tag.endswith("/utilization") else "throughput"
    figure = figure._replace(kind=kind, in_table=not summary.hidden)
    if not rate:
        return figure
    source, seconds = tags.rate_time(state, summary)
    time = times.get(source) or times.get(state.headline or "")
    if value and seconds and source in times and time and time.value:
        # The file may have divided by the mean, but a rate must fit the time beside it.
        value = finite(value * seconds / time.value)
        figure = figure._replace(value=value, text=_text(replace(summary, value=value)))
    if value and time and time.value and time.low and time.high:
        figure = figure._replace(
            low=finite(value * time.value / time.high),
            high=finite(value * time.value / time.low),
            method="With the interval of the time that it comes from",
        )
    return figure._replace(warnings=time.warnings if time else ())


def _text(summary: Summary) -> str:
    number = summary.number
    text = str(summary.value or "") if number is None else format_value(number, summary.hint)
    unit = summary.data.get("unit")
    return f"{text} {unit}" if unit and not summary.hint else text
