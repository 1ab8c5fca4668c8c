"""Which features get a vector, and word vectors from a file to start from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.tables import KeyIndex, shorten_keys
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.source import open_source
from treewright.runtime.network import Network
from treewright.spelling.features import SHAPE, WORD, Affixes, spelling_keys

MOST_VECTORS = MOST_FEATURES = 50_000


class WordVectors(NamedTuple):
    keys: Ints
    vectors: Floats
    name: str = ""

    @classmethod
    def of(cls, words: list[str], rows: Floats, name: str) -> Self:
        """Words that differ only in case share a key; the first is the commonest."""
        keys = spelling_keys(words, Affixes(0, 0, 0))[:, WORD]
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        vectors = rows[firsts] - rows[firsts].mean(axis=0)
        return cls(keys[firsts], vectors / (vectors.std() or 1), name)


def read_vectors(path: PathLike, encoding: str = "utf-8") -> WordVectors:
    """The first words of a file in word2vec's text format, as fastText and GloVe also write it."""
    source = open_source(path, encoding)
    words: list[str] = []
    rows: list[Floats] = []
    for number, line in source.lines():
        word, *cells = line.rstrip().replace("\t", " ").split(" ")
        if not cells or (number == 1 and len(cells) == 1):  # blank, or the header
            continue
        try:
            rows.append(np.array(cells, np.float32))
            if len(cells) != len(rows[0]) or not np.isfinite(rows[-1]).all():
                raise ValueError
        except ValueError:
            raise InputError(
                f"{source.place(number)}: a word and its numbers are due, as many as on each line"
            ) from None
        words.append(word)
        if len(words) == MOST_VECTORS:
            break
    if not words:
        raise InputError(f"{path} has no word vectors")
    return WordVectors.of(words, np.stack(rows), Path(path).name)


@dataclass(frozen=True)
class Vocabulary:
    """First the features that are learned, then any that only a fixed table has."""

    index: KeyIndex
    counts: Ints  # of each learned feature
    given: Floats | None = None  # word vectors, by row of the index
    inherited: Floats | None = None  # a base model's embeddings, likewise

    @classmethod
    def of(
        cls,
        keys: Ints,
        affixes: Affixes,
        max_size: int,
        words: WordVectors | None = None,
        base: Network | None = None,
        preferred: Ints | None = None,
        weights: Ints | None = None,
    ) -> Self:
        """Select among `keys`, [word, feature], whose rows occur once each or `weights` times.

        A feature seen once is left out, which shows the network what unknown words are like.
        If there are too many, those that recur among the `preferred` keys stay first.
        """
        keys = shorten_keys(keys)
        weights = np.ones(len(keys), np.int64) if weights is None else weights
        distinct, inverse = np.unique(keys, return_inverse=True)
        counts = np.bincount(inverse.ravel(), np.repeat(weights, keys.shape[1])).astype(np.int64)
        counts[distinct == 0] = 0
        kept = np.argsort(-counts, kind="stable")[: max((counts > 1).sum(), 1)]
        if len(kept) > max_size:
            utilities = _compute_utilities(inverse.reshape(keys.shape), counts, affixes)
            if preferred is not None:
                preferred_keys, uses = np.unique(shorten_keys(preferred), return_counts=True)
                utilities += counts.max() * np.isin(distinct, preferred_keys[uses > 1])
            kept = kept[np.sort(np.argsort(-utilities[kept], kind="stable")[:max_size])]
        inherited = None
        if base:
            inherited = WordVectors(base.vocabulary.keys, base.embeddings.dequantize()[1:])
        # Rows stay in order of frequency, since the later ones are stored in fewer bits.
        fixed_keys = [shorten_keys(table.keys) for table in (inherited, words) if table]
        all_keys = np.concatenate([distinct[kept], *fixed_keys])
        index = KeyIndex(all_keys[np.sort(np.unique(all_keys, return_index=True)[1])])

        def by_row(table: WordVectors) -> Floats:
            rows = np.zeros((len(index) + 1, table.vectors.shape[1]), np.float32)
            rows[index.find(table.keys)[::-1]] = table.vectors[::-1]  # the first of equal keys wins
            return rows

        tables = (by_row(table) if table else None for table in (words, inherited))
        return cls(index, counts[kept], *tables)

    def hiding_rates(self, base: float) -> Floats:
        """By row. Rare features are hidden more often, as they would be missing from new text."""
        rates = np.full(len(self.index) + 1, base, np.float32)
        rates[1 : len(self.counts) + 1] += 0.5 / (1 + self.counts)
        return rates


def append_counted_forms(
    keys: Ints, form_counts: Mapping[str, int], affixes: Affixes
) -> tuple[Ints, Ints]:
    """Return the `keys` and `weights` for `Vocabulary.of`, with a row for each counted form."""
    spare_columns = keys.shape[1] - (2 + sum(affixes))
    counted_keys = spelling_keys(list(form_counts), affixes, spare_columns)
    weights = np.concatenate([np.ones(len(keys)), list(form_counts.values())]).astype(np.int64)
    return np.concatenate([keys, counted_keys]), weights


def _compute_utilities(features: Ints, counts: Ints, affixes: Affixes) -> Ints:
    """Each count. That of an affix leaves out its commonest word, which has its own vector."""
    word_counts = np.zeros_like(counts)
    affix_features = features[:, SHAPE + 1 : SHAPE + 1 + sum(affixes)]
    np.maximum.at(word_counts, affix_features, counts[features[:, WORD, None]])
    return counts - word_counts
