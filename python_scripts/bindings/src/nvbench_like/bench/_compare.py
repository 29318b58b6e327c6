"""Measures a baseline and candidates in turn."""

import math
import operator
import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from nvbench_like.bench import _advice, _engine
from nvbench_like.bench._comparison import Comparison, Speedup
from nvbench_like.bench._lone_state import Setup, run_alone, settings_of, warnings_of, why_void
from nvbench_like.bench._report import Stored
from nvbench_like.bench._sequence import Sequence, plain_sequence, require_callable, takes_nothing
from nvbench_like.bench._state import State
from nvbench_like.bench._streams import Stream, choose_stream, made_current
from nvbench_like.bench._timing import Interval
from nvbench_like.launch_stalls import launch_stalls

if TYPE_CHECKING:
    from nvbench_like.bench._checked_rounds import CheckedRounds

Implementation = Callable[..., object] | Sequence


def compare(
    baseline: Implementation | tuple[str, Implementation],
    candidates: Mapping[str, Implementation],
    *,
    inputs: Callable[[int], object] | None = None,
    seed: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    equal: Callable[[Any, Any], object] | None = None,
    reference: Callable[..., object] | None = None,
    verify_share: float | None = None,
    cpu_only: bool = False,
    stream: Stream | None = None,
    sync: bool = False,
    precision: float | None = None,
    max_time: float | None = None,
    timer: str = "events",
    cache: str = "cold",
    other_streams: str = "check",
    throttle_threshold: float | None = None,
    flops: float = 0,
    flop_precision: str | None = None,
    bytes: int = 0,
) -> Comparison:
    """How much faster is each candidate than the baseline, which may be `(name, fn)`?

    With `inputs`, each round calls `fn(*inputs(seed))` with a new seed, and checks the result and
    the arguments against the baseline's. A candidate that raises or is wrong loses. Errors are
    taken from the baseline's answer in 64 bits, or from `reference`'s, and may be a few times the
    baseline's own.

    Without it, implementations are functions or sequences as for `time`, as are the last keywords.
    """
    named = _named(baseline, candidates)
    options = {"rtol": rtol, "atol": atol, "equal": equal, "reference": reference}
    _check_options(inputs, seed=seed, **options)
    first_seed = secrets.randbits(31) if seed is None else operator.index(seed)
    share = float(inputs is not None) if verify_share is None else float(verify_share)

    rounds: dict[str, CheckedRounds] = {}
    errors: dict[str, str] = {}

    def measure(state: State) -> None:
        state._handle.set("verify_share", share)
        is_plain = inputs is not None or any(map(takes_nothing, named.values()))
        choose_stream(state._handle, stream, is_plain)
        with made_current(state._handle):
            if inputs is None:
                sequences = {name: _as_sequence(each) for name, each in named.items()}
            else:
                rounds.update(_checked(state, named, inputs, first_seed, options))
                sequences = {name: each.sequence() for name, each in rounds.items()}
            state._compare(sequences, sync=sync)
        for name, error in state._handle.losers():
            errors[name] = _advice.with_launch_hint(error)

    settings = settings_of(timer, cache, other_streams, throttle_threshold)
    setup = Setup(cpu_only, precision, max_time, settings, flops, flop_precision, bytes)
    result = _comparison_of(run_alone(measure, setup), list(named), errors)
    if inputs is None:
        return result
    fewest = min(rounds[name].checked for name in result.times)
    return replace(result, seed=first_seed, checked_rounds=fewest)


def _named(
    baseline: Implementation | tuple[str, Implementation], candidates: Mapping[str, Implementation]
) -> dict[str, Implementation]:
    name, implementation = baseline if isinstance(baseline, tuple) else ("baseline", baseline)
    if not isinstance(candidates, Mapping) or not candidates:
        raise TypeError('candidates come by name, as in {"mine": fn}')
    if name in candidates:
        raise ValueError(f"{name!r} names both the baseline and a candidate")
    named = {name: implementation, **candidates}
    if wrong := [each for each in named if not (isinstance(each, str) and each.isprintable())]:
        raise ValueError(f"a name is one line of text, not {wrong[0]!r}")
    return named


def _check_options(inputs: object, **options: Any) -> None:
    for name, value in options.items():
        if value is not None and inputs is None:
            raise TypeError(f"{name} needs inputs=, without which no output is checked")
        if name.endswith("tol") and not 0 <= (value or 0) < math.inf:
            raise ValueError(f"{name} must be finite and 0 or more, not {value}")
    if options["reference"] is not None:
        require_callable(options["reference"], "reference")
        if options["equal"] is not None:
            raise TypeError("equal= judges by the baseline's outputs, so reference= has no use")


def _as_sequence(implementation: Implementation) -> Sequence:
    if isinstance(implementation, Sequence):
        return implementation
    if takes_nothing(implementation):
        return plain_sequence(implementation)
    return Sequence().measure("", implementation)


def _checked(
    state: State,
    named: Mapping[str, Implementation],
    inputs: Callable[[int], object],
    seed: int,
    options: Mapping[str, Any],
) -> dict[str, "CheckedRounds"]:
    """The baseline gets the same rounds, so that it is timed under the same conditions."""
    # Imported here because it loads NumPy, which most benchmarks do without.
    from nvbench_like.bench._checked_rounds import CheckedRounds
    from nvbench_like.bench._reference import CheckOptions, Reference

    functions = {name: require_callable(each) for name, each in named.items()}
    maker = require_callable(inputs, "maker of inputs")
    reference = Reference(next(iter(functions.values())), maker, seed, CheckOptions(**options))
    for weakness in reference.weaknesses:
        state._handle.warn("weak_check", f"The check is too weak: {weakness}.")
    state.add_summary("Seed", str(seed))
    return {name: CheckedRounds(fn, reference) for name, fn in functions.items()}


def _comparison_of(
    outcome: _engine.Outcome, names: list[str], errors: Mapping[str, str]
) -> Comparison:
    """One that raised, was wrong or launched nothing has lost."""
    headlines: dict[str, _engine.Time] = {}
    for time in outcome.times:
        headlines.setdefault(time.candidate, time)
    # A candidate has no speed-up if one of its phases is void, unless the baseline's is too.
    unranked = {name for name in names[1:] if name in headlines and not headlines[name].speedup}
    voids: dict[str, str] = {}
    for time in outcome.times:
        is_decisive = time.metric == headlines[time.candidate].metric or time.candidate in unranked
        if is_decisive and not time.interval and time.candidate not in voids:
            voids[time.candidate] = why_void(outcome, time)
    reasons = {**voids, **errors}
    if names[0] in reasons:
        raise _engine.NVBenchRuntimeError(f"'{names[0]}' lost: {reasons[names[0]]}")
    if names[0] not in headlines:
        raise _engine.NVBenchRuntimeError(outcome.reason)
    timed = {name: time for name, time in headlines.items() if name not in reasons}
    costs = [time for time in outcome.times if time.is_launch_cost and time.candidate in timed]
    return Comparison(
        baseline=names[0],
        times={name: Interval(*time.interval) for name, time in timed.items() if time.interval},
        speedups={name: Speedup(*time.speedup) for name, time in timed.items() if time.speedup},
        lost={name: reasons[name] for name in names if name in reasons},
        warnings=warnings_of(outcome),
        seed=None,
        launch_costs={t.candidate: _launch_cost(t, t.interval) for t in costs if t.interval},
        _stored=Stored.of(outcome),
    )


def _launch_cost(time: _engine.Time, interval: tuple[float, float, float]) -> Interval:
    """The mean with its 95% interval, if the launcher stalls again and again."""
    mean, noise = time.mean, time.noise
    if not (mean and noise and launch_stalls(mean, interval[0], noise, time.count)):
        return Interval(*interval)
    reach = math.exp(1.96 * noise / math.sqrt(time.count))
    return Interval(mean, mean / reach, mean * reach)
