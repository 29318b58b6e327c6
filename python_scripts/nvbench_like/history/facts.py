"""Which facts keep the runs of a device apart: labels, and what the record says of the machine.

`compare_records` says whether two runs differ in a fact. The order of the runs, and their times,
show whether one value replaced another or both are in use.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import median
from typing import Literal

from nvbench_like.history.runs import RunStore, StoredRun
from nvbench_like.results import RecordDifference, RunRecord, compare_records
from nvbench_like.results.record import conditions_of
from nvbench_like.stats.constants import STEP_NOISE_FLOOR, STEP_SIDE, UNLIKE_FACTOR

Role = Literal["splits", "ignored", "side by side", "unclear", "replaced", "names a run"]
"""What a fact means for a series. The first two are the user's choice, and the others are judged
from the runs. Only `splits` and `side by side` keep runs apart."""

_RECORDED_NAMES = {"gpu": "gpu_model", "version": "tool_version"}
"""These two get longer names, since users often have a label `gpu` or `version`."""
_RECORDED = {"driver", "toolkit", "compiler", "cpu", "build_type", *_RECORDED_NAMES.values()}
_PART_OF_THE_PLACE = ("method", ""), ("label", "commit"), ("label", "branch")
"""These say in which series, at which commit and on which branch a time is stored."""
_SAMPLED_PAIRS = 15
_FEWEST_SHARED_COMMITS = 3
_MOST_STRETCHES = 6

RunPair = tuple[StoredRun, StoredRun]


def fact_name(kind: str, name: str) -> str:
    """What `history labels` calls a recorded fact or a label."""
    if kind != "label":
        return _RECORDED_NAMES.get(kind, kind)
    return f"label {name}" if name in _RECORDED else name


def facts_of(record: RunRecord | None) -> dict[str, str]:
    conditions = conditions_of(record or RunRecord()).items()
    return {fact_name(*key): value for key, value in conditions if key not in _PART_OF_THE_PLACE}


def fact_differences(old: RunRecord | None, new: RunRecord | None) -> dict[str, RecordDifference]:
    """By the fact's name. Nothing differs from a run that was stored without a record."""
    differences = compare_records(old, new).differences if old and new else ()
    return {fact_name(each.kind, each.name): each for each in differences}


def roles_of(runs: Sequence[StoredRun], store: RunStore) -> dict[str, Role]:
    """For each fact that differs between these runs, which are oldest first."""
    runs = [run for run in runs if run.record]
    facts = [facts_of(run.record) for run in runs]
    roles: dict[str, Role] = {}
    for name in sorted({name for each in facts for name in each}):
        values = {run.id: each.get(name, "") for run, each in zip(runs, facts, strict=True)}
        if name in store.label_rules:
            roles[name] = "splits" if store.label_rules[name] else "ignored"
        elif differing := _runs_that_differ(name, runs, values):
            roles[name] = _role(differing, values, store)
    return roles


def _runs_that_differ(
    name: str, runs: Sequence[StoredRun], values: Mapping[int, str]
) -> list[StoredRun]:
    """Those that differ from another in this fact. A run that did not record it does not."""
    examples = {values[run.id]: run.record for run in runs}
    differing = {
        value
        for value, record in examples.items()
        if any(name in fact_differences(record, other) for other in examples.values())
    }
    return [run for run in runs if values[run.id] in differing]


def _role(runs: Sequence[StoredRun], values: Mapping[int, str], store: RunStore) -> Role:
    commits_with = defaultdict(set)
    for run in runs:
        commits_with[values[run.id]].add(run.position)
    given = [values[run.id] for run in runs if values[run.id]]
    recurring = sum(len(commits_with[value]) > 1 for value in given)
    if len(given) > 1 and 2 * recurring < len(given):
        return "names a run"

    # Pairs of runs of one executable: where the value switched, and where it was the same again.
    previous: dict[str, StoredRun] = {}
    previous_alike: dict[tuple[str, str], StoredRun] = {}
    switches: list[RunPair] = []
    stays: list[RunPair] = []
    has_returned = False
    for run in runs:
        kind = run.executable, values[run.id]
        if (last := previous.get(run.executable)) and values[last.id] != values[run.id]:
            switches.append((last, run))
            has_returned |= kind in previous_alike
        if kind in previous_alike:
            stays.append((previous_alike[kind], run))
        previous[run.executable] = previous_alike[kind] = run

    at_one_commit = {a.position: (a, b) for a, b in switches if a.position == b.position}
    if not at_one_commit and (not has_returned or _was_tried_first(runs, values)):
        return "replaced"
    # Two setups share most commits. A commit that is retried under another label is an exception.
    positions = {run.position for run in runs}
    first, last_shared = min(at_one_commit, default=0), max(at_one_commit, default=0)
    is_regular = 2 * len(at_one_commit) >= sum(first <= each <= last_shared for each in positions)
    enough = min(_FEWEST_SHARED_COMMITS, max(len(positions) - 1, 1))
    if is_regular and len(_distances(list(at_one_commit.values()), store)) >= enough:
        return "side by side"
    # Values that take turns may be two machines, or two authors. Their times tell which.
    across, within = _distances(switches, store), _distances(stays, store)
    if not across:
        return "replaced"  # They ran other states, as shards do.
    if not within or median(across) > UNLIKE_FACTOR * max(median(within), STEP_NOISE_FLOOR):
        return "side by side"
    return "unclear"


def _was_tried_first(runs: Sequence[StoredRun], values: Mapping[int, str]) -> bool:
    """Whether a new value has stayed after a rollback or two, as an upgrade does."""
    stretches = [
        (value, {run.position for run in own})
        for value, own in groupby(runs, lambda r: values[r.id])
    ]
    (first, _), (last, commits) = stretches[0], stretches[-1]
    return len(stretches) <= _MOST_STRETCHES and first != last and len(commits) >= STEP_SIDE


def _distances(pairs: Sequence[RunPair], store: RunStore) -> list[float]:
    """How far the times of the newest pairs differ. Pairs that share no state are left out."""
    return list(filter(math.isfinite, (store.distance(*pair) for pair in pairs[-_SAMPLED_PAIRS:])))
