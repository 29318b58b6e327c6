"""Turns the parameters of some states into axes."""

import enum
import math
import numbers
from collections.abc import Mapping, Sequence
from typing import NamedTuple

Value = int | float | str


class Axes(NamedTuple):
    values: dict[str, list[Value]]
    """Each axis's distinct values, which are of one type."""
    points: list[int]
    """For each state, the positions of its values as one number, the first axis's lowest."""

    @property
    def are_distinct(self) -> bool:
        """Whether each state has a point of its own, and it fits the engine's 64 bits."""
        is_small = math.prod(map(len, self.values.values())) < 2**63
        return is_small and len(set(self.points)) == len(self.points)


def axes_of(rows: Sequence[Mapping[str, Value]]) -> Axes:
    """Every row has the same names."""
    values, points, stride = {}, [0] * len(rows), 1
    for name in rows[0]:
        column = _of_one_type([row[name] for row in rows])
        values[name] = list(dict.fromkeys(column))
        positions = {value: position for position, value in enumerate(values[name])}
        points = [p + stride * positions[value] for p, value in zip(points, column, strict=True)]
        stride *= len(positions)
    return Axes(values, points)


def as_value(parameter: object) -> Value | None:
    """None for an object whose text might differ in the next process, or be no name for it."""
    match parameter:
        case enum.Enum():
            return parameter.name
        case bool() | None | str():
            return printable(str(parameter))
        case numbers.Integral():
            return int(parameter) if abs(int(parameter)) < 2**63 else str(parameter)
        case numbers.Real():
            return float(parameter) if math.isfinite(parameter) else str(parameter)
        case tuple() | list():
            parts = [as_value(each) for each in parameter]
            return None if None in parts or len(parts) > 16 else f"({', '.join(map(str, parts))})"
    if type(parameter).__name__.lower().endswith(("dtype", "device")):
        return str(parameter)
    name = getattr(parameter, "__name__", None)
    return name if isinstance(name, str) and name.isidentifier() else None


def printable(text: str) -> str:
    """Without the lone surrogates that stand for a file name's bytes."""
    return text.encode(errors="backslashreplace").decode()


def _of_one_type(column: list[Value]) -> list[Value]:
    kinds = set(map(type, column))
    if len(kinds) == 1:
        return column
    return [str(value) if str in kinds else float(value) for value in column]
