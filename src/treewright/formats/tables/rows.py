"""What JSON Lines, Parquet and data frames share: a text's row, and its sentences' rows."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from treewright.document import Document, RawText, Sentence
from treewright.errors import InputError
from treewright.formats import brackets
from treewright.formats.conllu.misc import copy_annotation_to_misc
from treewright.formats.conllu.writer import deps_column

NUMBER_COLUMNS = ("heads", "starts", "ends")
WORD_COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "deprels", "deps", "misc")
COLUMNS = ("document", "sentence", "text", *WORD_COLUMNS, *NUMBER_COLUMNS, "brackets")

Columns = Mapping[str, Any]
Row = tuple[Any, ...]


class TableHeader:
    """Marks `columns` that stand for a table with no rows. They produce no output row."""


class Draft(NamedTuple):
    name: str | None
    opens_text: bool
    carried: Columns | None
    rows: list[Row]  # from `text` on


def text_of(cell: Any, carried: Columns, name: str | None, place: str) -> RawText:
    if not isinstance(cell, str | None):
        raise InputError(f"{place}: the text is {cell!r:.40}, where a string belongs")
    return RawText([cell or ""], name, columns=carried)


def text_column_among(names: Iterable[str], wanted: str, place: str) -> str:
    names = [*names]
    matches = [wanted] if wanted in names else [n for n in names if n.strip().lower() == wanted]
    if len(matches) != 1:
        raise InputError(
            f"{place}: there is no column {wanted!r}. Name the text's with --text-column; "
            f"there are {', '.join(map(repr, names[:20])) or 'none'}."
        )
    return matches[0]


def carried_names(names: Iterable[str], output_names: Collection[str] = COLUMNS) -> list[str]:
    """The input's columns give way to ours, from which SQL would not tell them by case."""
    names = [*names]
    for index, name in enumerate(names):
        if name.lower() in output_names:
            while name.lower() in map(str.lower, names):
                name = f"input_{name}"
            names[index] = name
    return names


def draft(document: Document) -> Draft:
    """A row whose text has no sentence still gets a row, so that its other cells are not lost."""
    is_row = not isinstance(document.columns, TableHeader | None)
    empty = [Sentence.from_words([])] if is_row else []
    rows = [*map(_row, document.sentences or empty)]
    return Draft(document.name, document.offset == 0, document.columns, rows)


def numbered(drafts: Iterable[Draft]) -> Iterator[tuple[Columns | None, list[Row]]]:
    """Whole rows. A document with no name gets its number."""
    documents = sentences = 0
    for name, opens_text, carried, rows in drafts:
        if opens_text:
            documents, sentences = documents + 1, 0
        name = name or str(documents)
        yield carried, [(name, n, *row) for n, row in enumerate(rows, sentences + 1)]
        sentences += len(rows)


def _row(s: Sentence) -> Row:
    if s.k_best:
        raise InputError("a table holds one tree a sentence; write k-best trees as CoNLL-U")
    s = copy_annotation_to_misc(s)
    tree = None if s.brackets is None else brackets.one_line(s)
    words = s.forms, s.lemmas, s.upos, s.xpos, s.feats, s.deprels, deps_column(s), s.misc
    return s.text, *words, s.heads, s.starts, s.ends, tree
