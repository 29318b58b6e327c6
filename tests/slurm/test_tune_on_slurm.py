"""`nvbench-like tune --slurm` against the real Slurm that scripts/slurm-test starts."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from stand_in_bench import wait_until

pytestmark = pytest.mark.skipif(
    not {"NVBENCH_LIKE_TEST_SLURM", "NVBENCH_LIKE_FIXTURES"} <= os.environ.keys(),
    reason="needs Slurm and built fixtures; run scripts/slurm-test",
)


def tasks():
    return subprocess.check_output(["squeue", "--noheader", "--array", "--format=%i"]).split()


def test_tasks_share_the_search_and_cancelled_ones_lose_nothing(tmp_path, monkeypatch):
    program = Path(os.environ["NVBENCH_LIKE_FIXTURES"], "fake_tunable").absolute()
    trace, gate = tmp_path / "trace", tmp_path / "gate"
    trace.touch()
    gate.write_text("x" * 12)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("FAKE_CUDA_DEVICES", "2")
    monkeypatch.setenv("TUNABLE_TRACE", str(trace))
    monkeypatch.setenv("TUNABLE_GATE", str(gate))
    command = [
        sys.executable,
        "-m",
        "nvbench_like",
        "tune",
        f"{program} -b bowl --max-time 0",
        "--no-report",
    ]
    command += ["--over", "Tile,Unroll", "--out", tmp_path / "out", "--slurm", "--shards", "3"]
    with subprocess.Popen([*command, "--partition", "gpu", "--gpus", "1"]) as process:
        wait_until(lambda: len(trace.read_text().splitlines()) > 12)
        subprocess.run(["scancel", "--me"], check=True)
        gate.unlink()
        assert process.wait(300) == 0
    found = json.loads((tmp_path / "out" / "tune.json").read_text())
    assert found["winners"][0]["configuration"] == {"Tile": 16, "Unroll": 3}
    assert len(found["evaluations"]) == 15
    assert {each["status"] for each in found["evaluations"]} <= {"ok", "dropped"}
    assert {line.split()[1] for line in trace.read_text().splitlines()} == {"gpu=0", "gpu=1"}
    wait_until(lambda: not tasks())
