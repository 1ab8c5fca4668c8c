"""From the files and names that a user gives, to a plan for training."""

import logging
from collections.abc import Iterable

from treewright.errors import InputError
from treewright.extras import require
from treewright.files import PathLike
from treewright.formats import Treebank
from treewright.pretrained.hub import EncoderSource
from treewright.runtime.loading import as_model, locate
from treewright.runtime.model import Model
from treewright.training.corpus import Corpus
from treewright.training.splits import find_splits, training_files

Treebanks = Treebank | Iterable[Treebank]

MOST_BLOCKS = 24


def check_sizes(
    vocabulary: int | None, blocks: int | None, epochs: int | None, batch_size: int | None = None
) -> None:
    for name, size in {
        "vocabulary": vocabulary,
        "epochs": epochs,
        "batch_size": batch_size,
    }.items():
        if size is not None and size < 1:
            raise InputError(f"{name} is {size}, where a number above 0 belongs")
    if blocks is not None and not 1 <= blocks <= MOST_BLOCKS:
        raise InputError(f"there are {blocks} blocks, where 1 to {MOST_BLOCKS} belong")


def read_corpora(
    treebanks: list[Treebank], dev: Treebank | None, sources: list[Treebank], encoding: str
) -> tuple[Corpus, Corpus, list[Corpus]]:
    """The target, development and source corpora, or one error with the faults of all."""
    if not treebanks and not sources:
        raise InputError("no treebank to train on")
    splits = find_splits(treebanks, dev)
    groups = *splits, *(training_files(source, splits.dev) for source in sources)
    target, held_out, *others = Corpus.read(*groups, encoding=encoding)
    if held_out.kinds - target.kinds.union(*(source.kinds for source in others)):
        raise InputError(
            "the development data must be of the kind that is learned: CoNLL-U, brackets "
            "or semantic graphs"
        )
    if held_out.samples and not (held_out := held_out.checked).samples:
        raise InputError("the development data is all model-labelled, and so cannot score a model")
    held_out = _exclude_training_sentences(held_out, [target.checked, *others])
    target.drop_labelled_twins(target.checked.samples + held_out.samples)
    spared = target.hold_out(target.kinds - held_out.kinds)
    return target, Corpus(held_out.samples + spared.samples, held_out.files + spared.files), others


def _exclude_training_sentences(dev: Corpus, training_corpora: list[Corpus]) -> Corpus:
    """Return `dev` without the sentences whose text, ignoring spaces, is also trained on."""
    if not dev.samples:
        return dev
    training_texts = {
        sample.sentence.letters for corpus in training_corpora for sample in corpus.samples
    }
    unseen = [sample for sample in dev.samples if sample.sentence.letters not in training_texts]
    if overlap_count := len(dev.samples) - len(unseen):
        outcome = "They are not scored." if unseen else "Training as if none had been given."
        logging.getLogger("treewright").warning(
            f"{overlap_count:,} of the {len(dev.samples):,} development sentences are also in the "
            f"training data. {outcome}"
        )
    return Corpus(unseen, dev.files) if unseen else Corpus()


def starting_point(
    base: Model | PathLike | None, encoder: PathLike | None
) -> tuple[Model | None, EncoderSource | None]:
    """An encoder's files are fetched now, so that their absence does not end a long run."""
    if base is None or not (isinstance(base, Model) or _names_model(base)):
        if encoder:
            raise InputError("--encoder is for a base model; give the folder itself as --base")
        if base is None:
            return None, None
        source = EncoderSource.find(base)
        source.fetch()
        return None, source
    base = as_model(base, encoder)
    if base.context:
        require("pretrained", f"a model built on {base.context.source.name}")
        base.context.source.fetch()
    return base, None


def load_segmenter(name: Model | PathLike | None) -> Model | None:
    """Return the model that `train`'s `segmenter` names, if any."""
    if name is None:
        return None
    model = as_model(name)
    if not model.segmenter or model.segmenter.network.pretrained_encoder:
        raise InputError(f"segmenter must be a compact model that takes raw text, got {name}")
    return model


def _names_model(name: PathLike) -> bool:
    return locate(name).is_file() or str(name).endswith(".model")
