"""`nvbench-like tune` with an executable on the fake runtime, whose times are known."""

import itertools
import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from nvbench_like.programs.server import Server
from nvbench_like.tune.worker import Evaluate, TuneWorker
from stand_in_bench import as_if_stopped, wait_until

EXACTLY = {"rel": 0.01}
BOWL = "-b bowl", "--over", "Tile,Unroll"


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    if "NVBENCH_LIKE_FIXTURES" not in os.environ:
        pytest.skip("NVBENCH_LIKE_FIXTURES does not name a folder; scripts/test sets it")
    path = Path(os.environ["NVBENCH_LIKE_FIXTURES"], "fake_tunable").absolute()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("TUNABLE_TRACE", str(tmp_path / "trace"))
    monkeypatch.setenv("TUNABLE_GATE", str(tmp_path / "gate"))
    monkeypatch.setenv("TUNABLE", str(path))
    Path("trace").touch()
    return path


def arguments(flags, *more, executable=None):
    command = f"{executable or os.environ['TUNABLE']} --max-time 0 {flags}"
    return ["tune", command, "--out", "out", "--seed", "1", "--no-report", *map(str, more)]


@pytest.fixture
def tune(cli):
    def run(*args, **keys):
        outcome = cli(*arguments(*args, **keys))
        assert outcome.code == 0, outcome.err
        return json.loads(Path("out/tune.json").read_text()) | {"text": outcome.out}

    return run


def statuses(found, name):
    return {each["configuration"].get(name): each["status"] for each in found["evaluations"]}


def trace():
    return Path("trace").read_text().splitlines()


def test_one_winner_for_all_workloads(tune):
    found = tune(*BOWL)
    (winner,) = found["winners"]
    assert (winner["per"], winner["verdict"]) == ({}, "faster")
    assert winner["configuration"] == {"Tile": 16, "Unroll": 3}
    assert winner["speedup"] == pytest.approx(1.2 * (1.4 * 2.6 / 2.4) ** 0.5, **EXACTLY)
    assert winner["worst_workload"] == {"Size": 2}
    tried = [tuple(each["configuration"].values()) for each in found["evaluations"]]
    assert tried[0] == (8, 1)
    assert len(tried) == len(set(tried) - {(8, 4)}) == 15
    assert found["text"].endswith("-a Tile=16 -a Unroll=3\n")


def test_a_winner_for_each_value_against_a_named_default(tune):
    found = tune(*BOWL, "--per", "Size", "--default", "Tile=16,Unroll=3")
    assert [(w["per"], w["configuration"]["Tile"], w["verdict"]) for w in found["winners"]] == [
        ({"Size": 1}, 16, "keep_default"),
        ({"Size": 2}, 64, "faster"),
    ]
    assert [w["speedup"] for w in found["winners"]] == pytest.approx([1, 1.2], **EXACTLY)


def test_what_fails_costs_one_evaluation_and_never_wins(tune):
    found = tune("-b traps --deadline 1", "--over", "Mode")
    assert statuses(found, "Mode") == {
        **dict.fromkeys(["plain", "good, really"], "ok"),
        **dict.fromkeys(["wrong", "lazy"], "failed"),
        **{"slow": "dropped", "crash": "crashed", "hang": "timed_out", "skip": "skipped"},
    }
    visits = Counter(line.split()[0] for line in trace())
    assert [visits[mode] for mode in ("slow", "crash", "hang", "skip", "wrong")] == [1] * 5
    assert found["winners"][0]["speedup"] == pytest.approx(1.25, **EXACTLY)
    assert found["text"].endswith("-a 'Mode=good, really'\n")


@pytest.mark.parametrize(("budget", "deadline"), [((), 180), (("--budget", 300), 60)])
def test_the_deadline_leaves_time_to_compile_and_most_of_a_budget(
    tune, monkeypatch, budget, deadline
):
    def spy(server, flags, timeout, request=Server.request):
        if "--deadline" in flags:
            limits.add(int(flags[flags.index("--deadline") + 1]))
        return request(server, flags, timeout)

    limits = set()
    monkeypatch.setattr(Server, "request", spy)
    tune("-b traps -a Mode=[plain,slow]", "--over", "Mode", *budget)
    assert list(limits) == [pytest.approx(deadline, abs=3)]


def test_a_new_best_gets_a_long_look(tune, monkeypatch):
    def spy(worker, tuned, sampling, variant, goal, measure=TuneWorker._measure):
        looks.append((variant.configuration["Mode"], sampling.look))
        return measure(worker, tuned, sampling, variant, goal)

    looks = []
    monkeypatch.setattr(TuneWorker, "_measure", spy)
    monkeypatch.setattr("nvbench_like.tune.benchmarks.TunedBenchmarks.has_few_calls", lambda *_: 1)
    tune("-b traps -a Mode=[slow,plain]", "--over", "Mode", "--default", "Mode=slow")
    assert [mode for mode, look in looks if look == "long"] == ["plain"]


def test_what_passes_only_on_an_earlier_ones_output_fails_the_race(tune):
    found = tune("-b traps -a Mode=[plain,lazy]", "--over", "Mode")
    lazy = found["evaluations"][1]
    assert [reading["status"] for reading in lazy["readings"]] == ["failed", "ok"]
    assert found["winners"][0]["configuration"] == {"Mode": "plain"}


def test_a_default_that_fails_is_to_be_changed(tune):
    found = tune("-b traps -a Mode=[crash,slow]", "--over", "Mode")
    (winner,) = found["winners"]
    assert (winner["verdict"], winner["default_stands_in"]) == ("replace_default", True)
    assert "Mode=crash, does not work" in found["warnings"][0]
    assert found["text"].startswith("Change the default") and "Keep" not in found["text"]
    assert found["text"].endswith("-a Mode=slow\n")


def test_nothing_working_is_an_error_with_the_first_cause(cli):
    outcome = cli(*arguments("-b traps -a Mode=[wrong,skip]", "--over", "Mode"))
    assert outcome.code == 2
    assert "no configuration worked" in outcome.err and "verification failed" in outcome.err
    assert json.loads(Path("out/tune.json").read_text())["winners"] == []


def test_a_space_of_1e20_keeps_its_constraint(tune):
    found = tune("-b vast", "--over", ",".join("abcdefghijklmnopqrst"), "--evaluations", 14)
    assert [each["configuration"]["c"] % 2 for each in found["evaluations"]] == [0] * 14
    assert found["winners"][0]["verdict"] == "faster"


def test_zipped_axes_move_together_and_later_sizes_weigh_more(tune):
    found = tune("-b shaped -a Rows=[3,1]", "--over", "Rows")
    assert [each["configuration"] for each in found["evaluations"]] == [
        {"Rows": 3, "Share": 1},
        {"Rows": 1, "Share": 2},
    ]
    assert found["winners"][0]["speedup"] == pytest.approx(2 ** (0.98 / 1.58), **EXACTLY)


@pytest.mark.nightly
def test_a_flat_noisy_space_seldom_holds_a_gain(tune):
    runs = [tune("-b flat", "--over", "N", "--evaluations", 30, "--fresh") for _ in range(20)]
    assert sum(found["winners"][0]["verdict"] == "faster" for found in runs) <= 1


def test_a_budget_that_has_run_out_still_measures_the_default(tune):
    assert len(tune(*BOWL, "--budget", 0.001)["evaluations"]) == 1


def test_several_gpus_share_the_search_and_one_confirms(tune, monkeypatch):
    # On the fake, an evaluation may end before the next is chosen, and one GPU would then do all.
    # So the two after the default wait for each other.
    run, turns, meeting = TuneWorker.run, itertools.count(), threading.Barrier(2, timeout=60)

    def overlapping(worker, task):
        if isinstance(task, Evaluate) and next(turns) in (1, 2):
            meeting.wait()
        return run(worker, task)

    monkeypatch.setattr(TuneWorker, "run", overlapping)
    monkeypatch.setenv("FAKE_CUDA_DEVICES", "3")
    found = tune(*BOWL, "--gpus", "0,2")
    assert found["winners"][0]["configuration"] == {"Tile": 16, "Unroll": 3}
    gpus = [line.split()[1] for line in trace()]
    assert set(gpus) == {"gpu=0", "gpu=2"}
    assert len(set(gpus[-60:])) == 1


def processes(word):
    lines = subprocess.check_output(["ps", "-eww", "-o", "args"], text=True).splitlines()
    return [line for line in lines if word in line]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_search_loses_nothing_and_leaves_nothing_running(tune, tmp_path, number):
    label = f"test={tmp_path}"
    flags = f"-b traps -a Mode=[plain,slow,skip,good] --label {label}", "--over", "Mode"
    Path("gate").write_text("xx")
    process = subprocess.Popen(
        [sys.executable, "-m", "nvbench_like", *arguments(*flags)],
        stdout=subprocess.PIPE,
        text=True,
    )
    wait_until(lambda: len(trace()) == 3)
    process.send_signal(number)
    said = process.communicate(timeout=120)[0]
    assert process.returncode in (128 + number, -number)
    if number != signal.SIGKILL:
        assert "Stopped after 2 evaluations" in said and "best so far" in said
        assert "The same command resumes" in said
    wait_until(lambda: not processes(label))
    stopped_in = trace()[-1]
    Path("gate").unlink()
    with Path("out/work/tune/journal").open("a") as journal:
        journal.write('\n{"evaluation": {"conf')
    found = tune(*flags)
    assert sorted(statuses(found, "Mode").values()) == ["dropped", "ok", "ok", "skipped"]
    assert trace()[3:5] == [trace()[0], stopped_in]  # The default's stored time is checked first.
    visits = len(trace())
    as_if_stopped()
    assert tune(*flags)["evaluations"] == found["evaluations"]
    assert not any(line.startswith(("slow", "skip")) for line in trace()[visits:])


def test_an_unfinished_search_is_not_mixed_with_another(tune, cli):
    tune(*BOWL, "--evaluations", 2)
    as_if_stopped()
    journal = Path("out/work/tune/journal")
    journal.write_text(journal.read_text().rpartition("\n")[0])
    outcome = cli(*arguments("-b bowl", "--over", "Tile"))
    assert outcome.code == 2
    assert "unfinished search with another --over" in outcome.err
    assert len(tune("-b bowl", "--over", "Tile", "--evaluations", 1, "--fresh")["evaluations"]) == 1


COMPILER = """\
# Usage: HEADER OUTPUT. A=2 with B=3 is fastest. Most others are refused, and A=4 with B=3 hangs.
A=$(sed -n 's/#define A //p' "$1") B=$(sed -n 's/#define B //p' "$1")
echo "$A,$B" $(sed -n 's/#define TUNE_T //p' "$1") >> builds
case $A,$B in
  ,) factor=1 ;; 2,3) factor=0.5 ;; 3,1) factor=0.9 ;; 4,3) sleep 86400$$ ;;
  *) echo "k.cu:3:2: error: #error no good" >&2; exit 1 ;;
esac
printf '#!/bin/sh\\nTUNABLE_FACTOR=%s exec "$TUNABLE" "$@"\\n' $factor > "$2"
chmod +x "$2"
"""


def test_macros_are_built_once_each_though_most_builds_fail(tune):
    Path("cc.sh").write_text(COMPILER)
    build = "--build", "sh cc.sh {header} {output}", "--build-timeout", 1, "-j", 3
    flags = "-b traps -a Mode=[plain,good]", "--over", "Mode", "-D", "A=1:4", "-D", "B=[1,2,3]"
    found = tune(*flags, *build, executable="{output}")
    assert found["winners"][0]["configuration"] == {"Mode": "good", "A": 2, "B": 3}
    assert found["text"].endswith("-a Mode=good\n  #define A 2\n  #define B 3\n")
    assert sorted(Path("builds").read_text().split()) == [f"{a},{b}" for a in "1234" for b in "123"]
    reasons = Counter(each["reason"] for each in found["evaluations"])
    assert set(reasons) == {"", "k.cu:3:2: error: #error no good", "the build did not end in 1 s"}
    assert not processes("sleep 86400")


def test_cccl_has_a_base_and_one_target_for_its_variants(tune):
    Path("cc.sh").write_text(COMPILER)
    Path("k.cu").write_bytes(b"// %RANGE% A a 2:3:1\r\n  // %RANGE% B b -1:3:2\r\n")
    Path("b/bin").mkdir(parents=True)
    Path("b/x.y.base.h").touch()
    flags = "-b shaped -a T{ct}=F64 -a Rows=3", "--ranges", "k.cu"
    build = "--build", "sh cc.sh b/{target}.h b/bin/{target}"
    (winner,) = tune(*flags, *build, executable="b/bin/x.y.base")["winners"]
    assert (winner["per"], winner["default"]) == ({"T{ct}": "F64"}, {})
    assert winner["configuration"] == {"A": 2, "B": 3}
    assert winner["speedup"] == pytest.approx(2, **EXACTLY)
    base, *variants = Path("builds").read_text().splitlines()
    assert base == ","
    assert sorted(variants) == [f"{a},{b} double" for a in (2, 3) for b in (-1, 1, 3)]


@pytest.mark.parametrize(
    ("executable", "flags", "message"),
    [
        (None, [], "--over must name the axes to search; the command has Tile, Unroll, Size"),
        (None, ["--over", "Tiles"], "no axis 'Tiles'; the nearest are 'Tile'"),
        (None, ["--over", "Tile", "--per", "Tile"], "that axis is searched"),
        (None, ["--over", "Tile", "--default", "Tile=7"], "not among the values"),
        (None, ["-D", "A=1,2"], "macros need --build"),
        (None, ["-D", "A=4:1"], "a range needs from 1 to"),
        (None, ["-D", "A=1", "--build", "cc {defines} -o {output}"], "must run {output}"),
        ("{output}", ["-D", "A=1", "--build", "cc -o {output}"], "{defines} or {header}"),
        ("{output}", ["-D", "A=1,2", "--build", ": {defines} {output}"], "none of 2 builds"),
        ("false", ["--over", "Tile"], "exited 1"),
        ("./absent", ["--over", "Tile"], "cannot run './absent'"),
    ],
)
def test_bad_requests(cli, executable, flags, message):
    outcome = cli(*arguments("-b bowl", *flags, executable=executable))
    assert outcome.code == 2
    assert message in outcome.err
