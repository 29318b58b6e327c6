"""Judges one floating-point output, by the baseline's own error and the data's own scale.

An error is a distance from the exact answer, which the baseline gives at a higher precision. It is
taken relative to the element's size plus the scale of its surroundings.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from nvbench_like.bench._arrays import as_double, describe_misses, library_of, size_of, type_name
from nvbench_like.bench._effect import Output, effect_fault, faint_effects
from nvbench_like.bench._scale import local_scale


class Precision(NamedTuple):
    usual: float
    """The relative error that separates another order of summation from a narrower type."""
    smallest: float
    """The least scale. Values below it have few digits, or may be flushed to zero."""
    mean: float = math.inf
    """A mean relative error of about eight roundings, in the types where that is a useful limit."""


_PRECISIONS = {
    "float8": Precision(0.25, 2**-6),
    "bfloat16": Precision(4e-2, 1e-32, 6e-3),
    "float16": Precision(1e-2, 2**-14, 7.5e-4),
    "complex32": Precision(1e-2, 2**-14),
    "float32": Precision(2e-5, 1e-32),
    "complex64": Precision(2e-5, 1e-32),
}
_DOUBLE = Precision(1e-11, 1e-290)

SMALL_OUTPUT = 256
"""Elements. An output with fewer borrows its scale from the answers for other seeds."""
_NARROW = 1e-2
"""The usual tolerances from here up are mostly room for the baseline's own error, so they are
halved when that is known."""
_OWN_ERRORS = 4
"""A candidate's error may be this many times the baseline's."""
_CRUDE, _OWN_ERRORS_IF_CRUDE = 0.01, 1.5
"""A baseline with this mean relative error may have a bug, which must not excuse a worse one."""
_NUDGES = 1.5
"""An element's error may be this many times what nudging the inputs does to it."""
_LOOSEST = 0.5
"""The relative error that is wrong, whatever the baseline's is."""
_FEWEST_FOR_MEAN = 64
_MEAN_SHARE = 0.25
"""The least limit of the mean error, as a share of the usual tolerance."""
_FAINT = 4
"""An effect of under this many times the limit of the mean error gets a test of its own."""
_FACTOR_SHARE = 1 / 16
"""The typical error of a rounded factor, as a share of the usual tolerance."""
_DISAGREEMENT = 0.08
"""A mean relative error that is no rounding: the exact answer is that of another question."""
_PLAUSIBLE = 0.02
"""A relative error that a narrower type could explain. No rtol is suggested for larger ones."""
_TF32_ERRORS = (1e-5, 2e-3)
"""The range of the mean relative error that rounding operands to 10 bits gives."""
_TF32_HINT = (
    ". The errors are of TF32's size: see torch.backends.cudnn.allow_tf32, and input_precision of "
    "Triton's tl.dot"
)


def precision_of(name: str) -> Precision:
    return _PRECISIONS.get(name.partition("_")[0], _DOUBLE)


class Answer(NamedTuple):
    baseline: Any
    exact: Any = None
    """An array of the same shape, or None if it is not known."""
    origin: Any = None
    """The input that is most like it, as it was before the call. None if none has its form."""


class _Round(NamedTuple):
    """One answer, as flat arrays of 64 bits."""

    baseline: Any
    exact: Any
    own_error: Any
    size: Any
    surroundings: Any

    @property
    def scale(self) -> Any:
        return self.size + self.surroundings

    def output(self, answer: Answer) -> Output:
        shape = tuple(answer.baseline.shape)
        return Output(shape, self.baseline, self.exact, self.scale, answer.origin)


class Tolerance:
    """What trial runs have shown of one output."""

    def __init__(
        self,
        trials: Sequence[Answer],
        precision: Precision,
        rtol: float | None,
        atol: float | None,
        input_size: float,
    ) -> None:
        self._precision, self._atol = precision, atol
        self._is_given = rtol is not None or atol is not None
        self._relative = precision.usual if rtol is None else rtol
        self._mean_limit = math.inf if self._is_given else _MEAN_SHARE * precision.usual
        self._earlier = [_finite(abs(as_double(a.baseline))) for a in trials if _is_small(a)]
        self.knows_exact = all(each.exact is not None for each in trials)
        if self.knows_exact and all(_is_noise(a, precision.usual * input_size) for a in trials):
            self._precision = precision._replace(smallest=input_size)
        rounds = [self._round(each) for each in trials]
        if self.knows_exact and _disagreement(rounds) > _DISAGREEMENT:
            self.knows_exact = False
            rounds = [self._round(each) for each in trials]
        is_crude = self.knows_exact and _disagreement(rounds) > max(_CRUDE, precision.usual)
        self._own_errors = _OWN_ERRORS_IF_CRUDE if is_crude else _OWN_ERRORS
        if self.knows_exact and not self._is_given and precision.usual >= _NARROW:
            self._relative /= 2
        self._least_surroundings = min(float(each.surroundings.min()) for each in rounds)
        for each in rounds:
            self._relative, self._mean_limit = self._limits(each)
        self._strict_mean, self._effects = self._mean_limit, list[int | None]()
        if self.knows_exact and not self._is_given:
            own = max(_mean(each.own_error / each.scale) for each in rounds)
            self._strict_mean = min(self._mean_limit, max(precision.mean, self._own_errors * own))
            if not type_name(trials[0].baseline).startswith("complex"):
                self._effects = faint_effects(
                    rounds[0].output(trials[0]), _FAINT * self._mean_limit
                )

    def surely_passes(self, got: Any, baseline: Any) -> bool:
        """A cheap test that is stricter than `fault`, and needs no exact answer."""
        if self._is_given and (self.knows_exact or self._atol is not None):
            return False
        got, baseline = as_double(got), as_double(baseline)
        if self._effects:
            return bool((got == baseline).all())
        errors = _distance(got, baseline) / (_finite(abs(baseline)) + self._least_surroundings)
        return bool(errors.max() <= self._relative) and _mean(errors) <= self._strict_mean

    def fault(self, got: Any, answer: Answer, nudged: Callable[[], Iterable[Any]] = tuple) -> str:
        """Empty if there is none. `nudged` gives the baseline's answers for nearby inputs."""
        now, flat = self._round(answer), as_double(got)
        library, scale = library_of(flat), now.scale
        relative, mean_limit = self._limits(now)
        errors = library.where(flat == now.baseline, now.own_error, _distance(flat, now.exact))
        limits = relative * scale if self._atol is None else relative * now.size + self._atol
        if not self._is_given:
            limits = limits + now.own_error
            errors = _without_unstable(errors, limits, now, nudged())
        is_wrong = ~(errors <= limits) & (flat != now.baseline)  # So NaN never passes.
        if count := int(is_wrong.sum()):
            # Both libraries take a NaN for the largest.
            worst = int(library.where(is_wrong, errors / limits, 0).argmax())
            text = describe_misses(got, answer.baseline, count, worst)
            excess = _excess(float(errors[worst]), float(limits[worst]))
        elif (mean := _mean(errors / scale)) > (
            mean_limit := min(mean_limit, self._strict_limit(mean, now, nudged()))
        ):
            text = "its elements are less exact than the baseline's, on average and for their size"
            excess = _excess(mean, mean_limit)
        else:
            return self._effect_fault(flat, now.output(answer))
        if not library.isfinite(errors).all():
            return text
        return f"{text}. {excess}{self._advice(errors / scale)}"

    def _strict_limit(self, mean: float, now: _Round, nudged: Iterable[Any]) -> float:
        """Of the mean error: a few roundings, or more where the operation magnifies them."""
        limit = max(self._strict_mean, self._own_errors * _mean(now.own_error / now.scale))
        if mean > limit and (other := next(iter(nudged), None)) is not None:
            return max(limit, _mean(_finite(_distance(as_double(other), now.baseline)) / now.scale))
        return limit

    def _effect_fault(self, got: Any, output: Output) -> str:
        rounding = _FACTOR_SHARE * self._precision.usual
        known = set(range(len(output.shape))) | ({None} if output.origin is not None else set())
        faults = (effect_fault(got, output, a, rounding) for a in self._effects if a in known)
        return next(filter(None, faults), "")

    def _advice(self, relative_errors: Any) -> str:
        needed, mean = float(relative_errors.max()), float(relative_errors.mean())
        text = "; rtol= and atol= set it"
        if self._atol is None and needed < _PLAUSIBLE + 4 * self._precision.usual:
            text = f"; rtol={2 * needed:.2g} would allow it"
        if not self.knows_exact and not self._is_given and self._precision != _DOUBLE:
            text += ". If the baseline is the less exact one, pass reference="
        is_widespread = _TF32_ERRORS[0] < mean < _TF32_ERRORS[1] and needed < 30 * mean
        if self._precision == precision_of("float32") and is_widespread:
            text += _TF32_HINT
        return text

    def _limits(self, now: _Round) -> tuple[float, float]:
        """Of each element's relative error, and of their mean."""
        if self._is_given:
            return self._relative, self._mean_limit
        own = now.own_error / now.scale
        worst = min(self._own_errors * float(own.max()), _LOOSEST)
        return max(self._relative, worst), max(self._mean_limit, self._own_errors * _mean(own))

    def _round(self, answer: Answer) -> _Round:
        baseline = exact = as_double(answer.baseline)
        library = library_of(baseline)
        if self.knows_exact and answer.exact is not None:
            exact = as_double(answer.exact)
            exact = library.where(library.isfinite(exact), exact, baseline)
        own_error, size = _finite(_distance(baseline, exact)), _finite(abs(exact))
        telling = size * (own_error < size / 2)  # Elements that are mostly error tell no scale.
        if earlier := [each for each in self._earlier if len(each) == len(size)]:
            stacked = library.concatenate([*earlier, telling])
            surroundings = local_scale(stacked, len(size))[-len(size) :]
        else:
            surroundings = local_scale(telling, (1, *answer.baseline.shape)[-1])
        return _Round(baseline, exact, own_error, size, surroundings + self._precision.smallest)


def mean_size(array: Any) -> float:
    return float(_finite(abs(as_double(array))).mean())


def _without_unstable(errors: Any, limits: Any, now: _Round, nudged: Iterable[Any]) -> Any:
    """Excuses the elements in which nudging the inputs moves the baseline's answer as far.

    That happens at a jump, as in ReLU's gradient near zero, and where large terms cancel. It is too
    rare for a few trial runs to show.
    """
    answers = iter(nudged)
    while (errors > limits).any() and (other := next(answers, None)) is not None:
        moves = _finite(_distance(as_double(other), now.baseline))
        if (moves / now.scale).mean() <= _DISAGREEMENT:
            is_excused = (errors > limits) & (errors <= now.own_error + _NUDGES * moves)
            errors = library_of(errors).where(is_excused, now.own_error, errors)
    return errors


def _is_small(answer: Answer) -> bool:
    return size_of(answer.baseline) < SMALL_OUTPUT


def _is_noise(answer: Answer, rounding: float) -> bool:
    """Whether the true answer is zero, as the gradient of a softmax's sum is."""
    size = mean_size(answer.baseline)
    return 0 < mean_size(answer.exact) < size / 1000 and size < rounding


def _disagreement(rounds: Sequence[_Round]) -> float:
    """The baseline's mean relative error, over the elements that are not zero in both answers."""
    total = sum(float((each.own_error / each.scale).clip(None, 1).sum()) for each in rounds)
    count = sum(int((each.own_error + each.size > 0).sum()) for each in rounds)
    return total / max(count, 1)


def _distance(first: Any, second: Any) -> Any:
    """Zero between equal infinities."""
    return library_of(first).where(first == second, 0, abs(first - second))


def _finite(sizes: Any) -> Any:
    return library_of(sizes).where(sizes < math.inf, sizes, 0)


def _mean(errors: Any) -> float:
    """Zero if they are so few that their mean is as unsteady as one of them."""
    return float(errors.mean()) if len(errors) >= _FEWEST_FOR_MEAN else 0


def _excess(error: float, limit: float) -> str:
    times = "over"
    if limit:
        ratio = error / limit
        times = f"{ratio:,.{2 if ratio < 10 else 0}f} times" if ratio < 1e6 else "far over"
    return f"The error of {error:.3g} is {times} the tolerance of {limit:.3g}"
