"""Follows docs/tutorial.md in one shell, on the fake runtime."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"(?ms)(?:as\s`([^`]+)`:\n\n)?^```(\w+)\n(.*?)^```", PAGE)
TOOL = shlex.quote(str(Path(sys.executable).with_name("nvbench-like")))
GIT_SETTINGS = "[user]\nname = Test\nemail = test@example.com\n"

# For the quick run. Each version of fill.cu is compiled once, against the library of this build.
QUICK_CMAKE = """#!/bin/bash -e
[[ $1 == --build ]] || exec mkdir -p build
built={cache}/$(sha1sum <fill.cu | cut -c-40)
[[ -f $built ]] || {compile} -o "$built"
cp "$built" build/fill
"""
# `native` needs a GPU, and the fake can only precede the shared runtime.
REAL_CMAKE = """#!/bin/bash
[[ $1 == --build ]] && exec {cmake} "$@"
exec {cmake} "${{@/=native/=90}}" -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared \\
  -DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed,{fake}/libfake_cuda.so,-rpath,{fake}
"""


def script():
    lines = ["set -e"]
    for name, language, body in BLOCKS:
        if name:
            lines.append(f"printf %s {shlex.quote(body)} | install -D -m 644 /dev/stdin {name}")
        elif language != "text":
            assert language == "sh", f"the page names no file for {body}"
            for line in body.splitlines():
                code = int(line.endswith("# exits 1"))
                lines.append(f"code=0; eval {shlex.quote(line)} || code=$?")
                lines.append(f"((code == {code})) || {{ echo {shlex.quote(line)} >&2; exit 1; }}")
    return "\n".join(lines)


def shape(text):
    """The words, whatever the figures, the hashes and the line breaks."""
    return " ".join(re.findall(r"\b[^\W\d]{3,}\b", text))


def follow(folder, build_folder, files, programs):
    """What the user sees, with `files` of this tree as the project and `programs` on PATH."""
    source, tools = folder / "source", folder / "bin"
    for name in files:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    tools.mkdir()
    for name, text in programs.items():
        (tools / name).write_text(text)
        (tools / name).chmod(0o755)
    (folder / "gitconfig").write_text(GIT_SETTINGS)
    env = os.environ | {
        "SOURCE": str(source),
        "PATH": f"{tools}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": str(folder / "gitconfig"),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "LD_LIBRARY_PATH": str(build_folder / "tests/fake_cuda/cupti"),
        "TERM": "dumb",
        "NO_COLOR": "1",
    }
    publish = "git init -q && git add -f . && git commit -qm Source"
    subprocess.run(publish, shell=True, cwd=source, env=env, check=True)
    (folder / "steps").write_text(script())
    terminal = ["script", "-qec", "stty cols 80; bash steps", "/dev/null"]
    done = subprocess.run(
        terminal, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def check(seen):
    """Leaves `seen` for `pytest -s`, from which the pages' output is taken."""
    print(seen)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    shown = "".join(re.findall(r"(?ms)^```text\n(.*?)^```", readme + PAGE)).splitlines()
    assert shown and not [line for line in shown if shape(line) not in shape(seen)]


def test_its_commands_give_its_output(build_folder, tmp_path):
    tests = build_folder / "tests"
    headers = ROOT / "nvbench_like/include", ROOT / "nvbench_like/compat", build_folder / "include"
    nvcc = ["nvcc", "-std=c++17", "-cudart=none", "-arch=compute_80", "fill.cu"]
    nvcc += [f"-I{folder}" for folder in headers]
    nvcc += [f"-L{tests}", f"-L{tests}/fake_cuda", f"-Xlinker=-rpath={tests}:{tests}/fake_cuda"]
    nvcc += ["-lnvbench_main_on_fake", "-lnvbench_on_fake", "-lfake_cuda"]
    programs = {
        "cmake": QUICK_CMAKE.format(cache=shlex.quote(str(tmp_path)), compile=shlex.join(nvcc)),
        "python3": "#!/bin/sh\ninstall -D /dev/null .venv/bin/activate\n",
        "pip": "#!/bin/sh\n",
        # Drawing the report is slow, so only its input is checked.
        "nvbench-like": f'#!/bin/sh\n[ $1 = report ] && exec test -s $2\nexec {TOOL} "$@"\n',
    }
    check(follow(tmp_path, build_folder, ["benches/minimal.cu"], programs))


@pytest.mark.nightly
def test_it_works_with_real_builds_and_a_real_install(build_folder, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    files = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    cmake = REAL_CMAKE.format(cmake=shutil.which("cmake"), fake=build_folder / "tests/fake_cuda")
    check(follow(tmp_path, build_folder, files, {"cmake": cmake}))


def test_its_workflow_gives_the_action_its_inputs():
    (workflow,) = (yaml.safe_load(body) for _, language, body in BLOCKS if language == "yaml")
    given = workflow["jobs"]["compare"]["steps"][-1]["with"].keys()
    inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    assert {name for name in inputs if inputs[name].get("required")} <= given <= inputs.keys()
