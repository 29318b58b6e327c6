"""A job fails for what its own commit brought."""

import csv

import numpy as np
import pytest

import builders
from measured import Machine
from nvbench_like.stats import SLOWER
from simulate.history import job


@pytest.mark.parametrize("age", [1, 2, 4, 12])
@pytest.mark.parametrize("slowed", [1, 24])
def test_what_main_already_had_fails_no_job(history, age, slowed):
    run, factors = Machine(24), np.where(np.arange(24) < slowed, 1.3, 1)
    history.add(*(run(1) for _ in range(10)), *(run(factors) for _ in range(age)))
    assert history.compare(run(factors)) == 0
    state = history.states["Device=0 N=0"]
    assert abs(state["change"]) < 0.01
    assert state["baseline"] == pytest.approx(1.3e-3, rel=0.01)
    assert history.compare(run(factors * 1.1)) == 1


def with_second(commit, **keys):
    states = [builders.state(1 + commit / 1e4, {"N": 0}), builders.state(1, {"N": 1}, **keys)]
    return builders.document(builders.benchmark("copy", states))


TROUBLES = {
    "failed": {"status": "failed"},
    "skipped": {"status": "skipped"},
    "void": {"warnings": [{"kind": "other_stream", "metric": builders.COLD}]},
}


@pytest.mark.parametrize("age", [1, 2, 5])
@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_time_that_main_has_lost_is_not_the_jobs_failure(history, trouble, age):
    history.add(*map(with_second, range(10)))
    assert history.compare(with_second(4.5, **TROUBLES[trouble])) in (1, 3)
    history.add(*(with_second(n + 0.1, **TROUBLES[trouble]) for n in range(age)))
    # A state that runs and has no usable time is one that the gate could not look at.
    assert history.compare(with_second(4.5, **TROUBLES[trouble])) == (3 if trouble == "void" else 0)
    if trouble != "failed":
        assert history.compare(with_second(4.5, status="failed")) == 1


@pytest.mark.parametrize("stall", [1.8, 2.1, 2.4])
def test_a_stall_that_main_has_fails_no_job(history, stall):
    warnings = [{"kind": "stalls", "metric": builders.COLD}]
    history.add(*(builders.sweep([1 + n % 3 / 1000]) for n in range(20)))
    assert history.compare(builders.sweep([1.0005], stall=stall, warnings=warnings)) == 1
    history.add(*(builders.sweep([1], stall=each, warnings=warnings) for each in (2.2, 2)))
    assert history.compare(builders.sweep([1.0005], stall=stall, warnings=warnings)) == 0


@pytest.mark.parametrize("age", [2, 3, 6])
def test_undoing_a_large_gain_fails_the_job(history, age):
    run, gained = Machine(24), np.where(np.arange(24) < 1, 0.5, 1)
    history.add(*(run(1) for _ in range(10)), *(run(gained) for _ in range(age)))
    assert history.compare(run(gained)) == 0
    assert history.compare(run(1)) == 1
    assert history.states["Device=0 N=0"]["change"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("earlier", "code"), [(1, 3), (0.5, 0)])
def test_undoing_the_newest_large_gain_looks_slower_unless_it_has_dipped(history, earlier, code):
    run, first = Machine(24), np.arange(24) < 1
    history.add(*(run(np.where(first, each, 1)) for each in [1] * 5 + [earlier] + [1] * 9 + [0.5]))
    assert history.compare(run(1)) == code
    assert not code or history.states["Device=0 N=0"]["change"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("slow", [4, 6, 25])
def test_bringing_back_a_slowdown_that_was_just_mended_looks_slower(history, slow):
    run, first = Machine(24), np.arange(24) < 1
    history.add(*(run(np.where(first, each, 1)) for each in [1] * 8 + [2] * slow + [1]))
    assert history.compare(run(np.where(first, 2, 1))) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_one_failed_rerun_of_the_newest_commit_excuses_no_failure(history, order):
    history.add(*map(with_second, range(5)))
    for run in [with_second(5), with_second(6, status="failed")][::order]:
        history.add_at("newest", run)
    assert history.compare(with_second(4.5, status="failed")) == 1


@pytest.mark.parametrize("name", ["scan", "copy"])
def test_a_folder_must_have_each_executable_that_was_stored_with_it(history, name):
    run = Machine()
    for number in range(4):
        history.add_at(f"c{number}", run(executable="a"), run(name=name, executable="b"))
        history.add_at(f"c{number}", run(name="sort", executable="of_another_job"))
    lone = builders.write(history.db.with_name("folder") / "a.json", run(executable="a"))
    command = "compare", "--history", history.db
    code, out, _ = history.cli(*command, lone.parent)
    assert code == 1 and "4 of 8 states are missing" in out
    assert history.cli(*command, lone).code == 0
    builders.write(lone.with_name("b.json"), run(name=name, executable="b"))
    assert history.cli(*command, lone.parent).code == 0


def test_check_names_a_device_that_the_newest_commits_did_not_run_on(history):
    run = Machine()
    history.add(*(run() for _ in range(22)), *(run(gpu="Other GPU") for _ in range(3)))
    assert "did not run on Test GPU" in " ".join(history.check().out.split())
    [entry] = history.found["unmeasured"]
    assert (entry["device"], entry["since"]) == ("Test GPU", "c22")


def test_a_reverted_slowdown_does_not_excuse_a_far_larger_one(history):
    run, first = Machine(24), np.arange(24) < 1
    history.add(*(run(np.where(first, 2 if n == 4 else 1, 1)) for n in range(10)))
    assert history.compare(run(np.where(first, 3, 1))) in (1, 3)


@pytest.mark.parametrize("apart", [2, 3, 4])
def test_two_doublings_close_together_each_name_their_commit(history, apart):
    run, first = Machine(24), np.arange(24) < 1
    history.add(*(run(np.where(first, each, 1)) for each in [1] * 10 + [2] * apart + [4] * 6))
    assert history.check().code == 1
    found = {step["likeliest"]: step["change"] for step in history.steps}
    assert found == pytest.approx({"c10": 1, f"c{10 + apart}": 1}, abs=0.05)


@pytest.mark.parametrize(("nightly", "factor"), [(1, 2), (4, 2), (4, 1.1)])
def test_a_change_between_runs_of_one_commit_is_the_machines(history, nightly, factor):
    run = Machine(24)
    for number in range(22):
        history.add_at(f"m{number}", *(run(1) for _ in range(nightly)))
    for _ in range(6):
        history.add_at("m21", run(factor))
    for _ in ("at once", "after later commits"):
        code, out, _ = history.check()
        assert code == 1 and "runs of m21 differ" in out
        assert [(i["last_before"], i["first_after"]) for i in history.incidents] == [("m21", "m21")]
        history.add(*(run(factor) for _ in range(6)))
    assert history.run("accept", "m21").code == 0 and history.check().code == 0


@pytest.mark.parametrize("lasted", [2, 3])
def test_a_slowdown_that_was_mended_is_no_spike_that_excuses_its_return(history, lasted):
    run, first = Machine(24), np.arange(24) < 1
    history.add(*(run(np.where(first, each, 1)) for each in [1] * 8 + [1.5] * lasted + [1] * 6))
    assert history.compare(run(np.where(first, 1.5, 1))) == 1


@pytest.mark.parametrize(("main", "own", "code"), [(1.25, 1.25, 0), (0.5, 0.7, 1)])
def test_of_two_stored_runs_that_disagree_the_newer_is_the_baseline(history, main, own, code):
    run = Machine()
    history.add(run(1), run(main))
    assert history.compare(run(own)) == code


def test_a_newest_run_on_a_busy_machine_hides_no_slowdown(history):
    run = Machine()
    history.add(*(run(1) for _ in range(10)), run(2))
    assert history.compare(run(2)) == 0
    assert history.compare(run(np.array([1.8, 1, 1, 1]))) == 1


def test_the_bound_covers_a_small_gain_that_is_undone(history):
    run = Machine()
    history.add(*(run(1) for _ in range(10)), run(np.array([0.85, 1, 1, 1])))
    assert history.compare(run(1)) == 0 and history.states["Device=0 N=0"]["high"] > 0.17


@pytest.mark.parametrize(
    ("newest", "code"),
    [
        (with_second(0.5, status="failed"), 3),
        (with_second(0.5, status="skipped"), 0),
        (builders.document(builders.benchmark("copy", [])), 3),
    ],
    ids=["a failure", "a skip", "no GPU"],
)
def test_check_is_undecided_once_times_are_lost(history, newest, code):
    history.add(*map(with_second, range(6)), newest)
    outcome = history.check()
    assert outcome.code == code and ("Undecided" in outcome.out) == (code == 3)


def test_an_acceptance_leaves_out_a_benchmark_whose_step_shows_later(history):
    run = Machine()
    for n in range(34):
        is_after = n >= 22
        history.add_at(f"c{n}", run(1 + is_after), run(1 + 0.4 * is_after, "scan", "other"))
        if n == 23:
            assert history.run("accept", "c22").code == history.check().code == 0
    assert history.check().code == 1


def test_accepting_a_commit_allows_nothing_of_an_earlier_ones_rise(history):
    run = Machine()
    history.add(*(run(each) for each in [1] * 8 + [2] * 3))
    assert "up to +0." in history.run("accept", "c10").out


@pytest.mark.parametrize(("spike", "rise", "code"), [(1.25, 1.25, 0), (1.25, 1.35, 3), (2, 2.3, 3)])
def test_a_spike_excuses_no_larger_rise(history, spike, rise, code):
    run, first = Machine(24), np.arange(24) < 1
    history.add(*(run(np.where(first & (n == 9), spike, 1)) for n in range(21)))
    assert history.compare(run(np.where(first, rise, 1))) == code


@pytest.mark.parametrize(("main", "own"), [([0.75, *[1] * 8, 0.6], 1), ([0.85, 0.85], 1.075)])
def test_a_large_rise_over_the_newest_gain_is_no_pass(history, main, own):
    run, first = Machine(24), np.arange(24) < 1
    jitter = 1 + 0.012 * np.sin(np.arange(20) * 2.4)
    history.add(*(run(np.where(first, each, 1)) for each in [*jitter, *main]))
    assert history.compare(run(np.where(first, own, 1))) in (1, 3)


def test_reruns_of_the_newest_commit_show_that_its_step_lasts(history):
    run = Machine()
    history.add(*(run(1) for _ in range(22)), run(2))
    assert history.check().code == 0
    history.add_at("c22", run(2))
    assert history.check().code == 1 and history.incidents[0]["last_before"] == "c21"


@pytest.mark.parametrize(("accepted_after", "code"), [(34, 1), (49, 0)])
def test_an_acceptance_leaves_out_what_had_not_run_yet(history, accepted_after, code):
    run = Machine()
    for n in range(50):
        history.add_at(f"c{n}", run(1 + (n >= 31), executable="a"))
        if n % 5 == 0:
            history.add_at(f"c{n}", run(1 + 0.8 * (n >= 35), name="scan", executable="b"))
        if n == accepted_after:
            assert history.run("accept", "c30..c31").code == 0
    assert history.check().code == code


@pytest.mark.parametrize(
    ("main", "own"), [([1, 1.3, 1.3, 2.6], 4.4), ([1, 0.7, 0.5], 1.5), ([1, 0.7, 0.7, 0.5], 1)]
)
def test_the_steps_of_a_young_history_are_not_its_noise(history, main, own):
    run, first = Machine(), np.arange(4) < 1
    history.add(*(run(np.where(first, each, 1)) for each in main))
    assert history.compare(run(np.where(first, own, 1))) == 1


def test_check_finds_two_large_steps_in_a_young_history(history):
    run = Machine()
    history.add(*map(run, [1, 1.6, 3.2, 3.2]))
    assert history.check().code == 1


def test_another_states_steps_are_no_spike_to_borrow(history):
    run, others = Machine(24), [1, 1, 1, 2, 1.3, 1.3, 1.3, 1.3]
    history.add(*(run(np.array([1, *[each] * 4, *[1] * 19])) for each in others))
    history.add(*(run(np.array([1, *[each] * 4, *[1] * 19])) for each in [2.4, 1.6, 1.6]))
    assert history.compare(run(np.array([1.3, *[1.6] * 4, *[1] * 19]))) != 0


def test_a_shift_of_the_suite_is_judged_against_earlier_shifts(history):
    run = Machine(24)
    history.add(*(run(1) for _ in range(10)))
    assert history.compare(run(1.12)) == 1
    history.add(run(1.12), run(1), run(1), run(1))
    assert history.compare(run(1.12)) == 0
    assert history.compare(run(1.3)) == 1


@pytest.fixture(scope="module")
def cuda_jl(real_results):
    """Nanoseconds, with a row for each commit."""
    with (real_results.parent / "histories/cuda_jl.csv").open() as file:
        return np.array([row[2:] for row in list(csv.reader(file))[1:]], float)


def lasting_rises(times, commit, size):
    before = np.maximum(times[commit - 1], np.median(times[commit - 5 : commit], axis=0))
    return times[commit : commit + 4].min(axis=0) - before >= np.log1p(size)


def rates(times, outcome):
    """The shares of the last 300 jobs that fail wrongly, and of the 50% rises that fail theirs."""
    wrong, caught = [], []
    for commit in range(len(times) - 303, len(times) - 3):
        fails, is_slower = outcome(commit)
        wrong.append(fails and not (is_slower & lasting_rises(times, commit, 0.05)).any())
        caught += is_slower[lasting_rises(times, commit, 0.5)].tolist()
    return np.mean(wrong), np.mean(caught)


def test_few_jobs_of_a_real_history_fail_wrongly(cuda_jl):
    def outcome(commit):
        judged = job(np.log(cuda_jl), commit)
        is_slower = judged.judgement.verdict == SLOWER
        return judged.shift_fails or is_slower.any(), is_slower

    wrong, caught = rates(np.log(cuda_jl), outcome)
    assert wrong <= 0.06 and caught >= 0.5


@pytest.mark.nightly
def test_the_commands_meet_their_targets_on_a_real_history(history, cuda_jl):
    def outcome(commit):
        history.add(*(builders.sweep(row * 1e-9) for row in cuda_jl[history.commits : commit]))
        code = history.compare(builders.sweep(cuda_jl[commit] * 1e-9))
        verdicts = [history.states[f"Device=0 N={n}"]["verdict"] for n in range(cuda_jl.shape[1])]
        return code != 0, np.array(verdicts) == "slower"

    wrong, caught = rates(np.log(cuda_jl), outcome)
    history.check()
    found = [
        sum(e["verdict"] == "slower" for e in each) for each in (history.incidents, history.steps)
    ]
    print(f"{wrong:.1%} fail wrongly; {caught:.0%} caught; slower incidents and steps: {found}")
    assert wrong <= 0.06 and caught >= 0.5 and 2 * found[0] <= found[1]


def test_files_of_one_folder_are_a_suite_even_if_added_one_by_one(history):
    run, folder = Machine(), history.db.with_name("results")
    for number in range(3):
        for name in "a", "b":
            file = builders.write(folder / f"{name}.json", run(name=name, executable=name))
            assert history.run("add", file, "--commit", f"c{number}").code == 0
    lone = builders.write(folder.with_name("new") / "a.json", run(name="a", executable="a"))
    assert history.cli("compare", "--history", history.db, lone.parent).code == 1


def test_one_slowdown_that_was_mended_at_once_excuses_no_other_state():
    times = np.random.default_rng(0).normal(0, 0.003, (13, 6))
    times[[5, 3, 12], [0, 2, 1]] += np.log([2, 1.2, 1.3])
    assert job(times, 12).judgement.rule[1] == "sure_large_rise"


@pytest.mark.parametrize("is_labelled", [False, True])
def test_each_file_of_one_executable_has_a_baseline(history, is_labelled):
    run, folder = Machine(), history.db.with_name("results")

    def write(x, y):
        for name, factor in ("x", x), ("y", y * (1 + is_labelled)):
            labels = {"config": name} if is_labelled else {}
            builders.write(folder / f"{name}.json", run(factor, labels=labels))
        return folder

    for number in range(5):
        assert history.run("add", write(1, 1), "--commit", f"c{number}").code == 0
    for factors, code in [((1, 1), 0), ((1.5, 1), 1), ((1, 1.5), 1)]:
        outcome = history.cli("compare", "--history", history.db, write(*factors))
        assert outcome.code == code and " new" not in outcome.out
    code, _, err = history.run("add", write(1, 3), "--commit", "c5")
    assert (code, "its own --label" in err) == ((0, False) if is_labelled else (2, True))


@pytest.mark.parametrize(("order", "code"), [(1, 3), (-1, 0)])
def test_check_goes_by_the_last_run_of_the_newest_commit(history, order, code):
    history.add(*map(with_second, range(5)))
    for run in [with_second(5), with_second(6, status="failed")][::order]:
        history.add_at("newest", run)
    assert history.check().code == code


@pytest.mark.parametrize("status", ["not_run", "skipped"])
def test_one_executable_that_found_no_gpu_does_not_pass(history, status):
    run = Machine()
    for number in range(4):
        history.add_at(f"c{number}", run(executable="a"), run(name="scan", executable="b"))
    blind = builders.sweep([1] * 4, "scan", status=status, device=None)
    both = run(executable="b", name="copy")
    both["benchmarks"] += [blind["benchmarks"][0] | {"index": 1}]
    assert history.compare(both) in (1, 3)
    history.add_at("c4", run(executable="a"), blind)
    assert history.check().code == 3


def test_an_accepted_rise_that_was_mended_covers_no_later_one(history):
    run = Machine()
    history.add(*(run(each) for each in [1] * 20 + [1.35] * 2))
    assert history.run("accept", "c20").code == 0
    history.add(*(run(each) for each in [1] * 2 + [1.35] * 12))
    assert history.check().code == 1
    assert history.run("accept", "c24").code == history.check().code == 0
