"""One executable for each setting of the macros, built once."""

import hashlib
import re
import shlex
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nvbench_like.errors import InputError
from nvbench_like.programs.children import Children
from nvbench_like.tune.macros import define_lines
from nvbench_like.tune.model import Key, Settings, key

OUTPUT = "{output}"
_PLACEHOLDER = re.compile(r"\{(output|defines|header)\}")
_FIRST_LIMIT, _SMALLEST_LIMIT, _TIMES_THE_LONGEST = 3600.0, 120.0, 10


class BuildFailure(Exception):
    """The message is the compiler's first error."""


class Builder(NamedTuple):
    """Shell commands, with placeholders."""

    variant: str
    base: str | None
    """Builds the default, where that is none of the variants."""
    jobs: int
    timeout: float | None


def plain_builder(build: str, command: Sequence[str], jobs: int, timeout: float | None) -> Builder:
    found = set(_PLACEHOLDER.findall(build))
    if "output" not in found or not found & {"defines", "header"}:
        raise InputError(
            "--build needs {output}, and {defines} or {header}, as in "
            "'nvcc {defines} bench.cu -o {output}'"
        )
    if not any(OUTPUT in word for word in command):
        raise InputError("with --build, COMMAND must run {output}, as in '{output} -b scan'")
    return Builder(build, None, jobs, timeout)


def cccl_builder(base: Path, build: str | None, timeout: float | None) -> Builder:
    """`base` is `BUILD/bin/ALG.base`. Variants share a header and a target, so they take turns."""
    folder, variant = base.absolute().parent.parent, base.with_suffix(".variant")
    if not folder.is_dir():
        raise InputError(f"{base}: there is no build folder {folder}")
    if build and "{target}" not in build:
        raise InputError("--build needs {target} for CCCL, as in 'ninja -C build {target}'")

    def steps(executable: Path) -> str:
        template = build or f"cmake --build {shlex.quote(str(folder))} --target {{target}}"
        command = template.replace("{target}", shlex.quote(executable.name))
        return f"({command}\n) && cp {shlex.quote(str(executable))} {OUTPUT}"

    header = shlex.quote(str(folder / f"{variant.name}.h"))
    return Builder(f"cp {{header}} {header} && {steps(variant)}", steps(base), 1, timeout)


class Builds:
    """May be used from several threads. Executables stay in `folder` for a resumed run."""

    def __init__(self, builder: Builder, folder: Path) -> None:
        self.builder, self._folder = builder, folder.absolute()
        self.failures: dict[Key, str] = {}
        self.fixed: Settings = {}
        """Further macros for every variant."""
        self.children = Children()
        self._slots = threading.Semaphore(builder.jobs)
        self._locks: dict[Key, threading.Lock] = defaultdict(threading.Lock)
        self._longest = 0.0

    def executable(self, macros: Settings) -> Path:
        """Of the base, for no macros. Raises `BuildFailure`."""
        folder = self._folder / hashlib.sha256(repr(macros).encode()).hexdigest()[:16]
        with self._locks[key(macros)]:
            if key(macros) in self.failures:
                raise BuildFailure(self.failures[key(macros)])
            if not (folder / "seconds").exists():
                with self._slots:
                    if problem := self._build(macros, folder):
                        self.failures[key(macros)] = f"{problem} (see {folder / 'log'})"
                        raise BuildFailure(self.failures[key(macros)])
            self._longest = max(self._longest, float((folder / "seconds").read_text() or 0))
        return folder / "program"

    def _build(self, macros: Settings, folder: Path) -> str | None:
        """Returns what went wrong."""
        folder.mkdir(parents=True, exist_ok=True)
        output, header = folder / "program", folder / "macros.h"
        output.unlink(missing_ok=True)
        defined = {**macros, **self.fixed}
        header.write_text("".join(f"{line}\n" for line in define_lines(defined)))
        words = {"output": [str(output)], "header": [str(header)]}
        words["defines"] = [f"-D{name}={value}" for name, value in defined.items()]
        template = self.builder.variant if macros else self.builder.base or ""
        command = _PLACEHOLDER.sub(lambda found: shlex.join(words[found[1]]), template)
        usual = max(_TIMES_THE_LONGEST * self._longest, _SMALLEST_LIMIT)
        limit = self.builder.timeout or (usual if self._longest else _FIRST_LIMIT)
        start = time.monotonic()
        with (folder / "log").open("wb") as log:
            child = self.children.start(["/bin/sh", "-c", command], log)
        try:
            code = child.wait(limit)
        finally:
            child.end()
        self.children.check()
        if code is None:
            return f"the build did not end in {limit:g} s"
        if code != 0:
            return _first_error(folder / "log") or f"the build exited {code}"
        if not output.is_file():
            return f"the build wrote nothing to {OUTPUT}"
        (folder / "seconds").write_text(str(time.monotonic() - start))
        return None


def _first_error(log: Path) -> str:
    lines = log.read_text(errors="replace").strip().splitlines()
    errors = (line for line in lines if re.search(r"(?i)\berror\b[^:]{0,12}:", line))
    return next(errors, lines[-1] if lines else "").strip()[:300]
