"""A pull request's own stored runs are never the baseline of its next push."""

import pytest

from builders import sweep
from measured import Machine


class PullRequest:
    """Four stored commits on main, and a topic whose first commit doubles every time."""

    def __init__(self, history, project, monkeypatch):
        self.history, self.origin, self.monkeypatch = history, project, monkeypatch
        self.run, self.clones, self.minutes = Machine(), 0, 0

    def commit(self, branch):
        self.minutes += 1
        self.monkeypatch.setenv("GIT_COMMITTER_DATE", f"2040-01-01T00:{self.minutes:02}:00Z")
        self.origin.git("checkout", "-q", branch)
        self.origin.git("commit", "-q", "--allow-empty", "-m", f"Commit {self.minutes}")
        return self.origin.git("rev-parse", "HEAD")

    def start(self, stored_as, main="main"):
        self.origin.git("branch", "-m", main)
        for _ in range(4):
            self.fork = self.commit(main)
            self.history.add_at(self.fork, self.run(1), branch=stored_as)
        self.origin.git("branch", "topic")

    def clone(self, *flags):
        self.clones += 1
        clone = self.origin.clone(self.origin.root.with_name(f"clone{self.clones}"), *flags)
        self.monkeypatch.chdir(clone.root)
        return clone

    def push(self, checkout):
        """Commits to the topic, and enters the checkout that a job gets."""
        self.commit("topic")
        if checkout == "detached":
            self.clone().git("checkout", "-q", "--detach")
        elif checkout == "shallow":
            self.clone("--depth=1")
        elif checkout == "shallow with main":
            self.clone("--depth=4", "--no-single-branch")
        elif checkout == "github":
            self.origin.git("checkout", "-q", "-B", "merged", "main")
            self.origin.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
            clone = self.clone("--depth=1")
            clone.git("checkout", "-q", "--detach")
            self.monkeypatch.setenv("GITHUB_SHA", clone.git("rev-parse", "HEAD"))
            self.monkeypatch.setenv("GITHUB_REF", "refs/pull/7/merge")
            self.monkeypatch.setenv("GITHUB_BASE_REF", "main")

    def baseline(self):
        return self.history.report["sides"]["baseline"]


@pytest.fixture
def pull(git_history, project, monkeypatch):
    for name in ("GITHUB_SHA", "GITHUB_REF", "GITHUB_BASE_REF"):
        monkeypatch.delenv(name, raising=False)
    return PullRequest(git_history, project, monkeypatch)


@pytest.mark.parametrize("checkout", ["own", "detached", "shallow", "shallow with main", "github"])
@pytest.mark.parametrize(
    ("main", "topic"), [("main", "topic"), ("nightly", "topic"), (None, "topic"), (None, None)]
)
def test_a_slowdown_fails_every_push_and_every_retry(pull, checkout, main, topic):
    pull.start(main)
    labels = {"branch": topic} if topic else {}
    pull.push(checkout)
    pull.history.add_at("HEAD", pull.run(2, labels=labels))
    pull.push(checkout)
    for _ in ("first attempt", "retry"):
        code = pull.history.compare(pull.run(2, labels=labels))
        if checkout == "shallow" and not topic:
            assert code == 2 and "--branch" in pull.history.err
        else:
            source = f"the history of {main}" if main else "the history"
            assert (code, pull.baseline()) == (1, f"4 runs from {source}, up to {pull.fork[:10]}")
        pull.history.add_at("HEAD", pull.run(2, labels=labels))


@pytest.mark.parametrize("checkout", ["own", "shallow", "shallow with main"])
def test_what_main_did_after_the_fork_hides_nothing(pull, checkout):
    pull.start("main")
    pull.commit("topic")
    pull.push(checkout)
    pull.history.add_at("HEAD", pull.run(2), branch="topic")
    pull.monkeypatch.chdir(pull.origin.root)
    pull.history.add_at(pull.commit("main"), pull.run(2), branch="main")
    pull.origin.git("checkout", "-q", "topic")
    if checkout != "own":
        pull.clone("--depth=1", *(["--no-single-branch"] if "main" in checkout else []))
    assert pull.history.compare(pull.run(2)) == 1 and pull.baseline().endswith(pull.fork[:10])


def test_on_github_the_base_need_not_be_stored(pull):
    pull.start(None)
    pull.commit("main")
    for _ in range(2):
        pull.push("github")
        assert pull.history.compare(pull.run(2)) == 1
        pull.history.add_at("HEAD", pull.run(2))
    assert "refs/pull/7/merge" in pull.history.run("list").out


def test_the_remotes_default_branch_is_the_main_one(pull):
    pull.start(None, main="release-9")
    pull.origin.git("branch", "main", "HEAD~3")
    first = pull.commit("topic")
    pull.history.add_at(first, pull.run(2))
    pull.commit("topic")
    pull.origin.git("checkout", "-q", "release-9")
    clone = pull.clone()
    clone.git("remote", "set-url", "origin", "git@example.com:project")
    clone.git("checkout", "-q", "topic")
    assert pull.history.compare(pull.run(2)) == 1 and pull.baseline().endswith(pull.fork[:10])


def test_a_job_on_main_meets_its_parent_in_a_shallow_clone(pull):
    pull.start(None)
    pull.commit("main")
    pull.clone("--depth=1")
    pull.history.add_at("HEAD", pull.run(2))
    assert pull.history.compare(pull.run(2)) == 1 and pull.baseline().endswith(pull.fork[:10])


def test_a_branch_that_is_asked_for_is_its_own_baseline(pull):
    pull.start("main")
    for _ in range(4):
        pull.history.add_at(pull.commit("topic"), pull.run(2), branch="topic")
    pull.commit("topic")
    assert pull.history.compare(pull.run(2), "--branch", "topic") == 0


@pytest.mark.parametrize(("main", "pushes"), [("main", 9), ("refs/heads/master", 9), ("ci", 3)])
def test_without_git_the_main_branch_is_known_by_its_name_or_its_length(history, main, pushes):
    run = Machine()
    for number in range(6):
        history.add_at(f"m{number}", run(1), branch=main)
    for number in range(pushes):
        history.add_at(f"t{number}", run(2), branch="topic")
    assert history.compare(run(2, labels={"branch": "topic"})) == 1
    assert (
        f"6 runs from the history of {main}, up to m5"
        in history.cli("compare", "new.json", "--history", history.db).out
    )


def test_the_label_chooses_between_branches_that_hold_the_same_commits(history):
    run = Machine()
    for number in range(6):
        history.add_at(f"c{number}", run(2), branch="clang")
        history.add_at(f"c{number}", run(1), branch="gcc")
    assert history.compare(run(2, labels={"branch": "gcc"})) == 1
    assert history.compare(run(2, labels={"branch": "clang"})) == 0


@pytest.mark.parametrize("pushes", [1, 2])
def test_a_shallow_clone_says_when_it_guesses_the_baseline(pull, pushes):
    pull.start("main")
    for _ in range(pushes):
        pull.push("shallow")
    pull.history.compare(pull.run(1))
    assert ("chosen by its date" in str(pull.history.report["warnings"])) == (pushes == 2)


@pytest.mark.parametrize(
    ("main", "own", "code"), [(1, 1, 0), (1, 2, 1), (2, 2, 3), (0.5, 1, 3), (2, 1, 0), (2, 3, 1)]
)
def test_a_guessed_baseline_gives_no_verdict_that_depends_on_the_guess(pull, main, own, code):
    pull.start("main")
    for _ in range(3):
        pull.history.add_at(pull.commit("main"), pull.run(main), branch="main")
    pull.commit("topic")
    pull.push("shallow")
    assert pull.history.compare(pull.run(own)) == code


@pytest.mark.parametrize("change", ["new states", "a failure", "many commits"])
def test_a_guessed_baseline_decides_nothing_where_main_has_changed(pull, change):
    pull.start("main")
    for _ in range(40 if change == "many commits" else 1):
        content = Machine(6)() if change == "new states" else pull.run(1)
        if change == "a failure":
            content = sweep([1e-3] * 4, status="failed")
        pull.history.add_at(pull.commit("main"), content, branch="main")
    pull.commit("topic")
    pull.push("shallow")
    assert pull.history.compare(pull.run(1)) == 3


def test_a_merge_checkout_that_names_the_requests_head_meets_todays_main(pull):
    pull.start("main")
    for _ in range(3):
        pull.history.add_at(pull.commit("main"), pull.run(0.5), branch="main")
    pull.push("github")
    clone = pull.clone()
    labels = {"commit": clone.git("rev-parse", "HEAD^2")}
    assert pull.history.compare(pull.run(0.5, labels=labels)) == 0
    assert pull.history.compare(pull.run(1, labels=labels)) == 1


def test_a_request_that_calls_itself_main_is_not_its_own_baseline(pull):
    pull.start("main")
    pull.push("github")
    pull.clone()
    pull.history.add_at("HEAD^2", pull.run(2), branch="main")
    pull.push("github")
    pull.clone()
    assert pull.history.compare(pull.run(2)) == 1


def test_a_topic_that_is_checked_out_is_not_stored_as_main(pull):
    pull.start("main")
    pull.history.add_at(pull.commit("topic"), pull.run(2), branch="main")
    pull.commit("topic")
    assert pull.history.compare(pull.run(2)) == 1


def test_an_uncommitted_merge_of_main_meets_todays_main(pull):
    pull.start("main")
    for number in range(3):
        pull.history.add_at(pull.origin.commit("Gain", 50 - number), pull.run(0.5), branch="main")
    pull.commit("topic")
    pull.origin.git("merge", "-q", "--no-commit", "main")
    assert pull.history.compare(pull.run(1)) == 1


def test_a_request_on_gitlab_is_not_stored_as_main(pull, monkeypatch):
    pull.start("main")
    monkeypatch.setenv("CI_MERGE_REQUEST_IID", "7")
    for _ in range(2):
        monkeypatch.setenv("CI_COMMIT_SHA", head := pull.commit("topic"))
        pull.origin.git("checkout", "-q", "--detach")
        assert pull.history.compare(pull.run(2)) == 1
        pull.history.add_at(head, pull.run(2), branch="main")
