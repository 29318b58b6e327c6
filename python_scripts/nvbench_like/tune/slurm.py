"""Workers that are Slurm tasks. Work goes to them, and comes back, as files in a shared folder.

A task waits in the mail folder until a worker renames it into a folder of its own, where the
answer then appears. So a worker that is still in Slurm's queue holds nothing up.
"""

import itertools
import shutil
import sys
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from nvbench_like.errors import InputError
from nvbench_like.files import write_bytes
from nvbench_like.programs.children import Children, Stopped
from nvbench_like.suite.shard import Program, Recipe, Shard
from nvbench_like.suite.slurm import SlurmPool
from nvbench_like.tune.worker import Answer, Task, Worker

_POLL_SECONDS = 0.2
_IDLE_SECONDS = 120
_RETRIES = 2


@dataclass(frozen=True)
class _Workers(Program):
    mail: Path

    def command(self, shard: str, result: str) -> list[str]:
        return [sys.executable, "-m", __name__, str(self.mail), shard]


class SlurmWorkers:
    def __init__(self, out: Path, count: int, options: list[str]) -> None:
        self.count = count
        self._mail = (out / "work" / "tune-workers").resolve() / uuid.uuid4().hex
        self._workers = _Workers(
            Path("tune-workers"), out, Recipe("", (), False, count), self._mail
        )
        self._pool = SlurmPool([self._workers], options)
        self._pool.stop()  # Those of a run that was killed.
        shutil.rmtree(self._workers.folder, ignore_errors=True)
        self._mail.mkdir(parents=True)
        self._numbers = itertools.count()
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._start = self._next_look = time.monotonic()
        self._submitted: set[Shard] = set()
        self._losses: Counter[int] = Counter()
        """How often each worker has ended since any gave an answer."""

    def run(self, task: Task) -> Answer:
        with self._lock:
            name = f"{next(self._numbers):09}"
            write_bytes(self._mail / f"{name}.task", msgspec.json.encode(task))
        while not self._stopped.wait(_POLL_SECONDS):
            # Listed, not looked up by name: NFS remembers for a while that a name was absent.
            for file in (each for each in self._mail.glob("*/*.answer") if each.stem == name):
                answer = msgspec.json.decode(file.read_bytes(), type=Answer | str)
                for spent in self._mail.glob(f"**/{name}.*"):
                    spent.unlink(missing_ok=True)
                self._losses = Counter()
                if isinstance(answer, str):
                    raise InputError(answer)
                return answer
            with self._lock:
                if time.monotonic() >= self._next_look and not self._stopped.is_set():
                    self._tend_workers()
                    now = time.monotonic()
                    self._next_look = now + self._pool.pause(now - self._start)
        raise Stopped

    def stop(self) -> None:
        self._stopped.set()

    def close(self) -> None:
        self._pool.stop()
        shutil.rmtree(self._mail, ignore_errors=True)

    def _tend_workers(self) -> None:
        """Hands on the tasks of workers that are gone, and replaces those while there is work."""
        active = self._pool.active()
        absent = [shard for shard in self._workers.shards() if shard not in active]
        for shard in self._submitted.intersection(absent):
            self._submitted.remove(shard)
            self._losses[shard.index] += 1
            if self._losses[shard.index] > _RETRIES:
                raise InputError(
                    f"Slurm task {shard.index} ended {_RETRIES + 1} times without a result. "
                    f"From {shard.log}:\n{shard.last_words()}"
                )
            for task in (self._mail / str(shard.index)).glob("*.task"):
                if not task.with_suffix(".answer").exists():
                    with suppress(FileNotFoundError):
                        task.rename(self._mail / task.name)
        if absent and any(self._mail.glob("*.task")):
            self._pool.submit(absent)
            self._submitted.update(absent)


def _work(mail: Path, desk: Path) -> None:
    """Gives its GPU back when there has been nothing to do for a while."""
    desk.mkdir(exist_ok=True)
    worker, last = Worker(Children()), time.monotonic()
    while time.monotonic() < last + _IDLE_SECONDS:
        try:
            file = min(mail.glob("*.task"))
            file = file.rename(desk / file.name)
        except (ValueError, FileNotFoundError):  # There is none, or another worker was quicker.
            time.sleep(_POLL_SECONDS)
            continue
        answer: Answer | str
        try:
            answer = worker.run(msgspec.json.decode(file.read_bytes(), type=Task))
        except InputError as error:
            time.sleep(2)  # If Slurm has ended the benchmark, it is about to end this process too.
            answer = str(error)
        write_bytes(file.with_suffix(".answer"), msgspec.json.encode(answer))
        last = time.monotonic()
    worker.close()


if __name__ == "__main__":
    _work(Path(sys.argv[1]), Path(sys.argv[1], sys.argv[2].partition("/")[0]))
