"""Finds the same state in the runs of both sides."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from nvbench_like.errors import InputError
from nvbench_like.results import Run, StateKey, read_run, result_files
from nvbench_like.verdict.model import Measurement
from nvbench_like.verdict.policy import Policy

HOST = "host"


class Trial(Struct, frozen=True):
    """One run of a suite: a file, or a folder with a file for each executable."""

    path: Path
    runs: Sequence[Run]
    is_folder: bool = False

    @classmethod
    def of(cls, run: Run) -> "Trial":
        return cls(run.path, [run])

    @classmethod
    def read(cls, path: Path) -> "Trial":
        return cls(path, [read_run(file) for file in result_files(path)], path.is_dir())


class Place(NamedTuple):
    """What a state must share with another to be compared with it."""

    file: str
    device: str
    """The model, because a device's index changes from one machine to the next."""
    key: StateKey
    ordinal: int
    """Tells apart the same state on several devices of one model."""


class Match(Struct):
    place: Place
    baseline: list[Measurement] = []
    candidate: list[Measurement] = []
    baseline_trials: list[int] = []
    candidate_trials: list[int] = []
    """Which of its side's trials each measurement is from."""

    def add(self, is_candidate: bool, trial: int, measurement: Measurement) -> None:
        (self.candidate if is_candidate else self.baseline).append(measurement)
        (self.candidate_trials if is_candidate else self.baseline_trials).append(trial)


def match_states(
    baseline: Sequence[Trial], candidate: Sequence[Trial], policy: Policy
) -> list[Match]:
    """Every selected state of either side, in the order of the files."""
    trials = [*baseline, *candidate]
    states = [state for trial in trials for run in trial.runs for state in run.states()]
    policy.selection.check(states, describe(baseline, candidate))
    by_file = all(trial.is_folder for trial in trials)
    by_position = policy.baseline_devices or policy.candidate_devices
    matches: dict[Place, Match] = {}
    for is_candidate, side in enumerate((baseline, candidate)):
        chosen = policy.candidate_devices if is_candidate else policy.baseline_devices
        for number, trial in enumerate(side):
            devices = _chosen_devices(trial, chosen) if by_position else ()
            aliases = _aliases(trials[0], trial, policy) if candidate and not by_position else {}
            for place, measurement in _places(trial, by_file, aliases, devices):
                if policy.selection.admits(measurement.state):
                    match = matches.get(place) or matches.setdefault(place, Match(place))
                    match.add(bool(is_candidate), number, measurement)
    return list(matches.values())


def match_reruns(trials: Sequence[Trial], policy: Policy) -> list[Match]:
    """Runs of unchanged code, which stand on both sides. Each GPU model has its own matches."""
    return [
        replace(match, candidate=match.baseline, candidate_trials=match.baseline_trials)
        for match in match_states(trials, (), policy)
    ]


def describe(*sides: Sequence[Trial]) -> str:
    return " and ".join(", ".join(str(trial.path) for trial in side) for side in sides if side)


def _places(
    trial: Trial, by_file: bool, aliases: Mapping[str, str], chosen: Sequence[int]
) -> Iterator[tuple[Place, Measurement]]:
    seen: Counter[tuple[str, str, StateKey]] = Counter()
    for run in trial.runs:
        for key, state in run.keyed_states():
            device = run.device_name(state.device)
            if chosen and state.device is not None:
                if state.device not in chosen:
                    continue
                device = f"device pair {chosen.index(state.device) + 1}"
            identity = run.path.name if by_file else "", aliases.get(device, device), key
            yield Place(*identity, seen[identity]), Measurement(run, state)
            seen[identity] += 1


def _gpu_models(trial: Trial) -> list[str]:
    """The models that ran something. Idle GPUs are listed in a file too."""
    used = (run.device_name(state.device) for run in trial.runs for state in run.states())
    return [name for name in dict.fromkeys(used) if name != HOST]


def _aliases(reference: Trial, trial: Trial, policy: Policy) -> dict[str, str]:
    """Pairs the GPU models that only one of the two has, if the policy allows that."""
    if trial is reference:
        return {}
    expected, found = _gpu_models(reference), _gpu_models(trial)
    lacking = [name for name in expected if name not in found]
    foreign = [name for name in found if name not in expected]
    if lacking and foreign and not policy.ignore_devices:
        raise InputError(
            f"{reference.path} ran on {', '.join(lacking)} but {trial.path} on "
            f"{', '.join(foreign)}; pass --ignore-devices to compare them anyway"
        )
    return dict(zip(foreign, lacking, strict=False))


def _chosen_devices(trial: Trial, chosen: Sequence[int]) -> Sequence[int]:
    used = {s.device for run in trial.runs for s in run.states() if s.device is not None}
    if absent := [device for device in chosen if device not in used]:
        raise InputError(f"{trial.path}: no state ran on device {absent[0]}")
    return chosen or sorted(used)
