"""What a comparison comes to: its closing line, and the one next step. All text is printable."""

import math
from collections import Counter
from collections.abc import Iterator

from nvbench_like.render import format_change, printable
from nvbench_like.verdict import PASSED, Comparison, Coverage, Note, Revision, Row, Shift
from nvbench_like.views.comparison.notes import worded
from nvbench_like.words import counted, some_names

_OF_STATES = {
    "slower": ("is slower", "are slower"),
    "worse": ("has a counter that got worse", "have a counter that got worse"),
    "failed": ("failed", "failed"),
    "missing": ("is missing", "are missing"),
    "looks_slower": ("looks slower", "look slower"),
    "unlike_sides": ("ran under unlike conditions", "ran under unlike conditions"),
    "could_not_look": ("could not be compared", "could not be compared"),
    "unrecognised": ("is undecided", "are undecided"),
}
"""By exit rule, what is said of one state and of several. These keep a job from passing."""
_OF_JOB = {
    "suite_slower": "the suite as a whole is slower",
    "crashed": "the candidate crashed",
    "same_code": "both sides may have run the same code",
    "broken_baseline": "an executable of the baseline measured nothing",
    "thin_sample": "the budget reached too little of the suite",
}
_ACCEPT = "If the change is meant, accept it with `--accept 'BENCHMARK<=PERCENT%'`."
_NEXT_STEPS = {
    "slower": _ACCEPT,
    "missing": "If they were renamed, use `--rename OLD=NEW`; if removed, `--allow-missing`.",
    "same_code": "Give each side its own code, as the warning says.",
    "could_not_look": "Mend what the notes name, or exempt those states with `--report-only`.",
    "unlike_sides": f"Measure both sides alike. {_ACCEPT}",
}
_ENOUGH_RUNS = 5


def closing_line(comparison: Comparison) -> str:
    """Such as `Failed: 1 of 3 states is slower.` At exit 0 it gives the bound that was reached."""
    obstacles = list(_obstacles(comparison))
    sentences = [f"{comparison.outcome}: {'; '.join(obstacles or _progress(comparison))}."]
    if comparison.outcome == "Sampled" and comparison.provenance.coverage:
        sentences += _coverage_sentences(comparison.provenance.coverage)
    if (not obstacles or comparison.outcome == "Sampled") and comparison.bound is not None:
        sentences.append(_bound_sentence(comparison, comparison.bound))
    return " ".join(sentences)


def next_step(comparison: Comparison) -> str:
    """Empty if there is nothing to do. Commands and flags in it are between backticks."""
    decision, origin = comparison.decision, comparison.provenance
    if decision.cause in ("now_skipped", "time_gone"):
        return "If that loss is meant, allow it with `--allow-missing`."
    if decision.cause == "unknown_fork":
        return "The verdict depends on the fork point. Fetch the history back to it."
    if decision.cause == "no_longer_quick":
        return "Measure both sides without `--skip-time`."
    if decision.rule in _NEXT_STEPS:
        return _NEXT_STEPS[decision.rule]
    if decision.rule not in ("noise", "perhaps_accepted", "looks_slower", "sampled", "thin_sample"):
        return ""
    if origin.cut_short == "interrupt":
        return "The run was interrupted before every state was decided."
    if origin.cut_short or comparison.outcome == "Sampled":
        return "The `--budget` ran out before every state was decided; give it more time."
    if not origin.is_interleaved:
        more = f", or give {_ENOUGH_RUNS} runs a side" if min(origin.runs) < _ENOUGH_RUNS else ""
        return f"To settle it, interleave both builds with `nvbench-like ab`{more}."
    if decision.rule == "looks_slower":
        return "Run the job again, and look at what runs before those states."
    return "To settle it, use a quieter machine or a higher `--threshold`."


def detail_lines(comparison: Comparison) -> list[str]:
    """How far the evidence reaches, for a reader who asks for more."""
    lines = [f"The evidence is {evidence(comparison)}."]
    for shift in comparison.shifts:
        if shift.fails or (shift.states > 2 and abs(shift.change) >= comparison.threshold):
            lines.append(_shift_line(shift))
    origin = comparison.provenance
    if 0 < sum(origin.runs) < 4 and not origin.has_profile:
        lines.append("With so few runs, a slowdown below 10% is at most suspect.")
    return lines


def noise_line(comparison: Comparison) -> str:
    """What `ab` learnt of the machine, if the records show that both sides ran one build."""
    noise = comparison.provenance.noise
    # One build may read other data on each side.
    has_moved = any(row.verdict in ("slower", "faster") for row in comparison.rows)
    if noise is None or not comparison.is_one_build or comparison.exit_code or has_moved:
        return ""
    return f"Both sides are one build, so this is the noise here. {worded(noise)}"


def evidence(comparison: Comparison) -> str:
    """Such as `5 runs against 5`."""
    origin = comparison.provenance
    if origin.is_interleaved:
        return f"{counted(origin.rounds, 'interleaved round')} in {origin.seconds:.1f} s"
    runs = f"{counted(origin.runs[0], 'run')} against {origin.runs[1]}"
    return f"{runs}, with a noise profile" if origin.has_profile else runs


def side_sources(comparison: Comparison) -> tuple[str, str]:
    """The files or commands of the baseline and of the candidate."""
    old, new = (
        worded(side) if isinstance(side, Note) else printable(side)
        for side in comparison.provenance.sides
    )
    return old, new


def side_names(comparison: Comparison) -> tuple[str, str]:
    """The sides' sources, with their commits."""
    if comparison.revisions is None:
        return side_sources(comparison)
    old, new = (
        f"{source}  commit {revision_label(revision)}".strip()
        for source, revision in zip(side_sources(comparison), comparison.revisions, strict=True)
    )
    return old, new


def changed_inputs(comparison: Comparison) -> str:
    """The user's files and labels that differ by the sides' records. The rest are warnings."""
    files = [
        each.name or "the executable" for each in comparison.differences if each.kind == "file"
    ]
    names = [some_names(list(dict.fromkeys(path.rpartition("/")[2] for path in files)))]
    names += (
        f"label {each.name} from {each.before} to {each.after}"
        for each in comparison.differences
        if each.kind == "label" and each.name != "commit" and each.before and each.after
    )
    return printable("; ".join(filter(None, names)))


def revision_label(revision: Revision) -> str:
    label = printable(f"{revision.commit[:12]} {revision.subject}")
    return f"{label} (with uncommitted edits)" if revision.is_edited else label


def shift_label(shift: Shift) -> str:
    """Such as `cold on NVIDIA H200`. Host times need no place."""
    return printable(shift.kind if shift.device == "host" else f"{shift.kind} on {shift.device}")


def job_problem(cause: str) -> str:
    return _OF_JOB.get(cause, cause.replace("_", " "))


def _shift_line(shift: Shift) -> str:
    line = (
        f"The median of {shift.states:,} times ({shift_label(shift)}) changed by "
        f"{format_change(shift.change)}"
    )
    return f"{line}, which is more than a machine drifts." if shift.fails else f"{line}."


def _obstacles(comparison: Comparison) -> Iterator[str]:
    """Why the job does not exit 0, even without `--strict`."""
    largest = max((shift.change for shift in comparison.shifts if shift.fails), default=None)
    for decision in comparison.job_decisions:
        size = f" ({format_change(largest)})" if decision.cause == "suite_slower" else ""
        if decision.exit_code != PASSED:
            yield job_problem(decision.cause) + size
    counts = Counter(map(_obstacle, comparison.rows))
    total = f" of {counted(len(comparison.rows), 'state')}"
    for rule, (one, several) in _OF_STATES.items():
        if count := counts[rule]:
            yield f"{count:,}{total} {one if count == 1 else several}"
            total = ""


def _obstacle(row: Row) -> str:
    is_counter = row.deciding is not None and row.deciding.estimate == "counter"
    return "worse" if row.decision.rule == "slower" and is_counter else row.decision.rule


def _progress(comparison: Comparison) -> Iterator[str]:
    """What was cleared, and what was let through without being cleared."""
    cleared, due = comparison.cleared
    yield f"{cleared:,} of {counted(due, 'state')} cleared"
    counts = Counter(map(_remark, comparison.rows))
    yield from (f"{count:,} {words}" for words, count in counts.items() if words)


def _remark(row: Row) -> str:
    if row.waiver:
        return f"{row.verdict} but {row.waiver}"
    if row.decision.cause == "old_failure":
        return "failed on both sides"
    if row.decision.cause == "no_baseline_time":
        return "without a baseline time"
    if row.decision.rule == "allowed_missing":
        return "missing, as allowed"
    return row.verdict if row.verdict in ("suspect", "faster", "new") else ""


def _coverage_sentences(coverage: Coverage) -> Iterator[str]:
    combinations = counted(coverage.combinations, "type combination")
    parts = [
        f"{coverage.measured:,} of {counted(coverage.states, 'state')}",
        f"{coverage.combinations_measured:,} of {combinations}",
    ]
    if coverage.touched:
        parts.append(
            f"{coverage.touched_measured:,} of the {counted(coverage.touched, 'state')} "
            "whose code changed"
        )
    yield f"Measured {', '.join(parts[:-1])} and {parts[-1]}."
    if coverage.seconds_for_all:
        seconds = _rounded_up(coverage.seconds_for_all)
        yield f"A budget of about {seconds:,.0f} s would measure every state."


def _bound_sentence(comparison: Comparison, bound: float) -> str:
    size = f"{_rounded_up(max(100 * bound, 0.1)):,.10g}%"
    if comparison.outcome == "Sampled":
        return f"In what was measured, a slowdown of up to {size} could hide."
    if any(row.decision.cause == "no_baseline_time" for row in comparison.rows):
        return f"In what was compared, a slowdown of up to {size} could hide."
    if any(row.decision.rule == "noise" for row in comparison.rows):
        return f"Noise could hide a slowdown of up to {size}."
    return f"A slowdown of at most {size} could hide."


def _rounded_up(number: float) -> float:
    """To two significant digits."""
    step = 10.0 ** (math.floor(math.log10(number)) - 1)
    return math.ceil(number / step - 1e-9) * step
