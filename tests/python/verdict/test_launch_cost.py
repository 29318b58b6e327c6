"""The host's cost of a launch fails only when it is surely 50% and 10 µs dearer."""

import numpy as np
import pytest

from builders import COLD, sweep, timed
from nvbench_like.results import LAUNCH
from nvbench_like.stats import LAUNCH_COST, SLOWER, VALUE, Differences, SequentialTest


def suite(microseconds, error=1e-4):
    """Thirty quiet states, which all take this long to launch."""
    content = sweep([1e-3] * 30)
    for state in content["benchmarks"][0]["states"]:
        state["times"] = [timed(COLD, 1e-3, 1e-4)]
        state["times"] += [timed(LAUNCH, microseconds * 1e-6, error)] if microseconds else []
    return content


def test_a_far_dearer_launch_is_slower(compare):
    judged = compare(suite(10), suite(210))
    assert (judged.code, judged.report["counts"]) == (1, {"slower": 30})
    assert judged.report["states"][0]["metric"] == LAUNCH
    assert compare(suite(10), suite(210), "--metric", "cold").code == 0


@pytest.mark.parametrize(
    ("before", "after", "error"),
    [(3, 12, 1e-4), (100, 145, 1e-4), (100, 160, 0.03), (100, 300, 0.2), (10, 0, 1e-4), (99, 9, 0)],
)
def test_below_its_limit_it_has_no_say(compare, before, after, error):
    judged = compare(suite(before, error), suite(after, error), "--strict")
    assert (judged.code, judged.report["counts"]) == (0, {"same": 30})


def test_only_a_rule_that_names_it_tightens_its_limit(compare, tmp_path):
    file = tmp_path / "limits.toml"
    for metric, code in (("*", 0), ("launch", 1)):
        file.write_text(f'[[rule]]\nmetric = "{metric}"\nthreshold = 5')
        assert compare(suite(10), suite(13), "--thresholds", file).code == code


@pytest.mark.parametrize(("rise", "is_slower"), [(0.52, False), (1.5, True)])
def test_rounds_fail_it_only_when_it_is_surely_over(rise, is_slower):
    test = SequentialTest(
        np.array([0.005, 0.5]), np.arange(2), np.zeros(2, int), [VALUE, LAUNCH_COST]
    )
    for number in range(32):
        differences = np.array([0, np.log1p(rise) + 0.1 * (-1) ** number])
        if test.open.any():
            test.add_round(Differences(differences, differences))
    assert (test.judgement.verdict[1] == SLOWER) == is_slower


def test_a_launcher_that_stalls_in_every_fifth_call_is_slower(compare):
    stalling = suite(5)
    stalling["benchmarks"][0]["states"][0]["times"][1] |= {"mean": 1e-3, "noise": 2}
    assert compare([suite(5)], [stalling]).code == 1
