"""Semantic roles beside a tree: a column of senses, and then a column for each predicate."""

from dataclasses import replace

from treewright.document import BLANK, NO_HEAD, Edge, Sentence
from treewright.formats.conllu.rows import COLUMNS
from treewright.formats.conllu.writer import word_rows
from treewright.formats.graphs.table import (
    Row,
    Table,
    Variant,
    columns_of,
    edges_in_columns,
    joined,
)

_LEMMA, _FEAT, FILLPRED, _PRED = 2, 6, 12, 13  # of CoNLL-2009
_ITSELF = "V"  # in Universal Propositions, a predicate's label in its own column


def _read_roles(sentence: Sentence, words: list[Row], column: int) -> None:
    sentence.senses = [cells[column] if len(cells) > column else BLANK for _, cells in words]
    heads = [id for id, sense in enumerate(sentence.senses, 1) if sense != BLANK]
    sentence.roles = edges_in_columns(words, column + 1, heads)


def _senses(sentence: Sentence) -> tuple[list[str], list[int]]:
    """The column, and the predicates. One that lacks a sense is written with its form."""
    senses = sentence.senses or [BLANK] * len(sentence)
    heads = {edge.head for edge in sentence.edges("roles")}
    senses = [
        form if sense == BLANK and id in heads else sense
        for id, (form, sense) in enumerate(zip(sentence.forms, senses), 1)
    ]
    return senses, [id for id, sense in enumerate(senses, 1) if sense != BLANK]


def _blank_hyphens(cells: list[str]) -> list[str]:
    """CoNLL-2009 also writes a blank as `-`, which may be a punctuation mark's lemma or tag."""
    is_punctuation = not any(map(str.isalnum, cells[1]))
    first = _FEAT if is_punctuation else _LEMMA
    return [*cells[:first], *(BLANK if cell == "-" else cell for cell in cells[first:])]


def _build_conll09(table: Table) -> Sentence:
    """Five columns come in pairs, gold and predicted. The second stands in for a blank first."""
    table.require(FILLPRED + 1, "CoNLL-2009")
    table = replace(table, rows=[Row(line, _blank_hyphens(cells)) for line, cells in table.rows])
    words = []
    for line, cells in table.rows:
        lemma, tag, feats, head, deprel = (
            cells[at + (cells[at] == BLANK)] for at in range(2, FILLPRED, 2)
        )
        words.append(Row(line, [*cells[:2], lemma, BLANK, tag, feats, head, deprel, BLANK, BLANK]))
    sentence = table.sentence(words)
    awaiting = (c[FILLPRED] == "Y" and c[_PRED:][:1] in ([], [BLANK]) for _, c in table.rows)
    if not any(awaiting):  # as a test file's predicates do
        _read_roles(sentence, table.rows, _PRED)
    return sentence


def _render_conll09(sentence: Sentence) -> str:
    heads = [BLANK if head == NO_HEAD else str(head) for head in sentence.heads]
    paired = sentence.lemmas, sentence.tags, sentence.feats, heads, sentence.deprels
    senses, predicates = _senses(sentence)
    return joined(
        sentence.forms,
        *(column for column in paired for _ in range(2)),
        [BLANK if sense == BLANK else "Y" for sense in senses],
        senses,
        *columns_of(sentence.edges("roles"), predicates, len(sentence)),
    )


def _build_propbank(table: Table) -> Sentence:
    """A sentence with no cell past CoNLL-U's has not been annotated."""
    table.require(COLUMNS, "Universal Propositions")
    sentence = table.sentence([Row(line, cells[:COLUMNS]) for line, cells in table.rows])
    words = [row for row in table.rows if row.cells[0].isdecimal()]
    if any(cells[COLUMNS:] for _, cells in words):
        _read_roles(sentence, words, COLUMNS)
        sentence.roles = [e for e in sentence.roles or () if e != (e.dependent, e.head, _ITSELF)]
    return sentence


def _render_propbank(sentence: Sentence) -> str:
    size, (senses, predicates) = len(sentence), _senses(sentence)
    edges = [*(Edge(id, id, _ITSELF) for id in predicates), *sentence.edges("roles")]
    columns = columns_of(edges, predicates, size) or [[""] * size]
    cells = zip([""] * size if sentence.roles is None else senses, *columns)
    return "\n".join(
        "\t".join((row, *(next(cells) if row.partition("\t")[0].isdecimal() else ("", ""))))
        for row in word_rows(sentence).rstrip("\n").split("\n")
    )


CONLL09 = Variant("conll09", _build_conll09, _render_conll09)
PROPBANK = Variant("propbank", _build_propbank, _render_propbank)
