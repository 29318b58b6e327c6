"""Kills runs of a benchmark executable at seeded random moments, resumes them, and checks that
each ends with every state exactly once and no process left behind."""

import argparse
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

OLDER_RESULT = b"an older result\n"
MOST_KILLS = 3
VICTIMS = {
    "SIGKILL to the supervisor": lambda pid: os.kill(pid, signal.SIGKILL),
    "SIGKILL to the group": lambda pid: os.killpg(pid, signal.SIGKILL),
}


class LostResultError(Exception):
    """A promise of the journal was broken."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise LostResultError(otherwise)


def group_members(group: int) -> list[int]:
    """The living processes of a process group."""
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _parent, its_group = stat.read_text().rpartition(")")[2].split()[:3]
            if int(its_group) == group and state not in "ZX":
                members.append(int(stat.parent.name))
    return members


def require_no_process(group: int) -> None:
    give_up = time.monotonic() + 20
    while members := group_members(group):
        require(time.monotonic() < give_up, f"processes were left behind: {members}")
        time.sleep(0.01)


def finished_jobs(journal: Path) -> list[int]:
    """The positions that a journal has a whole line for."""
    lines = journal.read_bytes().split(b"\n")[:-1] if journal.exists() else []
    return [entry["job"] for entry in map(json.loads, lines) if "job" in entry]


@dataclass
class Attempt:
    code: int
    started: set[int]
    """The positions of the states that it began."""


@dataclass
class Subject:
    """A command, and the folder that it runs in."""

    command: Sequence[str]
    folder: Path

    @property
    def result(self) -> Path:
        return self.folder / "result.json"

    @property
    def journal(self) -> Path:
        return self.folder / "result.json.journal"

    def attempt(self, kill_after: float | None = None, victim: str = "") -> Attempt:
        """Runs or resumes it. The log goes to a file, so that a worker needs no reader."""
        with tempfile.TemporaryFile() as log:
            argv = [*self.command, "--json", str(self.result), "--resume"]
            process = subprocess.Popen(argv, stdout=log, stderr=log, start_new_session=True)
            if kill_after is not None:
                time.sleep(kill_after)
                VICTIMS[victim](process.pid)
            code = process.wait()
            require_no_process(process.pid)
            log.seek(0)
            return Attempt(code, {int(n) - 1 for n in re.findall(rb"Run:  \[(\d+)/", log.read())})

    def states(self) -> list[tuple[str, int, str]]:
        benchmarks = json.loads(self.result.read_bytes())["benchmarks"]
        return [(s["id"], s["device"], s["status"]) for b in benchmarks for s in b["states"] or []]


def kill_until_done(subject: Subject, seconds: float, rng: random.Random) -> Counter[str]:
    """Takes one run to its end. Returns what the kills that hit it had found."""
    subject.result.write_bytes(OLDER_RESULT)
    kills: Counter[str] = Counter()
    planned = rng.randint(1, MOST_KILLS)
    delays = [rng.uniform(0, seconds / planned) for _ in range(planned)]
    for delay in [*delays, None]:
        before = finished_jobs(subject.journal)
        attempt = subject.attempt(delay, rng.choice(list(VICTIMS)))
        require(not attempt.started & set(before), "a finished state ran again")
        is_written = subject.result.read_bytes() != OLDER_RESULT
        if attempt.code == -signal.SIGKILL:
            found = "some states" if finished_jobs(subject.journal) else "no state"
            kills["the new result" if is_written else found] += 1
        if is_written:
            subject.states()  # It is whole.
            if not subject.journal.exists():
                return kills
        after = finished_jobs(subject.journal)
        require(after[: len(before)] == before, "a finished state left the journal")
        require(len(set(after)) == len(after), "a state is in the journal twice")
    raise LostResultError("a run that was left alone did not finish")


def check(command: Sequence[str], runs: int, seed: int) -> Counter[str]:
    """Goes on until `runs` runs were hit by a kill. Raises LostResultError."""
    rng = random.Random(seed)
    kills: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        subject = Subject(command, Path(folder))
        began = time.monotonic()
        code = subject.attempt().code
        require(subject.result.exists(), f"the command wrote no result, and exited with {code}")
        seconds = time.monotonic() - began
        expected = subject.states()
        while runs > 0:
            hits = kill_until_done(subject, seconds, rng)
            require(subject.states() == expected, "the states differ from an unkilled run's")
            require(list(subject.folder.iterdir()) == [subject.result], "a file was left behind")
            kills += hits
            runs -= bool(hits)
            # Whatever the machine's load, some kills should come too late, so others reach the end.
            seconds *= 1.03 if hits else 0.8
    return kills


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="without --json")
    args = parser.parse_args()
    if not args.command:
        parser.error("give the benchmark's command")
    try:
        kills = check(args.command, args.runs, args.seed)
    except LostResultError as error:
        sys.exit(f"error: {error}")
    print(f"{args.runs} runs each ended with every state once, after {kills.total()} kills")
    for found, count in kills.most_common():
        print(f"{count:5} came with {found} on the disk")


if __name__ == "__main__":
    main()
