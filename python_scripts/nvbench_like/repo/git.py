"""What git knows of a commit."""

import re
import shutil
import subprocess
from typing import NamedTuple

_BUILD_NUMBER = re.compile("[0-9]{1,6}")
"""Git would take one for the start of some commit's hash. It abbreviates to 7 digits or more."""


class Commit(NamedTuple):
    name: str
    git_time: int | None = None
    git_depth: int | None = None


def ask_git(name: str) -> Commit | None:
    """The commit that the working directory's repository has under this name, by its full hash."""
    if _BUILD_NUMBER.fullmatch(name):
        return None
    full = _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    if not full or not (time := _git("log", "-1", "--no-show-signature", "--format=%ct", full)):
        return None
    is_whole = _git("rev-parse", "--is-shallow-repository") == "false"
    depth = _git("rev-list", "--count", full) if is_whole else None
    return Commit(full, int(time), int(depth) if depth else None)


def _git(*arguments: str) -> str:
    if not shutil.which("git") or any("\0" in argument for argument in arguments):
        return ""
    done = subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace")
    return done.stdout.strip() if done.returncode == 0 else ""
