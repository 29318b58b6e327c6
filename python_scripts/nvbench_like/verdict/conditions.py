"""Reasons to doubt a comparison as a whole."""

from collections import Counter
from collections.abc import Iterator, Sequence

from nvbench_like.verdict.differences import clock_words, unlike_clocks
from nvbench_like.verdict.model import Match, Measurement
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.series import Series
from nvbench_like.words import counted


def condition_warnings(
    matches: Sequence[Match], series: Sequence[Series], policy: Policy
) -> list[str]:
    return [*unlike_conditions(matches), *_clock_warning(matches), *_idle_rules(series, policy)]


def _idle_rules(series: Sequence[Series], policy: Policy) -> Iterator[str]:
    thresholds = policy.thresholds
    compared = [(s.match.candidate[-1].state, s.metric) for s in series] if thresholds.rules else []
    renamed = [s for s in series if s.match.baseline_key]
    compared += [(s.match.baseline[-1].state, s.metric) for s in renamed]
    used = {id(thresholds.rule_for(*each)) for each in compared}
    for number, rule in enumerate(thresholds.rules, 1):
        if id(rule) not in used:
            fault = "matches nothing that was compared"
            if any(rule.covers(*each) for each in compared):
                fault = "never applies, because earlier rules cover all that it matches"
            yield (
                f"Threshold rule {number} (benchmark {rule.benchmark!r}, state {rule.state!r}, "
                f"metric {rule.metric!r}) {fault}."
            )


def _clock_warning(matches: Sequence[Match]) -> Iterator[str]:
    sides = (([s for _, s in m.baseline], [s for _, s in m.candidate]) for m in matches)
    if clocks := [pair for before, after in sides if (pair := unlike_clocks(before, after))]:
        widest = max(clocks, key=lambda pair: max(pair) / min(pair))
        yield (
            f"The SM clock differs in {counted(len(clocks), 'state')}, by as much as "
            f"{clock_words(*widest)}. Try --lock-gpu-clocks base."
        )


def unlike_history(matches: Sequence[Match]) -> list[str]:
    """A stored state has a reason only where the history has no run like the candidate's."""
    reasons = Counter(s.reason for match in matches for _, s in match.baseline if s.reason)
    return [
        f"No stored run fits {counted(count, 'state')}, as {reason}."
        for reason, count in reasons.items()
    ]


def unlike_conditions(matches: Sequence[Match]) -> list[str]:
    """Differences in how the sides were measured, which can pass for a change in the code."""
    differences: Counter[tuple[str, str, str]] = Counter()
    for match in matches:
        sides = [
            {_conditions(each) for each in side if each.state.status == "ok"}
            for side in (match.baseline, match.candidate)
        ]
        if not all(sides) or len(sides[0] | sides[1]) == 1:
            continue
        for position, name in enumerate(_NAMES):
            before, after = ({each[position] for each in side} - {""} for side in sides)
            if before and after and len(before | after) > 1:
                differences[name, " or ".join(sorted(before)), " or ".join(sorted(after))] += 1
    return [
        f"The {name} differs in {counted(count, 'state')}: {before} in the baseline, "
        f"{after} in the candidate.{_REMEDIES.get(name, '')}"
        for (name, before, after), count in differences.items()
    ]


_NAMES = (
    "method",
    "processor",
    "GPU",
    "timer",
    "cache mode",
    "launch mode",
    "build type",
    "version of Google Benchmark",
)
_REMEDIES = {"method": " Measure with --method nvbench to compare with NVBench's results."}


def _conditions(measurement: Measurement) -> tuple[str, ...]:
    """In the order of `_NAMES`; empty where unknown or beside the point."""
    run, state = measurement
    if state.device is None:
        version = run.meta.version if run.meta.tool == "google_benchmark" else ""
        return run.meta.method, run.meta.cpu, "", "", "", "", run.meta.build_type, version
    is_nvbench = run.meta.tool == "nvbench"
    return (
        run.meta.method,
        "",
        run.device_name(state.device),
        "events" if is_nvbench else state.timer,
        "dirty" if is_nvbench else state.cache,
        "graph" if state.graph else "stream",
        "",
        "",
    )
