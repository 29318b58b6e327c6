"""A secret that is given as a variable, a flag and a URL is in no file or stream afterwards."""

from pathlib import Path

import pytest

from nvbench_like.cli.main import SUMMARIES
from traps.builds import Build
from traps.columns import Asker
from traps.leaks import files_with_secret
from traps.table import SECRET, TRAPS

TRAP = TRAPS["a secret"]
URL = f"https://me:{SECRET}4@example.invalid/x"
LABELS = f"--label API_KEY={SECRET}5 --label source={URL}"
FIELDS = {
    "ok": f"{TRAP.prefix} ok/build/bench -b base {TRAP.flags} {LABELS}",
    "fails": f"{TRAP.prefix} fails/build/bench -b base {TRAP.flags} {LABELS}",
    "crashes": f"{TRAP.prefix} crashes/build/bench -b base {TRAP.flags} {LABELS}",
    "own": f"{TRAP.prefix} build/bench -b base {TRAP.flags}",
    "absent": f"{TRAP.prefix} ./absent {TRAP.flags}",
    "broken": f"{TRAP.prefix} sh -c 'echo error: $HF_TOKEN {URL}; exit 1' {TRAP.flags}",
    "build": f"{TRAP.prefix} sh build.sh {URL} --token {SECRET}6",
}
"""Commands with secrets. A state of `fails` quotes its flag, and `broken` prints its variable."""
VERDICTS = "--md v.md --junit v.xml --json v.json --html v.html --display explain"
COPY = (
    " && cp ok/build/bench {{output}} && cp ok/build/library.so $(dirname {{output}})"
    " && echo {{defines}} > {{output}}.flags"
)

USES = {
    "run": {
        "run {ok} -o out --jsonbin": 0,
        "run {fails} -o failed --shards 2": 1,
        "run {broken} -o broken": 2,
        "run {absent} -o absent": 2,
    },
    "merge": {"merge 1.json 2.json -o all.json": 0, "merge ok.json 1.json -o all.json": 2},
    "show": {"show ok.json fails.json": 0, "show fails.json --md": 0, "show fails.json --csv": 0},
    "report": {"report ok.json fails.json": 0},
    "plot": {"plot ok.json -x Case -o plot.svg": 0},
    "ab": {
        f"ab {{ok}} {{fails}} {VERDICTS}": 1,
        "ab {ok} {ok} --save-profile noise.json": 0,
        "ab {ok} {ok} --shard 1/2 --json share.json": 0,
        "ab {ok} {broken}": 2,
        "ab {ok} {absent}": 2,
    },
    "compare": {f"compare ok.json fails.json {VERDICTS}": 1, "compare ok.json other.json": 3},
    "history": {
        "history add --db h.db ok.json --commit a": 0,
        "history add --db h.db fails.json --commit b": 0,
        "history check --db h.db --json check.json --build {build}": 3,
        "history report --db h.db --build {build}": 0,
        "history labels --db h.db": 0,
        "history export --db h.db -o rows.json": 0,
        f"compare fails.json --history h.db {VERDICTS}": 1,
    },
    "bisect": {
        "bisect HEAD~ HEAD --build {build} {own}": 0,
        "bisect HEAD~ HEAD --build {broken} {own}": 2,
        f"ab --against HEAD~ --build {{build}} {{own}} {VERDICTS}": 1,
        "ab --against HEAD~ --build {broken} {own}": 2,
    },
    "profile": {"profile ok.json other.json third.json -o noise.json": 0},
    "kernels": {"kernels build/bench --against HEAD~ --build {broken} --json k.json": 2},
    "timeline": {"timeline fails.json": 2},
    "tune": {
        "tune {fails} --over Case -o axes": 0,
        "tune {broken} --over Case -o broken": 2,
        "tune {built} -D N=1,2 --build {copy} -o macros": 0,
        "tune {built} -D N=1,2 --build {broken_copy} -o unbuilt": 2,
    },
    "best": {"best fails.json --over Case --json best.json --html best.html": 0},
    "clean": {"ab --against HEAD~ --build {broken} {own}": 2, "clean": 0},
    "completion": {"completion bash": 0},
}
"""For each command, lines to run and their exit codes."""
FIELDS |= {
    "built": f"{TRAP.prefix} {{output}} -b base -a Case=usual {TRAP.flags}",
    "copy": f"{TRAP.prefix} true {URL}{COPY.format()}",
    "broken_copy": FIELDS["broken"] + COPY.format(),
}


@pytest.fixture
def asker(cli, monkeypatch, tmp_path):
    """Afterwards it searches all that was printed, and the files, caches among them."""
    asker = Asker(TRAP, cli, monkeypatch)
    asker.commits(Build(), Build(us=200))
    for name, ends in {"ok": "", "fails": "throw", "crashes": "crash"}.items():
        Build(ends=ends).make(name)
    Path(".git/info/exclude").write_text("/*\n")
    yield asker
    assert SECRET not in asker.text
    assert not files_with_secret(tmp_path)


def start(asker, field, flags):
    return asker.start("sh", "-c", f"{FIELDS[field]} --max-time 0 {flags}")


def test_by_the_executable(asker):
    assert start(asker, "fails", "--jsonbin a.json --csv a.csv --md a.md").returncode == 2
    assert "refused ***" in asker.text and "me:***@" in Path("a.json").read_text()
    start(asker, "crashes", "--no-isolate --json b.json")
    assert list(Path().glob("*b.json*journal*")), "the run that died left no journal to search"
    for flags in "--resume --json b.json --rows 2", "--dry-run", "--jsonlist-benches", "--typo":
        start(asker, "ok", flags)
    start(asker, "ok", f"--no-such-token={SECRET}7")
    start(asker, "ok", f"{URL}")


@pytest.mark.nightly
@pytest.mark.parametrize("command", SUMMARIES)
def test_by_a_command(asker, command):
    results = {"1.json": "--shard 1/2", "2.json": "--shard 2/2", "ok.json": "", "third.json": ""}
    for file, flags in (results | {"other.json": f"--token {SECRET}8"}).items():
        start(asker, "ok", f"--json {file} {flags}")
    start(asker, "fails", "--json fails.json")
    codes = {
        line: asker.tool(*(word.format(**FIELDS) for word in line.split())).code
        for line in USES[command]
    }
    assert codes == USES[command], asker.text
