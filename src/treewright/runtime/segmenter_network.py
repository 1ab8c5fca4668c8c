"""Running the segmenter's network, with an early exit (Teerapittayanon et al. 2016).

A narrow encoder scores every atom. A wider tower then rescores only the uncertain ones.
"""

from itertools import pairwise

import numpy as np

from treewright.algorithms.arrays import Flags, Floats, Ints
from treewright.algorithms.ranking import highest
from treewright.algorithms.windows import windows
from treewright.runtime.network import Network
from treewright.spelling.atoms import NO_GAP, PARAGRAPH_GAP, Atoms
from treewright.spelling.features import WORD

FIRST_HEAD = "segmentation"  # on the encoder
TOWER = "rescoring"  # also the name of the head on it
MAX_DILATION = 4  # of any convolution

_WINDOW_SIZE = 1024
_MAX_CHUNK_ATOMS = 8


def score_atoms(
    network: Network, text: str, atoms: Atoms, is_unspaced: Flags, keys: Ints, exit_margin: float
) -> Floats:
    """Return the score of each label, as [atom, label]. `keys` is [atom, feature].

    The tower skips an atom whose best label leads the second by `exit_margin` or more.
    """
    positions = pad_between_paragraphs(atoms.gaps == PARAGRAPH_GAP)
    padded_keys = keys
    if positions[-1] >= len(keys):
        padded_keys = np.zeros((positions[-1] + 1, keys.shape[1]), np.int64)
        padded_keys[positions] = keys
    mask = (padded_keys[:, WORD, None] != 0).astype(np.float32)
    inputs = network.embed(padded_keys)
    if network.pretrained_encoder:
        chunks = split_into_chunks(text, atoms, is_unspaced)
        inputs[positions] += network.pretrained_encoder(group_by_paragraph(chunks, atoms.gaps))
    radius = network.config.encoder.receptive_radius
    vectors = _encode(network, "encoder", inputs, mask, radius)
    scores = network.head(FIRST_HEAD)("", vectors).take(positions, 0)
    if TOWER in network.config.towers:
        _, best_scores = highest(scores, 2)
        [uncertain] = (best_scores[:, 0] - best_scores[:, 1] < exit_margin).nonzero()
        if len(uncertain):
            scores[uncertain] = rescore_positions(network, vectors, mask, positions[uncertain])
    return scores


def rescore_positions(network: Network, vectors: Floats, mask: Floats, positions: Ints) -> Floats:
    """Run the tower on the neighbourhoods of `positions`, joined end to end.

    Each position has its whole receptive field, so its score is that of a run over everything.
    """
    radius = network.config.towers[TOWER].receptive_radius
    is_needed = np.zeros(len(vectors), bool)
    is_needed.put(positions[:, None] + np.arange(-radius, radius + 1), True, mode="clip")
    [needed] = is_needed.nonzero()
    outputs = _encode(network, f"towers.{TOWER}", vectors[needed], mask[needed], radius)
    return network.head(TOWER)("", outputs[needed.searchsorted(positions)])


def pad_between_paragraphs(ends_paragraph: Flags) -> Ints:
    """Return a position for each atom, with padding between paragraphs that no dilation crosses."""
    paragraphs_before: Ints = ends_paragraph.cumsum() - ends_paragraph
    return np.asarray(np.arange(len(ends_paragraph)) + paragraphs_before * MAX_DILATION)


def split_into_chunks(text: str, atoms: Atoms, is_unspaced: Flags) -> list[str]:
    """Return what a pretrained encoder reads: the text between spaces, as it was pretrained on.

    The first atom of each chunk has its text. The others have "", and share its vector.
    """
    chunks = [""] * len(atoms.starts)
    starts, ends = atoms.starts.tolist(), atoms.ends.tolist()
    stops = np.flatnonzero((atoms.gaps != NO_GAP) | is_unspaced) + 1
    for start, stop in pairwise([0, *stops.tolist()]):
        for first in range(start, stop, _MAX_CHUNK_ATOMS):
            chunks[first] = text[starts[first] : ends[min(first + _MAX_CHUNK_ATOMS, stop) - 1]]
    return chunks


def group_by_paragraph(chunks: list[str], gaps: Ints) -> list[list[str]]:
    """Split a list with an item for each atom at the ends of paragraphs."""
    stops = np.flatnonzero(gaps[:-1] == PARAGRAPH_GAP) + 1
    return [chunks[start:stop] for start, stop in pairwise([0, *stops.tolist(), len(chunks)])]


def _encode(network: Network, name: str, inputs: Floats, mask: Floats, radius: int) -> Floats:
    """[position, input] to [position, hidden], in windows that stay in the processor's cache."""
    outputs = [
        network.run(name, inputs[None, seen], mask[None, seen])[0, kept]
        for seen, kept in windows(len(inputs), _WINDOW_SIZE, radius)
    ]
    return np.concatenate(outputs)
