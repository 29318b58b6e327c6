"""A disturbed run or repetition does not turn a plain slowdown into exit 0."""

import numpy as np
import pytest

from builders import google, google_row, write
from measured import Machine


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ([50, 50, 50], [100, 100, 300], 1),
        ([50, 50, 50], [70, 70, 100], 1),
        ([50, 50, 150], [100, 100, 100], 1),
        ([50, 50, 50], [50, 50, 150], 0),
    ],
)
def test_one_slow_repetition(cli, tmp_path, before, after, code):
    old, new = (
        write(tmp_path / name, google(*(google_row("b", t + n / 10) for n, t in enumerate(times))))
        for name, times in [("old.json", before), ("new.json", after)]
    )
    assert cli("compare", old, new).code == code


@pytest.mark.parametrize(("states", "is_whole"), [(4, True), (24, False)])
def test_one_slow_run_of_two(cli, tmp_path, states, is_whole):
    run, first = Machine(states), np.arange(states) == 0
    factors = 1, np.where(first | is_whole, 1.5, 1), 1 + first, 1 + first
    files = [write(tmp_path / f"{n}.json", run(each)) for n, each in enumerate(factors)]
    assert cli("compare", "--baseline", *files[:2], "--candidate", *files[2:]).code in (1, 3)


@pytest.mark.parametrize(("odd", "codes"), [(0.5, (1, 3)), (2.5, (0,))])
def test_a_dip_in_a_profile_is_no_spike(cli, tmp_path, odd, codes):
    run, first = Machine(4), np.arange(4) == 0
    factors = [odd if n == 10 else 1 for n in range(21)] + [2]
    *nights, new = (
        write(tmp_path / f"{n}.json", run(np.where(first, each, 1)))
        for n, each in enumerate(factors)
    )
    cli("profile", *nights, "-o", tmp_path / "profile.json")
    assert cli("compare", nights[0], new, "--profile", tmp_path / "profile.json").code in codes


@pytest.mark.parametrize(("median", "code"), [(2e-3, 0), (4e-3, 1)])
def test_one_slow_round_of_pytest_benchmark(cli, tmp_path, median, code):
    def result(name, middle):
        stats = {"mean": middle + 0.01, "stddev": 0.07, "rounds": 50, "median": middle}
        stats |= {"q1": 0.99 * middle, "q3": 1.01 * middle}
        tests = [{"fullname": "test_a.py::test_a", "stats": stats}]
        return write(tmp_path / name, {"machine_info": {}, "benchmarks": tests})

    assert cli("compare", result("old.json", 2e-3), result("new.json", median)).code == code


@pytest.mark.parametrize("last", [1.09, 1.3, 2])
def test_one_more_slow_run_keeps_a_small_rise_failing(cli, tmp_path, last):
    run, some = Machine(5), np.arange(5) < 3
    factors = [1] * 5 + [1.09] * 4 + [last]
    files = [
        write(tmp_path / f"{n}.json", run(np.where(some, f, 1))) for n, f in enumerate(factors)
    ]
    assert cli("compare", "--baseline", *files[:5], "--candidate", *files[5:]).code == 1


def test_a_file_that_was_left_from_the_baseline_clears_nothing(cli, tmp_path):
    run = Machine()
    stale = run(executable="a", time="2040-01-01T00:00:00Z")
    for side in "old", "new":
        write(tmp_path / side / "a.json", stale)
        write(tmp_path / side / "b.json", run(name="scan", executable="b"))
    code, out, _ = cli("compare", tmp_path / "old", tmp_path / "new")
    assert code == 3 and "a copy of the baseline's" in " ".join(out.split())


def test_a_still_slower_run_of_the_whole_suite_keeps_it_failing(cli, tmp_path):
    run = Machine(24)
    files = [write(tmp_path / f"{n}.json", run(each)) for n, each in enumerate([1, 1, 1.5, 2.5])]
    assert cli("compare", "--baseline", *files[:2], "--candidate", *files[2:]).code == 1


def test_a_rise_that_a_rule_allows_is_no_noise_of_other_benchmarks(cli, tmp_path):
    def result(name, sort, scan):
        content = Machine(20)(sort, name="sort")
        content["benchmarks"] += Machine(12)(np.where(np.arange(12), 1, scan), name="scan")[
            "benchmarks"
        ]
        return write(tmp_path / name, content)

    (rules := tmp_path / "rules.toml").write_text('[[rule]]\nbenchmark = "sort"\nthreshold = 60\n')
    for scan, code in (1, 0), (1.5, 1):
        files = result("old.json", 1, 1), result("new.json", 1.4, scan)
        assert cli("compare", *files, "--thresholds", rules).code == code


def test_states_with_a_lenient_rule_still_count_towards_a_suite(cli, tmp_path):
    def result(name, factor):
        content = Machine(3)(factor, name="sort")
        content["benchmarks"] += Machine(7)(factor, name="scan")["benchmarks"]
        return write(tmp_path / name, content)

    (rules := tmp_path / "rules.toml").write_text('[[rule]]\nbenchmark = "sort"\nthreshold = 60\n')
    files = result("old.json", 1), result("new.json", 1.06)
    assert cli("compare", *files, "--thresholds", rules).code == 1
