"""Where we build both sides, each must run its own code, or the job stops after one round."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from parts import FILES, Parts
from projects import BENCH, BUILD, traced

SCRIPT = """from nvbench_like import bench
import work

def spin(state):
    state.exec(lambda launch: sum(range(work.SIZE)))

bench.register(spin).set_is_cpu_only(True)
bench.run_all_benchmarks(__import__("sys").argv)
"""


def stops(against, outcome, *words):
    text = " ".join(outcome.out.split())
    assert outcome.code == 3 and all(word in text for word in words), outcome
    assert "same" not in against.verdicts.values()


def test_a_library_in_the_users_tree(against, project, cli):
    subprocess.run(["sh", "build.sh"], check=True)
    project.commit("Slow down", 200)
    command = f'env "LD_LIBRARY_PATH={project.root}/build" {BENCH}'
    stops(against, against("HEAD~", command=command), "build/libcost.so", "$ORIGIN")
    assert len(traced()) == 2 * 3, "it went on after the first round"
    assert against("HEAD~", "--unchanged-library", "libcost.so", command=command).code == 0
    code, out, _ = cli("bisect", "HEAD~", "HEAD", "--build", BUILD, command)
    assert code == 3 and "libcost.so" in out


def test_a_changed_file_that_the_command_names_in_the_users_tree(against, project):
    project.commit("Add", files={"tuning.txt": "1", "data.txt": "1"})
    project.commit("Tune", files={"tuning.txt": "2"})
    command = f'env "FILE={project.root}/NAME" {BENCH}'
    outcome = against("HEAD~", command=command.replace("NAME", "tuning.txt"))
    stops(against, outcome, "tuning.txt", "absolute path")
    assert against("HEAD~", command=command.replace("NAME", "data.txt")).code == 0


def test_a_library_that_the_build_installs_into_an_environment(against, project, tmp_path):
    (tmp_path / "env/conda-meta").mkdir(parents=True)
    project.commit("Slow down", 200)
    build = f"{BUILD} && cp -u --preserve=timestamps build/libcost.so {tmp_path}/env"
    for _ in range(2):
        outcome = against(
            "HEAD~", build=build, command=f"env LD_LIBRARY_PATH={tmp_path}/env {BENCH}"
        )
        stops(against, outcome, "env/libcost.so", "which a build wrote")


def test_a_library_from_elsewhere_in_place_of_the_changed_one(against, project, linked_bench):
    command = f"env LD_LIBRARY_PATH={linked_bench.parent} {BENCH}"
    project.commit("Notes", files={"notes": ""})
    assert against("HEAD~", command=command).code == 0
    project.commit("Slow down", 200)
    stops(against, against("HEAD~", command=command), "libcost.so", "in place of")


def test_a_program_that_is_not_the_checkouts(against, project, linked_bench):
    project.commit("Notes", files={"notes": ""})
    stops(against, against("HEAD~", command=str(linked_bench)), "may have run the same code")
    code, _, err = against("HEAD~", command=f'"{project.root}/{BENCH}"')
    assert code == 2 and "write ./build/bench" in err


def test_a_plug_in_that_both_sides_open(against, project, tmp_path, cli):
    parts = Parts(project.root / "build")
    project.commit("Notes", files={"notes": ""})
    own = " ".join(f'"{parts.folder}/{FILES[name]}"' for name in ("executable", "library"))
    build = f'mkdir -p build && cp {own} build && ln -sf "{parts.folder}/plugin.so" build'
    outcome = against("HEAD~", build=build, command="build/fake_parts -b product")
    stops(against, outcome, "plugin.so")

    copy = shutil.copytree(project.kept() / "build", tmp_path / "copy", symlinks=True)
    sides = (f'"{folder}/fake_parts" -b product' for folder in (parts.folder, copy))
    code, out, _ = cli("ab", *sides)
    assert code == 3 and "plugin.so" in out and "library.so" not in out


@pytest.mark.parametrize(("place", "code"), [("src", 3), (".venv/lib/site-packages", 0)])
def test_an_editable_package_but_not_an_installed_one(against, project, place, code):
    if "NVBENCH_LIKE_BENCH_ON_FAKE" not in os.environ:
        pytest.skip("NVBENCH_LIKE_BENCH_ON_FAKE does not name the bindings; scripts/test sets it")
    (project.root / place).mkdir(parents=True)
    files = {"b.py": SCRIPT, f"{place}/work.py": "SIZE = 1000\n", ".gitignore": ".venv\n"}
    project.commit("Python", files=files)
    path = f"{os.environ['NVBENCH_LIKE_BENCH_ON_FAKE']}:{project.root / place}"
    command = f'env "PYTHONPATH={path}" {sys.executable} b.py'
    outcome = against(
        "HEAD", "--threshold", 1000, "--report-only", "*", build="true", command=command
    )
    assert outcome.code == code and (str(Path("src/work.py")) in outcome.out) == bool(code)


@pytest.mark.parametrize(
    ("changed", "code"), [("work/kernel.cu", 3), ("ext.c", 3), ("work/README.md", 0)]
)
def test_an_installed_copy_in_place_of_changed_data(against, project, tmp_path, changed, code):
    if "NVBENCH_LIKE_BENCH_ON_FAKE" not in os.environ:
        pytest.skip("NVBENCH_LIKE_BENCH_ON_FAKE does not name the bindings; scripts/test sets it")
    (project.root / "src/work").mkdir(parents=True)
    module = "import ctypes\nctypes.CDLL(__path__[0] + '/ext.so')\nSIZE = 1000\n"
    project.commit("Python", files={"b.py": SCRIPT, "src/work/__init__.py": module})
    project.commit("Change", files={f"src/{changed}": "new"})
    installed = shutil.copytree(project.root / "src", tmp_path / "site-packages")
    shutil.copy(Path(os.environ["NVBENCH_LIKE_FIXTURES"], "library.so"), installed / "work/ext.so")
    path = f"{os.environ['NVBENCH_LIKE_BENCH_ON_FAKE']}:{installed}"
    command = f'env "PYTHONPATH={path}" {sys.executable} b.py'
    flags = "--threshold", 1000, "--report-only", "*"
    assert against("HEAD~", *flags, build="true", command=command).code == code


def test_a_variable_leads_each_side_to_its_own_files(against, project, monkeypatch):
    monkeypatch.setenv("WORKSPACE", str(project.root))
    script = f'exec "$WORKSPACE/{BENCH}" "$@"\n'
    project.commit("Wrapper", files={"run.sh": script})
    project.commit("Slow down", 200)
    subprocess.run(["sh", "build.sh"], check=True)
    assert against("HEAD~", command="sh run.sh").code == 1


def test_a_merge_in_progress_is_not_blamed_for_what_it_brings(against, project):
    project.git("branch", "topic")
    project.commit("Slow down", 200)
    project.git("checkout", "-q", "topic")
    project.commit("Notes", files={"notes": ""})
    project.git("merge", "-q", "--no-commit", "main")
    assert against("main").code == 0


def test_a_library_that_is_compiled_at_run_time_into_one_cache(against, project, tmp_path):
    script = f"""test -e {tmp_path}/libcost.so || cc -shared -fPIC cost.c -o {tmp_path}/libcost.so
    LD_LIBRARY_PATH={tmp_path} exec "$LINKED_BENCH" "$@"
    """
    project.commit("Compile late", files={"run.sh": script})
    project.commit("Slow down", 200)
    for _ in "fills the cache", "finds it full":
        stops(against, against("HEAD~", build="true", command="sh run.sh"), "libcost.so", "cache")
