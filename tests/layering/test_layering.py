"""Holds the library's sources to the layers of docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "nvbench_like"
PUBLIC = LIBRARY / "include/nvbench_like"
SOURCES = sorted(p for p in LIBRARY.rglob("*") if p.suffix in {".hpp", ".cpp", ".cuh", ".cu"})

DIRECTLY_BELOW = {
    "core": [],
    "stats": ["core"],
    "cli": ["core"],
    "plan": ["core"],
    "gpu": ["core"],
    "store": ["core"],
    "isolate": ["core"],
    "analyse": ["stats"],
    "measure": ["analyse", "gpu"],
    "report": ["analyse", "store"],
    "bench": ["measure"],
    "run": ["bench", "plan", "store", "isolate"],
    "app": ["run", "cli", "report"],
    "compat": ["app"],
}


def folder_of(path):
    return path.relative_to(PUBLIC if PUBLIC in path.parents else LIBRARY).parts[0]


def reachable(start, successors):
    seen, unread = set(), list(start)
    while unread:
        if (item := unread.pop()) not in seen:
            seen.add(item)
            unread += successors(item)
    return seen


def includes(path):
    source = path if path.exists() else path.with_name(f"{path.name}.in")
    return re.findall(r'(?m)^#\s*include [<"](.+?)[>"]', source.read_text())


def own_includes(path):
    names = [name for name in includes(path) if name.startswith("nvbench_like/")]
    return [PUBLIC.parent / n if (PUBLIC.parent / n).exists() else ROOT / n for n in names]


def code_of(path):
    """The source without its comments and strings."""
    return re.sub(r'//.*|"(?:\\.|[^"\\\n])*"', "", path.read_text())


def test_every_folder_has_a_layer():
    assert {folder_of(path) for path in SOURCES} == DIRECTLY_BELOW.keys()


@pytest.mark.parametrize("folder", DIRECTLY_BELOW)
def test_includes_point_downwards(folder):
    allowed = reachable([folder], DIRECTLY_BELOW.get)
    assert not [
        (path.name, header)
        for path in SOURCES
        if folder_of(path) == folder
        for header in own_includes(path)
        if folder_of(header) not in allowed
    ]


def test_public_headers_are_those_that_users_reach_and_include_no_other_library():
    public = reachable((LIBRARY / "compat").rglob("*.cuh"), own_includes)
    ours = {path for path in public if path.exists() and folder_of(path) != "compat"}
    assert ours == {path for path in SOURCES if PUBLIC in path.parents}
    assert not [
        (path.name, name)
        for path in public
        for name in includes(path)
        if re.match("fmt/|nlohmann/|cupti|nvml|nvperf|nvtx", name)
    ]


def test_only_the_gpu_folder_calls_cuda():
    calls = {
        (str(path.relative_to(LIBRARY)), call)
        for path in SOURCES
        if folder_of(path) != "gpu"
        for call in re.findall(r"\b(?:cuda|cu|cupti|nvml|nvtx)[A-Z]\w*(?=\()|<<<", code_of(path))
    }
    # The launch error is read in the user's file, which may have a runtime of its own.
    assert {call for _, call in calls} == {"cudaGetLastError"}
    assert len(calls) == 1, calls


def files_that_spell(pattern):
    return {
        str(path.relative_to(LIBRARY))
        for path in SOURCES
        if re.search(pattern, re.sub(r"//.*", "", path.read_text()))
    }


def test_tags_are_spelt_in_one_place():
    assert files_that_spell(r'"[^"\n]*\bnv/') == {"analyse/tags.cpp"}


def test_the_names_of_modes_and_timers_are_read_in_two_places():
    asks = r'[!=]= "(events|cupti|both|cold|dirty|warm|nvbench)"|\.(run_once|smoke)\b(?!;)'
    assert files_that_spell(asks) == {"core/settings.cpp", "measure/protocol.cpp"}
