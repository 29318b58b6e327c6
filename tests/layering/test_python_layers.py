"""Holds the Python package to the layers and the rules of docs/architecture.md."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest

from nvbench_like import verdict
from nvbench_like.views.comparison import notes

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "python_scripts" / "nvbench_like"
HELPERS = {"launch_stalls", "errors", "files", "folders", "limits", "masking", "words"}
MOST_IMPORTS_IN_FUNCTIONS = 10

PHRASE = re.compile(r"[A-Za-z]{2,} [a-z]{2,}")
WORD_IN_SENTENCE = re.compile(r"[a-z]{3} | [a-z]{3}")
SENTENCE = re.compile(
    r"(\.message|\breason|\bsentence)$|^(row_note|worded|closing_line|next_step)\("
)
SEARCHES = {
    *("startswith", "endswith", "find", "index", "count", "split", "partition", "rpartition"),
    *("replace", "translate", "removeprefix", "removesuffix"),
    *("compile", "search", "match", "fullmatch", "findall", "sub"),
}
MAY_HOLD_WORDS = {
    "verdict/matching.py",  # The name of a pair of devices.
    "verdict/overlap.py",  # Parts of its errors.
    "verdict/thresholds.py",  # A part of tomllib's error.
}
READ_OTHER_PROGRAMS = {
    *("results", "programs", "repo", "kernels", "suite", "ab", "history", "tune", "words"),
    *("verdict/thresholds.py", "views/kernel_names.py"),
}
"""These may look for a phrase, in what a compiler, a library or a stored file says."""

DIRECTLY_BELOW = {
    "results": [],
    "stats": [],
    "render": [],
    "records": ["results"],
    "programs": ["results"],
    "verdict": ["results", "stats"],
    "repo": ["programs"],
    "kernels": ["programs"],
    "suite": ["programs"],
    "explain": ["verdict", "programs"],
    "ab": ["explain", "repo", "suite", "kernels"],
    "bisect": ["ab"],
    "history": ["verdict", "repo"],
    "tune": ["ab", "suite"],
    "views": ["bisect", "tune", "kernels", "history", "records", "render"],
    "cli": ["views"],
}
TREES = {path.relative_to(PACKAGE): ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}


def part_of(path):
    return path.parts[0].removesuffix(".py")


def below(part):
    return {part}.union(*map(below, DIRECTLY_BELOW.get(part, ())))


def nodes(kind):
    for path, tree in TREES.items():
        yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


def own_imports():
    """Each file, with the words after `nvbench_like` of each name that it imports."""
    for path, node in nodes(ast.Import | ast.ImportFrom):
        assert not getattr(node, "level", 0), f"{path} has a relative import"
        for alias in node.names:
            first, *rest = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".").split(".")
            if first == "nvbench_like" and rest and not part_of(path).startswith("__"):
                yield path, rest


def test_every_part_has_a_layer():
    parts = {part_of(path) for path in TREES} - {"__init__", "__main__"}
    assert parts == DIRECTLY_BELOW.keys() | HELPERS


def test_imports_point_downwards():
    assert not [
        (str(path), words[0])
        for path, words in own_imports()
        if words[0] not in below(part_of(path)) | HELPERS
    ]


def test_verdict_is_imported_only_through_its_init():
    assert not [
        (str(path), words)
        for path, words in own_imports()
        if words[0] == "verdict" != part_of(path)
        if words[1:] and (words[2:] or words[1] not in verdict.__all__)
    ]


def test_no_two_public_classes_share_a_name():
    places = defaultdict(list)
    for path, node in nodes(ast.ClassDef):
        if not node.name.startswith("_"):
            places[node.name].append(str(path))
    assert places["Table"] == ["render/document.py"]
    assert not {name: files for name, files in places.items() if len(files) > 1}


def test_few_imports_are_inside_functions():
    inside = {
        (str(path), node.lineno)
        for path, function in nodes(ast.FunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert len(inside) <= MOST_IMPORTS_IN_FUNCTIONS, sorted(inside)


def calls(name):
    return [(path, n) for path, n in nodes(ast.Call) if ast.unparse(n.func).endswith(name)]


@pytest.mark.parametrize("name", ["print", "stdout.write", "stderr.write"])
def test_only_the_commands_print(name):
    assert not [
        (str(path), node.lineno)
        for path, node in calls(name)
        if ast.unparse(node.func).removeprefix("sys.") == name
        if part_of(path) not in ("cli", "render")
    ]


def texts_in(node):
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return [each for each in constants if isinstance(each, str)]


def phrases_in(node):
    """The literals of two words or more, but for docstrings and the messages of errors."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.Raise):
        return []
    if isinstance(node, ast.Constant):
        return [text for text in texts_in(node) if PHRASE.search(text)]
    return [text for child in ast.iter_child_nodes(node) for text in phrases_in(child)]


def made_notes():
    return [(p, n) for p, n in nodes(ast.Call) if ast.unparse(n.func) in ("Note", "Note.of")]


def test_a_note_is_given_values_and_no_words():
    assert made_notes()
    assert not [
        (str(path), node.lineno)
        for path, node in made_notes()
        if any(" " in text for text in texts_in(node))
    ]


def test_what_judges_or_explains_holds_no_words():
    """So no sentence can reach a note by way of a variable either."""
    found = {
        str(path): phrases
        for path, tree in TREES.items()
        if part_of(path) in ("stats", "verdict", "explain") and (phrases := phrases_in(tree))
    }
    assert not {path: found[path] for path in found.keys() - MAY_HOLD_WORDS}


def test_each_kind_of_note_is_made_below_the_views_and_worded_in_them():
    named = {kind for _, node in made_notes() for kind in texts_in(node.args[0])}
    assert named <= notes._WORDS.keys()
    below_views = (tree for path, tree in TREES.items() if part_of(path) != "views")
    assert notes._WORDS.keys() <= {text for tree in below_views for text in texts_in(tree)}


def searches_a_sentence(node, may_seek_phrases=False):
    """Whether it looks into a message or a reason, or looks for a phrase in any text."""
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
        subjects, sought = node.comparators, [node.left]
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in SEARCHES:
        is_pattern = ast.unparse(node.func.value) == "re" or ast.unparse(node.func.value).isupper()
        subjects, sought = node.args[-1:] if is_pattern else [node.func.value], node.args[:1]
    else:
        return False
    if any(SENTENCE.search(ast.unparse(each)) for each in subjects):
        return True
    texts = [text for each in sought if isinstance(each, ast.Constant) for text in texts_in(each)]
    return not may_seek_phrases and any(map(WORD_IN_SENTENCE.search, texts))


@pytest.mark.parametrize(
    "code",
    [
        "hint.message.translate(digits)",
        "'noisy' in row_note(row)",
        "_PATTERN.search(state.reason)",
        "name.removesuffix(' time')",
        "re.compile('--rename .*')",
        "'is slower' in text",
    ],
)
def test_the_search_of_a_sentence_is_recognised(code):
    assert any(map(searches_a_sentence, ast.walk(ast.parse(code))))


def test_no_code_searches_a_sentence():
    """The parsers are left out: a stored file gives some facts in no other form."""
    assert not [
        (str(path), ast.unparse(node))
        for path, node in nodes(ast.Compare | ast.Call)
        if part_of(path) != "results"
        if searches_a_sentence(node, bool({part_of(path), str(path)} & READ_OTHER_PROGRAMS))
    ]


def test_only_results_spells_a_tag():
    assert not [
        (str(path), line)
        for path in TREES
        if part_of(path) != "results"
        for line in (PACKAGE / path).read_text().splitlines()
        if re.search(r"\bnv/", line) and "help=" not in line
    ]
