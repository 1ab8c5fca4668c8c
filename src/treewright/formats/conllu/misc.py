"""Annotation for which an output format has no column is written as items in MISC."""

from collections.abc import Mapping
from dataclasses import replace

from treewright.document import BLANK, Sentence
from treewright.document.edges import as_deps
from treewright.document.layers import has_layer
from treewright.document.spacing import escape


def move_extra_columns_to_misc(sentence: Sentence) -> Sentence:
    """Return `sentence` with each extra CoNLL-U Plus cell as a `NAME=value` item."""
    if sentence.declared_columns is None:
        return sentence
    extra_cells = sentence.declared_columns.extra_cells

    def add_cells(misc: str, row_id: str) -> str:
        return _set_items(misc, extra_cells.get(row_id, {}))

    def add_cells_to_row(row: str) -> str:
        cells = row.split("\t")
        return "\t".join([*cells[:-1], add_cells(cells[-1], cells[0])])

    return replace(
        sentence,
        declared_columns=None,
        misc=[add_cells(misc, str(word_id)) for word_id, misc in enumerate(sentence.misc, 1)],
        multiword={
            index: token._replace(misc=add_cells(token.misc, f"{index + 1}-{index + token.size}"))
            for index, token in sentence.multiword.items()
        },
        empty_nodes={
            index: [*map(add_cells_to_row, rows)] for index, rows in sentence.empty_nodes.items()
        },
    )


def copy_graphs_to_misc(sentence: Sentence, include_roles: bool = True) -> Sentence:
    """Return `sentence` with `Frame`, `Semantics`, `Sense` and `Roles` items.

    Semantic dependencies are included only if enhanced dependencies occupy DEPS. With
    `include_roles=False`, roles and their senses are left to columns of their own.
    """
    columns = {"Frame": sentence.frames}
    if sentence.semantics and has_layer(sentence, "deps"):
        columns["Semantics"] = as_deps(sentence.semantics, len(sentence))
    if include_roles or sentence.roles is None:
        columns["Sense"] = sentence.senses
        columns["Roles"] = as_deps(sentence.roles, len(sentence)) if sentence.roles else None
    if not any(columns.values()):
        return sentence
    misc = [
        _set_items(cell, {name: cells[index] for name, cells in columns.items() if cells})
        for index, cell in enumerate(sentence.misc)
    ]
    return replace(sentence, misc=misc)


def copy_annotation_to_misc(sentence: Sentence) -> Sentence:
    """Return `sentence` with all the word annotation that the standard columns lack in MISC."""
    return copy_graphs_to_misc(move_extra_columns_to_misc(sentence))


def _set_items(misc: str, values: Mapping[str, str]) -> str:
    items = [item for item in misc.split("|") if item.partition("=")[0] not in (BLANK, *values)]
    items += [f"{name}={escape(value)}" for name, value in values.items() if value != BLANK]
    return "|".join(items) or BLANK
