"""What UDPipe's parameters ask for, and the answer in its formats."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from treewright.document import Document, RawText, Sentence
from treewright.document.layers import WORD_LAYERS
from treewright.document.layout import set_spacing
from treewright.document.spacing import add_attribute, is_glued
from treewright.errors import InputError
from treewright.formats import dumps
from treewright.formats.catalogue import read_source
from treewright.formats.source import Source
from treewright.runtime.analyser import Input
from treewright.runtime.model import Model
from treewright.server.forms import Parameters
from treewright.server.scheduler import Job

_TOKENIZER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")
_INPUTS = {
    "conllu": ("v2",),
    "generic_tokenizer": _TOKENIZER_OPTIONS,
    "horizontal": (),
    "vertical": (),
}
_OUTPUTS = {
    "conllu": ("v2",),
    "horizontal": ("paragraphs",),
    "vertical": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
}
# Between two sentences: one blank line more than the format needs to separate them.
_MIN_PARAGRAPH_LINE_BREAKS = {"horizontal": 2, "vertical": 3}
_LINE_BREAK = re.compile(r"\r\n?|\n")


def abilities_of(model: Model) -> list[str]:
    layers = {"tokenizer": "words", "tagger": "upos", "parser": "heads"}
    return [ability for ability, layer in layers.items() if layer in model.layers]


def job_for(model: Model, parameters: Parameters) -> Job:
    """A step runs if its parameter is present and not `none`. Otherwise its columns are kept."""
    if "data" not in parameters:
        raise InputError("the parameter 'data' is required")
    given = parameters.get("input") or "conllu"
    if "tokenizer" in parameters:
        given = f"generic_tokenizer={parameters['tokenizer']}"
    source, splitting = _format(given, _INPUTS, "input")
    target, style = _format(parameters.get("output") or "conllu", _OUTPUTS, "output")
    is_raw = source == "generic_tokenizer"
    tags = parameters.get("tagger", "none") != "none"
    parses = parameters.get("parser", "none") != "none"
    for ability, is_asked in ("tokenizer", is_raw), ("tagger", tags), ("parser", parses):
        if is_asked and ability not in abilities_of(model):
            raise InputError(f"this model has no {ability}")
    layers = ["tags", *{"lemmas"}.intersection(model.layers)] * tags + ["heads"] * parses
    keep = [*WORD_LAYERS] * (not tags) + ["heads", "deprels", "deps"] * (not parses)
    request = {"layers": layers or ["tags"], "keep": [] if is_raw else keep}
    data = parameters["data"]
    read = partial(_read, data, source, "presegmented" in splitting, parses)
    edits = [_unanalysed] * (is_raw and not layers)
    edits += [_EDITS[option] for option in _EDITS if option in splitting]
    write = partial(_write, edits, target, style)
    return Job(model if layers or is_raw else None, request, len(data), read, write)


def _format(value: str, known: Mapping[str, tuple[str, ...]], what: str) -> tuple[str, list[str]]:
    """A format may have options, as in `horizontal=paragraphs`."""
    name, _, rest = value.partition("=")
    if name not in known:
        raise InputError(f"the {what} {name!r} is not supported; choose from {', '.join(known)}")
    options = [each.partition("=")[0].strip() for each in rest.split(";") if each.strip()]
    for option in options:
        if option not in known[name]:
            choices = ", ".join(known[name]) or "none"
            raise InputError(f"the option {option!r} is not supported; {name} has {choices}")
    return name, options


def _read(data: str, format: str, is_presegmented: bool, replaces_trees: bool) -> Sequence[Input]:
    if format == "generic_tokenizer":
        return [RawText([data], sentence_per_line=is_presegmented)]
    parts = read_source(Source([data], "data"), format, format, check_trees=not replaces_trees)
    chunks = [part for part in parts if isinstance(part, Document)]
    if format in _MIN_PARAGRAPH_LINE_BREAKS:
        _mark_paragraphs(Document.join(chunks), _MIN_PARAGRAPH_LINE_BREAKS[format])
    return chunks


def _mark_paragraphs(document: Document, min_line_breaks: int) -> None:
    for first in document.sentences[:1]:
        first.opens_paragraph = True
    for previous, sentence in pairwise(document.sentences):
        line_breaks = _LINE_BREAK.findall(document.text, previous.ends[-1], sentence.starts[0])
        sentence.opens_paragraph = len(line_breaks) >= min_line_breaks


def _write(
    edits: Sequence[Callable[[Sentence], Sentence]],
    format: str,
    style: Collection[str],
    document: Document,
) -> str:
    for edit in edits:
        document.sentences = [*map(edit, document.sentences)]
    if format == "conllu":
        return dumps(document)
    if format == "plaintext" and not style and _normalized not in edits:
        return document.text
    written = "lines" if format == "plaintext" else format
    if format != "plaintext" and not style:
        return dumps(document, written)
    sentences = document.sentences
    cuts = [
        0,
        *(n for n, each in enumerate(sentences) if n and each.opens_paragraph),
        len(sentences),
    ]
    return "\n".join(
        dumps(replace(document, sentences=sentences[a:b]), written) for a, b in pairwise(cuts)
    )


def _unanalysed(sentence: Sentence) -> Sentence:
    return sentence.without_analysis()


def _normalized(sentence: Sentence) -> Sentence:
    set_spacing(sentence, [*map(is_glued, sentence.token_misc())])
    return sentence


def _with_ranges(sentence: Sentence) -> Sentence:
    for token in sentence.tokens:
        item = f"TokenRange={token.start}:{token.end}"
        if whole := sentence.multiword.get(token.index):
            sentence.multiword[token.index] = whole._replace(misc=add_attribute(whole.misc, item))
        else:
            sentence.misc[token.index] = add_attribute(sentence.misc[token.index], item)
    return sentence


_EDITS = {"normalized_spaces": _normalized, "ranges": _with_ranges}
