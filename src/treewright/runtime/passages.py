"""Cutting a stream of text into passages that can be analysed independently."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from treewright.document import Document, RawText
from treewright.document.source_map import SourceMap
from treewright.errors import InputError
from treewright.limits import LONGEST_LINE, check_marks
from treewright.spelling.atoms import find_atoms

PASSAGE_SIZE = 1 << 18  # characters
_MARGIN = 1000
_NO_CUT = f"a token, a line or a run of spaces is over the limit of {LONGEST_LINE:,} characters"


class Passage(NamedTuple):
    """Whole sentences, `text[start:end]`, with enough text around them to segment as if uncut."""

    text: str
    start: int
    end: int
    offset: int = 0  # where `start` is in the whole input
    name: str | None = None
    sentence_per_line: bool = False
    columns: Mapping[str, Any] | None = None
    source_map: SourceMap | None = None  # of `text[start:end]`, if it was extracted from markup


def cut_passages(
    raw: RawText, segment: Callable[[list[Passage]], list[Document]]
) -> Iterator[Passage]:
    """The cuts depend on the text alone, and not on how its blocks arrive."""
    text, start, offset = "", 0, 0
    origin = raw.name, raw.sentence_per_line, raw.columns
    probe = PASSAGE_SIZE  # where in `text` to look for the next cut
    for block in raw.blocks:
        for at in range(0, len(block), PASSAGE_SIZE):
            text += block[at : at + PASSAGE_SIZE]
            check_marks(text[-2 * PASSAGE_SIZE :], raw.name)
            if len(text) > LONGEST_LINE + 2 * PASSAGE_SIZE:
                raise InputError(f"{raw.name or 'the text'}: {_NO_CUT}")
            while len(text) >= probe + 4 * _MARGIN:
                found = _find_cut(text[probe : probe + 4 * _MARGIN], raw.sentence_per_line, segment)
                if found is None:
                    probe += 2 * _MARGIN
                    continue
                cut = probe + found
                yield Passage(text[: cut + _MARGIN], start, cut, offset, *origin)
                offset += cut - start
                text, start, probe = text[cut - _MARGIN :], _MARGIN, PASSAGE_SIZE
    yield Passage(text, start, len(text), offset, *origin)


def _find_cut(
    window: str, sentence_per_line: bool, segment: Callable[[list[Passage]], list[Document]]
) -> int | None:
    """Where a sentence starts, or else a token or an atom, a margin from the window's edges."""
    [document] = segment([Passage(window, 0, len(window), sentence_per_line=sentence_per_line)])
    starts = [sentence.starts[0] for sentence in document.sentences[1:]]
    if not sentence_per_line:
        starts += [token.start for each in document.sentences for token in each.tokens][1:]
        starts += find_atoms(window).starts[1:].tolist()
    return next((start for start in starts if _MARGIN <= start < 3 * _MARGIN), None)
