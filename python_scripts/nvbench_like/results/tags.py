"""What the tags of summaries mean."""

import math
import re
from collections.abc import Iterator

from nvbench_like.results.metrics import COLD, HOST, parse_metric
from nvbench_like.results.model import Estimate, Load, State, Summary, Value
from nvbench_like.results.summaries import Summaries

SPEEDUP = "nv/speedup/typical"
PEAK_MEMORY = "nv/memory/peak"
FLOP_PRECISION = "nv/flop_precision"
PYTEST_TEST = "nv/pytest/test"
"""The path of a test's file. Its data are those of `pytest_names.other_names`."""
ROUNDED = "rounded"
"""In the data of a rate from a table that is too coarse to tell the work from."""
CONDITIONS = {
    "nv/cold/time/cpu/mean": "CPU time",
    "nv/cold/sm_clock_rate/mean": "Mean SM clock",
    "nv/conditions/sm_clock": "SM clock",
    "nv/conditions/memory_clock": "Memory clock",
    "nv/conditions/temperature": "Temperature (°C)",
    "nv/conditions/throttle_reasons": "Throttled by",
    "nv/conditions/other_processes": "Other processes",
    "nv/trace/overhead": "Cost of tracing",
}
"""What surrounded a measurement, with names to show."""

_COLD_CPU = "nv/cold/time/cpu"
_GROUP = "nv/(cold|batch|trace|cpu_only|sustained|launch|phase/.*)"
_BOOKKEEPING = re.compile(
    rf"{_GROUP}/(time/(gpu|cpu|span|busy)/[a-z0-9/]+|sample_size|walltime)"
    "|nv/cupti/(sample_size|walltime)|nv/speedup/typical/.*"
    "|nv/candidate/.*/(speedup/typical/(low|high)|time/typical(/low|/high)?|elements|bytes)",
    re.DOTALL,
)
_CANDIDATE_SPEEDUP = re.compile("nv/candidate/(.*)/speedup/typical", re.DOTALL)
_RATE = re.compile(rf"{_GROUP}/(bw|rate)/.*", re.DOTALL)
_COUNTER_RATE = re.compile("nv/(?:cold|trace|cpu_only)/rate/(.*)", re.DOTALL)
_WALLTIME = re.compile("nv/(cold|batch|trace|cpu_only|sustained|cupti)/walltime")
_SHORT_NAMES = {
    "bw/item_rate": "items_per_second",
    "bw/global/bytes_per_second": "bytes_per_second",
    "bw/global/utilization": "utilization",
}
_WHOLE_RATE = re.compile(f"nv/(?:cold|trace|cpu_only)/({'|'.join(_SHORT_NAMES)}|rate/(.*))")
_RATES_OF_WORK = {"elements": "item_rate", "bytes": "global/bytes_per_second"}
_WORK = {
    f"nv/{group}/bw/{leaf}": unit
    for unit, leaf in _RATES_OF_WORK.items()
    for group in ("cold", "trace", "cpu_only")
}


def is_bookkeeping(tag: str) -> bool:
    """Whether it only details a time, or another summary."""
    return bool(_BOOKKEEPING.fullmatch(tag))


def speedup_tag(state: State, metric: str) -> str:
    """Names the speed-up of one of a state's times over the same time of another state."""
    return SPEEDUP if metric == state.headline else f"{SPEEDUP}:{metric}"


def is_speedup(tag: str) -> bool:
    """Whether it comes from `speedup_tag`."""
    return tag.partition(":")[0] == SPEEDUP


def candidate_of(tag: str) -> str | None:
    """The candidate's name, if it is a speed-up over the state's baseline."""
    return found[1] if (found := _CANDIDATE_SPEEDUP.fullmatch(tag)) else None


def is_rate(tag: str) -> bool:
    """Whether the executable worked it out, as declared work over a time."""
    return bool(_RATE.fullmatch(tag))


def is_counter_rate(tag: str) -> bool:
    """Whether it is the rate of work that `add_counter` declared, such as FLOP/s."""
    return bool(_COUNTER_RATE.fullmatch(tag))


def measuring_seconds(state: State) -> float:
    """The wall time that all of a state's measurements took."""
    spent = (_number(state, tag) for tag in state.summaries if _WALLTIME.fullmatch(tag))
    return sum(seconds for seconds in spent if seconds and 0 < seconds < math.inf)


def is_amount(tag: str) -> bool:
    """Whether it is counted, not timed."""
    return tag.startswith(("nv/counter/", "nv/element_count/", "nv/memory/"))


def rate_time(state: State, rate: Summary) -> tuple[str, float | None]:
    """The metric that a rate was divided by, and the seconds. NVBench's come from its means."""
    tag = _time_tag(state, rate.tag)
    return tag.rpartition("/")[0], _number(state, tag)


def short_rates(state: State) -> Iterator[tuple[str, float]]:
    """Such as `bytes_per_second`, over the time that is shown, whatever the file divided by."""
    for tag in state.summaries:
        if found := _WHOLE_RATE.fullmatch(tag):
            metric, seconds = rate_time(state, state.summaries[tag])
            shown = state.times[metric].value if metric in state.times else None
            if (rate := _number(state, tag)) is not None:
                name = _SHORT_NAMES.get(found[1], f"{found[2]}_per_second")
                yield name, rate * (seconds / shown if seconds and shown else 1)


def load(state: State) -> Load:
    """A comparison asks several times, and unpacking summaries is much of its cost."""
    summaries = state.summaries
    if type(summaries) is not Summaries:
        return state.load or _load(state)
    if summaries.load is None:
        summaries.load = _load(state)
    return summaries.load


def load_of(state: State, metric: str) -> Load:
    """The state's, unless this is the time of a candidate whose steps declare their own."""
    name = parts.candidate if (parts := parse_metric(metric)) else ""
    own = (_number(state, f"nv/candidate/{name}/{unit}") for unit in ("elements", "bytes"))
    return Load(*amounts) if name and any(amounts := list(own)) else load(state)


def work_of(state: State, metric: str) -> dict[str, float]:
    """By unit, the most telling first. A better tile may move fewer bytes for the same result."""
    own, counters = load_of(state, metric), declared_counters(state)
    flop = {name: n for name, n in counters.items() if name.lower() in ("flop", "flops")}
    amounts = {"elements": own.elements, **flop, **counters, "bytes": own.bytes}
    # Rounded, since an amount that is worked out from a rate and a time is not exact.
    return {unit: float(f"{amount:.5g}") for unit, amount in amounts.items() if amount}


def phase_elements(state: State) -> dict[str, float]:
    """By the metric of each phase of a state that has several."""
    names = {
        m: p.phase for m in state.times if (p := parse_metric(m)) and p.phase and p.prefix == m
    }
    amounts = {m: _amount(state, f"nv/phase/{name}/bw/item_rate") for m, name in names.items()}
    return {m: float(f"{n:.5g}") for m, n in amounts.items() if n} if len(names) > 1 else {}


def declares_work(state: State) -> bool:
    """Elements or bytes, even if the file has rounded them too much for `load`."""
    own = load(state)
    return bool(own.elements or own.bytes) or any(tag in state.summaries for tag in _WORK)


def _load(state: State) -> Load:
    return Load(**_work(state), sm_clock=_clock(state))


def _work(state: State) -> dict[str, float]:
    """The state's own, or else the sum of what its phases declare."""
    work: dict[str, float] = {}
    for tag, unit in _WORK.items():
        if amount := _amount(state, tag):
            work.setdefault(unit, amount)
    phases = [] if work else [parse_metric(metric) for metric in state.times]
    for name in dict.fromkeys(each.phase for each in phases if each and each.phase):
        for unit, leaf in _RATES_OF_WORK.items():
            if amount := _amount(state, f"nv/phase/{name}/bw/{leaf}"):
                work[unit] = work.get(unit, 0) + amount
    # cuDF and others pass a measured rate as a count.
    if "nv/element_count/bytes_per_second" in state.summaries:
        work.pop("elements", None)
    return work


def _amount(state: State, tag: str) -> float | None:
    """The work that a rate was worked out from."""
    if tag not in state.summaries or _datum(state, tag, ROUNDED):
        return None
    amount = (_number(state, tag) or 0) * (_number(state, _time_tag(state, tag)) or 0)
    return amount if 0 < amount < math.inf else None


def declared_counters(state: State) -> dict[str, float]:
    """By name, the amounts that `add_counter` declared for one launch."""
    amounts: dict[str, float] = {}
    for tag, rate in state.summaries.items():
        if found := _COUNTER_RATE.fullmatch(tag):
            amount = (rate.number or 0) * (rate_time(state, rate)[1] or 0)
            if 0 < amount < math.inf:
                amounts.setdefault(found[1], amount)
    return amounts


def _clock(state: State) -> float | None:
    for tag in ("nv/cold/sm_clock_rate/mean", "nv/conditions/sm_clock"):
        if (hertz := _number(state, tag)) and 0 < hertz < math.inf:
            return hertz
    return None


def launch_overhead(state: State) -> Estimate | None:
    """NVBench's mean CPU time less its mean GPU time: the cost of a launch, and a few µs more."""
    gpu, cpu = state.estimate(COLD, "mean"), _number(state, f"{_COLD_CPU}/mean")
    if gpu is None or cpu is None or not gpu.value < cpu < math.inf:
        return None
    noise, count = _number(state, f"{_COLD_CPU}/stdev/relative"), state.times[COLD].count
    if noise is None or not count or not 0 <= noise < math.inf:
        return None
    seconds = cpu - gpu.value
    return Estimate(seconds, None, None, noise * cpu / math.sqrt(count) / seconds, "mean")


def peak_memory(state: State) -> float | None:
    return _number(state, PEAK_MEMORY)


def _time_tag(state: State, rate: str) -> str:
    return str(_datum(state, rate, "time") or f"{HOST if state.device is None else COLD}/mean")


def _number(state: State, tag: str) -> float | None:
    value = _datum(state, tag, "value")
    return None if value is None or isinstance(value, str) else float(value)


def _datum(state: State, tag: str, name: str) -> Value | None:
    if type(state.summaries) is Summaries:
        return state.summaries.datum(tag, name)
    if (summary := state.summaries.get(tag)) is None:
        return None
    return summary.value if name == "value" else summary.data.get(name)
