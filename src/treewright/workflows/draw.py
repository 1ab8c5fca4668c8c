"""Pictures of analyses, and of their errors."""

from collections.abc import Collection, Container, Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any

from treewright.document import Document, RawText, Sentence
from treewright.document.layers import TITLES, layers_in
from treewright.drawing.differences import differences
from treewright.drawing.figures import Figure, check_layers, figures_of
from treewright.drawing.picture import Picture
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats import as_document
from treewright.garbage import without_collection
from treewright.plural import many

if TYPE_CHECKING:
    from treewright.runtime.model import Model

Drawn = Document | Sentence | list[Sentence] | PathLike


@without_collection()
def draw(
    analysis: Drawn,
    *,
    gold: Drawn | None = None,
    layers: Collection[str] = (),
    sentences: Container[int] | None = None,
    encoding: str = "utf-8",
) -> Picture:
    """With `gold`, only the sentences in which the two differ, with the differences marked.

    `sentences` has the numbers of those to draw, from 1.
    """
    layers = [*many(layers)]
    check_layers(layers)
    sides = [_sentences(each, encoding) for each in (gold, analysis) if each is not None]
    for side in filter(None, sides):
        if missing := {*layers} - layers_in(side, layers):
            raise InputError(f"there are no {' or '.join(sorted(missing))} to draw")
    groups: Iterable[Iterable[Figure]]
    if gold is None:
        groups = (figures_of(each, layers) for each in sides[0])
    else:
        groups = differences(sides[0], sides[1], layers)
    chosen = (each for n, each in enumerate(groups, 1) if sentences is None or n in sentences)
    return Picture([figure for group in chosen for figure in group])


def analysed(
    parts: Iterable[Document | RawText],
    model: PathLike | None,
    encoder: PathLike | None,
    layers: Collection[str],
    gold: Document | None = None,
) -> Document:
    """What the model makes of the input. With none, only raw text is parsed, by `en`.

    The layers are by default those that the model shares with any `gold`.
    """
    check_layers(layers)
    documents: list[Document] = []
    for is_raw, run in groupby(parts, lambda part: bool(model) or isinstance(part, RawText)):
        if is_raw:
            from treewright.runtime.loading import load  # slow, and most files come annotated

            loaded = load(model or "en", encoder=encoder)
            shared = layers_in(gold.sentences if gold else (), TITLES) & {*loaded.layers}
            documents += loaded.stream(run, **request_for(loaded, layers or shared))
        else:
            documents += (part for part in run if isinstance(part, Document))
    return Document.join(documents)


def request_for(model: Model, layers: Collection[str]) -> dict[str, Any]:
    """The layers with the tags that are drawn beside them, and doubts if the model has any."""
    parser = model.parsers.get("heads")
    has_doubts = bool(model.calibration and parser and "confidence" in parser.offers)
    is_doubted = not layers or not {"heads", "deps"}.isdisjoint(layers)
    return {"layers": [*layers, "tags"] if layers else [], "confidence": has_doubts and is_doubted}


def _sentences(drawn: Drawn, encoding: str) -> list[Sentence]:
    if isinstance(drawn, list):
        return drawn
    return [drawn] if isinstance(drawn, Sentence) else as_document(drawn, encoding).sentences
