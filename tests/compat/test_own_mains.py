"""Programs that run benchmarks from a `main`, or a library, of their own."""

import csv
import json
import subprocess
import sys

import pytest

from compat_support import SCHEMA, all_states, run, values

TWELVE_SAMPLES = ("-q", "--no-batch", "--stopping-criterion=sample-count", "--target-samples=12")


def document_in(path):
    document = json.loads(path.read_bytes())
    SCHEMA.validate(document)
    return document


def test_a_main_made_of_detail_reads_edits_and_prints_its_states(build, tmp_path):
    done = build.fixture("compat_detail_main")(*TWELVE_SAMPLES, "--json", "a.json", cwd=tmp_path)

    assert done.stdout.splitlines() == ["0 states", "3 states", "1 12", "2 12", "3 12"]
    assert done.stderr == "constructed\n"  # Not in the supervisor too.
    report, printed = (document_in(tmp_path / name) for name in ("a.json", "printed.json"))
    assert values(all_states(report)[2])["stdrel"] == 17
    assert printed["benchmarks"] == report["benchmarks"]
    assert printed["meta"]["argv"] == ["logged"]


@pytest.mark.parametrize(("env", "code"), [({}, 2), ({"SKIP_PRINTS": "1"}, 0)])
def test_the_states_of_an_earlier_worker_are_there_too(build, tmp_path, env, code):
    program = build.fixture("compat_detail_main")
    done = program(*TWELVE_SAMPLES, env=env | {"ABORT": "1"}, cwd=tmp_path, code=code)

    assert done.stdout.splitlines()[-4:] == ["3 states", "1 12", "2 0", "3 12"]
    statuses = [state["status"] for state in all_states(document_in(tmp_path / "printed.json"))]
    assert statuses == ["ok", "crashed", "ok"]


def process_that_ran(table):
    (row,) = csv.DictReader(table)
    return int(row["Reason"])


def test_loading_a_library_does_not_restart_its_host_and_args_keeps_its_flags(build):
    if "-fsanitize" in build.cache["CMAKE_CXX_FLAGS"]:
        pytest.skip("the sanitizers' runtime must be loaded first")
    host = "import ctypes, os, sys; print(os.getpid(), flush=True)\n"
    host += "ctypes.CDLL(sys.argv[1]).run_plugin()"
    done = run(sys.executable, "-c", host, build.folder / "tests/compat/libcompat_plugin.so")
    started, *table = done.stdout.splitlines()
    assert process_that_ran(table) == int(started)


def test_a_main_that_comes_from_a_linked_library_is_isolated(build):
    argv = [build.fixture("compat_linked_main").path, "--csv", "stdout"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as supervisor:
        assert process_that_ran(supervisor.stdout) != supervisor.pid
