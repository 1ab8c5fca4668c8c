"""Holding a document's own annotation fixed while the rest is predicted."""

from collections.abc import Collection
from copy import copy

from treewright.document import BLANK, Document, Sentence
from treewright.document.layers import BASIC_LAYERS, has_layer
from treewright.errors import InputError
from treewright.tasks.choice import require_offer
from treewright.tasks.task import Request
from treewright.tasks.trees.kept import contradictions
from treewright.tasks.trees.relations import Relations


def check_kept_arcs(document: Document, parser: Relations, request: Request) -> None:
    require_offer("keep", [parser])
    if request.k_best:
        raise InputError("k-best trees cannot keep heads or relations; ask for one or the other")
    faults = [
        f"{sentence.place(word, document.name)}: {cause}"
        for sentence in document.sentences
        if sentence.forms
        for word, cause in contradictions(sentence, parser)
    ]
    if faults:
        raise InputError("\n".join(faults))


def restore_structures(analysed: Sentence, original: Sentence, keep: Collection[str]) -> None:
    """Kept graphs and phrase trees inform nothing, and replace any that were predicted."""
    if "brackets" in keep or "roles" in keep or "semantics" in keep:
        analysed.as_written = original.as_written  # written only while the layers equal its own
    if "deps" in keep:
        analysed.empty_nodes = copy(original.empty_nodes)
    for layer in keep:
        if layer in BASIC_LAYERS or not has_layer(original, layer):
            continue
        cells = copy(getattr(original, layer))
        if layer == "deps":
            cells = [new if old == BLANK else old for old, new in zip(cells, analysed.deps)]
        setattr(analysed, layer, cells)
