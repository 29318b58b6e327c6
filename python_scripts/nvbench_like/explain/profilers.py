"""Commands that run one state under Nsight Compute and Nsight Systems."""

import re
import shlex
from collections.abc import Iterator, Sequence, Set

from nvbench_like.results import Meta, State

_SCOPE_FLAGS = {"-b", "--benchmark"}
_CHOOSING = {"-a", "--axis", "-d", "--device", "--devices", "--filter", "--shard", "--states"}
_WRITING = {"--json", "--jsonbin", "--csv", "--md", "--markdown", "--label"}
_DROPPED_WITH_VALUE = {
    *(*_CHOOSING, *_WRITING, "--timer", "--metric"),
    *("--stopping-criterion", "--min-samples", "--target-samples", "--precision", "--max-time"),
    *("--min-time", "--max-noise", "--max-angle", "--min-r2", "--batch-target-time"),
}
"""They choose states, would overwrite the run's results, or would ask for many samples."""
_DROPPED = {"-q", "--quiet", "--resume", "--profile"}


def profiler_commands(command: Sequence[str], meta: Meta, state: State) -> dict[str, str]:
    """`command` gave the state, and may start with a wrapper such as `env`."""
    if not _takes_our_flags(command, meta):
        return {}
    program, arguments = _program(command, meta)
    shared, own = _kept_flags(arguments, state.benchmark)
    words = [*program, *shared, "-d", str(state.device), "-b", state.benchmark, *own]
    words += [*_axis_flags(state), "--profile"]
    ncu, nsys = ["ncu", "--set", "full"], ["nsys", "profile"]
    # Only some versions of NVBench mark a range, and none warms up under --profile.
    if meta.tool == "nvbench_like":
        ncu += ["--profile-from-start", "off"]
        nsys += ["--capture-range=cudaProfilerApi", "--capture-range-end=repeat"]
        if not any(word.startswith("--cold-warmup-runs") for word in (*shared, *own)):
            words += ["--cold-warmup-runs", "1"]
    label = "_".join(map(str, [state.benchmark, *state.axis_values.values()]))
    report = re.sub(r"\W+", "_", label, flags=re.ASCII).strip("_")[:80] or "profile"
    return {tool[0]: shlex.join([*tool, "-o", report, *words]) for tool in (ncu, nsys)}


def rerun_command(command: Sequence[str], meta: Meta, state: State) -> str:
    """Measures just this state; empty if the tool that `command` runs has other flags."""
    if not _takes_our_flags(command, meta):
        return ""
    program, arguments = _program(command, meta)
    shared, own = _kept_flags(arguments, state.benchmark, _CHOOSING | _WRITING)
    device = ["-d", str(state.device)] if state.device else []
    return shlex.join(
        [*program, *shared, *device, "-b", state.benchmark, *own, *_axis_flags(state)]
    )


def _takes_our_flags(command: Sequence[str], meta: Meta) -> bool:
    """What pytest or `bench.save` wrote has no build, and no program that takes them."""
    is_ours = meta.tool == "nvbench_like" and bool(meta.build)
    return bool(command) and (is_ours or meta.tool == "nvbench")


def _program(command: Sequence[str], meta: Meta) -> tuple[list[str], Sequence[str]]:
    """With any wrapper; and then its arguments."""
    start = command.index(meta.argv[0]) + 1 if meta.argv and meta.argv[0] in command else 1
    program = ["python", *command[:1]] if command[0].endswith(".py") else list(command[:start])
    return program, command[start:]


def _kept_flags(
    arguments: Sequence[str], benchmark: str, dropped: Set[str] = _DROPPED_WITH_VALUE
) -> tuple[list[str], list[str]]:
    """Those before any `-b`, and those after the benchmark's own."""
    shared: list[str] = []
    scopes: dict[str, list[str]] = {}
    current, words = shared, iter(arguments)
    for word in words:
        flag, has_value, value = word.partition("=")
        if flag in _SCOPE_FLAGS | dropped:
            value = value if has_value else next(words, "")
            if flag in _SCOPE_FLAGS:
                current = scopes[value] = []
        elif word not in _DROPPED:
            current.append(word)
    # A lone scope is the benchmark's, even if it was chosen by its index.
    return shared, scopes.get(benchmark, current if len(scopes) == 1 else [])


def _axis_flags(state: State) -> Iterator[str]:
    """The grammar has no escapes, so an axis whose value it cannot spell keeps all its values."""
    for name, value in state.axis_values.items():
        text = f"{name}={value}"
        if (
            text.isprintable()
            and not re.search(r"[\[=]", name)
            and re.match(r"[^\[\s]", str(value))
        ):
            yield from ("-a", text)
