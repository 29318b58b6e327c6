"""`nvbench-like history`, and `compare --history`."""

import json
import os
import shlex
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import builders
from nvbench_like.history import database
from nvbench_like.history.add import add_runs
from nvbench_like.history.baseline import earlier_runs
from nvbench_like.history.check import read_history
from nvbench_like.results import parse_run, read_run
from nvbench_like.verdict.matching import SuiteRun
from nvbench_like.views.history.names import history_title


@pytest.fixture
def db(tmp_path, monkeypatch):
    """A path for a history, with the working directory in no repository."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setattr("nvbench_like.history.origin.ask_git", lambda name: None)
    return tmp_path / "cache" / "history.db"


@pytest.fixture
def git(tmp_path, monkeypatch):
    """Runs git in a new repository, which is the working directory."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", *identity, *arguments], text=True).strip()

    run("init", "-q")
    return run


def times(commits, states=4, seed=0):
    """A row for each commit."""
    return 1e-3 * np.exp(np.random.default_rng(seed).normal(0, 0.002, (commits, states)))


def as_run(document):
    return parse_run(document, Path("result.json"))


def earlier_files(db, candidates):
    return [
        run
        for suite_run in earlier_runs(db, [*map(SuiteRun.of, candidates)])
        for run in suite_run.runs
    ]


def fill(db, table, branch=None, first=0, **keys):
    documents = [builders.sweep(row, **keys) for row in table]
    for number, document in enumerate(documents, first):
        document["meta"]["nvbench_like"]["labels"] = {"commit": f"c{number}"}
    add_runs(db, [*map(as_run, documents)], branch=branch)


def dump(db):
    with closing(sqlite3.connect(db)) as connection:
        return list(connection.iterdump())


def commits(db):
    return [[commit.name for commit in timeline.commits] for timeline in read_history(db)]


@pytest.fixture
def slowed(db):
    """A history in which the state N=2 became 5% slower at c20."""
    table = times(30)
    table[20:, 2] *= 1.05
    fill(db, table)
    return db


@pytest.fixture
def result(tmp_path):
    return builders.write(tmp_path / "result.json", builders.sweep([1e-3, 2e-3]))


def test_check_names_the_state_and_the_commit_range(cli, slowed):
    code, out, _ = cli("history", "check", "--db", slowed, "--json", "steps.json")
    assert code == 1
    assert "copy [N=2] cold" in out and "c19..c20" in out and "1 new slowdown." in out
    document = json.loads(Path("steps.json").read_text())
    assert document["format"] == 1
    [step] = document["steps"]
    assert (step["state"], step["verdict"], step["first_after"]) == ("N=2", "slower", "c20")
    assert step["change"] == pytest.approx(0.05, abs=0.003)
    assert cli("history", "check", "--db", slowed, "--threshold", "6").code == 0


@pytest.mark.parametrize(
    ("factor", "until", "listed"), [(1, 40, "No new"), (0.9, 40, "faster"), (1.1, 30, "undone")]
)
def test_check_passes_without_a_lasting_slowdown(cli, db, factor, until, listed):
    table = times(40)
    table[20:until, 0] *= factor
    fill(db, table)
    code, out, _ = cli("history", "check", "--db", db)
    assert code == 0 and listed in out


def test_check_fails_once_for_the_whole_suite(cli, db):
    table = times(30, states=25)
    table[20:] *= 1.05
    fill(db, table)
    code, out, _ = cli("history", "check", "--db", db)
    assert code == 1 and "machine or whole suite" in out and "1 new slowdown." in out


def test_check_says_when_it_could_not_look(cli, db):
    fill(db, times(19))
    code, out, _ = cli("history", "check", "--db", db)
    assert code == 0 and "4 of 4 series are too short" in out


@pytest.mark.parametrize("which", [["c20"], ["c19..c20"], ["--all"], ["c20", "-b", "copy"]])
def test_an_accepted_step_passes_and_the_next_one_fails(cli, slowed, which):
    assert cli("history", "accept", "--db", slowed, *which, "--note", "bounds checks").code == 0
    code, out, _ = cli("history", "check", "--db", slowed)
    assert code == 0 and "accepted" in out and "bounds checks" in out
    fill(slowed, times(6, seed=1) * [1, 1, 1.1, 1], first=30)
    code, out, _ = cli("history", "check", "--db", slowed)
    assert code == 1 and "c29..c30" in out and "1 new slowdown." in out


def test_the_command_that_check_suggests_works_as_printed(cli, slowed):
    suggested = cli("history", "check", "--db", slowed).out.partition("intended:\n  nvbench-like")[
        2
    ]
    assert cli(*shlex.split(suggested)).out.endswith("It covers 1 step.\n")


@pytest.mark.parametrize("which", [["c19"], ["c20..c25"], ["c20", "-b", "other"]])
def test_accepting_something_else_leaves_the_step(cli, slowed, which):
    fill(slowed, times(1), name="other")
    said = cli("history", "accept", "--db", slowed, *which).out
    assert "is stored" in said and said.endswith("if one shows later. Not accepted yet: 1 step.\n")
    assert cli("history", "check", "--db", slowed).code == 1


def test_an_accepted_creep_that_goes_on_is_news_again(cli, db):
    table = times(90) * np.exp(0.001 * np.maximum(np.arange(90) - 20, 0))[:, None]
    fill(db, table[:60])
    cli("history", "accept", "--db", db, "--all")
    assert cli("history", "check", "--db", db).code == 0
    fill(db, table[60:], first=60)
    assert cli("history", "check", "--db", db).code == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["accept", "c99"], "no commit 'c99'"),
        (["accept", "c"], "no commit 'c'"),
        (["accept", "c20..c19"], "on no branch"),
        (["accept", "c20", "-b", "cpoy"], "no benchmark 'cpoy'"),
        (["check", "--branch", "main"], "no branch 'main'"),
        (["check", "--threshold", "nan"], "a percentage from 0 up, such as 2.5, not 'nan'"),
        (["check", "--threshold", "0"], "not a positive percentage"),
        (["report", "-o", "cache/history.db"], "would be overwritten"),
    ],
)
def test_mistakes_are_named(cli, slowed, arguments, cause):
    code, _, err = cli("history", *arguments, "--db", slowed)
    assert code == 2 and cause in err


def test_a_hash_may_be_cut_short(cli, db):
    for name in ("ab1" + 37 * "0", "ab2" + 37 * "0"):
        add_runs(db, [as_run(builders.sweep([1e-3]))], name)
    assert cli("history", "accept", "--db", db, "ab1..ab2").code == 0
    assert "2 commits in the history start with" in cli("history", "accept", "--db", db, "ab").err


def test_branches_and_devices_have_their_own_timelines(cli, db):
    fill(db, times(25), "main")
    fill(db, times(10) * 2, "feature", first=25)
    for number in range(25, 35):
        other = builders.sweep([5e-3] * 4) | {"devices": [{"id": 0, "name": "Other GPU"}]}
        add_runs(db, [as_run(other)], f"c{number}", "main")
    lengths = {history_title(timeline): len(timeline.commits) for timeline in read_history(db)}
    assert lengths == {"Test GPU on main": 25, "Other GPU on main": 10, "Test GPU on feature": 10}
    assert cli("history", "check", "--db", db).code == 0


def test_times_that_were_measured_differently_are_never_joined(cli, db):
    fill(db, times(20))
    fill(db, times(10) * 2, first=20, cache="dirty")
    for number in range(30, 40):
        add_runs(db, [as_run(builders.as_nvbench(builders.sweep([3e-3] * 4)))], f"c{number}")
    code, out, _ = cli("history", "check", "--db", db)
    assert code == 0 and "12 series" in out


def test_series_of_one_name_say_what_differs(cli, db):
    table = times(30, states=1)
    table[20:] *= 1.05
    for cache in ("cold", "warm"):
        fill(db, table, cache=cache)
    out = cli("history", "check", "--db", db).out
    assert "copy [N=0] cold (cache=cold)" in out and "copy [N=0] cold (cache=warm)" in out


def test_failed_and_unusable_times_are_gaps(db):
    states = [builders.state(t, {"N": n}) for n, t in enumerate([1e-3, 0.0, np.inf, np.nan])]
    states.append(builders.state(axes={"N": 4}, status="crashed"))
    add_runs(db, [as_run(builders.document(builders.benchmark("copy", states)))], "c0")
    assert [trend.series.state for trend in read_history(db)[0].trends] == ["N=0"]


def test_a_history_without_any_time_does_not_pass(cli, db):
    fill(db, times(1), status="crashed")
    code, _, err = cli("history", "check", "--db", db)
    assert code == 2 and "no state in this history has a time" in err


def test_adding_again_changes_nothing(cli, db, result):
    assert "added 2 states" in cli("history", "add", result, "--db", db, "--commit", "a").out
    before = dump(db)
    copy = result.with_name("copy.json")
    copy.write_text(json.dumps(json.loads(result.read_text()), indent=1), encoding="utf-16")
    assert "already there" in cli("history", "add", copy, "--db", db, "--commit", "a").out
    assert dump(db) == before


def test_a_stale_result_at_a_new_commit_gets_a_warning(cli, db, result):
    assert cli("history", "add", result, "--db", db, "--commit", "a").err == ""
    code, _, err = cli("history", "add", result, "--db", db, "--commit", "b")
    assert code == 0 and "has the very times of commit a" in err


def test_runs_of_one_commit_are_averaged(db):
    add_runs(db, [as_run(builders.sweep([t])) for t in (1e-3, 4e-3)], "a")
    assert np.exp(read_history(db)[0].trends[0].log_times) == pytest.approx([2e-3])


def base(executable, seconds):
    """The result of an executable whose benchmark is called `base`, as in CCCL."""
    content = builders.sweep(seconds, name="base")
    content["meta"]["argv"] = [f"build/{executable}"]
    return content


@pytest.fixture
def namesakes(db):
    """`scan` is alone until `sort` joins it at c3. Both are 5% slower from c20."""
    for n, row in enumerate(times(30, states=2)):
        factor = 1.05 if n >= 20 else 1
        add_runs(db, [as_run(base("scan", [factor * row[0]]))], f"c{n}")
        if n >= 3:
            add_runs(db, [as_run(base("sort", [7 * factor * row[1]]))], f"c{n}")
    return db


def test_namesakes_from_two_executables_have_a_series_each(cli, namesakes):
    [timeline] = read_history(namesakes)
    points = {trend.series.title: np.exp(trend.log_times) for trend in timeline.trends}
    assert points["scan: base"][:20] == pytest.approx([1e-3] * 20, rel=0.01)
    assert points["sort: base"][:20] == pytest.approx([np.nan] * 3 + [7e-3] * 17, 0.01, nan_ok=True)
    assert "sort: base [N=0] cold" in cli("history", "check", "--db", namesakes).out


@pytest.mark.parametrize("which", ["c20", "--all"])
def test_a_namesake_is_accepted_alone_or_with_the_others(cli, namesakes, which):
    def accept(name):
        return cli("history", "accept", "--db", namesakes, which, "-b", name).out

    assert "It covers 1 step. Not accepted yet: 1 step." in accept("scan: base")
    assert accept("base").endswith("It covers 1 step.\n")


def test_each_namesake_is_compared_with_its_own_past(cli, namesakes):
    for file, executable, seconds in (("a", "sort", 7.35), ("b", "scan", 2.1), ("c", "fill", 9)):
        builders.write(Path(f"new/{file}.json"), base(executable, [seconds * 1e-3]))
    report = json.loads(cli("compare", "new", "--history", namesakes, "--json", "-").out)
    verdicts = {state["file"]: state["verdict"] for state in report["states"]}
    assert verdicts == {"a.json": "same", "b.json": "slower", "c.json": "new"}
    assert cli("compare", "new/a.json", "--history", namesakes).code == 0
    assert cli("compare", "new/c.json", "--history", namesakes).code == 2


def test_a_renamed_executable_keeps_its_series(db):
    for executable in ("old", "new"):
        add_runs(db, [as_run(base(executable, [1e-3]))], executable)
    [timeline] = read_history(db)
    assert [(t.series.title, t.log_times.size) for t in timeline.trends] == [("base", 2)]


def test_one_bad_file_keeps_all_out(cli, db, result):
    fill(db, times(1))
    before = dump(db)
    Path("cut.json").write_text(result.read_text()[:100])
    code, _, err = cli("history", "add", result, "cut.json", "--db", db, "--commit", "a")
    assert code == 2 and "cut.json" in err and dump(db) == before


def test_the_commit_comes_from_the_flag_or_else_the_label(cli, db, result):
    code, _, err = cli("history", "add", result, "--db", db)
    assert code == 2 and "--commit" in err
    document = json.loads(result.read_text())
    document["meta"]["nvbench_like"]["labels"] = {"commit": "z'); --", "branch": "main"}
    builders.write(result, document)
    cli("history", "add", result, "--db", db)
    cli("history", "add", result, "--db", db, "--commit", "a")
    assert commits(db) == [["z'); --", "a"]]
    assert read_history(db)[0].branch.name == "main"


def test_git_orders_the_commits_that_it_knows(cli, git, result):
    hashes = []
    for number in range(3):
        git("commit", "-q", "--allow-empty", "-m", str(number))
        hashes.append(git("rev-parse", "HEAD"))
    for commit in ([], ["--commit", "nightly"], ["--commit", hashes[0][:8]], ["--commit", "HEAD~"]):
        assert cli("history", "add", result, "--db", "history.db", *commit).code == 0
    assert commits(Path("history.db")) == [[hashes[0], "nightly", hashes[1], hashes[2]]]


def test_a_build_number_is_not_the_start_of_a_hash(cli, git, result):
    head = ""
    while not head[:4].isdecimal():
        git("commit", "-q", "--allow-empty", "-m", "another hash")
        head = git("rev-parse", "HEAD")
    cli("history", "add", result, "--db", "history.db", "--commit", head[:4])
    assert commits(Path("history.db")) == [[head[:4]]]


def test_shallow_clones_are_ordered_by_time(cli, git, result, tmp_path, monkeypatch):
    hashes = []
    for day in (1, 2):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-01-0{day}T12:00:00Z")
        git("commit", "-q", "--allow-empty", "-m", str(day))
        git("clone", "-q", "--depth", "1", tmp_path.as_uri(), f"clone{day}")
        hashes.append(git("rev-parse", "HEAD"))
    for day in (2, 1):
        monkeypatch.chdir(tmp_path / f"clone{day}")
        cli("history", "add", result, "--db", tmp_path / "history.db", "--commit", "HEAD")
    assert commits(tmp_path / "history.db") == [hashes]


def test_jobs_may_write_at_once(db, result):
    command = [sys.executable, "-m", "nvbench_like", "history", "add", result, "--db", db]
    jobs = [subprocess.Popen([*command, "--commit", f"c{number % 3}"]) for number in range(6)]
    assert [job.wait() for job in jobs] == [0] * 6
    assert sorted(commits(db)[0]) == ["c0", "c1", "c2"]
    assert sum('INTO "runs"' in line for line in dump(db)) == 3


KILLED_BEFORE_COMMIT = """
import os, signal, sqlite3, sys
from nvbench_like.cli.main import main

def connect(*args, connect=sqlite3.connect, **keys):
    db = connect(*args, **keys)
    db.execute("PRAGMA cache_size = 1")  # So that half-written pages reach the file.
    db.set_trace_callback(lambda sql: sql == "COMMIT" and os.kill(os.getpid(), signal.SIGKILL))
    return db

sqlite3.connect = connect
main(sys.argv[1:])
"""


def test_a_killed_add_loses_nothing(cli, slowed):
    before, size = dump(slowed), slowed.stat().st_size
    large = builders.write(Path("large.json"), builders.sweep([1e-3] * 1000))
    add = ["history", "add", large, "--db", slowed, "--commit", "next"]
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_COMMIT, *add])
    assert killed.returncode == -signal.SIGKILL and slowed.stat().st_size > size
    assert "30 commits" in cli("history", "check", "--db", slowed).out
    assert dump(slowed) == before
    assert "added 1,000 states" in cli(*add).out
    assert os.listdir(slowed.parent) == ["history.db"]  # noqa: PTH208


def test_an_older_schema_is_migrated_and_a_newer_one_refused(cli, slowed, result, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, ["CREATE TABLE more (x)"]])
        assert "c19..c20" in cli("history", "check", "--db", slowed).out
        assert "CREATE TABLE more (x);" not in dump(slowed)
        cli("history", "accept", "--db", slowed, "c20")
    assert "CREATE TABLE more (x);" in dump(slowed)
    before = slowed.read_bytes()
    readers = ["history", "check", "--db"], ["compare", result, "--history"]
    for command in (*readers, ["history", "add", result, "--commit", "a", "--db"]):
        code, _, err = cli(*command, slowed)
        assert code == 2 and "schema version 4" in err and "upgrade nvbench-like" in err
    assert slowed.read_bytes() == before


def test_a_file_of_the_first_release_is_continued(db):
    released, old = Path(__file__).with_name("schema_1"), Path("old.db")
    run = read_run(released / "result.json")
    with closing(sqlite3.connect(old)) as connection:
        connection.executescript((released / "history.sql").read_text())
    assert not add_runs(old, [run], "a", "main")[0].is_new
    add_runs(old, [run], "b", "main")
    points = [np.exp(trend.log_times) for each in read_history(old) for trend in each.trends]
    np.testing.assert_allclose(points, [[1e-3] * 2, [9e-4] * 2, [2e-3] * 2])


def test_other_files_are_refused_and_left_alone(cli, db, result):
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE mine (x)")
    for path, cause in ((result, "not a database"), (Path("other.db"), "not a history")):
        before = path.read_bytes()
        code, _, err = cli("history", "add", result, "--db", path, "--commit", "a")
        assert code == 2 and cause in err and path.read_bytes() == before
    code, _, err = cli("history", "check", "--db", db)
    assert code == 2 and "no such history" in err and not db.exists()


def verdicts(cli, db, document):
    candidate = builders.write(Path("candidate.json"), document)
    code, _, err = cli("compare", candidate, "--history", db, "--json", "verdicts.json")
    assert err == ""
    states = json.loads(Path("verdicts.json").read_text())["states"]
    return code, {state["state"][-3:] for state in states if state["verdict"] == "slower"}


def test_one_new_run_is_judged_against_the_level_since_the_last_step(cli, slowed):
    assert verdicts(cli, slowed, builders.sweep([1e-3, 1e-3, 1.05e-3, 1e-3])) == (0, set())
    slower = builders.sweep([1.03e-3, 1e-3, 1.08e-3, 1e-3])
    assert verdicts(cli, slowed, slower) == (1, {"N=0", "N=2"})


@pytest.mark.parametrize(
    ("change", "age", "own", "verdict"),
    [
        (1.2, 1, 1.2, "slower"),
        (1.2, 3, 1.2, "slower"),
        (1.4, 1, 0.9, "suspect"),
        (0.8, 1, 1.15, "suspect"),
        (0.8, 3, 1.15, "slower"),
    ],
)
def test_a_new_run_is_judged_against_a_recent_change(cli, db, change, own, verdict, age):
    table = times(25)
    table[-age:, 0] *= change
    fill(db, table)
    verdicts(cli, db, builders.sweep([change * own * 1e-3, 1e-3, 1e-3, 1e-3]))
    worst = json.loads(Path("verdicts.json").read_text())["states"][0]
    assert (worst["axis_values"], worst["verdict"]) == ({"N": 0}, verdict)


def test_earlier_runs_end_before_the_candidate(slowed):
    candidate = as_run(builders.sweep([2e-3] * 4))
    add_runs(slowed, [candidate], "c30")
    runs = earlier_files(slowed, [candidate])
    assert [run.path.name for run in runs] == [f"history.db@c{n}" for n in range(30)]


def test_a_file_without_times_does_not_pass_for_the_candidate(db):
    skipped = as_run(builders.sweep([1e-3], name="other", status="skipped"))
    add_runs(db, [as_run(builders.sweep([1e-3])), skipped], "a")
    candidate = SuiteRun(Path("new"), [as_run(builders.sweep([2e-3])), skipped], is_folder=True)
    assert [suite_run.path.name for suite_run in earlier_runs(db, [candidate])] == ["history.db@a"]


def test_earlier_runs_hold_what_the_files_held(db):
    phase = {"nv/phase/sort/time/gpu": 4e-4, builders.BATCH: 9e-4}
    states = [builders.state(1e-3, {"T": "I32", "F": 0.5}, times=phase)]
    states.append(builders.state(axes={"T": "I64", "F": 0.5}, status="skipped"))
    run = as_run(builders.document(builders.benchmark("sort", states)))
    add_runs(db, [run], "a")
    [earlier] = earlier_files(
        db, [as_run(builders.document(builders.benchmark("sort", states[:1])))]
    )

    def content(run):
        return [(key, s.name, s.status, s.headline, s.times) for key, s in run.keyed_states()]

    assert content(earlier) == content(run)


def test_other_executables_and_removed_states_are_not_missing(cli, db):
    fill(db, times(10, states=5))
    fill(db, times(10, seed=1), first=10)
    fill(db, times(25), name="other")
    assert verdicts(cli, db, builders.sweep([1e-3] * 4)) == (0, set())
    assert verdicts(cli, db, builders.sweep([1e-3] * 3)) == (1, set())


def test_a_history_without_these_states_is_an_error(cli, slowed):
    other = builders.write(Path("other.json"), builders.sweep([1e-3], cache="warm"))
    code, _, err = cli("compare", other, "--history", slowed)
    assert code == 2 and "no earlier run" in err
