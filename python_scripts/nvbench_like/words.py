"""Phrases that messages share."""

import difflib
from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """`1 state`, `2,000 states`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def suggestion(word: str, names: Iterable[str]) -> str:
    """The end of a message about a word that is none of `names`."""
    nearest = difflib.get_close_matches(word, set(names), n=4, cutoff=0)
    return f"; the nearest are {', '.join(map(repr, nearest))}" if nearest else ""
