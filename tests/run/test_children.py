"""Benchmarks that start other processes. `finish` fails if any is left in the run's group."""

import os
import signal
import time

import pytest

ALL_OK = ["ok"] * 10
SOONER_THAN_THE_CHILD = 20


@pytest.mark.parametrize("flags", [(), ["--no-isolate"]])
@pytest.mark.parametrize(
    ("child", "end"),
    [
        ("terminated", f"child got {signal.SIGTERM:d}"),
        ("hung_up", f"child got {signal.SIGHUP:d}"),
        ("broken_pipe", f"child got {signal.SIGPIPE:d}"),
        ("throws", "child gave 1"),
        ("returns", "child gave 0"),
    ],
)
def test_what_becomes_of_a_forked_child_is_its_own_affair(run, child, end, flags):
    done = run("--child", child, "--smoke", *flags)
    assert (done.code, done.statuses, done.started) == (0, ALL_OK, list(range(1, 11)))
    assert end in done.events
    assert done.out.count("# Benchmark Results") == 1
    assert ("forked: from the child" in done.err) == (child == "throws")


@pytest.mark.parametrize(
    ("flags", "statuses"),
    [
        (("--child", "lingers"), ["ok"] * 4),
        (("--child", "lingers", "--fault", "abort"), ["ok", "ok", "crashed", "ok"]),
        (("-a", "I=2", "--child", "waited_for", "--deadline", "1"), ["timed_out"]),
    ],
)
def test_no_child_outlives_the_run_or_holds_its_pipes(run, flags, statuses):
    began = time.monotonic()
    done = run(*(() if "-a" in flags else ("-a", "I=[1:4]")), "--smoke", *flags)
    assert done.statuses == statuses
    assert time.monotonic() - began < SOONER_THAN_THE_CHILD


def test_a_child_does_not_keep_the_journal_from_a_resumed_run(start, run):
    flags = ("--child", "lingers", "--fault", "abort", "--smoke")
    crashed = start(*flags, "--no-isolate")
    crashed.process.wait()
    done = run(*flags, "--resume")
    os.killpg(crashed.pid, signal.SIGKILL)
    crashed.finish()
    assert (done.started, done.statuses.count("ok")) == (list(range(3, 11)), 9)


def test_a_child_has_a_moment_to_finish(run):
    assert "late" in run("-a", "I=2", "--child", "finishes_late", "--smoke").files


def test_a_daemon_may_stay_after_a_run_that_ends_well(run, folder):
    assert run("--child", "daemon").statuses == ALL_OK
    daemon = int((folder / "daemon").read_text())
    assert os.getsid(daemon) == daemon
    os.kill(daemon, signal.SIGKILL)


def test_what_the_shell_started_is_not_taken_for_the_benchmark_s(run, folder):
    run("--fault", "abort", under=["bash", "-c", 'exec "$@" > >(tee log)', "bash"])
    assert "# Benchmark Results" in (folder / "log").read_text()


def test_a_tool_that_hooks_execve_sees_each_worker_start(run):
    done = run("--fault", "abort", env={"FAULTS_TRACE_EXEC": "1"})
    assert [pid for pid, event in done.trace if event == "execve"] == done.workers
