import json
import struct

import pytest

import builders
from nvbench_like.results import read_clocks, read_run, read_samples

STATES = 6


def share(indices, shard=None, *, gpus=("Test GPU",), not_run=(), device=0, **meta):
    """A share of a plan in which `copy` has the states 0 to 3, and `scan` 4 and 5."""

    def benchmark(name, own):
        states = [
            builders.state(
                1e-3 * (n + 1),
                {"N": n},
                index=n,
                device=device,
                status="not_run" if n in not_run else "ok",
            )
            for n in own
        ]
        whole = builders.benchmark(name, states)
        kept = [state for state in states if state["index"] in indices]
        return whole | {"devices": [device], "states": kept or None}

    meta = {
        "build": "b1",
        "plan": {"fingerprint": "p1", "states": STATES},
        "time": "2026-01",
    } | meta
    document = builders.document(
        benchmark("copy", range(4)), benchmark("scan", range(4, STATES)), gpus=gpus, **meta
    )
    if shard:
        document["meta"]["nvbench_like"]["shard"] = {"index": shard[0], "count": shard[1]}
        document["meta"]["argv"] += ["--shard", f"{shard[0]}/{shard[1]}"]
    return document


@pytest.fixture
def merge(cli, tmp_path, monkeypatch):
    """Merges documents, saved as a.json, b.json and so on, into out.json."""
    monkeypatch.chdir(tmp_path)

    def run(*documents):
        names = [f"{letter}.json" for letter, _ in zip("abcdef", documents, strict=False)]
        for name, document in zip(names, documents, strict=True):
            builders.write(tmp_path / name, document)
        return cli("merge", *names, "-o", "out.json")

    return run


def test_shards_in_any_order_give_the_file_of_one_run(merge, tmp_path):
    outcome = merge(
        share([1, 5], (3, 4), time="2026-03"),
        share([], (4, 4), time="2026-02"),
        share([0, 3], (1, 4)),
        share([2, 4], (2, 4), time="2026-02"),
    )
    assert (outcome.code, outcome.err) == (0, "out.json: 6 ok\n")
    assert json.loads((tmp_path / "out.json").read_text()) == share(range(STATES))


FIRST = share([0, 1, 2], (1, 2))
REST = [3, 4, 5]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (FIRST, "overlap: a.json and b.json both have copy [Device=0 N=0], copy [Device=0 N=1]"),
        (share([2, *REST], (2, 2)), "overlap: a.json and b.json both have copy [Device=0 N=2]\n"),
        (share([4, 5], (3, 3)), "gap: 1 of 6 states have no result; the shards have different"),
        (share(REST, (2, 2), not_run=[5]), "b.json stopped before scan [Device=0 N=5]"),
        (share(REST, build="b2"), "mixed builds: the build is b1 in a.json, but b2 in b.json"),
        (share(REST, method="nvbench"), "method is default in a.json, but nvbench in b.json"),
        (share(REST, labels={"commit": "b"}), "label commit is absent in a.json, but b in b.json"),
        (share(REST, plan={"fingerprint": "p2", "states": 6}), "b.json has plan p2 of 6 states"),
        (share(REST, plan={"fingerprint": "p1", "states": 12}), "b.json has plan p1 of 12 states"),
        (share(REST, gpus=["Other"]), "mixed GPUs: gpu is Test GPU in a.json, but Other in b.json"),
        (share(REST, plan=None), "b.json: Expected `object`, got `null` - at `$.plan`"),
        (builders.as_nvbench(builders.sweep([1])), "b.json: not written by nvbench_like"),
    ],
)
def test_files_that_do_not_fit_are_refused_by_name(merge, tmp_path, second, message):
    (tmp_path / "out.json").write_text("older")
    outcome = merge(FIRST, second)
    assert outcome.code == 2
    assert message in outcome.err
    assert (tmp_path / "out.json").read_text() == "older"


def test_a_gap_names_the_missing_shards(merge):
    outcome = merge(share([0], (1, 4)), share([2, 3], (3, 4)))
    assert outcome.code == 2
    assert "gap: 3 of 6 states have no result; no file has shard 2/4, 4/4" in outcome.err


def test_a_plan_that_claims_to_be_huge_costs_nothing(merge):
    outcome = merge(share([0], plan={"fingerprint": "p1", "states": 10**18}))
    assert outcome.code == 2
    assert f"of {10**18} states have no result" in outcome.err


def test_a_state_outside_the_plan_is_refused(merge):
    outcome = merge(share([0, 5], plan={"fingerprint": "p1", "states": 2}))
    assert outcome.code == 2
    assert "scan [Device=0 N=5] has no index in a plan of 2 states" in outcome.err


def test_a_later_run_may_supply_the_states_that_did_not_run(merge, tmp_path):
    assert merge(share(range(STATES), not_run=[4, 5]), share([4, 5])).code == 0
    assert json.loads((tmp_path / "out.json").read_text()) == share(range(STATES))


def test_states_keep_the_device_that_ran_them(merge, tmp_path):
    first = share([0, 1, 2], gpus=["Used", "Idle"])
    assert merge(first, share(REST, gpus=["Idle", "Used"], device=1)).code == 0
    run = read_run(tmp_path / "out.json")
    assert [run.device_name(s.device) for s in run.states()] == ["Used"] * 6
    benchmarks = json.loads((tmp_path / "out.json").read_text())["benchmarks"]
    assert [benchmark["devices"] for benchmark in benchmarks] == [[0, 1], [1]]


def test_machines_that_differ_get_a_warning(merge):
    outcome = merge(share([0, 1, 2], driver="12.9"), share(REST, driver="13.0"))
    assert outcome.code == 0
    assert "warning: driver is 12.9 in a.json, but 13.0 in b.json" in outcome.err


def with_plug_ins(indices, **hashes):
    late = [{"path": f"/b/{name}", "hash": hashes[name], "role": "late"} for name in hashes]
    return share(indices, files=[{"path": "/b/lib.so", "hash": "1"}, *late])


def test_the_merged_file_lists_what_any_shard_loaded(merge, tmp_path):
    assert merge(with_plug_ins([0, 1, 2], x="1"), with_plug_ins(REST, y="2")).code == 0
    files = read_run(tmp_path / "out.json").meta.record.files
    assert [file.name for file in files] == ["lib.so", "x", "y"]


def test_two_later_shards_may_not_disagree_on_a_plug_in(merge):
    shards = with_plug_ins([0]), with_plug_ins([1, 2], x="1"), with_plug_ins(REST, x="2")
    assert "mixed builds: /b/x is 1 in b.json, but 2 in c.json" in merge(*shards).err


def test_shards_may_not_find_two_libraries_by_one_name(merge):
    def found_in(folder, indices):
        late = {"path": f"/{folder}/k.so", "hash": folder, "role": "late", "searched": True}
        return share(indices, files=[{"path": "/b/lib.so", "hash": "1"}, late])

    assert "mixed builds: /2/k.so" in merge(found_in("1", [0, 1, 2]), found_in("2", REST)).err


def write_with_sidecars(path, document):
    """State N has the samples [N, N] and the clocks [N + 100, N + 100]."""
    states = [state for entry in document["benchmarks"] for state in entry["states"] or ()]
    for number, state in enumerate(states):
        for kind, suffix, offset in (("times", "-bin", 0), ("freqs", "-freqs-bin", 100)):
            file = path.parent / f"{path.name}{suffix}/{number}.bin"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(struct.pack("<f", state["index"] + offset) * 2)
            name = builders.item("filename", f"{file.parent.name}/{file.name}")
            data = [name, builders.item("size", 2)]
            state["summaries"].append({"tag": kind, "hint": f"file/sample_{kind}", "data": data})
    return builders.write(path, document)


@pytest.mark.parametrize("out", ["new/folder/all.json", "shards/odd.json"])
def test_sidecars_follow_their_states_even_onto_an_input(cli, tmp_path, out):
    write_with_sidecars(tmp_path / "shards/even.json", share([0, 2, 4]))
    write_with_sidecars(tmp_path / "shards/odd.json", share([1, 3, 5]))
    assert cli("merge", tmp_path / "shards", "-o", tmp_path / out).code == 0
    run = read_run(tmp_path / out)
    assert [read_samples(run, state) for state in run.states()] == [(n, n) for n in range(STATES)]
    assert [read_clocks(run, state)[0] for state in run.states()] == list(range(100, 106))


def test_a_state_whose_sidecar_is_gone_does_not_get_that_of_another(cli, tmp_path):
    even = write_with_sidecars(tmp_path / "even.json", share([0, 2, 4]))
    odd = write_with_sidecars(tmp_path / "odd.json", share([1, 3, 5]))
    (tmp_path / "odd.json-bin/0.bin").unlink()
    outcome = cli("merge", even, odd, "-o", tmp_path / "all.json")
    assert "warning: the sample files of copy [Device=0 N=1] were not found" in outcome.err
    run = read_run(tmp_path / "all.json")
    assert [read_samples(run, state) for state in run.states()][:3] == [(0, 0), (), (2, 2)]
