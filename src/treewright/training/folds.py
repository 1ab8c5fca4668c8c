"""Dividing a treebank into folds."""

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from treewright.document import Document
from treewright.document.layers import gold_layers, kind_of, layers_in
from treewright.document.layout import lay_out
from treewright.errors import InputError
from treewright.tasks.task import Sample
from treewright.training.corpus import can_be_scored

FEWEST_FOLDS = 3  # with `with_dev`, one each for training, development and testing


class Fold(NamedTuple):
    train: list[Document]  # one for each set of layers that the files have
    dev: Document | None
    test: Document
    layers: frozenset[str]  # those that every tested sentence's file has


def check_one_kind(documents: list[Document]) -> None:
    if len({kind_of(layers_in(each.sentences)) for each in documents if each.sentences}) > 1:
        raise InputError("cross-validation scores one kind of file; give the other as --source")


def split_folds(
    documents: list[Document], folds: int = 10, share: float = 1.0, with_dev: bool = False
) -> Iterator[Fold]:
    """Sentence i is tested in fold i mod `folds`, and trained on in the others.

    If `with_dev` is true, it is instead development data in the fold before: 80/10/10 for ten.
    Sentences that cannot be scored are not counted, and are always trained on.
    """
    by_file = [gold_layers(document.sentences) for document in documents]
    layers = frozenset[str]().union(*by_file)
    tested: list[Sample] = []
    others: list[Sample] = []
    for document, supplied in zip(documents, by_file):
        for sample in (Sample(sentence, supplied) for sentence in document.sentences):
            (tested if can_be_scored(sample, layers) else others).append(sample)
    if not FEWEST_FOLDS <= folds <= len(tested):
        kind = "checked, whole trees" if others else "sentences"
        raise InputError(
            f"cannot make {folds} folds of {len(tested)} {kind}: "
            f"it takes at least {FEWEST_FOLDS} folds, and a sentence for each"
        )
    if not 0 < share <= 1:
        raise InputError(f"the share is {share}, where a number above 0 and up to 1 belongs")
    scored = layers.intersection(*(sample.layers for sample in tested))
    held_out_offsets = (0, 1) if with_dev else (0,)
    for fold in range(folds):
        rest = [
            sample
            for index, sample in enumerate(tested)
            if (index - fold) % folds not in held_out_offsets
        ] + others
        count = max(round(len(rest) * share), 1)
        parts = defaultdict(list)
        for sample in (rest[index * len(rest) // count] for index in range(count)):
            parts[sample.layers].append(sample)
        dev = _document(tested[(fold + 1) % folds :: folds]) if with_dev else None
        yield Fold([*map(_document, parts.values())], dev, _document(tested[fold::folds]), scored)


def _document(samples: list[Sample]) -> Document:
    return lay_out(copy(sample.sentence) for sample in samples)
