"""What series, histories and groups of steps are called."""

import json
from collections import defaultdict
from collections.abc import Iterator

from nvbench_like.history.incidents import DeviceHistory, Incident, Trend
from nvbench_like.history.series import StoredSeries
from nvbench_like.history.setups import SetupFacts
from nvbench_like.results import metric_label
from nvbench_like.views.shared_axes import shared_axes
from nvbench_like.words import counted

WHOLE_SUITE = "machine or whole suite"


def facts_text(facts: SetupFacts) -> str:
    return " ".join(f"{name}={value}" for name, value in facts if value)


def history_title(history: DeviceHistory) -> str:
    setup, branch = facts_text(history.setup), history.branch.title
    device = f"{history.device} ({setup})" if setup else history.device
    return f"{device} on {branch}" if branch else device


def variant_text(trend: Trend) -> str:
    return " ".join(filter(None, [facts_text(trend.variant), "mean" if trend.is_mean else ""]))


def trend_name(trend: Trend) -> str:
    if trend.series is None:
        return WHOLE_SUITE
    name = f"{state_name(trend.series)} {metric_label(trend.series.key.metric)}"
    return f"{name} ({variant})" if (variant := variant_text(trend)) else name


def state_name(series: StoredSeries) -> str:
    name = series.state
    # Google Benchmark's names already start with the benchmark.
    if name.partition("/")[0] != series.key.benchmark:
        name = f"{series.key.benchmark} [{name}]" if name else series.key.benchmark
    return f"{series.key.executable}: {name}" if series.key.executable else name


def commit_range(incident: Incident) -> str:
    """As git spells it: after the first commit, up to and including the second."""
    commits = incident.branch.commits
    if incident.is_between_reruns:
        return commits[incident.first_after].short_name
    return f"{commits[incident.last_before].short_name}..{commits[incident.first_after].short_name}"


def state_count(incident: Incident) -> int:
    steps = incident.deciding
    return len({(s.key.device, s.title, s.state) for _, trend, _ in steps if (s := trend.series)})


def in_common(incident: Incident) -> Iterator[tuple[str, str]]:
    """For each benchmark, worst first: its name, and what sets the states that moved apart."""
    by_benchmark = defaultdict(list)
    for placed in incident.deciding:
        by_benchmark[placed.trend.series and placed.trend.series.title].append(placed)
    if by_benchmark.pop(None, None):
        yield WHOLE_SUITE, "most states moved"
    every: defaultdict[object, set[str]] = defaultdict(set)
    for history in {id(placed.history): placed.history for placed in incident.steps}.values():
        for series in filter(None, (trend.series for trend in history.trends)):
            every[series.title].add(series.key.axis_values)
    for title, steps in by_benchmark.items():
        moved = {trend.series.key.axis_values for _, trend, _ in steps if trend.series}
        axes = shared_axes(*([json.loads(v) for v in sorted(s)] for s in (moved, every[title])))
        count = f"{len(moved):,} of {counted(len(every[title]), 'state')}"
        yield str(title), f"{count}: {axes}" if axes else count
