"""Where a pytest command with the fixture `nvbench` differs from an executable."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from nvbench_like.errors import InputError

_PREFIX = "--nvbench-"
_SHARED_FLAGS = {"--json", "--max-time", "--min-samples", "--states", "--timer"}
_MODULES = "modules.json"
_INSTALLED = {"site-packages", "dist-packages"}

EXIT_CODES = (0, 1)
"""Those after which every test has run."""


def is_pytest(version: str) -> bool:
    return bool(re.search(r"^pytest \d", version, re.MULTILINE))


def given_flags(words: Sequence[str]) -> set[str]:
    """The plugin's flags among `words`, as an executable spells them."""
    flags = (word.partition("=")[0] for word in words if word.startswith(_PREFIX))
    return {"--" + flag.removeprefix(_PREFIX) for flag in flags}


def respell(flags: Sequence[str], scratch: Path) -> list[str]:
    """Each value is joined to its flag, or pytest would look for its root folder there."""
    if "-d" in flags:
        raise InputError("--device is not for pytest; set CUDA_VISIBLE_DEVICES instead")
    pairs = pairwise(flags)
    own = [f"{_PREFIX}{flag[2:]}={value}" for flag, value in pairs if flag in _SHARED_FLAGS]
    return [*own, f"{_PREFIX}only", f"{_PREFIX}modules={scratch / _MODULES}"]


def loaded_modules(scratch: Path) -> dict[str, Path]:
    """The top-level modules of the latest run, by name."""
    files = json.loads((scratch / _MODULES).read_text())
    return {name: Path(file).resolve() for name, file in files.items() if file}


def shared_modules(roots: Sequence[Path], loaded: Sequence[Mapping[str, Path]]) -> list[str]:
    """The project's own modules that two checkouts both import from one file."""
    first, second = (root.resolve() for root in roots)

    def is_own(name: str, file: Path) -> bool:
        if _INSTALLED.isdisjoint(file.parts) and {first, second} & set(file.parents):
            return True
        places = (second / folder / name for folder in ("", "src", "python"))
        return any((p / "__init__.py").exists() or p.with_suffix(".py").exists() for p in places)

    both = [] if first == second else loaded[0].items() & loaded[1].items()
    return sorted(name for name, file in both if is_own(name, file))
