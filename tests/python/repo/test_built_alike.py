"""The two builds of `ab --against` and `bisect` differ by their sources, and by nothing else."""

import os
import shutil
import stat
import subprocess
import sys

import pytest

from nvbench_like.errors import InputError
from nvbench_like.repo.build import Build
from nvbench_like.repo.git import Repository
from nvbench_like.repo.trees import built_against
from projects import BENCH, BUILD, Project, source

CMAKE = "cmake -B build && cmake --build build"
LISTS = """cmake_minimum_required(VERSION 3.18)
set(CMAKE_C_COMPILER_WORKS ON)
set(CMAKE_C_ABI_COMPILED ON)
project(cost C)
set(WORK {work} CACHE STRING "")
add_library(cost SHARED cost.c other.c)
set_source_files_properties(cost.c PROPERTIES COMPILE_DEFINITIONS WORK=${{WORK}})
add_custom_target(copy ALL cp $ENV{{LINKED_BENCH}} bench)
"""
OPTIMISED = "#ifdef __OPTIMIZE__\n#define SPEED 6\n#else\n#define SPEED 1\n#endif"


@pytest.fixture
def cmake_project(project):
    files = {"CMakeLists.txt": LISTS.format(work=100), "other.c": "int other;\n"}
    project.commit("CMake", files=files | {"cost.c": source("WORK / SPEED", include=OPTIMISED)})
    return project


@pytest.mark.parametrize("ignored", ["build/\n", ""])
def test_the_users_release_build_is_neither_used_nor_touched(against, cmake_project, ignored):
    cmake_project.commit("Ignore", files={".gitignore": ignored})
    subprocess.run(["cmake", "-Bbuild", "-DCMAKE_BUILD_TYPE=Release"], check=True)
    (cmake_project.root / "cost.c").write_text(source("2 * WORK / SPEED", include=OPTIMISED))
    assert against("main", build=CMAKE).code == 1
    assert against.report["states"][0]["change"] == pytest.approx(1)
    assert not (cmake_project.root / BENCH).exists()


def test_no_cache_remembers_another_commit_and_objects_are_kept(against, cmake_project, cli):
    project, good = cmake_project, cmake_project.git("rev-parse", "HEAD")
    assert against("HEAD", build=CMAKE).code == 0
    objects = [
        project.kept(side) / "build/CMakeFiles/cost.dir/other.c.o" for side in ("base", "next")
    ]
    times = [each.stat().st_mtime_ns for each in objects]
    project.commit("Notes", files={"README": "1"})
    assert against("HEAD", build=f"{CMAKE} --target all").code == 0
    assert [each.stat().st_mtime_ns for each in objects] == times
    slow = project.commit("Double", files={"CMakeLists.txt": LISTS.format(work=200)})
    assert against("HEAD~", build=CMAKE).code == 1
    project.commit("Notes", files={"README": "2"})
    assert against("HEAD~", build=CMAKE).code == 0
    code, out, _ = cli("bisect", good, "HEAD", "--build", CMAKE, BENCH)
    assert code == 0 and f"First slow commit: {slow}" in out


def test_a_command_that_configures_only_once_gets_a_new_folder(against, cmake_project):
    build = "test -d build || cmake -B build; make -C build"
    assert against("HEAD", build=build).code == 0
    cmake_project.commit("Double", files={"CMakeLists.txt": LISTS.format(work=200)})
    assert against("HEAD~", build=build).code == 1


@pytest.mark.parametrize("change", ["an archive with old dates", "a header that hides another"])
def test_kept_objects_follow_what_make_misses(against, cmake_project, tmp_path, change):
    for speed in 1, 2:
        (tmp_path / "speed.h").write_text(f"#define SPEED {speed}\n")
        subprocess.run(f"tar cf {speed}.tar --mtime=@0 speed.h".split(), cwd=tmp_path, check=True)

    def lists(speed):
        unpack = f'"{tmp_path}/{speed}.tar" WORKING_DIRECTORY ${{CMAKE_BINARY_DIR}}'
        more = "target_include_directories(cost PRIVATE . ${CMAKE_BINARY_DIR})\n"
        stamp = f"${{CMAKE_BINARY_DIR}}/{speed}"
        once = f"if(NOT EXISTS {stamp})\nfile(TOUCH {stamp})"
        text = f"{more}{once}\nexecute_process(COMMAND tar xf {unpack})\nendif()\n"
        return {"CMakeLists.txt": LISTS.format(work=100) + text}

    cost = source("WORK / SPEED", include="#include <speed.h>")
    cmake_project.commit("Dependency", files=lists(2) | {"cost.c": cost})
    assert against("HEAD", build=CMAKE).code == 0
    files = lists(1) if "archive" in change else {"speed.h": "#define SPEED 1\n"}
    cmake_project.commit("Slow down", files=files)
    assert against("HEAD~", build=CMAKE).code == 1


def test_a_build_of_the_users_own_tree_is_refused(against, cmake_project, monkeypatch, cli):
    root = cmake_project.root
    monkeypatch.setenv("WORKSPACE", str(root))
    files = {"b": f'cmake -S "{root}" -B build && make -C build', "b.sh": f'cc -c "{root}/cost.c"'}
    cmake_project.commit("Scripts", files=files | {"Makefile": f"ROOT = {root}\nall:\n"})
    builds = f'cmake -S "{root}" -B build', 'cc "$WORKSPACE/cost.c"', "sh b", "sh b.sh", "make"
    for build in builds:
        code, _, err = against("HEAD", build=build)
        assert code == 2 and "both sides would" in err, build
    assert cli("bisect", "HEAD~", "HEAD", "--build", f'make -C "{root}"', BENCH).code == 2
    assert against("HEAD", build=f'X="{root}/build/x" Y="$PWD"; {CMAKE}').code == 0


def test_an_ignored_header_is_on_neither_side_and_an_untracked_one_is_a_source(against, project):
    local = '#if __has_include("local.h")\n#include "local.h"\n#else\n#define SPEED 1\n#endif'
    files = {".gitignore": "build/\nlocal.h\n", "cost.c": source("100 / SPEED", include=local)}
    project.commit("Local", files=files)
    (project.root / "local.h").write_text("#define SPEED 6\n")
    (project.root / "work.h").write_text("#define WORK 200\n")
    (project.root / "cost.c").write_text(
        source("WORK / SPEED", include=f'{local}\n#include "work.h"')
    )
    assert against("HEAD").code == 1
    assert against.report["states"][0]["change"] == pytest.approx(1)


def build_both(project, command="true"):
    build = Build.in_shell(command, lambda _: None)
    return built_against(Repository.around(project.root), "HEAD", build)


def test_the_candidate_follows_each_edit_and_only_changed_files_are_newer(project):
    def candidate():
        with build_both(project, "mkdir -p out; touch out/made out/CMakeCache.txt log") as trees:
            files = (path for path in trees.roots[1].rglob("*") if path.is_file())
            return {
                str(p.relative_to(trees.roots[1])): (p.read_bytes(), p.stat().st_mtime_ns)
                for p in files
            }

    project.commit("More", files={"gone": "1", "hidden": "1"})
    project.git("update-index", "--assume-unchanged", "hidden")
    (project.root / "gone").unlink()
    (project.root / "out").mkdir()
    written = {"cost.c": "edit", "hidden": "2", "new.h": "1", "old.o": "\x7fELF", "out/stale": "1"}
    for name, text in (written | {"log": "the user's"}).items():
        (project.root / name).write_text(text)
    first = candidate()
    assert not {"gone", "old.o", "out/stale"} & first.keys() and first["log"][0] == b""
    assert [first[name][0] for name in ("cost.c", "hidden", "new.h")] == [b"edit", b"2", b"1"]

    (project.root / "new.h").unlink()
    project.git("checkout", "--quiet", "gone")
    (project.root / "hidden").write_text("3")
    os.utime(project.root / "hidden", (0, 0))
    second = candidate()
    assert "new.h" not in second and "gone" in second
    assert second["hidden"][0] == b"3" and second["hidden"][1] > first["hidden"][1]
    assert all(second[name] == first[name] for name in ("cost.c", "build.sh"))


def test_other_compiler_variables_discard_both_builds(project, monkeypatch):
    command = "test -e flags || echo $CFLAGS > flags"
    for flags in "-O0", "-O3":
        monkeypatch.setenv("CFLAGS", flags)
        with build_both(project, command) as trees:
            assert [(root / "flags").read_text() for root in trees.roots] == [f"{flags}\n"] * 2


@pytest.mark.parametrize("change", ["variable", "header"])
def test_no_side_keeps_what_make_built_in_another_way(
    against, project, tmp_path, monkeypatch, change
):
    header = tmp_path / "outside.h"
    header.write_text("#define WORK 100\n")
    rule = "build/bench: cost.c\n\tsed -i s/FACTOR/$(FACTOR)/ cost.c; sh build.sh; touch $@\n"
    files = {"Makefile": rule, "cost.c": source("WORK * FACTOR", include=f'#include "{header}"')}
    project.commit("Make", files=files)
    monkeypatch.setenv("FACTOR", "1")
    assert against("HEAD", build="make").code == 0
    if change == "variable":
        monkeypatch.setenv("FACTOR", "2")
    else:
        header.write_text("#define WORK 200\n")
    (project.root / "cost.c").write_text(files["cost.c"] + "// A comment.\n")
    assert against("HEAD", "--strict", build="make").code == 0
    assert against.report["states"][0]["metrics"][0]["baseline"] == pytest.approx(200e-6)


def test_cmake_configures_both_sides_in_todays_environment(against, cmake_project, monkeypatch):
    cmake_project.commit("Read", files={"CMakeLists.txt": LISTS.format(work="$ENV{WORK}")})
    for work in "100", "200":
        monkeypatch.setenv("WORK", work)
        (cmake_project.root / "notes").write_text(work)
        assert against("HEAD", "--strict", build=CMAKE).code == 0


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_variable_that_leads_to_the_users_sources_leads_to_each_sides(
    project, tmp_path, monkeypatch, is_linked
):
    home = tmp_path / "link" if is_linked else project.root
    (tmp_path / "link").symlink_to(project.root)
    monkeypatch.setenv("PWD", str(home))
    monkeypatch.setenv("OURS", f"{home}:-I{home}/cost.c:{home}/build:/other{home}")
    script = "import os; print(os.environ['PWD'], os.environ['OURS'], file=open('seen', 'w'))"
    build = Build([[sys.executable, "-c", script]], lambda _: None)
    with built_against(Repository.around(project.root), "HEAD", build) as trees:
        for root in trees.roots:
            expected = f"{root} {root}:-I{root}/cost.c:{home}/build:/other{home}\n"
            assert (root / "seen").read_text() == expected


def test_jobs_on_the_same_sources_share_one_build(project):
    command = "echo built >> log"
    with build_both(project, command), build_both(project, command) as second:
        assert [(root / "log").read_text() for root in second.roots] == ["built\n"] * 2
        (project.root / "cost.c").write_text("another edit")
        with pytest.raises(InputError, match="another nvbench-like"), build_both(project, command):
            pass


def test_a_worktree_of_the_users_with_our_entrys_name_is_left_alone(against, project, tmp_path):
    against("HEAD")
    os.chdir(Project(project.root.rename(tmp_path / "origin")).clone(project.root).root)
    feature = Project(tmp_path / "feature" / project.root.name)
    project.git("worktree", "add", "--quiet", str(feature.root), "-b", "feature")
    (feature.root / "staged").write_text("work")
    feature.git("add", "staged")
    project.commit("Slow down", 120)
    assert against("HEAD").code == 0
    assert feature.git("status", "--short", "--branch") == "## feature\nA  staged"


def test_the_cache_is_private_and_clean_removes_orphans(against, project, cli, tmp_path):
    for is_inside in True, False:
        against("HEAD")
        cache = project.kept().parents[2]
        assert stat.S_IMODE(cache.stat().st_mode) == 0o700
        project.root = project.root.rename(tmp_path / f"moved {is_inside}")
        os.chdir(project.root if is_inside else tmp_path)
        assert cli("clean").out.count("removed") == 2 and not list(cache.glob("*/base"))
        assert project.worktrees() == 0 or not is_inside
        os.chdir(project.root)


def test_new_sparse_patterns_reach_the_checkouts(against, project):
    for name in "a", "b":
        (project.root / name).mkdir()
    project.commit("Two folders", files={"a/x": "", "b/x": ""})
    for name in "a", "b":
        project.git("sparse-checkout", "set", name)
        assert against("HEAD").code == 0 and (project.kept() / name / "x").exists()


def test_no_hook_runs_even_in_a_submodule(against, project, tmp_path):
    project.with_submodule()
    (hook := tmp_path / "post-checkout").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    hook.chmod(0o755)
    project.git("config", "--global", "core.hooksPath", str(tmp_path))
    assert against("HEAD").code == 0 and not (tmp_path / "ran").exists()


def test_a_repository_whose_path_is_not_utf8(against, project, tmp_path):
    project.root = shutil.move(project.root, tmp_path / os.fsdecode(b"caf\xe9"))
    os.chdir(project.root)
    (project.root / "cost.c").write_text(source(120))
    assert against("HEAD").code == 1


def test_a_failed_build_shows_no_credential(against, project):
    code, _, err = against("HEAD", build=f"HF_TOKEN=hf_planted; echo $HF_TOKEN; {BUILD}; false")
    assert code == 2 and "hf_planted" not in err and "HF_TOKEN=***" in err


@pytest.mark.parametrize(("works", "code"), [((100, 200), 2), ((100, 100), 0)])
def test_shards_merge_only_if_their_untracked_sources_agree(
    against, project, cli, tmp_path, works, code
):
    local = '#if __has_include("work.h")\n#include "work.h"\n#else\n#define WORK 100\n#endif'
    project.commit("Local", files={"cost.c": source("WORK", include=local)})
    for index, work in enumerate(works, 1):
        (project.root / "work.h").write_text(f"#define WORK {work}\n")
        unrepeatable = f"{BUILD} && echo {index} >> build/bench"
        against("HEAD", "--shard", f"{index}/2", build=unrepeatable)
        (tmp_path / "verdicts.json").rename(tmp_path / f"{index}.json")
    outcome = cli("merge", tmp_path / "1.json", tmp_path / "2.json")
    assert (outcome.code, "other builds of the candidate" in outcome.err) == (code, code == 2)


def test_a_link_to_the_users_sources_leads_to_each_sides(project):
    (project.root / "build").mkdir()
    (project.root / "build/data").write_text("ignored")
    for name, target in {"source": "cost.c", "data": "build/data"}.items():
        (project.root / name).symlink_to(project.root / target)
    project.commit("Links", files={"cost.c": "old"})
    (project.root / "cost.c").write_text("new")
    with build_both(project, "cat source data > seen") as trees:
        assert [(root / "seen").read_text() for root in trees.roots] == ["oldignored", "newignored"]


@pytest.fixture(params=["Unix Makefiles", "Ninja"])
def built_with(request, project, tmp_path):
    """Commits files, and builds. Ninja misreads dependencies whose path has an apostrophe."""
    project.root = project.root.rename(tmp_path / "plain name")
    lists = LISTS.format(work=100)

    def build(more, files):
        project.commit("Change", files={"CMakeLists.txt": lists + more, "other.c": ""} | files)
        with build_both(
            project, f"cmake -G '{request.param}' -Bbuild && cmake --build build"
        ) as trees:
            return trees.roots[1] / "build"

    return build


def test_what_is_copied_after_a_link_follows_its_source(built_with):
    more = """set_target_properties(cost PROPERTIES VERSION 1.2)
    add_custom_command(TARGET cost POST_BUILD COMMAND cp ${CMAKE_SOURCE_DIR}/input . VERBATIM)
    """
    for text in "1", "2":
        folder = built_with(more, {"input": text})
        assert (folder / "input").read_text() == text and (folder / "libcost.so").exists()


def test_an_object_follows_a_header_that_no_rule_declares(built_with):
    more = """add_custom_target(header cp ${CMAKE_SOURCE_DIR}/input made.h VERBATIM)
    add_dependencies(cost header)
    target_include_directories(cost PRIVATE ${CMAKE_BINARY_DIR})
    """
    for name in "earlier", "later":
        folder = built_with(more, {"other.c": "#include <made.h>", "input": f"int {name};"})
        assert name.encode() in (folder / "libcost.so").read_bytes()


def test_a_configured_header_is_todays_and_keeps_its_objects_while_it_is_equal(built_with):
    include = "target_include_directories(cost PRIVATE ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR})\n"
    once = """if(NOT EXISTS ${CMAKE_BINARY_DIR}/k.h)
    file(WRITE ${CMAKE_BINARY_DIR}/k.h "int NAME;")
    endif()
    """
    files, dates = {"other.c": "#include <k.h>", "k.h": "int tracked;"}, []
    for number, name in enumerate(["earlier", "earlier", "later", "tracked"]):
        more = include + (once.replace("NAME", name) if name != "tracked" else "")
        folder = built_with(more, files | {"notes": str(number)})
        assert name.encode() in (folder / "libcost.so").read_bytes()
        dates.append(next(folder.rglob("other.c.o")).stat().st_mtime_ns)
    assert dates[0] == dates[1]


@pytest.mark.parametrize("way", ["link", "probe"])
def test_an_object_follows_an_include_that_now_leads_elsewhere(built_with, project, way):
    text = '#if __has_include("new.h")\n#include "new.h"\n#else\n#include "k.h"\n#endif\n'
    files = {"other.c": text, "a.h": "int earlier;", "b.h": "int later;"}
    (project.root / "k.h").symlink_to("a.h")
    built_with("", files)
    if way == "link":
        (project.root / "k.h").unlink()
        (project.root / "k.h").symlink_to("b.h")
    files |= {"new.h": "int later;"} if way == "probe" else {}
    assert b"later" in (built_with("", files) / "libcost.so").read_bytes()


@pytest.mark.parametrize("name", ["k.h", "k_1.h", "k1.h", "k__1.h"])  # Ninja pads to four bytes.
def test_a_package_that_leads_to_the_users_headers_is_refused(built_with, project, tmp_path, name):
    found = f'target_include_directories(cost PRIVATE "{project.root}")'
    (tmp_path / "ours-config.cmake").write_text(found)
    more = f'find_package(ours REQUIRED PATHS "{tmp_path}")'
    with pytest.raises(InputError, match=f"would build .*{name}"):
        built_with(more, {name: "", "other.c": f"#include <{name}>"})


@pytest.mark.parametrize("way", ["upgraded", "linked from the tree", "linked from outside"])
def test_an_object_follows_an_outside_header_with_an_old_date(built_with, project, tmp_path, way):
    link = (tmp_path if "outside" in way else project.root) / "a_long_name_of_a_link"
    place = link if "outside" in way else link.name
    for version in "earlier", "later":
        folder = tmp_path / ("installed" if way == "upgraded" else version)
        folder.mkdir(exist_ok=True)
        (folder / "k.h").write_text(f"int {version};")
        os.utime(folder / "k.h", (1, 1))
        link.unlink(missing_ok=True)
        link.symlink_to(folder)
        more = f"target_include_directories(cost SYSTEM PRIVATE {place})"
        built = built_with(more, {"other.c": "#include <k.h>", "notes": version})
    assert b"later" in (built / "libcost.so").read_bytes()


def test_what_a_build_makes_only_once_follows_its_commit(built_with):
    more = """if(NOT EXISTS ${{CMAKE_BINARY_DIR}}/dep)
      execute_process(COMMAND git init -q ${{CMAKE_BINARY_DIR}}/dep)
      file(WRITE ${{CMAKE_BINARY_DIR}}/dep/k.h "int {0};")
      file(WRITE ${{CMAKE_BINARY_DIR}}/{0}.table "")
      file(WRITE ${{CMAKE_BINARY_DIR}}/tables-stamp "")
    endif()
    target_include_directories(cost PRIVATE ${{CMAKE_BINARY_DIR}})"""
    for version in "earlier", "later":
        built = built_with(more.format(version), {"other.c": '#include "dep/k.h"'})
    assert b"later" in (built / "libcost.so").read_bytes()
    assert [file.name for file in built.glob("*.table")] == ["later.table"]


def test_a_job_that_is_repeated_links_an_outside_library_again(project, tmp_path):
    makefile = f"cost.so: cost.c\n\tcc -shared -o cost.so cost.c {tmp_path}/outside.o\n"
    project.commit("Link", files={"Makefile": makefile})
    for name in "earlier", "later":
        (tmp_path / "outside.c").write_text(f"int {name};")
        subprocess.run(["cc", "-c", "outside.c"], cwd=tmp_path, check=True)
        build = Build.in_shell("make", print)
        with built_against(Repository.around(project.root), "HEAD", build) as trees:
            assert all(name.encode() in (root / "cost.so").read_bytes() for root in trees.roots)


def test_a_job_that_is_repeated_has_a_library_that_its_build_fetches_once(project):
    command = "test -d dep || { mkdir dep; cp /bin/true dep/k.so; touch dep/k.h; }"
    for _ in range(2):
        build = Build.in_shell(command, print)
        with built_against(Repository.around(project.root), "HEAD", build) as trees:
            assert all((root / "dep/k.so").exists() for root in trees.roots)


def test_a_generated_file_follows_an_input_that_depends_leaves_out(built_with):
    more = """add_custom_command(OUTPUT "a b" COMMAND cp ${CMAKE_SOURCE_DIR}/input "a b" VERBATIM)
    add_custom_target(generate ALL DEPENDS "a b")
    """
    for text in "1", "2":
        assert (built_with(more, {"input": text}) / "a b").read_text() == text


def test_a_dependency_whose_path_only_ends_like_the_users_is_not_refused(project):
    """The checkout of a project in `/src` is `.../base/src`."""
    project.commit("List", files={"cost.d": f"cost.o: /other{project.root}/cost.c"})
    with build_both(project):
        pass


def test_a_kept_object_follows_the_file_that_it_embeds(against, cmake_project):
    embed = 'asm(".section .rodata; data: .incbin \\"../work.bin\\"; .text");'
    cost = source("data[0]", include=f'{embed}\nextern char data[] asm("data");')
    cost = cost.replace("extern", '__attribute__((visibility("hidden"))) extern', 1)
    cmake_project.commit("Embed", files={"cost.c": cost, "work.bin": "2"})
    assert against("HEAD", build=CMAKE).code == 0
    cmake_project.commit("Double", files={"work.bin": "d"})
    assert against("HEAD~", build=CMAKE).code == 1


@pytest.mark.parametrize("copy", ["cp table.txt {}/other.txt", "cp table.txt $PREFIX"])
def test_changed_data_may_not_be_installed_for_both(against, project, tmp_path, monkeypatch, copy):
    (prefix := tmp_path / "prefix").mkdir()
    monkeypatch.setenv("PREFIX", str(prefix))
    build = f"{BUILD} && {copy.format(prefix)}"
    project.commit("Add", files={"table.txt": "1"})
    project.commit("Notes", files={"notes": "Words"})
    assert against("HEAD~", build=build).code == 0
    project.commit("Change", files={"table.txt": "2"})
    code, out, _ = against("HEAD~", build=build)
    assert code == 3 and str(prefix) in out
