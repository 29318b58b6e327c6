"""Nothing unlike is averaged, and nothing alike is parted."""

import sqlite3
from contextlib import closing

import pytest

from builders import COLD, sweep, timed
from measured import Machine
from nvbench_like.results import LAUNCH


@pytest.fixture
def run():
    return Machine()


def changes(history):
    return [(each["first_after"], round(each["change"], 1)) for each in history.incidents]


@pytest.mark.parametrize(
    "describe",
    [
        lambda which: {"labels": {"toolchain": which}},
        lambda which: {"labels": {"toolchain": which} if which == "b" else {}},
        lambda which: {"compiler": which},
        lambda which: {"version": which},
        lambda which: {"options": {"rows": which}},
    ],
)
@pytest.mark.parametrize("take_turns", [False, True])
def test_what_runs_side_by_side_stays_apart(history, run, describe, take_turns):
    for n in range(12):
        both = [run(1, **describe("a")), run(2, **describe("b"))]
        history.add_at(f"c{n}", *(both[n % 2 :][:1] if take_turns else both))
    assert history.compare(run(1.4, **describe("a"))) == 1
    assert history.compare(run(2, **describe("b"))) == 0
    assert all(abs(state["change"]) < 0.01 for state in history.states.values())


def test_noisy_launches_do_not_make_two_machines_look_alike(history, run):
    def on(host, factor, launch=1e-6):
        content = run(factor, labels={"host": host})
        for state in content["benchmarks"][0]["states"]:
            state["times"] = [timed(COLD, factor * 1e-3, 1e-4), timed(LAUNCH, launch, 1e-4)]
        return content

    history.add(*(on("ab"[n % 2], (1, 1.3)[n % 2], (1 + n // 2 % 2) * 1e-6) for n in range(12)))
    assert history.compare(on("a", 1.25)) == 1


def test_a_fact_that_one_run_did_not_record_is_no_difference(history, run):
    for n in range(6):
        history.add_at(f"c{n}", run(driver="580"), run(driver=""))
    assert "No label differs" in history.run("labels").out
    assert history.check().out.startswith("Test GPU: 6 commits")


def test_a_label_may_have_the_name_of_a_recorded_fact(history, run):
    history.add(*(run(1 + (n > 3), labels={"driver": "ab"[n > 3]}) for n in range(7)))
    assert "driver a → b" in history.check().out


def test_a_machine_that_retires_hides_nothing(history, run):
    for n in range(30):
        history.add_at(f"c{n}", run(1.14 if n >= 20 else 1, labels={"host": "a"}))
        if n < 20:
            history.add_at(f"c{n}", run(1.3, labels={"host": "b"}))
    assert "Test GPU (host=a)" in history.check().out
    assert changes(history) == [("c20", 0.1)]


def test_another_value_of_an_option_is_no_step_and_no_baseline(history, run):
    history.add(*(run(1, options={"rows": "100"}) for _ in range(22)))
    assert history.compare(run(0.5, options={"rows": "50"})) == 2
    assert "rows is 100 there, and 50 here" in history.err
    history.add(*(run(1.5, options={"rows": "150"}) for _ in range(8)))
    assert history.check().code == 0 and history.incidents == []
    history.run("labels", "--ignore", "rows")
    assert history.check().code == 1


def test_a_new_option_continues_the_series(history, run):
    history.add(*(run(1, options={"rows": "1"}) for _ in range(15)))
    history.add(*(run(1.1, options={"rows": "1", "fill": "0"}) for _ in range(8)))
    history.check()
    assert changes(history) == [("c15", 0.1)]


def test_what_replaces_another_continues_its_series_and_is_named(history, run):
    for n in range(26):
        is_new = n >= 18
        compiler = "GNU 13" if is_new else "GNU 12"
        own = run(1.2 if is_new else 1, compiler=compiler, labels={"cc": "gcc"})
        history.add_at(f"c{n}", own, run(2, compiler="Clang 19", labels={"cc": "clang"}))
    assert "compiler GNU 12 → GNU 13" in history.check().out
    assert changes(history) == [("c18", 0.2)]
    assert history.compare(run(1.5, compiler="GNU 14", labels={"cc": "gcc"})) == 1


def test_labels_that_name_a_run_and_throwaway_runners_split_nothing(history, run):
    def labels(n, repeat=0):
        return {"job": f"{n}.{repeat}", "runner": f"vm-{n}-{repeat}", "week": str(n // 7)}

    for n in range(26):
        history.add_at(f"c{n}", *(run(1.1 if n >= 18 else 1, labels=labels(n, r)) for r in (0, 1)))
    out = history.check().out
    assert changes(history) == [("c18", 0.1)] and "Test GPU: 26 commits" in out
    assert "unclear" not in out and "job" not in out
    assert history.compare(run(1.2, labels=labels(99) | {"pr": "7"})) == 1


@pytest.mark.parametrize(
    "describe", [lambda x: {"labels": {"cc": x}}, lambda x: {"options": {"n": x}}]
)
def test_runs_from_before_the_record_are_continued_by_their_like(history, run, describe):
    history.add(*(run(1) for _ in range(18)))
    with closing(sqlite3.connect(history.db)) as db, db:
        db.execute("UPDATE runs SET record = ''")
    for n in range(18, 26):
        history.add_at(f"c{n}", run(2, **describe("b")), run(1.1, **describe("a")))
    history.check()
    assert changes(history) == [("c18", 0.1)]


def test_an_unclear_label_is_named_until_the_user_decides(history, run):
    history.add(*(run(1, labels={"who": "ab"[n % 2]}) for n in range(24)))
    out = history.check().out
    assert "24 commits" in out and "unclear whether who matters" in out
    assert "who keeps runs apart" in history.run("labels", "--split", "who").out
    assert "(who=a): 12 commits" in history.check().out
    assert history.compare(run(1, labels={"who": "c"})) == 2
    history.run("labels", "--ignore", "who")
    assert "unclear" not in history.check().out and history.compare(run(1)) == 0


def test_a_run_that_fits_two_setups_is_refused(history, run):
    for n in range(4):
        history.add_at(f"c{n}", run(1, labels={"cc": "gcc"}), run(2, labels={"cc": "clang"}))
    assert history.compare(run(1.4)) == 2
    assert "cc is gcc or clang there, and unset here" in history.err


def test_a_comparison_names_a_new_driver_only_until_the_history_has_it(history, run):
    history.add(*(run(driver="570") for _ in range(5)))
    assert history.compare(run(driver="580")) == 0 and "580" in history.report["warnings"][0]
    history.add(run(driver="580"))
    assert history.compare(run(driver="580")) == 0 and history.report["warnings"] == []


def test_a_second_attempt_now_and_then_is_no_second_setup(history, run):
    for n in range(20):
        attempts = "12" if n in (2, 3, 9) else "1"
        history.add_at(f"c{n}", *(run(1.2 if n >= 15 else 1, labels={"try": a}) for a in attempts))
    assert history.compare(run(1.2, labels={"try": "2"})) == 0


def test_an_upgrade_that_was_rolled_back_once_still_shows_its_slowdown(history):
    run = Machine()
    for count, factor in (20, 1), (3, 2), (3, 1), (6, 2):
        history.add(*(run(factor, labels={"toolchain": str(factor)}) for _ in range(count)))
    assert history.check().code == 1


def test_a_rise_that_comes_with_another_cache_mode_is_named(history):
    history.add(*(sweep([1 + n / 1e3]) for n in range(4)), sweep([2], cache="warm"))
    assert "warm): +99" in " ".join(history.check().out.split())
