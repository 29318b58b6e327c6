"""`triton.testing.do_bench`, on our engine."""

import math
import statistics
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from nvbench_like.bench._engine import Launch, NVBenchRuntimeError
from nvbench_like.bench._lone_state import Setup, run_alone
from nvbench_like.bench._sequence import Sequence, make_step
from nvbench_like.bench._state import State
from nvbench_like.bench._streams import choose_stream
from nvbench_like.bench._turns import during_warm_up

_STATISTICS: dict[str, Callable[[list[float]], float | list[float]]] = {
    "min": min,
    "max": max,
    "mean": statistics.fmean,
    "median": statistics.median,
    "all": list,
}
# Mere noise is not among them: an autotuner would say it for every configuration.
_WRONG_FIGURE = {"nothing_launched", "other_stream", "unheld"}


def do_bench(
    fn: Callable[[], object],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Iterable[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    """The milliseconds that `fn()` takes on the GPU, with a cold cache.

    It warms up for `warmup` ms, and samples for `rep` ms or until the time is precise. The result
    is the `return_mode` of the samples, or a list of their `quantiles`; one quantile comes alone.
    """
    if return_mode not in _STATISTICS:
        raise ValueError(f"return_mode is one of {', '.join(_STATISTICS)}, not {return_mode!r}")
    shares = None if quantiles is None else [float(share) for share in quantiles]
    if not all(0 <= share <= 1 for share in shares or ()):
        raise ValueError(f"quantiles are from 0 to 1, not {shares}")
    if not (0 <= warmup < math.inf and rep >= 0):
        raise ValueError(f"warmup and rep are milliseconds, not {warmup} and {rep}")

    times = _sample(fn, warmup / 1e3, rep / 1e3, [] if grad_to_none is None else [*grad_to_none])
    if shares is None:
        return _STATISTICS[return_mode](times)
    times.sort()
    values = [_quantile(times, share) for share in shares]
    return values[0] if len(values) == 1 else values


def _sample(fn: Callable[[], object], warmup: float, rep: float, tensors: list[Any]) -> list[float]:
    def drop_gradients(_launch: Launch) -> None:
        for tensor in tensors:
            tensor.grad = None

    def measure(state: State) -> None:
        if warmup > 0:
            state.set_cold_warmup_runs(2**62).set_cold_max_warmup_walltime(warmup)
        choose_stream(state._handle, None, is_plain=True)
        state.exec(sequence, batched=False)

    sequence = Sequence().prepare(drop_gradients) if tensors else Sequence()
    sequence._steps.append(make_step(fn, arguments=0))
    fn()  # It may compile, which is no warm-up.
    with during_warm_up():
        outcome = run_alone(measure, Setup(max_time=rep))
    if not outcome.times:
        raise NVBenchRuntimeError(outcome.reason)
    for each in outcome.warnings:
        if each.kind in _WRONG_FIGURE:
            warnings.warn(each.message, RuntimeWarning, stacklevel=3)
    return [1e3 * seconds for seconds in outcome.samples]


def _quantile(ordered: list[float], share: float) -> float:
    """Linear between neighbours, as in Triton and NumPy."""
    index, part = divmod(share * (len(ordered) - 1), 1)
    below = ordered[int(index)]
    return below + part * (ordered[int(index) + 1] - below) if part else below
