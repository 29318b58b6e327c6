"""Exit 0 is a promise: one case for each way to reach a code, and for each rule of `verdict`."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from builders import BATCH, COLD, benchmark, document, item, state, summary
from nvbench_like.results import parse_run
from nvbench_like.stats import STALL, SUSPECT, UNSURE, Judgement
from nvbench_like.verdict import (
    Coverage,
    Note,
    Policy,
    Provenance,
    SuiteRun,
    Thresholds,
    collect_series,
    compare_runs,
    conclude,
    judge_series,
    match_states,
    parse_accept,
)
from nvbench_like.views.comparison.notes import row_note, warning_lines
from nvbench_like.views.comparison.outcome import closing_line, next_step
from nvbench_like.views.comparison.verdict_file import render_json
from rule_tables import VERDICT_RULES, without


def suite(seconds=1e-3, *, work=None, clock=None, options=None, peaks=(), absent=False, **keys):
    """Thirty quiet states. The one of the benchmark `odd` is special."""
    summaries = [summary("nv/cold/sm_clock_rate/mean", clock * 1e9)] if clock else []
    if work:
        summaries.append(summary("nv/cold/bw/item_rate", work / seconds))
        summaries[-1]["data"].append(item("time", f"{COLD}/mean"))
    memory = [[summary("nv/memory/peak", peak, hint="bytes")] for peak in peaks] or [[], []]
    odd = state(seconds, summaries=summaries + memory[0], **{"error": 1e-4} | keys)
    rest = [state(1e-3, {"N": n}, error=1e-4, summaries=memory[1]) for n in range(29)]
    special = [] if absent else [benchmark("odd", [odd]) | {"options": options}]
    return document(*special, benchmark("rest", rest))


def void(kind="other_stream"):
    return {"warnings": [{"kind": kind, "metric": COLD, "message": ""}]}


def quick():
    reason = "The warm-up took 0.0003 s, less than the skip time of 0.0005 s."
    return suite(status="skipped", reason=reason, skip_time=5e-4)


def accepting(text, **keys):
    return Policy(accepts=[parse_accept(text)], **keys)


def runs_of(content):
    return [SuiteRun.of(parse_run(content, Path("run.json")))]


class Case(NamedTuple):
    baseline: dict
    candidate: dict
    code: int
    exit_rule: str
    verdict: str
    """Of the state of `odd`."""
    policy: Policy = Policy()
    provenance: Provenance | None = None
    """If given, the runs stand for rounds."""
    is_reached: bool = True
    note: str = ""
    earlier: tuple = ()
    """If given, they and `baseline` are a history."""

    def compared(self):
        before = [run for each in (*self.earlier, self.baseline) for run in runs_of(each)]
        sides = before, runs_of(self.candidate)
        if self.earlier:
            stored = [SuiteRun(each.path, each.runs, False, True) for each in before]
            return compare_runs(stored, sides[1], self.policy, None, self.provenance)
        if self.provenance is None:
            return compare_runs(*sides, self.policy)
        matches = match_states(*sides, self.policy)
        matches[0].is_reached = self.is_reached
        series = collect_series([match for match in matches if match.is_reached], self.policy)
        return conclude(matches, series, judge_series(series)[0], self.policy, self.provenance)

    def holds(self):
        comparison = self.compared()
        (odd,) = (row for row in comparison.rows if row.state.benchmark == "odd")
        found = comparison.exit_code, comparison.decision.rule, odd.verdict
        return found == self[2:5] and self.note in row_note(odd)


def rounds(**keys):
    return Provenance(rounds=4, **keys)


def sample(is_enough):
    return rounds(coverage=Coverage(30, 29, 2, 1 + is_enough, is_enough, seconds_for_all=612))


def with_flags(content, *flags):
    content["meta"]["argv"] += flags
    return content


PLAIN, SKIPPED, BROKEN = suite(), suite(status="skipped"), suite(status="failed")
STRICT, ALLOWING = Policy(strict=True), Policy(allow_missing=True)
ROWS = suite(options={"rows": "1"}), suite(0.5e-3, options={"rows": "2"})
DOUBLED = suite(work=1000), suite(2e-3, work=2000)
CASES = {
    "nothing changed": Case(PLAIN, PLAIN, 0, "cleared", "same", STRICT),
    "a new state": Case(suite(absent=True), PLAIN, 0, "cleared", "new", STRICT),
    "skipped on both sides": Case(SKIPPED, SKIPPED, 0, "cleared", "skipped", STRICT),
    "no longer skipped": Case(SKIPPED, suite(3e-3), 0, "cleared", "new", STRICT),
    "failed on both sides": Case(BROKEN, BROKEN, 0, "no_baseline", "failed"),
    "a failure was mended": Case(BROKEN, PLAIN, 0, "no_baseline", "unsure"),
    "a void time was mended": Case(suite(**void()), PLAIN, 0, "no_baseline", "unsure"),
    "noise": Case(PLAIN, suite(1.05e-3), 0, "noise", "suspect"),
    "noise, strictly": Case(PLAIN, suite(1.05e-3), 3, "noise", "suspect", STRICT),
    "slower": Case(PLAIN, suite(2e-3), 1, "slower", "slower"),
    "a new failure": Case(PLAIN, BROKEN, 1, "failed", "failed"),
    "missing": Case(PLAIN, suite(absent=True), 1, "missing", "missing"),
    "missing, as allowed": Case(
        PLAIN, suite(absent=True), 0, "allowed_missing", "missing", ALLOWING
    ),
    "report-only": Case(
        PLAIN, suite(2e-3), 0, "report_only", "slower", Policy(report_only=["odd"])
    ),
    "accepted": Case(PLAIN, suite(2e-3), 0, "accepted", "slower", accepting("odd<=110%")),
    "perhaps more than accepted": Case(
        PLAIN, suite(2e-3, error=0.01), 0, "perhaps_accepted", "slower", accepting("odd<=101%")
    ),
    "now skipped": Case(PLAIN, SKIPPED, 3, "could_not_look", "skipped"),
    "now skipped, as allowed": Case(PLAIN, SKIPPED, 0, "allowed_missing", "skipped", ALLOWING),
    "void on both sides": Case(
        suite(**void()), suite(3e-3, **void()), 3, "could_not_look", "unsure"
    ),
    "a time of zero": Case(PLAIN, suite(0), 3, "could_not_look", "unsure"),
    "a time is gone": Case(suite(times={BATCH: 1e-3}), PLAIN, 3, "could_not_look", "unsure"),
    "the baseline did not run": Case(suite(status="not_run"), PLAIN, 3, "could_not_look", "unsure"),
    "another timer": Case(
        PLAIN, suite(0.7e-3, timer="cupti"), 3, "could_not_look", "unsure", note="unlike ways"
    ),
    "no longer quick": Case(quick(), suite(3e-3), 3, "looks_slower", "suspect"),
    "no longer quick, as accepted": Case(
        quick(), suite(3e-3), 0, "accepted", "suspect", accepting("odd<=600%")
    ),
    "just above the skip time": Case(quick(), suite(0.52e-3), 0, "cleared", "new"),
    "just below the skip time": Case(suite(0.52e-3), quick(), 0, "noise", "skipped"),
    "far below the skip time": Case(suite(3e-3), quick(), 3, "could_not_look", "skipped"),
    "another option": Case(*ROWS, 3, "unlike_sides", "unsure"),
    "another option, as accepted": Case(*ROWS, 0, "accepted", "unsure", accepting("odd<=1%")),
    "another default in ab": Case(*ROWS, 3, "unlike_sides", "unsure", provenance=rounds()),
    "an option that ab's commands set": Case(
        ROWS[0],
        with_flags(suite(0.5e-3, options={"rows": "2"}), "--rows=2"),
        *(0, "cleared", "faster"),
        provenance=rounds(),
    ),
    "another cache mode": Case(PLAIN, suite(0.5e-3, cache="warm"), 3, "unlike_sides", "unsure"),
    "time and work doubled": Case(*DOUBLED, 3, "unlike_sides", "unsure"),
    "doubled, as accepted": Case(*DOUBLED, 0, "accepted", "unsure", accepting("odd<=110%")),
    "doubled, beyond the accepted": Case(
        *DOUBLED, 3, "unlike_sides", "unsure", accepting("*<=50%")
    ),
    "more work in the same time": Case(suite(work=1000), suite(work=2000), 0, "noise", "unsure"),
    "less work in the same time": Case(
        suite(work=1000), suite(work=500), 3, "unlike_sides", "unsure"
    ),
    "less work hides more than is accepted": Case(
        suite(work=1000), suite(work=500), 3, "unlike_sides", "unsure", accepting("odd<=50%")
    ),
    "less work in less time": Case(
        suite(work=1000), suite(5e-4, work=500), 0, "cleared", "same", Policy(Thresholds(10))
    ),
    "a higher clock hides a rise": Case(
        suite(1.25e-3, clock=0.8), suite(1.15e-3, clock=1), 3, "unlike_sides", "unsure"
    ),
    "a lower clock explains a rise": Case(
        suite(clock=1), suite(1.25e-3, clock=0.8), 3, "unlike_sides", "unsure"
    ),
    "slower than the clock explains": Case(
        suite(clock=1), suite(2e-3, clock=0.8), 1, "slower", "slower"
    ),
    "clocks as in real reruns": Case(suite(clock=0.93), suite(clock=1), 0, "cleared", "same"),
    "a sure large rise": Case(PLAIN, suite(1.7e-3, error=0.1), 3, "looks_slower", "suspect"),
    "a large rise that is not sure": Case(PLAIN, suite(1.4e-3, error=0.1), 0, "noise", "unsure"),
    "a count also fell": Case(
        suite(peaks=(100, 100)),
        suite(peaks=(110, 90)),
        0,
        "noise",
        "suspect",
        Policy(counters=["*peak"]),
    ),
    "suspect in ab": Case(PLAIN, suite(1.05e-3), 3, "looks_slower", "suspect", provenance=rounds()),
    "one of several levels is the fork point's": Case(
        suite(2e-3),
        suite(2e-3),
        3,
        "could_not_look",
        "unsure",
        provenance=Provenance(lacks_fork=True),
        earlier=(*[PLAIN] * 3, *[suite(2e-3)] * 5),
    ),
    "a crash": Case(PLAIN, PLAIN, 1, "failed", "same", provenance=rounds(crashed=True)),
    "one copy of the code": Case(
        PLAIN, PLAIN, 3, "same_code", "same", provenance=rounds(same_code=Note("no_own_file"))
    ),
    "a sample": Case(PLAIN, PLAIN, 0, "sampled", "not_measured", Policy(), sample(True), False),
    "a sample, strictly": Case(
        PLAIN, PLAIN, 3, "sampled", "not_measured", STRICT, sample(True), False
    ),
    "too thin a sample": Case(
        PLAIN, PLAIN, 3, "thin_sample", "not_measured", Policy(), sample(False), False
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_exit_code_and_its_rule(name):
    comparison = CASES[name].compared()
    lines = [closing_line(comparison), next_step(comparison), *warning_lines(comparison)]
    assert CASES[name].holds(), [comparison.decision, *lines, *map(row_note, comparison.rows[:1])]
    report = json.loads(render_json(comparison))
    assert (report["exit_code"], report["exit_rule"]) == CASES[name][2:4]
    assert lines[0].lower().startswith(report["outcome"])
    assert (report["outcome"] == "failed") == (comparison.exit_code == 1)
    assert report["outcome"] != "passed" or comparison.exit_code == 0


@pytest.mark.parametrize("name", VERDICT_RULES)
def test_removing_a_rule_breaks_a_case(name):
    likeliest_first = sorted(CASES.values(), key=lambda case: case.exit_rule != name)
    with without(name):
        assert not all(case.holds() for case in likeliest_first)


def test_what_no_rule_covers_exits_3():
    matches = match_states(runs_of(PLAIN), runs_of(PLAIN), Policy())
    series = collect_series(matches, Policy())
    judgement = judge_series(series)[0]
    judgement.verdict[0], judgement.rule[0] = SUSPECT, "a_rule_of_the_future"
    comparison = conclude(matches, series, judgement, Policy(), Provenance())
    assert comparison.decision[:2] == (3, "unrecognised")
    assert conclude([], [], Judgement.undecided(0), Policy(), Provenance()).exit_code == 3


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("slower", "Failed: 1 of 30 states is slower."),
        ("now skipped", "Undecided: 1 of 30 states could not be compared."),
        (
            "nothing changed",
            "Passed: 30 of 30 states cleared. A slowdown of at most 0.29% could hide.",
        ),
        (
            "noise",
            "Undecided: 29 of 30 states cleared; 1 suspect. "
            "Noise could hide a slowdown of up to 5.3%.",
        ),
        (
            "a sample",
            "Sampled: 29 of 30 states cleared. Measured 29 of 30 states and 2 of 2 type "
            "combinations. A budget of about 620 s would measure every state. In what was "
            "measured, a slowdown of up to 0.29% could hide.",
        ),
        (
            "a failure was mended",
            "Undecided: 29 of 30 states cleared; 1 without a baseline time. "
            "In what was compared, a slowdown of up to 0.29% could hide.",
        ),
    ],
)
def test_the_closing_line(name, line):
    assert closing_line(CASES[name].compared()) == line


@pytest.mark.parametrize("error", [1e-4, 0.01, 0.05, 0.15])
def test_a_larger_rise_never_gives_a_milder_code(error):
    factors = np.geomspace(1, 4, 16)
    cases = (Case(PLAIN, suite(1e-3 * factor, error=error), 0, "", "") for factor in factors)
    codes = [case.compared().exit_code for case in cases]
    assert codes == sorted(codes, key=[0, 3, 1].index) and codes[-1] == 1


def note_of_unsure_series(is_mean, provenance):
    """Of an unchanged state, one of whose series was left open."""

    matches = match_states(runs_of(PLAIN), runs_of(PLAIN), Policy())
    series = collect_series(matches, Policy())
    judgement = judge_series(series)[0]
    judgement.verdict[[(each.kind is STALL) == is_mean for each in series]] = UNSURE
    row = conclude(matches, series, judgement, Policy(), provenance).rows[0]
    assert row.verdict == "unsure"
    return row_note(row)


def test_a_mean_that_did_not_rise_is_not_blamed_on_stalls():
    note = note_of_unsure_series(True, rounds(cut_short="budget"))
    assert "needs more rounds" in note and "the mean rose" not in note


def test_shared_code_is_not_blamed_on_noise():
    assert "too noisy" in note_of_unsure_series(False, rounds())
    assert "too noisy" not in note_of_unsure_series(False, rounds(same_code=Note("same_program")))
