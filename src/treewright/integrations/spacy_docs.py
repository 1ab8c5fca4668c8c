"""Documents as spaCy's `Doc`, with the text unchanged."""

from collections.abc import Callable
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from treewright.algorithms.arrays import Ints
from treewright.document import BLANK, Document, Sentence
from treewright.document.layers import has_layer

_ATTRIBUTES = ["POS", "TAG", "MORPH", "LEMMA", "DEP", "HEAD"]


def to_spacy(document: Document, vocab: Vocab) -> Doc:
    """spaCy's tokens must spell the text. So whitespace other than one space is a token, and
    words that do not spell their token (`al` = `a` + `el`) are one, analysed as the highest."""
    text, sentences = document.text, document.sentences
    if not text:
        return Doc(vocab)
    if not sentences:  # annotated, since `sents` and `noun_chunks` raise on a Doc with no tree
        labels = {"pos": ["SPACE"], "tags": ["_SP"], "lemmas": [text], "deps": ["dep"]}
        return Doc(vocab, [text], [False], heads=[0], **labels)
    starts, ends = (_numbers(sentences, name) - document.offset for name in ("starts", "ends"))
    heads = _heads(sentences)
    kept, token_of = _representatives(starts, heads)
    starts, ends = starts[kept], ends[kept]
    # After each word: perhaps a space, and then perhaps a token for the rest of the gap.
    nexts = np.append(starts[1:], len(text))
    is_spaced = (ends < nexts) & np.array([text[end : end + 1] == " " for end in ends.tolist()])
    has_gap = ends + is_spaced < nexts
    places = np.arange(len(kept)) + np.cumsum(has_gap) - has_gap + (starts[0] > 0)
    size = places[-1] + 1 + has_gap[-1]
    spans, spaces = np.zeros((size, 2), int), np.zeros(size, bool)
    spans[0] = 0, starts[0]
    spans[places[has_gap] + 1] = np.column_stack([ends + is_spaced, nexts])[has_gap]
    spans[places], spaces[places] = np.column_stack([starts, ends]), is_spaced
    words = [text[start:end] for start, end in spans.tolist()]
    doc = Doc(vocab, words, spaces.tolist())
    table = np.zeros((size, len(_ATTRIBUTES)), np.uint64)
    table[:, :2] = IDS["SPACE"], vocab.strings.add("_SP")
    table[:, 3], table[:, 4] = doc.to_array("ORTH"), vocab.strings.add("dep")
    table[places, :-1] = _labels(sentences, vocab)[kept]
    steps = np.full(size, -1)  # whitespace hangs from its neighbour
    steps[0], steps[places] = 1, places[token_of[heads[kept]]] - places
    table[:, -1] = steps.astype(np.uint64)
    if not any(has_layer(each, "heads") for each in sentences):  # spaCy finds sentences by them
        firsts = np.cumsum([*map(len, sentences)])[:-1]
        opens = np.isin(np.arange(size), [0, *places[token_of[firsts]]])
        table[:, -2] = np.where(opens, 1, -1).astype(np.uint64)
        return doc.from_array([*_ATTRIBUTES[:-2], "SENT_START"], table[:, :-1].copy())
    return doc.from_array(_ATTRIBUTES, table)


def _numbers(sentences: list[Sentence], column: str) -> Ints:
    return np.array([*chain.from_iterable(getattr(each, column) for each in sentences)], np.int64)


def _heads(sentences: list[Sentence]) -> Ints:
    """As indexes through the document. A word with no head is its own, as spaCy has it."""
    sizes, heads = [*map(len, sentences)], _numbers(sentences, "heads")
    firsts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.where(heads > 0, firsts + heads - 1, np.arange(len(heads)))


def _representatives(starts: Ints, heads: Ints) -> tuple[Ints, Ints]:
    """The highest word of each span, and for every word the number of its span."""
    token_of = np.cumsum(np.diff(starts, prepend=-1) != 0) - 1
    if token_of[-1] == len(starts) - 1:
        return token_of, token_of
    depths, above = (heads != np.arange(len(heads))).astype(int), heads
    for _ in range(len(heads).bit_length()):  # each round doubles how far up a word has looked
        depths, above = depths + depths[above], above[above]
    order = np.lexsort([depths, token_of])
    return order[np.unique(token_of[order], return_index=True)[1]], token_of


def _labels(sentences: list[Sentence], vocab: Vocab) -> NDArray[np.uint64]:
    """spaCy's numbers, as [word, attribute]."""
    numberings: dict[str, Callable[[str], int]] = {
        "upos": lambda tag: IDS.get(tag, 0),
        "tags": vocab.strings.add,
        "feats": vocab.morphology.add,
        "lemmas": vocab.strings.add,
        "deprels": lambda relation: vocab.strings.add("ROOT" if relation == "root" else relation),
    }
    columns = []
    for name, number in numberings.items():
        cells = [*chain.from_iterable(getattr(each, name) for each in sentences)]
        numbers = {
            cell: number(cell) if cell != BLANK or name == "feats" else 0 for cell in {*cells}
        }
        columns.append([*map(numbers.__getitem__, cells)])
    return np.array(columns, np.uint64).T
