"""CSV, Markdown and pytest-benchmark's JSON, and large files read a few states at a time."""

import csv
import gzip
import io
import itertools
import json
import math
import os
from pathlib import Path

import pytest

import builders
from builders import BATCH, COLD, HOST, benchmark, document, state, write
from nvbench_like import files
from nvbench_like.errors import InputError
from nvbench_like.results import parse_run, read_run, result_files, streaming

APPROVED = Path(__file__).parents[2] / "report" / "approved"

CSV = """\
Benchmark,Device,Device Name,T,N (pow2),N,Skipped,Items,Samples,CPU Time (sec),Noise,\
GPU Time (sec),Noise,Samples,Batch GPU (sec),Mode,Ways,Keys
copy,0,Test GPU,I32,2^3,8,No,8,100,0.0021,0.02,0.002,0.001,500,0.0019,,,
copy,0,Test GPU,pair<int, int>,2^3,8,No,8,100,0.0041,0.02,0.004,0.001,500,0.0039,,,
copy,0,Test GPU,F64,2^3,8,Yes,,,,,,,,,,,
find,0,Test GPU,,,,No,,100,0.0011,0.02,0.001,0.001,,,1.000,2,20
find,0,Test GPU,,,,No,,100,0.0031,0.02,0.003,0.001,,,0.544,2,40
"""
LOG = """\
# Log

```
Run:  [1/3] copy [Device=0 Block size=1 N=2^3]
Pass: Cold: 2.000000ms GPU, 2.100000ms CPU, 0.20s total GPU, 100x
Run:  [2/3] copy [Device=0 Block size=2 N=2^3]
Pass: Cold: 4.000000ms GPU, 4.100000ms CPU, 0.40s total GPU, 100x
Run:  [3/3] copy [Device=0 Block size=3 N=2^3]
Fail: Unexpected error: out of memory
```

# Benchmark Results
"""
TABLE = """
## copy

### [0] Test GPU

| Block size |    N    | Items |  Size   | Samples | CPU Time | Noise | GPU Time | Noise | Elem/s |
|------------|---------|-------|---------|---------|----------|-------|----------|-------|--------|
|          1 | 2^3 = 8 |     8 | 8.000 B |    100x | 2.100 ms | 2.00% | 2.000 ms | 0.10% | 4.000K |
|          2 | 2^3 = 8 |    16 | 1.5 KiB |    100x | 4.100 ms | 2.00% | 4.000 ms | 0.10% | 4.000K |
"""


def saved(folder, text, name="r.csv", **options):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text, **options)
    return folder / name


def outline(run):
    return [(s.benchmark, s.device, s.axis_values, s.status, s.times) for s in run.states()]


def test_nvbenchs_csv(tmp_path):
    first, pair, skipped, find, _ = read_run(saved(tmp_path, CSV)).states()
    assert (first.name, first.axis_values) == ("Device=0 T=I32 N=2^3", {"T": "I32", "N": 8})
    cold, batch = first.times[COLD], first.times[BATCH]
    assert (cold.mean, cold.noise, cold.count) == (0.002, 0.001, 100)
    assert (batch.mean, batch.count, first.summaries["Items"].value) == (0.0019, 500, 8)
    assert (pair.axis_values["T"], pair.times[COLD].mean) == ("pair<int, int>", 0.004)
    assert (skipped.status, skipped.axis_values["T"]) == ("skipped", "F64")
    assert (find.axis_values, find.summaries["Keys"].value) == ({"Mode": "1.000", "Ways": 2}, 20)


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (str, {"encoding": "utf-8-sig", "newline": "\r\n"}),
        (str, {"encoding": "utf-16"}),
        (
            lambda text: text.replace(",0,", ",0.0,").replace("Noise,Samples", "Noise.1,Samples.1"),
            {},
        ),
        (lambda text: text.replace(",2,", ",2.0,").replace(",N,Skipped", ",n,skipped"), {}),
        (lambda text: f"Nightly run\n\n{text},,,\n\n", {}),
        (lambda text: text.replace(",", ";").replace("; ", ", ").replace("0.00", "0,00"), {}),
    ],
)
def test_a_csv_that_was_saved_again(tmp_path, change, options):
    again = saved(tmp_path, change(CSV), "again.csv", **options)
    assert outline(read_run(again)) == outline(read_run(saved(tmp_path, CSV)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CSV[:-25], "line 6 has 12 cells, not 18; is the file cut off?"),
        (CSV.replace("I32", "a,b"), "line 2 has"),
        (CSV.replace("0.002,", "#VALUE!,"), "line 2: GPU Time is no time: '#VALUE!'"),
        (CSV.replace("find,0,Test", "find,0,Other"), "line 5: device 0 was Test GPU before"),
        (CSV.replace(",500,", ',"1,500",'), "line 2: Samples is 1,500; save numbers with"),
        (CSV.replace(",500,", ",1.524,"), "line 2: Samples is 1.524; save numbers with"),
        (CSV.replace(",500,", ",1\xa0500,"), "no thousands separator"),
        (CSV.replace(",0.02,", ',"0,02",'), "line 2: Noise is 0,02; save numbers with"),
        (TABLE[:-30], "line 9 has 6 cells, not 10"),
        (TABLE.replace("## copy", ""), "no `## NAME` is above this table"),
        (TABLE.replace("4.000 ms", "4.000 mss"), "GPU Time is no time"),
    ],
    ids=range(11),
)
def test_a_broken_table_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError) as refusal:
        read_run(saved(tmp_path, text))
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "log", [LOG, LOG.replace(" ", "\xa0").replace("\n", "\r"), ""], ids=range(3)
)
def test_nvbenchs_markdown(tmp_path, log):
    _, second, *failed = read_run(saved(tmp_path, log + TABLE, "r.md")).states()
    assert (second.device, second.axis_values) == (0, {"Block size": 2, "N": 8})
    cold = second.times[COLD]
    assert (cold.mean, cold.noise, cold.count) == pytest.approx((0.004, 0.001, 100))
    assert (second.summaries["Items"].value, second.summaries["Size"].value) == (16, 1536)
    expected = [("failed", {"Block size": 3, "N": 8})] if log else []
    assert [(each.status, each.axis_values) for each in failed] == expected


@pytest.mark.parametrize("name", ["run.csv", "run.md"])
def test_our_tables_hold_the_states_and_times_of_our_json(name):
    table, whole = (
        {(key, each.device): each for key, each in read_run(APPROVED / file).keyed_states(True)}
        for file in (name, "run.json")
    )
    assert table.keys() == whole.keys()
    for key, expected in whole.items():
        found = table[key]
        assert found.status == (
            "failed" if expected.has_failed and "md" in name else expected.status
        )
        assert (found.headline, bool(found.warnings)) == (
            expected.headline,
            bool(expected.warnings),
        )
        for metric, time in found.times.items():
            assert time.value == pytest.approx(expected.times[metric].value, rel=1e-3)
            assert time.high == pytest.approx(expected.times[metric].high, rel=1e-3)
    assert {HOST, BATCH, "nv/phase/find/time/gpu"} < {m for s in table.values() for m in s.times}


def rewritten(text, change):
    """`change` gets each row's number and cells."""
    out = io.StringIO()
    csv.writer(out).writerows(map(change, itertools.count(), csv.reader(io.StringIO(text))))
    return out.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        lambda n, row: [*row, "x" if n else "My note"],
        lambda n, row: ["x" if n else "Night", *row],
        lambda n, row: [n - 1 if n else "", *row],
        lambda n, row: [row[2], row[1], row[0], *row[3:]],
        lambda n, row: [*row[-3:], *row[:-3]],
        lambda n, row: (
            row
            if n
            else [f" {c.upper()} " if c.startswith(("Dev", "GPU", "St", "Typ")) else c for c in row]
        ),
    ],
    ids=["added last", "added first", "index", "swapped", "status first", "case and spacing"],
)
def test_the_columns_of_our_csv_are_found_by_name(tmp_path, change):
    original = read_run(APPROVED / "run.csv")
    again = read_run(saved(tmp_path, rewritten((APPROVED / "run.csv").read_text(), change)))
    assert again.benchmarks == original.benchmarks
    assert any(each.warnings for each in again.states())


def test_a_bad_byte_costs_the_file_only_in_a_name(tmp_path):
    path = tmp_path / "r.md"
    path.write_bytes((LOG + TABLE).encode().replace(b"out of memory", b"caf\xe9"))
    assert [*read_run(path).states()][-1].reason == "Unexpected error: caf\ufffd"
    path.write_bytes((LOG + TABLE).encode().replace(b"copy", b"caf\xe9"))
    with pytest.raises(InputError, match="not in UTF-8"):
        read_run(path)


def test_a_cut_off_run_and_our_own_tables_are_refused_by_name(cli, tmp_path):
    def refusal(text):
        code, _, err = cli("show", saved(tmp_path, text))
        assert code == 2
        return err

    assert "cut off before" in refusal("# Devices\n\n" + LOG.partition("```\n\n")[0])
    assert "`show --csv`" in refusal(cli("show", APPROVED / "run.json", "--csv").out)
    assert "`show`" in refusal(cli("show", APPROVED / "run.json", "--md").out)


def test_nvbenchs_timer_is_read_as_ours_are(tmp_path):
    for theirs, ours in ("cupti", "cupti"), ("cuda_events", "events"):
        content = builders.as_nvbench(builders.sweep([1e-3]))
        content["benchmarks"][0]["states"][0]["gpu_timer"] = theirs
        assert [each.timer for each in parse_run(content, tmp_path).states()] == [ours]


def test_awkward_text_survives_a_csv():
    names = {each.benchmark for each in read_run(APPROVED / "awkward.csv").states()}
    assert {'a,b "c" d|e', "two\n```\nlines", "=1+1", "größe 日本語"} < names


def test_a_folder_of_tables_is_the_baseline_of_a_folder_of_json(compare, tmp_path):
    def candidate(seconds):
        states = [
            state(seconds, {"Block size": "1", "N": 8}),
            state(4e-3, {"Block size": "2", "N": 8}),
        ]
        return builders.as_nvbench(document(benchmark("copy", states)))

    saved(tmp_path / "old", TABLE, "suite.md")
    for seconds, code in ((2e-3, 0), (3e-3, 1)):
        write(tmp_path / "new/suite.json", candidate(seconds))
        judged = compare(tmp_path / "old", tmp_path / "new")
        assert judged.code == code
        assert [name for name, v in judged.verdicts.items() if v != "unsure"] == code * [
            "Device=0 Block size=1 N=8"
        ]


def test_a_rounded_rate_is_no_change_of_work(compare, tmp_path):
    later = TABLE.replace("2.000 ms | 0.10% | 4.000K", "2.003 ms | 0.10% | 3.995K")
    assert "work" not in compare(saved(tmp_path, TABLE, "a.md"), saved(tmp_path, later, "b.md")).out


def test_a_folder_gives_its_fullest_format_once(tmp_path):
    for name in ("a.json", "a.json.gz", "b.json.gz", "a.csv", "README.md"):
        (tmp_path / name).touch()
    assert [file.name for file in result_files(tmp_path)] == ["a.json", "b.json.gz"]


def test_a_table_without_a_twin_is_judged_beside_json(compare, tmp_path):
    for side, table in ("old", TABLE), ("new", TABLE.replace("2.000 ms", "6.000 ms")):
        folder = tmp_path / side
        write(folder / "other.json", builders.sweep([1e-3], "other"))
        saved(folder, table, "alone.md")
        saved(folder, table, "other.md")
        saved(folder, "# Notes\n\n| a | b |\n|---|---|\n", "README.md")
        saved(folder, "Host,Device Name\nci,H100\n", "machines.csv")
        assert [file.name for file in result_files(folder)] == ["alone.md", "other.json"]
    assert compare(tmp_path / "old", tmp_path / "new").code == 1


def test_a_table_that_was_cut_off_is_not_passed_over(tmp_path):
    saved(tmp_path, "{}", "a.json")
    saved(tmp_path, "Benchmark,Device,Device Name,Skip", "b.csv")
    saved(tmp_path, "# Devices\n\n## [0] `H100`\n", "c.md")
    assert [file.name for file in result_files(tmp_path)] == ["a.json", "b.csv", "c.md"]


def test_a_published_csv(real_results):
    first, second = read_run(real_results / "refused/table.csv").states()
    assert (first.axis_values, first.times[COLD].count, first.times[BATCH].count) == (
        {},
        47755,
        47756,
    )
    assert (second.device, second.times[COLD].mean) == (1, pytest.approx(275.77e-6, rel=1e-4))


def pytest_run(seconds, address="0x7f10"):
    def test(name, param, params, mean):
        stats = {"mean": mean, "median": mean * 0.9, "stddev": mean / 100, "rounds": 50}
        return {"fullname": name, "param": param, "params": params, "stats": stats}

    box = f"UNSERIALIZABLE[<Box object at {address}>]"
    return {
        "machine_info": {"cpu": {"brand_raw": "Test CPU"}},
        "commit_info": {"id": "abc"},
        "benchmarks": [
            test("t/test_a.py::test_sum[8-small]", "8-small", {"box": box, "n": 8}, seconds),
            test("t/test_a.py::test_sum[a[0]-b-c]", "a[0]-b-c", {"n": [1], "box": None}, 1e-3),
            test("t/test_a.py::Test::test_plain", None, None, 1e-3) | {"extra_info": {"rows": 4}},
        ],
    }


def test_pytest_benchmarks_parameters_are_axes(compare, tmp_path):
    run = parse_run(pytest_run(2e-3), tmp_path)
    assert [(each.benchmark, each.axis_values) for each in run.states()] == [
        ("test_a.py::test_sum", {"n": "8", "id": "8-small"}),
        ("test_a.py::test_sum", {"n": "(1)", "id": "a[0]-b-c"}),
        ("test_a.py::Test::test_plain", {}),
    ]
    first, _, last = run.states()
    assert (first.times[HOST].noise, first.median(HOST)) == pytest.approx((0.01, 1.8e-3))
    assert (last.summaries["rows"].value, run.meta.labels) == (4, {"commit": "abc"})
    judged = compare(pytest_run(2e-3), pytest_run(4e-3, address="0x7f20"))
    assert (judged.code, judged.verdicts["n=8 id=8-small"]) == (1, "slower")
    assert not {"missing", "new"} & set(judged.verdicts.values())


@pytest.mark.parametrize(
    "text", [CSV, LOG + TABLE, json.dumps(pytest_run(2e-3))], ids=["csv", "md", "pytest"]
)
def test_every_command_reads_every_format_gzipped(cli, tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    Path("old.gz").write_bytes(gzip.compress(text.encode()))
    slower = text.replace("0.002,", "0.008,").replace("| 2.000 ms", "| 8.000 ms")
    saved(tmp_path, slower, "new")
    assert "2.000 ms" in cli("show", "old.gz").out
    assert cli("report", "old.gz", "-o", "r.html").code == 0
    assert cli("history", "add", "old.gz", "--db", "h.db", "--commit", "1").code == 0
    for args in (["old.gz", "new"], ["new", "--history", "h.db"]):
        outcome = cli("compare", *args)
        assert outcome.code == 1
        assert " is slower" in outcome.out


def indented():
    """Three benchmarks, with text that looks like the places where a file is cut."""
    decoy = '\n      ],\n        {\n      "states": ['
    states = [state(1e-3, {"N": n, "states": decoy}, samples=[0.5] * n) for n in range(9)]
    parts = benchmark("a", states[:5]), benchmark("none", []), benchmark("b", states[5:])
    return document(*parts)


@pytest.mark.parametrize("chunk", [7, 1000, 2**16])
@pytest.mark.parametrize(
    "layout", [{"indent": 2}, {}, {"separators": ",:"}, {"indent": "\t", "sort_keys": True}]
)
def test_a_file_is_read_in_pieces_whatever_its_layout(tmp_path, monkeypatch, chunk, layout):
    path = saved(tmp_path, json.dumps(indented(), **layout), "r.json")
    monkeypatch.setattr(streaming, "_CHUNK", chunk)
    if chunk < 2**16:
        monkeypatch.setattr(files, "MAX_FILE_BYTES", path.stat().st_size // 2)
    assert read_run(path) == parse_run(indented(), path)


def test_what_the_quick_decoder_refuses_is_read_or_located(tmp_path):
    content = indented()
    content["benchmarks"][2]["states"][0]["samples"] = [math.inf]
    text = json.dumps(content, indent=2)
    assert read_run(saved(tmp_path, text, "r.json")) == parse_run(content, tmp_path / "r.json")
    line = text.count("\n", 0, text.index("Infinity")) + 1
    with pytest.raises(InputError, match=f"broken JSON at line {line},"):
        read_run(saved(tmp_path, text.replace("Infinity", "?"), "r.json"))


def test_states_share_no_text_of_their_summaries_that_differs(tmp_path):
    states = [state(summaries=[builders.summary("x", n, name=f"n{n}")]) for n in range(3)]
    run = parse_run(document(benchmark("b", states)), tmp_path)
    found = [(each.summaries["x"].name, each.summaries["x"].value) for each in run.states()]
    assert found == [("n0", 0), ("n1", 1), ("n2", 2)]


def with_median(seconds):
    extra = [builders.summary(f"{COLD}/median", seconds)] if seconds else []
    return document(benchmark("b", [state(1e-3, {"N": 1}, summaries=extra)]))


def test_the_median_is_shown_and_compared_on_request(cli, compare, tmp_path):
    assert compare(with_median(9e-4), with_median(18e-4)).code == 0
    judged = compare(with_median(9e-4), with_median(18e-4), "--metric", "median")
    assert (judged.code, judged.report["states"][0]["change"]) == (1, pytest.approx(1))
    assert "cold median" in judged.out
    assert "matches nothing" in compare(with_median(9e-4), with_median(0), "--metric", "median").err
    assert "900.0 us" in cli("show", tmp_path / "baseline0.json", "--median").out


def test_a_table_that_is_later_than_the_json_of_its_stem_is_refused(cli, tmp_path):
    saved(tmp_path, "{}", "a.json")
    saved(tmp_path, "Benchmark,Device,Device Name,Skip", "a.csv")
    assert [file.name for file in result_files(tmp_path)] == ["a.json"]
    os.utime(tmp_path / "a.json", (0, 0))
    (tmp_path / "outer").mkdir()
    assert "two runs" in cli("compare", tmp_path, tmp_path / "outer").err
    (tmp_path / "outer/inner").mkdir()
    for name in "a.json", "a.csv":
        (tmp_path / name).rename(tmp_path / "outer/inner" / name)
    assert "two runs" in cli("compare", tmp_path / "outer", tmp_path / "outer").err
