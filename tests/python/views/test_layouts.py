"""What tables, comparisons and charts say, against what the figures mean."""

import csv
import io
import shlex
from pathlib import Path

import pytest

import nvbench_like
from builders import (
    BATCH,
    COLD,
    as_nvbench,
    benchmark,
    document,
    state,
    summary,
    sweep,
    timed,
    write,
)
from images import texts

TIMES = {"cub": (5.11, 6.75, 32.9), "mine": (3.14, 5.11, 36.7), "warp": (2.3, 6.73, 76.6)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rivals(types=("F32",), **additions):
    rate = summary("nv/cold/bw/global/bytes_per_second", 3.9e9, name="BW", hint="byte_rate")
    states = [
        state(time * 1e-6, {"T": kind, "Impl": name, "N": 2**n}, summaries=[rate])
        for kind in types
        for name, times in TIMES.items()
        for n, time in enumerate(times)
    ]
    content = document(benchmark("reduce", states), **additions)
    content["benchmarks"][0]["axes"][0]["type"] = "type"
    return content


def test_a_sweep_against_a_baseline(cli):
    lines = cli("show", write(Path("a.json"), rivals()), "--baseline", "Impl=cub").out.splitlines()
    assert [" ".join(line.split()) for line in lines[:8]] == [
        "reduce T=F32 on Test GPU",
        "N cub (baseline) mine warp",
        "1 5.110 us 3.140 us 1.63x faster 2.300 us 2.22x faster *",
        "2 6.750 us 5.110 us 1.32x faster * 6.730 us ~",
        "4 32.90 us * 36.70 us 1.12x slower 76.60 us 2.33x slower",
        "geomean 1.24x faster 1.015x slower",
        "Cold time, each within ±0.33% * fastest ~ no clear difference",
        "Against cub, mine is faster at 1 to 2, slower at 4.",
    ]


def test_a_recorded_baseline_is_named_and_a_wrong_one_is_refused(cli):
    content = rivals()
    content["benchmarks"][0]["baseline"] = {"axis": "Impl", "value": "mine"}
    assert "mine (baseline)" in cli("show", write(Path("a.json"), content)).out
    code, _, err = cli("show", "a.json", "--baseline", "Impl=cubb")
    assert code == 2 and "'Impl=cub'" in err


def test_files_side_by_side_with_names(cli):
    files = write(Path("a/r.json"), sweep([2e-3])), write(Path("b/r.json"), sweep([1e-3]))
    out = cli("show", *files, "--names", "old,new", "--baseline", "old", "--md").out
    assert "| old (baseline) | new |" in out and r"| 2.000 ms | 1.000 ms 2.00x faster \* |" in out
    out = cli("show", *files, "--baseline", files[1], "--csv", "--columns", "time,speedup").out
    rows = [(r["File"], r["Cold"], r["Speed-up"]) for r in csv.DictReader(io.StringIO(out))]
    assert rows == [("a", "0.002", "0.5"), ("b", "0.001", "1")]
    assert cli("show", *files, "--names", "x,x").code == 2


def test_columns_are_picked(cli):
    more = [summary("nv/cold/time/gpu/median", 9e-4), summary("nv/cold/time/gpu/min", 8e-4)]
    file = write(Path("a.json"), sweep([1e-3], summaries=more))
    out = cli("show", file, "--columns", "min,median", "--md").out
    assert "| Min | Median |\n| --: | --: |\n| 800.0 us | 900.0 us |" in out
    assert "'mode'" in cli("show", file, "--columns", "mode").err


def test_show_says_what_the_margin_is_and_refuses_a_file_without_times(cli):
    assert "standard deviation" in cli("show", write(Path("a.json"), as_nvbench(sweep([1])))).out
    content = sweep([1e-3] * 2)
    for each in content["benchmarks"][0]["states"]:
        for entry in each["summaries"]:
            entry["data"] = []
    file = write(Path("b.json"), content)
    assert cli("show", file).code == cli("compare", file, file).code == 2


def test_load_takes_lists_and_gives_short_names():
    content = rivals(labels={"commit": "abc"}, time="2026-01-02T03:04:05Z")
    content["benchmarks"][0]["states"][0]["samples"] = [0.5, 0.25]
    files = [write(Path("a.json"), content), write(Path("b.json"), sweep([1e-3]))]
    first, *rest = nvbench_like.load(files, samples=True)
    assert len(rest) == 9 and first["samples"] == [0.5, 0.25]
    assert (first["label:commit"], first["date"]) == ("abc", "2026-01-02T03:04:05Z")
    assert first["bytes_per_second"] == 3.9e9 and "samples" not in nvbench_like.load(files)[0]


def test_an_axis_keeps_a_name_that_is_also_a_short_one():
    content = document(benchmark("b", [state(1e-3, {"date": 7})]), time="2026-01-02")
    assert nvbench_like.load(write(Path("a.json"), content))[0]["date"] == 7


def test_a_large_change_is_never_called_the_same(compare):
    out = compare(sweep([1.0] * 30), sweep([1.718] + [1.0] * 29), "--threshold", 90).out
    assert "= within 90%" in out and "+71.8%" in out


def test_counters_are_larger_or_better(compare):
    def side(rate, peak):
        more = [summary("bytes_per_second", rate), summary("nv/memory/peak", peak, hint="bytes")]
        return sweep([1e-3], summaries=more)

    sides = side(3.896e9, 1000), side(6.696e9, 1420)
    assert "peak memory is 42% larger" in compare(*sides).out
    out = " ".join(compare(*sides, "--counter=*second", "--counter=*peak").out.split())
    assert "better bytes_per_second 3.90 GB/s 6.70 GB/s +71.9%" in out and "▲ larger" in out


def test_an_unsure_row_shows_its_worse_time(compare):
    out = compare(sweep([1.0], times={BATCH: 1.0}), sweep([1.01], times={BATCH: 1.03})).out
    assert "batch time" in out and "+3.00%" in out


def test_the_geometric_mean_counts_the_time_that_changed(compare):
    def side(batch):
        times = (1.0,) * 29 + (batch,)
        states = [state(1.0, {"N": i}, times={BATCH: time}) for i, time in enumerate(times)]
        return document(benchmark("b", states))

    assert "Geometric mean of 30 states: +2.34%" in compare(side(1.0), side(2.0)).out


def test_changes_lead_and_the_rest_is_folded(compare):
    old = document(*(benchmark(n, [state(1, {"N": i}) for i in range(30)]) for n in ("gone", "b")))
    new = sweep([1.0] * 29 + [1.718], "b")
    explained = compare(old, new, "--display", "explain").out
    assert "alone" not in explained, "without a build, as from pytest, it has no flags"
    new["meta"]["nvbench_like"]["build"] = "abc"
    judged = compare(old, new, "--md", "r.md")
    assert judged.out.count(" s ") < 10 and "30 missing, in gone" in judged.out
    assert "Geometric mean of 30 states: +1.82%" in judged.out
    rerun = shlex.join(["bench", "-b", "b", "-a", "N=29"])
    assert rerun not in judged.out and rerun in compare(old, new, "--display", "explain").out
    assert judged.report["states"][0]["id"] and judged.report["threshold"] == 0.005
    comment = Path("r.md").read_text().partition("<details>")[0]
    assert "1.72x slower" in comment and "✕ missing |" not in comment and "baseline0" in comment
    assert compare(old, old, "--display", "all").out.count("= same") == 60


def test_charts_say_what_they_show(cli):
    file = write(Path("a.json"), rivals(("F32", "F64")))
    cli("plot", file, "--baseline", "Impl=cub", "--title", "Mine wins", "-o", "a.svg")
    assert texts("a.svg") >= {"Mine wins", "Speed-up over cub", "T=F32", "T=F64", "Impl=cub", "1x"}
    cli("plot", file, "-a", "T=F64", "-y", "bandwidth", "--size", "300x200", "-o", "b.svg")
    assert "4 GB/s" in texts("b.svg") and any(t.startswith("T=F64 · ") for t in texts("b.svg"))
    cli("plot", file, "--scale", "log", "-o", "a.pdf")
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")


def test_the_suggested_rename_sets_one_value_against_another(compare):
    def side(name, time):
        return document(benchmark("b", [state(time, {"Impl": name, "N": n}) for n in (1, 2)]))

    sides = side("cublas", 1.0), side("mine", 2.0)
    assert "--rename cublas=mine" in compare(*sides).err
    assert compare(*sides, "--rename", "cublas=mine").report["counts"] == {"slower": 2}


def test_an_empty_thresholds_file_gets_a_warning(compare):
    Path("t.toml").write_text("# none yet\n")
    assert "t.toml is empty" in compare(sweep([1]), sweep([1]), "--thresholds", "t.toml").err


def test_the_candidates_of_a_state_stand_side_by_side(cli):
    def race(n, speedup):
        ends = {"": speedup, "/low": speedup - 0.01, "/high": speedup + 0.01}
        more = [summary(f"nv/candidate/new/speedup/typical{end}", v) for end, v in ends.items()]
        entry = state(1e-3, {"N": n}, summaries=more)
        entry["times"] = [
            {"metric": COLD, "candidate": "old", "typical": 1e-3},
            {"metric": f"{COLD}@new", "candidate": "new", "typical": 1e-3 / speedup},
        ]
        return entry

    file = write(Path("a.json"), document(benchmark("b", [race(1, 2.0), race(2, 0.5)])))
    assert [" ".join(line.split()) for line in cli("show", file).out.splitlines()[1:5]] == [
        "N old (baseline) new",
        "1 1.000 ms 500.0 us 2.00x faster *",
        "2 1.000 ms * 2.000 ms 2.00x slower",
        "geomean ~",
    ]


def test_a_warning_does_not_run_into_the_speed_up(cli):
    warning = {"kind": "drift", "metric": "", "message": "It drifted."}
    states = [state(44.6e-6, {"Impl": "a"}), state(20.1e-6, {"Impl": "b"}, warnings=[warning])]
    file = write(Path("a.json"), document(benchmark("b", states)))
    row = cli("show", file, "--baseline", "Impl=a").out.splitlines()[2]
    assert row.endswith("20.10 us 2.22x faster *  [1]")


def test_a_column_that_failed_in_one_row_has_no_geomean(cli):
    states = [state(1e-3, {"Impl": "old", "N": n}) for n in (1, 2)]
    states += [
        state(1e-4, {"Impl": "new", "N": 1}),
        state(axes={"Impl": "new", "N": 2}, status="failed"),
    ]
    file = write(Path("a.json"), document(benchmark("b", states)))
    assert cli("show", file, "--baseline", "Impl=old").out.count("x faster") == 1


def test_a_column_with_more_execs_than_the_baseline_has_no_geomean(cli):
    split = state(axes={"Impl": "new"})
    split["times"] = [timed(COLD, 6e-4, 1e-4), timed(f"{COLD}#2", 6e-4, 1e-4) | {"exec": 1}]
    file = write(Path("a.json"), document(benchmark("b", [state(1e-3, {"Impl": "old"}), split])))
    assert cli("show", file, "--baseline", "Impl=old").out.count("x faster") == 1
