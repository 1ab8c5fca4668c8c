"""Sentences to CoNLL-U."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from treewright.document import BLANK, NO_HEAD, Document, Sentence
from treewright.document.edges import as_deps
from treewright.document.layers import has_layer
from treewright.document.marks import CONFIDENCE, CONSTITUENCY, TREE_RANK, TREE_SCORE
from treewright.document.spacing import GLUED, is_glued
from treewright.formats import brackets
from treewright.formats.conllu.columns import (
    STANDARD_COLUMNS,
    ColumnNames,
    format_header,
    rearrange_block,
)
from treewright.formats.conllu.misc import move_extra_columns_to_misc
from treewright.formats.conllu.sentence_ids import SentenceIds

# Formatting two integers a word would be a third of the writer's time.
_NUMBERS = [*map(str, range(1024)), BLANK]
_OPENINGS = re.compile(r"^# *new(doc|par)\b.*\n", re.MULTILINE)
_ID = re.compile(r"^# *sent_id *=.*\S", re.MULTILINE)
_composed = partial(unicodedata.normalize, "NFC")

Rows = Callable[[Sentence], str]


class Draft(NamedTuple):
    """A document's sentences, each as the pieces of text that its number goes between."""

    blocks: list[list[str]]
    opens_text: bool
    ends_glued: bool
    given_ids: list[str | None]
    columns: ColumnNames | None  # of CoNLL-U Plus


def draft(
    document: Document,
    rows: Rows | None = None,
    include_brackets: bool = False,
    columns: ColumnNames | None = None,
) -> Draft:
    """Sentences that came without comments get the usual ones. A variant has its own `rows`.

    `columns` names those that `rows` writes, for CoNLL-U Plus. Without it, extra columns go to
    MISC. With `include_brackets`, a phrase tree is written as a comment.
    """
    if columns is None:
        document = replace(
            document, sentences=[*map(move_extra_columns_to_misc, document.sentences)]
        )
    blocks = [
        _block(document, index, rows or word_rows, include_brackets)
        for index in range(len(document.sentences))
    ]
    ends_glued = any(is_glued(last.token_misc()[-1]) for last in document.sentences[-1:] if last)
    given_ids = [sentence.comment("sent_id") for sentence in document.sentences]
    return Draft(blocks, document.offset == 0, ends_glued, given_ids, columns)


def finish(drafts: Iterable[Draft]) -> Iterator[str]:
    """Give each sentence a unique id, and the columns of the output's first sentence."""
    sentence_ids, held = SentenceIds(), ""
    output_columns: ColumnNames | None = None
    for blocks, opens_text, ends_glued, given_ids, columns in drafts:
        if opens_text:
            sentence_ids.start_input()
        if not blocks:
            continue
        whole = [*map(sentence_ids.assign_id, blocks, given_ids)]
        if output_columns is None:
            output_columns = columns or STANDARD_COLUMNS
            if columns and not whole[0].startswith(header := format_header(columns)):
                yield header
        if (columns := columns or STANDARD_COLUMNS) != output_columns:
            whole = [rearrange_block(block, columns, output_columns) for block in whole]
        # A text may end without a space, but the format forbids saying so before `# newdoc`.
        yield _unglue(held) if held and opens_text and _OPENINGS.search(whole[0]) else held
        held = whole.pop() if ends_glued else ""
        yield "".join(whole)
    yield held


def _unglue(block: str) -> str:
    before, _, after = block.rpartition(GLUED)
    if after.startswith("|"):
        return before + after[1:]
    return before + BLANK + after if before.endswith("\t") else before[:-1] + after


def _block(document: Document, index: int, rows: Rows, include_brackets: bool) -> list[str]:
    sentence = document.sentences[index]
    include_brackets = include_brackets and sentence.brackets is not None
    if (comments := sentence.comments) is not None:
        if include_brackets:
            comments = [comment for comment in comments if not comment.startswith(CONSTITUENCY)]
        heading = ["".join(comment + "\n" for comment in comments)]
    else:
        opening = "# newpar\n" if sentence.opens_paragraph else ""
        if index == 0 and document.offset == 0:
            name = "".join(char if char.isprintable() else " " for char in document.name or "")
            name = "_".join(name.split())
            opening = _meta(document.columns) + opening if document.columns else opening
            opening = (f"# newdoc id = {name}\n" if name else "# newdoc\n") + opening
        heading = [f"{opening}# sent_id = ", f"\n# text = {sentence.text}\n"]
    if include_brackets:
        heading[-1] += f"{CONSTITUENCY}{brackets.one_line(sentence)}\n"
    if sentence.k_best:
        return [*map(_composed, _ranked(sentence, heading, rows))]
    if sentence.confidence is not None:
        heading[-1] += f"{CONFIDENCE}{sentence.confidence:.3f}\n"
    heading[-1] += rows(sentence)
    return [*map(_composed, heading)]


def _ranked(sentence: Sentence, heading: list[str], rows: Rows) -> list[str]:
    """The sentence once for each tree. After the first, its id ends in the rank."""
    pieces, deps = [""], sentence.deps
    for rank, (heads, deprels, score) in enumerate(sentence.k_best, 1):
        first, *rest = heading
        if rank > 1:
            first = _OPENINGS.sub("", first)
            first = first if rest else _ID.sub(rf"\g<0>.{rank}", first)
            deps = [BLANK] * len(sentence)  # they were built on the best tree
            rest = [f".{rank}{piece}" for piece in rest]
        pieces[-1:] = pieces[-1] + first, *rest
        pieces[-1] += f"{TREE_RANK}{rank}\n"
        pieces[-1] += "" if score is None else f"{TREE_SCORE}{score:.4f}\n"
        pieces[-1] += rows(replace(sentence, heads=heads, deprels=deprels, deps=deps))
    return pieces


def _meta(columns: Mapping[str, Any]) -> str:
    """A table's other cells, as comments. What could break a line, or is no string, is JSON."""

    def plain(cell: Any) -> str:
        is_plain = isinstance(cell, str) and cell.isprintable() and cell and cell == cell.strip()
        return cell if is_plain else json.dumps(cell, default=str)

    return "".join(f"# meta::{plain(name)} = {plain(cell)}\n" for name, cell in columns.items())


def deps_column(sentence: Sentence) -> list[str]:
    if sentence.semantics and not has_layer(sentence, "deps"):
        return as_deps(sentence.semantics, len(sentence))
    return sentence.deps


def word_rows(sentence: Sentence) -> str:
    size = len(sentence)
    numbers = _NUMBERS if size < len(_NUMBERS) - 1 else [*map(str, range(size + 1)), BLANK]
    assert numbers[NO_HEAD] == BLANK
    columns = zip(
        numbers[1 : size + 1],
        sentence.forms,
        sentence.lemmas,
        sentence.upos,
        sentence.xpos,
        sentence.feats,
        map(numbers.__getitem__, sentence.heads),
        sentence.deprels,
        deps_column(sentence),
        sentence.misc,
    )
    rows = [*map("\t".join, columns), "\n"]
    for first, token in sentence.multiword.items():
        span = f"{first + 1}-{first + token.size}"
        rows[first] = (
            f"{span}\t{token.form}\t_\t_\t_\t{token.feats}\t_\t_\t_\t{token.misc}\n{rows[first]}"
        )
    for position, nodes in sentence.empty_nodes.items():
        rows[position] = "\n".join([*nodes, rows[position]])
    return "\n".join(rows)
