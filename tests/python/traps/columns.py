"""The columns of the table: each plants a trap, asks one interface, and gives its answer.

The gates see the trap's `before` change to its `after`. The others see its `rival` beside a usual
time of 100 microseconds.
"""

import csv
import io
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from nvbench_like.cli import github_action
from nvbench_like.results import read_run
from projects import Project
from traps.builds import BENCH, BUILD

_GATE_WORDS = {0: "passes", 1: "fails", 2: "refuses", 3: "undecided"}
_PLAIN_RUN = "--max-time 0 --min-samples 40"
"""The fake's time is virtual, so the usual wall time would hold far more calls than on a GPU."""


class Asker:
    """Works in the current folder, and keeps all that was printed in `text`."""

    def __init__(self, trap, cli, monkeypatch):
        self.trap, self._cli, self._monkeypatch, self.text = trap, cli, monkeypatch, ""

    def tool(self, *words, **options):
        outcome = self._cli(*words, **options)
        self.text += outcome.out + outcome.err
        return outcome

    def start(self, *words, **options):
        done = subprocess.run(words, capture_output=True, text=True, timeout=300, **options)
        self.text += done.stdout + done.stderr
        return done

    def command(self, program, benchmark="base"):
        return f"{self.trap.prefix} {program} -b {benchmark} {self.trap.flags}".strip()

    def result(self, program, file, benchmark="base"):
        """Only for a comparison is the executable's own table part of the answer."""
        words = shlex.split(self.command(f"{program} {_PLAIN_RUN}", benchmark))
        self.start(*words, "--json", file, *(["-q"] if benchmark == "base" else []))
        return file

    def python(self, folder, *words):
        site = Path(os.environ["NVBENCH_LIKE_BENCH_ON_FAKE"])
        variables = {
            "PYTHONPATH": f"{site}:{Path(folder).absolute()}",
            "PYTEST_PLUGINS": "nvbench_like.bench.pytest_plugin",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        words = *shlex.split(self.trap.prefix), sys.executable, *words
        return self.start(*words, cwd=folder, env=os.environ | variables)

    def gate(self, *words):
        return self._gate_word(self.tool(*words, "--json", "verdict.json").code, "verdict.json")

    def _gate_word(self, code, file):
        """A gate that stops must stop for the planted case, and for no innocent one."""
        if code != 2:
            states = json.loads(Path(file).read_text())["states"]
            failing = {state["axis_values"]["Case"] for state in states if state["exit_code"] == 1}
            assert failing == ({self.trap.after.name} if code == 1 else set()), self.text
            assert code or all(state["verdict"] != "failed" for state in states), self.text
        return _GATE_WORDS[code]

    def stored(self, *runs):
        """Adds to history.db so many commits of each build."""
        files = []
        for build, count in runs:
            files += count * [self.result(build.make("tree"), f"{len(files)}.json")]
        for commit, file in enumerate(files):
            added = self._cli(
                "history", "add", "--db", "history.db", file, "--commit", f"c{commit}"
            )
            assert added.code == 0, added.err

    def commits(self, *builds):
        """A repository with a commit of each, which becomes the current folder."""
        project = Project.start(Path("project").absolute(), builds[0].files)
        for number, build in enumerate(builds[1:]):
            project.commit(f"Change {number}", files=build.files | {"notes": str(number)})
        self._monkeypatch.chdir(project.root)
        return project.git("rev-list", "--reverse", "HEAD").split()

    def compare(self):
        old = self.result(self.trap.before.make("old"), "old.json")
        return self.gate("compare", old, self.result(self.trap.after.make("new"), "new.json"))

    def compare_history(self):
        self.stored((self.trap.before, 4))
        new = self.result(self.trap.after.make("tree"), "new.json")
        return self.gate("compare", new, "--history", "history.db")

    def ab(self):
        old, new = self.trap.before.make("old"), self.trap.after.make("new")
        return self.gate("ab", self.command(old), self.command(new), "--seed", 1)

    def ab_against(self):
        base, _ = self.commits(self.trap.before, self.trap.after)
        return self.gate("ab", "--against", base, "--build", BUILD, self.command(BENCH))

    def action(self):
        base, head = self.commits(self.trap.before, self.trap.after)
        inputs = {"BENCHMARKS": self.command(BENCH), "BUILD": BUILD, "BASE": base, "HEAD": head}
        variables = {f"INPUT_{name}": value for name, value in inputs.items()}
        variables |= {"GITHUB_OUTPUT": "../output", "GITHUB_STEP_SUMMARY": "../summary"}
        for name, value in (variables | {"RUNNER_TEMP": str(Path.cwd().parent)}).items():
            self._monkeypatch.setenv(name, value)
        code = self.tool(entry=lambda _: github_action.main()).code
        self.text += Path("../summary").read_text()
        outputs = dict(line.split("=", 1) for line in Path("../output").read_text().splitlines())
        assert outputs["result"] == ["pass", "fail", "error", "undecided"][code], self.text
        return self._gate_word(code, f"{outputs['reports']}/ab.json")

    def pytest(self):
        for folder, build in ("old", self.trap.before), ("new", self.trap.after):
            build.make(folder)
            flags = f"{_PLAIN_RUN} --json=../{folder}.json".replace("--", "--nvbench-").split()
            self.python(folder, "-m", "pytest", "twin.py", *flags)
        return self.gate("compare", "old.json", "new.json")

    def history(self):
        """What `history check` says of the planted case."""
        self.stored((self.trap.before, 14), (self.trap.after, 8))
        code = self.tool("history", "check", "--db", "history.db", "--json", "check.json").code
        found = json.loads(Path("check.json").read_text())
        own = [step for step in found["steps"] if self.trap.after.name in (step["state"] or "")]
        slower = [step for step in found["steps"] if step["verdict"] == "slower"]
        has_failed = any(
            each["reason"] not in ("skipped", "no run") for each in found["unmeasured"]
        )
        assert code == (1 if slower else 3 * has_failed), self.text
        assert all(step in own and step["first_after"] == "c14" for step in slower), self.text
        if slower or own:
            return "slower" if slower else own[0]["verdict"]
        return "unmeasured" if found["unmeasured"] else "no step"

    def bisect(self):
        before, after = self.trap.before, self.trap.after
        commits = self.commits(before, before, after, after)
        outcome = self.tool("bisect", commits[0], "HEAD", "--build", BUILD, self.command(BENCH))
        assert outcome.code != 0 or f"First slow commit: {commits[2]}" in outcome.out, self.text
        return ["names the commit", "nothing slower", "refuses", "undecided"][outcome.code]

    def _winner(self, found):
        case = found["configuration"]["Case"]
        return "wins" if case == self.trap.rival.name else {"better": "loses"}[case]

    def tune(self):
        command = self.command(self.trap.rival.make("new"))
        self.tool("tune", command, "--over", "Case", "--out", "out", "--seed", 1)
        return self._winner(json.loads(Path("out/tune.json").read_text())["winners"][0])

    def best(self):
        file = self.result(self.trap.rival.make("new"), "new.json")
        self.tool("best", file, "--over", "Case", "--json", "best.json")
        return self._winner(json.loads(Path("best.json").read_text())["benchmarks"][0]["overall"])

    def show(self):
        """The speed-up, as for the next two."""
        words = (
            "show",
            self.result(self.trap.rival.make("new"), "new.json"),
            "--baseline=Case=usual",
        )
        self.tool(*words)
        table = self._cli(*words, "--csv", "--columns", "speedup").out
        (row,) = (row for row in csv.reader(io.StringIO(table)) if self.trap.rival.name in row)
        return float(row[-1]) if row[-1] else None

    def comparison(self):
        file = self.result(self.trap.rival.make("new"), "new.json", "rivals")
        (state,) = read_run(Path(file)).states()
        speedups = [
            each for tag, each in state.summaries.items() if tag.endswith("speedup/typical")
        ]
        return speedups[0].number if speedups else None

    def _twin(self, function):
        self.trap.rival.make("new")
        done = self.python("new", "twin.py", function)
        return json.loads(done.stdout) if done.returncode == 0 else "raises"

    def bench_compare(self):
        return self._twin("compare")

    def do_bench(self):
        """Microseconds."""
        return self._twin("do_bench")


COLUMNS = {
    "compare": Asker.compare,
    "compare --history": Asker.compare_history,
    "ab": Asker.ab,
    "ab --against": Asker.ab_against,
    "action": Asker.action,
    "pytest": Asker.pytest,
    "history": Asker.history,
    "bisect": Asker.bisect,
    "tune": Asker.tune,
    "best": Asker.best,
    "show": Asker.show,
    "comparison": Asker.comparison,
    "bench.compare": Asker.bench_compare,
    "do_bench": Asker.do_bench,
}
WITHOUT_ANSWER = {
    "run": "It writes result files, which the columns then read.",
    "merge": "It joins result files, which the columns then read.",
    "report": "It puts the figures of `show` on a page.",
    "plot": "It draws the figures of `show`.",
    "profile": "It writes a file of noise for `compare`.",
    "kernels": "It reads builds, and no time.",
    "timeline": "It converts one traced sample.",
    "clean": "It reads no result.",
    "completion": "It reads no result.",
}
"""The commands that need no column."""
