"""The smallest slowdown that fails, for each state and metric."""

import math
import re
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct, field

from nvbench_like.errors import InputError
from nvbench_like.files import convert, read_bytes
from nvbench_like.results import State, metric_label, metric_prefix

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

DEFAULT_PERCENT = 0.5


def matches(text: str, pattern: str) -> bool:
    """A name matches itself, even one with brackets, and shell-style patterns."""
    return text == pattern or fnmatchcase(text, pattern)


def names_metric(pattern: str, metric: str) -> bool:
    """`cold` also names the cold times of later `exec` calls and of candidates."""
    prefix = metric_prefix(metric)
    names = {metric, prefix, metric_label(metric), metric_label(prefix)}
    return any(matches(name, pattern) for name in names)


@lru_cache(typed=True)
def parse_percent(value: float | str) -> float:
    """Takes 2, "2" or "2%". Raises `ValueError` for anything but a finite number from 0 up."""
    try:
        percent = float(str(value).strip().removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise ValueError(f"a threshold is a percentage from 0 up, such as 2.5, not {value!r}")
    return percent


def parse_rename(rule: str) -> str:
    if not re.search(r"\S\s*=\s*\S", rule):
        raise ValueError(f"a rename is OLD=NEW, not {rule!r}")
    return rule


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    threshold: float | str
    benchmark: str = "*"
    state: str = "*"
    metric: str = "*"

    def __post_init__(self) -> None:
        parse_percent(self.threshold)

    def covers(self, state: State, metric: str) -> bool:
        return (
            matches(state.benchmark, self.benchmark)
            and matches(state.name, self.state)
            and names_metric(self.metric, metric)
        )


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    """A thresholds file. Its values are percentages, and the first rule that covers wins."""

    threshold: float | str = DEFAULT_PERCENT
    rules: Sequence[Rule] = field(default=(), name="rule")
    rename: Sequence[str] = ()
    report_only: Sequence[str] = ()
    unchanged_libraries: Sequence[str] = ()

    def __post_init__(self) -> None:
        parse_percent(self.threshold)
        for rule in self.rename:
            parse_rename(rule)

    def fraction(self, state: State, metric: str, former: State | None = None) -> float:
        """A renamed state keeps the rule of its `former` name, if that is the earlier one."""
        names = (state, former or state)
        covering = (rule for rule in self.rules if any(rule.covers(s, metric) for s in names))
        return parse_percent((next(covering, None) or self).threshold) / 100

    def rule_for(self, state: State, metric: str) -> Rule | None:
        return next((rule for rule in self.rules if rule.covers(state, metric)), None)

    def as_toml(self) -> str:
        lines = [f"threshold = {parse_percent(self.threshold)}"]
        for key in ("rename", "report_only", "unchanged_libraries"):
            texts = getattr(self, key)
            lines += [f"{key} = {msgspec.json.encode(texts).decode()}"] * bool(texts)
        for rule in self.rules:
            lines += ["", "[[rule]]"]
            fields = msgspec.structs.asdict(rule) | {"threshold": parse_percent(rule.threshold)}
            for key, value in fields.items():
                lines.append(f"{key} = {msgspec.json.encode(value).decode()}")
        return "\n".join(lines) + "\n"


def read_thresholds(path: Path) -> Thresholds:
    return convert(read_toml(path), Thresholds, path)


def read_toml(path: Path) -> dict[str, object]:
    try:
        text = read_bytes(path).decode("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeError as error:
        raise InputError(f"{path}: TOML must be saved as UTF-8") from error
    except (ValueError, RecursionError) as error:
        # Quoting the line shows what an editor hides, such as a no-break space.
        place = re.search(r"at line (\d+)", str(error))
        line = ": " + repr(text.split("\n")[int(place[1]) - 1][:80]) if place else ""
        raise InputError(f"{path}: not TOML: {error}{line}") from error
