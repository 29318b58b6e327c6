"""The outcome of a search, measured or replayed, and its file `tune.json`."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from nvbench_like.tune.model import FORMAT, Evaluation, Goal, Settings, Winner, spelled
from nvbench_like.tune.standings import Standings


class Found(NamedTuple):
    standings: Sequence[Standings]
    """For each group of workloads."""
    winners: Sequence[Winner]
    """For those groups in which something worked."""
    default: Settings
    """As asked for, even where another stands in."""
    macros: Sequence[str]
    """The names in a configuration that are set by `#define`; the others are axes."""
    seed: int

    @property
    def evaluations(self) -> list[Evaluation]:
        return [evaluation for evaluation, _ in self.standings[0].entries]

    def winner(self, standings: Standings) -> Winner | None:
        return next((each for each in self.winners if each.per == standings.goal.per), None)

    def warnings(self) -> Iterator[str]:
        for standings in self.standings:
            where = f" for {spelled(standings.goal.per)}" if standings.goal.per else ""
            if not (winner := self.winner(standings)):
                yield f"No configuration worked{where}."
                continue
            if winner.default != self.default:
                own = (each for each in self.evaluations if each.configuration == self.default)
                fate = next((_fate(standings.goal, each) for each in own), "absent or failed")
                yield (
                    f"The default, {spelled(self.default) or 'the base'}, does not work{where} "
                    f"({fate}), so the first configuration that does stands in for it."
                )
            if left_out := standings.left_out():
                yield f"Not counted, as the default does not run it: {'; '.join(left_out)}."

    def as_json(self) -> str:
        evaluations = [
            {"configuration": each.configuration, "status": each.status}
            | {"seconds": Goal().seconds(each.readings), "reason": each.reason}
            | {"readings": each.readings}
            for each in self.evaluations
        ]
        document = {"format": FORMAT, "winners": self.winners, "warnings": list(self.warnings())}
        document |= {"seed": self.seed, "macros": self.macros, "evaluations": evaluations}
        return json.dumps(msgspec.to_builtins(document), indent=1) + "\n"


def _fate(goal: Goal, evaluation: Evaluation) -> str:
    own = Evaluation.of(evaluation.configuration, goal.own(evaluation.readings))
    return own.reason or own.status
