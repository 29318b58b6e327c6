"""Two commands that point into two trees must each run their own tree's code."""

import shlex

import pytest

from nvbench_like.ab.request import FirstRound, SideRun
from nvbench_like.ab.shared_code import shared_by_commands
from nvbench_like.results import LoadedFile, RunRecord


@pytest.fixture
def check(tmp_path):
    def side(command, files, root):
        for tree in ("old", "new"):
            for name in ("tests/test_a.py", "src/pk.py", "bench.py", "build/bench", "run.sh"):
                (tmp_path / tree / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / tree / name).touch()
        (tmp_path / "new/other.sh").touch()
        roles = {"sh": "added", "py": "linked"}
        loaded = [
            LoadedFile(str(tmp_path / each), 1, "1", roles.get(each[-2:], "executable"))
            for each in files.split()
        ]
        record = RunRecord([*loaded, LoadedFile("/lib/libc.so.6", system=True)])
        return SideRun(shlex.split(command), tmp_path / root, record)

    def run(old, old_files, new, new_files, root=""):
        first = FirstRound("", side(old, old_files, root), side(new, new_files, root))
        return (note := shared_by_commands(first, [])) and note.kind

    return run


@pytest.mark.parametrize(
    ("old", "new", "root"),
    [
        ("pytest old/", "pytest new/", ""),
        ("pytest -q old/tests/test_a.py::test_b", "pytest -q new/tests/test_a.py::test_b", ""),
        ("pytest ../old/tests", "pytest", "new"),
    ],
)
@pytest.mark.parametrize(("tree", "kind"), [("new", "shared_files"), ("old", None)])
def test_the_tests_of_two_trees_may_not_import_one_package(check, old, new, root, tree, kind):
    files = f"old/tests/test_a.py {tree}/src/pk.py", "new/tests/test_a.py new/src/pk.py"
    assert check(old, files[0], new, files[1], root) == kind


@pytest.mark.parametrize(
    "command", ["env PYTHONPATH={}/src pytest new/tests", "pytest --library {} new/tests"]
)
def test_one_benchmark_may_run_on_two_copies_of_a_package(check, command):
    old, new = ((command.format(t), f"new/tests/test_a.py {t}/src/pk.py") for t in ("old", "new"))
    assert check(*old, *new) is None


@pytest.mark.parametrize(
    ("script", "kind"), [("old/run.sh", "shared_program"), ("new/other.sh", None)]
)
def test_only_scripts_of_one_tree_may_start_one_executable(check, script, kind):
    old, new = ((each, f"{each} new/build/bench") for each in (script, "new/run.sh"))
    assert check(*old, *new) == kind


@pytest.mark.parametrize(
    ("library", "changed", "is_written_now", "kind"),
    [
        ("cache/k.so", "k.c", True, "shared_from_cache"),
        ("cache/k.so", "k.c", False, "shared_from_cache"),
        ("cache/k.so", "k.h", False, "shared_from_cache"),
        ("cache/k.cubin", "pk.py", True, "shared_from_cache"),
        ("cache/k.so", "other.c", False, None),
        ("cache/stripped.so", "other.c", False, "shared_from_cache"),
        ("cache/k.so", "README", True, None),
        (f"cache/{'3FA9' * 8}/k.so", "k.c", True, None),
    ],
)
def test_two_trees_may_not_compile_into_one_cache(tmp_path, library, changed, is_written_now, kind):
    cached = tmp_path / library
    cached.parent.mkdir(parents=True)
    cached.write_bytes(b"\x7fELF" + b"\0crtstuff.c\0k.c\0" * ("stripped" not in library))

    def side(tree):
        (tmp_path / tree).mkdir()
        for name in "k.c", "k.h", "other.c", "pk.py", "README":
            (tmp_path / tree / name).write_text(tree if name == changed else name)
        module = tmp_path / tree / "pk.py"
        files = LoadedFile(str(module), 1, module.read_text()), LoadedFile(str(cached), 1, "1")
        record = RunRecord([*files, LoadedFile("/lib/libc.so.6", system=True)])
        return SideRun(["pytest"], tmp_path / tree, record)

    started = cached.stat().st_ctime + (-1 if is_written_now else 1)
    note = shared_by_commands(FirstRound("", side("old"), side("new"), started), [])
    assert (note and note.kind) == kind
