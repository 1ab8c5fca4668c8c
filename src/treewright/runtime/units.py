"""From the segmenter's decisions to sentences, with the spacing that makes the text recoverable."""

import unicodedata
from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex

from treewright.algorithms.arrays import Flags, Ints
from treewright.document import Document, Multiword, Sentence
from treewright.document.spacing import GLUED, add_attribute, describe_space, escape
from treewright.spelling.atoms import NO_GAP, find_atoms, find_unspaced, unwrap_gaps
from treewright.spelling.characters import code_points
from treewright.tasks.boundaries import Boundaries
from treewright.tasks.rewrites import Division

_USUAL_CELLS = np.array([describe_space(""), describe_space(" ")], object)
_GRAPHEME = regex.compile(r"\X")


class Units(NamedTuple):
    """A column for each fact about the units of a text. A unit is a token, unless it is divided."""

    starts: Ints
    ends: Ints
    has_spaces: Flags
    is_divided: Flags
    ends_sentence: Flags
    opens_paragraph: Flags
    documents: Ints


class _Tokens(NamedTuple):
    forms: list[str]
    misc: list[str]
    starts: list[int]
    ends: list[int]


def build_sentences(
    text: str, units: Units, documents: list[Document], origins: Ints, task: Boundaries
) -> None:
    """Add the sentences to their documents, whose own texts start at `origins` in `text`."""
    if not len(units.starts):
        return
    limits = origins + np.array([len(document.text) for document in documents])
    forms, misc = _forms_and_misc(text, units, origins, limits, task.unspaced_scripts)
    shifts = ([document.offset for document in documents] - origins)[units.documents]
    starts, ends = (units.starts + shifts).tolist(), (units.ends + shifts).tolist()
    stops = _where(units.ends_sentence) + 1
    firsts = np.concatenate([[0], stops[:-1]])
    divided = defaultdict(list)
    for unit in _where(units.is_divided).tolist():
        if division := task.mwt_rules.divide(forms[unit]):
            written = text[units.starts[unit] : units.ends[unit]]
            number = int(stops.searchsorted(unit, "right"))
            divided[number].append((unit - int(firsts[number]), written, division))
    owners, opens = units.documents[firsts].tolist(), units.opens_paragraph[firsts].tolist()
    for number, (first, stop) in enumerate(zip(firsts.tolist(), stops.tolist())):
        tokens = _Tokens(forms[first:stop], misc[first:stop], starts[first:stop], ends[first:stop])
        sentence = _sentence(tokens, divided.get(number, []))
        sentence.opens_paragraph = opens[number]
        documents[owners[number]].sentences.append(sentence)


def _forms_and_misc(
    text: str, units: Units, origins: Ints, limits: Ints, unspaced_scripts: list[str]
) -> tuple[list[str], list[str]]:
    following = limits[units.documents]
    following[:-1] = np.minimum(following[:-1], units.starts[1:])
    starts, ends = units.starts.tolist(), units.ends.tolist()
    forms = [text[start:end] for start, end in zip(starts, ends)]
    misc = _spacing(text, units.ends, following)
    for unit in [0, *(_where(units.documents[1:] != units.documents[:-1]) + 1).tolist()]:
        if space := text[origins[units.documents[unit]] : starts[unit]]:
            misc[unit] = add_attribute(misc[unit], f"SpacesBefore={escape(space)}")
    for unit in _where(units.has_spaces).tolist():
        written, forms[unit] = forms[unit], _with_plain_spaces(forms[unit], unspaced_scripts)
        if written != forms[unit]:
            misc[unit] = add_attribute(misc[unit], f"SpacesInToken={escape(written)}")
    if not unicodedata.is_normalized("NFC", text):
        forms = [unicodedata.normalize("NFC", form) for form in forms]
    return forms, misc


def _spacing(text: str, starts: Ints, ends: Ints) -> list[str]:
    """The MISC cell for each stretch of space. Nearly all are one plain space, or empty."""
    firsts = code_points(text).take(starts, mode="clip")
    is_plain = (ends == starts + 1) & (firsts == ord(" "))
    cells: list[str] = _USUAL_CELLS.take(is_plain).tolist()
    for index in _where(~is_plain & (ends > starts)).tolist():
        cells[index] = describe_space(text[starts[index] : ends[index]])
    return cells


def _where(flags: Flags) -> Ints:
    return flags.nonzero()[0]  # np.flatnonzero takes five times as long on one sentence


def _with_plain_spaces(written: str, unspaced_scripts: list[str]) -> str:
    if written.isprintable() and "  " not in written:
        return written
    atoms = find_atoms(written, unspaced_scripts)
    gaps = unwrap_gaps(atoms.gaps, find_unspaced(written, atoms, unspaced_scripts))
    spaced = zip(atoms.forms(written), gaps.tolist())
    return "".join(form if gap == NO_GAP else form + " " for form, gap in spaced)[:-1]


def _sentence(tokens: _Tokens, divisions: list[tuple[int, str, Division]]) -> Sentence:
    forms, misc, starts, ends = tokens
    multiword, decomposed = {}, {}
    more_words = more_tokens = 0
    for unit, written, (words, is_multiword) in divisions:
        word, token = unit + more_words, unit + more_tokens
        cuts = _cuts(written, words)
        if cuts is None and "".join(words) == forms[word]:
            continue  # it would split a grapheme
        if is_multiword or cuts is None:
            multiword[word] = Multiword(len(words), forms[word], misc[word])
            if cuts and len(written) != len(forms[word]):
                decomposed[word] = [starts[token] + cut for cut in cuts]
            misc[word : word + 1] = ["_"] * len(words)
        else:
            misc[word : word + 1] = _spacing_of_pieces(misc[word], len(words))
            edges = [starts[token] + cut for cut in cuts]
            starts[token : token + 1], ends[token : token + 1] = edges[:-1], edges[1:]
            more_tokens += len(words) - 1
        forms[word : word + 1] = words
        more_words += len(words) - 1
    sentence = Sentence.from_words(forms, misc)
    sentence.multiword = multiword
    sentence.place_tokens(starts, ends)
    for word, edges in decomposed.items():
        parts = slice(word, word + len(edges) - 1)
        sentence.starts[parts], sentence.ends[parts] = edges[:-1], edges[1:]
    return sentence


def _cuts(written: str, words: list[str]) -> list[int] | None:
    """The words' edges in the unit as written, if they spell it and end where graphemes do."""
    graphemes = list(written) if written.isascii() else _GRAPHEME.findall(written)
    composed = [unicodedata.normalize("NFC", grapheme) for grapheme in graphemes]
    if "".join(composed) != "".join(words):
        return None
    places = dict(zip(accumulate(map(len, composed)), accumulate(map(len, graphemes))))
    edges = list(accumulate(map(len, words)))
    return [0, *(places[edge] for edge in edges)] if places.keys() >= set(edges) else None


def _spacing_of_pieces(misc: str, count: int) -> list[str]:
    after, marker, before = misc.partition("SpacesBefore=")
    first = f"{GLUED}|{marker}{before}" if marker else GLUED
    return [first, *[GLUED] * (count - 2), after.rstrip("|") or "_"]
