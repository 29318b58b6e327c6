"""Where the library may disagree with NVIDIA's tools, or with a platform such as WSL2."""

from __future__ import annotations

import os
import platform
import time
from concurrent.futures import ThreadPoolExecutor

from .instruments import check_clock
from .session import COLD, SPAN, Session, read_states


def sanitizer(session: Session) -> None:
    """The write stays within the allocation's page, so only the sanitizer can see it."""
    tool = ["compute-sanitizer", "--error-exitcode", "9", str(session.program("gpu_probes"))]
    for name, flags in (("a worker", []), ("one process", ["--no-isolate"])):
        argv = [*tool, "-d", "0", "--smoke", *flags, "-b", "overrun", "-a"]
        label = f"sanitizer_{name.split()[1]}"
        good = session.command(f"{label}_good", [*argv, "Index=0"])
        is_clean = good.code == 0 and "ERROR SUMMARY: 0 errors" in good.output
        session.check_run(good, is_clean, f"compute-sanitizer passes a good write in {name}")
        bad = session.command(f"{label}_bad", [*argv, "Index=1"])
        is_found = bad.code != 0 and "Invalid __global__ write" in bad.output
        session.check_run(bad, is_found, f"it finds a write past the end in {name}")


def _check_blocking_launches(session: Session) -> None:
    result = session.folder / "blocking.json"
    argv = [str(session.program("gpu_probes")), "-d", "0", "--json", str(result)]
    argv += ["--max-time", "0.05", "-b", "spin", "-a", "Microseconds=200"]
    run = session.command("blocking", argv, env={**os.environ, "CUDA_LAUNCH_BLOCKING": "1"})
    states = read_states(result) if result.exists() else []
    said = [each["message"] for state in states for each in state.raw["warnings"] or []]
    seconds = max((state.value("nv/cold/walltime") for state in states), default=1)
    session.check_run(
        run,
        run.code == 0 and "CUDA_LAUNCH_BLOCKING" in " ".join(said) and seconds < 0.25,
        f"CUDA_LAUNCH_BLOCKING is named, and no hold waits for the watchdog: {seconds:.2f} s",
    )


def _check_other_process(session: Session) -> None:
    with ThreadPoolExecutor() as pool:
        other = pool.submit(session.probes, "other", "-b spin -a Microseconds=200 --sustained 8")
        time.sleep(3)
        (state,) = session.probes("beside", "-b spin -a Microseconds=200").states
    other.result()
    session.check(
        "other_processes" in state.warnings, f"a second process is seen: {state.warnings}"
    )


def suspected(session: Session) -> None:
    session.say(f"- The kernel is {platform.release()}.")
    _check_blocking_launches(session)
    run = session.probes("platform", "--timer both -b late_launch -b spin -a Microseconds=2")
    late, short = run.states
    session.check(
        late.microseconds(COLD) < 100 and "unheld" not in late.warnings,
        f"the hold's mapped flag keeps a 500 µs delay out: {late.microseconds(COLD):.1f} µs",
    )
    session.check(short.microseconds(SPAN) >= 2, f"CUPTI traces: {short.microseconds(SPAN):.2f} µs")
    session.check("other_processes" not in short.warnings, "a process does not count itself")
    _check_other_process(session)
    # The hold is long beside these kernels, so it would dilute a clock that only they lower.
    for state in run.states:
        check_clock(session, state)
