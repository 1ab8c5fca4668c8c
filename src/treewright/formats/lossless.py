"""Writing when the user has named no format, and so has not asked to drop any layer."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from treewright.document import BLANK, Document, Sentence
from treewright.document.layers import LAYERS, WORD_LAYERS, layers_in
from treewright.errors import InputError
from treewright.formats.conllu import writer
from treewright.formats.conllu.columns import STANDARD_COLUMNS, ColumnNames, get_extra_columns
from treewright.formats.conllu.misc import copy_graphs_to_misc
from treewright.formats.graphs.roles import PROPBANK

# The layers of each format that can be inferred, other than CoNLL-U, which holds them all.
SUPPORTED_LAYERS = {
    "brackets": {*WORD_LAYERS, "brackets"},  # kept tags are only the parser's input
    "sdp": {"lemmas", "xpos", "frames", "semantics"},
    "semeval16": {"lemmas", "xpos", "feats", "semantics"},
    "conll09": {"lemmas", "xpos", "feats", "heads", "deprels", "senses", "roles"},
}
_LAYERS_BY_COLUMN = {
    "LEMMA": ["lemmas"],
    "UPOS": ["upos"],
    "XPOS": ["xpos"],
    "FEATS": ["feats"],
    "HEAD": ["heads"],
    "DEPREL": ["deprels"],
    "DEPS": ["deps", "semantics"],
}


class InferredFormat(str):
    """The name of a format that was chosen for `layers`, and not named by the user.

    It compares and serializes as the plain name. Its writer writes every layer, or raises.
    """

    layers: frozenset[str] = frozenset()

    @classmethod
    def from_layers(cls, name: str, layers: Collection[str]) -> InferredFormat:
        """Return the format `name`, with the `layers` that it was chosen for."""
        format = cls(name)
        format.layers = frozenset(layers)
        return format


def serialize_conllu(document: Document, has_roles: bool = False) -> writer.Draft:
    """Serialize every layer: as CoNLL-U Plus, Universal Propositions or CoNLL-U, as needed."""
    if any(sentence.declared_columns for sentence in document.sentences):
        return serialize_conllu_plus(document)
    has_roles = has_roles or any(sentence.roles is not None for sentence in document.sentences)
    sentences = [copy_graphs_to_misc(each, include_roles=False) for each in document.sentences]
    rows = PROPBANK.block if has_roles else None
    return writer.draft(replace(document, sentences=sentences), rows, include_brackets=True)


def serialize_conllu_plus(document: Document) -> writer.Draft:
    """Serialize with the columns that the input declared, and any that have since been filled."""
    sentences = [*map(copy_graphs_to_misc, document.sentences)]
    names = _select_columns(sentences)
    rows = partial(_format_plus_rows, names=names)
    document = replace(document, sentences=sentences)
    return writer.draft(document, rows, include_brackets=True, columns=names)


def _select_columns(sentences: Sequence[Sentence]) -> ColumnNames:
    layouts = dict.fromkeys(
        sentence.declared_columns.names if sentence.declared_columns else STANDARD_COLUMNS
        for sentence in sentences
    )
    names = tuple(dict.fromkeys(name for layout in layouts for name in layout))
    undeclared_layers = [
        layer for name in _LAYERS_BY_COLUMN.keys() - names for layer in _LAYERS_BY_COLUMN[name]
    ]
    needs_misc = "MISC" not in names and any({*each.misc} - {BLANK} for each in sentences)
    if needs_misc or layers_in(sentences, undeclared_layers):
        return tuple(dict.fromkeys((*STANDARD_COLUMNS, *names)))
    return names


def _format_plus_rows(sentence: Sentence, names: ColumnNames) -> str:
    extra_cells = sentence.declared_columns.extra_cells if sentence.declared_columns else {}
    lines = []
    for line in writer.word_rows(sentence).rstrip("\n").split("\n"):
        row = dict(zip(STANDARD_COLUMNS, line.split("\t")))
        row |= extra_cells.get(row["ID"], {})
        lines.append("\t".join(row.get(name, BLANK) for name in names))
    return "\n".join(lines) + "\n\n"


def serialize_or_raise(
    serialize: Callable[[Document], Any], format: InferredFormat, document: Document
) -> Any:
    """Call `serialize`, unless `document` has a layer that `format` would drop."""
    expected = SUPPORTED_LAYERS[format] | format.layers.intersection(WORD_LAYERS)
    unsupported = [layer for layer in LAYERS if layer not in expected]
    lost = layers_in(document.sentences, unsupported).union(
        *map(get_extra_columns, document.sentences)
    )
    if lost:
        raise InputError(
            f"{document.name or 'the input'} has {', '.join(sorted(lost))}, which the output's "
            f"format ({format}) cannot hold. Write CoNLL-U Plus (.conllup) to keep every layer, "
            f"or pass --to {format} to drop these."
        )
    return serialize(document)
