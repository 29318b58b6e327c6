"""Builds and runs other people's projects against this one."""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from jsonschema import Draft202012Validator

ROOT = Path(__file__).resolve().parents[2]
CONSUMERS = ROOT / "tests/compat/consumers"
VERSION = (ROOT / "version.txt").read_text().strip()
SONAME = "libnvbench.so." + VERSION.rpartition(".")[0]
SCHEMA = Draft202012Validator(json.loads((ROOT / "schema/result.schema.json").read_bytes()))
INHERITED_SETTINGS = re.compile(
    r"CMAKE_((CXX|CUDA|CUDA_HOST)_COMPILER(_LAUNCHER)?|CUDA_ARCHITECTURES|PREFIX_PATH)"
    r"|CUDAToolkit_ROOT|NVBench_\w+_INCLUDE_DIR"
)


def run(*argv, code=0, env=None, cwd=None):
    done = subprocess.run(
        [str(word) for word in argv],
        env=os.environ | (env or {}),
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


@dataclass
class Program:
    """A benchmark executable, and the environment that puts it on the fake runtime."""

    path: Path
    env: dict = field(default_factory=dict)

    def __call__(self, *args, code=0, env=None, cwd=None):
        return run(self.path, *args, code=code, env=self.env | (env or {}), cwd=cwd)

    def results(self, *args, **options):
        """Its JSON, which must fit the schema."""
        document = json.loads(self(*args, "--json", "stdout", **options).stdout)
        SCHEMA.validate(document)
        return document

    def states(self, *args, **options):
        return all_states(self.results(*args, **options))


def all_states(document):
    return [state for benchmark in document["benchmarks"] for state in benchmark["states"]]


def values(state):
    """The value of each summary that has one, by tag."""
    read = {"int64": int, "float64": float, "string": str}
    return {
        summary["tag"]: read[item["type"]](item["value"])
        for summary in state["summaries"]
        for item in summary.get("data") or ()
        if item["name"] == "value"
    }


class Build:
    """A configured CMake build folder."""

    def __init__(self, folder):
        self.folder = folder
        text = (folder / "CMakeCache.txt").read_text()
        self.cache = dict(re.findall(r"(?m)^(\w+):\w+=(.*)$", text))

    def fixture(self, name):
        return Program(self.folder / "tests/fixtures" / name)

    @property
    def fake_runtime(self):
        return {"LD_PRELOAD": str(self.folder / "tests/fake_cuda/libfake_cuda.so")}

    def configure(self, source, folder, code=0, env=None, **settings):
        """Configures another project with this build's toolchain, and returns what CMake said.

        A setting of None is left out.
        """
        inherited = {k: v for k, v in self.cache.items() if v and INHERITED_SETTINGS.fullmatch(k)}
        flags = [f"-D{k}={v}" for k, v in (inherited | settings).items() if v is not None]
        flags += ["-G", self.cache["CMAKE_GENERATOR"]]
        done = run("cmake", "-S", source, "-B", folder, *flags, code=code, env=env)
        return done.stdout + done.stderr

    def consumer(self, name, folder, **settings):
        """Builds a project of consumers/ with the shared runtime, which the fake can precede."""
        settings = {"CMAKE_CUDA_RUNTIME_LIBRARY": "Shared"} | settings
        self.configure(CONSUMERS / name, folder, **settings)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", 2)
        run("cmake", "--build", folder, "--parallel", jobs)
        return Program(folder / name, self.fake_runtime)


def install_from_tarball(build, folder):
    run("cpack", "--config", build.folder / "CPackConfig.cmake", "-B", folder / "made")
    (tarball,) = (folder / "made").glob(f"nvbench_like-{VERSION}-*.tar.gz")
    prefix = folder / "another prefix"
    prefix.mkdir()
    run("tar", "-xf", tarball, "-C", prefix, "--strip-components=1")
    return prefix
