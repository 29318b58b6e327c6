"""`ab --against`, in real repositories."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from nvbench_like.ab import job
from nvbench_like.ab.touched import order_by_touch
from nvbench_like.kernels.touched import Touch
from projects import BENCH, BUILD, SCRIPT, Project, source
from stand_in_bench import wait_until


def test_judges_the_tree_as_it_stands_against_the_merge_base(against, project, tmp_path):
    base = project.git("rev-parse", "HEAD")
    project.commit("Slow N=1 down on main", 100, 150)
    project.git("checkout", "--quiet", "-b", "topic", base)
    head = project.commit("Speed <b>N=0</b> up", 80)
    (project.root / "cost.c").write_text("stashed")
    project.git("stash", "--quiet")
    (project.root / "cost.c").write_text("staged")
    project.git("add", ".")
    (project.root / "cost.c").write_text(source(80, 120))
    (project.root / "folder").mkdir()
    os.chdir("folder")
    before = project.snapshot()
    reports = {name: tmp_path / name for name in ("markdown", "junit", "html")}

    code, out, err = against("main", *(f"--{name}={path}" for name, path in reports.items()))

    assert code == 1 and against.verdicts == {"N=0": "faster", "N=1": "slower", "N=2": "same"}
    assert project.snapshot() == before
    assert str(project.kept().parents[1]) in err and "nvbench-like clean" in err
    assert "with uncommitted edits" in out and "Warning" not in out
    assert "--chdir" not in out.partition("Threshold")[0]
    assert [side["commit"] for side in against.report["commits"].values()] == [base, head]
    for text in out, reports["markdown"].read_text(), reports["junit"].read_text():
        assert f"{base[:12]} Start" in text and head[:12] in text
    assert "<b>" not in reports["markdown"].read_text()


def test_the_checkout_and_its_build_are_kept_until_cleaned(against, project, cli):
    assert against("HEAD", "--strict").code == 0
    (project.kept() / "build/witness").touch()
    assert against("HEAD", "--threshold", 5).code == 0
    assert (project.kept() / "build/witness").exists()
    assert against("HEAD", build=f"{BUILD} -O3").code == 0
    assert not (project.kept() / "build/witness").exists(), "another build's output was reused"
    project.commit("Slow down", 120)
    assert against("HEAD", "--strict").code == 0, "the kept build did not follow the commit"
    assert against("HEAD~").code == 1
    checkout = project.kept()
    assert str(checkout) in cli("clean").out
    assert not checkout.parents[1].exists() and project.worktrees() == 0


def test_a_fresh_clone_in_the_same_place_gets_a_fresh_checkout(against, project, tmp_path):
    against("HEAD")
    os.chdir(Project(project.root.rename(tmp_path / "moved")).clone(project.root).root)
    project.commit("Slow down", 120)
    assert against("HEAD").code == 0 and project.worktrees() == 2


def test_a_hooks_variables_do_not_lead_into_the_users_index(against, project, monkeypatch):
    project.commit("Slow down", 120)
    before = project.snapshot()
    monkeypatch.setenv("GIT_INDEX_FILE", str(project.root / ".git/index"))
    assert against("HEAD").code == 0 and against("HEAD~").code == 1
    assert project.snapshot() == before


def test_submodules_come_from_the_users_copy_and_a_dirty_one_is_named(against, project):
    shutil.rmtree(project.with_submodule().root)
    assert against("HEAD", "--strict").code == 0
    Project(project.root / "third party").commit("Slow", files={"cost.h": "#define COST 120\n"})
    project.commit("Update", files={"notes": ""})
    before = project.snapshot()
    code, out, _ = against("HEAD~")
    assert (code, against.verdicts["N=0"]) == (1, "slower") and "dirty" not in out
    assert project.snapshot() == before
    (project.root / "third party/cost.h").write_text("#define COST 60\n")
    code, out, _ = against("HEAD")
    assert against.report["states"][0]["change"] == pytest.approx(-0.5)
    assert "The submodule third party is dirty" in out
    assert against("HEAD~2").code == 0 and not (project.kept() / "third party").exists()


def test_a_trailer_accepts_its_amount_and_ends_with_the_change(against, project):
    slow = project.commit("Check bounds\n\nAccept-Slowdown: copy:N=0<=10% safety first", 108)
    code, out, _ = against("HEAD~", "--strict")
    assert code == 0 and f"accepted up to 10%: safety first (commit {slow[:10]})" in out
    project.commit("Check more", 116)
    assert against("HEAD~2").code == 1 and against("HEAD~").code == 1
    project.commit("A\n\nAccept-Slowdown: copy 90%", 130)
    code, out, _ = against("HEAD~")
    assert code == 1 and "accepts nothing" in out


def test_a_renamed_benchmark_is_followed_through_every_round(against, project):
    project.commit("Rename", 100, 103, name="memcopy")
    code, _, err = against("HEAD~")
    assert code == 2 and "--rename copy=memcopy" in err
    assert against("HEAD~", "--rename", "copy=memcopy").code == 1
    assert against.verdicts == {"N=0": "same", "N=1": "slower", "N=2": "same"}


def test_a_failed_build_shows_its_last_lines(against, project):
    broken = project.commit("Break", "oops")
    code, _, err = against("HEAD~")
    assert code == 2 and "the build of the working tree failed" in err and "oops" in err
    project.commit("Mend")
    code, _, err = against("HEAD~", build=f"seq 1000 1100; {BUILD}")
    assert code == 2 and f"baseline {broken[:10]} failed" in err and "oops" in err
    assert "  1100\n" in err and "  1001\n" not in err


def test_an_executable_from_another_commit_is_not_measured(against, project):
    against("HEAD")
    project.commit("Build nothing", files={"build.sh": ""})
    code, _, err = against("HEAD")
    assert code == 2 and "has build/bench" in err


def test_several_commands_and_patterns_get_one_build_and_one_verdict(against, project):
    copies = "for name in a.base b.base; do cp build/bench build/$name; done\n"
    project.commit("More", files={"build.sh": SCRIPT + copies})
    (project.root / "build.sh").write_text(SCRIPT + copies.replace(" b.base", ""))
    assert against("HEAD", command=["build/*.base", BENCH]).code == 1
    found = {(row["file"], row["verdict"]) for row in against.report["states"]}
    assert found == {("a.base", "same"), ("b.base", "missing"), ("bench", "same")}
    assert (project.kept() / "build/log").read_text() == "built\n"


def test_bad_refs_shallow_clones_and_plain_folders_are_refused(against, project, tmp_path):
    def refusal(ref):
        code, _, err = against(ref, build="touch ran")
        assert code == 2 and not Path("ran").exists() and not (tmp_path / "cache").exists()
        return err

    assert "no commit 'mian'" in refusal("mian")
    project.git("branch", "old")
    project.commit("More")
    os.chdir(project.clone(tmp_path / "shallow", "--depth=1", "--no-single-branch").root)
    assert "try origin/old" in refusal("old")
    assert "git fetch --unshallow" in refusal("origin/old")
    assert "git fetch --unshallow" in refusal("HEAD~")
    os.chdir(tmp_path)
    assert "needs a git repository" in refusal("main")


@pytest.mark.parametrize(
    "words",
    [["a"], ["a", "b", "--build=c"], ["--against=x", "a"], ["--against=x", "--build=c"]],
)
def test_the_two_forms_do_not_mix(cli, words):
    code, _, err = cli("ab", *words)
    assert code == 2 and "--against" in err


def test_ctrl_c_leaves_no_half_built_checkout(cli, project, tmp_path):
    project.commit("Second")
    before, started = project.snapshot(), tmp_path / "started"
    build = f"{BUILD}; echo $$ > {started}; exec sleep 600"
    command = [
        sys.executable,
        "-m",
        "nvbench_like",
        "ab",
        "--against=HEAD",
        "--build",
        build,
        BENCH,
    ]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        builder = wait_until(lambda: started.exists() and started.read_text().strip())
        second = cli("bisect", "HEAD~", "HEAD", "--build", BUILD, BENCH)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith("interrupted\n") and process.returncode == 130
    assert second.code == 2 and "another nvbench-like" in second.err
    assert not Path("/proc", builder).exists()
    assert project.snapshot() == before and project.worktrees() == 0


@pytest.mark.nightly
def test_nested_submodules_come_from_their_origins_where_the_user_has_no_copy(
    project, cli, tmp_path
):
    project.git("config", "--global", "protocol.file.allow", "always")
    inner = project.with_submodule()
    deep = Project.start(tmp_path / "deep", {"cost.h": "#define COST 100\n"})
    inner.git("submodule", "--quiet", "add", "../deep")
    for cost in 100, 120:
        deep.commit("Set", files={"cost.h": f"#define COST {cost}\n"})
        inner.git("submodule", "--quiet", "update", "--remote")
        inner.commit("Nest", files={"cost.h": '#include "deep/cost.h"\n'})
        project.git("submodule", "--quiet", "update", "--remote")
        slow = project.commit("Update", files={"notes": ""})
    for flags in [], ["--recurse-submodules"]:
        clone = project.clone(tmp_path / f"clone{len(flags)}", *flags)
        os.chdir(clone.root)
        if flags:
            shutil.rmtree(deep.root)
        before = clone.snapshot()
        assert slow in cli("bisect", "HEAD~3", "HEAD", "--build", BUILD, BENCH).out
        assert clone.snapshot() == before


def test_a_branch_is_not_compared_with_its_own_commit(against, project, tmp_path):
    os.utime(project.root / "cost.c", (1, 1))
    code, _, err = against("main")
    assert code == 2 and "nothing to compare" in err and "HEAD^" in err
    assert not (tmp_path / "cache").exists()
    (project.root / "helper.py").touch()
    assert against("main").code == 2 and against("HEAD").code == 0


@pytest.mark.parametrize("is_downgrade", [False, True])
def test_a_submodule_that_lags_its_commit_is_refused(against, project, is_downgrade):
    project.with_submodule()
    inner = Project(project.root / "third party")
    commits = [inner.git("rev-parse", "HEAD"), inner.commit("Other", files={"notes": ""})]
    before, after = commits[::-1] if is_downgrade else commits
    for commit in before, after:
        inner.git("checkout", "--quiet", commit)
        project.commit("Move", files={"notes": commit})
    inner.git("checkout", "--quiet", before)
    code, _, err = against("HEAD~")
    assert code == 2 and "git submodule update" in " ".join(err.split())
    project.git("add", "third party")
    assert against("HEAD~").code == 0


@pytest.mark.parametrize(
    ("changed", "library", "is_touched"),
    [
        ("kernel.cu", "libother.so", True),
        ("other.cuh", "libnvrtc.so.12", True),
        ("other.cuh", "libother.so", False),
        ("README", "libnvrtc.so.12", False),
    ],
)
def test_an_equal_executable_is_touched_by_what_it_may_read(
    against, project, tmp_path, monkeypatch, changed, library, is_touched
):
    """The executable is equal on both sides, and its library holds the path `src/kernel.cu`."""
    if "NVBENCH_LIKE_FIXTURES" not in os.environ:
        pytest.skip("NVBENCH_LIKE_FIXTURES does not name the folder of the target `fixtures`")
    (tmp_path / "path.c").write_text('const char* path = "src/kernel.cu";')
    subprocess.run(["cc", "-shared", "-fPIC", "path.c", "-o", library], cwd=tmp_path, check=True)
    project.commit("Change", files={changed: "new"})
    seen = []

    def order(*arguments):
        seen.append(order_by_touch(*arguments))
        raise TimeoutError

    monkeypatch.setattr(job, "order_by_touch", order)
    monkeypatch.setattr(job, "LOOKS", [10**9])
    build = f'cp "$NVBENCH_LIKE_FIXTURES/fake_gated" bench && cp {tmp_path}/{library} .'
    against("HEAD~", "--budget=100", build=build, command=f"env LD_PRELOAD=./{library} ./bench")
    assert seen == [{} if is_touched else {"": Touch()}]


def test_a_local_main_that_lags_does_not_lend_the_branch_its_gain(against, project, tmp_path):
    clone = project.clone(tmp_path / "clone")
    project.commit("Gain", 50)
    clone.git("fetch", "--quiet")
    clone.git("checkout", "--quiet", "-b", "topic", "origin/main")
    clone.commit("Slow", 90)
    os.chdir(clone.root)
    assert against("main").code == 1


def test_a_log_in_the_tree_is_no_edit_to_judge(against, project):
    (project.root / "ab.log").write_text("building")
    assert against("main").code == 2


def test_an_untracked_clone_is_among_the_candidates_sources(against, project):
    optional = '#if __has_include("dep/k.h")\n#include "dep/k.h"\n#else\n#define K 100\n#endif'
    project.commit("Use it if it is there", "K", include=optional)
    Project.start(project.root / "dep", {"k.h": "#define K 150\n"})
    assert against("HEAD").code == 1
