"""The recipe of docs/many-gpus.md, as it is written there, with a real MPI."""

import json
import re
import shutil

import pytest

from compat_support import ROOT, all_states, run, values

ON_THIS_MACHINE_ONLY = {
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "MPIEXEC_TIMEOUT": "60",
}


@pytest.mark.nightly
def test_every_rank_takes_the_same_samples_of_a_collective(build, tmp_path):
    if not (shutil.which("mpicxx") and shutil.which("ompi_info")):
        pytest.skip("Open MPI is not installed")
    section = (ROOT / "docs/many-gpus.md").read_text().partition("## A collective under MPI")[2]
    source, command = re.findall(r"(?ms)^```\w+\n(.*?)^```", section)[:2]
    (tmp_path / "all_reduce.cpp").write_text(source)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\n"
        "find_package(nvbench REQUIRED)\nfind_package(MPI REQUIRED)\n"
        "add_executable(all_reduce all_reduce.cpp)\n"
        "target_link_libraries(all_reduce PRIVATE nvbench::nvbench MPI::MPI_CXX)\n"
    )
    folder = tmp_path / "build"
    build.configure(tmp_path, folder, nvbench_DIR=build.folder)
    run("cmake", "--build", folder)

    run("sh", "-c", command, cwd=folder, env=ON_THIS_MACHINE_ONLY)
    for rank in (0, 1):
        states = all_states(json.loads((folder / f"rank{rank}.json").read_bytes()))
        assert [values(state)["nv/cpu_only/sample_size"] for state in states] == [200, 200]
