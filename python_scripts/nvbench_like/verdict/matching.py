"""Finds the same state in the runs of both sides."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from nvbench_like.errors import AmbiguousResultsError, InputError
from nvbench_like.results import Run, StateKey, read_run, read_subfolders, result_files, result_stem
from nvbench_like.results.selection import Selection
from nvbench_like.verdict.model import Match, MatchKey, Measurement
from nvbench_like.verdict.naming import executable_names, executables_of
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.renames import join_renamed, join_reshaped
from nvbench_like.verdict.respellings import join_respelt

HOST = "host"


class SuiteRun(Struct, frozen=True):
    """One run of a suite: a file, or a folder with a file for each executable."""

    path: Path
    runs: Sequence[Run]
    is_folder: bool = False
    is_stored: bool = False
    """From a history, whose runs come oldest first."""
    branch: str = ""
    commit: str = ""
    """Where a history has it."""

    @classmethod
    def of(cls, run: Run) -> "SuiteRun":
        return cls(run.path, [run])

    @classmethod
    def read(cls, path: Path, others: Sequence[Path] = ()) -> "SuiteRun":
        """`others` are runs of their own, even if they lie within this one's folder."""
        below = list(read_subfolders(path, others))
        try:
            files = result_files(path)
        except InputError as error:
            if not below or isinstance(error, AmbiguousResultsError):
                raise
            files = []
        return cls(path, [*map(read_run, files), *below], path.is_dir())

    def place_of(self, run: Run) -> Path:
        """The path of a run's file from the folder, by which it is paired."""
        is_inside = self.path in run.path.parents
        return run.path.relative_to(self.path) if is_inside else Path(run.path.name)


def match_states(
    baseline: Sequence[SuiteRun], candidate: Sequence[SuiteRun], policy: Policy
) -> list[Match]:
    """Every selected state of either side, in the order of the files."""
    suite_runs = [*baseline, *candidate]
    states = [state for suite_run in suite_runs for run in suite_run.runs for state in run.states()]
    by_file = all(suite_run.is_folder for suite_run in suite_runs)
    runs = [run for suite_run in suite_runs for run in suite_run.runs]
    files = _file_names(suite_runs) if by_file else {}
    executables = {id(run): executable_names(run, files.get(id(run), "")) for run in runs}
    selection = policy.selection.with_executables(states, set().union(*executables.values()))
    selection.check(states, describe(baseline, candidate))
    has_table = any(run.meta.is_table for run in runs)
    by_position = policy.baseline_devices or policy.candidate_devices
    renames = policy.all_renames if candidate else ()
    matches: dict[MatchKey, Match] = {}
    for is_candidate, side in enumerate((baseline, candidate)):
        chosen = policy.candidate_devices if is_candidate else policy.baseline_devices
        for number, suite_run in enumerate(side):
            devices = _chosen_devices(suite_run, chosen) if by_position else ()
            aliases = (
                _aliases(suite_runs[0], suite_run, policy) if candidate and not by_position else {}
            )
            for place, measurement in _places(suite_run, files, aliases, devices, has_table):
                run, state = measurement
                if renames or selection.admits(state, executables[id(run)]):
                    match = matches.get(place) or matches.setdefault(place, Match(place))
                    match.add(bool(is_candidate), number, measurement)
    found = list(matches.values())
    for match in found:
        match.has_history = baseline[0].is_stored
    if renames:
        found = [match for match in join_renamed(found, renames) if _is_selected(match, selection)]
    return join_reshaped(join_respelt(found), renames)


def _file_names(suite_runs: Sequence[SuiteRun]) -> dict[int, str]:
    """By the `id` of each run. The files of one executable get one name, whatever their format."""
    places = {id(run): each.place_of(run) for each in suite_runs for run in each.runs}
    names = {(place.parent, result_stem(place)): str(place) for place in places.values()}
    return {run: names[place.parent, result_stem(place)] for run, place in places.items()}


def _is_selected(match: Match, selection: Selection) -> bool:
    """A renamed state is selected by either name of its benchmark, and by its new axes."""
    state, key = (match.candidate or match.baseline)[0].state, match.place.key
    names = {key.benchmark, (match.baseline_key or key).benchmark}
    values = state.axis_values if match.candidate else dict(key.axis_values)
    return any(
        selection.admits(replace(state, benchmark=name, axis_values=values), executables_of(match))
        for name in names
    )


def match_reruns(suite_runs: Sequence[SuiteRun], policy: Policy) -> list[Match]:
    """Matches runs of unchanged code, which then stand on both sides. GPU models stay apart."""
    return [
        replace(match, candidate=match.baseline, candidate_runs=match.baseline_runs)
        for match in match_states(suite_runs, (), policy)
    ]


def describe(*sides: Sequence[SuiteRun]) -> str:
    return " and ".join(
        ", ".join(str(suite_run.path) for suite_run in side) for side in sides if side
    )


def _places(
    suite_run: SuiteRun,
    files: Mapping[int, str],
    aliases: Mapping[str, str],
    chosen: Sequence[int],
    has_table: bool,
) -> Iterator[tuple[MatchKey, Measurement]]:
    """Each state of a run with its key. If folders are compared, `files` names each file."""
    seen: Counter[tuple[str, str, StateKey]] = Counter()
    for run in suite_run.runs:
        file = files.get(id(run), "")
        for key, state in run.keyed_states(has_table):
            device = run.device_name(state.device)
            if chosen and state.device is not None:
                if state.device not in chosen:
                    continue
                device = f"device pair {chosen.index(state.device) + 1}"
            identity = file, aliases.get(device, device), key
            yield MatchKey(*identity, seen[identity]), Measurement(run, state)
            seen[identity] += 1


def _gpu_models(suite_run: SuiteRun) -> list[str]:
    """The models that ran something. Idle GPUs are listed in a file too."""
    used = (run.device_name(state.device) for run in suite_run.runs for state in run.states())
    return [name for name in dict.fromkeys(used) if name != HOST]


def _aliases(reference: SuiteRun, suite_run: SuiteRun, policy: Policy) -> dict[str, str]:
    """Pairs the GPU models that only one of the two has, if the policy allows that."""
    if suite_run is reference:
        return {}
    expected, found = _gpu_models(reference), _gpu_models(suite_run)
    lacking = [name for name in expected if name not in found]
    foreign = [name for name in found if name not in expected]
    if lacking and foreign and not policy.ignore_devices:
        raise InputError(
            f"{reference.path} ran on {', '.join(lacking)} but {suite_run.path} on "
            f"{', '.join(foreign)}; pass --ignore-devices to compare them anyway"
        )
    return dict(zip(foreign, lacking, strict=False))


def _chosen_devices(suite_run: SuiteRun, chosen: Sequence[int]) -> Sequence[int]:
    used = {s.device for run in suite_run.runs for s in run.states() if s.device is not None}
    if absent := [device for device in chosen if device not in used]:
        raise InputError(f"{suite_run.path}: no state ran on device {absent[0]}")
    return chosen or sorted(used)
