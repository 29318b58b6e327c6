"""An `Accept-Slowdown` line survives a squash, and ends with the change that it was written for."""

import pytest

WAIVER = "Accept-Slowdown: copy<=210% bounds checks"


@pytest.mark.parametrize(
    "message",
    [
        f"Squashed (#7)\n\n* Check bounds\n\n{WAIVER}\n\n* Mend a typo\n\nProse.",
        f"Squashed commit of the following:\n\n    Check bounds\n\n    {WAIVER}\n    More prose.",
        f"Titles only (#7)\n\n* Check bounds\n* {WAIVER}",
    ],
)
def test_the_line_counts_anywhere_in_a_message(against, project, message):
    project.commit(message, 300)
    code, out, _ = against("HEAD~")
    assert code == 0 and "bounds checks" in out and "prose" not in out.lower()


@pytest.mark.parametrize("is_empty", [False, True])
@pytest.mark.parametrize("how", ["revert", "by hand"])
def test_a_waiver_ends_with_a_revert(against, project, is_empty, how):
    base = project.git("rev-parse", "HEAD")
    slow = project.commit("Check bounds" if is_empty else f"Check bounds\n\n{WAIVER}", 300)
    if is_empty:
        project.commit(f"Accept it\n\n{WAIVER}", 300)
    assert against(base).code == 0
    if how == "revert":
        project.commit(f"Undo\n\nThis reverts commit {slow}.", 100, include="// Other text.")
    else:
        project.commit("Undo")
    project.commit("Something else", 250)
    code, out, _ = against(base)
    assert code == 1 and "took that change back" in out


def test_a_waiver_returns_with_its_change(against, project):
    base = project.git("rev-parse", "HEAD")
    project.commit(f"Check bounds\n\n{WAIVER}", 300)
    for code in (None, 0, None):
        project.git("revert", "--no-edit", "HEAD")
        assert code is None or against(base).code == code
    project.commit("Something else", 250)
    assert against(base).code == 1


@pytest.mark.parametrize(("costs", "waived"), [([300], 0), ([290, 300], 0), ([300, 300], 1)])
def test_a_waiver_ends_once_the_baseline_has_a_copy_of_its_change(against, project, costs, waived):
    project.git("checkout", "-q", "-b", "topic")
    for number, cost in enumerate(costs):
        project.commit(WAIVER if number == waived else "Work", cost)
    project.git("checkout", "-q", "main")
    project.commit("Squashed", 300)
    project.git("checkout", "-q", "topic")
    project.git("merge", "-q", "--no-edit", "main")
    project.commit("Other work", 300, 150)
    assert against("main").code == 1


@pytest.mark.parametrize(("later", "code"), [("Mend a typo", 0), ('Revert "Check bounds"', 1)])
def test_a_squash_does_not_revive_a_reverted_waiver(against, project, later, code):
    project.commit(f"Squashed (#7)\n\n* Check bounds\n\n{WAIVER}\n\n* {later}\n\n* Other", 250)
    assert against("HEAD~").code == code


def test_a_squash_does_not_revive_the_waiver_of_an_earlier_squash(against, project):
    project.git("branch", "topic")
    for message, cost, code in (f"Check\n\n{WAIVER}", 150, 0), ("Other", 250, 1):
        project.git("checkout", "-q", "topic")
        project.git("merge", "-q", "--no-edit", "main")
        project.commit(message, cost)
        project.git("checkout", "-q", "main")
        project.git("merge", "-q", "--squash", "topic")
        project.git("commit", "-q", "--no-edit")
        assert against("HEAD~").code == code


def test_a_waiver_ends_with_an_uncommitted_revert(against, project):
    project.commit("Split", "A + B", include='#include "a.h"\n#include "b.h"')
    base = project.commit("Add", files={"a.h": "#define A 100\n", "b.h": "#define B 0\n"})
    project.commit(f"Check\n\n{WAIVER}", files={"a.h": "#define A 200\n"})
    (project.root / "b.h").write_text("#define B 50\n")
    assert against(base).code == 0
    (project.root / "a.h").write_text("#define A 100\n")
    assert against(base).code == 1
