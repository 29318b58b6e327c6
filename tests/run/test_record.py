"""What an executable records of its code, and how --resume holds a journal to that."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
import xxhash

from nvbench_like.programs.child import Children
from nvbench_like.programs.server import Server
from nvbench_like.results import compare_records, parse_run
from parts import BRIEFLY, FILES, Parts

KILLED = {"PARTS_KILL_AT": "3"}


@pytest.fixture
def parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Parts(tmp_path / "build")


def record_of(document):
    return parse_run(document, Path("result.json")).meta.record


def test_each_loaded_file_is_recorded_by_its_content(parts):
    files = {file.name: file for file in record_of(parts.result()).files}
    roles = {"fake_parts": "executable", "library.so": "linked", "plugin.so": "late"}
    for name, role in roles.items():
        path = parts.folder / name
        expected = str(path), role, False, xxhash.xxh64_hexdigest(path.read_bytes())
        assert (
            files[name].path,
            files[name].role,
            files[name].system,
            files[name].hash,
        ) == expected
    assert (files["libc.so.6"].system, files["libc.so.6"].hash) == (True, "")


@pytest.mark.parametrize("extra", [1, 7, 12, 31, 2**15, 2**17 + 5])
def test_the_hash_is_xxh64_whatever_the_length(parts, extra):
    library = parts.folder / "library.so"
    library.write_bytes(library.read_bytes() + os.urandom(extra))
    hashes = {file.name: file.hash for file in record_of(parts.result("-a", "Tile=1")).files}
    assert hashes["library.so"] == xxhash.xxh64_hexdigest(library.read_bytes())


def test_a_large_file_is_hashed_once_until_it_changes(parts, tmp_path):
    def hash_of_library():
        files = record_of(parts.result("-a", "Tile=1")).files
        return next(file.hash for file in files if file.name == "library.so")

    library = parts.folder / "library.so"
    library.write_bytes(library.read_bytes() + bytes(2**20))
    time.sleep(2.05)  # A newer file is not cached.
    real, cache = hash_of_library(), tmp_path / "cache/nvbench-like"
    assert cache.stat().st_mode & 0o777 == 0o700
    [entry] = (link for link in (cache / "hashes").iterdir() if real in str(link.readlink()))
    planted = str(entry.readlink()).replace(real, "0" * 16)
    entry.unlink()
    entry.symlink_to(planted)
    assert hash_of_library() == "0" * 16

    status = library.stat()
    library.write_bytes(library.read_bytes().replace(b"WORK=1", b"WORK=2"))
    os.utime(library, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert hash_of_library() == xxhash.xxh64_hexdigest(library.read_bytes())


def test_a_servers_replies_list_what_its_states_loaded(parts):
    server = Server([str(parts.executable), "-b", "product"], Children())
    try:
        reply = server.request(["-a", "Tile=1", "--max-time", "0.001"])
    finally:
        server.close()
    greeted, replied = (
        {file.name for file in record_of(d).files} for d in (server.greeting, reply)
    )
    assert "library.so" in greeted
    assert "plugin.so" in replied - greeted


@pytest.mark.parametrize("part", FILES)
@pytest.mark.parametrize("is_copy", [False, True])
def test_resume_refuses_what_compare_records_refuses(parts, tmp_path, part, is_copy):
    before = record_of(parts.result())
    parts.run("--json", "a.json", env=KILLED)
    changed = Parts(tmp_path / "copy") if is_copy else parts
    changed.rebuild(part)
    path = str(changed.folder / FILES[part])
    assert [
        each.name for each in compare_records(before, record_of(changed.result())).conflicts
    ] == [path]
    done = changed.run("--json", "a.json", "--resume")
    assert (done.returncode, f"'{path}' has changed" in done.stderr) == (1, True)

    changed.rebuild(part, work=1)
    assert "2 of 3 states finished" in changed.run("--json", "a.json", "--resume").stderr


def test_a_resumed_run_lists_the_files_of_the_states_before_it(parts):
    parts.run("--json", "a.json", env=KILLED)
    journal = Path("a.json.journal").read_text()
    assert "plugin.so" in journal and "plugin.so" not in journal.partition("\n")[0]
    (parts.folder / "plugin.so").rename("gone.so")  # So the last state crashes, and loads nothing.
    parts.run("--json", "a.json", "--resume")
    assert "plugin.so" in {f.name for f in record_of(json.loads(Path("a.json").read_text())).files}


def test_resume_refuses_a_preloaded_library_but_only_warns_of_another_machine(parts, tmp_path):
    parts.run("--json", "a.json", env=KILLED)
    preloaded = shutil.copy(parts.folder / "plugin.so", tmp_path / "hook.so")
    done = parts.run("--json", "a.json", "--resume", env={"LD_PRELOAD": str(preloaded)})
    assert (done.returncode, f"did not load '{preloaded}'" in done.stderr) == (1, True)

    header, rest = Path("a.json.journal").read_text().split("\n", 1)
    elsewhere = json.loads(header) | {"driver": "12.0"}
    Path("a.json.journal").write_text(f"{json.dumps(elsewhere)}\n{rest}")
    done = parts.run("--json", "a.json", "--resume")
    assert (done.returncode, "the finished states had driver 12.0" in done.stderr) == (0, True)


def test_a_library_that_each_process_compiles_for_itself_is_no_conflict(parts):
    compiled = (
        f'sleep 0.1; cp {parts.folder}/plugin.so jit$$.so; LD_PRELOAD=$PWD/jit$$.so exec "$@"'
    )
    command = ["sh", "-c", compiled, "sh", parts.executable, *BRIEFLY, "--no-isolate"]
    for part in ("1", "2"):
        subprocess.run(
            [*command, "--shard", f"{part}/2", "--json", f"{part}.json", "-q"], check=True
        )
    first, second = (record_of(json.loads(Path(f"{n}.json").read_text())) for n in "12")
    comparison = compare_records(first, second)
    assert (comparison.is_same_build, comparison.conflicts) == (False, [])


@pytest.mark.parametrize("is_by_name", [True, False])
def test_plug_ins_that_one_name_led_to_conflict(parts, tmp_path, is_by_name):
    records = []
    for work in (2, 3):
        other = Parts(tmp_path / str(work))
        other.rebuild("plug-in", work)
        env = {"PARTS_PLUGIN": str(other.folder / "plugin.so")}
        if is_by_name:
            env = {"PARTS_PLUGIN": "plugin.so", "LD_LIBRARY_PATH": str(other.folder)}
        parts.run("--json", "a.json", env=env | KILLED)
        parts.run("--json", "a.json", "--resume", env=env)
        records.append(record_of(json.loads(Path("a.json").read_text())))
    conflicts = [Path(each.name).name for each in compare_records(*records).conflicts]
    assert conflicts == ["plugin.so"] * is_by_name


def test_a_secret_reaches_no_file_or_stream_but_is_told_from_another(parts):
    def everything_written(secret):
        flags = ["--password", secret, "--label", f"HF_TOKEN={secret}"]
        parts.run("--json", "killed.json", *flags, env=KILLED)
        done = parts.run("--json", "a.json", "--csv", "a.csv", "--md", "a.md", *flags)
        refused = parts.run(*flags, f"API_KEY={secret}")
        files = "killed.json.journal", "a.json", "a.csv", "a.md"
        texts = [done.stdout, done.stderr, refused.stderr, *(Path(f).read_text() for f in files)]
        assert "the server refused ***" in done.stderr
        assert not [text for text in texts if secret in text]
        return record_of(json.loads(Path("a.json").read_text()))

    differences = compare_records(everything_written("hunter2"), everything_written("hunter3"))
    assert [(d.kind, d.name) for d in differences.conflicts] == [
        ("option", "password"),
        ("label", "HF_TOKEN"),
    ]


@pytest.mark.parametrize(
    "flags", [(), ("--csv", "stdout"), ("--list",), ("--dry-run",), ("-a", "\n::error::y=1")]
)
def test_no_line_of_output_is_a_command_to_a_jobs_log(parts, flags):
    done = parts.run(*flags, select=["-b", "1"])
    output = done.stdout + done.stderr
    assert "::error::" in output
    assert not [line for line in output.splitlines() if line.lstrip().startswith("::")]


@pytest.mark.parametrize("name", ["fake_parts", "library.so", "ids"])
def test_an_output_never_replaces_what_the_run_reads(parts, name):
    (parts.folder / "ids").write_text("Tile=1\n")
    before = (parts.folder / name).read_bytes()
    done = parts.run("--states", parts.folder / "ids", "--csv", parts.folder / name)
    assert (done.returncode, "this run reads that file" in done.stderr) == (1, True)
    assert (parts.folder / name).read_bytes() == before


def test_a_json_list_selects_any_string(parts):
    values = ["[128,32]", " pad ", "", "[x]y"]
    document = parts.result("-a", f"Name[json]={json.dumps(values)}", select=["-b", "1"])
    states = parse_run(document, Path("result.json")).states()
    assert [state.axis_values["Name"] for state in states] == values
    [state] = parse_run(parts.result("-a", 'Tile[json]=["7"]'), Path("result.json")).states()
    assert state.axis_values == {"Tile": 7}


def test_a_timed_gpu_state_names_its_timer_as_nvbench_does(parts):
    [benchmark] = parts.result()["benchmarks"]
    assert {state["gpu_timer"] for state in benchmark["states"]} == {"cuda_events"}
