import json
import subprocess

import pytest

from nvbench_like.cli.main import main


def speedups(program, file):
    subprocess.run([program, "--quiet", "--json", file], check=True)
    states = json.loads(file.read_text())["benchmarks"][0]["states"]
    return [state["times"][1]["speedup"] for state in states]


@pytest.mark.nightly
def test_equal_bodies_are_seldom_told_apart_and_five_percent_is_found(fixtures, tmp_path):
    runs = [speedups(fixtures / "host_comparison", tmp_path / "a.json") for _ in range(20)]
    false_alarms = sum(not same["low"] <= 1 <= same["high"] for same, _ in runs)
    found = sum(slower["high"] < 1 for _, slower in runs)
    print(f"{false_alarms} false alarms and {found} found, in 20 runs")
    assert false_alarms <= 2 and found >= 19


def test_the_gate_judges_a_candidate(fixtures, tmp_path):
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    speedups(fixtures / "host_comparison", old)
    document = json.loads(old.read_text())
    candidate = document["benchmarks"][0]["states"][0]["times"][1]
    candidate |= {key: 100 * candidate[key] for key in ("typical", "low", "high", "mean", "min")}
    new.write_text(json.dumps(document))

    assert main(["compare", str(old), str(new), "--json", str(tmp_path / "verdicts")]) == 1
    worst = json.loads((tmp_path / "verdicts").read_text())["states"][0]
    assert (worst["verdict"], worst["metric"]) == ("slower", "nv/cpu_only/time/cpu@new")
