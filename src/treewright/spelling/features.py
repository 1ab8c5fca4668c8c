"""A word's features, as 64-bit keys. Saved models depend on every detail of the hashing."""

import functools
import hashlib
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Flags, Ints
from treewright.algorithms.conjunctions import MULTIPLIER, NONZERO, mix
from treewright.algorithms.kernels import kernel
from treewright.spelling.characters import (
    FOLDED,
    KIND,
    MARK,
    SYMBOL,
    canonical,
    characters_of,
    is_canonical,
)

WORD, SHAPE = 0, 1  # the first two columns of keys

_LONGEST_SHAPE = 5


class Affixes(NamedTuple):
    """How many prefixes, suffixes and inner trigrams describe a word."""

    prefixes: int
    suffixes: int
    trigrams: int


def spelling_keys(forms: list[str], affixes: Affixes, spare_columns: int = 0) -> Ints:
    """Keys as [word, feature]: the folded word, its shape, its affixes. 0 where it is too short.

    Case is seen only in the shape, so a word in capitals keeps all its other features.
    """
    text = "".join(forms)
    if not is_canonical(text):
        forms = [form if form.isascii() else canonical(form) for form in forms]
        text = "".join(forms)
    edges = np.fromiter(accumulate(map(len, forms), initial=0), np.int64, len(forms) + 1)
    return _keys(text, edges[:-1], edges[1:], affixes, spare_columns)


def span_keys(
    text: str, starts: Ints, ends: Ints, affixes: Affixes, spare_columns: int = 0
) -> Ints:
    """The `spelling_keys` of stretches of a text, usually without making a string of each."""
    if is_canonical(text):
        return _keys(text, starts, ends, affixes, spare_columns)
    forms = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist())]
    return spelling_keys(forms, affixes, spare_columns)


def _keys(text: str, starts: Ints, ends: Ints, affixes: Affixes, spare_columns: int) -> Ints:
    keys = np.zeros((len(starts), 2 + sum(affixes) + spare_columns), np.int64)
    _describe(*characters_of(text), starts, ends, *affixes, keys)
    return keys


@functools.lru_cache(maxsize=1 << 14)
def name_key(name: str) -> int:
    """The key of a feature that is not spelling, such as `upos=NOUN`."""
    digest = hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=7).digest()
    return int.from_bytes(digest, "little") | NONZERO


@kernel
def pair_keys(words: Ints, glued: Flags, paired: Flags, ahead: Ints, behind: Ints) -> None:
    """The key of each word with the next, where `paired`, and with one that is glued before it."""
    for word in range(len(words)):
        following = words[word + 1] if word + 1 < len(words) else 0
        preceding = words[word - 1] if word and glued[word - 1] else 0
        ahead[word] = _combine(words[word], following, glued[word]) if paired[word] else 0
        behind[word] = _combine(preceding, words[word], 0)


@kernel
def _describe(
    codes: Array,
    table: Array,
    starts: Ints,
    ends: Ints,
    prefixes: int,
    suffixes: int,
    trigrams: int,
    keys: Ints,
) -> None:
    for word in range(len(starts)):
        start, end, row = starts[word], ends[word], keys[word]
        size = end - start
        row[WORD] = _hash(1, codes, table, start, end)
        row[SHAPE] = _shape(codes, table, start, end)
        for length in range(1, min(prefixes + 1, size)):
            row[1 + length] = _hash(2, codes, table, start, start + length)
        for length in range(1, min(suffixes + 1, size)):
            row[1 + prefixes + length] = _hash(3, codes, table, end - length, end)
        for back in range(1, min(trigrams + 1, size - 3)):
            row[1 + prefixes + suffixes + back] = _hash(4, codes, table, end - back - 3, end - back)


def _hash(family: int, codes: Array, table: Array, start: int, end: int) -> int:
    key = mix(0, family)
    for position in range(start, end):
        key = mix(key, table[codes[position], FOLDED])
    return key | NONZERO


def _shape(codes: Array, table: Array, start: int, end: int) -> int:
    """The kinds of characters, without repeats: `Xx`, `d,d`. ASCII symbols stand for themselves."""
    key, previous, length = 5, 0, 0
    for position in range(start, end):
        kind, folded = table[codes[position], KIND], table[codes[position], FOLDED]
        sign = folded if kind == SYMBOL and folded < 128 else kind
        if sign != previous and kind != MARK and length < _LONGEST_SHAPE:
            key, previous, length = mix(key, sign), sign, length + 1
    return key | NONZERO


def _combine(first: int, second: int, variant: int) -> int:
    multiplier = np.uint64(MULTIPLIER)
    pair = np.uint64(first) * multiplier + np.uint64(second) + np.uint64(variant)
    mixed = np.int64(pair * multiplier)
    return mixed ^ (mixed >> 32) | NONZERO  # type: ignore[return-value]
