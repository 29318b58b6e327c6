import json
import socket
import tempfile

import pytest


class Client:
    def __init__(self, listener):
        self.listener = listener

    def accept(self):
        self.close()
        with self.listener.accept()[0] as connection:
            self.lines = connection.makefile("rw")
        return self.read()

    def read(self):
        line = self.lines.readline()
        return json.loads(line) if line else None

    def ask(self, *words):
        print(json.dumps(words), file=self.lines, flush=True)
        return self.read()

    def statuses(self, *words):
        return [state["status"] for state in self.ask(*words)["benchmarks"][0]["states"]]

    def close(self):
        if hasattr(self, "lines"):
            self.lines.close()


@pytest.fixture
def serve(start):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/s")
        listener.listen()
        listener.settimeout(60)
        yield lambda *flags: (start("--serve", f"{folder}/s", *flags, to=None), Client(listener))


def test_requests_share_a_generator_and_a_dry_one_runs_nothing(serve):
    run, client = serve("-a", "I=[1:1000000]")
    [benchmark] = client.accept()["benchmarks"]
    assert (benchmark["name"], benchmark["states"]) == ("sweep", None)
    assert client.statuses("-a", "I=7") == ["ok"]
    assert client.statuses("-a", "I=8", "--dry-run") == ["not_run"]
    assert "no selected benchmark has an axis 'J'" in client.ask("-a", "J=1")["error"]
    assert "only selects" in client.ask("--list")["error"]
    assert client.statuses("-a", "I=[9,2]", "--smoke") == ["ok", "ok"]
    client.close()
    assert (run.finish().code, run.started) == (0, [7, 9, 2])
    assert run.events.count("build generator") == 1


@pytest.mark.parametrize(
    ("fault", "status"), [("segfault", "crashed"), ("endless_host", "timed_out")]
)
def test_a_new_worker_says_what_became_of_the_lost_request(serve, fault, status):
    run, client = serve("--fault", fault, "--deadline", "1")
    client.accept()
    assert client.ask("-a", "I=3") is None
    assert client.accept()["status"] == status
    assert "benchmarks" in client.read()
    assert client.statuses("-a", "I=4") == ["ok"]
    client.close()
    assert run.finish().code == 0


def test_a_sticky_error_is_answered_before_the_worker_is_replaced(serve):
    run, client = serve("--fault", "illegal_address")
    client.accept()
    assert client.statuses("-a", "I=[3,4]") == ["failed", "not_run"]
    assert "benchmarks" in client.accept()
    assert client.statuses("-a", "I=4") == ["ok"]
    client.close()
    assert run.finish().code == 0


def test_a_socket_that_nobody_has_is_named(run):
    done = run("--serve", "absent", to=None)
    assert done.code == 1 and "cannot connect to 'absent'" in done.err


def test_a_dry_run_counts_the_states_and_touches_nothing(run):
    done = run("--dry-run", "--max-time", "20", "--timeout", "30")
    assert (done.code, done.started, done.files) == (0, [], [])
    assert "10 states would run, in 1.0 s if steady and 3.4 min if noisy" in done.out


def test_a_run_that_finishes_no_state_leaves_an_older_file(start, run, folder):
    (folder / "a.json").write_text("older")
    stopped = start("--fault", "endless_host", "--at", "1").wait_for("state 1")
    stopped.process.terminate()
    assert "still holds an earlier run" in stopped.finish().err
    assert run(env={"FAKE_CUDA_DRIVER": "missing"}).code == 3
    assert (folder / "a.json").read_text() == "older"
