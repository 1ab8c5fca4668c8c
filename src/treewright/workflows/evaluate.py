"""Scoring a system's file, or a model, against a gold treebank."""

import os
from typing import TYPE_CHECKING, Literal

from treewright.document import Document
from treewright.document.layers import TAG_LAYERS, WORD_LAYERS, gold_layers, kind_of
from treewright.document.layout import lay_out, plain_copy
from treewright.document.marks import MODEL_LABELLED
from treewright.document.sentence import GRAPH_LAYERS
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats import Treebank, as_document
from treewright.scoring import score
from treewright.scoring.comparison import Difference, paired_bootstrap
from treewright.scoring.scores import Evaluation

if TYPE_CHECKING:  # scoring files needs no runtime, which is slow to import
    from treewright.runtime.analyser import Analyser

Given = Literal["text", "words", "tags"]
type System = Treebank | Analyser
GIVEN_LAYERS = {
    "text": (),
    "words": ("sentences", "words"),
    "tags": ("sentences", "words", *TAG_LAYERS, "lemmas"),
}


def evaluate(
    gold: Document | PathLike,
    system: System,
    *,
    given: Given | None = None,
    encoding: str = "utf-8",
) -> Evaluation:
    """The metrics of the gold file's shared task. A model is shown only what `given` names.

    `words` are the gold sentences and words; `tags` adds UPOS, XPOS, features and lemmas. The
    default is `text`, but `words` for brackets, semantic graphs and roles. Model-labelled
    gold sentences and unannotated gold cells are excluded.
    """
    check_given(given)
    gold = as_document(gold, encoding)
    if not gold.sentences:
        raise InputError(f"{gold.name or 'the gold document'} has no sentences")
    if all(sentence.is_model_labelled for sentence in gold.sentences):
        raise InputError(
            f"every sentence of {gold.name or 'the gold document'} is model-labelled, so there is "
            f"nothing to score against. Check a sentence, then delete its line "
            f"`# {MODEL_LABELLED} = yes`."
        )
    if not isinstance(system, Document | str | os.PathLike):
        system = predict(gold, system, given)
    elif given not in (None, "text"):
        raise InputError("--given is for scoring a model; a system's file is scored as it is")
    return score(gold, as_document(system, encoding))


def compare(
    gold: Document | PathLike,
    first: System,
    second: System,
    *,
    given: Given | None = None,
    encoding: str = "utf-8",
) -> dict[str, Difference]:
    """Two systems' scores, and how sure their difference is. `given` applies to models."""
    check_given(given)
    gold = as_document(gold, encoding)
    are_files = [isinstance(each, Document | str | os.PathLike) for each in (first, second)]
    for_files = given if all(are_files) else None  # where it would apply to nothing, it is refused
    scores = [
        evaluate(gold, system, given=for_files if is_file else given, encoding=encoding)
        for system, is_file in zip((first, second), are_files)
    ]
    return paired_bootstrap(scores[0], scores[1])


def check_given(given: str | None) -> None:
    if given is not None and given not in GIVEN_LAYERS:
        raise InputError(f"given is {given!r}; choose from text, words, tags")


def default_given(gold: Document) -> Given:
    layers = gold_layers(gold.sentences)
    return "text" if kind_of(layers) == "dependencies" and "roles" not in layers else "words"


def predict(gold: Document, model: Analyser, given: Given | None) -> Document:
    given, annotated = given or default_given(gold), gold_layers(gold.sentences)
    layers: list[str] = [kind_of(annotated)]
    if layers == ["dependencies"]:
        layers = ["basic", *annotated.intersection(model.layers, GRAPH_LAYERS)]
    if given == "text":
        return model(raw_text(gold), layers=layers)
    kept = [layer for layer in GIVEN_LAYERS[given] if layer in WORD_LAYERS]
    return model(gold, keep=kept, layers=layers)


def raw_text(gold: Document) -> str:
    """The sentences' texts joined by spaces, with a blank line before each paragraph.

    Line breaks that MISC records are left out, so every treebank is scored in the same way.
    """
    return lay_out(map(plain_copy, gold.sentences)).text
