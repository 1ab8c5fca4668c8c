"""Sentences as lists of dicts, as Stanza's `Document.to_dict()` gives and its `Document` takes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from treewright.document import BLANK, Document, Sentence, Token
from treewright.document.spacing import add_attribute, describe_space
from treewright.errors import InputError
from treewright.formats import conllu
from treewright.formats.source import Source
from treewright.plural import many

_COLUMNS = {
    "text": "forms",
    "lemma": "lemmas",
    "upos": "upos",
    "xpos": "xpos",
    "feats": "feats",
    "head": "heads",
    "deprel": "deprels",
    "deps": "deps",
    "misc": "misc",
}


def to_dicts(document: Document) -> list[list[dict[str, Any]]]:
    """Return a list of dicts for each sentence. Blank cells are left out.

    A multi-word token comes before its words, with the id `(first, last)`. The empty node 4.1
    comes after word 4, with the id `(4, 1)`.
    """
    if not isinstance(document, Document):
        raise TypeError(f"document must be a treewright.Document, got {type(document).__name__}")
    return [[*_convert_sentence(sentence)] for sentence in document.sentences]


def from_dicts(sentences: Iterable[Sequence[Mapping[str, Any]]]) -> Document:
    """The text is rebuilt from the tokens. Faults are reported as in CoNLL-U, a dict a line."""
    if isinstance(sentences, str | Mapping) or not isinstance(sentences, Iterable):
        raise TypeError(
            f"sentences must be a list of lists of dicts, got {type(sentences).__name__}; "
            "for a stanza.Document, pass its to_dict()"
        )
    blocks = ("".join(_format_rows(entries)) + "\n" for entries in sentences)
    document = Document.join(conllu.read(Source(blocks, "<dicts>")))
    for sentence in document.sentences:
        sentence.comments = sentence.comments or None
    return document


def _convert_sentence(sentence: Sentence) -> Iterator[dict[str, Any]]:
    yield from map(_convert_empty_node, sentence.empty_nodes.get(0, ()))
    for token in sentence.tokens:
        for entry in _convert_token(sentence, token):
            yield entry
            if isinstance(entry["id"], int):
                yield from map(_convert_empty_node, sentence.empty_nodes.get(entry["id"], ()))


def _convert_empty_node(row: str) -> dict[str, Any]:
    node_id, *cells = row.split("\t")
    given = {key: cell for key, cell in zip(_COLUMNS, cells) if cell != BLANK or key == "text"}
    return {"id": tuple(map(int, node_id.split("."))), **given}


def _convert_token(sentence: Sentence, token: Token) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = []
    for word in token.words:
        cells = ((key, getattr(sentence, name)[word.index]) for key, name in _COLUMNS.items())
        given = {key: cell for key, cell in cells if cell not in (BLANK, -1) or key == "text"}
        entries.append({"id": word.id, **given})
    if multiword := sentence.multiword.get(token.index):
        entries.insert(0, {"id": (entries[0]["id"], entries[-1]["id"]), "text": multiword.form})
        entries[0] |= {"misc": multiword.misc} if multiword.misc != BLANK else {}
    if sentence.starts:
        entries[0] |= {"start_char": token.start, "end_char": token.end}
    return entries


def _format_rows(entries: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Yield a CoNLL-U line for each of a sentence's dicts."""
    entries = [*many(entries)]
    if not all(isinstance(entry, Mapping) and "text" in entry for entry in entries):
        raise InputError(f"a sentence is a list of dicts that have a 'text', not {entries!r:.80}")
    starts = {entry.get("start_char") for entry in entries} - {None}
    word_count, multiword_ids = 0, range(0)
    for entry in entries:
        ids = _parse_id(entry.get("id", word_count + 1))
        cells = {key: BLANK if entry.get(key) in (None, "") else entry[key] for key in _COLUMNS}
        # As in Stanza: a range comes before its first word, and an empty node after its word.
        is_empty_node = len(ids) == 2 and ids[0] <= word_count
        # Some versions of Stanza give spacing only by offsets, or by a key of its own.
        space = entry.get("spaces_after", "" if entry.get("end_char") in starts else " ")
        is_token = not is_empty_node and ids[0] not in multiword_ids
        if space != " " and is_token and "Space" not in cells["misc"]:
            cells["misc"] = add_attribute(cells["misc"], describe_space(space))
        if len(ids) == 1:
            word_count = ids[0]
        elif not is_empty_node:
            multiword_ids = range(ids[0], ids[1] + 1)
        row_id = ("." if is_empty_node else "-").join(map(str, ids))
        yield "\t".join([row_id, *(" ".join(str(each).split()) for each in cells.values())]) + "\n"


def _parse_id(value: Any) -> list[int]:
    """Return the one or two numbers of `4`, `(4, 5)`, `[4, 1]`, `"4-5"` or `"4.1"`."""
    parts = map(str, value) if isinstance(value, list | tuple) else re.split("[-.]", str(value))
    numbers = [*parts]
    if len(numbers) not in (1, 2) or not all(map(str.isdecimal, numbers)):
        raise InputError(f"an id must be an integer or a pair of integers, got {value!r:.40}")
    return [*map(int, numbers)]
