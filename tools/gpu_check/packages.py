"""Installs Python packages into the build folder, for the sections that need them."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from . import bundle
from .session import Session


def environment(session: Session) -> dict[str, str]:
    """Finds the tools in the source tree, and what `install` has put beside them."""
    paths = [session.root / "python_scripts", session.build / "site"]
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "CMAKE_ARGS": " ".join(bundle.cmake_arguments(session.root)),
        "CUDAARCHS": "native",
        "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count()),
    }


def install(session: Session, label: str, *what: str | Path) -> None:
    argv = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    argv += ["--upgrade", "--target", str(session.build / "site")]
    run = session.command(label, [*argv, *what], timeout=400, env=environment(session))
    if run.code != 0:
        raise RuntimeError(run.output[-3000:])


def install_wheels(session: Session, *names: str) -> None:
    """The dependencies of the tools that a machine with numpy, scipy and rich may lack."""
    wheels = bundle.folder(session.root) / "wheels"
    offline = ["--no-index", f"--find-links={wheels}"] if wheels.is_dir() else []
    install(session, "install_wheels", *offline, *names)
