"""What the ELF structure of one cubin tells: its kernels, their code, and its variables."""

import hashlib
from collections import defaultdict
from typing import BinaryIO

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import Symbol, SymbolTableSection

_BANKS = {".nv.constant3": 3, ".nv.global.init": 4}
"""The constant bank through which code reaches the variables of a section."""


class Cubin:
    def __init__(self, file: BinaryIO) -> None:
        elf = ELFFile(file)
        self.is_linked = elf["e_type"] != "ET_REL"
        self._sections = list(elf.iter_sections())
        self._by_name = {section.name: section for section in self._sections}
        table = self._by_name.get(".symtab")
        self._symbols = list(table.iter_symbols()) if isinstance(table, SymbolTableSection) else []
        self._uses: dict[int, list[Symbol]] = defaultdict(list)
        for section in self._sections:
            if isinstance(section, RelocationSection) and "debug" not in section.name:
                targets = (self._symbols[each["r_info_sym"]] for each in section.iter_relocations())
                self._uses[section["sh_info"]] += targets

    def kernels(self) -> list[Symbol]:
        """Unlike other functions, each has a constant bank for its parameters."""
        defined = filter(_is_defined, self._symbols)
        return [each for each in defined if f".nv.constant0.{each.name}" in self._by_name]

    def functions(self, kernel: Symbol) -> list[str]:
        names = {self._sections[index].name.removeprefix(".text.") for index in self._code(kernel)}
        return [kernel.name, *sorted(names - {kernel.name})]

    def used(self, kernel: Symbol) -> dict[str, Symbol]:
        return {each.name: each for index in self._reached(kernel) for each in self._uses[index]}

    def code_size(self, kernel: Symbol) -> int:
        return sum(self._sections[index]["sh_size"] for index in self._code(kernel))

    def digest(self, kernel: Symbol) -> bytes:
        """Of its code, that of its callees, and the constants that the compiler made for it."""
        parts = sorted(self._sections[index].data() for index in self._code(kernel))
        if constants := self._by_name.get(f".nv.constant2.{kernel.name}"):
            parts.append(constants.data())
        return hashlib.sha256(b"".join(parts)).digest()

    def unlinked_shared_memory(self, kernel: Symbol) -> int:
        """Only the linker gives a kernel its shared memory, so this adds up its variables."""
        defined = filter(_is_defined, self.used(kernel).values())
        return sum(s["st_size"] for s in defined if ".shared" in self._sections[s["st_shndx"]].name)

    def variables(self) -> dict[str, tuple[int, bytes]]:
        """The bank and the initial value of each `__constant__` and `__device__` variable."""
        found = {}
        for symbol in filter(_is_defined, self._symbols):
            section, start = self._sections[symbol["st_shndx"]], symbol["st_value"]
            # Names with a `$` are string literals, numbered through the file.
            if section.name in _BANKS and symbol["st_size"] and "$" not in symbol.name:
                value = section.data()[start : start + symbol["st_size"]]
                found[symbol.name] = _BANKS[section.name], value
        return found

    def _reached(self, kernel: Symbol) -> set[int]:
        """The sections that relocations lead to: under -rdc, each callee has its own."""
        reached, due = set(), [kernel["st_shndx"]]
        while due:
            reached.add(index := due.pop())
            due += {each["st_shndx"] for each in self._uses[index] if _is_defined(each)} - reached
        return reached

    def _code(self, kernel: Symbol) -> list[int]:
        return [i for i in self._reached(kernel) if self._sections[i].name.startswith(".text.")]


def _is_defined(symbol: Symbol) -> bool:
    return isinstance(symbol["st_shndx"], int)
