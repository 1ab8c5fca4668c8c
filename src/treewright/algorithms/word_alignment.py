"""Aligning the words of parallel sentences, from the text itself and from a likeness of each pair.

IBM Model 1 (Brown et al. 1993) in both directions, trained to agree (Liang et al. 2006). Each pair
leaves its own count out, or a rare word would draw all its neighbours' translations.
"""

from collections.abc import Sequence

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints

_ROUNDS = 8
_SHARPNESS = 10.0  # of a likeness, which is about a cosine
# How far a link is expected at the same share of both sentences. The links so far choose, since
# the two word orders may be nothing alike (Dyer et al. 2013).
_DIAGONALS = (0.0, 1.0, 2.5, 5.0)
_COMPANY = 5.0  # how far it is expected next to another link
_UNALIGNED = 0.2
_SMOOTHING = 5.0
_SURE = 0.5  # over a half, so that no word has two links

Links = list[tuple[int, int]]  # the indexes of a source word and a target word


def align(
    sources: Sequence[Ints], targets: Sequence[Ints], likeness: Sequence[Floats]
) -> list[Links]:
    """Words are numbers, equal for equal words. A likeness is [source word, target word]."""
    heights, widths = (np.array([*map(len, side)]) for side in (sources, targets))
    sentence = np.repeat(np.arange(len(heights)), heights * widths)
    width = widths[sentence]
    row, column = np.divmod(np.arange(len(sentence)) - _starts(heights * widths)[sentence], width)
    places = _starts(heights)[sentence] + row, _starts(widths)[sentence] + column
    words = np.concatenate(sources), np.concatenate(targets)
    kinds = words[0][places[0]], words[1][places[1]]
    pair = np.unique(kinds[0] * (kinds[1].max() + 1) + kinds[1], return_inverse=True)[1]
    astray = np.abs((row + 0.5) / heights[sentence] - (column + 0.5) / width)
    prior = np.exp(_SHARPNESS * np.concatenate(likeness, axis=None))
    # For each strength of the pull to the diagonal, the log chance of each cell in its row.
    pulls = [
        -strength * astray - np.log(_totals(np.exp(-strength * astray), places[0]))
        for strength in _DIAGONALS
    ]
    # Each cell, with the one in the next row and one column to either side.
    below = [
        (cells, cells + width[cells] + step)
        for step, edge in ((-1, 0), (1, width - 1))
        for cells in [np.flatnonzero((row + 1 < heights[sentence]) & (column != edge))]
    ]
    agreed = least = np.zeros(len(sentence))
    for _ in range(_ROUNDS):
        company = np.zeros(len(sentence))
        for cells, others in below:
            company[cells] += agreed[others]
            company[others] += agreed[cells]
        pull = int(np.argmax([each @ agreed for each in pulls]))  # at first, none
        expected = prior * np.exp(-_DIAGONALS[pull] * astray) * (1 + _COMPANY * company)
        together = _others(agreed, pair)
        chances = []
        for side in 0, 1:  # each of its words chooses one of the other side's
            share = (np.bincount(words[side]) / len(words[side]))[kinds[side]]
            lift = (together / share + _SMOOTHING) / (_others(agreed, kinds[1 - side]) + _SMOOTHING)
            weights = (1 - _UNALIGNED) * lift * expected / _totals(expected, places[side])
            chances.append(weights / (_totals(weights, places[side]) + _UNALIGNED))
        agreed, least = np.sqrt(chances[0] * chances[1]), np.minimum(*chances)
    links: list[Links] = [[] for _ in sources]
    for index, *link in np.column_stack([sentence, row, column])[least > _SURE].tolist():
        links[index].append((link[0], link[1]))
    return links


def _starts(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes


def _totals(values: Array, groups: Ints) -> Array:
    return np.bincount(groups, values)[groups]


def _others(values: Array, groups: Ints) -> Array:
    return np.asarray((_totals(values, groups) - values).clip(min=0))
