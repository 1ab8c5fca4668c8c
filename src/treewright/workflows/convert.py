"""From one format to another, with no model."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace

from treewright.conversion.heads import HeadRules, add_brackets, add_dependencies, read_head_rules
from treewright.document import NO_HEAD, Document, RawText, Sentence
from treewright.document.layers import has_layer
from treewright.document.marks import CONSTITUENCY
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.brackets import read_trees
from treewright.formats.catalogue import find_format
from treewright.formats.source import Source


def convert(document: Document, to: str, *, head_rules: PathLike | None = None) -> Document:
    """A copy with the structure that the format `to` is for, made from another if need be."""
    [converted] = convert_all([document], to, read_head_rules(head_rules))
    return converted


def convert_all(
    parts: Iterable[Document | RawText], to: str, rules: HeadRules
) -> Iterator[Document]:
    layers = find_format(to).layers
    for part in parts:
        if isinstance(part, RawText):
            raise InputError(
                f"{part.name or 'the input'} is raw text, which has no words until `parse` finds "
                "them. If it is not, name its format with --from."
            )
        sentences = [*map(copy, part.sentences)]
        for sentence in sentences:
            _supply(sentence, layers, rules)
        yield replace(part, sentences=sentences)


def _read_constituency_comment(sentence: Sentence) -> None:
    """Set `brackets` from a `# constituency` comment whose leaves are the sentence's words."""
    for comment in sentence.comments or ():
        if comment.startswith(CONSTITUENCY):
            source = Source([], f"the constituency comment of {sentence.text[:40]!r}")
            for tree in read_trees(comment.removeprefix(CONSTITUENCY), source, 1):
                if tree.forms == sentence.forms:
                    sentence.brackets = tree.brackets


def _supply(sentence: Sentence, layers: tuple[str, ...], rules: HeadRules) -> None:
    has_heads = NO_HEAD not in sentence.heads
    if {"heads", "semantics"} & {*layers} and sentence.brackets is not None and not has_heads:
        add_dependencies(sentence, rules)
    if "brackets" in layers and sentence.brackets is None:
        _read_constituency_comment(sentence)
    if "brackets" in layers and sentence.brackets is None and has_heads:
        add_brackets(sentence)
    if "semantics" in layers and sentence.semantics is None:
        has_graph = sentence.roles is not None or has_layer(sentence, "deps")
        sentence.semantics = sentence.edges(None if has_graph else "heads")
        sentence.frames = sentence.senses
