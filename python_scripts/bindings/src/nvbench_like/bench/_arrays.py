"""Looks into what a function takes and returns: arrays of NumPy, PyTorch or CuPy, and numbers."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

# What separates another order of summation from a narrower type or a missing term.
_TOLERANCES = {
    "float64": 1e-11,
    "complex128": 1e-11,
    "float32": 2e-5,
    "complex64": 2e-5,
    "float16": 1e-2,
    "bfloat16": 4e-2,
}
_EIGHT_BIT_TOLERANCE = 0.25
_NUMBERS = (bool, int, float, complex)


class Leaf(NamedTuple):
    kind: type
    value: Any
    """A copy, if it is an array."""


class Tolerance(NamedTuple):
    """An element passes if |got - want| <= absolute + relative * |want|. NaN never does."""

    relative: float
    absolute: float


def leaves(value: Any, path: str) -> Iterator[tuple[str, Leaf]]:
    """A snapshot of all that plain tuples, lists and dicts hold."""
    if type(value) is list and value and set(map(type, value)) in ({int}, {float}):
        yield path, Leaf(np.ndarray, np.array(value))
    elif isinstance(value, tuple) or type(value) in (list, dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}[{key!r}]")
    elif type(value) in _NUMBERS or isinstance(value, np.number | np.bool_):
        yield path, Leaf(np.ndarray, np.array(value))
    elif is_array(value):
        is_torch = hasattr(value, "detach")
        yield path, Leaf(type(value), value.detach().clone() if is_torch else value.copy())
    else:
        yield path, Leaf(type(value), value)


def is_array(value: Any) -> bool:
    return hasattr(value, "dtype") and (hasattr(value, "copy") or hasattr(value, "clone"))


def type_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def usual_tolerance(array: Any) -> float:
    """Integers match exactly."""
    name = type_name(array)
    return _EIGHT_BIT_TOLERANCE if name.startswith("float8") else _TOLERANCES.get(name, 0)


def on_host(array: Any) -> Any:
    """As NumPy's, in a type whose arithmetic adds no error."""
    is_narrow = type_name(array).startswith(("bfloat", "float8", "float16"))
    if hasattr(array, "detach"):
        return (array.float() if is_narrow else array).cpu().numpy()
    array = np.asarray(array.get() if hasattr(array, "get") else array)
    return array.astype(np.float32) if is_narrow else array


def zeros_like(array: Any) -> Any:
    zeros = array.clone() if hasattr(array, "detach") else array.copy()
    zeros[...] = 0
    return zeros


def typical_size(arrays: list[Any]) -> float:
    """The median magnitude, which neither zeros nor a mask's huge filler move."""
    sizes = np.concatenate([np.abs(on_host(each)).ravel() for each in arrays])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(np.median(sizes)) if sizes.size else 0.0


def difference(got: Any, want: Any, tolerance: Tolerance | None) -> str:
    """Empty if two arrays of one shape and type agree. With no tolerance, they are identical."""
    with np.errstate(all="ignore"):
        # Where the arrays lie. Only a miss is worth copying them to the host.
        if not type_name(want).startswith("float8") and _agree(got, want, tolerance).all():
            return ""
        got, want = on_host(got), on_host(want)
        wrong = np.flatnonzero(~_agree(got, want, tolerance))
        if not wrong.size:
            return ""
        errors = np.abs(got.ravel()[wrong].astype(complex) - want.ravel()[wrong].astype(complex))
    worst = np.unravel_index(wrong[np.argmax(errors)], want.shape)  # A NaN counts as the largest.
    return (
        f"{wrong.size:,} of {want.size:,} elements differ; "
        f"the worst, at {list(map(int, worst))}, is {got[worst]!s} and should be {want[worst]!s}"
    )


def _agree(got: Any, want: Any, tolerance: Tolerance | None) -> Any:
    if tolerance is None:
        return (got == want) | ((got != got) & (want != want))
    if not any(tolerance):
        return got == want
    limit = tolerance.absolute + tolerance.relative * abs(want)
    return (got == want) | ((abs(got - want) <= limit) & (limit < math.inf))
