"""Reads a large result file a few states at a time, so that it is never in memory whole.

Both libraries indent by 2, and JSON has no line break inside a string, so the indentation shows
where the states are. The decoder checks each cut. Any other layout is read in one piece.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from nvbench_like.files import check_size, parse_json, read_rest

_CHUNK = 2**16
_OPEN, _NEXT, _CLOSE = b'\n      "states": [', b",\n        {", b"\n      ]"

Decode = Callable[[bytes], Sequence[object]]
"""Turns a JSON list of states into what stands for each, or raises `ValueError`."""


def read_document(file: IO[bytes], path: Path, decode: Decode) -> Any:
    """The parsed JSON, in which each state is either what `decode` made of it or a `dict`."""
    # Whatever is wrong, the plain way then forgives it or says where it is.
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        rest, lists = _without_states(file, path, decode)
        document = json.loads(rest)
        if lists:
            emptied = [each for each in document["benchmarks"] if each["states"] == []]
            for benchmark, states in zip(emptied, lists, strict=True):
                benchmark["states"] = states
        return document
    file.seek(0)
    return parse_json(read_rest(file, path), path)


def _without_states(
    file: IO[bytes], path: Path, decode: Decode
) -> tuple[bytearray, list[list[object]]]:
    rest, lists, searched = bytearray(), [], 0
    while chunk := file.read(_CHUNK):
        rest += chunk
        while (found := rest.find(_OPEN, searched)) >= 0:
            searched = found + len(_OPEN)
            states, rest[searched:] = _states(bytes(rest[searched:]), file, path, decode)
            lists.append(states)
        searched = max(searched, len(rest) - len(_OPEN))
        check_size(len(rest), path)
    return rest, lists


def _states(text: bytes, file: IO[bytes], path: Path, decode: Decode) -> tuple[list[object], bytes]:
    """The list that `text` and `file` go on with, and what was read from its bracket on."""
    states: list[object] = []
    # Searching all text for the end would cost as much as decoding it, which stumbles there anyway.
    with suppress(ValueError):
        while True:
            if (cut := text.rfind(_NEXT)) >= 0:
                states += decode(b"".join([b"[", memoryview(text)[:cut], b"]"]))
                text = text[cut + 1 :]
            elif _CLOSE in text:
                break
            if not (chunk := file.read(max(_CHUNK, len(text)))):
                break
            text += chunk
            check_size(len(text), path)
    end = text.index(_CLOSE)
    return [*states, *decode(b"[%b]" % text[:end])], text[end:]
