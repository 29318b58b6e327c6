import json
import shlex
import subprocess
import sys
import textwrap

import pytest

PYTEST = f"{shlex.quote(sys.executable)} -m pytest -p no:cacheprovider"


class Suite:
    """Test files in a folder of their own. No entry point names the plugin in a build folder."""

    def __init__(self, python):
        self.python = python
        python.environment |= {
            "PYTEST_PLUGINS": "nvbench_like.bench.pytest_plugin",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "FAKE_CUDA_KERNELS": "faulty_kernel=faults",
        }

    def write(self, name, source):
        file = self.python.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{self.python.prelude}import pytest\n{textwrap.dedent(source)}")

    def run(self, *flags, json_flags=("--nvbench-json=out.json",)):
        return self.python.finish(self.python.start("-m", "pytest", *json_flags, *flags))

    def tool(self, *words):
        return self.python.finish(self.python.start("-m", "nvbench_like", *words))


@pytest.fixture
def suite(python):
    return Suite(python)


def names(run):
    return {
        each["name"]: [state["name"].removeprefix("Device=0").strip() for state in each["states"]]
        for each in run.document["benchmarks"]
    }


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
    assert names(run) == {
        "a/test_one.py::test_grid": [f"n={n} kind={k}" for n in (1, 2.5) for k in ("float", None)],
        "test_one.py::test_opaque": ["n=1 id=x", "n=1 id=1-thing1"],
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
    assert [time["candidate"] for time in run.states[1]["times"]] == ["cub", "mine"]
    assert "as fast as cub" in run.out.partition("= nvbench =")[2]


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


SLEEPS = """
    @pytest.mark.parametrize("n", [1, 2, 3])
    def test_sleep(nvbench, n):
        import kernel
        assert n != kernel.BROKEN
        nvbench.time(sleep(kernel.SECONDS if n == 1 else 1e-4))

    def test_unrelated():
        open("unrelated", "w")
    """


def verdicts(suite):
    document = json.loads((suite.python.folder / "verdict.json").read_text())
    return [state["verdict"] for state in document["states"]]


@pytest.mark.nightly
def test_ab_judges_two_suites(suite):
    for side, kernel in {"old": "1e-4, 0", "new": "2e-4, 0"}.items():
        suite.write(f"{side}/test_x.py", SLEEPS)
        suite.write(f"{side}/kernel.py", f"SECONDS, BROKEN = {kernel}")
    run = suite.tool("ab", f"{PYTEST} old/", f"{PYTEST} new/", "--json", "verdict.json")
    assert run.code == 1, run.out + run.err
    assert sorted(verdicts(suite)) == ["same", "same", "slower"]
    assert "ncu" not in run.out and not (suite.python.folder / "unrelated").exists()


@pytest.mark.nightly
@pytest.mark.parametrize("is_editable", [False, True])
def test_ab_against_needs_each_tree_to_import_its_own_code(suite, is_editable):
    folder = suite.python.folder
    suite.write("tests/test_x.py", SLEEPS)
    suite.write("src/kernel.py", "SECONDS, BROKEN = 1e-4, 0")
    commit = "git init -qb main && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
    subprocess.run(commit, shell=True, cwd=folder, check=True)
    suite.write("src/kernel.py", f"SECONDS, BROKEN = 2e-4, {0 if is_editable else 3}")
    suite.python.environment["XDG_CACHE_HOME"] = str(folder / ".git" / "cache")
    command = f"{PYTEST} -o pythonpath={folder / 'src' if is_editable else 'src'} tests"
    run = suite.tool(
        "ab", "--against=main", "--build=true", "--strict", command, "--json=verdict.json"
    )
    if is_editable:
        assert run.code not in (0, 1) and "Both sides import kernel" in run.out
    else:
        assert (run.code, sorted(verdicts(suite))) == (1, ["failed", "same", "slower"]), run.out
        assert "round 16" not in run.err, "a test that always fails was tried on and on"
