"""A kernel's instructions, without what depends on where they lie."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from nvbench_like.errors import InputError
from nvbench_like.kernels import tools
from nvbench_like.kernels.build import Kernel

_INSTRUCTION = re.compile(r"^\s*/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;", re.MULTILINE)
_TARGET = re.compile(r"(\b(?:BRA|BSSY|CALL\.REL)\b.*)0x([0-9a-f]+)$")


def instructions(kernel: Kernel) -> list[str]:
    """With those of the callees that have sections of their own."""
    listings = _listings(kernel.cubin)
    lines = []
    for function in kernel.functions:
        found = _INSTRUCTION.findall(listings.get(function, ""))
        own = [_relative(" ".join(text.split()), int(address, 16)) for address, text in found]
        while own and own[-1] == "NOP":
            own.pop()
        if not own:
            raise InputError(f"cuobjdump gave no instructions for {kernel.name}")
        lines += own
    return lines


@lru_cache(maxsize=4)
def _listings(cubin: Path) -> Mapping[str, str]:
    _, *parts = re.split(r"Function : (\S+)", tools.output("cuobjdump", "-sass", cubin))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _relative(text: str, address: int) -> str:
    return _TARGET.sub(lambda jump: f"{jump[1]}{int(jump[2], 16) - address:+#x}", text)
