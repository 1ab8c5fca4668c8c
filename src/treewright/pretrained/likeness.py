"""How alike a multilingual encoder finds the words of two sentences (Jalili Sabet et al. 2020)."""

from collections.abc import Iterator

import numpy as np

from treewright.algorithms.arrays import Floats
from treewright.pretrained.encoder import PretrainedEncoder, Sentences
from treewright.pretrained.hub import EncoderSource
from treewright.pretrained.loading import on_one_thread

_AT_ONCE = 250  # pairs of sentences


def likenesses(source: EncoderSource, firsts: Sentences, seconds: Sentences) -> Iterator[Floats]:
    """For each pair, the cosines as [first's word, second's word]."""
    encoder = PretrainedEncoder(source, width=1).only_to_run()  # new adapters change nothing
    for pairs in np.array_split(range(len(firsts)), -(-len(firsts) // _AT_ONCE)):
        with on_one_thread():
            sides = [_vectors(encoder, [side[n] for n in pairs]) for side in (firsts, seconds)]
        yield from (first @ second.T for first, second in zip(*sides))


def _vectors(encoder: PretrainedEncoder, sentences: Sentences) -> list[Floats]:
    """Standardizing takes out what all the words of a language share."""
    vectors = encoder.run_pooled(sentences)
    vectors = (vectors - vectors.mean(0)) / vectors.std(0).clip(min=1e-3)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-3)
    return np.split(vectors, np.cumsum([*map(len, sentences)])[:-1])
