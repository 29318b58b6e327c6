"""Checks this library on a real GPU, and writes one report. It changes no setting of the GPU.

Exit codes: 0 if every check passed, 1 if one failed or a section could not run, 2 for bad usage,
3 without a GPU, 4 if none failed but one is unresolved.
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
from collections.abc import Callable, Sequence
from pathlib import Path

from . import basics, bindings, bundle, explain, gate, instruments, suspected, tuning, versus
from .session import CannotRunError, Session

ROOT = Path(__file__).resolve().parents[2]
SECTIONS: dict[str, Callable[[Session], None]] = {
    "contract": basics.contract,
    "timing": basics.timing,
    "benches": basics.benches,
    "faults": basics.faults,
    "tracing": instruments.tracing,
    "counters": instruments.counters,
    "conditions": instruments.conditions,
    "gate": gate.gate,
    "gate-nvbench": gate.against_peer,
    "tuning": tuning.tuning,
    "explain": explain.explain,
    "python": bindings.python,
    "sanitizer": suspected.sanitizer,
    "suspected": suspected.suspected,
    "nvbench": versus.peer,
    "versus": versus.method,
    "spread": versus.spread,
}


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
    arguments.sections = arguments.only.split(",") if arguments.only else list(SECTIONS)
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


def run_section(session: Session, name: str, section: Callable[[Session], None]) -> bool:
    """Returns whether it ran to its end. The other sections run whatever happens to this one."""
    session.say(f"\n## {name}\n")
    began, obstacle = time.monotonic(), ""
    try:
        section(session)
    except CannotRunError as error:
        obstacle = str(error)
    except Exception:
        obstacle = f"an error\n\n```\n{traceback.format_exc(-2)}```"
    if obstacle:
        session.check(False, f"the section could not run to its end: {obstacle}")
    session.say(f"\n({time.monotonic() - began:.0f} s)")
    return not obstacle


def run_sections(session: Session, names: Sequence[str]) -> int:
    """Returns the exit code."""
    finished = {name for name in names if run_section(session, name, SECTIONS[name])}
    not_run = [name for name in SECTIONS if name not in finished]
    session.say(
        f"\n{session.passed} passed, {session.failed} failed, {session.unresolved} unresolved; "
        f"{len(not_run)} of {len(SECTIONS)} sections not run{': ' * bool(not_run)}"
        + ", ".join(not_run)
    )
    return 1 if session.failed else 4 if session.unresolved else 0


def main() -> int:
    arguments = _parse_arguments()
    if arguments.bundle:
        print(f"Copy {bundle.gather(ROOT, arguments.bundle)} along with the source tree.")
        return 0
    gpu = _describe_gpu()
    if gpu is None:
        print("No GPU: nvidia-smi is missing or lists none. Nothing was checked.", file=sys.stderr)
        return 3

    os.environ["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"  # As nvidia-smi numbers them.
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        session = Session(ROOT, ROOT / "build" / "gpu-check", Path(scratch))
        session.say(f"# GPU check\n\nGPU and driver: {gpu}. {time.strftime('%Y-%m-%d')}.")
        try:
            run_section(session, "build", _build)
            return run_sections(session, arguments.sections)
        finally:
            (arguments.folder / "report.md").write_text("\n".join(session.lines) + "\n")
            with tarfile.open(arguments.folder / "results.tar.gz", "w:gz") as archive:
                archive.add(scratch, "results")


if __name__ == "__main__":
    sys.exit(main())
