"""Carries the user's uncommitted edits and untracked sources into a checkout of our own."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path, PurePath

from nvbench_like.errors import InputError
from nvbench_like.folders import remove_tree
from nvbench_like.repo.git import Repository
from nvbench_like.repo.submodules import tracked_paths
from nvbench_like.results.on_disk import file_hash

_FOLDER_MARKS = ("CMakeCache.txt", "meson-info", "CACHEDIR.TAG", "pyvenv.cfg", "conda-meta")
"""An untracked folder with one of these is a build or an environment, even if git is not told."""
_COMPILED = (b"\x7fELF", b"!<arch>\n")


def edited_paths(repository: Repository, built: Collection[str]) -> list[str]:
    """The paths that may differ from HEAD, in submodules too, without ignored files and builds.

    `built` are the files and folders that the baseline's build wrote. The user's own build has
    the same names, and must not be taken for a source.
    """

    @cache
    def is_build_folder(folder: PurePath) -> bool:
        has_mark = any((repository.root / folder / mark).exists() for mark in _FOLDER_MARKS)
        return f"{folder}/" in built or has_mark

    def is_source(path: str) -> bool:
        if path in built or any(map(is_build_folder, PurePath(path).parents[:-1])):
            return False
        return not is_compiled(repository.root / path)

    found = _edits(repository, "HEAD", "")
    return sorted({path for path, is_tracked in found if is_tracked or is_source(path)})


def untracked_digest(repository: Repository, edited: Sequence[str]) -> str:
    """Equal on all machines whose trees add the same files to HEAD. `edited` is `edited_paths`."""
    digest = hashlib.sha256()
    for path in _untracked(repository, edited):
        file = repository.root / path
        digest.update(ascii((path, file.is_file() and file_hash(file))).encode())
    return digest.hexdigest()


def _untracked(repository: Repository, edited: Sequence[str]) -> list[str]:
    """Those of the paths that `has_edits` does not answer for."""
    touched = set(repository.paths("diff-index", "--name-only", "HEAD", "--"))
    return [path for path in edited if path not in touched]


def _edits(tree: Repository, commit: str | None, prefix: str) -> Iterator[tuple[str, bool]]:
    """Each path, and whether git tracks it. `commit` is None for a tree that HEAD does not have."""
    if commit:
        changed = tree.paths("diff-index", "--name-only", "--ignore-submodules", commit, "--")
        yield from ((prefix + path, True) for path in changed)
    for entry in tree.paths("ls-files", "--stage", "-v"):
        details, _, path = entry.partition("\t")
        tag, mode, *_ = details.split()
        if mode != "160000":
            # Git does not look at a file that is marked assume-unchanged or skip-worktree.
            if (tag != "H" or not commit) and os.path.lexists(tree.root / path):
                yield prefix + path, True
        elif (tree.root / path / ".git").exists():
            recorded = tree.attempt("rev-parse", "--verify", f"{commit}:{path}").out.strip()
            inner = tree.at(tree.root / path)
            start = inner.find(recorded) if commit and recorded else None
            yield from _edits(inner, start, f"{prefix}{path}/")
    for path in tree.paths("ls-files", "--others", "--exclude-standard"):
        if not path.endswith("/"):
            yield prefix + path, False
        elif (
            tree.root / path / ".git"
        ).is_dir():  # A clone. A worktree of the user's is no source.
            files = _edits(tree.at(tree.root / path), None, prefix + path)
            yield from ((each, False) for each, _ in files)


def is_compiled(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(8).startswith(_COMPILED)


def fingerprint(root: Path, paths: Sequence[str]) -> str:
    """Changes whenever one of the files does."""
    digest = hashlib.sha256()
    for path in paths:
        status = (root / path).lstat() if os.path.lexists(root / path) else None
        marks = status and (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        digest.update(ascii((path, marks)).encode())
    return digest.hexdigest()


def differing(old: Path, new: Path, files: Iterable[Path]) -> list[Path]:
    """Those of these files under `new` that `old` lacks, or has with other content."""
    names = [path.relative_to(new) for path in files]
    _, unequal, lacking = filecmp.cmpfiles(old, new, names, shallow=False)
    return [new / name for name in (*unequal, *lacking)]


def set_aside(root: Path, paths: Sequence[str], aside: Path) -> None:
    """Takes earlier edits out of a checkout. `apply_edits` puts back those that still hold."""
    remove_tree(aside)
    for path in paths:
        if _is_file(root / path):
            (aside / path).parent.mkdir(parents=True, exist_ok=True)
            _inside(root, path).rename(aside / path)


def apply_edits(source: Path, paths: Sequence[str], root: Path, aside: Path) -> list[str]:
    """Returns the paths that it changed.

    A file's time changes only with its content, so that builds stay incremental.
    """
    removed = [path for path in paths if not _is_file(source / path) and _is_file(root / path)]
    for path in removed:
        _inside(root, path).unlink()
    copied = [p for p in paths if _is_file(source / p) and not _are_equal(source / p, root / p)]
    for path in copied:
        target = _inside(root, path)
        if _is_file(target):
            target.unlink()
        remove_tree(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        if _are_equal(source / path, aside / path):
            (aside / path).rename(target)
        else:
            shutil.copy(source / path, target, follow_symlinks=False)
    remove_tree(aside)
    return [*removed, *copied]


def lead_links_home(source: Repository, root: Path, paths: Collection[str]) -> None:
    """Makes each link to a source in the user's tree lead to the checkout's."""
    targets = {
        path: Path(os.path.realpath((root / path).readlink()))
        for path in paths
        if (root / path).is_symlink() and (root / path).readlink().is_absolute()
    }
    inward = {path: to for path, to in targets.items() if to.is_relative_to(source.root)}
    sources = {*paths, *tracked_paths(source)} if inward else set()
    known = {each for path in map(PurePath, sources) for each in (path, *path.parents)}
    for path, to in inward.items():
        if (own := to.relative_to(source.root)) in known:
            _inside(root, path).unlink()
            (root / path).symlink_to(root / own)


def _inside(root: Path, path: str) -> Path:
    """A link that a build made could lead out of the checkout, to files that are not ours."""
    if not (root / path).parent.resolve().is_relative_to(root):
        raise InputError(f"cannot update {root / path}: a link leads out of the checkout")
    return root / path


def _is_file(path: Path) -> bool:
    return path.is_symlink() or path.is_file()


def _are_equal(first: Path, second: Path) -> bool:
    if first.is_symlink() or second.is_symlink():
        return first.is_symlink() and second.is_symlink() and first.readlink() == second.readlink()
    if not second.is_file() or os.access(first, os.X_OK) != os.access(second, os.X_OK):
        return False
    filecmp.clear_cache()
    return filecmp.cmp(first, second, shallow=False)
