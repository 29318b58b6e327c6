"""The contract with CUDA, event timing, faults and the benchmarks of benches/."""

from __future__ import annotations

from .session import BATCH, COLD, SPAN, Session


def contract(session: Session) -> None:
    run = session.command("contract", [session.program("contract_on_gpu_test"), "--gtest_brief=1"])
    closing = [line for line in run.output.splitlines() if line.startswith("[  ")]
    # Without a usable GPU all are skipped. An older GPU skips a test of what it lacks.
    holds = run.code == 0 and "[  PASSED  ] 0 tests" not in run.output
    session.check_run(run, holds, f"the contract tests of the fake hold here: {'; '.join(closing)}")


def _check_reading(session: Session, what: str, reading: float, truth: float) -> None:
    session.check(
        abs(reading - truth) <= 0.01 * truth + 7,
        f"{what} reads {reading:.2f} µs, within 1% + 7 µs of {truth:g}",
    )


def timing(session: Session) -> None:
    run = session.probes("timing", "-b spin -b late_launch -b default_stream -b phases")
    for truth in (20, 200, 5000):
        state = run[f"spin Microseconds={truth}"]
        _check_reading(session, "a spin, cold,", state.microseconds(COLD), truth)
        _check_reading(session, "a spin, in a batch,", state.microseconds(BATCH), truth)
    _check_reading(session, "a late launch", run["late_launch"].microseconds(COLD), 20)
    _check_reading(session, "stream 0", run["default_stream"].microseconds(COLD), 200)
    for name, truth in (("short", 20), ("long", 200)):
        reading = run["phases"].microseconds(f"nv/phase/{name}/time/gpu")
        _check_reading(session, "a phase after a long prepare step", reading, truth)
    doubted = {state.name: state.warnings for state in run.states if state.warnings}
    session.check(not doubted, f"none of these has a warning: {doubted}")

    graph = session.probes("graph", "--graph -b spin -a Microseconds=200 -b default_stream")
    captured, refused = graph.states
    _check_reading(session, "a graph", captured.microseconds(COLD), 200)
    session.check(
        captured.raw["graph"] and "graph_unavailable" in refused.warnings,
        "--graph captures a launch, and falls back for one on stream 0",
    )

    peak = session.probes("memory", "-b peak_memory").states[0].value("nv/memory/peak") / 2**20
    session.check(abs(peak - 384) <= 16, f"peak memory is {peak:.0f} MiB for 256 kept + 128 brief")


def faults(session: Session) -> None:
    misuse = session.probes("misuse", "-b misuse")
    expected = ["unheld", "unheld", "other_stream", "nothing_launched"]
    for state, kind in zip(misuse.states, expected, strict=True):
        seconds = state.value("nv/cold/walltime")
        session.check(
            kind in state.warnings and seconds < 2,
            f"{state.name} is measured in {seconds:.2f} s and warns of {kind}: {state.warnings}",
        )

    run = session.probes("faults", "-b faults --deadline 2")
    lost = {state.name: state.status for state in run.states if state.status != "ok"}
    wanted = {"faults State=3": "failed", "faults State=5": "failed", "faults State=7": "timed_out"}
    session.check(
        run.code == 2 and lost == wanted and len(run.states) == 10,
        "an illegal address, a refused launch and an overdue kernel cost one state each: "
        f"exit {run.code}, {lost}",
    )
    for name, error in (("State=3", "cudaErrorIllegalAddress"), ("State=5", "cudaErrorInvalid")):
        reason = run[f"faults {name}"].raw.get("skip_reason", "")
        session.check(error in reason, f"the cause is named: {reason}")


def benches(session: Session) -> None:
    run = session.benchmark("benches", session.program("gpu_suite"), "--timer both", timeout=300)
    bad = {s.name: s.raw["skip_reason"] for s in run.states if s.status != "ok"}
    session.check(
        run.code == 0 and not bad,
        f"all {len(run.states)} states of benches/ are verified, in {run.seconds:.0f} s: {bad}",
    )
    compared = [s for s in run.states if s.name.startswith("reduce_compare ")]
    ratios = [s.value("nv/candidate/by hand/speedup/typical") for s in compared]
    session.check(
        len(ratios) == 3 and all(0.1 < ratio < 10 for ratio in ratios),
        f"a hand-written sum and CUB's are compared in turn: {ratios}",
    )
    minimal = session.benchmark("minimal", session.build / "benches" / "minimal")
    session.check(minimal.code == 0, "the README's benchmark runs")
    session.table(
        ["State", "Cold µs", "Batch µs", "CUPTI span µs", "Warnings"],
        [
            [s.name, *(s.microseconds(tag) for tag in (COLD, BATCH, SPAN)), " ".join(s.warnings)]
            for s in run.states
        ],
    )
