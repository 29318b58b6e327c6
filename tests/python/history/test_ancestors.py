"""A job is judged against its own ancestors, and forks do not mix."""

import pytest

from measured import Machine


def commit_many(project, count, word="Main"):
    for number in range(count):
        project.git("commit", "-q", "--allow-empty", "-m", f"{word} {number}")
    return project.git("rev-list", "--reverse", f"-{count}", "HEAD").split()


@pytest.mark.parametrize("is_labelled", [True, False])
@pytest.mark.parametrize(("main", "own", "verdict"), [(0.7, 1, "same"), (1.3, 1.25, "slower")])
def test_a_branch_meets_its_fork_point(git_history, project, main, own, verdict, is_labelled):
    run, commits = Machine(), commit_many(project, 24)
    for number, commit in enumerate(commits):
        git_history.add_at(commit, run(main if number >= 14 else 1), branch="main")
    project.git("checkout", "-q", "-b", "topic", commits[11])
    [tip] = commit_many(project, 1, "Topic")
    code = git_history.compare(run(own, labels={"commit": tip} if is_labelled else {}))
    assert code == (verdict == "slower") and verdict in git_history.verdicts
    assert all(s["change"] == pytest.approx(own - 1, abs=0.01) for s in git_history.states.values())


def test_a_longer_branch_is_the_baseline_only_if_it_is_asked_for(history):
    run = Machine()
    for number in range(12):
        history.add_at(f"t{number}", run(2), branch="topic")
        history.add_at(f"m{number % 8}", run(1), branch="main")
    assert history.compare(run(1.4, labels={"branch": "main"})) == 1
    assert history.compare(run(1.4, labels={"branch": "main"}), "--branch", "topic") == 0


def test_git_branches_that_were_added_without_a_name_stay_apart(git_history, project):
    run, main = Machine(), commit_many(project, 30)
    project.git("checkout", "-q", "-b", "topic", main[9])
    topic = commit_many(project, 12, "Topic")
    for commit in sorted(main + topic):
        git_history.add_at(commit, run(1.1 if commit in topic[5:] else 1))
    assert git_history.check().code == 1
    [incident] = git_history.incidents
    assert (incident["first_after"], incident["branch"]) == (topic[5], f"fork {topic[0][:10]}")
    assert incident["change"] == pytest.approx(0.1, abs=0.01)

    assert git_history.compare(run(1.1)) == 1  # The topic's slowdown is its own.
    assert git_history.compare(run(1.1), "--branch", "") == 0
    project.git("checkout", "-q", main[-1])
    assert git_history.compare(run(1.1)) == 1
    git_history.run("remove", "--commit", main[9])
    git_history.check()
    assert [each["first_after"] for each in git_history.incidents] == [topic[5]]


def test_short_hashes_that_were_added_outside_the_repository_are_ancestors_too(
    git_history, project, monkeypatch
):
    run, commits = Machine(), commit_many(project, 8)
    with monkeypatch.context() as patch:
        patch.chdir(project.root.parent)
        for number, commit in enumerate(commits):
            git_history.add_at(commit[:9], run(0.7 if number >= 5 else 1))
    commit_many(project, 1, "Candidate")
    assert git_history.compare(run(1)) == 1
    project.git("checkout", "-q", commits[4])
    assert git_history.compare(run(1)) == 0


@pytest.mark.parametrize("is_labelled", [False, True])
def test_a_retried_job_is_not_judged_against_its_first_attempt(git_history, project, is_labelled):
    run, commits = Machine(), commit_many(project, 5)
    for commit in commits:
        git_history.add_at(commit, run(2 if commit == commits[-1] else 1), branch="main")
    labels = {"commit": commits[-1]} if is_labelled else {}
    assert git_history.compare(run(2, labels=labels)) == 1
    (project.root / "cost.c").write_text("an edit, whose past includes HEAD")
    assert git_history.compare(run(2, labels=labels)) == 0


@pytest.mark.parametrize("message", ["", 'Revert "Slow" (#13)\n\nReverts us/project#12'])
def test_a_commit_that_was_reverted_at_once_does_not_excuse_its_return(
    git_history, project, message
):
    run = Machine()
    for commit in commit_many(project, 6):
        git_history.add_at(commit, run(), branch="main")
    git_history.add_at(project.commit("Slow (#12)", 150), run(1.5), branch="main")
    project.commit(message, 100) if message else project.git("revert", "--no-edit", "HEAD")
    for commit in [project.git("rev-parse", "HEAD"), *commit_many(project, 3)]:
        git_history.add_at(commit, run(), branch="main")
    project.commit("Slow again", 150)
    assert git_history.compare(run(1.5)) == 1


def test_commits_that_a_force_push_dropped_do_not_count(git_history, project, monkeypatch):
    run = Machine()
    for day, (count, factor) in enumerate([(8, 1), (5, 2), (2, 1)], 1):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2040-01-0{day}T00:00:00Z")
        if day == 3:
            assert git_history.check().code == 1
            project.git("reset", "-q", "--hard", "HEAD~5")
        for commit in commit_many(project, count):
            git_history.add_at(commit, run(factor), branch="main")
    assert git_history.check().code == 0 and not git_history.steps


@pytest.mark.parametrize(("trailer", "code"), [("", 1), ("\n\nAccept-Slowdown: copy<=150%", 0)])
def test_commits_of_main_that_were_not_stored_are_counted(git_history, project, trailer, code):
    run = Machine()
    for commit in commit_many(project, 4):
        git_history.add_at(commit, run(), branch="main")
    project.git("commit", "-q", "--allow-empty", "-m", f"Slow down{trailer}")
    project.git("checkout", "-q", "-b", "topic")
    commit_many(project, 2, "Topic")
    assert git_history.compare(run(2)) == code
    assert "main branch has 1 commit between" in str(git_history.report["warnings"])


def test_a_commit_of_another_branch_drops_none_that_main_has(git_history, project, monkeypatch):
    run = Machine()
    for factor in 1, 2:
        for commit in commit_many(project, 6):
            git_history.add_at(commit, run(factor), branch="main")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-01-01T00:00:00Z")
    project.git("checkout", "-q", "-b", "topic", "HEAD~8")
    git_history.add_at(commit_many(project, 1, "Topic")[0], run(1), branch="main")
    assert git_history.check().code == 1


@pytest.mark.parametrize("names", [("main", None), (None, "main")])
def test_main_stays_one_branch_if_only_some_jobs_name_it(git_history, project, names):
    run = Machine()
    for factor, name in enumerate(names, 1):
        for commit in commit_many(project, 4):
            git_history.add_at(commit, run(factor), branch=name)
    assert git_history.check("--branch", "main").code == git_history.check().code == 1


def test_a_stored_commit_that_main_has_since_reverted_is_no_baseline(git_history, project):
    run = Machine()
    for commit in commit_many(project, 6):
        git_history.add_at(commit, run(), branch="main")
    git_history.add_at(project.commit("Slow", 200), run(2), branch="main")
    project.git("revert", "--no-edit", "HEAD")
    project.git("checkout", "-q", "-b", "topic")
    project.commit("Slow again", 200)
    assert git_history.compare(run(2)) == 1


def test_a_trailer_lasts_until_its_state_is_stored_again(git_history, project):
    run = Machine()
    for commit in commit_many(project, 4):
        git_history.add_at(commit, run(), branch="main")
    project.git("commit", "-q", "--allow-empty", "-m", "Slow\n\nAccept-Slowdown: copy<=60%")
    partial = run(1.01)
    del partial["benchmarks"][0]["states"][0]
    git_history.add_at(project.git("rev-parse", "HEAD"), partial, branch="main")
    commit_many(project, 1, "Topic")
    assert git_history.compare(run([1.5, 1, 1, 1])) == 0
    assert git_history.compare(run([1.5, 1.5, 1, 1])) == 1


def test_a_branch_has_one_name_however_jobs_spell_it(history):
    run = Machine()
    for number in range(12):
        branch = "main" if number < 6 else "refs/heads/main"
        history.add_at(f"c{number}", run(1 + number // 6), branch=branch)
    assert history.check("--branch", "main").code == 1
    assert history.check("--branch", "refs/heads/main").code == 1


def test_mains_stored_result_is_no_run_of_a_later_commit(git_history, project):
    run = Machine()
    for commit in commit_many(project, 4):
        git_history.add_at(commit, last := run(), branch="main")
    assert git_history.compare(last) == 0
    commit_many(project, 1, "Topic")
    assert git_history.compare(last) == 2 and "no run of HEAD" in git_history.err
