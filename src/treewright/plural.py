"""Arguments that take one thing or many."""

from collections.abc import Iterable
from typing import Any


def many(given: Any) -> Iterable[Any]:
    """A string is one thing, and None is none. An iterator stays lazy."""
    if given is None:
        return ()
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
