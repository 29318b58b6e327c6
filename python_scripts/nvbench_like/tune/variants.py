"""From a request to its space, and from a configuration to the command that runs it."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack

from nvbench_like.errors import InputError
from nvbench_like.programs.children import Children
from nvbench_like.programs.server import NoResult, Server
from nvbench_like.tune.benchmarks import describe
from nvbench_like.tune.builds import OUTPUT, BuildFailure, Builds
from nvbench_like.tune.journal import Journal
from nvbench_like.tune.macros import macro_parameters
from nvbench_like.tune.model import Evaluation, Key, Reading, Settings, key, spelled
from nvbench_like.tune.request import Request
from nvbench_like.tune.search import Search
from nvbench_like.tune.space import Space
from nvbench_like.tune.worker import Variant

_PATIENCE = 600


class Variants:
    """Keeps one process that measures nothing, to ask it about axes and constraints."""

    def __init__(
        self, request: Request, journal: Journal, stack: ExitStack, say: Callable[[str], None]
    ) -> None:
        self._request = request
        self.builds = (
            Builds(request.builder, journal.folder / "builds") if request.builder else None
        )
        self._ruled_out: dict[Key, bool] = {}
        if self.builds:
            stack.callback(self.builds.children.close)
            for each in journal.evaluations.values():
                if each.status == "build_failed":
                    self.builds.failures[key(self._macros(each.configuration))] = each.reason
        tried, self._adviser = self._first_that_starts(journal.seed, say)
        stack.callback(self._adviser.close)
        self.first_command = self._command(tried[-1])
        found = describe(self._adviser.greeting, request)
        self.tuned, self.groups = found.tuned, found.groups
        for name in request.macros.keys() & self.tuned.axes:
            raise InputError(f"{name!r} is both an axis and a macro")
        self.space = Space([*found.parameters, *macro_parameters(request.macros)])
        values = self.tuned.values(self.space.default(request.defaults))
        self.opening: list[Settings] = [{**values, **macros} for macros in tried]
        """The default; then, if that gives no executable, others up to the first that does."""
        if self.builds and self.builds.builder.base:
            self.builds.fixed = found.type_macros

    def variant(self, configuration: Settings) -> Variant | Evaluation:
        """Builds it if need be. An evaluation tells of a failed build."""
        try:
            return Variant(configuration, self._command(self._macros(configuration)))
        except BuildFailure as error:
            return Evaluation.of(configuration, [Reading({}, "build_failed", reason=str(error))])

    def allows(self, configuration: Settings) -> bool:
        """False if its macros are known not to build, or constraints leave it no state."""
        if self.builds and key(self._macros(configuration)) in self.builds.failures:
            return False
        return self.has_states(configuration)

    def has_states(self, configuration: Settings) -> bool:
        values = self.tuned.values(configuration)
        if key(values) not in self._ruled_out:
            try:
                words = ["--dry-run", *self.tuned.request(values, ())]
                reply = self._adviser.request(words, _PATIENCE)
            except NoResult as error:
                raise InputError(f"cannot list the states of {spelled(values)}: {error}") from error
            self._ruled_out[key(values)] = not any(b["states"] for b in reply["benchmarks"] or ())
        return not self._ruled_out[key(values)]

    def _macros(self, configuration: Settings) -> Settings:
        return {name: configuration[name] for name in self._request.macros if name in configuration}

    def _command(self, macros: Settings) -> list[str]:
        executable = str(self.builds.executable(macros)) if self.builds else OUTPUT
        return [word.replace(OUTPUT, executable) for word in self._request.command]

    def _first_that_starts(
        self, seed: int, say: Callable[[str], None]
    ) -> tuple[list[Settings], Server]:
        """Axes are only known from an executable. Returns the macros tried, and the last's."""
        request, end = self._request, time.monotonic() + (self._request.budget or math.inf)
        space = Space(macro_parameters(request.macros))
        named = {name: text for name, text in request.defaults.items() if name in request.macros}
        has_base = bool(request.builder and request.builder.base)
        if has_base and named:
            raise InputError("--default cannot name a macro here: CCCL's default is its base")
        tried = [{} if has_base else space.default(named)]
        search, problems = Search(space, seed), []
        if first := space.point(tried[0]):
            search.take(first)
        while True:
            say(f"building {spelled(tried[-1]) or 'the base'}" if self.builds else "starting")
            try:
                return tried, Server(self._command(tried[-1]), Children(), _PATIENCE)
            except (BuildFailure, NoResult) as error:
                problems.append(error)
            has_room = len(tried) < request.evaluations and time.monotonic() < end
            if not (first and has_room and (point := search.choose({}))):
                whole = f"none of {len(tried)} builds worked. The default: " * (len(tried) > 1)
                raise InputError(f"{whole}{problems[0]}")
            tried.append(space.configuration(point))
