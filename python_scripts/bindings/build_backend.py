"""scikit-build-core, with nvcc from NVIDIA's wheels on a machine that has no CUDA toolkit."""

import os
import shlex
import shutil
from importlib import metadata
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403 - the hooks that are not replaced here

_TOOLKIT = "cuda-toolkit[nvcc,crt,nvvm,cudart,cccl,cupti,nvtx,profiler]==13.0.*"


def _own_nvcc() -> str | None:
    usual = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin")
    return os.environ.get("CUDACXX") or shutil.which("nvcc") or shutil.which("nvcc", path=usual)


def _use_wheels() -> str:
    toolkit = Path(str(metadata.distribution("nvidia-cuda-nvcc").locate_file("nvidia/cu13")))
    # A wheel cannot hold the links that nvcc and CMake look for: lib64, and libcudart.so.
    for name, separator, value in (
        ("LIBRARY_PATH", os.pathsep, str(toolkit / "lib")),
        ("CMAKE_ARGS", " ", shlex.quote(f"-DCUDA_CUDART={toolkit}/lib/libcudart.so.13")),
    ):
        os.environ[name] = separator.join(filter(None, [value, os.environ.get(name)]))
    return str(toolkit / "bin/nvcc")


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return build.get_requires_for_build_wheel(config_settings) + ([] if _own_nvcc() else [_TOOLKIT])


def build_wheel(*args: Any, **kwargs: Any) -> str:
    os.environ["CUDACXX"] = _own_nvcc() or _use_wheels()
    return build.build_wheel(*args, **kwargs)
