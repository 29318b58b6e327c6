"""Pairs the kernels of two builds, and says which differ."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, get_args

from msgspec import Struct

from nvbench_like.kernels.build import Kernel
from nvbench_like.kernels.disassembly import instructions
from nvbench_like.kernels.tools import MissingToolError

Change = Literal["changed", "added", "removed", "same"]
CHANGES: tuple[Change, ...] = get_args(Change)

_INCIDENTAL = re.compile(r"(?<=#)\d+(?=\})|\b(?:CUB|THRUST|_V)_\d\w*|\b_INTERNAL_\w+")
"""In a name: a lambda's number, a library's version, or the hash of a source file."""


class Pair(Struct, frozen=True):
    change: Change
    old: Kernel | None
    new: Kernel | None
    variables: Sequence[str] = ()
    """Those with a new initial value, in memory that the kernel may read."""

    @property
    def kernel(self) -> Kernel:
        return next(filter(None, (self.new, self.old)))


def pair_kernels(old: Sequence[Kernel], new: Sequence[Kernel]) -> list[Pair]:
    """By architecture, then in the order of `CHANGES`, then by name."""
    families: dict[object, tuple[list[Kernel], list[Kernel]]] = defaultdict(lambda: ([], []))
    for side, kernels in enumerate((old, new)):
        for kernel in kernels:
            families[kernel.architecture, _INCIDENTAL.sub("", kernel.name)][side].append(kernel)
    pairs = [pair for sides in families.values() for pair in _pair_off(*sides)]
    return sorted(pairs, key=_place)


def _pair_off(old: list[Kernel], new: list[Kernel]) -> Iterator[Pair]:
    """Equal code goes together first, as names are not unique and lambdas are renumbered."""
    likenesses: list[Callable[[Kernel], object]] = [
        lambda kernel: (kernel.name, kernel.digest, kernel.resources),
        lambda kernel: (kernel.digest, kernel.resources),
        lambda kernel: kernel.name,
        lambda kernel: None,
    ]
    for key in likenesses:
        for before in list(old):
            if after := next((each for each in new if key(each) == key(before)), None):
                old.remove(before)
                new.remove(after)
                yield _compare(before, after)
    yield from (Pair("removed", kernel, None) for kernel in old)
    yield from (Pair("added", None, kernel) for kernel in new)


def _compare(old: Kernel, new: Kernel) -> Pair:
    variables = [
        name
        for name, (bank, value) in new.variables.items()
        if old.variables.get(name, (bank, value))[1] != value and _may_read(new, bank, name)
    ]
    is_same = (old.digest, old.resources) == (new.digest, new.resources) and not variables
    return Pair("same" if is_same else "changed", old, new, variables)


def _may_read(kernel: Kernel, bank: int, variable: str) -> bool:
    if variable in kernel.named_variables:
        return True
    if not kernel.is_linked:
        return False
    try:
        return any(f"c[{bank:#x}]" in line for line in instructions(kernel))
    except MissingToolError:
        return True


def _place(pair: Pair) -> tuple[int, str, int, str]:
    architecture = pair.kernel.architecture
    number = int(re.sub(r"\D", "", architecture))
    return number, architecture, CHANGES.index(pair.change), pair.kernel.name
