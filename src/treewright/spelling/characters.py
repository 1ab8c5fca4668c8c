"""What Unicode says of each character, as arrays. Nothing here belongs to one language."""

import codecs
import functools
import unicodedata
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import regex

from treewright.algorithms.arrays import Array

# Kinds. Saved models depend on these numbers, through the shape feature.
SPACE, RETURN, NEWLINE, PARAGRAPH, INVISIBLE, MARK = 1, 2, 3, 4, 5, 6
LETTER, CAPITAL, DIGIT, SYMBOL, PICTURE, FLAG = 7, 8, 9, 10, 11, 12
# What a character binds to itself, within a grapheme (Unicode annex 29).
BINDS_LETTER, BINDS_PICTURE, BINDS_ANYTHING = 1, 2, 4

_KINDS = [
    (RETURN, r"\r"),
    (NEWLINE, r"[\n\x85\u2028]"),
    (PARAGRAPH, r"\u2029"),
    (SPACE, r"[\p{Z}\p{Cc}\u200b\u2060\ufeff]"),
    (INVISIBLE, r"(?!\p{GCB=Prepend})\p{Cf}"),
    (MARK, r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}]"),
    (PICTURE, r"\p{Extended_Pictographic}"),
    (CAPITAL, r"[\p{Lu}\p{Lt}]"),
    (LETTER, r"\p{L}"),
    (DIGIT, r"\p{Nd}"),
    (FLAG, r"\p{GCB=Regional_Indicator}"),
]
_BINDINGS = [
    (BINDS_LETTER, r"[\p{InCB=Linker}\p{GCB=L}]"),
    (BINDS_PICTURE, r"\u200d"),
    (BINDS_ANYTHING, r"\p{GCB=Prepend}"),
]
_PLAIN_FORMS = dict(zip("‘’‚‛ʼ´“”„‟‐‑", "''''''\"\"\"\"--"))
_FORMATTING = regex.compile(r"\p{Cf}")

# A row for each code point, filled in as characters turn up: kind, binding, script, folded form.
_TABLE = np.zeros((0x110000, 4), np.int32)


class Characters(NamedTuple):
    """A text's code points, and the table to look them up in."""

    codes: Array
    table: Array


KIND, BINDING, SCRIPT, FOLDED = range(4)


def code_points(text: str) -> Array:
    return np.frombuffer(codecs.utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


def characters_of(text: str) -> Characters:
    codes = code_points(text)
    if not text.isascii():
        _look_up(set(codes[_TABLE.ravel().take(codes * 4) == 0].tolist()))
    return Characters(codes, _TABLE)


def _look_up(codes: Iterable[int]) -> None:
    for code in codes:
        character = chr(code)
        binding = sum(bit for bit, pattern in _BINDINGS if regex.match(pattern, character))
        folded = "0" if character.isdecimal() else fold(character)
        _TABLE[code, BINDING:] = binding, script_id(script_of(character)), ord(folded)
        # Last, because other threads take a kind as the sign of a finished row.
        _TABLE[code, KIND] = _kind(character)


def _kind(character: str) -> int:
    return next((kind for kind, pattern in _KINDS if regex.match(pattern, character)), SYMBOL)


def script_of(character: str) -> str:
    """The first word of a letter's name: LATIN, THAI, CJK."""
    return unicodedata.name(character, "UNNAMED").split()[0]


def script_id(script: str) -> int:
    return zlib.crc32(script.encode()) >> 1


@functools.lru_cache(maxsize=1 << 16)
def _fold_character(character: str) -> str:
    folded = character.casefold()
    return _PLAIN_FORMS.get(character, folded if len(folded) == 1 else character.lower()[0])


def fold(text: str) -> str:
    """Lower case with straight quotes, of the same length as the text."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def lower(text: str) -> str:
    """Lower case as it is written, of the same length as the text."""
    return text.replace("İ", "i").lower()  # Python would add a combining dot


def is_canonical(text: str) -> bool:
    return text.isascii() or (
        unicodedata.is_normalized("NFC", text) and not _FORMATTING.search(text)
    )


def canonical(form: str) -> str:
    """Composed, and without soft hyphens, direction marks and their like."""
    return unicodedata.normalize("NFC", form if form.isprintable() else _FORMATTING.sub("", form))


_look_up(range(128))
