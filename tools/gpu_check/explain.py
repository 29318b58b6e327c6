"""`kernels`, the explanations of `ab`, and occupancy, on two builds with planted changes."""

from __future__ import annotations

import shlex
from pathlib import Path

from .packages import install_wheels, run_tool
from .session import Session

_PLANTED = {
    "launches": ["launches 2 → 3"],
    "block": ["block 256 → 32"],
    "registers": ["scatter: ", "registers "],
    "scratch": ["memcpy DtoD: new, 1 in a sample", "allocations: new, 1 in a sample"],
}


def explain(session: Session) -> None:
    install_wheels(session)
    old, new = session.program("planted_0"), session.program("planted_1")
    check_gate(session, shlex.quote(str(old)), shlex.quote(str(new)))
    check_kernels(session, old, new)
    check_occupancy(session, old)


def check_gate(session: Session, old: str, new: str) -> None:
    flags = "".join(f" -b {name}" for name in _PLANTED)
    states = run_tool(session, "explain", "ab", "--quiet", old + flags, new + flags)[1]["states"]
    lines = {each["benchmark"]: (each["explanation"] or {}).get("lines", []) for each in states}
    for name, phrases in _PLANTED.items():
        said = " | ".join(lines[name])
        session.check(all(each in said for each in phrases), f"ab explains `{name}`: {said}")


def check_kernels(session: Session, old: Path, new: Path) -> None:
    _, result = run_tool(session, "kernels", "kernels", old, new)
    kernels = [k for k in result["kernels"] if "planted" in k["name"]]
    changed = {each["name"] for each in kernels if each["change"] != "same"}
    session.check(
        changed == {"planted::scatter(float volatile*)"}, f"kernels finds one change: {changed}"
    )
    built = {each["new"]["registers"] for each in kernels if each["name"] in changed}
    run = session.benchmark("explain_registers", new, "--timer cupti -b registers")
    traced = [row["registers"] for row in run.states[0].raw.get("kernels", [])]
    session.check(
        len(traced) == 1 and traced[0] in built,
        f"the file gives {sorted(built)} registers, and the trace {traced}",
    )


def check_occupancy(session: Session, program: Path) -> None:
    for state in session.benchmark("occupancy", program, "--timer cupti -b untouched").states:
        ours = [row.get("occupancy", -1) for row in state.raw.get("kernels", [])]
        theirs = state.value("runtime_occupancy")
        session.check(
            len(ours) == 1 and abs(ours[0] - theirs) < 1e-6 and "timeline" in state.raw,
            f"{state.name} has a timeline, and an occupancy of {ours}; CUDA says {theirs:g}",
        )
