"""One sentence's lines to a `Sentence`. Most are plain, and are checked a column at a time."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, repeat
from typing import NamedTuple

from treewright.document import BLANK, NO_HEAD, Multiword, Sentence
from treewright.document.edges import edges_in_deps
from treewright.document.marks import OPENS_PARAGRAPH
from treewright.document.trees import tree_faults
from treewright.document.universal import has_legal_multiple_roots
from treewright.formats.conllu import rows
from treewright.limits import LONGEST_RANGE

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]+")
_DATE = re.compile(r"\d+[-./ ]|\w+[-./ ]\d")
_IDS = tuple(map(str, range(1, 257)))
_NOT_A_HEAD = -2

Fault = tuple[int, str]  # a line's number and the cause


class Lines(NamedTuple):
    numbers: Sequence[int]
    texts: Sequence[str]
    are_padded: bool = False  # as by a spreadsheet


class FaultError(Exception):
    """Its arguments are faults."""


def read_sentence(lines: Lines, check_trees: bool) -> Sentence:
    numbers, texts, are_padded = lines
    is_untidy, comments = texts[-1].endswith((" ", "\t")), []
    for text in texts:
        if not rows.is_comment(text):
            break
        comments.append(rows.clean_comment(text, is_untidy))
    numbers, texts = numbers[len(comments) :], texts[len(comments) :]
    table = _table(numbers, texts, are_padded or lines.texts[-1][0] == '"')
    columns, others = [*zip(*table)], _OtherRows()
    if table and columns[0] != _IDS[: len(table)]:
        are_words = [*map(others.take, numbers, table)]
        numbers, columns = [*compress(numbers, are_words)], [*zip(*compress(table, are_words))]
    if not columns:
        raise FaultError((lines.numbers[-1], "the sentence has no words"))
    if others.range_end > len(numbers):
        raise FaultError((others.range_line, "the range runs past the sentence's last word"))
    _, forms, lemmas, upos, xpos, feats, heads, deprels, deps, misc = map(list, columns)
    if not "".join(feats).isprintable() or " " in "".join(feats):
        feats = [*map(_normalize_features, feats)]
    sentence = Sentence(forms, lemmas, upos, xpos, feats, [*map(_head, heads)], deprels, deps, misc)
    if _NOT_A_HEAD in sentence.heads:
        at = sentence.heads.index(_NOT_A_HEAD)
        cause = f"HEAD is {heads[at][:40]!r}, where a word's id, 0 or _ belongs"
        raise FaultError((numbers[at], cause))
    if check_trees:
        tree_errors = tree_faults(sentence.heads, has_legal_multiple_roots(sentence))
        if found := [*tree_errors, *_deps_faults(deps)]:
            raise FaultError(*((numbers[index], cause) for index, cause in found))
    sentence.multiword, sentence.empty_nodes = others.multiword, others.empty_nodes
    sentence.comments, sentence.lines = comments, numbers
    sentence.opens_paragraph = any(map(OPENS_PARAGRAPH.match, comments))
    return sentence


def _normalize_features(cell: str) -> str:
    """Remove whitespace around the separators of a FEATS cell, as in `Case= Nom`."""
    return "".join(map(str.strip, re.split(r"([=|,])", cell))) or BLANK


def _table(numbers: Sequence[int], texts: Sequence[str], are_padded: bool) -> list[list[str]]:
    """Ten cells for each line."""
    table = [*map(str.split, texts, repeat("\t"))]
    if not are_padded and rows.are_plain(texts, table):
        return table
    for index, (number, text) in enumerate(zip(numbers, texts)):
        try:
            if rows.is_comment(text):
                raise rows.RowError("a comment among the words; is a blank line missing?")
            table[index] = rows.split_row(text, are_padded)
        except rows.RowError as error:  # the rows after a bad one would only echo its fault
            raise FaultError((number, str(error))) from None
    return table


class _OtherRows:
    """Ranges and empty nodes. It sees every row, and checks that each stands in its place."""

    def __init__(self) -> None:
        self.multiword: dict[int, Multiword] = {}
        self.empty_nodes: dict[int, list[str]] = {}
        self.range_end = self.range_line = self._words = 0
        self._last_word: list[str] = []

    def take(self, number: int, cells: list[str]) -> bool:
        """Whether the row is a word's."""
        if cells[0] == str(self._words + 1):
            self._words, self._last_word = self._words + 1, cells
            return True
        if span := _RANGE.fullmatch(cells[0]):
            cause, self.range_line = self._add_range(int(span[1]), int(span[2]), cells), number
        elif node := _EMPTY_NODE.fullmatch(cells[0]):
            cause = self._add_empty_node(int(node[1]), cells)
        else:
            cause = self._id_fault(cells)
        if cause:
            raise FaultError((number, cause))
        return False

    def _add_range(self, first: int, last: int, cells: list[str]) -> str | None:
        if first != self._words + 1:
            return f"range {cells[0]} belongs right before word {first}"
        if not 0 < last - first < LONGEST_RANGE:
            return f"range {cells[0]} must cover at least two words, and at most {LONGEST_RANGE}"
        if first <= self.range_end:
            return f"range {cells[0]} overlaps the one before it"
        if {*cells[2:5], *cells[6:9]} != {BLANK}:
            return f"range {cells[0]} is annotated; annotate its words instead"
        self.multiword[first - 1] = Multiword(last - first + 1, cells[1], cells[9], cells[5])
        self.range_end = last
        return None

    def _add_empty_node(self, after: int, cells: list[str]) -> str | None:
        if after != self._words:
            return f"empty node {cells[0]} belongs right after word {after}"
        self.empty_nodes.setdefault(after, []).append("\t".join(cells))
        return None

    def _id_fault(self, cells: list[str]) -> str:
        if not cells[0].isdecimal():
            hint = " (spreadsheets turn ranges into dates unless the column is text)"
            is_date = bool(_DATE.match(cells[0]))
            return f"{cells[0][:40]!r} is not an id such as 3, 3-4 or 3.1{hint * is_date}"
        hint = "; is a blank line missing?" if cells[0] == "1" else ""
        if cells[:2] == self._last_word[:2]:
            hint = " (a row for each head is the format semeval16)"
        return f"id {cells[0][:40]} is out of order: {self._words + 1} is due{hint}"


def _deps_faults(cells: list[str]) -> Iterator[tuple[int, str]]:
    if max(map(_last_head, cells)) > len(cells):
        for index, last in enumerate(map(_last_head, cells)):
            if last > len(cells):
                yield index, f"DEPS names word {last}, and the sentence has {len(cells)}"


@lru_cache(maxsize=1 << 14)
def _last_head(deps: str) -> int:
    return max((edge.head for edge in edges_in_deps([deps])), default=0)


@lru_cache(maxsize=1024)
def _head(cell: str) -> int:
    if cell.isdecimal() and len(cell) < 10:
        return int(cell)
    return NO_HEAD if cell == BLANK else _NOT_A_HEAD
