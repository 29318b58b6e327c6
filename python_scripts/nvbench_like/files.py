"""Reading and writing whole files, with errors that name the path."""

import gc
import gzip
import io
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import msgspec

from nvbench_like.errors import DamagedFileError, InputError

MAX_FILE_BYTES = 2**31

T = TypeVar("T")


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    """A file or pipe as a stream that can be rewound, unpacked if it is gzipped."""
    try:
        with path.open("rb") as raw:
            file = raw if raw.seekable() else io.BytesIO(read_rest(raw, path))
            start = file.read(4)
            file.seek(0)
            if start == b"PK\3\4":
                raise InputError(f"{path}: this is a zip archive; unpack it")
            is_gzipped = start.startswith(b"\x1f\x8b")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_gzipped else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DamagedFileError(f"{path}: this gzip file is cut off or broken: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_rest(file: IO[bytes], path: Path) -> bytearray:
    content = bytearray()
    while chunk := file.read(2**20):
        content += chunk
        check_size(len(content), path)
    return content


def check_size(size: int, path: Path) -> None:
    """Of what is held in memory at once."""
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES / 2**30:g} GiB")


def read_bytes(path: Path) -> bytearray:
    """The content of a file or pipe of at most `MAX_FILE_BYTES`, as it is."""
    try:
        check_size(path.stat().st_size, path)
        with path.open("rb") as file:
            return read_rest(file, path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_json(path: Path) -> Any:
    with reading(path) as file:
        return parse_json(read_rest(file, path), path)


def parse_json(content: bytes | bytearray, path: Path) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise DamagedFileError(f"{path}: {_why_not_json(error)}") from error
    except RecursionError as error:
        raise InputError(f"{path}: nested more deeply than about 1,000 levels") from error
    except ValueError as error:
        raise DamagedFileError(f"{path}: not JSON text: {error}") from error


def _why_not_json(error: json.JSONDecodeError) -> str:
    text = error.doc.strip()
    if not text:
        return "the file is empty"
    first_line = text[:200].splitlines()[0]
    if text[0] != "{":
        if "\n{" in text or '{"' in text:
            return f"there is text before the JSON ({first_line[:60]!r}); write it with --json FILE"
        if any(first_line.count(separator) >= 2 for separator in ",;\t"):
            return "this is CSV without NVBench's first columns: Benchmark, Device, Device Name"
        return f"not JSON (it starts with {first_line[:60]!r}); write it with --json FILE"
    if error.msg == "Extra data":
        return f"there is text after the JSON, from line {error.lineno}; write it with --json FILE"
    if text[-1] != "}" or not error.doc[error.pos :].strip():
        return f"the JSON is cut off at line {error.lineno}; did the run finish?"
    return f"broken JSON at line {error.lineno}, column {error.colno}: {error.msg}"


def convert(document: object, shape: type[T], where: Path | str) -> T:
    """Checks a parsed document against `shape`. Numbers may be written as strings."""
    try:
        return msgspec.convert(document, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{where}: {error}") from error


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Replaces a file at once, so that a failure leaves the older one. Creates its folder."""
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".nvbench-like.{os.getpid()}.tmp")
        try:
            with temporary.open("wb") as file:
                if path.suffix == ".gz":
                    with gzip.GzipFile(path, "wb", 6, file) as packed:
                        yield cast(IO[bytes], packed)
                else:
                    yield file
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def paused_collector() -> Iterator[None]:
    """Documents hold no cycles, and scanning millions of their objects would triple the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
