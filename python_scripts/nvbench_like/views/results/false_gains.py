"""The warnings for a speed-up that the user would not get. One that has any gets no star."""

from nvbench_like.render import format_value
from nvbench_like.results import State, StateWarning, tags
from nvbench_like.stats.ratios import SAME_WORK, short_phases, with_launch
from nvbench_like.views.results.groups import GroupEntry

FALSE_GAINS = "less_work", "hidden_cost", "unlike_ways"


def hidden_costs(
    base: State, state: State, metric: str, old: float, new: float
) -> list[StateWarning]:
    """What takes back a gain from `old` to `new` seconds, as `best` would count it."""
    launches = base.launch_seconds(metric), state.launch_seconds(metric)
    if warnings := dear_launch(metric, old, new, *launches):
        return warnings
    if new + _later_execs(state, metric) > old + _later_execs(base, metric):
        return [StateWarning("hidden_cost", metric, "Its further execs take back the gain.")]
    return []


def _later_execs(state: State, metric: str) -> float:
    later = (m for m in state.times if m.startswith(f"{metric}#") and "@" not in m)
    return sum(each.value for m in later if (each := state.paid(m)))


def dear_launch(
    metric: str, old: float, new: float, usual: float | None, launch: float | None
) -> list[StateWarning]:
    if not launch or with_launch(new, launch, usual or old) <= old:
        return []
    message = f"Its launch takes the host {format_value(launch)}, so the GPU would wait for it."
    return [StateWarning("hidden_cost", metric, message)]


def less_work(base: State, state: State, metric: str, own_metric: str) -> list[StateWarning]:
    """Bytes do not count, because a better implementation may move fewer for the same result."""
    usual, own = tags.work_of(base, metric), tags.work_of(state, own_metric)
    phases = short_phases(tags.phase_elements(state), tags.phase_elements(base))
    shares = [(n, "elements") for phase, n in phases.items() if metric in (phase, state.headline)]
    shares += [
        (own.get(unit, 0) / usual[unit], unit) for unit in list(usual)[:1] if unit != "bytes"
    ]
    share, unit = min(shares, default=(1, ""))
    if share >= SAME_WORK:
        return []
    message = f"It declares {share:.0%} of the baseline's {unit}, so it does less work."
    return [StateWarning("less_work", message=message)]


def unlike_ways(base: GroupEntry, entry: GroupEntry) -> list[StateWarning]:
    old, new = (
        {"method": run.meta.method, "timer": state.timer, "cache mode": state.cache}
        for run, state in (base.shown, entry.shown)
    )
    unlike = [way for way in old if old[way] and new[way] and old[way] != new[way]]
    if base.shown.run is entry.shown.run or not unlike:
        return []
    message = f"Its {unlike[0]} is {new[unlike[0]]}, and the baseline's is {old[unlike[0]]}."
    return [StateWarning("unlike_ways", message=message)]
