"""Sets the values of one axis, or several files, against one of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from nvbench_like.errors import InputError
from nvbench_like.render import format_value
from nvbench_like.results import Estimate, Run, State, StateWarning, metric_label, tags
from nvbench_like.results.metrics import parse_metric
from nvbench_like.stats.ratios import LEAST_STALL_SHARE, ratio
from nvbench_like.stats.stalls import has_lone_slow_call
from nvbench_like.views.results.dimensions import Dimension
from nvbench_like.views.results.false_gains import dear_launch, hidden_costs, less_work, unlike_ways
from nvbench_like.views.results.figures import Figure, finite, speedup_figure
from nvbench_like.views.results.groups import Baseline, BenchmarkGroup, GroupEntry, groups_of_runs
from nvbench_like.words import suggestion

_LEAST_ERROR = math.log(1.009) / 1.96
"""An idle GPU's times move by up to 0.9% from one state to the next, as the executable assumes."""
_LEAST_ERROR_OF_FILES = math.hypot(0.01, 0.01)
"""The standard error of a ratio of two runs that vary by 1% each, as `compare` assumes."""


def groups_against(runs: Sequence[Run], choice: str | None = None) -> list[BenchmarkGroup]:
    """`choice` is `AXIS=VALUE` or a file. Without one, each benchmark has its recorded baseline."""
    compares_files = any(run.name or choice in (run.path.name, str(run.path)) for run in runs)
    groups = groups_of_runs(runs, compares_files)
    if choice is None:
        return [_against(group, _recorded(group), keeps_recorded=True) for group in groups]
    found = [_chosen(group, choice) for group in groups]
    if not any(found):
        varied = (d for group in groups for d in group.dimensions if d.varies)
        names = [f"{d.name}={label}" for d in varied for label in d.labels]
        raise InputError(
            f"--baseline {choice!r} is no AXIS=VALUE or file that has others beside it"
            + suggestion(choice, names)
        )
    return [_against(*pair, keeps_recorded=False) for pair in zip(groups, found, strict=True)]


def _recorded(group: BenchmarkGroup) -> Baseline | None:
    run, state = group.entries[0].shown
    recorded = next((b.baseline for b in run.benchmarks if b.name == state.benchmark), None)
    return _chosen(group, "{}={}".format(*recorded)) if recorded else None


def _chosen(group: BenchmarkGroup, choice: str) -> Baseline | None:
    for position, dimension in enumerate(group.dimensions):
        if dimension.varies:
            for index, label in enumerate(dimension.labels):
                if _names(choice, dimension, index, group.entries[index]):
                    return Baseline(position, label)
    return None


def _names(choice: str, dimension: Dimension, index: int, entry: GroupEntry) -> bool:
    label, path = dimension.labels[index], entry.shown.run.path
    if choice in (f"{dimension.name}={label}", f"{dimension.name}={dimension.values[index]}"):
        return True
    return dimension.is_file and (choice == label or Path(choice) in (path, path.parent))


def _against(
    group: BenchmarkGroup, baseline: Baseline | None, keeps_recorded: bool
) -> BenchmarkGroup:
    if baseline is None:
        entries = [
            replace(each, speedups=own) if (own := dict(_of_candidates(each))) else each
            for each in group.entries
        ]
        return replace(group, entries=entries)
    labels = group.dimensions[baseline.position].labels
    keys = [group.place_without(baseline.position, index) for index in range(len(labels))]
    rows = list(zip(keys, labels, group.entries, strict=True))
    bases = {key: entry for key, label, entry in rows if label == baseline.label}
    entries = []
    for key, _, entry in rows:
        figures = dict(_speedups(bases[key], entry)) if key in bases else {}
        if keeps_recorded and (figure := figures.get(tags.SPEEDUP)):
            recorded = entry.shown_figures.get(tags.SPEEDUP, figure)
            figures[tags.SPEEDUP] = recorded._replace(warnings=figure.warnings)
        ending = f" over {baseline.label}"
        named = {tag: figure._replace(name_ending=ending) for tag, figure in figures.items()}
        entries.append(replace(entry, speedups=named, has_baseline=True))
    return replace(group, entries=entries, baseline=baseline)


def _of_candidates(entry: GroupEntry) -> Iterator[tuple[str, Figure]]:
    """The recorded speed-ups of a comparison that come from less work or hide a dear launch."""
    state, metric = entry.state, entry.state.headline or ""
    for tag, figure in entry.shown_figures.items() if any("@" in m for m in state.times) else ():
        if not (name := tags.candidate_of(tag)):
            continue
        own = f"{metric}@{name}"
        old, new = state.paid(metric), state.paid(own)
        if old and new and new.value < old.value:
            launches = state.launch_seconds(metric), state.launch_seconds(own)
            warnings = dear_launch(own, old.value, new.value, *launches)
            if warnings := warnings + less_work(state, state, metric, own):
                yield tag, figure._replace(warnings=warnings)


def compared_times(state: State) -> list[str]:
    """The metrics by the headline's clock: of each `exec`, implementation and phase."""
    headline, *others = list(state.times) or [""]
    main = parse_metric(headline)
    alike = [m for m in others if main and (own := parse_metric(m)) and own.whole == main.whole]
    return [headline, *alike]


def _speedups(base: GroupEntry, entry: GroupEntry) -> Iterator[tuple[str, Figure]]:
    for metric in compared_times(entry.state):
        if figure := _speedup(base, entry, metric):
            if metric != entry.state.headline:
                figure = figure._replace(header=f"Speed-up of {metric_label(metric)}")
            yield tags.speedup_tag(entry.state, metric), figure


def _speedup(base: GroupEntry, entry: GroupEntry, metric: str) -> Figure | None:
    """None unless both have a time that may be used. A mean is only set against a mean."""
    states = base.state, entry.state
    if base.shown.run is not entry.shown.run and are_other_implementations(*states, metric):
        return None
    old, new = (state.estimate(metric) for state in states)
    counts_stalls = any(state.stalls_recur(metric) for state in states)
    if old and new and old.kind != new.kind:
        old, new = (state.estimate(metric, "mean") for state in states)
    elif counts_stalls:
        old, new = (_paid_beside_stalls(state, metric) for state in states)
    if not (old and new) or {*entry.state.void_phases(metric)} - {*base.state.void_phases(metric)}:
        return None
    if base is entry:
        return speedup_figure(1, None, None)._replace(words="baseline")
    least = _LEAST_ERROR if base.shown.run is entry.shown.run else _LEAST_ERROR_OF_FILES
    value, low, high, _ = ratio(old, new, least)
    if not finite(value):
        return None
    warnings = unlike_ways(base, entry)
    warnings += less_work(*states, metric, metric) if value > 1 else []
    warnings += hidden_costs(*states, metric, old.value, new.value) if value > 1 else []
    if counts_stalls:
        message = (
            f"The speed-up counts the stalls: on average a call takes {format_value(new.value)}, "
            f"and the baseline's {format_value(old.value)}."
        )
        warnings.append(StateWarning("stalls_counted", metric, message))
    return speedup_figure(value, finite(low), finite(high))._replace(warnings=warnings)


def are_other_implementations(first: State, second: State, metric: str) -> bool:
    """The metric of a comparison's baseline does not say which implementation that is."""
    names = {state.times[metric].candidate for state in (first, second) if metric in state.times}
    return len(names - {""}) > 1


def _paid_beside_stalls(state: State, metric: str) -> Estimate | None:
    """A side that has no warning may stall a little too, so its mean counts up to where the
    warning begins. What lies beyond is one slow call, or the host's doing.

    `analyse/paid_time.cpp` has the same rule for the speed-ups that an executable records.
    """
    paid, mean = state.paid(metric), state.estimate(metric, "mean")
    if not (paid and mean) or mean.value <= paid.value:
        return paid
    time = state.times[metric]
    noise = math.inf if time.noise is None else time.noise
    if has_lone_slow_call(mean.value, paid.value, noise * noise / (time.count or 1)):
        return paid
    return structs.replace(mean, value=min(mean.value, (1 + LEAST_STALL_SHARE) * paid.value))
