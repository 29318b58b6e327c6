import os
import random

import pytest

from nvbench_like.bisect.search import Level, Search
from projects import BENCH, BUILD, SCRIPT, source, traced


@pytest.fixture
def bisect(cli, project):
    start = project.git("rev-parse", "HEAD")

    def run(*flags, good=start, bad="HEAD", command=BENCH):
        before = project.snapshot()
        outcome = cli("bisect", good, bad, "--build", BUILD, command, *flags)
        assert project.snapshot() == before and not (project.root / "build").exists()
        return outcome

    return run


def history(project, *costs):
    """A commit for each cost of the state N=1."""
    return [project.commit(f"Change {n}", 100, cost) for n, cost in enumerate(costs)]


def test_names_the_commit_past_broken_ones_and_measures_only_what_is_slower(bisect, project):
    commits = history(project, 100, 100, "oops", "oops", 100, 120, 120, 120)
    (project.root / "cost.c").write_text("an edit in progress")
    code, out, err = bisect()
    assert code == 0 and f"First slow commit: {commits[5]} Change 5\n" in out
    assert "copy [N=1]: host time +20.0%" in out and "spread" not in out and "in all" not in out
    assert f"stepping over {commits[3][:10]}" in err
    assert traced().count("0") == 8, "a state that was cleared in four rounds ran again"


def test_the_whole_slowdown_is_given_where_the_commit_has_only_most_of_it(bisect, project):
    good, _, bad = history(project, 100, 200, 210)
    assert f"+110.0% in all, from {good[:10]} to {bad[:10]}" in bisect(good=good).out


def test_each_state_gets_its_own_commit_through_a_rename(bisect, project):
    first = project.commit("One", 110)
    project.commit("Rename", 110, name="memcopy")
    second = project.commit("Other", 110, 100, 150, name="memcopy")
    code, out, _ = bisect("--rename", "copy=memcopy")
    lines = [line for line in out.splitlines() if line]
    assert code == 0 and first in lines[0] and "N=0" in lines[1]
    assert second in lines[2] and "N=2" in lines[3] and len(lines) == 4


def test_a_pattern_is_searched_by_executable(bisect, project):
    other = """mkdir -p build/other && cp build/bench build/other
cc -shared -fPIC -nostdlib other.c -o build/other/libcost.so
mkdir -p build/main && cp build/bench build/libcost.so build/main"""
    good = project.commit("Two", files={"build.sh": SCRIPT + other, "other.c": source()})
    first = project.commit("Slow in one", files={"other.c": source(150)})
    second = project.commit("Slow in the other", 150)
    code, out, err = bisect(good=good, command="build/*/bench")
    lines = [line for line in out.splitlines() if line]
    assert code == 0 and first in lines[0] and "other" in lines[1] and "more to go" in err
    assert second in lines[2] and "main" in lines[3] and len(lines) == 4


def test_looks_inside_a_merge_whose_branch_lacks_a_gain_of_main(bisect, project):
    project.commit("Split", "A", "A + B", include='#include "a.h"\n#include "b.h"')
    project.commit("Add", files={"a.h": "#define A 200\n", "b.h": "#define B 0\n"})
    project.git("branch", "topic")
    good = project.commit("Gain", files={"a.h": "#define A 100\n"})
    project.git("checkout", "--quiet", "topic")
    project.commit("Harmless", files={"notes": "1"})
    slow = project.commit("Slow", files={"b.h": "#define B 50\n"})
    project.commit("Harmless", files={"notes": "2"})
    project.git("checkout", "--quiet", "main")
    project.git("merge", "--quiet", "--message=Merge topic", "topic")
    code, out, _ = bisect(good=good)
    assert code == 0 and f"First slow commit: {slow} Slow" in out and "Merge topic" in out


def test_a_merge_is_blamed_for_what_its_branch_hardly_shows(bisect, project):
    project.git("checkout", "--quiet", "-b", "topic")
    project.commit("Slight", 102)
    project.git("checkout", "--quiet", "main")
    project.commit("Harmless", files={"notes": "1"})
    project.git("merge", "--quiet", "--no-commit", "topic")
    merge = project.commit("Merge topic", 150)
    assert f"First slow commit: {merge}" in bisect().out


def test_what_is_still_quicker_than_the_good_commit_is_only_a_part(bisect, project):
    _, back, slow = history(project, 50, 90, 150)
    out = bisect().out
    assert f"First slow commit: {slow}" in out and f"A part is from: {back}" in out


def test_a_slowdown_in_steps_is_called_spread(bisect, project):
    commits = history(project, 110, 110, 121)
    code, out, _ = bisect()
    assert code == 3 and "spread over several commits" in out and "First slow" not in out
    assert [commit in out for commit in commits] == [True, False, True]
    code, out, _ = bisect("--threshold", 15)
    assert code == 3 and "spread over several commits" in out and commits[0] not in out


def test_a_slowdown_that_does_not_come_again_is_too_small_to_locate(bisect, project):
    """The bad commit is slow in its first eight processes only."""
    fading = "long ftell(void*); void* fopen(const char*, const char*); char* getenv(const char*);"
    project.commit("Harmless")
    project.commit(
        "Fades", 100, 'ftell(fopen(getenv("TRACE"), "a")) < 64 ? 102 : 100', include=fading
    )
    code, out, _ = bisect()
    assert code == 3 and "too small to locate" in out and "First slow" not in out


@pytest.mark.parametrize(("later", "reverted_at"), [(120, 5), (200, 7)])
def test_a_slowdown_that_was_taken_back_is_not_blamed(bisect, project, later, reverted_at):
    costs = [100, *[200] * (reverted_at - 1), 100, *[later] * (8 - reverted_at)]
    commits = history(project, *costs)
    code, out, _ = bisect()
    assert code == 0 and f"First slow commit: {commits[reverted_at + 1]}" in out
    assert commits[1] not in out


def test_a_slowdown_that_cannot_be_reverted_may_have_been_mended_elsewhere(bisect, project):
    def define(name, value):
        return project.commit(name, files={f"{name}.h": f"#define {name} {value}\n"})

    define("OLD", 100), define("NEW", 0)
    good = project.commit("Split", "NEW ? NEW : OLD", include='#include "OLD.h"\n#include "NEW.h"')
    define("OLD", 130), define("OLD", "(130)"), define("NOTE", 1), define("NOTE", 2)
    define("NEW", 100)
    culprit, _ = define("NEW", 130), define("NOTE", 3)
    assert f"First slow commit: {culprit}" in bisect(good=good).out


@pytest.mark.parametrize("is_mended", [True, False])
def test_a_slowdown_that_was_mended_in_another_file_is_not_blamed(bisect, project, is_mended):
    def define(name, value):
        return project.commit(name, files={f"{name}.h": f"#define {name} {value}\n"})

    define("SLOW_PATH", 100), define("IS_USED", 1), define("OTHER", 0)
    include = '#include "SLOW_PATH.h"\n#include "IS_USED.h"\n#include "OTHER.h"'
    good = project.commit("Split", "(IS_USED ? SLOW_PATH : 100) + OTHER", include=include)
    first = define("SLOW_PATH", 130)
    define("NOTE", 1), define("NOTE", 2), define("IS_USED", int(not is_mended))
    second = define("OTHER", 30 * is_mended)
    code, out, err = bisect(good=good)
    assert code == 0 and f"First slow commit: {second if is_mended else first}" in out
    assert ("It lasts" in out) != is_mended and (is_mended or err.count("comparing") <= 4)


@pytest.mark.parametrize(("dip", "is_reverted"), [(105, True), (135, True), (10, False)])
def test_a_commit_that_takes_back_a_later_gain_is_not_blamed(bisect, project, dip, is_reverted):
    slow, _, gain = history(project, 150, 150, dip)
    history(project, dip, dip, dip)
    project.git("revert", "--no-edit", gain) if is_reverted else history(project, 150)
    code, out, _ = bisect()
    assert code == 0 and f"First slow commit: {slow}" in out and "A part" not in out


def test_a_slowdown_that_was_mostly_mended_is_only_a_part(bisect, project):
    commits = history(project, 200, 200, 200, 200, 108, 108, 150)
    code, out, _ = bisect()
    assert code == 0 and f"First slow commit: {commits[6]}" in out
    assert f"A part is from: {commits[0]}" in out


def test_in_random_histories_only_the_rise_that_lasts_is_found():
    rng = random.Random(1)
    for _ in range(200):
        slow, mended, again = sorted(rng.sample(range(1, 40), 3))
        first, second = rng.choices([0.2, 0.7], k=2)
        levels = [first * (slow <= n < mended) + second * (n >= again) for n in range(40)]

        def probe(position, states, levels=levels):
            return {0: Level(levels[position] + rng.gauss(0, 0.002), 0.005)}

        def undoers(state, before, after, size, reverts={slow: [mended]}):  # noqa: B006
            return reverts.get(after, [])

        found = Search(39, {0: Level(second, 0.005)}, probe, undoers).stretches
        assert found == [(again - 1, again, [0])]


def test_commits_that_do_not_build_stay_suspects(bisect, project):
    commits = history(project, 100, "oops", 120)
    code, out, _ = bisect()
    assert code == 3 and [commit in out for commit in commits] == [False, True, True]


def test_a_state_that_has_lost_its_time_is_named_beside_the_culprit(bisect, project):
    project.commit("Slow", 150), project.commit("Break", 150, 100, 0)
    code, out, _ = bisect()
    assert code == 0 and "N=2" in out.partition("were not searched")[2]


def test_says_when_there_is_nothing_to_search(bisect, project, tmp_path):
    commits = history(project, "oops", 90)
    code, out, _ = bisect()
    assert code == 1 and "nothing to locate" in out
    for ends, message in (
        ({"bad": commits[0]}, "oops"),
        ({"good": "HEAD"}, "the same commit"),
        ({"good": "HEAD", "bad": "HEAD~"}, "not an ancestor"),
        ({"good": "v9"}, "no commit 'v9'"),
    ):
        code, _, err = bisect(**ends)
        assert code == 2 and message in err
    os.chdir(project.clone(tmp_path / "shallow", "--depth=1").root)
    assert "--unshallow" in bisect().err


@pytest.mark.parametrize("step", [1, 2, 333, 1000])
def test_a_noisy_step_among_a_thousand_commits_takes_about_ten_builds(step):
    rng, probed = random.Random(step), []

    def probe(position, states):
        probed.append(position)
        return {0: Level(0.05 * (position >= step) + rng.gauss(0, 0.002), 0.005)}

    assert Search(1000, {0: Level(0.05, 0.005)}, probe, lambda *_: ()).stretches == [
        (step - 1, step, [0])
    ]
    assert len(probed) <= 10
