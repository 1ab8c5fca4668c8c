"""SemEval-2015: ID FORM LEMMA POS TOP PRED FRAME, and a column for each predicate."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from treewright.document import BLANK, Document, Edge, Sentence
from treewright.document.edges import TOP_LABEL, in_order
from treewright.formats.conllu.sentences import FaultError
from treewright.formats.graphs.table import (
    Row,
    Table,
    Variant,
    columns_of,
    edges_in_columns,
    joined,
)

_TOP, _PRED, _FRAME = 4, 5, 6
_ID = re.compile(r"#\s*(\S+)\s*")
_FIRST_ID = 20000001  # the official tools want eight digits that begin with 2

Draft = list[tuple[str | None, str]]  # each sentence's id and rows


def _build(table: Table) -> Sentence:
    table.require(_FRAME, "SDP")
    words = [Row(line, [*cells[:3], BLANK, cells[3], *[BLANK] * 5]) for line, cells in table.rows]
    sentence = table.sentence(words)
    tops, heads = _marked(table, _TOP, "TOP"), _marked(table, _PRED, "PRED")
    has_frames = any(len(cells) > _FRAME + len(heads) for _, cells in table.rows)  # not in 2014
    edges = edges_in_columns(table.rows, _FRAME + has_frames, heads)
    sentence.semantics = in_order([*edges, *(Edge(0, top, TOP_LABEL) for top in tops)])
    sentence.frames = [cells[_FRAME] for _, cells in table.rows] if has_frames else None
    ids = [found[1] for line in sentence.comments or () if (found := _ID.fullmatch(line))]
    sentence.comments = [f"# sent_id = {ids[-1]}", f"# text = {sentence.text}"] if ids else None
    return sentence


def _marked(table: Table, column: int, name: str) -> list[int]:
    for line, cells in table.rows:
        if cells[column] not in ("+", "-"):
            raise FaultError((line, f"{name} is {cells[column][:40]!r}, where + or - belongs"))
        if name == "PRED" and len(cells) <= _FRAME < len(table.rows[0].cells):
            raise FaultError((line, "the row has no FRAME column (write _ in an empty one)"))
    return [id for id, (_, cells) in enumerate(table.rows, 1) if cells[column] == "+"]


def _render(sentence: Sentence) -> str:
    edges, size = sentence.edges("semantics"), len(sentence)
    tops, heads = {e.dependent for e in edges if not e.head}, {e.head for e in edges} - {0}
    marks = (["-+"[id in each] for id in range(1, size + 1)] for each in (tops, heads))
    return joined(
        *(sentence.forms, sentence.lemmas, sentence.tags, *marks),
        sentence.frames or [BLANK] * size,
        *columns_of(edges, sorted(heads), size),
    )


SDP = Variant("sdp", _build, _render)


def draft(document: Document) -> Draft:
    return [(each.comment("sent_id"), SDP.block(each)) for each in document.sentences]


def finish(drafts: Iterable[Draft]) -> Iterator[str]:
    header = "#SDP 2015\n"
    for number, (id, block) in enumerate(chain.from_iterable(drafts), _FIRST_ID):
        yield f"{header}#{id or number}\n{block}"
        header = ""
