"""`tune.json`, and the JSON of `best`."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from nvbench_like.tune.best import Best
from nvbench_like.tune.model import TIME, Goal, Objective
from nvbench_like.tune.standings import TuneResult
from nvbench_like.views.tune.search_warnings import search_warnings

FORMAT = 1
_COST_KEYS = {"seconds": "value", "default_seconds": "default_value", "tie_seconds": "tie_values"}
_SETTINGS_KEYS = {"configuration", "default", "workload", "worst_workload", "per", "ties"}
"""They hold the user's names, which are never ours to rename."""


def search_json(result: TuneResult) -> str:
    implementations = {n: i for s in result.standings for n, i in s.goal.implementations.items()}
    names = {n: each for s in result.standings for n, each in s.goal.names.items()}
    everything = Goal(implementations=implementations, names=names)
    evaluations = [
        {"configuration": each.configuration, "status": each.status}
        | {"seconds": everything.seconds(each.readings), "reason": each.reason}
        | {"readings": each.readings}
        for each in result.evaluations
    ]
    document: dict[str, object] = {"winners": result.winners}
    document["warnings"] = list(search_warnings(result))
    fastest = (each.goal.fastest_by_time(result.evaluations) for each in result.standings)
    document["fastest_by_time"] = [each[0] for each in fastest if each]
    document |= {"seed": result.seed, "macros": result.macros, "evaluations": evaluations}
    return _text(document | {"implementations": list(implementations.values())}, result.objective)


def best_json(results: Sequence[Best], objective: Objective) -> str:
    benchmarks = []
    for best in results:
        fields = msgspec.structs.asdict(best)
        implementations = list(fields.pop("goal").implementations.values())
        benchmarks.append(fields | {"implementations": implementations})
    return _text({"benchmarks": benchmarks}, objective)


def _text(fields: object, objective: Objective) -> str:
    document = msgspec.to_builtins(fields)
    if objective != TIME:
        document = _with_values(document, objective)
    return json.dumps({"format": FORMAT, "objective": objective.name, **document}, indent=1) + "\n"


def _with_values(part: Any, objective: Objective) -> Any:
    """Puts the objective's values in place of the costs, which are not seconds."""
    if isinstance(part, list | tuple):
        return [_with_values(each, objective) for each in part]
    if not isinstance(part, dict):
        return part
    converted = {}
    for name, entry in part.items():
        if name not in _COST_KEYS:
            converted[name] = entry if name in _SETTINGS_KEYS else _with_values(entry, objective)
        elif isinstance(entry, list):
            converted[_COST_KEYS[name]] = list(map(objective.convert, entry))
        else:
            converted[_COST_KEYS[name]] = entry and objective.convert(entry)
    return converted
