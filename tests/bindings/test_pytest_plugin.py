import signal

import pytest

OLDER = '{"context": {}, "benchmarks": []}'


def test_tests_become_states_and_parameters_axes(suite, validate):
    suite.write(
        "a/test_one.py",
        """
        @pytest.mark.parametrize("kind", [float, None])
        @pytest.mark.parametrize("n", [1, 2.5])
        def test_grid(nvbench, n, kind):
            assert nvbench.time(sleep(n * 1e-4)).typical == pytest.approx(n * 1e-4, rel=0.01)

        @pytest.mark.parametrize("n, thing", [pytest.param(1, object(), id="x"), (1, object())])
        def test_opaque(nvbench, n, thing):
            nvbench.time(sleep(1e-4))

        class TestHost:
            def test_twin(self, nvbench):
                nvbench.time(lambda: None, cpu_only=True, max_time=0)

        def test_plain():
            bench.time(sleep(1e-4))
        """,
    )
    suite.write("b/test_one.py", "def test_grid(nvbench): nvbench.time(sleep(1e-4), flops=1e6)")
    run = suite.run("--import-mode=importlib", "--nvbench-max-time=0")
    assert run.code == 0, run.out
    validate(run.document)
    assert run.names == {
        "a/test_one.py::test_grid": [f"n={n} kind={k}" for n in (1, 2.5) for k in ("float", None)],
        "test_one.py::test_opaque": ["n=1 id=x", "n=1 id=1-thing1 of 2"],
        "test_one.py::TestHost::test_twin": [""],
        "b/test_one.py::test_grid": [""],
    }
    assert len({state["id"] for state in run.states}) == 8
    table = run.out.partition("= nvbench =")[2]
    assert "250" in table and "on the host" in table and "8 states" in table


def test_whatever_fails_a_test_fails_its_state(suite, validate):
    suite.write(
        "test_x.py",
        """
        @pytest.fixture
        def spoils(how):
            assert how != "setup"
            yield
            assert how != "teardown"

        HOWS = "fine setup before inside after twice teardown skip xfail idle exit never".split()

        @pytest.mark.parametrize("how", HOWS)
        def test_it(nvbench, how, spoils):
            assert how != "before"
            if how in ("skip", "xfail", "exit"):
                getattr(pytest, how)("on purpose")
            if how != "idle":
                nvbench.time(sleep(1e-4), verify=lambda: how != "inside", max_time=0)
            if how == "twice":
                nvbench.time(sleep(1e-4))
            assert how != "after", "too slow \\udcff"
        """,
    )
    run = suite.run()
    validate(run.document)
    assert run.statuses == ["ok", *["failed"] * 6, *["skipped"] * 3, *["not_run"] * 2]
    assert [bool(state["times"]) for state in run.states] == [True] + [False] * 11
    assert {state["device"] for state in run.states} == {0}
    reasons = [state.get("skip_reason") for state in run.states]
    assert "verification failed" in reasons[3] and "too slow" in reasons[4]
    assert "measures once" in reasons[5] and reasons[7] == "on purpose"


def test_a_void_time_fails_the_test(suite):
    suite.write("test_x.py", "def test_it(nvbench): nvbench.time(lambda: None, max_time=0)")
    run = suite.run()
    assert (run.code, run.statuses) == (1, ["failed"]) and "launches nothing" in run.out


def test_a_candidate_that_loses_fails_the_test_and_the_others_keep_their_times(suite):
    suite.write(
        "test_x.py",
        """
        @pytest.mark.parametrize("n", [1, 0])
        def test_race(nvbench, n):
            candidates = {"mine": sleep(1e-4), "other": lambda launch: sleep(2e-4 / n)(launch)}
            nvbench.compare(("cub", sleep(2e-4)), candidates, max_time=0)
        """,
    )
    run = suite.run()
    assert (run.code, run.statuses) == (1, ["ok", "failed"])
    assert {time["candidate"] for time in run.states[1]["times"]} == {"cub", "mine"}
    assert "x faster than cub" in run.out.partition("= nvbench =")[2]


@pytest.mark.parametrize(
    ("culprit", "statuses"),
    [
        ("(nvbench): nvbench.time(lambda: _kernels.launch_faulty(None))", ["ok", "failed"]),
        ("(): _kernels.launch_faulty(None)", ["ok"]),
    ],
)
def test_after_a_sticky_error_later_states_are_not_run(suite, culprit, statuses):
    fine = "(nvbench): nvbench.time(sleep(1e-4), max_time=0)"
    suite.write("test_x.py", f"def test_a{fine}\ndef test_b{culprit}\ndef test_c{fine}")
    run = suite.run()
    assert (run.code, run.statuses) == (1, [*statuses, "not_run"])
    for text in (run.states[-1]["skip_reason"], run.out):
        assert "since test_x.py::test_b" in text and "cudaErrorIllegalAddress" in text


COUNTED = """
    def test_it(nvbench):
        calls = []
        nvbench.time(lambda: calls.append(1), cpu_only=True)
        assert calls == [1]
    """


def test_smoke_runs_each_body_once_beside_another_plugins_fixture(suite):
    suite.write("conftest.py", "@pytest.fixture\ndef benchmark(): return 'theirs'")
    suite.write("test_x.py", COUNTED)
    suite.write("test_y.py", "def test_other(benchmark): assert benchmark == 'theirs'")
    run = suite.run("--nvbench-smoke", json_flags=())
    assert run.code == 0 and "2 passed" in run.out and "= nvbench =" not in run.out


def test_under_xdist_it_says_that_it_times_nothing(suite):
    suite.write("test_x.py", COUNTED)
    run = suite.run("-p", "xdist.plugin", "-n1", json_flags=())
    assert run.code == 0 and "runs once, untimed" in run.out
    refused = suite.run("-p", "xdist.plugin", "-n1")
    assert refused.code == 4 and "needs -n 0" in refused.err


def test_a_file_that_cannot_be_written_or_would_be_empty_is_an_error(suite):
    suite.write("test_x.py", "def test_it(): pass")
    assert "test_x.py/out.json" in suite.run("--nvbench-json=test_x.py/out.json").err
    run = suite.run()
    assert (run.code, run.document) == (1, None) and "no test uses the fixture" in run.out


def test_a_file_that_is_no_result_is_refused_before_any_test(suite):
    suite.write("test_x.py", "def test_it(nvbench): open('ran', 'w')")
    folder = suite.python.folder
    (folder / "notes.json").write_text('{"mine": 1}')
    for file in (folder / "test_x.py", folder / "notes.json"):
        before = file.read_text()
        run = suite.run("--nvbench-json", file.name)
        assert run.code == 4 and "it is not a result file" in run.err
        assert file.read_text() == before and not (folder / "ran").exists()
    suite.python.check("""
        timing = bench.time(sleep(1e-4), max_time=0)
        with raises(bench.NVBenchRuntimeError, match="notes.json would be overwritten"):
            bench.save("notes.json", {"a": timing})
        open("empty.json", "w").close()
        for name in "ab":
            bench.save("empty.json", {name: timing})
        """)
    assert (folder / "notes.json").read_text() == '{"mine": 1}'


def test_an_older_result_lasts_until_there_is_a_new_one(suite):
    suite.write("test_x.py", "def test_it(nvbench): nvbench.time(sleep(1e-4), max_time=0)")
    file, aside = suite.python.json, suite.python.folder / "out.json.set-aside"
    file.write_text(OLDER)
    assert "not written" in suite.run("-k", "nothing").out and file.read_text() == OLDER
    assert suite.run().statuses == ["ok"] and not aside.exists()
    newer = file.read_text()
    suite.write("test_x.py", "import absent")
    run = suite.run()
    assert run.document is None and aside.read_text() == newer and aside.name in run.out


@pytest.mark.parametrize("place", ["test", "import"])
def test_a_crash_keeps_the_finished_tests_and_no_older_file(suite, validate, place):
    source = """
        assert os.environ["CRASH"] != "import" or os.abort()

        @pytest.mark.parametrize("n", [1, 2, 3])
        def test_it(nvbench, n):
            assert (os.environ["CRASH"], n) != ("test", 2) or os.abort()
            nvbench.time(sleep(1e-4), max_time=0)
        """
    suite.write("test_x.py", source)
    suite.python.json.write_text(OLDER)
    suite.python.environment["CRASH"] = place
    run = suite.run()
    assert run.code == -signal.SIGABRT
    assert (suite.python.folder / "out.json.set-aside").read_text() == OLDER
    if place == "import":
        assert run.document is None
    else:
        validate(run.document)
        assert run.statuses == ["ok", "crashed", "not_run"]


def test_a_test_that_is_run_again_starts_afresh(suite):
    suite.add_plugin("pytest_rerunfailures")
    suite.write(
        "test_x.py",
        """
        tries = []

        @pytest.mark.flaky(reruns=1)
        @pytest.mark.parametrize("fails", ["before", "after", "always"])
        def test_it(nvbench, fails):
            tries.append(fails)
            assert tries != ["before"]
            nvbench.time(sleep(len(tries) * 1e-4), max_time=0)
            assert tries != ["before", "before", "after"] and fails != "always"
        """,
    )
    run = suite.run()
    assert run.statuses == ["ok", "ok", "failed"] and "2 passed" in run.out
    assert run.value("nv/cold/time/gpu/mean", 1) == pytest.approx(4e-4, rel=0.01)


def test_no_parameter_breaks_the_collection(suite, validate):
    suite.write(
        "test_x.py",
        """
        import fractions

        class Touchy:
            def __repr__(self):
                raise OSError

        endless = []
        endless.append(endless)
        ODD = [Touchy(), endless, fractions.Fraction(10**400)]
        ODD += ["b" * 5000, "c" * 5000, "\\0\\udcff", ""]

        @pytest.mark.parametrize("text", ["a", "a" * 5000], ids=["small", "large"])
        def test_long(nvbench, text):
            nvbench.time(sleep(1e-4), max_time=0)

        @pytest.mark.parametrize("odd", ODD)
        def test_odd(nvbench, odd):
            nvbench.time(sleep(1e-4), max_time=0)

        globals()["test_" + "x" * 5000] = lambda nvbench: None
        """,
    )
    run = suite.run()
    assert run.code == 0 and "10 passed" in run.out, run.out
    validate(run.document)
    assert run.names["test_x.py::test_long"] == ["id=small", "id=large"]
    assert len({state["id"] for state in run.states}) == 10


def test_an_object_is_not_taken_for_another_that_had_its_position(suite):
    def names(sizes):
        suite.write(
            "test_x.py",
            f"""
            import dataclasses
            Shape = dataclasses.make_dataclass("Shape", ["m"])
            class Plain:
                def __init__(self, m):
                    self.m, self.lock = m, object()

            @pytest.mark.parametrize("shape", [*map(Shape, {sizes}), *map(Plain, {sizes})])
            def test_values(nvbench, shape): pass

            @pytest.mark.parametrize("thing", [object() for _ in {sizes}])
            def test_opaque(nvbench, thing): pass

            @pytest.mark.parametrize("fn", [lambda: size for size in {sizes}])
            def test_lambdas(nvbench, fn): pass
            """,
        )
        return {name for each in suite.run().names.values() for name in each}

    assert names([2, 3]) & names([1, 2, 3]) == {
        f"id={kind}(m={m})" for kind in ("Shape", "Plain") for m in (2, 3)
    }


LISTS = """
    import dataclasses, functools, tempfile
    import numpy as np

    Input = dataclasses.make_dataclass("Input", ["path"])
    DATA = os.path.dirname(__file__) + "/a.dat"
    SCRATCH = tempfile.mkdtemp(dir=".")

    def make(n):
        def run(): return n
        return run

    def gate(values, **keys):
        @pytest.mark.parametrize("value", values, **keys)
        def test(nvbench, value):
            nvbench.time(sleep(1e-4), max_time=0)
        return test

    test_paths = gate([DATA, (DATA, 1), SCRATCH + "/b.dat"])
    test_fields = gate([Input(DATA), Input(SCRATCH)])
    test_addresses = gate([object(), object()], ids=repr)
    test_lambdas = gate([lambda: 1 + 1, lambda: 1 * 1, lambda: 3][:2 + {more}])
    test_lone_lambda = gate([lambda: 1, lambda: 2][:1 + {more}])
    test_edited_lambda = gate([lambda: 1, lambda: 2 + {more}])
    test_closures = gate([make(1), make(2), make(3)][1 - {more}:])
    test_partials = gate([functools.partial(max, n) for n in range(2 + {more})])
    test_arrays = gate([np.zeros(n + 1) for n in range(2 + {more})])
    test_none = gate([1, 2, None][:2 + {more}])
    test_odd = gate([1, 2, object()][:2 + {more}])
    """


def test_another_checkout_with_more_tests_misses_no_state(suite):
    plain = "def test_it(nvbench): nvbench.time(sleep({}), max_time=0)"
    for more, side in enumerate(["old", "new tree"]):
        suite.write(f"{side}/tests/test_lists.py", LISTS.format(more=more))
        suite.write(f"{side}/tests/u/test_a.py", plain.format(1e-4))
        if more:
            suite.write(f"{side}/tests/a/test_a.py", plain.format(9e-4))
        run = suite.run(side, "--import-mode=importlib", f"--nvbench-json={side}.json")
        assert run.code == 0, run.out
    assert "1 * 1" in (suite.python.folder / "old.json").read_text()
    run = suite.tool("compare", "old.json", "new tree.json", "--json=out.json")
    states = run.document["states"]
    assert run.code == 0 and "missing" not in {state["verdict"] for state in states}, run.out
    new = {s["benchmark"].rpartition("::")[2]: s for s in states if s["verdict"] == "new"}
    assert len(new) == sum(state["verdict"] == "new" for state in states) == 8
    assert new["test_it"]["benchmark"] == "a/test_a.py::test_it"
    assert new["test_closures"]["axis_values"]["id"] == "run with n=1"


def test_advice_names_pytests_flags(suite):
    suite.python.environment["FAKE_CUDA_NOISE"] = "0.03"
    source = "def test_it(nvbench): nvbench.time(sleep(1e-4), precision=0.001, max_time=0)"
    suite.write("test_x.py", source)
    assert "longer --nvbench-max-time" in suite.run().states[0]["warnings"][0]["message"]


@pytest.mark.parametrize("old", ["pytest.__version__ = '6.2.5'", "pluggy.__version__ = '1.0.0'"])
def test_under_an_old_pytest_it_stays_out(suite, old):
    suite.write("test_x.py", "def test_plain(): pass\ndef test_timed(nvbench): pass")
    # What the old releases lack fails as it would there.
    start = f"import pluggy, pytest; {old}; del pytest.StashKey; pytest.main()"
    out = suite.python.finish(suite.python.start("-c", start)).out
    assert "1 passed, 1 error" in out and "needs pytest 7" in out


BOTH_FIXTURES = """
    import dataclasses, enum, pathlib
    import numpy as np

    Strategy = enum.Enum("Strategy", "AS_DICT AS_LIST")
    Shape = dataclasses.make_dataclass("Shape", ["m"])
    VALUES = [
        Strategy.AS_DICT, (1, 2), 1.5, None, True, "a-b", float, np.float32, np.dtype("int8"),
        np.sin, len, sleep,
    ]

    @pytest.fixture
    def timed({fixture}):
        return lambda: {call}

    @pytest.mark.parametrize("value", VALUES)
    def test_values(timed, value):
        timed()

    @pytest.mark.parametrize("n", [1, 2])
    @pytest.mark.parametrize("thing", [Shape(1), {{"a": 1}}, pathlib.Path(__file__), object()])
    def test_objects(timed, n, thing):
        timed()

    @pytest.mark.parametrize("thing", [lambda: 1, lambda: 2, np.zeros(3)])
    def test_unsaved(timed, thing):
        timed()

    @pytest.mark.parametrize("path", [os.path.dirname(__file__) + "/data/a.dat"])
    def test_path(timed, path):
        timed()
    """


def test_pytest_benchmarks_file_meets_the_fixtures(suite):
    suite.add_plugin("pytest_benchmark.plugin")
    calls = {
        "nvbench": "nvbench.time(list, cpu_only=True, max_time=0)",
        "benchmark": "benchmark.pedantic(list, rounds=5)",
    }
    for fixture, call in calls.items():
        suite.write(f"{fixture}/test_x.py", BOTH_FIXTURES.format(fixture=fixture, call=call))
    suite.run("nvbench", "--nvbench-json=ours.json")
    theirs = suite.run("benchmark", "--benchmark-json=theirs.json")
    assert theirs.document is None and "no test uses the fixture nvbench" in theirs.out
    run = suite.tool("compare", "theirs.json", "ours.json", "--json=out.json")
    verdicts = [state["verdict"] for state in run.document["states"]]
    assert len(verdicts) == 24 and not {"missing", "new"} & set(verdicts), run.out


def test_on_request_pytest_benchmarks_tests_are_states_too(suite, validate):
    suite.add_plugin("pytest_benchmark.plugin")
    suite.write(
        "test_x.py",
        """
        @pytest.mark.parametrize("how", ["pedantic", "once", "wrong", "idle"])
        def test_it(benchmark, how):
            if how != "idle":
                benchmark.pedantic(list, rounds=1 if how == "once" else 20, iterations=2)
            assert how != "wrong"

        def test_brief(benchmark):
            benchmark(time.sleep, 1e-3)
        """,
    )
    flags = "--nvbench-pytest-benchmark", "--nvbench-max-time=0", "--nvbench-min-samples=12"
    run = suite.run(*flags, "--benchmark-disable", "--benchmark-autosave")
    validate(run.document)
    assert run.statuses == ["ok", "ok", "failed", "skipped", "ok"]
    assert [state["times"][0]["count"] for state in run.states if state["times"]] == [20, 1, 12]
    assert 1e-3 < run.states[-1]["times"][0]["min"] < 0.1
    assert not list(suite.python.folder.glob(".benchmarks/*/*"))


def test_a_test_that_times_with_both_fixtures_fails(suite):
    suite.add_plugin("pytest_benchmark.plugin")
    suite.write(
        "test_x.py",
        """
        def test_it(nvbench, benchmark):
            nvbench.time(list, cpu_only=True)
            benchmark(list)
        """,
    )
    run = suite.run("--nvbench-pytest-benchmark", "--nvbench-max-time=0")
    assert (run.code, run.statuses) == (1, ["failed"]) and "measures once" in run.out


def test_a_test_that_gets_its_fixture_while_it_runs_is_a_state(suite):
    suite.add_plugin("pytest_benchmark.plugin")
    suite.write("helper.py", "def get(request, name): return request.getfixturevalue(name)")
    suite.write(
        "test_x.py",
        """
        from helper import get

        def test_ours(request): get(request, "nvbench").time(list, cpu_only=True)
        def test_theirs(request): get(request, "benchmark").pedantic(list, rounds=5)
        def test_neither(request): get(request, "tmp_path")
        def test_unrelated(): assert False
        """,
    )
    run = suite.run("--nvbench-only", "--nvbench-pytest-benchmark", "--nvbench-max-time=0")
    assert (run.code, run.statuses) == (0, ["ok", "ok"]), run.out
