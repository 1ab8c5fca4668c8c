"""CSV and TSV with a row for each word, in which a spreadsheet evaluates no cell."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import count, repeat
from typing import Any

from treewright.document import NO_HEAD
from treewright.errors import InputError
from treewright.formats.tables import rows

COLUMNS = (
    *("document", "sentence", "word", "form", "lemma", "upos", "xpos", "feats"),
    *("head", "deprel", "deps", "misc", "start", "end", "brackets"),
)
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)?")
# Words whose spelling a spreadsheet would change, by reading them as a number, date or time.
_REFORMATTED_WORD = re.compile(r"0\d+|\d{12,}|\d+[eE][+-]?\d+|\d+(?:[-/:]\d+)+|\d*[.,]\d*0")


def write_table(drafts: Iterable[rows.Draft], delimiter: str) -> Iterator[str]:
    """Yield the header and the rows. The first document determines the input's other columns."""
    input_names: list[str] | None = None
    for input_cells, sentences in rows.numbered(drafts):
        if not sentences:
            continue
        input_cells = input_cells or {}
        if input_names is None:
            input_names = [*input_cells]
            names = map(_escape_cell, rows.carried_names(input_names, COLUMNS))
            yield _format_rows([[*names, *COLUMNS]], delimiter)
        if new_names := input_cells.keys() - input_names:
            raise InputError(
                f"{sentences[0][0]} has columns that the first row lacks: "
                f"{', '.join(sorted(new_names))}. Write JSON Lines or Parquet instead."
            )
        prefix = [_escape_cell(input_cells.get(name)) for name in input_names]
        word_rows = (row for sentence in sentences for row in _build_word_rows(sentence))
        yield _format_rows(([*prefix, *row] for row in word_rows), delimiter)
    if input_names is None:
        yield _format_rows([COLUMNS], delimiter)


def _build_word_rows(sentence_row: rows.Row) -> Iterator[list[Any]]:
    sentence = dict(zip(rows.COLUMNS, sentence_row))
    location = _escape_cell(sentence["document"]), sentence["sentence"]
    if not sentence["forms"]:  # a row of the input that has no text
        yield [*location, *[None] * (len(COLUMNS) - len(location))]
    words = zip(
        count(1),
        *(map(_escape_word, sentence[name]) for name in ("forms", "lemmas", "upos", "xpos")),
        map(_escape_word, sentence["feats"]),
        [None if head == NO_HEAD else head for head in sentence["heads"]],
        *(map(_escape_word, sentence[name]) for name in ("deprels", "deps", "misc")),
        *(sentence[name] or repeat(None) for name in ("starts", "ends")),
    )
    for index, word in enumerate(words):
        yield [*location, *word, None if index else sentence["brackets"]]


def _escape_word(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) or _REFORMATTED_WORD.fullmatch(text) else text


def _escape_cell(cell: Any) -> Any:
    if cell is None or isinstance(cell, int | float):
        return cell
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    text = str(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def _format_rows(table: Iterable[Iterable[Any]], delimiter: str) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(table)
    return buffer.getvalue()
