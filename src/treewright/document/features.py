"""Parses in the shapes that other models take."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treewright.document.document import Document
from treewright.document.sentence import Sentence
from treewright.document.views import Word
from treewright.errors import InputError


class EdgeList(NamedTuple):
    pairs: NDArray[np.int64]  # [head or dependent, edge], counting words from 0
    labels: list[str]


def edge_list(words: Document | Sentence, layer: str = "heads") -> EdgeList:
    """For graph networks. Words are counted through the document, and a root has no edge in."""
    pairs, labels, before = [], [], -1
    for sentence in words.sentences if isinstance(words, Document) else [words]:
        for head, dependent, label in sentence.edges(layer):
            if head:
                pairs.append((before + head, before + dependent))
                labels.append(label)
        before += len(sentence)
    return EdgeList(np.array(pairs, np.int64).reshape(-1, 2).T.copy(), labels)


def describe_path(first: Word, last: Word) -> str | None:
    """Such as `cat <nsubj chased obj> mouse`: each arrow points at a dependent."""
    path = first.path_to(last)
    if path is None:
        return None
    steps = (
        f"<{word.deprel} {next.form}" if word.parent == next else f"{next.deprel}> {next.form}"
        for word, next in itertools.pairwise(path)
    )
    return " ".join([first.form, *steps])


def linearize(sentence: Sentence) -> list[str]:
    """The dependency tree as symbols: `(relation`, the word among its dependents, and `)`."""
    below: dict[int, list[int]] = {}
    for head, dependent, _ in sentence.edges("heads"):
        below.setdefault(head, []).append(dependent)
    symbols: list[str] = []
    pending: list[int | str] = [*reversed(below.get(0, []))]
    while pending:
        if isinstance(next := pending.pop(), str):
            symbols.append(next)
            continue
        form = sentence.forms[next - 1].replace("(", "-LRB-").replace(")", "-RRB-")
        inside = sorted([next, *below.get(next, [])], reverse=True)
        pending += [")", *(form if each == next else each for each in inside)]
        symbols.append(f"({sentence.deprels[next - 1]}")
    if len(symbols) != 3 * len(sentence):
        raise InputError(f"the sentence {sentence.text[:40]!r} has no whole dependency tree")
    return symbols
