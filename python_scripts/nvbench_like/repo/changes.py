"""What lies between two commits, and between a commit and the working tree."""

import re
from typing import NamedTuple

from nvbench_like.repo.git import Repository


class Trailer(NamedTuple):
    commit: str
    subject: str
    value: str


def trailers(
    repository: Repository, key: str, base: str, head: str
) -> tuple[list[Trailer], list[str]]:
    """Those of the commits that `head` has and `base` lacks, and warnings of any that are lost."""
    layout = f"--format=%x00%H%x00%s%x00%B%x00%(trailers:key={key},valueonly,unfold)"
    log = repository.git("log", layout, "-i", "-F", f"--grep={key}", f"{base}..{head}", "--")
    fields = log.split("\0")[1:]
    if fields and is_cut_off(repository, base, head):
        hint = repository.shallow_hint()
        return [], [f"No {key} trailer counts, as it may be from before the baseline{hint}."]
    found, warnings = [], []
    for commit, subject, message, values in zip(*[iter(fields)] * 4, strict=True):
        own = [Trailer(commit, subject, value) for value in values.splitlines() if value]
        if len(re.findall(rf"(?im)^\s*{key}\b", message)) > len(own):
            warnings.append(
                f"Commit {commit[:10]} has an {key} line that git does not read as a trailer. "
                "Put it in the message's last paragraph, with only other trailers."
            )
        found += own
    return found, warnings


def is_cut_off(repository: Repository, base: str, head: str) -> bool:
    """Whether a shallow clone ends before it can tell which commits are in the range."""
    return repository.is_shallow and bool(
        repository.git("rev-list", "--max-parents=0", f"{base}..{head}", "--")
    )


def uncommitted(repository: Repository) -> tuple[bool, list[str]]:
    """Whether tracked files differ from HEAD, and a warning for each submodule that does."""
    flags = "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no"
    status = repository.git("status", *flags, "--ignore-submodules=untracked")
    warnings = []
    for state, path in re.findall(r"(?:^|\0)1 \S+ S(\S+) (?:\S+ ){5}([^\0]+)", status):
        faults = ["is not at the commit that git records"] * ("C" in state)
        faults += ["has uncommitted edits"] * ("M" in state)
        if faults:
            warnings.append(
                f"The submodule {path} is dirty: it {' and '.join(faults)}. "
                "The candidate was built with it as it stands."
            )
    return bool(status), warnings
