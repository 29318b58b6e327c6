"""Checks implementations against a baseline, on inputs that are new in every round."""

import copy
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from nvbench_like.bench import _arrays
from nvbench_like.bench._arrays import Leaf, Tolerance, is_array, leaves
from nvbench_like.bench._engine import Launch
from nvbench_like.bench._sequence import Sequence, make_step, require_callable

Snapshot = dict[str, Leaf]
Equal = Callable[[Any, Any], object]

_TRIAL_RUNS = 3
_SEEDS = 2**32  # What every library's generator takes.


class WrongOutput(AssertionError):
    """An implementation disagrees with the baseline."""


class Rules(NamedTuple):
    rtol: float | None
    atol: float | None
    equal: Equal | None


class Reference:
    """Learns from a few runs of the baseline what its outputs are, and how large."""

    def __init__(
        self,
        baseline: Callable[..., object],
        inputs: Callable[[int], object],
        seed: int,
        rules: Rules,
    ) -> None:
        self._baseline, self._make_inputs, self._rules = baseline, inputs, rules
        self._seeds = (number % _SEEDS for number in itertools.count(seed))
        self._outputs: dict[str, Tolerance] = {}
        """The returned arrays, and the arguments that the baseline writes to."""
        self._answers: list[Snapshot] = []
        for _ in range(_TRIAL_RUNS):
            self._learn(self.draw()[1])
        for path in self._outputs:
            self._outputs[path] = self._tolerance(
                [a[path].value for a in self._answers if path in a]
            )

    def draw(self) -> tuple[int, tuple[Any, ...]]:
        """No two rounds share a seed, so no buffer or cache can hold a later round's answer."""
        seed = next(self._seeds)
        made = self._make_inputs(seed)
        return seed, tuple(made) if type(made) in (tuple, list) else (made,)  # type: ignore[arg-type]

    def answer(self, arguments: tuple[Any, ...]) -> Snapshot:
        return snapshot(self._baseline(*arguments), arguments)

    def fault(self, got: Snapshot, want: Snapshot) -> str:
        """Empty if there is none."""
        if odd := sorted(got.keys() ^ want.keys()):
            return f"the result has another form than the baseline's, at {odd[0]}"
        for path in sorted(want, key=self._outputs.__contains__):
            if fault := self._fault_at(path, got[path], want[path]):
                return f"{path}{' was changed' * self._is_input(path)}: {fault}"
        return ""

    def weaknesses(self) -> list[str]:
        """Tests the test: zeros must fail, and so must the answer to other inputs."""
        found = []
        for path in self._outputs:
            answers = [each[path] for each in self._answers if path in each]
            zeros = [(a._replace(value=_arrays.zeros_like(a.value)), a) for a in answers]
            if not any(self._fault_at(path, *pair) for pair in zeros):
                found.append(f"zeros would pass for {path}")
        outputs = [
            {path: leaf for path, leaf in each.items() if not self._is_input(path)}
            for each in self._answers
        ]
        if not found and not any(self.fault(*pair) for pair in itertools.pairwise(outputs)):
            found.append("the answer for another seed would pass")
        return found

    def _is_input(self, path: str) -> bool:
        return path.startswith("argument") and path not in self._outputs

    def _learn(self, arguments: tuple[Any, ...]) -> None:
        before = snapshot(None, arguments)
        self._answers.append(after := self.answer(arguments))
        for path, leaf in after.items():
            is_given = path in before and path.startswith("argument")
            if is_array(leaf.value) and (not is_given or self._differ(leaf, before[path], None)):
                self._outputs[path] = Tolerance(0, 0)
                if not self._rules.equal and self._differ(leaf, leaf, Tolerance(0, 0)):
                    raise ValueError(f"the baseline has NaN in {path}, and NaN never passes")

    def _tolerance(self, arrays: list[Any]) -> Tolerance:
        """The absolute part follows the output's size, so that small outputs are checked too."""
        rtol, atol, _ = self._rules
        usual = _arrays.usual_tolerance(arrays[0])
        if not usual:
            return Tolerance(0, 0)
        relative = usual if rtol is None else rtol
        return Tolerance(
            relative, relative * _arrays.typical_size(arrays) if atol is None else atol
        )

    def _fault_at(self, path: str, got: Leaf, want: Leaf) -> str:
        # A subclass could put its work off until it is read.
        if got.kind is not want.kind:
            return f"it is of class {got.kind.__name__}, not {want.kind.__name__}"
        if not is_array(want.value):
            is_same = path.startswith("argument") or got.value == want.value
            return "" if is_same else f"it is {got.value!r:.80}, not {want.value!r:.80}"
        if self._rules.equal and path in self._outputs:
            is_equal = self._rules.equal(got.value, want.value)
            return "" if is_equal else f"equal gave {is_equal}"
        return self._differ(got, want, self._outputs.get(path))

    @staticmethod
    def _differ(got: Leaf, want: Leaf, tolerance: Tolerance | None) -> str:
        forms = [
            f"{_arrays.type_name(each)}{list(each.shape)} on {getattr(each, 'device', 'cpu')}"
            for each in (got.value, want.value)
        ]
        if forms[0] != forms[1]:
            return f"it is {forms[0]}, not {forms[1]}"
        return _arrays.difference(got.value, want.value, tolerance)


def snapshot(result: object, arguments: tuple[Any, ...]) -> Snapshot:
    found = dict(leaves(result, "result")) or {"result": Leaf(type(result), result)}
    return found | dict(leaves(arguments, "argument"))


class CheckedRounds:
    """One implementation's rounds: new inputs, a private copy, the timed call, a snapshot."""

    def __init__(self, fn: Callable[..., object], reference: Reference) -> None:
        self._fn, self._reference = require_callable(fn), reference
        self.checked = 0
        self._seed = 0
        self._arguments: tuple[Any, ...] = ()
        self._private: tuple[Any, ...] = ()
        self._result: object = None
        self._unchecked: Snapshot = {}

    def sequence(self) -> Sequence:
        sequence = Sequence().prepare(self._prepare)
        sequence._steps.append(make_step(self._call, arguments=0))
        return sequence.prepare(self._keep).verify(self._check)

    def _prepare(self, _launch: Launch) -> None:
        self._seed, self._arguments = self._reference.draw()
        self._private = copy.deepcopy(self._arguments)

    def _call(self) -> None:
        self._result = self._fn(*self._arguments)

    def _keep(self, _launch: Launch) -> None:
        """At once: other implementations, and the baseline, may write to the same buffers."""
        self._unchecked = snapshot(self._result, self._arguments)
        self._result, self._arguments = None, ()

    def _check(self) -> None:
        got, self._unchecked = self._unchecked, {}
        if not got:
            return  # This round has had its check.
        if fault := self._reference.fault(got, self._reference.answer(self._private)):
            raise WrongOutput(f"with inputs({self._seed}), {fault}")
        self.checked += 1
