"""Series as arrays, for the rules."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nvbench_like.verdict.noise import Floats
from nvbench_like.verdict.series import Series


def scores(series: Sequence[Series], is_candidate: bool) -> Floats:
    """One side's scores, with a row for each run and a column for each series."""
    rows, columns, values = [], [], []
    for column, each in enumerate(series):
        match = each.match
        side = match.candidate if is_candidate else match.baseline
        rows += match.candidate_runs if is_candidate else match.baseline_runs
        columns += [column] * len(side)
        values += [each.score(state) for _, state in side]
    table = np.full((max(rows, default=0) + 1, len(series)), np.nan)
    table[rows, columns] = values
    return table


def errors(series: Sequence[Series]) -> Floats:
    """The standard error of the difference between the last run of each side."""
    last_runs = ((each, each.match.baseline[-1], each.match.candidate[-1]) for each in series)
    return np.array([math.hypot(s.error(a.state), s.error(b.state)) for s, a, b in last_runs])


def thresholds(series: Sequence[Series]) -> Floats:
    return np.array([each.threshold for each in series], float)


def groups(series: Sequence[Series]) -> NDArray[np.int_]:
    """A number for each series, shared by those of one kind on one device model."""
    numbers: dict[tuple[str, str], int] = {}
    keys = ((each.match.place.device, each.kind) for each in series)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
