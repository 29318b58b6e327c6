"""Two commits as the sides of a comparison."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from nvbench_like.errors import InputError
from nvbench_like.programs.command import split_command
from nvbench_like.repo.build import (
    Build,
    from_root,
    names_own_file,
    own_program,
    refuse_fixed_program,
)
from nvbench_like.repo.changes import trailers, uncommitted
from nvbench_like.repo.checkout import kept_checkouts
from nvbench_like.repo.git import Repository
from nvbench_like.verdict.model import Revision
from nvbench_like.verdict.policy import Policy
from nvbench_like.verdict.waivers import TRAILER, parse_trailer

Say = Callable[[str], None]
"""Told each step that may take long."""


@contextmanager
def built_sides(
    ref: str, build: Build, command: str, policy: Policy, say: Say
) -> Iterator[tuple[str, str, Policy]]:
    """The commands of the merge base of `ref` and of the working tree, once both are built."""
    repository, words = Repository.around(Path()), split_command(command)
    refuse_fixed_program(repository.root, words)
    base, head = repository.merge_base(ref, "HEAD"), repository.resolve("HEAD")
    is_edited, warnings = uncommitted(repository)
    policy = between(repository, base, head, policy, is_edited)
    with kept_checkouts(repository) as (checkout, _):
        # The user's edits are likelier to be broken, so they come first.
        say("building the working tree")
        build.run(repository.root, "the working tree")
        candidate = from_root(repository.root, words, "the working tree")
        say(f"building {base[:10]}, which is kept until `nvbench-like clean`, in")
        say(f"  {checkout.root}")
        checkout.build(base, build, f"the baseline {base[:10]}", own_program(words))
        baseline = from_root(checkout.root, words, f"the baseline {base[:10]}")
        policy = replace(policy, warnings=[*policy.warnings, *warnings])
        yield baseline, candidate, doubted(policy, checkout.root, repository.root, words)


def between(
    repository: Repository, base: str, head: str, policy: Policy, is_edited: bool = False
) -> Policy:
    """Names the commits, and accepts what the trailers between them do."""
    found, warnings = trailers(repository, TRAILER, base, head)
    accepts = list(policy.accepts)
    for commit, subject, value in found:
        try:
            accepts.append(parse_trailer(value, commit, subject))
        except InputError as error:
            warnings.append(f"A trailer of commit {commit[:10]} accepts nothing: {error}.")
    revisions = (
        Revision(base, repository.subject(base)),
        Revision(head, repository.subject(head), is_edited),
    )
    return replace(
        policy, accepts=accepts, revisions=revisions, warnings=[*policy.warnings, *warnings]
    )


def doubted(policy: Policy, first: Path, second: Path, command: Sequence[str]) -> Policy:
    """No pass is earned by a command that runs the same thing from both roots."""
    program = own_program(command)
    if program and os.path.samefile(first / program, second / program):  # noqa: PTH121
        fault = f"{program} is one file in both trees"
    elif not names_own_file(first, command):
        fault = "The command names no file of the repository by a relative path"
    else:
        return policy
    warning = f"{fault}, so both sides may have run the same code."
    return replace(policy, warnings=[*policy.warnings, warning], is_in_doubt=True)
