"""Two trees that we built, as the sides of a comparison."""

import mmap
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from nvbench_like.ab.libraries import is_library
from nvbench_like.ab.request import Side
from nvbench_like.errors import InputError
from nvbench_like.masking import quote_command
from nvbench_like.programs.patterns import is_pattern
from nvbench_like.repo.build import Build
from nvbench_like.repo.changes import dirty_submodules, trailers, with_edits
from nvbench_like.repo.commands import (
    own_programs,
    own_variables,
    program_position,
    refuse_fixed_program,
)
from nvbench_like.repo.git import Repository
from nvbench_like.repo.trees import BuiltTrees, built_against
from nvbench_like.verdict import TRAILER, Note, Policy, Provenance, Revision, parse_trailer

Commands = Sequence[Sequence[str]]


class Sides(NamedTuple):
    """What a job is told of its sides, beside the flags that say how to measure."""

    baseline: Side
    candidate: Side
    policy: Policy
    provenance: Provenance
    trees: BuiltTrees | None = None
    """If we built them."""


@contextmanager
def sides_against(ref: str, build: Build, commands: Commands, policy: Policy) -> Iterator[Sides]:
    """The merge base of `ref` and the working tree, once both are built."""
    repository = Repository.around(Path())
    for command in commands:
        refuse_fixed_program(repository.root, command)
    with built_against(repository, ref, build, own_programs(commands)) as trees:
        sides = sides_of(trees, commands, policy)
        dirty = (Note.of("dirty_submodule", path=path) for path in dirty_submodules(repository))
        yield sides._replace(provenance=sides.provenance.warning(*dirty))


def sides_of(trees: BuiltTrees, commands: Commands, policy: Policy) -> Sides:
    """Each command runs from each tree's root."""
    policy, provenance = between(trees.repository, *trees.commits, policy, trees.is_edited)
    # The commits tell the sides apart better than the paths of their checkouts do.
    typed = ", ".join(map(quote_command, commands))
    lines = [shlex.join(command) for command in (*commands, *_former_commands(trees, commands))]
    old, new = (
        Side(lines, root, own_variables(trees.repository, root, ())) for root in trees.roots
    )
    provenance = replace(provenance, sides=(typed, typed), untracked=trees.untracked)
    return Sides(old, new, policy, provenance, trees)


def between(
    repository: Repository, base: str, head: str, policy: Policy, is_edited: bool = False
) -> tuple[Policy, Provenance]:
    """Names the commits, and accepts what the trailers between them do."""
    found, warnings = trailers(repository, TRAILER, base, head), []
    if found is None:
        warnings.append(Note.of("no_trailers", trailer=TRAILER, hint=repository.shallow_hint()))
    if found and is_edited:  # An edit may take a change back.
        found = trailers(repository, TRAILER, base, with_edits(repository, head))
    accepts = list(policy.accepts)
    for commit, subject, value, undone_by in found or ():
        if undone_by:
            warnings.append(Note.of("undone_trailer", commit=commit, undone_by=undone_by))
            continue
        try:
            accepts.append(parse_trailer(value, commit, subject))
        except InputError as error:
            warnings.append(Note.of("bad_trailer", commit=commit, error=str(error)))
    revisions = (
        Revision(base, repository.subject(base)),
        Revision(head, repository.subject(head), is_edited),
    )
    return replace(policy, accepts=accepts), Provenance(revisions=revisions, warnings=warnings)


def _former_commands(trees: BuiltTrees, commands: Commands) -> Iterator[list[str]]:
    """A command for each benchmark that only the baseline builds, if a named one is new.

    A change that renames an executable also renames it in the job's command. Without these, its
    states would pass as new, and nothing would be missing.
    """
    old, new = trees.roots
    named = own_programs(commands)
    if all(is_pattern(program, new) or (old / program).exists() for program in named):
        return
    for folder, _, names in os.walk(old):
        for path in (Path(folder, name).relative_to(old) for name in sorted(names)):
            is_named = any(path.match(program) for program in named)
            if not (is_named or (new / path).exists()) and _is_benchmark(old / path):
                yield [*commands[0][: program_position(commands[0])], f"./{path}"]


def _is_benchmark(file: Path) -> bool:
    if is_library(file) or not (file.is_file() and os.access(file, os.X_OK)):
        return False
    with file.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            return False
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(b"nvbench") >= 0
