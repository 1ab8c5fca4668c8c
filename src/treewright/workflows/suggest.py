"""Which sentences of a text to annotate next."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import count

import numpy as np

from treewright.algorithms.coverage import by_coverage
from treewright.document import Document, Sentence
from treewright.document.layers import BASIC_LAYERS
from treewright.document.layout import lay_out
from treewright.document.marks import DOUBTFUL, DOUBTFUL_BELOW, OPENS_PARAGRAPH, unmarked_misc
from treewright.document.spacing import add_attribute
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats import as_documents
from treewright.runtime.loading import as_model
from treewright.runtime.model import Model
from treewright.tasks.choice import require_offer
from treewright.workflows.labelling import Texts, model_labelled, read_texts
from treewright.workflows.plans import Treebanks

_DECAY = 0.5
_POWER = 0.5
_OVERHEAD = 3  # words: what a sentence costs besides its own, which keeps fragments out


def suggest(
    texts: Texts,
    model: Model | PathLike = "en",
    *,
    words: int = 1000,
    annotated: Treebanks = (),
    format: str | None = None,
    encoder: PathLike | None = None,
    jobs: int = 1,
    encoding: str = "utf-8",
    text_column: str = "text",
) -> Document:
    """The sentences that would teach the model most, best first and within so many `words`.

    They are parsed, with the doubtful arcs marked. None is among those already `annotated`.
    """
    if words < 1:
        raise InputError(f"the budget is {words} words, where a number above 0 belongs")
    model = as_model(model, encoder)
    require_offer("confidence", model.parsers.values())
    done = [s for each in as_documents(annotated, encoding) for s in each.sentences]
    parts = model.with_any_confidence().stream(
        read_texts(texts, format, encoding, text_column),
        keep=["tags"] * model.needs_tags,
        jobs=jobs,
        layers=[layer for layer in BASIC_LAYERS if layer in model.layers],
        confidence=True,
    )
    pool = {each.letters: each for each in reversed(model_labelled(parts)) if each.forms}
    for sentence in done:
        pool.pop(sentence.letters, None)
    chosen = [*_within(words, [*reversed(pool.values())], done)]
    if not chosen:
        raise InputError(f"the text has no new sentence of at most {words:,} words")
    for sentence in chosen:
        _mark_doubts(sentence, is_calibrated=model.calibration is not None)
    return lay_out(chosen)


def _within(budget: int, pool: list[Sentence], done: list[Sentence]) -> Iterator[Sentence]:
    """A trait is worth showing as far as the model doubts the words that have it, all over the
    text. So the choice is of doubts that are common, and that differ from each other."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    traits = [np.array([numbers[each] for each in _traits(sentence)]) for sentence in pool]
    worth = np.zeros(len(numbers))
    for sentence, own in zip(pool, traits):
        doubts = [1 - (word.arc_confidence or 0) for word in sentence.words]
        np.add.at(worth, own, np.repeat(doubts, len(own) // len(doubts)))
    worth **= _POWER
    shown = [numbers[each] for sentence in done for each in _traits(sentence) if each in numbers]
    worth *= _DECAY ** np.bincount(np.array(shown, int), minlength=len(worth))
    shortest = min(map(len, pool), default=0)
    for index in by_coverage(traits, [len(each) + _OVERHEAD for each in pool], worth, _DECAY):
        if budget < shortest:
            return
        if len(pool[index]) <= budget:
            budget -= len(pool[index])
            yield pool[index]


def _traits(sentence: Sentence) -> Iterator[Hashable]:
    """Equally many for each word."""
    tags = ["", *sentence.upos, ""]
    for id, (form, head, label) in enumerate(
        zip(map(str.lower, sentence.forms), sentence.heads, sentence.deprels), 1
    ):
        yield form
        yield "ending", form[-3:]
        yield tags[id], label, tags[head], head < id
        yield tags[id - 1], tags[id], tags[id + 1]


def _mark_doubts(sentence: Sentence, is_calibrated: bool) -> None:
    doubts = [(word.arc_confidence or 0) < DOUBTFUL_BELOW for word in sentence.words]
    if not is_calibrated:
        sentence.misc, sentence.confidence = unmarked_misc(sentence.misc), None
    sentence.misc = [
        add_attribute(cell, DOUBTFUL) if is_doubtful else cell
        for cell, is_doubtful in zip(sentence.misc, doubts)
    ]
    # They no longer stand in their paragraphs.
    sentence.comments = [c for c in sentence.comments or () if not OPENS_PARAGRAPH.match(c)]
    sentence.opens_paragraph = False
