"""Partial trees for a language that has none, from the trees of a translation."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np

from treewright import formats
from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.word_alignment import Links, align
from treewright.conversion.projection import project_tree
from treewright.document import NO_HEAD, Document, RawText, Sentence
from treewright.document.layers import has_layer
from treewright.document.layout import lay_out
from treewright.errors import InputError, ModelError
from treewright.extras import require
from treewright.files import PathLike
from treewright.formats import Treebank
from treewright.formats.catalogue import format_of
from treewright.formats.pharaoh import read_links
from treewright.formats.source import open_source
from treewright.pretrained.hub import EncoderSource
from treewright.progress import Reporter
from treewright.runtime.loading import as_model, load
from treewright.runtime.model import Model
from treewright.workflows.labelling import model_labelled

LONGEST_ALIGNED = 250  # words in a sentence
LEAST_ATTACHED = 0.4  # of a sentence's words
_CELLS_AT_ONCE = 5_000_000  # pairs of words, which bounds the memory
_STEM = 5  # letters that tell one word from another, for counting


def project(
    source: Treebank,
    target: Treebank,
    *,
    model: Model | PathLike = "en",
    target_model: Model | PathLike = "mul",
    alignments: PathLike | None = None,
    aligner: PathLike | None = None,
    encoder: PathLike | None = None,
    encoding: str = "utf-8",
    quiet: bool = False,
) -> Document:
    """The target's sentences that get enough arcs, model-labelled.

    Each side has a sentence a line, or is a treebank. `model` parses a source that has no trees,
    and `target_model` splits the target's words. Without `alignments`, the encoder `aligner`
    helps to find them: by default `mul`'s.
    """
    reporter, parser = Reporter(quiet), as_model(model, encoder)
    is_split = alignments is not None
    ours = _sentences(source, parser, None, is_split, encoding)
    spare_encoder = None if parser.context else encoder  # else the directory is the parser's
    theirs = _sentences(target, target_model, spare_encoder, is_split, encoding)
    if len(ours) != len(theirs):
        raise InputError(
            f"{_name(source)} has {len(ours):,} sentences or lines, and {_name(target)} has "
            f"{len(theirs):,}. Each must be beside its translation."
        )
    if alignments is not None:
        sizes = [(len(one), len(other)) for one, other in zip(ours, theirs)]
        links = read_links(open_source(alignments, encoding), sizes)
    else:
        reporter.say(f"Aligning {len(ours):,} pairs of sentences.")
        links = _found_links(ours, theirs, _aligner(aligner or spare_encoder))
    if not any(has_layer(each, "heads") for each in ours):
        if "heads" not in parser.layers:
            raise ModelError("the source has no trees, and the model gives none")
        ours = parser(Document("", ours), keep=["tags"], layers=["basic"]).sentences
    theirs = [each.without_analysis() for each in theirs]
    for pair in zip(ours, theirs, links):
        project_tree(*pair)
    marked = model_labelled([Document("", theirs, Path(_name(target)).name)])
    document = lay_out(each for each in marked if _is_dense(each))
    if not document.sentences:
        raise InputError("no sentence got enough arcs. Are the texts translations, line by line?")
    heads = [head for each in document.sentences for head in each.heads]
    reporter.say(
        f"Projected {len(heads) - heads.count(NO_HEAD):,} arcs onto the {len(heads):,} words of "
        f"{len(document.sentences):,} sentences."
    )
    return document


def _is_dense(sentence: Sentence) -> bool:
    """Where few words are linked, the translation is free, and the links are often wrong."""
    return sentence.heads.count(NO_HEAD) < (1 - LEAST_ATTACHED) * len(sentence)


def _name(side: Treebank) -> str:
    return side.name or "a document" if isinstance(side, Document) else str(side)


def _sentences(
    side: Treebank, model: Model | PathLike, encoder: PathLike | None, is_split: bool, encoding: str
) -> list[Sentence]:
    """A blank line keeps its place as an empty sentence, unless it is at the end."""
    if isinstance(side, Document):
        return side.sentences
    format = format_of(side, "lines")
    if format not in ("text", "lines", "horizontal"):
        return formats.read(side, encoding=encoding).sentences
    lines = [line for _, line in open_source(side, encoding).lines()]
    while lines and lines[-1].isspace():
        lines.pop()
    if is_split or format == "horizontal":
        return [Sentence.from_words(line.split()) for line in lines]
    texts = (RawText([line], sentence_per_line=True) for line in lines)
    segmenter = as_model(model, encoder).only_segmenter()
    found = (each.sentences for each in segmenter.pipe(texts))
    return [each[0] if len(each) == 1 else Sentence.from_words([]) for each in found]


def _aligner(name: PathLike | None) -> EncoderSource:
    require("pretrained", "finding word alignments")
    if name is not None:
        return EncoderSource.find(name)
    context = load("mul").context
    assert context
    return context.source


def _found_links(
    ours: list[Sentence], theirs: list[Sentence], encoder: EncoderSource
) -> list[Links]:
    from treewright.pretrained.likeness import likenesses

    links: list[Links] = [[] for _ in ours]
    sizes = np.array([(len(one), len(other)) for one, other in zip(ours, theirs)]).reshape(-1, 2)
    usable = np.flatnonzero(((sizes > 0) & (sizes <= LONGEST_ALIGNED)).all(1))
    if not len(usable):
        return links
    firsts, seconds = ([side[n].forms for n in usable] for side in (ours, theirs))
    alike = map(_with_spelling, likenesses(encoder, firsts, seconds), firsts, seconds)
    for part in np.array_split(usable, -(-sizes[usable].prod(1).sum() // _CELLS_AT_ONCE)):
        sources, targets = ([*_numbered([side[n] for n in part])] for side in (ours, theirs))
        for index, found in zip(part, align(sources, targets, [*islice(alike, len(part))])):
            links[index] = found
    return links


def _with_spelling(likeness: Floats, first: list[str], second: list[str]) -> Floats:
    """Names, numbers and punctuation match even in a language that the encoder has not read."""
    is_same = np.array(first, object)[:, None] == np.array(second, object)
    return np.where(is_same, np.float32(1), likeness)


def _numbered(sentences: list[Sentence]) -> Iterator[Ints]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    for sentence in sentences:
        yield np.array([numbers[form.lower()[:_STEM]] for form in sentence.forms])
