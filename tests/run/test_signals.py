"""Ctrl-C, SIGTERM and a lost terminal."""

import os
import pty
import signal
import time

import pytest

STOPPED_IN_THIRD = ["ok", "ok"] + ["not_run"] * 8


@pytest.mark.parametrize(
    ("fault", "number", "send", "flags"),
    [
        ("endless_sampling", signal.SIGINT, os.kill, ()),
        ("endless_sampling", signal.SIGINT, os.killpg, ()),
        ("endless_sampling", signal.SIGTERM, os.kill, ()),
        ("endless_sampling", signal.SIGHUP, os.killpg, ()),
        ("endless_sampling", signal.SIGINT, os.kill, ["--no-isolate"]),
        ("swallow", signal.SIGINT, os.killpg, ()),
        ("endless_host", signal.SIGINT, os.killpg, ()),
        ("endless_host", signal.SIGTERM, os.kill, ()),
    ],
)
def test_a_signal_writes_the_finished_states(start, fault, number, send, flags):
    running = start("--fault", fault, "--csv", "a.csv", *flags).wait_for("waiting")
    send(running.pid, number)
    done = running.finish()
    assert (done.code, done.statuses) == (128 + number, STOPPED_IN_THIRD)
    assert done.files == ["a.csv", "a.json", "a.json.journal"]
    assert done.out.count("# Benchmark Results") == 1
    assert "8 states left to run; add --resume" in done.err
    assert "error" not in done.err


def test_ctrl_c_at_a_terminal_also_ends_the_loop_of_a_shell(start):
    keyboard, terminal = pty.openpty()
    # The first terminal that the leader of a session opens becomes that session's.
    loop = ["bash", "-c", 'exec <"$0"; for _ in 1 2; do "$@"; done', os.ttyname(terminal)]
    running = start("--fault", "endless_sampling", under=loop).wait_for("waiting")
    os.write(keyboard, b"\x03")
    done = running.finish()
    os.close(terminal)
    os.close(keyboard)
    assert (done.code, done.started, done.statuses) == (-signal.SIGINT, [1, 2, 3], STOPPED_IN_THIRD)


def test_a_signal_ends_an_endless_kernel(start):
    running = start("--fault", "endless_kernel").wait_for("state 3")
    time.sleep(0.1)
    os.killpg(running.pid, signal.SIGINT)
    assert (running.finish().code, running.statuses) == (130, STOPPED_IN_THIRD)


def test_a_polite_stop_runs_the_destructors(start):
    running = start("--fault", "endless_sampling", "--no-isolate").wait_for("waiting")
    running.process.terminate()
    assert running.finish().events[-1] == "destroy global"


@pytest.mark.parametrize("flags", [(), ["--no-isolate"]])
def test_the_two_signals_of_timeout_are_one_request(start, flags):
    running = start("--fault", "endless_sampling", *flags).wait_for("waiting")
    os.kill(running.pid, signal.SIGTERM)
    os.killpg(running.pid, signal.SIGTERM)
    assert (running.finish().code, running.statuses) == (143, STOPPED_IN_THIRD)


def test_a_later_signal_ends_a_run_that_is_stuck_on_its_output(start, folder):
    os.mkfifo(folder / "unread")
    running = start("--csv", "unread").wait_until((folder / "a.json").exists)
    while running.process.poll() is None:
        running.process.send_signal(signal.SIGINT)
        time.sleep(0.3)
    assert (running.finish().code, running.statuses) == (-signal.SIGINT, ["ok"] * 10)


def test_a_signal_before_the_first_state_ends_the_run(start):
    running = start("--hook", "hang").wait_for("waiting")
    running.process.terminate()
    assert (running.finish().code, len(running.workers), running.files) == (143, 1, [])


def test_nohup_is_honoured(start):
    running = start("--fault", "endless_sampling", under=["nohup"]).wait_for("waiting")
    os.killpg(running.pid, signal.SIGHUP)
    rounds = running.events.count("waiting")
    running.wait_until(lambda: running.events.count("waiting") > rounds + 10)
    running.process.terminate()
    assert running.finish().code == 143
