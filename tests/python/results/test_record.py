from pathlib import Path

import pytest
from msgspec.structs import replace

import builders
from nvbench_like.results import Gpu, LoadedFile, RunRecord, compare_records, parse_run, read_run
from nvbench_like.results.on_disk import changed_files, command_files, outdated_by, with_files

EXECUTABLE = LoadedFile("/a/bin/bench", 9, "e1", "executable")
LIBRARY = LoadedFile("/a/lib/libk.so", 9, "l1")
PLUG_IN = LoadedFile("/a/lib/plug.so", 9, "p1", "late")
LIBC = LoadedFile("/lib/libc.so.6", 9, "", system=True)
RECORD = RunRecord(
    [EXECUTABLE, LIBRARY, LIBC, PLUG_IN],
    gpus=[Gpu("H100", 132)],
    driver="13.0",
    toolkit="13.0",
    options={"a": {"rows": "1"}, "b": {"rows": "1"}},
    labels={"commit": "x"},
)


def found(**changes):
    comparison = compare_records(RECORD, replace(RECORD, **changes))
    return comparison.is_same_build, [
        (d.kind, d.name, d.is_conflict) for d in comparison.differences
    ]


def test_a_copied_and_renamed_build_is_the_same():
    moved = [
        replace(f, path=f.path.replace("/a/", "/b/").replace("bench", "new")) for f in RECORD.files
    ]
    assert found(files=moved[::-1]) == (True, [])


@pytest.mark.parametrize("changed", [EXECUTABLE, LIBRARY, PLUG_IN])
@pytest.mark.parametrize("root", ["/a/", "/b/"])
def test_other_content_is_another_build_wherever_it_lies(changed, root):
    files = [replace(f, hash="new") if f is changed else f for f in RECORD.files]
    files = [replace(f, path=f.path.replace("/a/", root)) for f in files]
    assert found(files=files) == (False, [("file", changed.path.replace("/a/", root), True)])


def test_what_only_some_states_load_differs_without_a_conflict():
    elsewhere = replace(PLUG_IN, path="/cache/2/plug.so", hash="p2")
    assert found(files=[EXECUTABLE, LIBRARY, LIBC]) == (False, [("file", PLUG_IN.path, False)])
    assert found(files=[*RECORD.files[:3], elsewhere]) == (False, [("file", elsewhere.path, False)])
    assert found(files=[EXECUTABLE, LIBC, PLUG_IN, replace(LIBRARY, path="/a/other.so")])[1] == [
        ("file", "/a/other.so", True),
        ("file", LIBRARY.path, True),
    ]


@pytest.mark.parametrize(("other", "is_conflict"), [("/v2/lib/k.py", True), ("/v1/b/k.py", False)])
def test_two_copies_of_a_module_conflict_though_only_some_states_load_it(other, is_conflict):
    old = replace(RECORD, files=[EXECUTABLE, LIBC, replace(PLUG_IN, path="/v1/lib/k.py")])
    new = replace(RECORD, files=[EXECUTABLE, LIBC, replace(PLUG_IN, path=other, hash="other")])
    assert bool(compare_records(old, new).conflicts) == is_conflict


def test_the_machine_is_no_part_of_the_build():
    cupti = LoadedFile("/cuda/libcupti.so", 9, "", "late", True)
    files = [EXECUTABLE, LIBRARY, replace(LIBC, size=10), PLUG_IN, cupti]
    assert found(files=files, driver="12.9", gpus=[Gpu("H100", 16)]) == (
        True,
        [("system_file", LIBC.path, False), ("gpu", "", True), ("driver", "", False)],
    )


def test_an_option_is_named_once_for_all_its_benchmarks():
    other = replace(RECORD, options={name: {"rows": "2"} for name in "abc"})
    [difference] = compare_records(RECORD, other).differences
    assert difference.benchmarks == ("a", "b")
    assert str(difference) == "the option rows was '1', and is now '2'"


def test_what_a_tool_does_not_record_never_differs():
    assert found(files=[], gpus=[Gpu("H100")], driver="", options={}) == (None, [])


def test_an_earlier_release_tells_only_that_executables_differ():
    def record(build):
        return parse_run(builders.document(build=build), Path("a.json")).meta.record

    assert compare_records(record("1"), record("2")).is_same_build is False
    assert compare_records(record("1"), record("1")).is_same_build is None


def test_nvbenchs_files_give_their_gpus_and_settings(real_results):
    copy, two = (
        read_run(min((real_results / name).glob("*.json*"))).meta.record
        for name in ("copy", "two_gpus")
    )
    assert "gpu" in {each.kind for each in compare_records(copy, two).differences}
    assert len(two.gpus) == 2 and all("min_samples" in each for each in two.settings.values())


def test_added_files_are_held_to_the_disk_by_content(tmp_path):
    header = tmp_path / "tile.h"
    header.write_text("1")
    record = with_files(RunRecord(), [header])
    header.write_text("1")
    assert changed_files(record) == outdated_by(record, record) == []
    header.write_text("2")
    assert [str(each) for each in changed_files(record)] == [f"{header} has changed"]
    header.unlink()
    assert [each.after for each in changed_files(record)] == [None]


@pytest.mark.parametrize("variable", ["PYTHONPATH", "LD_LIBRARY_PATH"])
def test_a_late_file_is_held_to_where_the_search_path_now_leads(tmp_path, monkeypatch, variable):
    for folder, content in {"old": "1", "same": "1", "new": "2"}.items():
        (tmp_path / folder / "lib").mkdir(parents=True)
        (tmp_path / folder / "lib/k").write_text(content)
    [file] = with_files(RunRecord(), [tmp_path / "old/lib/k"]).files
    stored = RunRecord([replace(file, role="late")])

    def outdated(*folders):
        monkeypatch.setenv(variable, ":".join(str(tmp_path / each) for each in folders))
        return [each.name for each in outdated_by(stored, RunRecord())]

    assert outdated("old", "new") == outdated("same") == outdated("absent") == []
    assert outdated("new") == outdated("new/lib") == [str(tmp_path / "new/lib/k")]


def test_a_command_names_its_scripts_but_not_its_data(tmp_path):
    for name in ("wrap.sh", "data.bin"):
        (tmp_path / name).touch()
    words = ["sh", "wrap.sh", "--input", "data.bin", "x" * 5000]
    assert [path.name for path in command_files(words, tmp_path)] == ["sh", "wrap.sh"]
