"""`ab` on real executables, on the fake runtime."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from gated_suite import GatedSuite, planted
from nvbench_like.ab import touched
from nvbench_like.ab.job import run_job
from nvbench_like.ab.request import Request, Side
from nvbench_like.kernels.touched import Touch
from nvbench_like.verdict import Note, Policy

FEW = "-a Elements[pow2]=10 --max-time 0.002 --batch-target-time 0.002"
"""One state of each type, measured so briefly that a test takes little time."""
BRIEFLY = "--max-time 0.002 --batch-target-time 0.002"
ONE = "-a Elements[pow2]=10 -a T=I16"


@pytest.fixture
def suite(tmp_path, cli, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return GatedSuite(tmp_path, cli)


def test_a_pattern_gives_one_verdict_and_each_fault_costs_only_its_executable(suite):
    suite.add("scan", new={"factor": 1.1})
    suite.add("sort")
    suite.add("gone", sides=["old"])
    suite.add("added", sides=["new"])
    suite.add("broken", new={"aborts": 1})
    assert suite.ab(args=FEW) == 1
    assert Counter((row["file"], row["verdict"]) for row in suite.report["states"]) == {
        ("scan.base", "slower"): 1,
        ("scan.base", "same"): 2,
        ("sort.base", "same"): 3,
        ("gone.base", "missing"): 3,
        ("added.base", "new"): 3,
        ("broken.base", "failed"): 3,
    }
    assert "Abort" in suite.outcome.out
    assert not suite.setups("gone", "old")
    costs = {each["file"]: each["setups"] for each in suite.report["time_spent"]}
    assert costs["sort.base"] == 2 * len(suite.setups("sort", "new")) == 24


@pytest.mark.parametrize(("flags", "code"), [((), 3), (("--report-only", "scan.base"), 0)])
def test_a_baseline_that_cannot_start_does_not_pass(suite, flags, code):
    suite.add("scan", old={"aborts": 1}, new={"factor": 2})
    suite.add("sort")
    assert suite.ab(*flags, args=FEW) == code
    assert ("of the baseline measured nothing" in " ".join(suite.outcome.out.split())) == bool(code)


def test_a_waiver_and_a_selection_can_name_an_executable(suite):
    for name in ("scan", "sort"):
        suite.add(name, new={"factor": 1.3})
    args = f"{ONE} {BRIEFLY}"
    assert suite.ab("--accept", "scan*<=35%", args=args) == 1
    assert {row["file"] for row in suite.report["states"] if row["fails"]} == {"sort.base"}
    before = suite.setups("sort", "new")
    assert suite.ab("-b", "scan.base", "--accept", "scan*<=35%", args=args) == 0
    assert suite.setups("sort", "new") == before


def test_a_flag_that_both_sides_refuse_is_bad_input(suite):
    suite.add("scan")
    assert suite.ab(args="-a Absent=1") == 2
    assert "Absent" in suite.outcome.err


def test_a_pattern_that_matches_nothing_is_bad_input(suite):
    suite.add("scan", sides=["old"])
    assert suite.ab() == 2
    assert "matches no executable" in suite.outcome.err


def test_a_check_sees_both_records_after_the_first_round_and_can_end_the_job(suite, tmp_path):
    suite.add("scan")
    suite.add("sort")
    seen = []

    def check(first):
        seen.append(first)
        return Note.of("shared_files", files=["libwork.so"])

    sides = (Side([f"./*.base {FEW}"], tmp_path / side) for side in ("old", "new"))
    comparison = run_job(Request(*sides), Policy(), check=check).comparison
    assert comparison.exit_code == 3
    [(name, old, new, _)] = seen
    assert [side.record.files[0].path for side in (old, new)] == [
        str(tmp_path / side / name) for side in ("old", "new")
    ]
    assert len(suite.setups("scan", "new") + suite.setups("sort", "new")) == 3


def test_a_budget_under_one_round_samples_every_type_and_names_the_budget_for_all(suite):
    suite.add("scan", setup=0.1, last_case=10)
    assert suite.ab("--budget", 6, "--seed", 1, program="scan.base") == 0
    report = suite.report
    assert report["outcome"] == "sampled"
    assert 0 < report["counts"]["not_measured"] < 120
    ends = {(each.type_size, each.elements) for each in suite.setups("scan", "new")[:6]}
    assert ends == {(size, count) for size in (1, 2, 4) for count in (2**10, 2**22)}
    assert report["coverage"]["seconds_for_all"] > 120 * 2 * 0.1


def test_a_sample_without_every_type_does_not_pass(suite):
    suite.add("scan", setup=0.6)
    assert suite.ab("--budget", 2, program="scan.base") == 3
    assert suite.report["outcome"] == "sampled"


def test_a_budget_that_ends_before_the_baseline_is_listed_does_not_pass(suite):
    suite.add("scan", old={"startup": 600})
    assert suite.ab("--budget", 1) == 3
    assert set(suite.report["counts"]) == {"not_measured"}


def test_an_executable_that_hangs_at_start_up_fails_only_its_own_states(suite, monkeypatch):
    monkeypatch.setenv("NVBENCH_LIKE_STARTUP_TIMEOUT", "2")
    suite.add("scan", new={"startup": 600})
    suite.add("sort")
    assert suite.ab(args=f"{ONE} {BRIEFLY}") == 1
    assert suite.report["counts"] == {"failed": 1, "same": 1}


@pytest.mark.nightly
def test_a_budget_finds_and_confirms_a_narrow_slowdown(suite):
    suite.add("scan", new={"factor": 1.1}, setup=0.03, last_case=20)
    suite.add("sort", setup=0.03, last_case=20)
    commands = (f"env SIDE={side} {suite.folder}/{side}/*.base" for side in ("old", "new"))
    assert suite.run("ab", *commands, "--budget", 8, "--json", suite.folder / "verdict.json") == 1
    assert set() < suite.states("slower") <= planted("scan")
    assert suite.report["counts"]["not_measured"] > 300


@pytest.mark.nightly
def test_touched_executables_go_first_and_the_others_are_only_sampled(suite, monkeypatch):
    for name in ("a", "b", "c"):
        suite.add(name, setup=0.1)
    with (suite.folder / "new/c.base").open("ab") as program:
        program.write(b"changed")
    monkeypatch.setattr(touched, "what_changed", lambda old, new: Touch(other_code=True))
    assert suite.ab("--budget", 4.5) == 0
    types = {name: {each.type_size for each in suite.setups(name, "new")} for name in "abc"}
    assert len(types["c"]) == 3
    assert all(types.values())
    firsts = {name: int(suite.setups(name, "new")[0].process) for name in "abc"}
    assert min(firsts, key=firsts.get) == "c"
    assert suite.report["coverage"]["touched"] == 12


@pytest.mark.nightly
def test_the_types_that_launch_a_changed_kernel_go_first(suite, monkeypatch):
    suite.add("scan", new={"launches_extra": 1}, setup=0.05, last_case=10)
    with (suite.folder / "new/scan.base").open("ab") as program:
        program.write(b"changed")
    touch = Touch(device_code=True, kernels=frozenset(["gated::extra_kernel()"]))
    monkeypatch.setattr(touched, "what_changed", lambda old, new: touch)
    monkeypatch.setenv("FAKE_CUDA_KERNELS", "extra_kernel=1e-7")
    assert suite.ab("--budget", 5, "--threshold", 5) == 0
    # The baseline is never traced, so its first process is the first screening.
    assert [each.type_size for each in suite.setups("scan", "old")[:2]] == [2, 2]
    coverage = suite.report["coverage"]
    assert 2 < coverage["touched_measured"] <= coverage["touched"] == 40


def test_several_gpus_share_the_work_and_a_pair_stays_on_one(suite, monkeypatch):
    monkeypatch.setenv("FAKE_CUDA_DEVICES", "3")
    suite.add("scan", new={"factor": 1.1})
    suite.add("sort")
    assert suite.ab("--gpus", "0,2", args=FEW) == 1
    assert suite.states("slower") == {("scan.base", "I16", 2**10)}
    used = set()
    for name in ("scan", "sort"):
        old, new = ([each[1:] for each in suite.setups(name, side)] for side in ("old", "new"))
        assert sorted(old) == sorted(new)
        used |= {gpu for gpu, *_ in new}
    assert used == {"0", "2"}


def test_a_gpu_model_that_is_left_out_is_named(suite, monkeypatch):
    monkeypatch.setenv("FAKE_CUDA_DEVICES", "h100,t4")
    suite.add("scan")
    assert suite.ab(args=f"{ONE} {BRIEFLY}") == 0
    assert len(suite.report["states"]) == 1
    assert any("T4" in each and "--device 1" in each for each in suite.report["warnings"])


def test_shards_split_the_matched_states_and_merge_into_one_verdict(suite):
    suite.add("scan", new={"first_case": 0, "factor": 1.1}, last_case=2)
    files = [suite.folder / f"{index}.json" for index in (1, 2, 3)]
    codes = [suite.ab("--shard", f"{file.stem}/3", args=FEW, file=file.name) for file in files]
    assert sorted(codes)[0] == 0
    outputs = "--json", suite.folder / "verdict.json", "--markdown", suite.folder / "comment.md"
    assert suite.run("merge", *files, *outputs, "--html", suite.folder / "page.html") == 1
    assert suite.report["counts"] == {"slower": 2, "new": 3, "same": 4}
    assert suite.report["coverage"]["combinations"] == 3
    assert "ncu" in suite.report["states"][0]["explanation"]["commands"]
    assert "Failed" in (suite.folder / "comment.md").read_text()
    page = (suite.folder / "page.html").read_text()
    assert "Multiprocessors" in page and "<p>Fake H100 · " in page

    assert suite.run("merge", *files[:2]) == 2
    assert "missing: 3/3" in suite.outcome.err
    document = json.loads(files[2].read_text())
    for key, value, words in (("evidence", "AAAA", "damaged"), ("fingerprint", "0", "different")):
        files[2].write_text(json.dumps(document | {"shard": document["shard"] | {key: value}}))
        assert suite.run("merge", *files) == 2
        assert words in suite.outcome.err


def test_a_shard_that_fails_leaves_no_earlier_verdict_to_merge(suite):
    suite.add("scan")
    (earlier := suite.folder / "1.json").write_text("{}")
    assert suite.ab("--shard", "1/2", program="*.absent", file="1.json") == 2
    assert not earlier.exists() and (suite.folder / "1.json.old").read_text() == "{}"


def test_a_shard_inside_both_commands_loses_no_state_when_one_is_added(suite):
    suite.add("scan", new={"first_case": 0}, last_case=2)
    counts = Counter()
    for index in (1, 2):
        assert suite.ab(args=f"{FEW} --shard {index}/2", program="scan.base") == 0
        counts.update(suite.report["counts"])
    assert counts == {"same": 6, "new": 3}


def test_a_coarse_threshold_clears_with_one_pair_and_fails_a_large_slowdown(suite):
    suite.add("scan", new={"factor": 1.1}, last_case=2, shift=0.002)
    assert suite.ab("--threshold", 5, args=BRIEFLY) == 1
    assert suite.states("slower") == planted("scan")
    assert suite.report["counts"] == {"slower": 4, "same": 20}
    assert len([each for each in suite.setups("scan", "new") if each.type_size == 4]) <= 12


def test_a_state_that_is_slow_only_after_its_neighbour_is_slower(suite):
    suite.add("scan", new={"factor_after_neighbour": 1.5})
    assert suite.ab(args=FEW) == 1
    assert suite.report["states"][0]["change"] == pytest.approx(0.5, abs=0.01)


def test_a_state_that_was_skipped_for_being_quick_is_measured_on_both_sides(suite):
    suite.add("scan", new={"factor": 10}, seconds=3e-4)
    assert suite.ab(args=f"{FEW} --skip-time 5e-4") == 1
    assert suite.report["counts"] == {"slower": 1, "skipped": 2}
    assert suite.report["states"][0]["change"] == pytest.approx(9, rel=0.01)


def test_both_sides_are_timed_alike_where_one_has_work_on_another_stream(suite):
    suite.add("scan", new={"factor": 0.1, "escapes": 2e-3})
    assert suite.ab(args=f"{ONE} {BRIEFLY}") == 1
    assert suite.report["states"][0]["verdict"] == "slower"
    assert suite.report["states"][0]["change"] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("both", "new", "code"),
    [
        ({}, {"stalls_every": 30}, 1),
        pytest.param({"min_samples": 200}, {"stalls_every": 90}, 1, marks=pytest.mark.nightly),
        ({}, {"factor": 0.5, "slow_call": 3}, 0),
        ({}, {"slow_call": 25}, 0),
    ],
)
def test_a_stall_is_found_if_it_recurs(suite, monkeypatch, both, new, code):
    monkeypatch.setenv("FAKE_CUDA_PACED", "1")
    suite.add("scan", new=new, stall=0.02, **both)
    assert suite.ab("--metric", "cold", args=f"{ONE} --no-batch") == code
    assert ("cold mean" in suite.outcome.out) == bool(code)


def test_when_every_state_fails_the_first_reason_is_given(suite, monkeypatch):
    monkeypatch.setenv("FAKE_CUDA_KERNELS", "sleep_kernel=faults")
    suite.add("scan")
    assert suite.ab(args=ONE, program="scan.base") == 2
    assert "illegal" in suite.outcome.err.lower()


@pytest.mark.parametrize(("comment", "is_one_build"), [("", True), ("# other", False)])
def test_a_wrapper_script_is_part_of_the_build(suite, comment, is_one_build):
    suite.add("scan", sides=["old"])
    (suite.folder / "new").mkdir()
    for side, text in (("old", ""), ("new", comment)):
        script = suite.folder / side / "wrapper"
        script.write_text(f'#!/bin/sh\n{text}\nexec {suite.folder}/old/scan.base "$@"\n')
        script.chmod(0o755)
    suite.ab(args=f"{ONE} {BRIEFLY}", program="wrapper")
    assert ("one build" in suite.outcome.out) == is_one_build


@pytest.mark.nightly
def test_a_candidate_that_hangs_does_not_pass_as_unreached(suite):
    suite.add("scan", new={"hangs": 1000})
    assert suite.ab("--budget", 60, args=FEW) == 1
    assert suite.states("failed") == {("scan.base", "I16", 2**10)}


@pytest.mark.nightly
def test_a_hang_looks_slower_if_the_budget_is_too_short_to_be_sure(suite, monkeypatch):
    # So that the budget can be long enough for a busy machine.
    monkeypatch.setattr("nvbench_like.ab.ledger._HANG_SECONDS", 1000)
    suite.add("scan", new={"hangs": 1000})
    assert suite.ab("--budget", 20, args=FEW) == 3
    assert suite.states("suspect") == {("scan.base", "I16", 2**10)}
    assert "had not ended after" in suite.outcome.out


@pytest.mark.parametrize(("flags", "code"), [((), 2), (("--commits", "HEAD..HEAD"), 0)])
def test_shards_of_two_builds_merge_only_if_they_are_of_one_commit(suite, project, flags, code):
    suite.add("scan", last_case=2)
    for index in (1, 2):
        suite.ab("--shard", f"{index}/2", "--threshold=20", *flags, args=FEW, file=f"{index}.json")
        with (suite.folder / "new/scan.base").open("ab") as program:
            program.write(b"rebuilt")
    assert suite.run("merge", suite.folder / "1.json", suite.folder / "2.json") == code
    assert ("new/scan.base has changed" in suite.outcome.err) == (code == 2)


def test_a_wrapper_that_starts_two_benchmarks_is_refused(suite):
    suite.add("scan")
    suite.add("sort")
    for side in ("old", "new"):
        script = suite.folder / side / "all.sh"
        lines = (f'{script.parent}/{name}.base "$@" >/dev/null\n' for name in ("scan", "sort"))
        script.write_text("#!/bin/sh\n" + "".join(lines))
        script.chmod(0o755)
    for program in ("all.sh", "*.sh"):
        assert suite.ab(args=FEW, program=program) == 2
        assert "more than one benchmark" in suite.outcome.err
    assert suite.run("run", script, "--out", suite.folder / "out") == 2
    assert "pattern" in suite.outcome.err and not suite.setups("scan", "new")


@pytest.mark.parametrize(("sides", "is_binary"), [(["old"], False), (["old", "new"], True)])
def test_a_program_without_the_execute_bit_is_refused(suite, sides, is_binary):
    for name in "scan", "sort":
        suite.add(name)
    for side in sides:
        file = suite.folder / side / "scan.base"
        file.unlink()
        file.write_bytes(Path("/bin/sh").read_bytes() if is_binary else b"#!/bin/sh\n")
    assert suite.ab(args=FEW) == 2 and "chmod +x" in suite.outcome.err


def test_a_library_that_only_a_later_process_loads_is_checked_too(suite, monkeypatch):
    suite.add("scan")
    monkeypatch.setenv("SHARED", os.environ["NVBENCH_LIKE_FIXTURES"] + "/plugin.so")
    script = 'test -e "${0%/*}/scan.base.log" && export LD_PRELOAD=$SHARED\n'
    for side in "old", "new":
        (file := suite.folder / side / "run.sh").write_text(
            f'#!/bin/sh\n{script}exec "${{0%/*}}/scan.base" "$@"\n'
        )
        file.chmod(0o755)
    assert suite.ab(args=f"{ONE} {BRIEFLY}", program="run.sh") == 3
    assert "plugin.so" in suite.outcome.out
