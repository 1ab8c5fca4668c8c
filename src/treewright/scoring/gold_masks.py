"""Which cells of a gold CoNLL-U document count in a score: the checked, annotated ones."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treewright.document import BLANK, NO_HEAD, Document
from treewright.document.layers import layers_in

BoolArray = NDArray[np.bool_]

_OPTIONAL_LAYERS = ("xpos", "feats", "lemmas", "deps")  # a valid treebank may lack them


class GoldMasks(NamedTuple):
    """For each gold word, whether its cell in that column is scored."""

    checked: BoolArray  # its sentence is not model-labelled, which every other mask implies
    upos: BoolArray
    xpos: BoolArray
    feats: BoolArray
    lemmas: BoolArray
    heads: BoolArray
    deprels: BoolArray
    deps: BoolArray
    complete: BoolArray  # every word of its sentence has a UPOS, a head and a relation


def compute_gold_masks(gold: Document, system: Document) -> GoldMasks:
    """Return the masks. `system` matters only for an optional column that `gold` lacks.

    If the checked sentences are all complete, `_` in XPOS, FEATS or LEMMA is a value, as it is to
    the official scorer. So it is in a column that both documents lack.
    """
    lengths = np.array([len(sentence) for sentence in gold.sentences], np.intp)
    sentence_indices = np.repeat(np.arange(len(lengths)), lengths)
    is_sentence_checked = [not sentence.is_model_labelled for sentence in gold.sentences]
    checked: BoolArray = np.repeat(np.array(is_sentence_checked, bool), lengths)

    def find_filled_cells(layer: str) -> BoolArray:
        blank = NO_HEAD if layer == "heads" else BLANK
        cells = chain.from_iterable(getattr(sentence, layer) for sentence in gold.sentences)
        is_filled: BoolArray = np.fromiter(cells, object, len(checked)) != blank
        return is_filled & checked

    filled = {
        layer: find_filled_cells(layer) for layer in ("upos", "heads", "deprels", *_OPTIONAL_LAYERS)
    }
    has_required_cells = filled["upos"] & filled["heads"] & filled["deprels"]
    complete = ~np.isin(sentence_indices, sentence_indices[~has_required_cells])
    masks = dict(filled)
    if np.array_equal(complete, checked):
        masks.update(xpos=checked, feats=checked, lemmas=checked)
    else:  # most words have no features, so `_` is a value wherever a word has any tag
        masks["feats"] = filled["upos"] | filled["xpos"] | filled["feats"]
    system_layers = layers_in(system.sentences, _OPTIONAL_LAYERS)
    for layer in _OPTIONAL_LAYERS:
        if not filled[layer].any():
            masks[layer] = filled[layer] if layer in system_layers else checked
    return GoldMasks(checked=checked, complete=complete, **masks)
