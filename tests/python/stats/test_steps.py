"""The step finder, on series whose truth is known."""

import numpy as np
import pytest

from nvbench_like.stats.steps import find_steps
from nvbench_like.stats.suite_trend import suite_trend
from simulate.history import failed_jobs, failed_slowdowns, reported_steps, simulate

COMMITS = np.arange(100)


def noisy(signal, rows=None, seed=0):
    shape = (rows, len(COMMITS)) if rows else len(COMMITS)
    return signal + np.random.default_rng(seed).normal(0, 0.003, shape)


def outline(steps):
    return [(step.last_before, step.first_after, round(step.change, 2)) for step in steps]


@pytest.mark.parametrize("model", ["A", "C"])
def test_simulated_histories_are_quiet_and_their_steps_are_located(model):
    rates = simulate(model, histories=20)
    assert rates.false_alerts <= 0.1
    assert rates.located[0.02] >= 0.9
    assert rates.covered >= 0.95


def test_a_step_is_placed_and_measured():
    [step] = find_steps(noisy(np.log(1e-3) + np.log(1.05) * (COMMITS >= 60)))
    assert (step.last_before, step.at, step.first_after) == (59, 60, 60)
    assert step.change == pytest.approx(0.05, abs=0.003)
    assert np.exp(step.before) == pytest.approx(1e-3, rel=0.003)
    assert not step.gradual and not step.undone


def test_two_steps_close_together_are_both_found():
    steps = find_steps(noisy(0.05 * (COMMITS >= 40) + 0.05 * (COMMITS >= 47)))
    assert outline(steps) == [(39, 40, 0.05), (46, 47, 0.05)]


@pytest.mark.parametrize(("recovery", "undone"), [(0.1, True), (0.06, False)])
def test_a_slowdown_is_undone_only_if_the_time_comes_all_the_way_back(recovery, undone):
    slower, faster = find_steps(noisy(0.1 * (COMMITS >= 40) - recovery * (COMMITS >= 48)))
    assert (slower.at, slower.undone, faster.at, faster.undone) == (40, undone, 48, False)


def test_a_creep_is_one_gradual_change():
    [step] = find_steps(noisy(0.05 * np.clip((COMMITS - 30) / 50, 0, 1)))
    assert step.gradual
    assert (step.last_before, step.first_after) == pytest.approx((30, 80), abs=5)
    assert step.change == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("spikes", [[0], [50], [99], [98, 99], [97, 98], [0, 1, 30, 31]])
def test_spikes_are_not_steps(spikes):
    assert find_steps(noisy(0.35 * np.isin(COMMITS, spikes))) == []


def test_a_step_shows_after_five_commits():
    assert outline(find_steps(noisy(0.05 * (COMMITS >= 95)))) == [(94, 95, 0.05)]


@pytest.mark.parametrize("before", [1, 3, 10, 60])
@pytest.mark.parametrize("after", [2, 3, 4, 7])
def test_a_doubling_shows_from_its_second_commit_in_a_series_of_any_length(before, after):
    series = noisy(np.log(2) * (before <= COMMITS))
    assert find_steps(series[: before + 1]) == []
    [step] = find_steps(series[: before + after])
    assert (step.last_before, step.first_after) == (before - 1, before)
    assert step.change == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("raised", [[20, 21], [50, 51, 52], [80, 81, 98, 99]])
def test_a_doubling_that_did_not_last_is_no_step_and_makes_the_next_one_wait(raised):
    assert find_steps(noisy(np.log(2) * np.isin(COMMITS, raised))) == []


@pytest.mark.parametrize("length", [2, 3, 4])
@pytest.mark.parametrize(("brief", "later"), [(2, 2.6), (0.5, 0.8), (0.5, 1)])
def test_a_rise_soon_after_a_large_step_has_its_own_commit(brief, later, length):
    levels = np.select([COMMITS < 30, 30 + length > COMMITS], [1, brief], later)
    steps = find_steps(noisy(np.log(levels)))
    assert [step.at for step in steps] == [30, 30 + length]
    assert [1 + step.change for step in steps] == pytest.approx([brief, later / brief], rel=0.02)


@pytest.mark.parametrize("length", [1, 2, 4])
@pytest.mark.parametrize("levels", [(1.05, 1.1), (1.1, 2), (1.3, 2), (2, 2.1), (1.2, 1.5, 1.9)])
def test_rises_that_follow_closely_each_have_their_commit(levels, length):
    starts = [30 + length * n for n in range(len(levels))]
    times = np.array([1, *levels])
    steps = find_steps(noisy(np.log(times[np.searchsorted(starts, COMMITS, "right")])))
    assert [(step.last_before + 1, step.first_after) for step in steps] == [(s, s) for s in starts]
    assert [1 + step.change for step in steps] == pytest.approx(times[1:] / times[:-1], rel=0.015)


def test_a_usual_spike_just_before_a_step_is_no_step():
    signal = 0.1 * np.isin(COMMITS, [10, 20, 29]) + 0.7 * (COMMITS >= 30)
    assert [step.at for step in find_steps(noisy(signal))] == [30]


@pytest.mark.parametrize("dips", [[50], [20, 40, 41, 60, 61, 62]])
def test_one_quick_run_is_no_step_and_nor_are_dips_that_recur(dips):
    assert find_steps(noisy(np.log(0.5) * np.isin(COMMITS, dips))) == []


def test_a_gap_widens_the_range():
    series = noisy(0.05 * (COMMITS >= 60))
    series[57:63] = np.nan
    assert outline(find_steps(series)) == [(56, 63, 0.05)]


def test_it_takes_twenty_points():
    series = 0.05 * (COMMITS >= 10)
    assert find_steps(series[:19]) == []
    assert outline(find_steps(series[:20])) == [(9, 10, 0.05)]


def test_the_threshold_is_the_smallest_step():
    series = 0.02 * (COMMITS >= 50)
    assert len(find_steps(series, threshold=0.01)) == 1
    assert find_steps(series, threshold=0.03) == []


@pytest.mark.parametrize(("most", "few"), [(0.5, 1.5), (0.7, 1.2), (0.9, 1.1), (1.3, 1.1)])
def test_each_state_has_its_own_step_whatever_most_others_did(most, few):
    factors = np.array([most] * 15 + [few] * 3 + [1] * 6)
    times = noisy(np.log(factors)[:, None] * (COMMITS >= 50), rows=24)
    suite = suite_trend(times)
    assert [step.at for step in suite.steps] == [50]
    for row, factor in zip(times, factors, strict=True):
        expected = [] if factor == 1 else [(49, 50, pytest.approx(factor - 1, abs=0.011))]
        assert outline(find_steps(row, suite.jitter)) == expected


def test_states_that_began_after_a_step_of_the_suite_have_none():
    times = noisy(0.05 * (COMMITS >= 50), rows=30)
    times[:10, :70] = np.nan
    suite = suite_trend(times)
    assert outline(suite.steps) == [(49, 50, 0.05)]
    assert not any(find_steps(row, suite.jitter) for row in times[:10])


def test_few_states_say_nothing_of_the_machine():
    assert suite_trend(noisy(0, rows=19)) is None


def test_any_series_gives_ordered_steps_within_it():
    rng = np.random.default_rng(3)
    found = 0
    for _ in range(300):
        size = rng.integers(20, 120)
        slopes = np.repeat(rng.normal(0, 0.003, 12), 10)[:size]
        jumps = rng.normal(0, 0.1, size) * (rng.random(size) < 0.1)
        steps = find_steps(np.cumsum(slopes + jumps) + rng.normal(0, 0.003 * rng.integers(2), size))
        assert all(0 <= s.last_before < s.at <= s.first_after < size for s in steps)
        assert all(np.isfinite(step.change) for step in steps)
        found += len(steps)
    assert found > 300


@pytest.mark.parametrize("size", [1, pytest.param(20, marks=pytest.mark.nightly)])
def test_on_a_machine_with_spikes_few_jobs_fail_and_steps_are_reported(size):
    assert failed_jobs("spikes", size) <= 0.1
    assert reported_steps("spikes", 10 * size) >= 0.9


@pytest.mark.nightly
def test_on_hosted_machines_few_jobs_fail_and_steps_are_reported():
    assert failed_jobs("hosted", 20) <= 0.1
    assert reported_steps("hosted", 200) >= 0.9


def test_on_quiet_machines_a_small_slowdown_fails_its_own_job():
    assert failed_slowdowns("A", 10)[0.03] >= 0.95
    assert failed_slowdowns("B", 10)[0.1] >= 0.95


def lasting(levels, lengths):
    points = np.log(np.repeat(levels, lengths))
    steps = find_steps(points + np.random.default_rng(0).normal(0, 0.005, points.size))
    return [step for step in steps if step.size > 0 and not step.undone]


@pytest.mark.parametrize(("slow", "reverted"), [(1, 1), (2, 1), (1, 2), (2, 2), (3, 2)])
@pytest.mark.parametrize("level", [110, 140])
def test_a_change_that_landed_twice_is_not_blamed_on_its_revert(slow, reverted, level):
    [step] = lasting([100, level, 100, level], [20, slow, reverted, 12])
    assert step.at == step.first_after == 20 + slow + reverted


@pytest.mark.parametrize("before", [0, 20])
@pytest.mark.parametrize("length", [2, 3])
def test_a_rise_from_a_short_level_is_a_step(before, length):
    [step] = lasting([100, 70, 100], [before, length, 25])
    assert step.at == before + length and step.change == pytest.approx(0.43, abs=0.02)


@pytest.mark.parametrize("since", [3, 8])
def test_a_partial_cure_leaves_a_step_in_a_short_series(since):
    assert [step.at for step in lasting([100, 400, 135], [5, 3, since])] == [5]
