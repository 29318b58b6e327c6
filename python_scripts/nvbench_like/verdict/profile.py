"""A noise profile: how much each state varies between runs of unchanged code."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from statistics import median_low
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from nvbench_like.errors import InputError
from nvbench_like.files import convert, read_json, write_text
from nvbench_like.results import Value
from nvbench_like.stats import Floats, Variance, noise
from nvbench_like.verdict import tables
from nvbench_like.verdict.note import Note
from nvbench_like.verdict.series import Series

FORMAT = 1
_FORMAT_KEY = "nvbench_like_noise_profile"


class ProfileEntry(Struct, frozen=True):
    file: str
    device: str
    benchmark: str
    axis_values: dict[str, Value]
    repeat: int
    metric: str
    sigma: Annotated[float, Meta(ge=0, le=1e4)]
    """The standard deviation of the logarithm of one run's value."""
    dof: Annotated[int, Meta(ge=1, le=10**9)]
    spike: Annotated[float, Meta(ge=0, le=1e4)] | None = None
    """How far the logarithm of its slowest run lay above the median. Older files lack it."""

    @property
    def largest_spike(self) -> float:
        """At most the one spike that would account for its whole variance."""
        return min(
            self.sigma * math.sqrt(self.dof + 1), math.inf if self.spike is None else self.spike
        )


class Profile(Struct, frozen=True):
    states: Sequence[ProfileEntry] = ()

    def variances(self, series: Sequence[Series]) -> Variance:
        """Zero where the profile has no entry, as for every secondary series."""
        is_primary = np.array([not each.kind.is_secondary for each in series], bool)
        own = [(e.sigma**2, e.dof) if e else (0, 0) for e in self._entries_for(series)]
        value, dof = np.array(own, float).reshape(-1, 2).T
        return Variance(value * is_primary, dof * is_primary)

    def largest_spikes(self, series: Sequence[Series]) -> Floats:
        return np.array([e.largest_spike if e else 0 for e in self._entries_for(series)], float)

    def _entries_for(self, series: Sequence[Series]) -> list[ProfileEntry | None]:
        """By state and metric. The noisiest entry serves if several fit."""
        if not self.states:
            return [None] * len(series)
        known: dict[object, ProfileEntry] = {}
        for entry in sorted(self.states, key=lambda entry: entry.sigma):
            key = entry.benchmark, tuple(sorted(entry.axis_values.items())), entry.repeat
            # Only comparisons of folders know file names.
            for file in (entry.file, None):
                known[file, entry.device, key, entry.metric] = entry
        found = []
        for each in series:
            place = each.match.place
            rest = place.device, place.key, each.metric
            found.append(known.get((place.file, *rest)) or known.get((None, *rest)))
        return found

    def summary(self) -> Note:
        sigmas = np.percentile([entry.sigma for entry in self.states], (50, 90, 100)).tolist()
        return Note.of("noise", median=sigmas[0], high=sigmas[1], most=sigmas[2])


def learn_profile(series: Sequence[Series], both_sides: bool) -> Profile | None:
    """From how the baseline's runs differ among themselves, and perhaps the candidate's too.

    None if no state was measured twice.
    """
    series = [each for each in series if not each.kind.is_secondary]
    baseline, candidate, _ = tables.side_tables(series)
    group = tables.groups(series)
    entries = []
    for number in np.unique(group):
        columns = np.flatnonzero(group == number)
        if both_sides:
            seen = noise.pooled(
                *(noise.run_to_run(each[:, columns]) for each in (baseline, candidate))
            )
        else:
            seen = noise.night_to_night(baseline[:, columns])
        for column, variance, dof in zip(columns.tolist(), seen.value, seen.dof, strict=True):
            if dof > 0:
                sides = (baseline, candidate) if both_sides else (baseline,)
                spike = max(_largest_spike(side[:, column]) for side in sides)
                entries.append(_entry(series[column], float(variance), int(dof), spike))
    return Profile(entries) if entries else None


def _largest_spike(runs: Floats) -> float:
    known = [each for each in runs.tolist() if math.isfinite(each)]
    return max(known) - median_low(known) if known else 0


def _entry(series: Series, variance: float, dof: int, spike: float) -> ProfileEntry:
    file, device, (benchmark, values, repeat), _ = series.match.place
    return ProfileEntry(
        file, device, benchmark, dict(values), repeat, series.metric, variance**0.5, dof, spike
    )


def write_profile(path: Path, profile: Profile) -> None:
    write_text(path, json.dumps({_FORMAT_KEY: FORMAT, **msgspec.to_builtins(profile)}) + "\n")


def read_profile(path: Path) -> Profile:
    document = read_json(path)
    if not isinstance(document, dict) or _FORMAT_KEY not in document:
        raise InputError(f"{path}: not a noise profile; make one with `nvbench-like profile`")
    if document[_FORMAT_KEY] != FORMAT:
        raise InputError(f"{path}: a noise profile in another format; upgrade nvbench-like")
    return convert(document, Profile, path)
