"""`ab` and `bisect` on pytest suites."""

import json
import subprocess

import pytest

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
    run = suite.tool(
        "ab", f"{suite.command} old/", f"{suite.command} new/", "--json", "verdict.json"
    )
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
    command = f"{suite.command} -o pythonpath={folder / 'src' if is_editable else 'src'} tests"
    run = suite.tool(
        "ab", "--against=main", "--build=true", "--strict", command, "--json=verdict.json"
    )
    if is_editable:
        assert run.code == 3 and "kernel.py" in run.out and "Both sides load" in run.out
    else:
        assert (run.code, sorted(verdicts(suite))) == (1, ["failed", "same", "slower"]), run.out
        assert "round 16" not in run.err, "a test that always fails was tried on and on"


THEIRS = """
    @pytest.mark.parametrize("n", [1, 2])
    def test_sleep(benchmark, n):
        import kernel
        assert n != kernel.BROKEN
        benchmark.pedantic(time.sleep, [kernel.SECONDS if n == 1 else 2e-3], rounds=10)

    def test_unrelated():
        open("unrelated", "w")
    """


@pytest.fixture
def theirs(suite):
    suite.add_plugin("pytest_benchmark.plugin")
    suite.python.environment["XDG_CACHE_HOME"] = str(suite.python.folder / ".git" / "cache")
    return suite


def commit(suite, kernel):
    suite.write("kernel.py", f"SECONDS, BROKEN = {kernel}")
    git = "git -c user.name=a -c user.email=a@b"
    script = f"git init -qb main && git add . && {git} commit --allow-empty -qm '{kernel}'"
    subprocess.run(script, shell=True, cwd=suite.python.folder, check=True, capture_output=True)


@pytest.mark.nightly
def test_ab_gates_a_pytest_benchmark_suite_as_it_is(theirs):
    for side, kernel in {"old": "2e-3, 0", "new": "6e-3, 2"}.items():
        theirs.write(f"{side}/test_x.py", THEIRS)
        theirs.write(f"{side}/kernel.py", f"SECONDS, BROKEN = {kernel}")
    commands = f"{theirs.command} old/", f"{theirs.command} new/"
    run = theirs.tool("ab", *commands, "--json", "verdict.json")
    assert (run.code, sorted(verdicts(theirs))) == (1, ["failed", "slower"]), run.out + run.err
    assert not (theirs.python.folder / "unrelated").exists()


@pytest.mark.nightly
def test_ab_against_and_bisect_gate_a_pytest_benchmark_suite_as_it_is(theirs):
    theirs.write("test_x.py", THEIRS)
    for kernel in ("2e-3, 0", "2e-3, 3", "6e-3, 0", "6e-3, 3"):
        commit(theirs, kernel)
    flags = "--build=true", "--threshold=20", theirs.command
    run = theirs.tool("ab", "--against=HEAD~3", *flags, "--json=verdict.json")
    assert (run.code, sorted(verdicts(theirs))) == (1, ["same", "slower"]), run.out + run.err
    run = theirs.tool("bisect", "HEAD~3", "HEAD", *flags)
    assert run.code == 0 and "6e-3, 0" in run.out.partition("First slow")[2][:100], (
        run.out + run.err
    )


ENDS_EARLY = """
    def test_first(nvbench):
        {ending}

    def test_later(nvbench):
        nvbench.time(sleep({seconds}), max_time=0)
    """


@pytest.mark.parametrize(
    ("ending", "seconds", "code", "verdict"),
    [
        ("os.abort()", 1e-4, 0, "same"),
        pytest.param("os.abort()", 2e-4, 1, "slower", marks=pytest.mark.nightly),
        pytest.param("os._exit(7)", 1e-4, 0, "same", marks=pytest.mark.nightly),
        pytest.param("_kernels.launch_faulty(None)", 2e-4, 1, "slower", marks=pytest.mark.nightly),
    ],
)
def test_ab_goes_on_after_a_test_that_ends_pytest_on_both_sides(
    suite, ending, seconds, code, verdict
):
    for side, own in {"old": 1e-4, "new": seconds}.items():
        suite.write(f"{side}/test_x.py", ENDS_EARLY.format(ending=ending, seconds=own))
    commands = f"{suite.command} old/", f"{suite.command} new/"
    run = suite.tool("ab", *commands, "--threshold=20", "--json=verdict.json")
    assert run.code == code and verdict in verdicts(suite), run.out + run.err
    assert len(verdicts(suite)) == 2 and "destructors" not in run.out


def test_a_pytest_without_the_plugin_is_told_what_to_install(suite):
    del suite.python.environment["PYTEST_PLUGINS"]
    run = suite.tool("ab", suite.command, suite.command)
    assert run.code == 2 and "nvbench-like-bench" in run.err


@pytest.mark.nightly
def test_a_test_that_the_budget_stops_has_not_crashed(suite):
    slow = SLEEPS.replace("assert n != kernel.BROKEN", "__import__('time').sleep(60 * (n == 3))")
    suite.write("test_x.py", slow)
    suite.write("kernel.py", "SECONDS = 1e-4")
    run = suite.tool("ab", suite.command, suite.command, "--budget", "10", "--json", "verdict.json")
    assert "not_measured" in verdicts(suite) and "failed" not in verdicts(suite), run.out
