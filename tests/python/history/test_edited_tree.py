"""Times of uncommitted code are not stored as a commit's."""

from builders import document, sweep, write


def labelled(commit):
    return {"meta": document(labels={"commit": commit})["meta"]}


def test_a_run_is_heads_only_while_no_source_has_edits(cli, project):
    project.commit("Keep the result in git", files={"r.json": ""})
    add = "history", "add", write(project.root / "r.json", sweep([1e-3])), "--db", "h.db"
    assert cli(*add).code == 0
    (project.root / "cost.c").write_text("an experiment")
    code, _, err = cli(*add)
    assert code == 2 and "cost.c has uncommitted edits" in err
    write(project.root / "r.json", sweep([1e-3]) | labelled(project.git("rev-parse", "HEAD")))
    assert cli(*add).code == 2
    assert cli(*add, "--commit", "HEAD").code == 0


def test_an_earlier_commits_result_is_not_stored_as_heads(cli, project, tmp_path):
    add = "history", "add", write(tmp_path / "r.json", sweep([1e-3])), "--db", tmp_path / "h.db"
    assert cli(*add).code == 0
    project.commit("Slow down", 200)
    code, _, err = cli(*add)
    assert code == 2 and "no run of HEAD" in err
