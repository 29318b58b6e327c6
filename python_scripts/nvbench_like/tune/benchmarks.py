"""The benchmarks being tuned: the requests that measure one configuration, and their replies."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nvbench_like.programs.benchmark_command import BenchmarkCommand
from nvbench_like.programs.flags import Flag, Group, spell
from nvbench_like.results import Run, State
from nvbench_like.tune.model import Reading, Setting, Settings, key
from nvbench_like.tune.readings import AxisValues, readings_of

_CALLS = 40
"""As many as a plain run takes, so that a stall in every tenth call is seen to recur."""
_LONG_LOOK = 5
"""How many times as long a second look is, after a slow call."""
_SECONDS_FOR_PRECISION = 0.05


class Sampling(Struct, frozen=True):
    """How a state is measured. What is None is left to the executable."""

    deadline: float | None = None
    """Seconds after which a state is killed."""
    timeout: float | None = None
    """Seconds after which a state keeps the samples that it has."""
    look: Literal["brief", "usual", "long"] = "usual"
    """A brief one takes the executable's own least number of calls."""
    checks_every_round: bool = False
    covers_device: bool = False
    """Times the work of all streams, for every configuration alike."""
    is_traced: bool = False


class TunedBenchmarks(Struct, frozen=True):
    indices: Sequence[int]
    axes: Sequence[str]
    """Those that are searched."""
    words: Sequence[str]
    """The user's command, whose flags ours never override, but for `--skip-time`."""
    declared: Mapping[str, AxisValues] = {}
    """By benchmark, the values of its axes before `-a` narrowed them."""
    min_samples: int = 0
    timeout: float = 0
    """Both are the largest that these benchmarks ask for."""
    all_axes: Sequence[tuple[str, Sequence[str]]] = ()
    """For each of `indices`, the benchmark's name and those of its axes."""

    def is_given(self, *kinds: Flag | Group) -> bool:
        return BenchmarkCommand.parse(self.words).has(*kinds)

    @property
    def sets_sampling(self) -> bool:
        return not self.is_given(Group.STOPPING, Flag.MIN_SAMPLES, Flag.TIMEOUT)

    def has_few_calls(self, seconds: float) -> bool:
        """Whether a long look at a kernel of this time would see more calls than a usual one."""
        return self.sets_sampling and _LONG_LOOK * _CALLS * seconds > _SECONDS_FOR_PRECISION

    def request(self, settings: Settings, more: Sequence[str]) -> list[str]:
        """For the states that have the axis values `settings`, followed by the flags `more`."""
        own = [*axis_flags(settings), *more]
        return [word for index in self.indices for word in (*spell({Flag.BENCHMARK: index}), *own)]

    def values(self, configuration: Settings) -> Settings:
        """Without the macros."""
        return {name: configuration[name] for name in self.axes}

    def states(self, workloads: Sequence[Settings]) -> list[tuple["TunedBenchmarks", Settings]]:
        """The one benchmark and the axis values of each state that these workloads are of."""
        states = {}
        for index, (name, axes) in zip(self.indices, self.all_axes, strict=True):
            for workload in workloads:
                if len(self.indices) == 1 or workload.get("benchmark") == name:
                    values = {axis: workload[axis] for axis in axes if axis in workload}
                    states[index, key(values)] = replace(self, indices=[index]), values
        return list(states.values())

    def measuring_flags(self, sampling: Sampling, gpus: int) -> list[str]:
        flags: dict[Flag, object] = {Flag.NO_BATCH: True}
        if not self.is_given(Group.STOPPING):
            flags |= {Flag.STOPPING_CRITERION: "precision", Flag.MAX_TIME: _SECONDS_FOR_PRECISION}
        if self.sets_sampling:
            factor = _LONG_LOOK if sampling.look == "long" else 1
            if sampling.look != "brief":
                flags[Flag.MIN_SAMPLES] = max(factor * _CALLS, self.min_samples)
            if sampling.timeout and self.min_samples <= _CALLS:
                flags[Flag.TIMEOUT] = min(factor * sampling.timeout, self.timeout)
        if sampling.deadline:
            flags[Flag.DEADLINE] = round(sampling.deadline)
        if sampling.checks_every_round:
            flags[Flag.VERIFY_SHARE] = 100
        if sampling.covers_device:
            flags[Flag.OTHER_STREAMS] = "include"
        if sampling.is_traced:
            flags[Flag.TIMER] = "cupti"
        if gpus > 1:
            flags[Flag.DEVICE] = 0
        unless_given = {flag: value for flag, value in flags.items() if not self.is_given(flag)}
        # A limit on quickness would skip the very configurations that are looked for.
        return spell(unless_given | {Flag.SKIP_TIME: -1})

    def readings(self, reply: Run, wanted: Settings) -> list[Reading]:
        """A state that has other values than those `wanted` counts as a failure."""
        has_devices = len({state.device for state in reply.states()} - {None}) > 1
        readings = []
        for state in reply.states():
            labels = {"benchmark": state.benchmark} if len(self.indices) > 1 else {}
            labels |= {"device": str(state.device)} if has_devices else {}
            if mistake := _other_value(state, wanted):
                readings.append(Reading(labels, "failed", reason=mistake))
            else:
                declared = self.declared.get(state.benchmark, {})
                readings += readings_of(state, declared, self.axes, labels)
        return readings


def axis_flags(settings: Settings) -> list[str]:
    """Selects exactly these values."""
    return [word for item in settings.items() for word in spell({Flag.AXIS: _assignment(*item)})]


def _assignment(name: str, value: Setting) -> str:
    """The plain form would trim a value, and would read one in brackets as a list."""
    text = str(value)
    if text and text == text.strip() and text.isprintable() and not text.startswith("["):
        return f"{name}={text}"
    return f"{name}[json]={json.dumps([text], ensure_ascii=False)}"


def _other_value(state: State, wanted: Settings) -> str:
    for name, value in wanted.items():
        if (ran := state.axis_values.get(name)) != value and str(ran) != str(value):
            return f"the executable ran {name}={ran!r} when it was asked for {value!r}"
    return ""
