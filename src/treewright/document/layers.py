"""A layer is one field of Sentence: a kind of annotation that a file may have or lack."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from treewright.document.sentence import BLANK, NO_HEAD, Sentence

TAG_LAYERS = ("upos", "xpos", "feats")
WORD_LAYERS = (*TAG_LAYERS, "lemmas")
BASIC_LAYERS = (*WORD_LAYERS, "heads", "deprels")
LAYERS = (*BASIC_LAYERS, "deps", "brackets", "frames", "semantics", "senses", "roles")

# Those that can be drawn.
TITLES = {
    "heads": "Dependencies",
    "deps": "Enhanced dependencies",
    "brackets": "Phrases",
    "semantics": "Semantic dependencies",
    "roles": "Semantic roles",
}

# What a file is scored by. Bracket and semantic files do not show how their text is spaced.
Kind = Literal["dependencies", "brackets", "semantics"]
KINDS: tuple[Kind, ...] = ("dependencies", "brackets", "semantics")


def has_layer(sentence: Sentence, layer: str) -> bool:
    cells = getattr(sentence, layer)
    if layer in (*BASIC_LAYERS, "deps"):
        return bool(cells.count(NO_HEAD if layer == "heads" else BLANK) < len(cells))
    return cells is not None


def senses_of(sentence: Sentence, layer: str) -> list[str] | None:
    return {"semantics": sentence.frames, "roles": sentence.senses}.get(layer)


def layers_in(sentences: Sequence[Sentence], among: Iterable[str] = LAYERS) -> frozenset[str]:
    return frozenset(layer for layer in among if any(has_layer(s, layer) for s in sentences))


def gold_layers(sentences: Sequence[Sentence]) -> frozenset[str]:
    """A treebank may borrow a format for roles, and so have no predicate at all."""
    layers = layers_in(sentences)
    has_predicates = any(sense != BLANK for each in sentences for sense in each.senses or ())
    return layers if has_predicates else layers - {"senses", "roles"}


def kind_of(layers: Collection[str]) -> Kind:
    found = (kind for kind in KINDS if kind in layers and "heads" not in layers)
    return next(found, "dependencies")
