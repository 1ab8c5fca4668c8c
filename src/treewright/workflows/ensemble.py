"""Combining several parsers: their outputs, or the models themselves."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from treewright.algorithms.arrays import Array
from treewright.algorithms.voting import tie_broken
from treewright.document import NO_HEAD, Document
from treewright.document.brackets import bracket_fault
from treewright.document.layers import BASIC_LAYERS, WORD_LAYERS
from treewright.document.trees import tree_faults
from treewright.errors import InputError, ModelError
from treewright.files import PathLike
from treewright.formats import Treebank, as_document
from treewright.runtime.analyser import Analyser, Input, Then
from treewright.runtime.layers import kept_layers, wanted_layers
from treewright.runtime.loading import as_model
from treewright.runtime.model import Model
from treewright.tasks.task import Request
from treewright.tasks.votes import voted

_GIVEN = ("sentences", "words", *BASIC_LAYERS, "brackets")  # graphs are not voted on


def ensemble(
    outputs: Sequence[Treebank], weights: Sequence[float] | None = None, *, encoding: str = "utf-8"
) -> Document:
    """Vote on the trees of files or documents that have the same words.

    The tags and lemmas are the first's, which also wins ties.
    """
    votes = _votes(weights, len(outputs))
    documents = [as_document(output, encoding) for output in outputs]
    names = [
        f"{output.name or f'document {number}' if isinstance(output, Document) else output}"
        for number, output in enumerate(outputs, 1)
    ]
    for document, name in zip(documents, names):
        _check(document, name, documents[0], names[0])
    return _combined(documents, votes)


class Ensemble(Analyser):
    """Models that parse as one. The first finds the words and tags, and all vote on the trees."""

    def __init__(
        self, models: Sequence[Model | PathLike], weights: Sequence[float] | None = None
    ) -> None:
        self._votes, self._models = _votes(weights, len(models)), [*map(as_model, models)]
        for number, model in enumerate(self._models, 1):
            if not model.parsers:
                raise ModelError(f"model {number} of the ensemble has no parser")

    @property
    def layers(self) -> list[str]:
        return [layer for layer in self._models[0].layers if layer in _GIVEN]

    def analyse[Result](
        self,
        texts: Iterable[Input],
        keep: Collection[str],
        request: Request,
        jobs: int,
        then: Then[Result],
    ) -> Iterator[tuple[int, Result]]:
        if request.k_best is not None or request.derivations or request.confidence:
            raise ModelError("an ensemble gives no k-best trees, derivations or confidence")
        if {*kept_layers(keep)} - {*WORD_LAYERS}:
            raise ModelError("an ensemble can keep only tags and lemmas")
        first = self._models[0]
        request = request._replace(layers=wanted_layers(request.layers, self.layers))
        trees = [*first.parsers.keys() & {*(request.layers or ())}]
        outvote = partial(self._outvote, keep=keep, trees=trees, then=then)
        return first.analyse(texts, keep, request, jobs, outvote)

    def _outvote[Result](
        self, first: Document, keep: Collection[str], trees: list[str], then: Then[Result]
    ) -> Result:
        return then(self.combined(self.opinions(first, keep, trees)))

    def opinions(
        self, first: Document, keep: Collection[str], layers: Collection[str]
    ) -> list[Document]:
        """The first model's analysis, and the others'. A delexicalized one reads its tags."""
        opinions = [first]
        for number, model in enumerate(self._models[1:], 2):
            if lacking := {"heads", "brackets"}.intersection(layers) - model.parsers.keys():
                raise ModelError(f"model {number} of the ensemble gives no {min(lacking)}")
            own = [layer for layer in layers if layer in model.layers]
            opinions.append(model(first, keep=["tags"] if model.needs_tags else keep, layers=own))
        return opinions

    def combined(self, opinions: list[Document]) -> Document:
        return _combined(opinions, self._votes)


def _votes(weights: Sequence[float] | None, count: int) -> Array:
    if count < 2:
        raise InputError("an ensemble takes at least two systems, and does best with three or more")
    weights = [1.0] * count if weights is None else weights
    if len(weights) != count or not all(0 < weight < math.inf for weight in weights):
        raise InputError(f"the {count} systems need {count} weights, each a number above 0")
    return tie_broken(np.array(weights, float))


def _check(document: Document, name: str, first: Document, first_name: str) -> None:
    for number, (ours, theirs) in enumerate(zip(document.sentences, first.sentences), 1):
        place = f"{name}, sentence {number} ({ours.text[:40]!r})"
        if ours.forms != theirs.forms:
            raise InputError(
                f"{place}: its words are not those in {first_name}. Have each system parse the "
                "same CoNLL-U, such as the first one's output."
            )
        has_brackets = ours.brackets is not None and not bracket_fault(ours.brackets, len(ours))
        if theirs.brackets is not None and not has_brackets:
            raise InputError(f"{place}: it has no phrase tree")
        needs_heads = theirs.brackets is None or NO_HEAD not in theirs.heads
        if needs_heads and (NO_HEAD in ours.heads or any(tree_faults(ours.heads))):
            raise InputError(f"{place}: it has no whole tree of dependencies")
    if len(document.sentences) != len(first.sentences):
        raise InputError(
            f"{name} has {len(document.sentences):,} sentences, and {first_name} has "
            f"{len(first.sentences):,}"
        )


def _combined(documents: list[Document], votes: Array) -> Document:
    versions = zip(*(document.sentences for document in documents))
    return replace(documents[0], sentences=[voted(each, votes) for each in versions])
