"""A command of the user's that is to run from the root of a checkout."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nvbench_like.errors import InputError
from nvbench_like.repo.git import Repository
from nvbench_like.repo.submodules import tracked_paths

_ENV_OPTIONS_WITH_VALUE = {"-u", "--unset"}
_SCRIPT_SUFFIXES = {".sh", ".mk", ".py"}
_BUILD_FILES = {"make": ("Makefile", "makefile", "GNUmakefile"), "cmake": ("CMakeLists.txt",)}


def program_position(command: Sequence[str]) -> int:
    """Of the word that names the program, past `env` and what it sets."""
    if Path(command[0]).name == "env":
        for position, word in enumerate(command[1:], 1):
            is_value = command[position - 1] in _ENV_OPTIONS_WITH_VALUE
            if not (is_value or word.startswith("-") or "=" in word):
                return position
    return 0


def own_program(command: Sequence[str]) -> str | None:
    """The program's path, if it is relative to the root."""
    word = command[program_position(command)]
    return word if "/" in word and not word.startswith("/") else None


def own_programs(commands: Sequence[Sequence[str]]) -> list[str]:
    return [program for command in commands if (program := own_program(command))]


def from_root(root: Path, command: Sequence[str], variables: Sequence[str] = ()) -> list[str]:
    """A command that runs in `root`, so that the paths in its arguments are that tree's."""
    words = list(command)
    # `env` would take a path with = in it for a variable.
    if (program := own_program(command)) and "=" not in str(root):
        words[program_position(command)] = str(root / program)
    return ["env", f"--chdir={root}", "--", *variables, *words]


def refuse_fixed_program(root: Path, command: Sequence[str]) -> None:
    """Such as `$PWD/build/bench`, which would compare the user's build with itself."""
    program = Path(command[program_position(command)])
    real = Path(os.path.realpath(program.parent), program.name)
    is_interpreter = any(names_own_file(root, [word]) for word in command[1:2])
    if program.is_absolute() and real.is_relative_to(root) and not is_interpreter:
        raise InputError(
            f"both sides would run {program}; write ./{real.relative_to(root)}, "
            "as the command runs from each root"
        )


def refuse_fixed_sources(repository: Repository, steps: Sequence[Sequence[str]]) -> None:
    """Such as `cmake -S /home/me/project`, with which both checkouts would build the user's tree.

    An absolute path to a file that git does not track, such as an environment, is fine.
    """
    for word in (word for step in steps for word in step):
        # $PWD names each checkout.
        text = os.path.expandvars(re.sub(r"\$\{?PWD\b", "", word))
        for found in _paths_into(repository).finditer(text):
            if _is_tracked(repository, found):
                raise InputError(
                    f"both sides would build {found[0]}; write {_from_the_root(found)}, "
                    "as the build runs from each root"
                )


def refuse_fixed_build_files(
    repository: Repository, root: Path, steps: Sequence[Sequence[str]]
) -> None:
    """The same for the top makefile and the scripts that the steps name, in the checkout `root`."""
    words = {part for step in steps for word in step for part in re.split(r"[\s;&|'\"]+", word)}
    names = [word for word in words if Path(word).suffix in _SCRIPT_SUFFIXES]
    names += [name for tool, own in _BUILD_FILES.items() if tool in words for name in own]
    for file in (root / name for name in sorted(names) if not name.startswith("/")):
        text = os.fsdecode(file.read_bytes()) if file.is_file() else ""
        # A path in a line such as `docker run -v $PWD:/work` is the container's.
        for found in _paths_into(repository).finditer(re.sub(r"(?m)^.*docker.*|#.*", "", text)):
            if _is_tracked(repository, found):
                raise InputError(
                    f"both sides would build {found[0]}, which {file.relative_to(root)} names; "
                    f"write {_from_the_root(found)} in both commits, as builds run from each root"
                )


def refuse_fixed_dependencies(repository: Repository, read: Iterable[Path]) -> None:
    """The same for whatever the compilers say that they have read, however it reached them."""
    home, paths = repository.root, (Path(os.path.normpath(file)) for file in read)
    found = {str(path.relative_to(home)) for path in paths if path.is_relative_to(home)}
    if found and (used := found.intersection(tracked_paths(repository))):
        raise InputError(
            f"both sides would build {repository.root / min(used)}; an absolute path, or a package "
            "that the build finds, leads to your own tree and not to each checkout"
        )


def own_variables(repository: Repository, root: Path, steps: Sequence[Sequence[str]]) -> list[str]:
    """NAME=VALUE for each variable that leads to the user's sources, so that it leads to `root`'s.

    One that the steps spell out is left alone, as `refuse_fixed_sources` has seen all its uses.
    """

    def moved(found: re.Match[str]) -> str:
        return f"{root}{found[1] or ''}" if _is_tracked(repository, found) else found[0]

    spelt = {name for step in steps for name in re.findall(r"\$\{?(\w+)", " ".join(step))}
    paths, variables = _paths_into(repository), {"PWD": str(root)}
    for name in sorted(os.environ.keys() - spelt - {"PWD", "HOME"}):
        if (value := paths.sub(moved, os.environ[name])) != os.environ[name]:
            variables[name] = value
    return [f"{name}={value}" for name, value in variables.items()]


def paths_in_users_tree(repository: Repository, words: Sequence[str]) -> list[Path]:
    """Those that the words name by an absolute path, each from the root."""
    pattern = _paths_into(repository)
    return [Path(_from_the_root(found)) for word in words for found in pattern.finditer(word)]


def absolute_paths(steps: Sequence[Sequence[str]]) -> set[Path]:
    """Those that the steps name, also through a variable or `~`."""
    text = os.path.expandvars(" ".join(word for step in steps for word in step))
    found = re.findall(r"""(?<![^\s='"])~?/[^\s'";&|:,)]+""", text)
    return {Path(os.path.realpath(Path(path).expanduser())) for path in found}


def _paths_into(repository: Repository) -> re.Pattern[str]:
    """Matches an absolute path in the user's tree, also as the shell spells it through a link."""
    roots = [repository.root]
    typed = Path(os.environ.get("PWD", "/"))
    roots += (each for each in (typed, *typed.parents) if each.resolve() == repository.root)
    root = "|".join(re.escape(str(each)) for each in roots)
    start = r"(?:(?<![\w./-])|(?<=-[A-Z])|(?<=-isystem))"
    return re.compile(rf"""{start}(?:{root})(/[^\s'";&|:,)]*)?(?![^\s'";&|:,)])""")


def _from_the_root(found: re.Match[str]) -> str:
    return os.path.normpath(f".{found[1] or ''}")


def _is_tracked(repository: Repository, found: re.Match[str]) -> bool:
    query = "--literal-pathspecs", "ls-files", "--", _from_the_root(found)
    return bool(repository.attempt(*query).out)


def names_own_file(root: Path, command: Sequence[str]) -> bool:
    """Whether a word, or a value in one, is a relative path that exists in this tree."""
    parts = (part for word in command for part in [word, *word.partition("=")[2].split(":")])
    return any(part and part[0] != "/" and os.path.lexists(root / part) for part in parts)
