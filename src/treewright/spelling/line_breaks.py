"""Telling the line breaks that a writer typed from those of hard wrapping."""

import re
import unicodedata

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view

from treewright.algorithms.arrays import Array, Flags, Ints
from treewright.spelling.atoms import LINE_GAP, NO_GAP, PARAGRAPH_GAP, Atoms

_NEIGHBOUR_COUNT = 4  # lines to each side, within the paragraph, that show the wrapping width
_MIN_FILL = 0.92  # of that width. Proportional fonts and balanced wrapping leave some slack.
_MAX_WRAPPING_WIDTH = 250  # characters
_INDENTATION = re.compile(r"[ \t]+\Z")
_WIDE_CHARACTER = regex.compile(r"[\p{East_Asian_Width=Wide}\p{East_Asian_Width=Fullwidth}]")
_LIST_MARKER = re.compile(
    r"\s*(?:[-*+•‣◦▪–—·]|#+|\(?(?:\d{1,3}(?:\.\d{1,3})*|[^\W\d_]|[ivx]{2,4})[.)])\s+\S"
)


def find_deliberate_breaks(text: str, atoms: Atoms, is_unspaced: Flags) -> Flags:
    """Return, for each atom, whether a line break follows it that wrapping does not explain.

    That is so if the next word would have fitted on the line, if the next line is an item of a
    list, or if most breaks around it are deliberate. `is_unspaced` marks the atoms that a line may
    wrap after although no space follows.
    """
    starts, ends, gaps = atoms
    is_deliberate = np.zeros(len(gaps), bool)
    if not (gaps == LINE_GAP).any():
        return is_deliberate
    last_atoms = np.flatnonzero(gaps >= LINE_GAP)
    first_atoms = np.append(0, last_atoms[:-1] + 1)
    word_ends = np.flatnonzero((gaps != NO_GAP) | is_unspaced)
    first_word_ends = word_ends[word_ends.searchsorted(first_atoms)]
    lines = _slice_lines(text, starts[first_atoms], ends[last_atoms])
    lengths = np.array([len(line) for line in lines])
    columns = lengths + [
        0 if line.isascii() else len(_WIDE_CHARACTER.findall(line)) for line in lines
    ]
    next_word_lengths = np.roll(ends[first_word_ends] - starts[first_atoms], -1)
    ends_paragraph = gaps[last_atoms] == PARAGRAPH_GAP
    neighbourhood = _Neighbourhood(ends_paragraph)

    next_word_fits = np.ones(len(lines), bool)
    for sizes in lengths, columns:  # some tools wrap by characters, and some by columns
        # A line of one word may be longer than the width that the text was wrapped to.
        widths = neighbourhood.gather(sizes * (first_word_ends < last_atoms)).max(axis=1)
        next_word_fits &= sizes + 1 + next_word_lengths <= _MIN_FILL * widths
    is_evident = ~ends_paragraph & (next_word_fits | (lengths > _MAX_WRAPPING_WIDTH))
    evident_counts = neighbourhood.count(is_evident)
    is_typical = (evident_counts >= 2) & (
        3 * evident_counts >= 2 * neighbourhood.count(~ends_paragraph)
    )
    is_item = _find_list_items(lines, evident_counts > 0, neighbourhood)
    is_deliberate[last_atoms] = ~ends_paragraph & (is_evident | is_typical | np.roll(is_item, -1))
    return is_deliberate


class _Neighbourhood:
    """For each line, the lines near it in its paragraph, itself included."""

    def __init__(self, ends_paragraph: Flags) -> None:
        paragraphs = 1 + ends_paragraph.cumsum() - ends_paragraph
        self._is_same_paragraph = self._slide(paragraphs) == paragraphs[:, None]
        self.sizes = self._is_same_paragraph.sum(axis=1)

    def gather(self, values: Array) -> Array:
        """[line] to [line, neighbour], with 0 outside the paragraph."""
        return np.asarray(self._slide(values) * self._is_same_paragraph)

    def count(self, flags: Flags) -> Ints:
        return np.asarray(self.gather(flags).sum(axis=1))

    @staticmethod
    def _slide(values: Array) -> Array:
        return sliding_window_view(np.pad(values, _NEIGHBOUR_COUNT), 2 * _NEIGHBOUR_COUNT + 1)


def _slice_lines(text: str, starts: Ints, ends: Ints) -> list[str]:
    """Each line is composed, and has its indentation."""
    lines, previous_end = [], 0
    for start, end in zip(starts.tolist(), ends.tolist()):
        indentation = _INDENTATION.search(
            text, max(previous_end, start - _MAX_WRAPPING_WIDTH), start
        )
        line_start = indentation.start() if indentation else start
        lines.append(unicodedata.normalize("NFC", text[line_start:end]))
        previous_end = end
    return lines


def _find_list_items(lines: list[str], has_layout: Flags, neighbourhood: _Neighbourhood) -> Flags:
    """A wrapped line may start with a dash or an initial too, so one marker is not a list."""
    has_marker = np.array([_LIST_MARKER.match(line) is not None for line in lines])
    marker_counts = neighbourhood.count(has_marker)
    is_list = (marker_counts >= 2) & (has_layout | (2 * marker_counts >= neighbourhood.sizes))
    return np.asarray(has_marker & is_list)
