"""The interleaved gate, `nvbench-like ab`."""

from __future__ import annotations

import json
import shlex
import sys

from .packages import environment, install_wheels
from .session import Session


def _interleave(session: Session, label: str, extra_percent: int) -> tuple[int, list[str], str]:
    command = f"{shlex.quote(str(session.program('gpu_probes')))} -b copy -a MiB=[256,512,1024]"
    verdicts = session.folder / f"{label}.json"
    argv = [sys.executable, "-m", "nvbench_like", "ab", "--quiet", "--json", str(verdicts)]
    argv += [command, f"{command} --extra-percent {extra_percent}"]
    run = session.command(label, argv, timeout=200, env=environment(session))
    rows = json.loads(verdicts.read_bytes())["states"]
    changes = ", ".join(f"{100 * row['change']:+.2f}%" for row in rows)
    return run.code, [row["verdict"] for row in rows], f"in {run.seconds:.0f} s ({changes})"


def gate(session: Session) -> None:
    install_wheels(session, "msgspec")
    code, verdicts, detail = _interleave(session, "ab_same", 0)
    session.check(
        code == 0 and set(verdicts) == {"same"}, f"ab clears a build against itself {detail}"
    )
    code, verdicts, detail = _interleave(session, "ab_slower", 2)
    session.check(
        code == 1 and set(verdicts) == {"slower"}, f"ab finds a planted 2% slowdown {detail}"
    )
