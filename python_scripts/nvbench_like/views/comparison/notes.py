"""The wording of a comparison's notes.

`_WORDS` has an entry for each kind of `Note`: a template over its values, or a function of them.
A state's notes are phrases, and those about the whole comparison are sentences.
"""

import shlex
from collections.abc import Callable, Mapping, Sequence

from nvbench_like.render import format_value, printable
from nvbench_like.results import RecordDifference
from nvbench_like.verdict import Comparison, Note, Row
from nvbench_like.views.comparison.advice import advice_of_rule
from nvbench_like.words import counted, some_names

_WAYS = {"timer": "timer", "cache": "cache mode", "graph": "launch mode"}
_WARNINGS = {
    "drift": "the time drifted",
    "two_modes": "the time jumped between two levels",
    "stalls": "some calls stalled",
    "throttled": "the GPU was throttled",
    "other_stream": "work ran on another stream",
    "nothing_launched": "nothing was launched",
}
_UNTRACED = {
    "not_recorded": "Not traced; record both sides with --timer both to see which kernels differ.",
    "no_cupti": "Not traced, as CUPTI is unavailable. {reason}",
    "nvbench": "Not traced. An executable of NVBench cannot trace.",
    "own_timer": "Not traced. The benchmark sets its own timer.",
    "unfinished": "Not traced. The state did not run to its end under the tracer.",
    "failed": "Not traced. The traced run failed: {reason:.300}",
    "budget": "Not traced. The --budget ran out.",
    "interrupt": "Not traced. The run was interrupted.",
    "too_many": "Not traced. Other slower states of this executable were.",
}


def row_note(row: Row) -> str:
    """What a reader should know of one state. It is printable, and may be empty."""
    return "; ".join(filter(None, map(worded, row.notes)))


def warning_lines(comparison: Comparison) -> list[str]:
    """Reasons to doubt the comparison as a whole, each a printable sentence or two."""
    return list(map(worded, comparison.warnings))


def worded(note: Note) -> str:
    values = {k: worded(v) if isinstance(v, Note) else v for k, v in note.values.items()}
    words = _WORDS[note.kind]
    return printable(words.format(**values) if isinstance(words, str) else words(**values))


def _fate(status: str, reason: str) -> str:
    words = status.replace("_", " ")
    return f"{words} ({reason})" if reason not in ("", status) else words


def _failure(fate: str, baseline: Sequence[int], candidate: Sequence[int], is_new: bool) -> str:
    """Each side has the number of its runs that failed, and of all its runs."""
    if candidate[1] > 1:
        fate += " in {} of {} runs".format(*candidate)
    if baseline[0] and baseline[1] > 1:
        fate += "; the baseline failed in {} of {} runs".format(*baseline)
    return fate if is_new else f"on both sides: {fate}"


def _other_work(unit: str, old: float, new: float, rate: float | None) -> str:
    words = f"the declared work went from {old:,.0f} to {new:,.0f} {unit}"
    return words if rate is None else f"{words}, so the rate changed by {rate:+.1%}"


def _clocks(old: float, new: float) -> str:
    return f"{old / 1e6:,.0f} MHz in the baseline, {new / 1e6:,.0f} MHz in the candidate"


def _accepted(limit: float, reason: str, commit: str, may_be_more: bool) -> str:
    words = f"accepted up to {100 * limit:g}%" + (f": {reason}" if reason else "")
    if commit:
        words += f" (commit {commit[:10]})"
    return f"{words}; it may be more" if may_be_more else words


def _files(paths: Sequence[str], commit: str | None) -> str:
    return f"{some_names(paths)}  labelled {commit}" if commit else some_names(paths)


def _stored_runs(count: int, branch: str, commit: str) -> str:
    source = f"the history of {branch}" if branch else "the history"
    return f"{counted(count, 'run')} from {source}" + (f", up to {commit}" if commit else "")


def _difference(difference: RecordDifference) -> str:
    where = f" in {some_names(difference.benchmarks)}" if difference.benchmarks else ""
    words = f"The sides differ{where}: {difference}."
    if difference.kind == "method":
        return f"{words} Measure with --method nvbench to compare with NVBench's results."
    return words


def _unlike_way(way: Sequence[str], count: int) -> str:
    name, before, after = way
    return (
        f"The {_WAYS[name]} differs in {counted(count, 'state')}: {before} in the baseline, "
        f"{after} in the candidate."
    )


def _idle_rule(number: int, patterns: Mapping[str, str], is_shadowed: bool) -> str:
    given = ", ".join(f"{key} {value!r}" for key, value in patterns.items() if value != "*")
    rule = f"Threshold rule {number} ({given or 'for everything'})"
    if is_shadowed:
        return f"{rule} never applies, because earlier rules cover all that it matches."
    return f"{rule} matches nothing that was compared."


def _rename_flag(rule: str) -> str:
    return f"`--rename {shlex.quote(rule)}`"


def _with_rename(template: str) -> Callable[..., str]:
    return lambda rule, **values: template.format(flag=_rename_flag(rule), **values)


def _other_axes(benchmark: str, axes: Sequence[str], is_added: bool, rule: str) -> str:
    return (
        f"{benchmark} {'gained' if is_added else 'lost'} the axis {', '.join(axes)}, so several "
        "states could match. Choose the value that the other side has, as in "
        f"{_rename_flag(rule)}"
    )


def _shared(where: str, cure: str, for_python_too: bool = False) -> Callable[..., str]:
    def words(files: Sequence[str]) -> str:
        is_python = any(file.endswith(".py") or ".cpython-" in file for file in files)
        own = "Make each side import its own, as with `env PYTHONPATH=src COMMAND`."
        return (
            f"Both sides load {some_names(files)}{where}, so a change in that code cannot show. "
            f"{own if is_python and not for_python_too else cure} If a file is unchanged on "
            "purpose, name it with --unchanged-library, or under unchanged_libraries in the "
            "--thresholds file."
        )

    return words


_WORDS: dict[str, str | Callable[..., str]] = {
    # Of a state
    "rule": advice_of_rule,
    "fate": _fate,
    "failure": _failure,
    "slower_beside_failure": "its {label} time rose by {rise:.0%}",
    "newly_void": "the candidate's {label} time misses its work ({warning})",
    "time_gone": lambda labels: f"no longer measured: {', '.join(labels)}",
    "lacks_counter": lambda tags: f"the candidate lacks {', '.join(tags)}",
    "no_common_time": "the two sides have no time in common",
    "missing": "not in the candidate",
    "skipped": "{reason}",
    "now_skipped": "measured in the baseline; {fate}",
    "only_in_baseline": "only in the baseline: {fate}",
    "in_baseline": "in the baseline: {fate}",
    "incomparable": "no stored run is like it: {difference}",
    "no_longer_quick": lambda limit, seconds: (
        f"takes {format_value(seconds)}, where the baseline was skipped for taking under "
        f"{format_value(limit)}"
    ),
    "overdue": "had not ended after {waited:.1f} s, where the baseline took {usual:.1f} s",
    "partial": "in {count} of the {side}'s {runs} runs: {fate}",
    "warned": lambda kinds: ", ".join(_WARNINGS.get(k, f"it has the warning {k}") for k in kinds),
    "renamed": lambda benchmark, state: f"was {benchmark} {state}".strip(),
    "other_work": _other_work,
    "other_clock": lambda old, new: f"SM clock: {_clocks(old, new)}",
    "more_memory": "peak memory is {rise:.0%} larger",
    "report_only": "report-only",
    "accepted": _accepted,
    "beyond_accepted": lambda limit, label: f"more than the accepted {100 * limit:g}% ({label})",
    # Of the sides
    "files": _files,
    "stored_runs": _stored_runs,
    "noise": (
        "From run to run, the median value varies by {median:.2%} (one standard deviation), "
        "nine in ten by at most {high:.2%}, and the noisiest by {most:.2%}."
    ),
    "difference": _difference,
    "unlike_way": _unlike_way,
    "other_clocks": lambda count, old, new: (
        f"The SM clock differs in {counted(count, 'state')}, by as much as {_clocks(old, new)}. "
        "Try --lock-gpu-clocks base."
    ),
    "no_stored_run": lambda difference, count: (
        f"No stored run fits {counted(count, 'state')}: {difference}."
    ),
    "same_measurements": "Both sides hold the very same measurements. Is one a copy of the other?",
    "stale_files": lambda files: (
        f"The candidate's {some_names(files)} is a copy of the baseline's, so it says nothing of "
        "the new code. Run that benchmark again."
    ),
    "copied_run": (
        "{copy} holds the very same measurements as {original}, "
        "so the noise seems lower than it is."
    ),
    "profile_lacks": "The noise profile lacks {count} of the {total} values compared.",
    # Of what the user asked
    "empty_thresholds": "{path} is empty, so it sets no threshold",
    "unused_keys": lambda path, keys: (
        f"{path}: {', '.join(map(repr, keys))} not used; see --dump-config"
    ),
    "idle_rule": _idle_rule,
    "idle_waiver": "The {waiver} pattern {pattern!r} matches no state.",
    "wide_waiver": lambda waiver, pattern, files: (
        f"The {waiver} pattern {pattern!r} matches in {len(files):,} executables: "
        f"{some_names(files)}. To name one, write EXECUTABLE:{pattern}."
    ),
    "idle_rename": _with_rename(
        "{flag} has no effect: it joins only what is missing to what is new."
    ),
    "renamed_benchmark": _with_rename("If {old} is now {new}, match them with {flag}"),
    "renamed_axis": _with_rename(
        "If the axis {old} of {benchmark} is now {new}, match them with {flag}"
    ),
    "renamed_value": _with_rename("To set {axis}={new} against {axis}={old}, give {flag}"),
    "other_axes": _other_axes,
    # Of the commits
    "dirty_submodule": (
        "The submodule {path} is dirty. The candidate was built with it as it stands."
    ),
    "no_trailers": "No {trailer} line counts, as it may be from before the baseline{hint}.",
    "guessed_baseline": (
        "This clone is too shallow to show that the baseline is an ancestor, so it was chosen by "
        "its date, and may have later changes. Fetch the whole history."
    ),
    "unstored_commits": lambda count: (
        f"The main branch has {counted(count, 'commit')} between the baseline and this one, so a "
        "change may come from there. `ab --against` tells."
    ),
    "bad_trailer": "A trailer of commit {commit:.10} accepts nothing: {error}.",
    "undone_trailer": (
        "The waiver of commit {commit:.10} has ended: commit {undone_by:.10} took that change back."
    ),
    "no_own_file": (
        "The command names no file of the repository by a relative path, so both sides may have "
        "run the same code."
    ),
    # Of interleaved rounds
    "shared_files": _shared(
        "", "Give each side a build folder of its own; a copy of the executable is not enough."
    ),
    "shared_program": _shared(
        ", though each tree has its own",
        'Make each script start its own, as with `"$(dirname "$0")/bench" "$@"`.',
    ),
    "shared_from_tree": _shared(
        ", from one tree",
        "Find a library by a path from $ORIGIN, or from the root of the checkout.",
    ),
    "shared_from_build": _shared(
        ", which a build wrote outside its checkout",
        "Let --build install into a folder of the checkout. Reinstall what it has replaced there.",
    ),
    "shared_from_cache": _shared(
        ", which was compiled once for both",
        "Give each side a cache of its own, as with `env TORCH_EXTENSIONS_DIR=build COMMAND`.",
        for_python_too=True,
    ),
    "shared_by_name": _shared(
        ", which the command names by an absolute path",
        "Name it by its path from the root, where each side runs.",
    ),
    "shared_in_place_of_own": _shared(
        ", in place of the changed one in their checkouts",
        "Put the checkout's own first on the path.",
    ),
    "crash_at_exit": lambda side, executable, signals, count: (
        f"The {side}{executable and f' {executable}'} crashed with {' and '.join(signals)} after "
        f"it wrote its results, in {counted(count, 'run')}. Look at its static destructors."
    ),
    "gpu_left_out": "The {model} was left out. To judge it, run again with --device {device}.",
    # Of a slower state's traces
    "untraced": lambda cause, reason="": _UNTRACED[cause].format(reason=reason),
    "traces_alike": (
        "Nothing differs in the traces: not the kernels, their times, the gaps or the clock."
    ),
    "traces_only_faster": "Nothing takes longer in the traces.",
}
