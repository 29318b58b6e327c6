"""Builds any two commits, and compares them."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from nvbench_like.ab.job import run_job
from nvbench_like.ab.request import JobProgress, Request, Side
from nvbench_like.ab.shared_code import SharedByBuilds
from nvbench_like.errors import InputError
from nvbench_like.programs.patterns import matching_files
from nvbench_like.repo.build import Build, BuildError
from nvbench_like.repo.checkout import Checkout, Sources
from nvbench_like.repo.commands import own_programs, own_variables
from nvbench_like.repo.trees import BuiltTrees
from nvbench_like.verdict import Comparison, Policy


@dataclass
class CommitComparer:
    checkouts: tuple[Checkout, Checkout]
    build: Build
    command: Sequence[str]
    request: Request
    """All but its commands and states."""
    policy: Policy
    unchanged_libraries: Sequence[str]
    progress: Callable[[JobProgress], None]
    _broken: dict[str, BuildError] = field(default_factory=dict)
    _built: dict[int, str] = field(default_factory=dict)

    def compare(self, before: str, after: str, ids: Mapping[str, Sequence[str]]) -> Comparison:
        """Of the states with these ids, by executable; of all if a commit lacks one of them."""
        request = replace(
            self.request, baseline=self._side(0, before), candidate=self._side(1, after)
        )
        repository = self.checkouts[0].repository
        trees = BuiltTrees(repository, self.checkouts, (before, after), steps=self.build.steps)
        try:
            return self._run(replace(request, states=ids), trees)
        except InputError:
            if not any(ids.values()):
                raise
        return self._run(replace(request, states=dict.fromkeys(ids, ())), trees)

    def _run(self, request: Request, trees: BuiltTrees) -> Comparison:
        check = SharedByBuilds(trees, self.unchanged_libraries)
        outcome = run_job(request, self.policy, check=check, progress=self.progress)
        if outcome.interrupted:
            raise KeyboardInterrupt
        return outcome.comparison

    def _side(self, side: int, commit: str) -> Side:
        if commit in self._broken:
            raise self._broken[commit]
        checkout, programs = self.checkouts[side], own_programs([self.command])
        try:
            if self._built.pop(side, None) != commit:
                self.build.say(f"building {commit[:10]} {checkout.repository.subject(commit)}")
                checkout.build(Sources(commit), self.build, commit[:10], programs)
            self._built[side] = commit
            for program in programs:
                if not matching_files(program, checkout.root, only_programs=True):
                    raise BuildError(f"the build of {commit[:10]} made no {program}")
        except BuildError as error:
            self._broken[commit] = error
            raise
        variables = own_variables(checkout.repository, checkout.root, ())
        return Side([shlex.join(self.command)], checkout.root, variables)
