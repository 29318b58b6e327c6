"""`nvbench-like best`, and `tune --replay`: what needs only a file."""

import gzip
import json
from pathlib import Path

import pytest

import builders
from nvbench_like.results import LAUNCH
from nvbench_like.tune.sweep import read_recorded_sweep
from simulate.tuning import report_shares, times_of

TIMES = {
    # Tile: the times for Size 1 and 2. By the arithmetic mean, 32 would win.
    8: (4.0, 100.0),
    16: (1.0, 60.0),
    32: (2.0, 50.0),
    64: (1.002, 90.0),
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sweep(times=TIMES):
    states = [
        builders.state(axes={"Tile": tile, "Size": size}, status=time)
        if isinstance(time, str)
        else builders.state(time, {"Tile": tile, "Size": size})
        for tile, own in times.items()
        for size, time in enumerate(own, 1)
    ]
    return builders.write(Path("sweep.json"), builders.document(builders.benchmark("b", states)))


def best(cli, *args):
    outcome = cli("best", *args, "--json", "best.out")
    assert outcome.code == 0, outcome.err
    return json.loads(Path("best.out").read_text())["benchmarks"][0], outcome.out


def test_winners_ties_gains_and_the_worst_case(cli):
    found, text = best(cli, sweep(), "--over", "Tile")
    assert [(w["configuration"], w["ties"], w["speedup"]) for w in found["workloads"]] == [
        ({"Tile": 16}, [{"Tile": 64}], 4),
        ({"Tile": 32}, [], 2),
    ]
    assert found["overall"]["configuration"] == {"Tile": 16}
    assert found["overall"]["speedup"] == pytest.approx((400 / 60) ** 0.5)
    assert "Size=2, it is 1.20x slower than the winner there, and 1.67x faster than the d" in text


@pytest.mark.parametrize("also", [None, "nv/cold/bw/item_rate", "nv/cold/rate/FLOP"])
def test_less_traffic_wins_if_the_work_is_declared_and_is_named_if_not(cli, also):
    def state(tile, seconds, moved):
        amounts = {"nv/cold/bw/global/bytes_per_second": moved}
        if also:
            amounts |= {"nv/cold/rate/loads": moved, also: 1000}
        summaries = [builders.summary(tag, n / seconds) for tag, n in amounts.items()]
        return builders.state(seconds, {"Tile": tile}, summaries=summaries)

    states = [state(1, 4e-4, 4e6), state(2, 3e-4, 4e6), state(3, 1e-4, 1e6)]
    file = builders.write(Path("sweep.json"), builders.document(builders.benchmark("b", states)))
    found, text = best(cli, file, "--over", "Tile")
    assert found["overall"]["configuration"] == {"Tile": 3 if also else 2}
    assert found["fastest_by_time"] == (None if also else {"Tile": 3})
    for words in "By time alone, Tile=3 is the fastest, at 100.0 us", "add_element_count":
        assert (words in " ".join(text.split())) == (not also)


def comparing(times_by_tile):
    """A sweep with a comparison for each tile: the times by name, the baseline's first."""
    states = []
    for tile, times in enumerate(times_by_tile, 1):
        entries = [
            {"metric": builders.COLD + f"@{name}" * bool(place), "candidate": name}
            | dict.fromkeys(("mean", "typical", "low", "high", "min"), seconds)
            | {"count": 100, "noise": 0}
            for place, (name, seconds) in enumerate(times.items())
        ]
        states.append(builders.state(axes={"Tile": tile}) | {"times": entries})
    return builders.write(Path("sweep.json"), builders.document(builders.benchmark("b", states)))


MINE, DRIFT = (100, 80, 120), (1, 1, 0.86)


@pytest.mark.parametrize(
    "times",
    [
        [{"ref": 50, f"mine {n}": n} for n in MINE],
        [{f"ref {n}": 50, "other": 60, f"mine {n}": n} for n in MINE],
        [{"ref": slow, "mine": n} for slow, n in zip((1000, 2000, 300), MINE, strict=True)],
        [{"ref": fast, "mine": n} for fast, n in zip((10, 20, 3), MINE, strict=True)],
        [{"mine": n, "library": 50 - n / 1000} for n in MINE],
        [{"ref": 200 * d, "other": 50 * d, "mine": n} for d, n in zip(DRIFT, MINE, strict=True)],
        [*({"ref": 50, "mine": n, "other": 60} for n in MINE[:2]), {"ref": 50, "other": 60}],
    ],
    ids=[
        "named",
        "all named",
        "slow baseline",
        "fast baseline",
        "baseline alone",
        "drift",
        "left out",
    ],
)
def test_the_tuned_implementation_is_scored(cli, times):
    found, _ = best(cli, comparing(times), "--over", "Tile")
    assert (found["overall"]["configuration"], found["overall"]["speedup"]) == ({"Tile": 2}, 1.25)


def test_a_csv_of_a_comparison_is_scored_by_its_candidate(cli):
    header = "Benchmark,Device,Device Name,Tile,Skipped,Samples,GPU Time (sec),Typical (sec),"
    header += "mine (sec),mine Low (sec),mine High (sec),mine speed-up"
    rows = [f"b,0,GPU,{tile},No,9,50,50,{n},{n},{n},{50 / n}" for tile, n in enumerate(MINE, 1)]
    Path("sweep.csv").write_text("\n".join([header, *rows, ""]))
    found, _ = best(cli, "sweep.csv", "--over", "Tile")
    assert (found["overall"]["configuration"], found["overall"]["speedup"]) == ({"Tile": 2}, 1.25)


def winner_of(cli, *states):
    numbered = [builders.state(axes={"Tile": n}) | each for n, each in enumerate(states, 1)]
    builders.write(Path("sweep.json"), builders.document(builders.benchmark("b", numbered)))
    return best(cli, "sweep.json", "--over", "Tile")[0]["overall"]["configuration"]["Tile"]


def launching(gpu, host=None, **figures):
    times = [builders.timed(builders.COLD, gpu, 1e-4)]
    if host:
        times.append(builders.timed(LAUNCH, host, 1e-4) | {"min": host} | figures)
    return {"times": times}


def test_a_dear_launch_loses_to_rivals_that_wait_for_the_gpu(cli):
    assert winner_of(cli, launching(100e-6), launching(60e-6, 400e-6)) == 1
    assert winner_of(cli, launching(100e-6), launching(60e-6, 5e-6)) == 2


@pytest.mark.parametrize(("noise", "winner"), [(2, 1), (10, 2)], ids=["every fifth", "once"])
def test_stalls_of_the_launcher_count_if_they_recur(cli, noise, winner):
    stalling = launching(60e-6, 5e-6, mean=1e-3, noise=noise)
    assert winner_of(cli, launching(100e-6, 5e-6), stalling) == winner


def test_the_work_of_phases_counts_where_the_state_declares_none(cli):
    def doing(elements, seconds):
        phase = "nv/phase/a/time/gpu"
        rate = builders.summary("nv/phase/a/bw/item_rate", elements / seconds)
        rate["data"].append(builders.item("time", f"{phase}/mean"))
        times = [builders.timed(metric, seconds, 1e-4) for metric in (builders.COLD, phase)]
        return {"times": times, "summaries": [rate, builders.summary(f"{phase}/mean", seconds)]}

    assert winner_of(cli, doing(1000, 100), doing(100, 20), doing(1000, 80)) == 3


def test_a_void_exec_gives_no_win(cli):
    states = []
    for tile, times in enumerate([(100, 90), (100, None), (70, 70)], 1):
        metrics = builders.COLD, f"{builders.COLD}#2"
        entries = [builders.timed(m, t or 1, 1e-4) for m, t in zip(metrics, times, strict=True)]
        entries[1]["exec"] = 1
        void = [] if times[1] else [{"kind": "nothing_launched", "metric": metrics[1]}]
        states.append(builders.state(axes={"Tile": tile}, warnings=void) | {"times": entries})
    builders.write(Path("sweep.json"), builders.document(builders.benchmark("b", states)))
    assert best(cli, "sweep.json", "--over", "Tile")[0]["overall"]["configuration"] == {"Tile": 3}


def declaring(*elements_and_times):
    states = [
        builders.state(axes={"Tile": tile}, status="failed")
        if seconds is None
        else builders.state(
            seconds,
            {"Tile": tile},
            summaries=[builders.summary("nv/cold/bw/item_rate", elements / seconds)],
        )
        for tile, (elements, seconds) in enumerate(elements_and_times, 1)
    ]
    return builders.write(Path("sweep.json"), builders.document(builders.benchmark("b", states)))


def test_only_the_real_default_says_alone_what_the_work_is(cli):
    rivals = (100, 20), (1000, 100), (1000, 80)
    found, _ = best(cli, declaring((0, None), *rivals), "--over", "Tile")
    assert found["overall"]["configuration"] == {"Tile": 4}
    found, text = best(cli, declaring(*rivals), "--over", "Tile")
    assert found["overall"]["configuration"] == {"Tile": 1}
    assert "More elements than usual are declared by Tile=2; Tile=3" in text


def test_the_default_may_be_named_and_a_gain_within_the_noise_is_called_so(cli):
    found, text = best(cli, sweep(), "--over", "Tile", "--default", "Tile=2^6", "-a", "Size=1")
    assert found["default"] == {"Tile": 64}
    assert "1.002x faster than the default, which is within the noise" in text


@pytest.mark.parametrize("status", ["failed", "skipped", "not_run"])
def test_what_lacks_a_workload_is_never_best_overall(cli, status):
    found, text = best(cli, sweep(TIMES | {128: (0.001, status)}), "--over", "Tile")
    assert found["workloads"][0]["configuration"] == {"Tile": 128}
    assert found["overall"]["configuration"] == {"Tile": 16}
    assert ("unfinished" in text) == (status == "not_run")


def test_there_may_be_no_overall_winner(cli):
    found, text = best(cli, sweep({8: (1.0, "failed"), 16: ("failed", 1.0)}), "--over", "Tile")
    assert found["overall"] is None
    assert "no configuration ran every workload" in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "--over must name the axes to search; sweep.json has Tile, Size"),
        ("--over Tyle", "no axis 'Tyle'; the nearest are 'Tile'"),
        ("--over Tile --default Tile=9", "--default Tile=9 is not among the values"),
        ("--over Tile --default Size=1", "'Size' is not searched"),
        ("--over Tile --html sweep.json", "would be overwritten"),
    ],
)
def test_bad_requests(cli, flags, message):
    outcome = cli("best", sweep(), *flags.split())
    assert outcome.code == 2
    assert message in outcome.err


ENTRIES = [
    {"x": 1, "y": True, "time": "RuntimeFailedConfig", "times": [0.1, 0.1]},
    {"x": 2, "y": True, "time": 4.0, "times": [4.0, 4.01, 3.99]},
    {"x": 4, "y": True, "__error__": "CompilationFailedConfig", "time": 0.1},
    {"x": 4, "y": False, "time": 2.0},
    {"x": 8, "y": False, "__error__": "InvalidConfig"},
]


def cache(entries=ENTRIES):
    values = {"x": [1, 2, 4, 8], "y": [True, False]}
    listed = {f"{entry['x']},{entry.get('y')}": entry for entry in entries}
    return json.dumps({"tune_params_keys": ["x", "y"], "tune_params": values, "cache": listed})


def t4(unit="miliseconds"):
    def result(entry):
        works = isinstance(entry.get("time"), float) and "__error__" not in entry
        return {
            "configuration": {"x": entry["x"], "y": entry["y"]},
            "times": {"runtimes": [entry["time"]] * 2 if works else [0.1]},
            "invalidity": "correct" if works else "runtime",
            "correctness": 1,
        }

    return json.dumps({"metadata": {"timeunit": unit}, "results": list(map(result, ENTRIES))})


def replay(cli, content, *flags):
    Path("space").write_bytes(content if isinstance(content, bytes) else content.encode())
    return cli("tune", "--replay", "space", "--out", "out", "--no-report", *flags)


def tuning():
    return json.loads(Path("out/tune.json").read_text())


@pytest.mark.parametrize(
    "content",
    [
        cache(),
        gzip.compress(cache().encode()),
        "\ufeff" + cache(),
        cache()[:-2] + ",\n",
        t4(),
        cache().replace("2.0", '"2.0"'),
    ],
    ids=["cache", "gzipped", "marked", "unfinished", "t4", "number as text"],
)
def test_every_form_of_a_recording_gives_one_answer(cli, content):
    outcome = replay(cli, content)
    assert outcome.code == 0, outcome.err
    (winner,) = tuning()["winners"]
    assert winner["default"] == {"x": 2, "y": True}
    assert winner["configuration"] == {"x": 4, "y": False}
    assert (winner["verdict"], winner["speedup"], winner["seconds"]) == ("faster", 2, 0.002)
    assert winner["low"] < 2 < winner["high"]
    assert len(tuning()["evaluations"]) == len(ENTRIES)
    assert outcome.out.startswith("Change the default: it does not work. The best is 2.00x")
    assert outcome.out.endswith("#define x 4\n  #define y False\n")
    assert best(cli, "space")[0]["overall"]["configuration"] == winner["configuration"]


def test_the_default_counts_as_an_evaluation(cli):
    assert replay(cli, cache(), "--evaluations", 1, "--default", "x=2").code == 0
    assert [each["configuration"] for each in tuning()["evaluations"]] == [{"x": 2, "y": True}]
    assert tuning()["winners"][0]["verdict"] == "keep_default"


def test_a_recorded_gain_within_the_noise_keeps_the_default(cli):
    entries = [ENTRIES[1], {"x": 4, "y": True, "time": 3.9, "times": [3.5, 3.9, 4.3]}]
    outcome = replay(cli, cache(entries), "--default", "x=2")
    (winner,) = tuning()["winners"]
    assert (winner["configuration"]["x"], winner["verdict"]) == (4, "keep_default")
    assert "#define x 2" in outcome.out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (cache(ENTRIES[:1]), "no configuration worked"),
        (cache([]), "it holds no configuration"),
        (cache([{"x": 1, "time": 1.0}]), "entry 1 has no value for 'y'"),
        (cache()[:-20], "cut off"),
        (gzip.compress(cache().encode())[:-9], "gzip file is cut off"),
        (t4("fortnights"), "'fortnights' is unknown"),
        (t4().replace('"correct"', '"CORRECT"'), "the invalidity 'CORRECT' is none of"),
        ("{}", "neither a Kernel Tuner cache"),
    ],
    ids=range(8),
)
def test_bad_recordings(cli, content, message):
    outcome = replay(cli, content)
    assert outcome.code == 2
    assert message in outcome.err


def energies(objective="energy", name="energy"):
    figures = {1: (1.0, 9.0), 2: (1.2, 5.0), 4: (1.5, 7.0)}
    entries = [{"x": x, "y": True, "time": t, name: e} for x, (t, e) in figures.items()]
    return json.dumps(json.loads(cache(entries)) | {"objective": objective})


def t4_energies(*objectives):
    results = [
        {"configuration": {"x": x}, "invalidity": "correct", "times": {"runtimes": [x, x]}}
        | {"measurements": [{"name": "energy", "value": energy}], "objectives": objectives}
        for x, energy in ((1, 9.0), (2, 5.0), (4, 7.0))
    ]
    return json.dumps({"results": results})


@pytest.mark.parametrize(
    ("content", "flags", "x", "value"),
    [
        (energies(), [], 2, 5),
        (t4_energies("energy"), [], 2, 5),
        (energies("GFLOP/s", "GFLOP/s"), [], 1, 9),
        (energies("score", "score"), ["--minimize", "score"], 2, 5),
        (energies(), ["--maximize", "energy"], 1, 9),
    ],
    ids=range(5),
)
def test_a_recording_is_ranked_by_its_objective(cli, content, flags, x, value):
    outcome = replay(cli, content, *flags)
    (winner,) = tuning()["winners"]
    found, text = best(cli, "space", *flags, "--html", "page.html")
    for choice, said in ((winner, outcome.out), (found["overall"], text)):
        assert (choice["configuration"]["x"], choice["value"]) == (x, pytest.approx(value))
        assert "seconds" not in choice and "faster" not in said
        assert f"ranked by {tuning()['objective']}" in said


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (energies("score", "score"), "whether more of 'score' is better"),
        (cache([{"x": 1, "y": True, "score": 2.0}]), "it has no 'time', only score"),
        (t4_energies("energy", "time"), "the objectives energy, time"),
    ],
    ids=range(3),
)
def test_an_unclear_objective_is_named_and_not_guessed(cli, content, message):
    outcome = replay(cli, content)
    assert outcome.code == 2
    assert message in outcome.err and "--maximize NAME" in outcome.err


def test_too_few_configurations_give_no_line_of_effects(cli):
    assert "Changing one" not in replay(cli, cache()).out
    many = [{"x": x, "y": y, "time": 1.0 + x} for x in (1, 2, 4, 8) for y in (True, False)]
    assert "Changing one parameter typically moves the time by" in replay(cli, cache(many)).out


def test_only_files_that_tune_wrote_are_touched(cli):
    page, file = Path("out/report.html"), Path("out/tune.json")
    assert cli("report", sweep(), "-o", page).code == 0
    mine = page.read_bytes()
    assert replay(cli, cache()).code == 0
    outcome = cli("tune", "--replay", "space", "--out", "out")
    assert outcome.code == 2 and "report.html is not from `tune`" in outcome.err
    assert page.read_bytes() == mine
    page.unlink()
    for _ in range(2):
        assert cli("tune", "--replay", "space", "--out", "out").code == 0
    assert replay(cli, cache()).code == 0 and not page.exists()
    file.write_text('{"mine": 1}')
    assert replay(cli, cache()).code == 2 and file.read_text() == '{"mine": 1}'


@pytest.mark.parametrize("kind", ["other_stream", "nothing_launched"])
def test_a_void_time_from_an_earlier_release_never_wins_and_is_listed(cli, kind):
    void = [{"kind": kind, "metric": builders.COLD, "message": "The work was missed."}]
    states = [builders.state(200e-6, {"Tile": 32}), builders.state(100e-6, {"Tile": 64})]
    states.append(builders.state(3e-6, {"Tile": 256}, warnings=void))
    builders.write(Path("r.json"), builders.document(builders.benchmark("b", states)))
    found, text = best(cli, "r.json", "--over", "Tile")
    assert (found["overall"]["configuration"], found["overall"]["speedup"]) == ({"Tile": 64}, 2)
    assert "No time for Tile=256: The work was missed." in text


def test_a_sweep_in_which_nothing_works_gives_its_first_error(cli):
    outcome = cli("best", sweep({8: ("skipped",), 16: ("crashed",)}), "--over", "Tile")
    assert outcome.code == 2 and "first error is of Tile=16: crashed" in outcome.err


def test_ties_are_a_table_of_the_parameters_that_vary(cli):
    entries = [{"x": x, "y": True, "time": time} for x, time in ((1, 9.0), (2, 4.0), (4, 4.01))]
    Path("space").write_text(cache(entries).replace("[true, false]", "[true]"))
    lines = [line.split() for line in best(cli, "space")[1].splitlines()]
    assert ["Parameter", "Winner", "Default", "Tie", "1"] in lines and ["x", "2", "1", "4"] in lines
    assert not any(line[:1] == ["y"] for line in lines)


def test_a_real_t4_file(real_results):
    recorded = read_recorded_sweep(real_results.parent / "tuning/t4_convolution_A6000.json.gz")
    times = times_of(recorded)
    assert len(times) == 2442
    assert times.min() == pytest.approx(0.7747e-3, rel=1e-4)
    assert (times > 1).mean() == pytest.approx(0.072, abs=0.0005)


@pytest.mark.nightly
def test_the_search_meets_its_targets_on_real_caches(real_results):
    files = sorted((real_results.parent / "tuning").glob("[!t]*.json.gz"))
    assert len(files) == 6
    assert report_shares(files, range(20), failing=False)


@pytest.mark.parametrize(("host", "winner"), [(900e-6, 1), (600e-6, 2)])
def test_a_long_launch_loses_though_it_has_not_doubled(cli, host, winner):
    assert winner_of(cli, launching(100e-6, 500e-6), launching(50e-6, host)) == winner
