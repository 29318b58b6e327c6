"""The interleaved gate, `nvbench-like ab`."""

from __future__ import annotations

import shlex
from typing import Any

from .packages import install_wheels, run_tool
from .session import COLD, Session
from .versus import build_peer

RUNS = 10
PLANTED_PERCENT = 2
_SIZES = (256, 512, 1024)
_PORTABLE_STATES = 6


def _interleave(session: Session, label: str, *sides: str) -> tuple[int, list[dict[str, Any]]]:
    run, result = run_tool(session, label, "ab", "--quiet", *sides)
    changes = (f"{row['verdict']} {row['change'] or 0:+.2%}" for row in result["states"])
    session.say(f"- {label}, in {run.seconds:.0f} s: {', '.join(changes)}")
    return run.code, result["states"]


def _holds_planted_change(row: dict[str, Any]) -> bool:
    cold: dict[str, Any] = next((each for each in row["metrics"] if each["metric"] == COLD), {})
    low, high = cold.get("low"), cold.get("high")
    return low is not None and high is not None and bool(low <= PLANTED_PERCENT / 100 <= high)


def gate(session: Session) -> None:
    install_wheels(session)
    axis = f"MiB=[{','.join(map(str, _SIZES))}]"
    old = shlex.join([str(session.program("gpu_probes")), "-b", "copy", "-a", axis])
    new = f"{old} --extra-percent {PLANTED_PERCENT}"
    same = [_interleave(session, f"ab_same_{n}", old, old) for n in range(RUNS)]
    planted = [_interleave(session, f"ab_slower_{n}", old, new) for n in range(RUNS)]
    total = RUNS * len(_SIZES)
    alarms = sum(code != 0 for code, _ in same)
    session.check(alarms == 0, f"{alarms} of {RUNS} runs of one build raise a false alarm")
    cleared = sum(row["verdict"] == "same" for _, rows in same for row in rows)
    session.check(cleared >= 0.9 * total, f"{cleared} of {total} unchanged states are cleared")
    found = sum(code == 1 and row["verdict"] == "slower" for code, rows in planted for row in rows)
    session.check(found == total, f"{found} of {total} planted slowdowns are found")
    held = sum(_holds_planted_change(row) for _, rows in planted for row in rows)
    session.check(held >= 0.9 * total, f"{held} of {total} intervals hold the planted change")


def against_peer(session: Session) -> None:
    """With no `-b` in NVBench's command, so that `ab` narrows its rounds by its own flags."""
    theirs = shlex.quote(str(build_peer(session)))
    install_wheels(session)
    ours = f"{shlex.quote(str(session.program('gpu_probes')))} --filter ^portable"
    code, rows = _interleave(session, "ab_peer_same", theirs, theirs)
    cleared = sum(row["verdict"] == "same" for row in rows)
    session.check(
        code == 0 and len(rows) == _PORTABLE_STATES and 2 * cleared >= len(rows),
        f"NVBench's executable passes against itself, with {cleared} of {len(rows)} states cleared",
    )
    for label, candidate in (("peer", theirs), ("ours", ours)):
        sides = theirs, f"env PROBES_EXTRA_PERCENT=20 {candidate}"
        code, rows = _interleave(session, f"ab_{label}_slower", *sides)
        copies = [row["verdict"] for row in rows if row["benchmark"] == "portable_copy"]
        session.check(
            code == 1 and copies == ["slower"] * 2 and all(row["metrics"] for row in rows),
            f"from NVBench to {label}, all is compared and two longer copies are found: {copies}",
        )
