"""What is slower, by the amount of evidence."""

import json

import numpy as np
import pytest

from builders import BATCH, COLD, as_nvbench, benchmark, document, state, summary, sweep, write


def runs(count, seed, slower=None, sigma=0.003, states=40, error=0.0005):
    """Runs of one suite. `slower` maps a state's N to a factor."""
    rng = np.random.default_rng(seed)
    truth = np.full(states, 1e-3)
    for n, factor in (slower or {}).items():
        truth[n] *= factor
    return [sweep(truth * np.exp(rng.normal(0, sigma, states)), error=error) for _ in range(count)]


def named(judged, verdict):
    return sorted(s["axis_values"]["N"] for s in judged.report["states"] if s["verdict"] == verdict)


def test_one_run_a_side_fails_from_ten_percent_and_suspects_below(compare):
    before, after = runs(1, 1), runs(1, 2, {3: 1.15, 5: 1.06, 7: 0.8, 9: 1.3})
    judged = compare(before, after)
    assert judged.code == 1
    assert [s["axis_values"]["N"] for s in judged.report["states"][:3]] == [9, 3, 5]
    assert [named(judged, v) for v in ("slower", "suspect", "faster")] == [[3, 9], [5], [7]]
    worst = judged.report["states"][0]
    assert worst["low"] < 0.3 < worst["high"] < worst["low"] + 0.05
    assert 0.015 < judged.report["resolution"] < 0.04


def test_undecided_states_fail_only_under_strict(compare):
    sides = runs(1, 1), runs(1, 2, {5: 1.06})
    assert compare(*sides).out.count("interleave") == 1
    assert (compare(*sides).code, compare(*sides, "--strict").code) == (0, 3)


@pytest.mark.parametrize("counts", [(5, 5), (10, 3), (3, 10)])
def test_several_runs_find_two_percent(compare, counts):
    judged = compare(runs(counts[0], 1), runs(counts[1], 2, {4: 1.02}))
    assert (judged.code, named(judged, "slower")) == (1, [4])
    assert len(named(judged, "same")) >= 35


def test_a_second_run_never_hides_what_one_run_shows(compare):
    before, after = runs(1, 1, states=3, sigma=0.01), runs(2, 2, {0: 1.2}, states=3, sigma=0.01)
    assert named(compare(before, after), "slower") == [0]


def on_machines(factors, seed, states=20, slower=None):
    """One run for each factor, by which all of its states are slower."""
    own = ({n: f * (slower or {}).get(n, 1) for n in range(states)} for f in factors)
    return [runs(1, 10 * seed + at, each, states=states)[0] for at, each in enumerate(own)]


@pytest.mark.parametrize("states", [8, 20])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([1] * 5, [1, 1, 1, 1, 1.2]),
        ([1] * 3, [1, 1.1, 1]),
        ([1] * 2, [1, 1.2]),
        ([0.92, 0.96, 1, 1.04, 1.08], [0.955, 0.995, 1.035, 1.075, 1.115]),
    ],
)
def test_runs_that_are_slow_as_a_whole_fail_no_unchanged_code(compare, before, after, states):
    judged = compare(on_machines(before, 1, states), on_machines(after, 2, states))
    assert judged.code == 0
    assert all(row["low"] < 0.01 for row in judged.report["states"])


def test_a_slow_run_of_the_baseline_hides_no_slowdown(compare):
    judged = compare(on_machines([1, 1, 2, 1, 1], 1), on_machines([1] * 5, 2, slower={3: 1.1}))
    assert (judged.code, named(judged, "slower"), named(judged, "faster")) == (1, [3], [])
    assert judged.report["states"][0]["metrics"][0]["baseline"] == pytest.approx(1e-3, rel=0.01)
    assert compare(on_machines([1, 2, 1], 1), on_machines([1.25] * 3, 2)).code == 1


@pytest.mark.parametrize("count", [2, 4])
def test_one_disturbed_reading_of_the_baseline_hides_no_slowdown(compare, count):
    before = runs(count, 1) + runs(1, 3, {3: 3})
    assert named(compare(before, runs(count + 1, 2, {3: 1.3})), "slower") == [3]
    assert compare(before, runs(count + 1, 2)).code == 0


def test_unlike_machines_widen_the_bound_but_hide_no_single_slowdown(compare):
    pool = [0.92, 0.96, 1, 1.04, 1.08]
    judged = compare(on_machines(pool, 1), on_machines(pool, 2, slower={3: 1.05}))
    assert named(judged, "slower") == [3]
    assert all(row["high"] > 0.05 for row in judged.report["states"])


@pytest.mark.parametrize("before", [2, 6, 10])
def test_a_profile_does_not_learn_a_lasting_change_as_noise(cli, compare, tmp_path, before):
    nights = runs(before, 3, {0: 1.3}) + runs(12 - before, 4)
    files = [write(tmp_path / f"night{n}.json", run) for n, run in enumerate(nights)]
    assert cli("profile", *files, "-o", tmp_path / "noise").code == 0
    judged = compare(runs(1, 1), runs(1, 2, {0: 1.05}), "--profile", tmp_path / "noise")
    assert named(judged, "slower") == [0]


@pytest.mark.parametrize("slow", [range(18, 20), range(8, 12)])
def test_a_profile_does_not_learn_a_brief_large_change_as_noise(cli, compare, tmp_path, slow):
    nights = [runs(1, 10 + n, {0: 1 + (n in slow)})[0] for n in range(20)]
    files = [write(tmp_path / f"night{n}.json", run) for n, run in enumerate(nights)]
    assert cli("profile", *files, "-o", tmp_path / "noise").code == 0
    assert compare(runs(1, 1), runs(1, 2, {0: 1.3}), "--profile", tmp_path / "noise").code == 1


@pytest.mark.parametrize("times", [[2] * 19 + [1], np.linspace(2, 1, 20)], ids=["last", "steady"])
def test_a_profile_does_not_learn_gains_as_noise(cli, compare, tmp_path, times):
    nights = [runs(1, 10 + n, {0: each})[0] for n, each in enumerate(times)]
    files = [write(tmp_path / f"night{n}.json", run) for n, run in enumerate(nights)]
    assert cli("profile", *files, "-o", tmp_path / "noise").code == 0
    assert compare(runs(1, 1), runs(1, 2, {0: 1.5}), "--profile", tmp_path / "noise").code == 1


def test_a_retry_that_is_as_fast_as_the_baseline_shows_no_slowdown(compare):
    judged = compare(runs(1, 1), runs(1, 2, {3: 2}) + runs(1, 3))
    assert (judged.code, named(judged, "suspect")) == (3, [3])


def test_a_profile_makes_one_run_enough_and_knows_the_noisy_state(cli, compare, tmp_path):
    earlier = [runs(1, seed, {0: 1 + 0.1 * (seed % 2)})[0] for seed in range(10, 30)]
    files = [write(tmp_path / f"old{n}.json", run) for n, run in enumerate(earlier)]
    assert cli("profile", *files, "-o", tmp_path / "noise").code == 0
    sides = runs(1, 1), runs(1, 2, {0: 1.12, 4: 1.04})
    assert named(compare(*sides), "slower") == [0]
    assert named(compare(*sides, "--profile", tmp_path / "noise"), "slower") == [4]


def test_history_gives_the_baseline_and_its_noise(cli, tmp_path):
    db = tmp_path / "history.db"
    for n, run in enumerate(runs(12, 1)):
        file = write(tmp_path / "old.json", run)
        assert cli("history", "add", file, "--db", db, "--commit", f"c{n}").code == 0
    new = write(tmp_path / "new.json", runs(1, 2, {4: 1.04})[0])
    outcome = cli("compare", new, "--history", db, "--json", "-")
    report = json.loads(outcome.out)
    assert (outcome.code, report["counts"]["slower"]) == (1, 1)
    assert report["states"][0]["axis_values"] == {"N": 4}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"states": []}, "not a noise profile"),
        ({"nvbench_like_noise_profile": 2}, "another format"),
        ({"nvbench_like_noise_profile": 1, "states": [{"sigma": -1}]}, "sigma"),
    ],
)
def test_a_bad_profile_is_refused(compare, tmp_path, content, cause):
    judged = compare(sweep([1]), sweep([1]), "--profile", write(tmp_path / "p", content))
    assert judged.code == 2
    assert cause in judged.err


def test_a_profile_needs_two_distinct_runs(cli, tmp_path):
    file = write(tmp_path / "a.json", sweep([1]))
    assert "no noise to learn" in cli("profile", file, "-o", tmp_path / "p").err
    assert "a folder is one run" in cli("profile", tmp_path, "-o", tmp_path / "p").err
    assert "named twice" in cli("profile", file, file, "-o", tmp_path / "p").err


def test_a_profile_learns_each_gpu_model_apart(cli, tmp_path):
    files = [
        write(tmp_path / f"{seconds}.json", document(benchmark("x", [state(seconds)]), gpus=[gpu]))
        for gpu, seconds in [("H100", 1.0), ("T4", 9.0), ("H100", 1.01), ("T4", 9.9)]
    ]
    assert cli("profile", *files, "-o", tmp_path / "p").code == 0
    sigmas = {e["device"]: e["sigma"] for e in json.loads((tmp_path / "p").read_text())["states"]}
    assert sigmas == pytest.approx({"H100": np.log(1.01) / 2**0.5, "T4": np.log(1.1) / 2**0.5})


def test_a_small_suite_shift_is_drift_and_never_the_same(compare):
    judged = compare(runs(5, 1), runs(5, 2, dict.fromkeys(range(40), 1.02)))
    assert (judged.code, judged.report["counts"]) == (0, {"unsure": 40})
    assert judged.report["shifts"][0]["change"] == pytest.approx(0.02, abs=0.002)


def test_a_large_suite_shift_fails_unless_the_threshold_allows_it(compare):
    sides = runs(1, 1), runs(1, 2, dict.fromkeys(range(40), 1.05))
    assert compare(*sides).code == 1
    assert compare(*sides, "--threshold", "8%").code == 0


@pytest.mark.parametrize(("states", "code"), [(7, 0), (8, 1), (80, 1)])
def test_a_suite_shift_counts_from_eight_states_and_names_them(compare, states, code):
    factors = np.linspace(1.038, 1.066, states)
    judged = compare(sweep([1e-3] * states), sweep(1e-3 * factors))
    assert judged.code == code
    assert len(named(judged, "suspect")) >= code * states * 0.75


@pytest.mark.parametrize("unchanged", [0, 12])
def test_the_gains_of_other_states_do_not_widen_the_interval_of_a_rise(compare, unchanged):
    def losers(gains):
        factors = [1.45, 1.45, *np.linspace(0.999, 1.001, unchanged), *gains]
        judged = compare(sweep([1e-3] * len(factors)), sweep(1e-3 * np.array(factors)))
        assert (judged.code, named(judged, "slower")) == (1, [0, 1])
        return judged.report["states"][0]["low"]

    assert losers(np.linspace(0.5, 0.95, 30)) > losers([]) - 0.005


def test_a_large_rise_is_excused_only_by_a_like_spike_in_the_profile(cli, compare, tmp_path):
    def code(spike):
        earlier = [runs(1, seed, {0: spike if seed == 10 else 1})[0] for seed in range(10, 30)]
        files = [write(tmp_path / f"old{n}.json", run) for n, run in enumerate(earlier)]
        assert cli("profile", *files, "-o", tmp_path / "noise").code == 0
        return compare(runs(1, 1), runs(1, 2, {0: 2}), "--profile", tmp_path / "noise").code

    assert [code(spike) for spike in (1, 1.7, 2)] == [1, 3, 0]


def test_exactly_256_slower_states_exit_1(compare):
    judged = compare(sweep([1e-3] * 256), sweep([2e-3] * 256))
    assert (judged.code, judged.report["counts"]) == (1, {"slower": 256})


def test_speed_ups_pass_and_do_not_hide_a_slowdown(compare):
    assert compare(sweep([2e-3] * 30), sweep([1e-3] * 30), "--strict").code == 0
    assert named(compare(sweep([2e-3] * 30), sweep([3e-3] + [1e-3] * 29)), "slower") == [0]


def test_noisy_host_states_are_not_judged_by_a_quiet_gpu(compare):
    def suite(seed):
        rng = np.random.default_rng(seed)
        host = [state(1 + 0.1 * rng.normal(), {"N": n}, device=None) for n in range(25)]
        return document(*runs(1, seed, states=60)[0]["benchmarks"], benchmark("sort", host))

    assert compare(suite(1), suite(2)).code == 0


@pytest.mark.parametrize(
    "metric", [BATCH, "nv/trace/time/span", "nv/trace/time/busy", "nv/phase/a/b/time/gpu"]
)
def test_any_one_time_that_is_slower_is_found(compare, metric):
    sides = sweep([1e-3], times={metric: 1e-4}), sweep([1e-3], times={metric: 2e-4})
    judged = compare(*sides)
    (row,) = judged.report["states"]
    assert (judged.code, row["metric"], row["change"]) == (1, metric, pytest.approx(1))
    assert compare(*sides, "--metric", "cold").code == 0


def test_a_mean_is_never_set_against_a_typical_time(compare):
    ours = sweep([1e-3])
    tags = {s["tag"]: s for s in ours["benchmarks"][0]["states"][0]["summaries"]}
    tags[f"{COLD}/mean"]["data"][0]["value"] = "2e-3"
    judged = compare(ours, as_nvbench(sweep([2e-3])))
    (metric,) = judged.report["states"][0]["metrics"]
    assert (judged.code, metric["estimate"], metric["change"]) == (3, "mean", 0)
    assert "--method nvbench" in judged.out


@pytest.mark.parametrize("noise", ["inf", None])
@pytest.mark.parametrize("states", [1, 30])
def test_unknown_noise_is_never_the_same(compare, noise, states):
    def side(first):
        content = as_nvbench(sweep([first] + [1e-3] * (states - 1)))
        for each in content["benchmarks"][0]["states"]:
            each["summaries"][2]["data"][0]["value"] = noise
        return content

    judged = compare(side(1e-3), side(2.1e-3))
    assert named(judged, "slower") == [0]
    assert "same" not in judged.report["counts"]


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_a_time_that_cannot_be_is_listed_and_never_passes(compare, seconds):
    judged = compare(sweep([1e-3] * 30), sweep([seconds] + [1e-3] * 29), "--strict")
    assert (judged.code, judged.verdicts) == (3, {"Device=0 N=0": "unsure"})


def test_the_90th_percentile_shows_a_slower_tail(compare):
    before = sweep([1e-3], samples=[1e-3] * 20)
    after = sweep([1e-3], samples=[1e-3] * 16 + [1.5e-3] * 4)
    assert compare(before, after).report["states"][0]["p90_change"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("tag", "hint", "flag", "values", "verdict"),
    [
        ("nv/memory/peak", "bytes", "nv/memory/peak", (1000, 1020), "slower"),
        ("nv/memory/peak", "bytes", "*peak", (1000, 1000), "same"),
        ("nv/memory/peak", "bytes", "Column", (0, 8), "slower"),
        ("nv/memory/peak", "bytes", "Column", (0, 0), "same"),
        ("nv/cold/bw/item_rate", "item_rate", "Column", (2e9, 1e9), "slower"),
        ("score", "", "score", (2.0, 1.0), "faster"),
        ("score", "", "score:higher", (2.0, 1.0), "slower"),
    ],
)
def test_counters_are_compared_on_request(compare, tag, hint, flag, values, verdict):
    sides = [sweep([1e-3], summaries=[summary(tag, v, hint=hint, name="Column")]) for v in values]
    assert compare(*sides).code != 1
    judged = compare(*sides, "--counter", flag)
    assert judged.report["states"][0]["metrics"][1]["verdict"] == verdict
    assert judged.code == (verdict == "slower")


def test_thresholds_by_pattern(compare, tmp_path):
    file = tmp_path / "limits.toml"
    rules = (
        'threshold = 30\n[[rule]]\nstate = "*N=1"\nthreshold = "60%"\n'
        '[[rule]]\nbenchmark = "co*"\nstate = "*N=[12]"\nmetric = "cold"\nthreshold = 1\n'
    )
    file.write_text(rules, encoding="utf-8-sig", newline="\r\n")
    sides = sweep([1.0] * 4), sweep([1.2, 1.5, 1.2, 1.5])
    assert named(compare(*sides, "--thresholds", file), "slower") == [2, 3]
    assert named(compare(*sides, "--thresholds", file, "--threshold", 5), "slower") == [0, 2, 3]
    (warning,) = compare(sweep([1] * 2, "x"), sweep([2] * 2, "x"), "--thresholds", file).report[
        "warnings"
    ]
    assert warning.startswith("Threshold rule 2 ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("treshold = 1", "treshold"),
        ("threshold = -1", "from 0 up"),
        ("threshold = nan", "from 0 up"),
        ("[[rule]]\nbenchmark = 'x'", "threshold"),
        ("threshold = 1,5", "line 1"),
        ("# pasted\nthreshold =\xa01", r"'threshold =\xa01'"),
    ],
)
def test_a_bad_thresholds_file_is_refused(compare, tmp_path, text, cause):
    (tmp_path / "t.toml").write_text(text, encoding="utf-8")
    judged = compare(sweep([1]), sweep([1]), "--thresholds", tmp_path / "t.toml")
    assert judged.code == 2
    assert cause in judged.err.partition("t.toml")[2]


H200_RERUNS = [
    [-0.57, -0.75, -0.57, -0.42, -0.44, 1.17, 0.76, 0.00, 0.47, 0.35],
    [-0.29, -0.27, -0.08, -0.22, -0.31, 0.47, 0.35, -0.25, 0.35, 0.24],
    [-0.25, -0.34, -0.34, -0.40, -0.31, 0.46, 0.49, -0.18, 0.39, 0.47],
    [0.12, -0.12, 0.11, -0.13, 0.01, 0.07, 0.24, -0.19, -0.17, 0.05],
    [-0.31, -0.08, 0.05, -0.32, -0.05, 0.42, -0.02, 0.11, 0.10, 0.10],
]
"""Percent from the mean: five of our benches in ten processes of one build, on an H200."""


def test_a_small_suite_drifts_too_and_still_shows_a_slowdown(compare):
    times = 1e-3 * (1 + np.array(H200_RERUNS).T / 100)
    before = [sweep(run) for run in times[:5]]
    assert compare(before, [sweep(run) for run in times[5:]]).code == 0
    one_slower = [sweep(run * [1, 1, 1, 1.03, 1]) for run in times[5:]]
    assert named(compare(before, one_slower), "slower") == [3]
    all_slower = [sweep(run * 1.02) for run in times[5:]]
    assert named(compare(before, all_slower), "slower") == [0, 1, 2, 3, 4]


def test_the_closing_line_says_that_its_failures_are_old(compare):
    content = document(benchmark("a", [state(), state(axes={"N": 1}, status="failed")]))
    assert (
        "Undecided: 0 of 2 states cleared; 1 failed on both sides" in compare(content, content).out
    )


def test_a_copy_of_a_run_is_pointed_out(cli, compare, tmp_path):
    first, second, third = runs(3, 1)
    (warning,) = compare([first, second, first], third).report["warnings"]
    assert "baseline2.json holds the very same measurements as" in warning
    files = sorted(tmp_path.glob("baseline*.json"))
    assert warning in cli("profile", *files, "-o", tmp_path / "noise").err
