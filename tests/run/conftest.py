import json
import os
import resource
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from kill_and_resume import require_no_process

PATIENCE = 120
QUICK = ["--max-time", "0.002"]
KERNELS = "faulting_kernel=faults,endless_kernel=endless"


class Run:
    """One process of fake_faults, in a session of its own."""

    def __init__(self, command, folder, number, env=None, file_size=None, **streams):
        self.folder = folder
        self._trace = folder.parent / f"trace{number}"
        self._trace.touch()

        def prepare_process():
            for number in (signal.SIGINT, signal.SIGHUP):  # `&` and nohup would have them ignored.
                signal.signal(number, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            if file_size:
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

        ours = {"FAULTS_TRACE": str(self._trace), "FAKE_CUDA_KERNELS": KERNELS}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | ours | (env or {}),
            text=True,
            start_new_session=True,
            preexec_fn=prepare_process,
            **pipes | streams,
        )
        self.pid = self.process.pid

    def finish(self, stdin=None):
        self.out, self.err = self.process.communicate(stdin, timeout=PATIENCE)
        self.code = self.process.returncode
        require_no_process(self.pid)
        return self

    def wait_until(self, has_happened):
        give_up = time.monotonic() + PATIENCE
        while not has_happened():
            assert self.process.poll() is None, self.process.communicate()
            assert time.monotonic() < give_up
            time.sleep(0.005)
        return self

    def wait_for(self, event):
        return self.wait_until(lambda: event in self.events)

    @property
    def trace(self):
        lines = self._trace.read_text().split("\n")[:-1]
        return [(int(pid), event) for pid, event in (line.split(" ", 1) for line in lines)]

    @property
    def events(self):
        return [event for _, event in self.trace]

    @property
    def started(self):
        """The values of I that `sweep` was called with."""
        return [int(event.split()[1]) for event in self.events if event.startswith("state ")]

    @property
    def workers(self):
        return list(dict.fromkeys(pid for pid, event in self.trace if event == "build hook"))

    @property
    def states(self):
        document = json.loads((self.folder / "a.json").read_text())
        return [state for benchmark in document["benchmarks"] for state in benchmark["states"]]

    @property
    def statuses(self):
        return [state["status"] for state in self.states]

    @property
    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def values(self, position):
        """A state's summaries, by tag."""
        return {
            summary["tag"]: item["value"] if item["type"] == "string" else float(item["value"])
            for summary in self.states[position]["summaries"]
            for item in summary.get("data", [])
            if item["name"] == "value"
        }

    def warnings(self, position):
        found = self.states[position]["warnings"]
        return {(w["kind"], w["metric"]): w["message"] for w in found if w["kind"] != "hint"}


@pytest.fixture(scope="session")
def fixtures():
    folder = os.environ.get("NVBENCH_LIKE_FIXTURES")
    if not folder:
        pytest.skip("NVBENCH_LIKE_FIXTURES does not name the folder of the target `fixtures`")
    return Path(folder).resolve()


@pytest.fixture
def folder(tmp_path):
    """The working directory of a test's runs."""
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def start(fixtures, folder):
    """Starts `fake_faults -b sweep --json a.json FLAGS...`. None leaves either of those out."""
    runs = []

    def start_run(*flags, benchmark="sweep", to="a.json", program=None, under=(), **options):
        command = [*under, program or fixtures / "fake_faults", *QUICK]
        command += ["-b", benchmark] if benchmark else []
        command += ["--json", to] if to else []
        runs.append(Run([*command, *flags], folder, len(runs), **options))
        return runs[-1]

    yield start_run
    for run in runs:
        if run.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
            run.process.communicate()


@pytest.fixture
def run(start):
    """The same, to its end."""
    return lambda *flags, **options: start(*flags, **options).finish()
