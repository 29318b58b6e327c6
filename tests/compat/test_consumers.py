"""One project in the manner of each large user, built from the tarball and run on the fake."""

import csv
import io
import json
import struct

import pytest

from compat_support import ROOT, SCHEMA, SONAME, Program, all_states, run, values

REAL_COPY = ROOT.parent / "shared/results/copy/copy1d_run1.json"


@pytest.fixture(scope="session")
def consumer(build, package, tmp_path_factory):
    if "-fsanitize" in build.cache["CMAKE_CXX_FLAGS"]:
        pytest.skip("the sanitizers' runtime must be loaded before the fake")
    # The packaged library has the real runtime inside it, so its twin takes its place.
    twin = tmp_path_factory.mktemp("twin")
    (twin / SONAME).symlink_to(build.folder / "tests/libnvbench_on_fake.so")

    def make(name):
        program = build.consumer(name, tmp_path_factory.mktemp(name), nvbench_ROOT=package)
        return Program(program.path, program.env | {"LD_LIBRARY_PATH": str(twin)})

    return make


@pytest.fixture(scope="session")
def columns(consumer):
    return consumer("columns")


@pytest.fixture(scope="session")
def algorithms(consumer):
    return consumer("algorithms")


@pytest.fixture(scope="session")
def tensors(consumer):
    return consumer("tensors")


@pytest.fixture(scope="session")
def tables(consumer):
    return consumer("tables")


def test_host_compiled_hooks_enum_axes_and_work_on_the_default_stream(columns):
    states = columns.states("--pool_mode", "arena", "-d", "0", "-a", "storage=NULLABLE")

    assert [state["name"] for state in states] == [
        f"Device=0 storage=NULLABLE codec=5 bytes={size}" for size in (1 << 28, 1 << 29)
    ]
    small, large = map(values, states)
    seconds = large["nv/cold/time/gpu/mean"]
    assert seconds == pytest.approx(2 * small["nv/cold/time/gpu/mean"], rel=0.1)
    assert large["nv/element_count/bytes_per_second"] == pytest.approx((1 << 29) / seconds)
    assert large["peak_memory_usage"] == 1 << 30
    assert large["pool_mode"] == "arena"
    assert "nv/batch/time/gpu/mean" not in large
    assert states[0]["min_samples"] == 4
    assert states[0]["warnings"] == []


def test_list_then_run_each_workload_and_read_its_samples(algorithms, tmp_path):
    (device,) = json.loads(algorithms("--jsonlist-devices").stdout)["devices"]
    listed = json.loads(algorithms("--jsonlist-benches").stdout)["benchmarks"][1]
    choices = {
        axis["name"] + (f"[{axis['flags']}]" if axis["flags"] else ""): [
            value["input_string"] for value in axis["values"]
        ]
        for axis in listed["axes"]
    }
    assert choices == {
        "T{ct}": ["I32", "I128"],
        "Unroll{ct}": ["4"],
        "Elements{io}[pow2]": ["16", "20"],
        "Entropy": ["1.000", "0.201"],
    }
    assert listed["axes"][1]["values"][0]["description"] == "constant of int32_t"

    args = ["--jsonbin", "result.json", "--stopping-criterion", "entropy", "-d", device["id"]]
    args += ["-a", "T{ct}=I128", "-b", listed["name"]]
    for axis in ("Elements{io}[pow2]", "Entropy"):
        args += ["-a", f"{axis}=[{','.join(choices[axis])}]"]
    algorithms(*args, cwd=tmp_path, env={"FAKE_CUDA_NOISE": "0.02"})

    states = all_states(json.loads((tmp_path / "result.json").read_bytes()))
    assert len(states) == 4
    for state in states:
        by_tag = {summary["tag"]: summary for summary in state["summaries"]}
        sidecar = by_tag["nv/json/bin:nv/cold/sample_times"]["data"]
        name, size = (
            next(i["value"] for i in sidecar if i["name"] == k) for k in ("filename", "size")
        )
        samples = struct.unpack(f"<{size}f", (tmp_path / name).read_bytes())
        found = values(state)
        assert len(samples) == found["nv/cold/sample_size"]
        assert sum(samples) / len(samples) == pytest.approx(found["nv/cold/time/gpu/mean"])
        assert found["nv/cold/bw/global/utilization"] == pytest.approx(
            found["nv/gmem/reads/Size"]
            / found["nv/cold/time/gpu/mean"]
            / device["global_memory_bus_bandwidth"]
        )


def shape(value, path=""):
    """Every path in a document, with the type at its end. Summaries and their data go by name."""
    if isinstance(value, dict):
        if "tag" in value:
            path += f"<{value['tag']}>"
        elif value.keys() == {"name", "type", "value"}:
            path += f"<{value['name']}: {value['type']}>"
        return {found for key, item in value.items() for found in shape(item, f"{path}/{key}")}
    if isinstance(value, list):
        return {found for item in value for found in shape(item, f"{path}[]")}
    return {(path, type(value).__name__)}


def test_our_json_has_all_that_a_real_file_has(algorithms, tmp_path):
    if not REAL_COPY.exists():
        pytest.skip(f"no real results in {REAL_COPY.parent}")
    real = json.loads(REAL_COPY.read_bytes())
    algorithms(*real["meta"]["argv"][1:], "-b", "copy_1d", "-q", cwd=tmp_path)
    ours = json.loads((tmp_path / REAL_COPY.name).read_bytes())

    SCHEMA.validate(ours)
    assert shape(real) - shape(ours) == set()
    assert ours["benchmarks"][0]["axes"] == real["benchmarks"][0]["axes"]
    for mine, theirs in zip(all_states(ours), all_states(real), strict=True):
        for key in ("name", "type_config_index", "axis_values"):
            assert mine[key] == theirs[key]
        shown = [[s["name"] for s in it["summaries"] if "hide" not in s] for it in (mine, theirs)]
        assert [name for name in shown[0] if name in shown[1]] == shown[1]


def test_summaries_are_found_by_column_name(tensors):
    states = tensors.states("-b", "matmul", env={"FAKE_CUDA_KERNELS": "multiply=1e-3"})

    assert [state["axis_values"][0]["value"] for state in states] == ["F32", "std::complex<double>"]
    for found in map(values, states):
        assert found["TFLOPS"] == pytest.approx(2 * 1024**3 / 1e-3 / 1e12, rel=0.01)
        assert found["cold_seconds"] == found["nv/cold/time/gpu/mean"]


def test_a_consumer_keeps_its_own_fmt_and_json(tensors):
    # Without the fake, so this is the packaged library itself.
    (state,) = Program(tensors.path).states("-b", "own_libraries", "--smoke")
    assert (values(state)["fmt"], values(state)["json"]) == ("own fmt", "own json")


def test_ctest_gives_each_smoke_test_a_gpu(tensors):
    folder = tensors.path.parent
    gpus = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "1"}, {"id": "2"}]}]}
    (folder / "gpus.json").write_text(json.dumps(gpus))
    ctest = ["ctest", "--test-dir", folder, "-j4", "--resource-spec-file", folder / "gpus.json"]
    env = tensors.env | {"FAKE_CUDA_DEVICES": "h100,a100,t4"}

    run(*ctest, "-E", "broken", env=env)
    for name in ("first.json", "second.json"):
        document = json.loads((folder / name).read_bytes())
        (device,) = document["devices"]
        assert device["name"] in {"Fake A100", "Fake T4"}
        assert {state["status"] for state in all_states(document)} == {"ok"}
    assert "host" not in run(*ctest, "-N", "-L", "gpu").stdout
    assert "broken (Failed)" in run(*ctest, "-R", "broken", env=env, code=8).stdout


def test_markdown_is_read_by_position(tables):
    report = tables().stdout
    lines = report[report.index("# Benchmark Results") :].splitlines()
    header, _, *rows = ([c.strip() for c in it.split("|")[1:-1]] for it in lines if "|" in it)

    assert header[:15] == [
        *("Duration (us)", "N", "Kind", "Elements", "Size"),
        *("Samples", "CPU Time", "Noise", "GPU Time", "Noise"),
        *("Elem/s", "GlobalMem BW", "BWUtil", "Samples", "Batch GPU"),
    ]
    assert [len(row) for row in rows] == [len(header)] * 2
    for row, microseconds in zip(rows, (250, 500), strict=True):
        assert row[:2] == [str(microseconds), "2^20 = 1048576"]
        assert row[3:5] == ["1048576", "4.000 MiB"]
        for time in (row[8], row[14]):
            number, unit = time.split()
            assert (float(number), unit) == (pytest.approx(microseconds, rel=0.01), "us")
    assert "Run:  [1/4] nap [Device=0 Duration (us)=250 N=2^20 Kind=" in report
    assert report.count("\nPass: Cold:") == report.count("\nPass: Batch:") == 2
    assert report.count("\nSkip: not on this GPU") == 2


def test_csv_is_read_by_header(tables):
    rows = list(csv.DictReader(io.StringIO(tables("--csv", "stdout").stdout)))

    assert [row["Skipped"] for row in rows] == ["No", "No", "Yes", "Yes"]
    row = rows[1]
    assert (row["Benchmark"], row["Device"], row["Kind"]) == ("nap", "0", 'a, "b" | c')
    assert (row["N (pow2)"], row["N"], row["Size (bytes)"]) == ("2^20", "1048576", "4194304")
    assert float(row["GPU Time (sec)"]) == pytest.approx(500e-6, rel=0.01)
    assert float(row["Elem/s (elem/sec)"]) == pytest.approx(2**20 / 500e-6, rel=0.01)
    assert float(row["GlobalMem BW (bytes/sec)"]) == pytest.approx(2**22 / 500e-6, rel=0.01)
    assert rows[2]["GPU Time (sec)"] == ""
