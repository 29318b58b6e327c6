"""Learns from trial runs of the baseline what a right answer is, and judges others by that."""

import itertools
import operator
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nvbench_like.bench import _arrays, _autograd
from nvbench_like.bench._arrays import are_identical, form_of, is_array, is_floating, size_of
from nvbench_like.bench._pending import wait_for
from nvbench_like.bench._reruns import Reruns
from nvbench_like.bench._sequence import passes
from nvbench_like.bench._tolerance import SMALL_OUTPUT, Answer, Tolerance, mean_size, precision_of
from nvbench_like.bench._values import (
    Arguments,
    Part,
    Snapshot,
    arrays_in,
    copy_arguments,
    run,
    snapshot,
)
from nvbench_like.words import some_names

_TRIALS = 3
_TRIALS_OF_SMALL_OUTPUTS = 24
_SECONDS_FOR_TRIALS = 5
_SAMPLE = 1024
"""Elements, by which the input that is most like an output is found."""
_SEEDS = 2**32  # What every library's generator takes.


class CheckOptions(NamedTuple):
    """The keywords of `compare` that say what passes."""

    rtol: float | None
    atol: float | None
    equal: Callable[[Any, Any], object] | None
    reference: Callable[..., object] | None


class Reference:
    def __init__(
        self,
        baseline: Callable[..., object],
        inputs: Callable[[int], object],
        seed: int,
        options: CheckOptions,
    ) -> None:
        self._baseline, self._make_inputs, self._options = baseline, inputs, options
        self._seeds = (number % _SEEDS for number in itertools.count(seed))
        self._outputs: dict[str, list[Answer]] = {}
        """By path, the returned arrays and the arguments that the baseline writes to."""
        self._origins: dict[str, str] = {}
        """For an output's path, that of the input which is most like it. It may be empty."""
        self._tolerances: dict[str, Tolerance] = {}
        with np.errstate(all="ignore"):
            self.weaknesses = self._learn()
            """Wrong answers that would pass."""

    def draw(self) -> tuple[int, Arguments]:
        """No two rounds share a seed, so no buffer or cache can hold a later round's answer."""
        seed = next(self._seeds)
        made: Any = self._make_inputs(seed)
        arguments = tuple(made) if type(made) in (tuple, list) else (made,)
        if any(getattr(each, "requires_grad", False) for each in arrays_in(arguments)):
            # A model that every seed shares would otherwise collect all rounds' gradients.
            arguments = copy_arguments(arguments)
        wait_for(arguments, may_be_lazy=True)
        return seed, arguments

    def check(self, got: Snapshot, arguments: Arguments) -> str:
        """The fault of the answer `got` to `arguments`, which stay unchanged. Empty if none."""
        # In a fixed pattern, these untimed calls could take every stall that the baseline has.
        for _ in range(1 + secrets.randbits(1)):
            want = run(self._baseline, copy_arguments(arguments))
        with np.errstate(all="ignore"):
            return self._fault(got, want, self._reruns(arguments))

    def _learn(self) -> list[str]:
        began, answers = time.monotonic(), list[Snapshot]()
        with _autograd.watching_gradients() as filled:
            arguments = self.draw()[1]
            answers.append(self._try(arguments, filled))
        answers += [self._try(self.draw()[1]) for _ in range(_TRIALS - 1)]
        if any(size_of(each[0].baseline) < SMALL_OUTPUT for each in self._float_outputs().values()):
            for _ in range(_TRIALS_OF_SMALL_OUTPUTS - _TRIALS):
                if time.monotonic() - began < _SECONDS_FOR_TRIALS:
                    self._try(self.draw()[1])
        self._refuse_stale_answers(*answers[:2])
        self._set_tolerances(answers[0], arguments)
        weaknesses = list(self._find_weaknesses(answers))
        self._outputs = {path: [] for path in self._outputs}  # Frees the trials' arrays.
        return weaknesses

    def _try(self, arguments: Arguments, filled: list[tuple[Any, Any]] | None = None) -> Snapshot:
        """One trial run. `filled` collects the gradients that it leaves outside its arguments."""
        reruns = self._reruns(arguments)
        before = reruns.given
        after = run(self._baseline, copy_arguments(arguments))
        _refuse_unchecked_gradients(filled or [], after)
        rtol, atol, equal, reference = self._options
        wants_exact = reference or (rtol is None and atol is None and not equal)
        for path, (_, value, _) in after.items():
            if not is_array(value) or (path in before and _is_same(before[path].value, value)):
                continue
            trials = self._outputs.setdefault(path, [])
            if not trials:
                self._origins[path] = _origin_of(path, value, before)
            if len(trials) < _TRIALS or size_of(value) < SMALL_OUTPUT:
                needs_exact = wants_exact and is_floating(value)
                trials.append(self._answer(path, value, reruns, bool(needs_exact)))
            flat = _arrays.as_double(value) if is_floating(value) else np.zeros(0)
            if not equal and (flat != flat).any():
                raise ValueError(f"the baseline has NaN in {path}, and NaN never passes")
        return after

    def _refuse_stale_answers(self, first: Snapshot, second: Snapshot) -> None:
        """If each round gets what the last one left behind, the answer may already be in it."""
        if _differ(first, second, filter(self._is_input, first)):
            return
        left = run(self._baseline, self.draw()[1])  # On the arguments themselves, as when timed.
        arguments = self.draw()[1]
        given = snapshot(None, arguments)
        arrays = [path for path, part in given.items() if is_array(part.value)]
        buffers = [given[path].value for path in arrays if size_of(given[path].value) > 1]
        if not buffers or _differ(given, left, arrays):
            return
        want = run(self._baseline, copy_arguments(arguments))
        outputs = [want[path].value for path in self._outputs if path in want]
        if not outputs or any(_is_same(output, each) for output in outputs for each in buffers):
            raise ValueError(
                "inputs gives the same arguments for every seed, and they already hold the answer, "
                "so a function that does nothing would pass. Let inputs make new values from its "
                "seed"
            )

    def _answer(self, path: str, baseline: Any, reruns: Reruns, needs_exact: bool) -> Answer:
        answer = reruns.answer_at(path, baseline) if needs_exact else Answer(baseline)
        part = reruns.given.get(self._origins[path]) if self._origins.get(path) else None
        return answer._replace(origin=part.value) if part and _fits(part, baseline) else answer

    def _reruns(self, arguments: Arguments) -> Reruns:
        return Reruns(self._baseline, self._options.reference, arguments)

    def _float_outputs(self) -> dict[str, list[Answer]]:
        outputs = {
            path: [each for each in trials if is_floating(each.baseline) and size_of(each.baseline)]
            for path, trials in self._outputs.items()
        }
        return {path: trials for path, trials in outputs.items() if trials}

    def _set_tolerances(self, first: Snapshot, arguments: Arguments) -> None:
        rtol, atol, equal, reference = self._options
        given = [part.value for part in snapshot(None, arguments).values() if _is_data(part)]
        input_size = min(filter(None, map(mean_size, given)), default=0)
        for path, trials in {} if equal else self._float_outputs().items():
            is_untyped = path in first and first[path].is_python_float
            typed = [trials[0].baseline, *(given if is_untyped else [])]
            precision = max(precision_of(_arrays.type_name(each)) for each in typed)
            self._tolerances[path] = Tolerance(trials, precision, rtol, atol, input_size)
            if reference and not self._tolerances[path].knows_exact:
                raise ValueError(f"the baseline and reference= disagree at {path}, beyond rounding")
        if rtol and not self._tolerances and not equal:
            raise ValueError("rtol is for floating-point outputs; integers obey only atol")

    def _find_weaknesses(self, answers: list[Snapshot]) -> Iterator[str]:
        """Tests the test: zeros, an unchanged input and the answer to other inputs must fail."""
        lenient = [
            path
            for path, trials in self._outputs.items()
            if size_of(trials[0].baseline)
            and not any(
                self._fault_at(path, _zeroed(each[path]), each[path], None)
                for each in answers
                if path in each
            )
        ]
        if lenient:
            yield f"zeros would pass for {some_names(lenient)}"
        if idle := [p for p in self._outputs if p not in lenient and self._passes_unchanged(p)]:
            yield f"the unchanged input would pass for {some_names(idle)}"
        outputs = [{k: v for k, v in each.items() if not self._is_input(k)} for each in answers]
        pairs = itertools.pairwise(outputs)
        if not lenient and not any(self._fault(one, other, None) for one, other in pairs):
            yield "the answer for another seed would pass"

    def _passes_unchanged(self, path: str) -> bool:
        """Whether an input passes for this output, although the baseline is no mere copy."""
        trials = [each for each in self._outputs[path] if each.origin is not None]
        if all(are_identical(each.origin, each.baseline) for each in trials):
            return False
        if equal := self._options.equal:
            return not any(_inequality(equal, each.origin, each.baseline) for each in trials)
        return not any(self._tolerances[path].fault(each.origin, each) for each in trials)

    def _is_input(self, path: str) -> bool:
        return path.startswith("argument") and path not in self._outputs

    def _fault(self, got: Snapshot, want: Snapshot, reruns: Reruns | None) -> str:
        if missing := sorted(want.keys() - got.keys()):
            return f"it gives no {missing[0]}, but the baseline does"
        if extra := sorted(got.keys() - want.keys()):
            return f"it gives {extra[0]}, but the baseline does not"
        # Inputs come first: a changed one is the cause of whatever else is wrong.
        for path in sorted(want, key=self._is_input, reverse=True):
            if fault := self._fault_at(path, got[path], want[path], reruns):
                return (
                    f"{path} was changed: {fault}" if self._is_input(path) else f"{path}: {fault}"
                )
        return ""

    def _fault_at(self, path: str, got: Part, want: Part, reruns: Reruns | None) -> str:
        # A subclass could put its work off until it is read.
        if got.kind is not want.kind:
            return f"it is of class {got.kind.__name__}, not {want.kind.__name__}"
        mine, right = got.value, want.value
        if not is_array(right) or not is_array(mine):
            return "" if _is_same(mine, right) else f"it is {mine!r:.80}, not {right!r:.80}"
        if self._options.equal and not self._is_input(path):
            return _inequality(self._options.equal, mine, right)
        if form_of(mine) != form_of(right):
            return f"it is {form_of(mine)}, not {form_of(right)}"
        if not size_of(right):
            return ""
        if self._is_input(path) or not is_floating(right):
            allowed = 0 if self._is_input(path) else self._options.atol or 0
            return _arrays.exact_fault(mine, right, allowed)
        if path not in self._tolerances:  # No trial run had it.
            precision = precision_of(_arrays.type_name(right))
            self._tolerances[path] = Tolerance([Answer(right)], precision, *self._options[:2], 0)
        tolerance = self._tolerances[path]
        if tolerance.surely_passes(mine, right):
            return ""
        if reruns is None:
            return tolerance.fault(mine, Answer(right))
        answer = self._answer(path, right, reruns, tolerance.knows_exact)
        return tolerance.fault(mine, answer, partial(reruns.nudged_at, path, right))


def _origin_of(path: str, output: Any, given: Snapshot) -> str:
    """The path of the input that `output` overwrote, or else of the nearest one of its form."""
    if path in given and _fits(given[path], output):
        return path

    def distance(other: str) -> float:
        pair = (each.reshape(-1)[:_SAMPLE] for each in (output, given[other].value))
        return mean_size(operator.sub(*map(_arrays.as_double, pair)))

    return min((k for k, part in given.items() if _fits(part, output)), key=distance, default="")


def _fits(part: Part, output: Any) -> bool:
    """Whether an input could stand in for an output."""
    is_alike = _is_data(part) and _arrays.library_of(part.value) is _arrays.library_of(output)
    return is_alike and form_of(part.value) == form_of(output)


def _inequality(equal: Callable[[Any, Any], object], got: Any, want: Any) -> str:
    """Empty if the user's function, which may assert, finds them equal."""
    try:
        verdict = equal(got, want)
    except AssertionError as error:
        return f"equal raised AssertionError: {' '.join(str(error).split()):.400}"
    return "" if passes(verdict, "equal") else "equal gave False"


def _is_data(part: Part) -> bool:
    """Whether it is an array of floats, and no mere parameter such as an epsilon."""
    return is_array(part.value) and is_floating(part.value) and size_of(part.value) > 1


def _is_same(first: Any, second: Any) -> bool:
    if is_array(first) and is_array(second):
        return form_of(first) == form_of(second) and are_identical(first, second)
    return not is_array(first) and not is_array(second) and bool(first == second)


def _differ(first: Snapshot, second: Snapshot, paths: Iterable[str]) -> bool:
    return not all(p in second and _is_same(first[p].value, second[p].value) for p in paths)


def _zeroed(part: Part) -> Part:
    return part._replace(value=_arrays.zeros_like(part.value))


def _refuse_unchecked_gradients(filled: list[tuple[Any, Any]], answer: Snapshot) -> None:
    for tensor, gradient in filled:
        if not any(_is_same(part.value, gradient) for part in answer.values()):
            raise ValueError(
                f"the baseline computes the gradient of a tensor, {form_of(tensor)}, that is not "
                "among its arguments, so skipping that work would pass. Let inputs return the "
                "tensor or its module, or let each implementation return the gradient"
            )
