"""The package's contents, and every way to get the library and the Python tools."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from compat_support import CONSUMERS, ROOT, SONAME, VERSION, Build, Program, run, values

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def test_the_package_holds_public_headers_and_no_path_of_this_machine(build, package):
    headers = {
        str(path.relative_to(package / "include")) for path in package.rglob("*.[hc][pu][ph]")
    }
    assert {"nvbench/nvbench.cuh", "nvbench_like/core/version.hpp"} <= headers
    assert not [
        name
        for name in headers
        if re.search("/(analyse|cli|isolate|plan|report|run|store)/|cupti|nvml", name)
    ]
    assert not list(package.rglob("*fake*"))
    assert (package / "share/nvbench_like/LICENSE").exists()
    for file in (package / "lib/cmake/nvbench").iterdir():
        for path in (ROOT, build.folder, Path(build.cache["CMAKE_CUDA_COMPILER"]).parents[1]):
            assert str(path) not in file.read_text(), file


def test_the_library_has_no_symbol_of_fmt_or_json_and_needs_no_driver(package):
    library = package / "lib" / SONAME
    symbols = run("nm", "--demangle", library).stdout
    assert "nvbench_fmt::" in symbols
    assert not re.search(r"\b(fmt|nlohmann)::", symbols)
    assert not re.search(
        r"libcuda\.|libcupti|libnvidia-ml|libfmt", run("readelf", "-d", library).stdout
    )


def test_the_packaged_ctl_finds_its_library(package):
    ctl = Program(package / "bin/nvbench-ctl", NO_GPU)
    assert f"[{SONAME}]" in run("readelf", "-d", ctl.path).stdout
    assert ctl("--version").stdout.split()[1] == VERSION
    assert json.loads(ctl("--jsonlist-devices").stdout).keys() == {"devices"}


def test_a_subdirectory_leaves_the_consumer_s_settings_alone(build, tmp_path):
    said = build.configure(
        CONSUMERS / "columns", tmp_path, NVBENCH_FOLDER=ROOT, CMAKE_EXPORT_COMPILE_COMMANDS="ON"
    )

    cache = Build(tmp_path).cache
    assert "own_library is a STATIC_LIBRARY" in said
    assert "BUILD_SHARED_LIBS" not in cache
    assert cache["CMAKE_BUILD_TYPE"] == os.environ.get("CMAKE_BUILD_TYPE", "")
    assert cache["NVBench_ENABLE_INSTALL_RULES"] == "OFF"
    commands = json.loads((tmp_path / "compile_commands.json").read_bytes())
    (measure,) = (entry["command"] for entry in commands if "nvbench_measure" in entry["file"])
    (own,) = (entry["command"] for entry in commands if entry["file"].endswith("columns.cpp"))
    assert " -O2 " in measure
    assert not re.search(" -O| -Dfmt", own)


def test_the_build_folder_is_a_package(build, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\nfind_package(NVBench REQUIRED)\n"
        "add_executable(user empty.cpp)\ntarget_link_libraries(user PRIVATE nvbench::main)\n"
        "nvbench_add_smoke_test(user)\n"
    )
    (tmp_path / "empty.cpp").write_text("#include <nvbench/version.cuh>\n")
    build.configure(tmp_path, tmp_path / "build", NVBench_DIR=build.folder)
    run("cmake", "--build", tmp_path / "build")
    assert run(tmp_path / "build/user", "--version").stdout.split()[1] == VERSION


def test_the_library_s_kernels_are_built_for_every_gpu(build):
    if "nvcc" not in build.cache["CMAKE_CUDA_COMPILER"]:
        pytest.skip("only nvcc knows every GPU")
    image = (build.folder / "nvbench_like" / SONAME).read_bytes()
    assert {b"75", b"80", b"90"} <= set(re.findall(rb"-arch sm_(\d+)", image))


def test_an_old_compiler_is_refused_before_cuda_is_tried(build, tmp_path):
    posing = "-w -U__GNUC__ -D__GNUC__=8 -U__clang_major__ -D__clang_major__=13"
    said = build.configure(ROOT, tmp_path, code=1, CMAKE_CXX_FLAGS=posing)
    assert re.search(r"nvbench_like needs (gcc 9 or newer, not 8|clang 14 or newer, not 13)", said)
    assert "CUDA" not in said.replace("CMAKE_CUDA", "")


def test_a_packager_s_build_with_a_gpu_that_cuda_cannot_use(build, tmp_path):
    listing = tmp_path / "nvidia-smi"
    listing.write_text("#!/bin/sh\necho 'GPU 0: hidden'\n")
    listing.chmod(0o755)
    env = NO_GPU | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    folder = tmp_path / "build"
    build.configure(
        ROOT, folder, env=env, CMAKE_CUDA_ARCHITECTURES=None, CMAKE_INSTALL_LIBDIR="lib64"
    )

    assert Build(folder).cache["CMAKE_CUDA_ARCHITECTURES"] != "native"
    assert "${CMAKE_INSTALL_PREFIX}/lib64/cmake" in (folder / "cmake_install.cmake").read_text()


@pytest.mark.nightly
def test_every_header_compiles_alone(build):
    run("cmake", "--build", build.folder, "--target", "every_header_alone")


def assert_measures(program, *args):
    states = program.states(*args)
    assert values(states[0])["nv/cold/time/gpu/mean"] > 0


@pytest.mark.nightly
def test_a_shared_subdirectory_beside_another_fmt_and_json(build, tmp_path):
    tensors = build.consumer("tensors", tmp_path, NVBENCH_FOLDER=ROOT)
    assert list(tmp_path.rglob("libnvbench.so"))
    assert_measures(tensors, "-b", "matmul")
    assert tensors.states("-b", "refused", code=2)[0]["status"] == "failed"


@pytest.mark.nightly
def test_a_static_subdirectory_for_a_consumer_with_only_cxx(build, tmp_path):
    columns = build.consumer("columns", tmp_path, NVBENCH_FOLDER=ROOT, BUILD_SHARED_LIBS="OFF")
    assert_measures(columns)


@pytest.mark.nightly
def test_a_static_library_from_git_for_a_consumer_with_only_cuda(build, tmp_path):
    algorithms = build.consumer(
        "algorithms",
        tmp_path,
        NVBENCH_GIT_URL=ROOT.as_uri(),
        NVBENCH_GIT_TAG=run("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip(),
        BUILD_SHARED_LIBS="OFF",
    )
    assert "libnvbench" not in run("readelf", "-d", algorithms.path).stdout
    assert_measures(algorithms, "-b", "base")


@pytest.mark.nightly
def test_a_moved_static_install_without_cupti_or_nvml(build, tmp_path):
    off = dict.fromkeys(("BUILD_SHARED_LIBS", "NVBench_ENABLE_CUPTI", "NVBench_ENABLE_NVML"), "OFF")
    build.configure(ROOT, tmp_path / "build", NVBench_ENABLE_WERROR="ON", **off)
    run("cmake", "--build", tmp_path / "build")
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")

    assert_measures(build.consumer("columns", tmp_path / "columns", nvbench_ROOT=prefix))
    static = build.consumer(
        "tables", tmp_path / "tables", nvbench_ROOT=prefix, CMAKE_CUDA_RUNTIME_LIBRARY="Static"
    )
    assert not re.search("libcudart|libnvbench", run("readelf", "-d", static.path).stdout)
    assert "GPU" in Program(static.path, NO_GPU)(code=3).stderr


@pytest.mark.nightly
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_python_tools_install_and_run_outside_the_checkout(source, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    tools = tmp_path / "venv/bin"
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(tools / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (requirement,) = tmp_path.glob(f"nvbench_like-{VERSION}-py3-none-any.whl")
    run(tools / "pip", "install", "--no-compile", requirement)

    result = tmp_path / "run.json"
    result.write_bytes((ROOT / "tests/report/approved/run.json").read_bytes())
    tool = Program(tools / "nvbench-like", {"PYTHONPATH": ""})
    assert tool("--version", cwd=tmp_path).stdout.split()[-1] == VERSION
    tool("compare", result, result, "--allow-missing", "--html", "page.html", cwd=tmp_path)
    assert "<html" in (tmp_path / "page.html").read_text()
    assert "--threshold-diff" in run(tools / "nvbench-compare", "--help", cwd=tmp_path).stdout


def test_the_shared_library_hides_its_insides(build):
    library = build.folder / "tests/libnvbench_on_fake.so"
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", library).stdout.splitlines()
    assert any("nvbench::state::skip" in symbol for symbol in symbols)
    assert not any("::sampler" in symbol or "::journal" in symbol for symbol in symbols)
    assert sum("nvbench::internal" in symbol for symbol in symbols) <= 250
