"""What the page asks for: pictures of a text, or its analysis as a file."""

from functools import partial

from treewright.document import Document
from treewright.document.layers import TITLES
from treewright.drawing import html
from treewright.drawing.picture import RENDERERS
from treewright.errors import InputError
from treewright.formats import dumps
from treewright.runtime.model import Model
from treewright.server.forms import Parameters
from treewright.server.scheduler import Job
from treewright.workflows.draw import draw, request_for

_FILES = {"brackets": "brackets", "semantics": "sdp", "roles": "propbank"}  # else CoNLL-U
_MOST_SHOWN = 200  # sentences
_LONGEST_DRAWN = 500_000  # characters, whose picture is some fifty times as large


def views_of(model: Model) -> list[dict[str, str]]:
    return [
        {"layer": layer, "title": title, "format": _FILES.get(layer, "conllu")}
        for layer, title in TITLES.items()
        if layer in model.layers
    ]


def job_for(model: Model, parameters: Parameters) -> Job:
    data, layer = parameters.get("data", ""), parameters.get("layer", "heads")
    output = parameters.get("output", "view")
    if layer not in TITLES or output not in ("view", "data", *RENDERERS):
        raise InputError(f"there is no view of {layer!r} as {output!r}")
    if output in RENDERERS and len(data) > _LONGEST_DRAWN:
        raise InputError(f"a picture is of at most {_LONGEST_DRAWN:,} characters; draw less")
    request = request_for(model, [layer])
    request["layers"] = [*request["layers"], *["basic"] * (layer == "heads")]
    return Job(model, request, len(data), lambda: [data], partial(_write, layer, output))


def _write(layer: str, output: str, document: Document) -> dict[str, str | int]:
    if output == "data":
        result = dumps(document, _FILES.get(layer, "conllu"))
    elif output == "view":
        shown = Document("", document.sentences[:_MOST_SHOWN])
        result = html.fragment(draw(shown, layers=[layer]).figures)
    else:
        result = draw(document, layers=[layer]).render(output)
    sentences = len(document.sentences)
    words = sum(map(len, document.sentences))
    return {
        "result": result,
        "sentences": sentences,
        "shown": min(sentences, _MOST_SHOWN),
        "words": words,
    }
