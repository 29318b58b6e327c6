"""Checks this library on a real GPU, and writes one report. It changes no setting of the GPU.

Exit codes: 0 if every check passed, 1 if one failed, 2 for bad usage, 3 without a GPU.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from . import basics, bindings, bundle, explain, gate, instruments, tuning, versus
from .session import Session

ROOT = Path(__file__).resolve().parents[2]
SECTIONS: dict[str, Callable[[Session], None]] = {
    "contract": basics.contract,
    "timing": basics.timing,
    "benches": basics.benches,
    "faults": basics.faults,
    "tracing": instruments.tracing,
    "counters": instruments.counters,
    "conditions": instruments.conditions,
    "python": bindings.python,
    "gate": gate.gate,
    "explain": explain.explain,
    "tuning": tuning.tuning,
    "nvbench": versus.peer,
    "versus": versus.method,
}
# With it, a whole run would take over eight minutes.
ONLY_ON_REQUEST = "versus"


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/gpu-check", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "build" / "gpu-report")
    parser.add_argument("--only", metavar="A,B", help=f"sections, from: {', '.join(SECTIONS)}")
    parser.add_argument(
        "--bundle",
        nargs="?",
        const="3.12",
        metavar="PYTHON",
        help="only fill build/gpu-bundle, for a machine with no network and that Python (3.12)",
    )
    arguments = parser.parse_args()
    usual = [name for name in SECTIONS if name != ONLY_ON_REQUEST]
    arguments.sections = arguments.only.split(",") if arguments.only else usual
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"there is no section '{unknown[0]}'; choose from {', '.join(SECTIONS)}")
    return arguments


def _describe_gpu() -> str | None:
    if shutil.which("nvidia-smi") is None:
        return None
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    done = subprocess.run(query, capture_output=True, text=True)
    return done.stdout.splitlines()[0] if done.returncode == 0 and done.stdout else None


def _build(session: Session) -> None:
    configure = ["cmake", "-S", str(ROOT), "-B", str(session.build), "-DCMAKE_BUILD_TYPE=Release"]
    configure += ["-DNVBench_ENABLE_EXAMPLES=ON", "-DNVBench_ENABLE_TESTING=ON"]
    configure += ["-GNinja"] if shutil.which("ninja") else []
    build = ["cmake", "--build", str(session.build), "--target", "gpu_check"]
    build += ["--parallel", str(os.cpu_count()), "--", "-k0" if shutil.which("ninja") else "-k"]
    for step, argv in (("configure", configure + bundle.cmake_arguments(ROOT)), ("build", build)):
        run = session.command(step, argv, timeout=1800)
        session.check_run(run, run.code == 0, f"the {step} step, in {run.seconds:.0f} s")
        if run.code != 0 and not bundle.folder(ROOT).is_dir():
            session.say("With no network, bring what `scripts/gpu-check --bundle` gathers.")


def _run_section(session: Session, name: str, section: Callable[[Session], None]) -> None:
    session.say(f"\n## {name}\n")
    began = time.monotonic()
    try:
        section(session)
    except Exception:  # The other sections still run.
        session.check(False, f"the section ran to its end\n\n```\n{traceback.format_exc(-2)}```")
    session.say(f"\n({time.monotonic() - began:.0f} s)")


def main() -> int:
    arguments = _parse_arguments()
    if arguments.bundle:
        print(f"Copy {bundle.gather(ROOT, arguments.bundle)} along with the source tree.")
        return 0
    gpu = _describe_gpu()
    if gpu is None:
        print("No GPU: nvidia-smi is missing or lists none. Nothing was checked.", file=sys.stderr)
        return 3

    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        session = Session(ROOT, ROOT / "build" / "gpu-check", Path(scratch))
        session.say(f"# GPU check\n\nGPU and driver: {gpu}. {time.strftime('%Y-%m-%d')}.")
        try:
            _run_section(session, "build", _build)
            for name in arguments.sections:
                _run_section(session, name, SECTIONS[name])
            if left_out := [name for name in SECTIONS if name not in arguments.sections]:
                session.say(f"\nNot run; select with --only: {', '.join(left_out)}.")
            session.say(f"\n{session.passed} passed, {session.failed} failed")
        finally:
            (arguments.folder / "report.md").write_text("\n".join(session.lines) + "\n")
            with tarfile.open(arguments.folder / "results.tar.gz", "w:gz") as archive:
                archive.add(scratch, "results")
    return 1 if session.failed else 0


if __name__ == "__main__":
    sys.exit(main())
