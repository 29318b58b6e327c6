"""Which executables and states a change touched. A budget samples the others more thinly."""

import os
import struct
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from nvbench_like.ab.backlog import BRIEF
from nvbench_like.ab.coverage import ScreeningOrder
from nvbench_like.ab.executables import ExecutablePair
from nvbench_like.ab.ledger import Ledger
from nvbench_like.ab.libraries import is_installed, is_runtime
from nvbench_like.ab.readings import Finder
from nvbench_like.ab.runner import Runner
from nvbench_like.kernels.elf import read_sections
from nvbench_like.kernels.touched import Touch, what_changed
from nvbench_like.programs.flags import Flag
from nvbench_like.repo.native_sources import SUFFIXES
from nvbench_like.results import RunRecord, compare_records
from nvbench_like.stats import Mask

_READING_SHARE, _TRACING_SHARE = 0.1, 0.15
"""Of the time left: for comparing files, and for learning which kernels the states launch."""
_FILES_AT_ONCE = 8
_RUN_TIME_COMPILERS = "libnvrtc", "libnvJitLink"


def order_by_touch(
    ledgers: Sequence[Ledger],
    changed_names: Sequence[str] | None,
    runner: Runner,
    rng: np.random.Generator,
) -> dict[str, Touch]:
    """Reorders the executables' states. Returns the touch of those for which it is known."""
    compare = cache(what_changed)  # Many executables share a library.

    def touch_of(pair: ExecutablePair) -> Touch | None:
        records = [
            each.header(each.plan).meta.record for each in pair.runnable.values() if each.plan
        ]
        if not (len(records) == 2 and pair.has_like_commands):
            return None
        touches = [files and compare(*files) for files in _differing_files(*records)]
        known = [each for each in touches if each]
        if len(known) < len(touches):
            return None
        touch = Touch(
            any(each.device_code for each in known),
            any(each.other_code for each in known),
            frozenset(name for each in known for name in each.kernels),
        )
        is_known = touch.is_touched or not _may_read(changed_names, pair, records[1])
        return touch if is_known else None

    with ThreadPoolExecutor(_FILES_AT_ONCE) as threads:
        futures = {each.pair.name: threads.submit(touch_of, each.pair) for each in ledgers}
        wait(futures.values(), max(_READING_SHARE * runner.clock.left(), 0))
        threads.shutdown(cancel_futures=True)
    found = {name: each.result() for name, each in futures.items() if not each.cancelled()}
    touches = {name: touch for name, touch in found.items() if touch}

    with_kernels = [each for each in ledgers if touches.get(each.pair.name, Touch()).kernels]
    seconds = _TRACING_SHARE * runner.clock.left() / max(len(with_kernels), 1)
    for ledger in ledgers:
        if touch := touches.get(ledger.pair.name):
            layout = ledger.backlog.order.layout
            launches = _launches(ledger, touch.kernels, runner, seconds, rng)
            ledger.backlog.reorder(ScreeningOrder(layout, rng, touch.is_touched, launches))
    return touches


def has_other_late_files(before: RunRecord, after: RunRecord) -> bool:
    """A plug-in shows only once a state has loaded it, so a listing cannot tell of it."""
    old, new = ({(f.name, f.content) for f in r.files if f.role == "late"} for r in (before, after))
    return old != new


def _may_read(names: Sequence[str] | None, pair: ExecutablePair, record: RunRecord) -> bool:
    """Whether a changed source may reach it at run time, as no record lists what C++ reads."""
    compiles = any(file.name.startswith(_RUN_TIME_COMPILERS) for file in record.files)
    if compiles and (names is None or any(name.endswith(SUFFIXES) for name in names)):
        return True
    if not names:
        return False
    files = (Path(file.path) for file in record.files if not file.system)
    own = (file for file in files if not (is_runtime(file) or is_installed(file, ())))
    texts = chain([os.fsencode(" ".join(pair.present[True].typed))], map(_constants, own))
    return any(os.fsencode(name) in text for text in texts for name in names)


def _constants(file: Path) -> bytes:
    """All of a script. Of a compiled file, not the symbols, which name its own sources."""
    content = file.read_bytes() if file.is_file() else b""
    with suppress(ValueError, LookupError, struct.error):
        return b"".join(each.data for each in read_sections(content) if each.name == ".rodata")
    return content


def _differing_files(before: RunRecord, after: RunRecord) -> Iterator[tuple[Path, Path] | None]:
    """Each as a pair of paths, or None for a difference that comparing two files cannot explain."""
    if not (before.lists_loaded_files and after.lists_loaded_files):
        yield None
    old_files = {file.content: Path(file.path) for file in before.files}
    for difference in compare_records(before, after).differences:
        if difference.kind != "label":
            old = old_files.get(difference.before or "") if difference.kind == "file" else None
            yield (old, Path(difference.name)) if old and difference.after else None


def _launches(
    ledger: Ledger,
    kernels: frozenset[str],
    runner: Runner,
    seconds: float,
    rng: np.random.Generator,
) -> Mask | None:
    """Traces the ends of each combination in the candidate. None if that shows no kernel."""
    layout = ledger.backlog.order.layout
    ends = np.union1d(*layout.ends(rng)).tolist()
    if not kernels or layout.combination.max() < 1 or seconds < ledger.backlog.costs.startup:
        return None
    states = ledger.states_of(ends, [True])
    run = runner.measure(ledger.pair, states, BRIEF, {Flag.TIMER: "cupti"}, seconds)[True].run
    finder, launches = Finder(run, is_candidate=True), np.zeros(len(layout.size), bool)
    for number, listed in zip(ends, states[True], strict=True):
        state = finder.find(ledger.matches[number], listed)
        launches[number] = bool(state and any(each.name in kernels for each in state.kernels))
    return launches if launches.any() else None
