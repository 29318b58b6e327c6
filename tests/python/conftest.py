import json
from pathlib import Path
from typing import NamedTuple

import pytest

import builders
import projects
from nvbench_like.cli.main import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def real_results():
    """The folder of result files from other people's GPUs, which is not part of the project."""
    folder = Path(__file__).resolve().parents[3] / "shared" / "results"
    if not folder.is_dir():
        pytest.skip(f"no real results in {folder}")
    return folder


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `nvbench-like ARGS...`, or another entry point, in this process."""
    monkeypatch.delenv("COLUMNS", raising=False)

    def run(*args, entry=main):
        try:
            code = entry([str(arg) for arg in args])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def linked_bench(tmp_path_factory):
    return projects.compile_bench(tmp_path_factory.mktemp("linked"))


@pytest.fixture
def project(tmp_path, monkeypatch, linked_bench):
    """A repository of one commit, which is the working directory."""
    settings = tmp_path / "gitconfig"
    settings.write_text("[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setenv("LINKED_BENCH", str(linked_bench))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TRACE", str(tmp_path / "trace"))
    started = projects.Project.start(tmp_path / "user's project")
    monkeypatch.chdir(started.root)
    return started


class Judged(NamedTuple):
    code: int
    report: dict | None
    out: str
    err: str

    @property
    def verdicts(self):
        """Of the states that are not the same, by name."""
        return {s["state"]: s["verdict"] for s in self.report["states"] if s["verdict"] != "same"}


@pytest.fixture
def compare(cli, tmp_path):
    """Compares two sides. Each is a document, a path, or a list of those for several runs."""

    def run(baseline, candidate, *flags, entry=None):
        args = []
        for name, side in (("baseline", baseline), ("candidate", candidate)):
            args.append(f"--{name}")
            for n, each in enumerate(side if isinstance(side, list) else [side]):
                is_path = isinstance(each, Path)
                args.append(each if is_path else builders.write(tmp_path / f"{name}{n}.json", each))
        file = tmp_path / "verdicts.out"
        file.unlink(missing_ok=True)
        args += ["--json", file, *flags]
        code, out, err = cli(*args, entry=entry) if entry else cli("compare", *args)
        return Judged(code, json.loads(file.read_text()) if file.exists() else None, out, err)

    return run
