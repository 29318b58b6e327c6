"""Runs the comparing step of action.yml as a runner would, on clones as actions/checkout makes."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from nvbench_like.cli import github_action
from projects import BENCH, BUILD, SCRIPT, Project, source

ROOT = Path(__file__).resolve().parents[3]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.20)
project(user NONE)
add_custom_target(bench ALL COMMAND sh build.sh WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
"""


class Job(NamedTuple):
    code: int
    summary: str
    outputs: dict
    log: str

    def report(self, name="ab.json"):
        return Path(self.outputs["reports"], name).read_text()

    @property
    def verdicts(self):
        return [s["verdict"] for s in sorted(json.loads(self.report())["states"], key=str)]


@pytest.fixture
def action(tmp_path, monkeypatch, capfd):
    """Without `in_bash` the step's script is called directly, which saves seconds of imports."""
    python = tmp_path / "temp/nvbench-like/bin/python"  # What the installing step leaves.
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    (step,) = (step for step in ACTION["runs"]["steps"] if step.get("id") == "compare")

    def run(workspace, event_name="workflow_dispatch", event=None, in_bash=False, **given):
        inputs = {name: entry.get("default") for name, entry in ACTION["inputs"].items()}
        inputs |= {"benchmarks": BENCH, "build": BUILD}
        inputs |= {name.replace("_", "-"): value for name, value in given.items()}
        environment = {
            variable: inputs[re.fullmatch(r"\$\{\{ inputs\.(\S+) \}\}", expression)[1]]
            for variable, expression in step["env"].items()
        }
        files = {"STEP_SUMMARY": "", "OUTPUT": "", "EVENT_PATH": json.dumps(event or {})}
        for name, text in files.items():
            (tmp_path / name).write_text(text)
            environment[f"GITHUB_{name}"] = tmp_path / name
        environment |= {"RUNNER_TEMP": tmp_path / "temp", "GITHUB_ACTION_PATH": ROOT}
        environment |= {"GITHUB_EVENT_NAME": event_name}
        environment |= {"GITHUB_SHA": workspace.git("rev-parse", "HEAD")}
        before = workspace.snapshot()
        for variable, value in environment.items():
            monkeypatch.setenv(variable, str(value))
        monkeypatch.chdir(workspace.root)
        if in_bash:
            code = subprocess.call(["bash", "-e", "-c", step["run"]])
        else:
            code = github_action.main()
        assert workspace.worktrees() == 0 and workspace.snapshot() == before
        outputs = dict(
            line.split("=", 1) for line in (tmp_path / "OUTPUT").read_text().splitlines()
        )
        return Job(
            code, (tmp_path / "STEP_SUMMARY").read_text(), outputs, "".join(capfd.readouterr())
        )

    return run


def checkout(origin, ref):
    workspace = Project(origin.root.with_name("workspace"))
    shutil.rmtree(workspace.root, ignore_errors=True)
    origin.git("init", "--quiet", str(workspace.root))
    workspace.git("remote", "add", "origin", origin.root.as_uri())
    workspace.git("fetch", "--quiet", "--depth=1", "origin", f"+{ref}:refs/remotes/job")
    workspace.git("checkout", "--quiet", "refs/remotes/job")
    return workspace


@pytest.fixture
def request_event(project):
    """The request slows N=0 by 8%, as its first commit accepts. Meanwhile main doubled N=1."""
    headers = '#include "a.h"\n#include "b.h"'
    project.commit("Split", "A", "B", include=headers)
    old = "Add\n\nAccept-Slowdown: *<=500% an earlier change"
    base = project.commit(old, files={"a.h": "#define A 100\n", "b.h": "#define B 100\n"})
    project.git("checkout", "--quiet", "-b", "topic")
    project.commit(
        "Check\n\nAccept-Slowdown: copy:N=0<=10% safety", files={"a.h": "#define A 108\n"}
    )
    head = project.commit("Document", files={"notes": ""})
    project.git("checkout", "--quiet", "main")
    project.commit("Somebody else's", files={"b.h": "#define B 200\n"})
    project.git("checkout", "--quiet", "--detach")
    project.git("merge", "--quiet", "--no-ff", "--message", f"Merge {head} into {base}", head)
    project.git("update-ref", "refs/pull/1/merge", "HEAD")
    return {"pull_request": {"base": {"sha": base}, "head": {"sha": head}}}


def test_a_request_is_judged_by_its_own_changes_and_trailers(action, project, request_event):
    job = action(checkout(project, "refs/pull/1/merge"), "pull_request", request_event, True)
    assert (job.code, job.outputs["result"]) == (0, "pass"), job.log
    assert job.verdicts == ["slower", "same", "same"]
    assert "accepted up to 10%: safety" in job.summary and "500%" not in job.summary
    assert job.report("ab.md") in job.summary and "<html" in job.report("ab.html")
    commits = [side["commit"] for side in json.loads(job.report())["commits"].values()]
    assert commits == project.git("rev-parse", "main", "refs/pull/1/merge").split()


def test_a_branch_as_the_base_stands_for_the_fork_point(action, project, request_event):
    job = action(checkout(project, "topic"), "push", base="origin/main")
    assert job.verdicts == ["slower", "same", "same"], job.log
    project.git("tag", "v1", "main")
    assert "faster" in action(checkout(project, "topic"), "push", base="v1").verdicts


def test_a_commit_is_never_its_own_base(action, project, request_event):
    workspace, before = checkout(project, "main"), project.git("rev-parse", "main~")
    assert action(workspace, "push", {"before": before}, base="main").code == 1
    for event in ("workflow_dispatch", {}), ("pull_request", request_event):
        job = action(workspace, *event, base="main")
        assert job.code == 2 and "nothing to compare" in job.summary


def test_a_head_without_the_requests_change_is_refused(action, project, request_event):
    request, workspace = request_event["pull_request"], checkout(project, "main")
    request["base"]["ref"] = "main"
    run = {"workflow_run": {"event": "pull_request", "head_sha": request["head"]["sha"]}}
    for job in (
        action(workspace, "pull_request", request_event),
        action(workspace, "", run, base="HEAD^"),
    ):
        assert job.code == 2 and "lacks the change" in job.summary


@pytest.mark.parametrize("push", ["amended", "rebased", "new"])
def test_a_new_or_rewritten_branch_is_judged_by_its_own_changes(
    action, project, request_event, push
):
    before = request_event["pull_request"]["head"]["sha"]
    project.git("checkout", "--quiet", "topic")
    if push == "amended":
        before = project.commit("Slow", files={"b.h": "#define B 130\n"})
        project.git("commit", "--quiet", "--amend", "--message", "Reworded")
    elif push == "rebased":
        project.git("rebase", "--quiet", "main")
    event = {"before": "0" * 40, "created": True} if push == "new" else {"before": before}
    event |= {"forced": push != "new", "repository": {"default_branch": "main"}}
    project.git("tag", "kept", before)
    job = action(checkout(project, "topic"), "push", event)
    right = ["same", "slower", "same"] if push == "amended" else ["slower", "same", "same"]
    assert job.verdicts == right, job.log


def test_pull_request_target_needs_the_requests_head(action, project, request_event):
    workspace, request = checkout(project, "main"), request_event["pull_request"]
    job = action(workspace, "pull_request_target", request_event)
    assert job.code == 2 and "lacks the change" in job.summary
    request["base"]["sha"] = project.git("rev-parse", "main")
    job = action(workspace, "pull_request_target", request_event, head=request["head"]["sha"])
    assert job.verdicts == ["slower", "same", "same"], "it was not set against where it forked"


def test_a_merge_group_fails_for_a_slowdown_in_a_submodule(action, project, tmp_path):
    """Only the workspace's copy knows a way to the submodule's origin, as with a token."""
    inner, base = project.with_submodule(), project.git("rev-parse", "HEAD")
    inner.commit("Slow", files={"cost.h": "#define COST 120\n"})
    project.git("submodule", "--quiet", "update", "--remote")
    script = (project.root / "build.sh").read_text() + "cp build/bench build/new\n"
    project.commit("Update", files={"build.sh": script})
    workspace = checkout(project, "main")
    workspace.git("submodule", "--quiet", "update", "--init", "--depth=1")
    hidden = inner.root.rename(tmp_path / "hidden")
    rewrite = f"url.{hidden.as_uri()}.insteadOf", inner.root.as_uri()
    Project(workspace.root / "third party").git("config", *rewrite)
    if os.geteuid() == 0:  # As in a container.
        subprocess.run(["chown", "-R", "1234", workspace.root], check=True)
    lines = "# A comment\r\nenv A=1 build/bench \\\r\n  -b copy\r\n\r\n"
    lines += "env -u A B='1 #' build/new # its comment\r\n"
    job = action(workspace, "merge_group", {"merge_group": {"base_sha": base}}, benchmarks=lines)
    assert (job.code, job.outputs["result"]) == (1, "fail"), job.log
    assert sorted(job.verdicts) == ["new"] * 3 + ["same", "same", "slower"]
    assert job.summary.count("Failed") == 1 and "env A=1 build/bench -b copy" in job.summary


def test_a_push_with_the_default_build_and_a_threshold(action, project):
    before = project.commit("Use CMake", files={"CMakeLists.txt": CMAKE_LISTS})
    project.commit("Slow", 120)
    build = ACTION["inputs"]["build"]["default"]
    job = action(checkout(project, "main"), "push", {"before": before}, build=build, threshold="50")
    assert job.code == 0 and before[:12] in job.summary, job.log


def test_base_and_head_are_obeyed_and_inputs_stay_text(action, project, tmp_path):
    project.commit("Slow", 120)
    text = f"$(touch {tmp_path}/ran);`touch {tmp_path}/ran`<b>"
    lines = {"build": f'{BUILD}\necho "{text}"', "benchmarks": f'{BENCH} --label "note={text}"'}
    job = action(project, base="HEAD", head="HEAD~", ab_options="--strict", **lines)
    assert job.code == 0 and job.verdicts[0] == "faster", job.log
    assert f"\n| {text}\n" in job.log and not (tmp_path / "ran").exists()
    assert "<b>" not in job.summary


def test_a_renamed_executable_is_missing(action, project):
    project.commit("Rename", files={"build.sh": SCRIPT.replace("build/bench", "build/renamed")})
    job = action(project, base="HEAD~", benchmarks="build/renamed")
    assert (job.code, job.outputs["result"]) == (1, "fail")
    assert set(job.verdicts) == {"missing", "new"}


def test_the_result_agrees_with_the_heading_and_no_credential_shows(action, project, linked_bench):
    project.commit("Slow", 200)
    command = f"env HF_TOKEN=hf_planted LD_LIBRARY_PATH={linked_bench.parent} {BENCH}"
    build = f"{BUILD}\nenv API_KEY=hf_planted printenv API_KEY\necho ::error::x"
    job = action(project, base="HEAD~", benchmarks=command, build=build)
    assert (job.code, job.outputs["result"]) == (3, "undecided") and "Undecided" in job.summary
    files = [file.read_text() for file in Path(job.outputs["reports"]).iterdir()]
    assert len(files) == 3 and "hf_planted" not in "".join([job.log, job.summary, *files])
    assert not re.search(r"(?m)^\s*::", job.log)


def test_kernels_alone_need_no_benchmark_and_no_gpu(action, project):
    kernel = "__global__ void scale(int* x) {{ *x *= {}; }}\n"
    project.commit("Kernel", files={"k.cu": kernel.format(2)})
    project.commit("Triple", files={"k.cu": kernel.format(3)})
    build = "nvcc -cubin -arch=sm_80 k.cu -o k.cubin"
    job = action(project, base="HEAD~", benchmarks="", kernels="*.cubin", build=build)
    assert (job.code, job.outputs["result"]) == (0, "pass"), job.log
    assert "scale" in job.summary and "changed" in job.report("kernels.json")


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"base": "0" * 40}, "this event gives no base commit"),
        ({"base": "--absent"}, "the base '--absent' is not in the clone or at origin"),
        ({"benchmarks": "\n"}, "the input 'benchmarks' is empty"),
        ({"build": "test ! -e notes"}, "the build of the head failed"),
        ({"build": "cmake . && make"}, "needs a shell"),
        ({"build": "true"}, "has build/bench"),
        ({"budget": "soon"}, "--budget=soon"),
    ],
)
def test_what_goes_wrong_is_in_the_summary(action, project, inputs, message):
    project.commit("Document", files={"notes": ""})
    job = action(project, **{"base": "HEAD~"} | inputs)
    assert (job.code, job.outputs["result"]) == (2, "error")
    assert message in job.summary


def test_no_expression_is_pasted_into_a_script():
    scripts = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
    assert scripts
    assert not [script for script in scripts if "${{" in script]


def test_an_earlier_steps_edit_of_the_workspace_is_judged(action, project):
    project.commit("Document", files={"notes": ""})
    (project.root / "cost.c").write_text(source(130))
    job = action(project, base="HEAD~")
    assert job.code == 1 and "uncommitted edits" in job.summary, job.log
    assert action(project, base="HEAD~", head="HEAD~").code == 0


def test_the_events_stale_base_stands_for_what_the_request_is_merged_into(
    action, project, request_event
):
    stale = request_event["pull_request"]["base"]["sha"]
    job = action(checkout(project, "refs/pull/1/merge"), "pull_request", request_event, base=stale)
    assert (job.code, job.verdicts) == (0, ["slower", "same", "same"]), job.log


def test_a_head_that_has_merged_its_target_is_judged_against_that(action, project, request_event):
    project.git("update-ref", "refs/heads/topic", "refs/pull/1/merge")
    request_event["pull_request"]["base"]["ref"] = "main"
    request_event["pull_request"]["head"]["sha"] = project.git("rev-parse", "topic")
    job = action(checkout(project, "topic"), "pull_request", request_event)
    assert (job.code, job.verdicts) == (0, ["slower", "same", "same"]), job.log
