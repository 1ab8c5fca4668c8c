"""The largest input that is taken. Past these, time or memory would run away."""

import regex

from treewright.errors import InputError

LONGEST_LINE = 10_000_000  # characters; also of a tree in brackets, a token or a run of spaces
LONGEST_SENTENCE = 200_000  # words
LONGEST_DRAWN = 10_000  # words; also of a tree that is converted to brackets
LONGEST_RANGE = 100  # words in a multi-word token
MOST_MARKS = 500  # in a row: Unicode's normalization sorts them in quadratic time
LARGEST_MODEL = 2_000_000_000  # bytes
TOO_LONG = f"the sentence is over the limit of {LONGEST_SENTENCE:,} words"

_STRIDE = 50
_SOME_MARKS = regex.compile(rf"\p{{M}}{{{MOST_MARKS // _STRIDE}}}")
_TOO_MANY_MARKS = regex.compile(rf"(?<!\p{{M}})\p{{M}}{{{MOST_MARKS + 1}}}")


def check_marks(text: str, name: str | None) -> None:
    """A sample of the characters rules out nearly every text."""
    if _SOME_MARKS.search(text[::_STRIDE]) and _TOO_MANY_MARKS.search(text):
        raise InputError(
            f"{name or 'the text'}: a letter is over the limit of {MOST_MARKS} combining marks"
        )


def check_length(forms: list[str], most: int, purpose: str) -> None:
    if len(forms) > most:
        raise InputError(
            f"the sentence that begins {' '.join(forms[:8])[:40]!r} has {len(forms):,} words, "
            f"and the limit for {purpose} is {most:,}. Split it."
        )
