"""Reads the kernels of an executable, library, object file or cubin."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.sections import Symbol
from msgspec import Struct

from nvbench_like.errors import InputError
from nvbench_like.kernels import tools
from nvbench_like.kernels.cubin import Cubin

_USAGE = re.compile(r"Function (\S+):\s+REG:(\d+) STACK:(\w+) SHARED:(\d+)")
_ARCHITECTURE = re.compile(r"\.(sm_(\d+)[a-z]?)\.cubin$")
_RESERVED_FROM, _RESERVED = 90, 1024
"""From that architecture on, a linked kernel's shared memory includes the driver's bytes."""


class Resources(Struct, frozen=True):
    registers: int
    shared_memory: int
    """Static, in bytes as declared."""
    stack: int | None
    """Bytes for each thread, spills included. None where recursion leaves it open."""
    code_size: int


class Kernel(Struct, frozen=True):
    """One kernel's machine code for one architecture."""

    name: str
    architecture: str
    resources: Resources
    digest: bytes
    symbol: str
    functions: Sequence[str]
    """The symbols of the kernel and of the callees that lie outside it."""
    cubin: Path
    is_linked: bool
    variables: Mapping[str, tuple[int, bytes]]
    """Those of its cubin: see `Cubin.variables`."""
    named_variables: Sequence[str]
    """Those that its relocations name. Linked code also reaches others, by constant banks."""


def read_kernels(path: Path, scratch: Path) -> list[Kernel]:
    """Leaves the cubins in the new folder `scratch`. It is an error if there is no kernel."""
    if not path.is_file():
        raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    scratch.mkdir()
    extracted = tools.run("cuobjdump", "-xelf", "all", path.absolute(), folder=scratch)
    if extracted.code and "does not contain device code" not in extracted.err:
        raise extracted.failure(f"cannot read {path}")
    try:
        found = [kernel for cubin in sorted(scratch.iterdir()) for kernel in _of_cubin(cubin)]
    except (ELFError, LookupError, OverflowError, ValueError) as error:
        raise InputError(f"{path}: its GPU code is damaged or of an unknown layout") from error
    if not found:
        if "PTX file" in tools.run("cuobjdump", "-lptx", path.absolute()).out:
            raise InputError(
                f"{path} has PTX but no kernel in machine code; build with -arch=sm_NN"
            )
        raise InputError(f"{path} has no kernels; are they in a shared library that it loads?")
    # Each source file that uses a template has a copy of it.
    return list({(k.architecture, k.symbol, k.digest, k.resources): k for k in found}.values())


def _of_cubin(path: Path) -> Iterator[Kernel]:
    if not (architecture := _ARCHITECTURE.search(path.name)):
        raise ValueError(path.name)
    usage = {
        name: rest for name, *rest in _USAGE.findall(tools.output("cuobjdump", "-res-usage", path))
    }
    with path.open("rb") as file:
        cubin = Cubin(file)
        symbols, variables = cubin.kernels(), cubin.variables()
        names = tools.demangled([*variables, *(symbol.name for symbol in symbols)])
        values = {names[symbol]: value for symbol, value in variables.items()}
        for symbol in symbols:
            yield Kernel(
                name=names[symbol.name],
                architecture=architecture[1],
                resources=_resources(cubin, symbol, usage[symbol.name], int(architecture[2])),
                digest=cubin.digest(symbol),
                symbol=symbol.name,
                functions=cubin.functions(symbol),
                cubin=path,
                is_linked=cubin.is_linked,
                variables=values,
                named_variables=[names[name] for name in cubin.used(symbol) if name in variables],
            )


def _resources(cubin: Cubin, kernel: Symbol, usage: Sequence[str], architecture: int) -> Resources:
    registers, stack, shared = int(usage[0]), usage[1], int(usage[2])
    if not cubin.is_linked:
        shared = cubin.unlinked_shared_memory(kernel)
    elif architecture >= _RESERVED_FROM and shared >= _RESERVED:
        shared -= _RESERVED
    return Resources(
        registers, shared, int(stack) if stack.isdigit() else None, cubin.code_size(kernel)
    )
