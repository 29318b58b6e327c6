"""Which summaries a `--counter` names, and which way each is better."""

import re

from nvbench_like.errors import InputError
from nvbench_like.results import State, Summary, tags
from nvbench_like.verdict.thresholds import names_metric

_RATE = re.compile(
    r"per_?sec|per_s\b|/\s*(s|sec|second)\b|/rate/|/bw/|speedup|hit_rate|item_rate|byte_rate"
    r"|throughput|bandwidth|flops|(\b|_)([kmgt]i?bps|[kmgti]ops|qps|rps|fps|ipc|bw)(\b|_)",
    re.IGNORECASE,
)
_COST = re.compile(
    r"alloc|mem|heap|rss|bytes|size|miss|error|fault|time|latency|cycles|instructions"
    r"|(\b|_)([num]?s|sec|seconds)(\b|_)",
    re.IGNORECASE,
)


def named_counters(request: str, state: State) -> dict[str, Summary]:
    pattern = _split(request)[0]
    return {
        tag: summary
        for tag, summary in state.summaries.items()
        if summary.number is not None and (summary.name == pattern or names_metric(pattern, tag))
    }


def is_higher_better(request: str, summary: Summary, tool: str) -> bool:
    """Google Benchmark's files do not say which counters are rates, so no guess is made there."""
    if better := _split(request)[1]:
        return better == "higher"
    if _RATE.search(f"{summary.tag} {summary.hint}") and not tags.is_amount(summary.tag):
        return True
    if summary.tag.endswith("_per_second"):
        return True
    if tool in ("google_benchmark", "pytest_benchmark") and not _COST.search(summary.tag):
        raise InputError(
            f"is more of the counter {summary.tag!r} better or worse? Say which is better, with "
            f"--counter {summary.tag + ':higher'!r} or {summary.tag + ':lower'!r}"
        )
    return False


def _split(request: str) -> tuple[str, str]:
    pattern, _, better = request.rpartition(":")
    return (pattern, better) if pattern and better in ("higher", "lower") else (request, "")
