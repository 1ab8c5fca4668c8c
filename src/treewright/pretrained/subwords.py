"""From sentences of words to rows of subwords that fit an encoder."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from treewright.algorithms.arrays import Ints
from treewright.algorithms.windows import Window, windows
from treewright.spelling.characters import canonical

NO_WORD = -1
_MOST_PIECES = 12  # of one word; a longer one keeps its two ends
_LONGEST_WORD = 200  # characters; likewise


class Row(NamedTuple):
    pieces: Ints
    words: Ints  # for each piece, the word that it describes, counted through all the sentences


class Subwords:
    def __init__(self, tokenizer: Any, longest_row: int) -> None:
        self._tokenizer = tokenizer
        self.padding: int = tokenizer.pad_token_id or 0
        probe = tokenizer(["a"], is_split_into_words=True, return_special_tokens_mask=True)
        inner = np.flatnonzero(np.array(probe["special_tokens_mask"]) == 0)
        self._opening = probe["input_ids"][: inner[0]]
        self._closing = probe["input_ids"][inner[-1] + 1 :]
        self._room = longest_row - len(self._opening) - len(self._closing)
        self._pieces_of = lru_cache(1 << 16)(self._split)

    def rows(self, sentences: Sequence[list[str]]) -> list[Row]:
        """A sentence that is too long takes several rows, which overlap."""
        rows, first = [], 0
        for forms in sentences:
            split = [self._pieces_of(form) for form in forms]
            pieces = [piece for word in split for piece in word]
            owners = np.repeat(np.arange(len(forms)) + first, [len(word) for word in split])
            first += len(forms)
            for seen, kept in self._windows(len(pieces)):
                row = np.array([*self._opening, *pieces[seen], *self._closing])
                words = np.full(len(row), NO_WORD)
                words[len(self._opening) :][kept] = owners[seen][kept]
                rows.append(Row(row, words))
        return rows

    def _windows(self, length: int) -> list[Window]:
        margin = self._room // 8 if length > self._room else 0
        return list(windows(length, self._room - 2 * margin, margin))

    def _split(self, form: str) -> list[int]:
        if len(form) > _LONGEST_WORD:
            form = form[: _LONGEST_WORD // 2] + form[-_LONGEST_WORD // 2 :]
        pieces: list[int] = self._tokenizer(
            [canonical(form).encode(errors="replace").decode()],  # it refuses lone surrogates
            is_split_into_words=True,
            add_special_tokens=False,
            split_special_tokens=True,  # a user's `<s>` is a word like any other
        )["input_ids"]
        if len(pieces) > _MOST_PIECES:
            return pieces[: _MOST_PIECES // 2] + pieces[-_MOST_PIECES // 2 :]
        return pieces or [self._tokenizer.unk_token_id or self.padding]
