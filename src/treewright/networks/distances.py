"""How far apart two words are, as attention and arc scores see it."""

import torch
from torch import Tensor

UNREACHABLE = -1e4  # a score that a softmax turns into exactly zero
HIGHEST_BARRIER = 4.0


def offsets(vectors: Tensor) -> Tensor:
    """[from, to]: the signed distance between each two words of a sentence."""
    places = torch.arange(vectors.shape[1], device=vectors.device)
    return places[None] - places[:, None]


def barriers(heights: Tensor) -> Tensor:
    """The summed heights between each two words: [sentence, word, 1] to [sentence, from, to].

    A learned distance, as in forgetting attention (Lin et al. 2025). It lets a verb or a comma
    hide what is behind it, as the gates of an LSTM can.
    """
    climbed = (HIGHEST_BARRIER * (heights - 3.5).sigmoid()).cumsum(1)
    return (climbed - climbed.transpose(1, 2)).abs()


def hide_padding(scores: Tensor, mask: Tensor | None) -> Tensor:
    """Rule out the last axis's padded words. `mask` is [sentence, word, 1]."""
    if mask is None:
        return scores
    penalties = (1 - mask) * UNREACHABLE
    return scores + penalties.view(len(mask), *[1] * (scores.dim() - 2), -1)
