"""The implementations of a comparison are told apart by name, in every answer."""

import json

import pytest

from builders import COLD, benchmark, document, item, state, summary, timed, write


def compared(times, status="ok", **axes):
    """The first is the baseline, whose metric has no name."""
    entries = [
        timed(COLD + f"@{name}" * bool(place), seconds, 1e-4) | {"candidate": name}
        for place, (name, seconds) in enumerate(times.items())
    ]
    return state(axes=axes, status=status) | {"times": entries}


def file(path, *states):
    return write(path, document(benchmark("b", list(states))))


@pytest.mark.parametrize(("after", "code"), [({"mine": 1e-3}, 0), ({"mine": 2e-3}, 3), ({}, 1)])
def test_one_that_fails_on_both_sides_hides_no_other(cli, tmp_path, after, code):
    old, new = (
        file(tmp_path / name, state(axes={"N": 1}), compared({"lib": 1e-3} | own, "failed", N=2))
        for name, own in [("old.json", {"mine": 1e-3}), ("new.json", after)]
    )
    assert cli("compare", old, new).code == code


def test_another_baseline_is_no_gain(cli, tmp_path):
    old = file(tmp_path / "old.json", compared({"torch": 1e-4, "mine": 5e-5}))
    new = file(tmp_path / "new.json", compared({"cublas": 4e-5, "mine": 8e-5}))
    out = cli("show", old, new, "--baseline", old).out
    assert "1.60x slower" in out and "faster" not in out and "cold cublas" in out


def winner(cli, tmp_path, states):
    cli("best", file(tmp_path / "r.json", *states), "--over", "T", "--json", tmp_path / "b.json")
    [found] = json.loads((tmp_path / "b.json").read_text())["benchmarks"]
    return found["overall"]["configuration"]["T"]


def test_a_candidate_that_moves_a_little_is_scored_before_the_baseline(cli, tmp_path):
    states = [compared({"naive": 1e-3 / n, "mine": 1e-4 + n * 3e-6}, T=n) for n in range(1, 5)]
    assert winner(cli, tmp_path, states) == 1


def test_a_candidate_is_held_to_the_work_that_its_steps_declare(cli, tmp_path):
    states = [
        compared({"lib": 1e-4, "mine": seconds}, T=n)
        | {"summaries": [summary("nv/candidate/mine/elements", count)]}
        for n, seconds, count in [(1, 1e-4, 1000), (2, 8e-5, 1000), (3, 5e-5, 250)]
    ]
    assert winner(cli, tmp_path, states) == 2


@pytest.mark.parametrize("cost", ["nv/launch/time/cpu", f"{COLD}#2"])
def test_a_gain_that_another_cost_takes_back_has_no_star(cli, tmp_path, cost):
    times = [timed(COLD, 5e-5, 1e-4), timed(cost, 6e-4, 1e-4) | {"min": 6e-4}]
    states = state(1e-4, {"T": 1}), state(axes={"T": 2}) | {"times": times}
    out = cli("show", file(tmp_path / "r.json", *states), "--baseline", "T=1").out
    assert "2.00x faster" in out and "faster *" not in out and "warning" in out


def test_the_narrower_of_two_flags_limits_a_waiver(cli, tmp_path):
    old = file(tmp_path / "old.json", *(state(1e-3, {"N": n}) for n in (1, 2)))
    new = file(tmp_path / "new.json", *(state(2e-3, {"N": n}) for n in (1, 2)))
    wide = "compare", old, new, "--accept", "b<=200%"
    assert (cli(*wide).code, cli(*wide, "--accept", "b:N=1<=5%").code) == (0, 1)


def test_the_comparisons_of_one_state_add_up(cli, tmp_path):
    def both(number, first, second):
        later = compared({"lib": 1e-3, "mine": second})["times"]
        for time in later:
            time.update(metric=time["metric"].replace(COLD, f"{COLD}#2"), exec=1)
        own = compared({"lib": 1e-3, "mine": first}, T=number)
        return own | {"times": own["times"] + later}

    states = [both(1, 1e-3, 3e-5), both(2, 1.5e-3, 1e-5), both(3, 7e-4, 3e-5)]
    assert winner(cli, tmp_path, states) == 3


def test_a_tuned_baseline_is_scored_though_the_reference_drifts(cli, tmp_path):
    times = enumerate([100, 90, 120, 50, 80, 110], 1)
    states = [compared({"mine": us * 1e-6, "lib": 6e-5 * (1 + n / 100)}, T=n) for n, us in times]
    assert winner(cli, tmp_path, states) == 4


@pytest.mark.parametrize("launch", [5e-6, 2e-4])
def test_a_candidate_with_a_dear_launch_has_no_star(cli, tmp_path, launch):
    own = compared({"lib": 9e-5, "mine": 5e-5})
    for name, seconds in ("", 5e-6), ("@mine", launch):
        own["times"].append(timed(f"nv/launch/time/cpu{name}", seconds, 1e-4) | {"min": seconds})
    own["summaries"].append(summary("nv/candidate/mine/speedup/typical", 1.8, hint="ratio"))
    out = cli("show", file(tmp_path / "r.json", own)).out
    assert ("faster *" in out) == (launch < 1e-4) == ("would wait" not in out)


def test_a_configuration_whose_candidate_launches_nothing_does_not_win(cli, tmp_path):
    states = [
        compared({"naive": 5e-4, "mine": 1e-4}, T=1),
        compared({"naive": 4e-4, "mine": 1}, T=2),
    ]
    states[1]["warnings"] = [{"kind": "nothing_launched", "metric": f"{COLD}@mine"}]
    assert winner(cli, tmp_path, states) == 1


def test_a_phase_is_held_to_the_defaults_work(cli, tmp_path):
    def phased(number, seconds, count):
        parts = {"insert": (3e-5, 1e6), "find": (seconds, count)}
        metrics = {f"nv/phase/{name}/time/gpu": part for name, part in parts.items()}
        rates = [
            summary(m.replace("time/gpu", "bw/item_rate"), n / s) for m, (s, n) in metrics.items()
        ]
        for rate, metric in zip(rates, metrics, strict=True):
            rate["data"].append(item("time", f"{metric}/typical"))
        times = {metric: own for metric, (own, _) in metrics.items()}
        return state(3e-5 + seconds, {"T": number}, times=times, summaries=rates)

    states = [phased(1, 1e-4, 1000), phased(2, 8e-5, 1000), phased(3, 5e-5, 500)]
    assert winner(cli, tmp_path, states) == 2
    out = cli("show", tmp_path / "r.json", "--baseline", "T=1").out
    assert "does less work" in out and "1.63x faster *" not in out and "1.18x faster *" in out


def test_a_file_with_another_cache_mode_gets_no_star(cli, tmp_path):
    old = file(tmp_path / "old.json", state(1e-4))
    out = cli(
        "show", old, file(tmp_path / "new.json", state(5e-5, cache="warm")), "--baseline", old
    ).out
    assert "cache mode is warm" in out and "faster *" not in out


def test_a_gain_from_fewer_flop_has_no_star(cli, tmp_path):
    states = [
        state(seconds, {"T": n}, summaries=[summary("nv/cold/rate/FLOP", flop / seconds)])
        for n, seconds, flop in [(1, 1e-4, 2000), (2, 8e-5, 1000)]
    ]
    out = cli("show", file(tmp_path / "r.json", *states), "--baseline", "T=1").out
    assert "50% of the baseline's FLOP" in out and "faster *" not in out


def test_the_candidate_is_scored_that_one_configuration_makes_fastest(cli, tmp_path):
    even, uneven = (150, 100, 130), {1: (80, 200, 400), 2: (400, 220, 90)}
    states = [
        compared({"lib": 2e-4, "a": even[t] * 1e-6, "c": uneven[n][t] * 1e-6}, T=t + 1, N=n)
        for t in range(3)
        for n in uneven
    ]
    assert winner(cli, tmp_path, states) == 2


def test_a_plain_fallback_is_not_the_candidates_time(cli, tmp_path):
    states = [
        compared({"cub": 5e-5, "mine": seconds}, T=n) for n, seconds in [(1, 1e-4), (3, 8e-5)]
    ]
    assert winner(cli, tmp_path, [*states, state(5e-5, {"T": 2})]) == 3
