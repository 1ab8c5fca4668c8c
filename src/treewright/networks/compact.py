"""The compact encoder: blocks of a width-3 convolution and windowed attention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from treewright.networks.distances import HIGHEST_BARRIER, UNREACHABLE, hide_padding, offsets
from treewright.networks.dropout import Dropout
from treewright.networks.linear import Linear
from treewright.tasks.network_config import EncoderConfig

WINDOW = 64  # attention reaches less than this many words to each side


class Sight(NamedTuple):
    """What each head may look at. It is the same in every block."""

    sentences: int
    length: int
    facing: Tensor  # [head]: 1 for right, -1 for left
    penalties: Tensor  # [sentence, word, head, attended word]

    @classmethod
    def of(cls, vectors: Tensor, heads: int, mask: Tensor | None) -> Sight:
        facing = torch.tensor([1.0, -1.0] * (heads // 2), device=vectors.device)
        ahead = offsets(vectors)[None, :, None] * facing[:, None]
        penalties = ((ahead < 0) | (ahead >= WINDOW)).float() * UNREACHABLE
        return cls(vectors.shape[0], vectors.shape[1], facing, hide_padding(penalties, mask))


class CompactEncoder(nn.Module):
    """Residual blocks. An `input_size` other than the hidden size is projected first."""

    def __init__(self, config: EncoderConfig, input_size: int, dropout: float) -> None:
        super().__init__()
        self.config = config
        needs_projection = input_size != config.hidden_size
        self.projection = Linear(input_size, config.hidden_size) if needs_projection else None
        self.convolutions = nn.ModuleList(
            Convolution(config, dilation, dropout) for dilation in config.dilations
        )
        self.attentions = nn.ModuleDict(
            {str(block): Attention(config, dropout) for block in config.attention_blocks}
        )
        self.norm = nn.LayerNorm(config.hidden_size)
        self.dropout = Dropout(dropout / 2)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        """`vectors` is [sentence, word, input]; `mask` is [sentence, word, 1], 0 in padding."""
        if self.projection:
            vectors = self.projection(vectors)
        sight = Sight.of(vectors, self.config.attention_heads, mask) if self.attentions else None
        for block, convolution in enumerate(self.convolutions):
            vectors = vectors + convolution(vectors, mask)
            if str(block) in self.attentions:
                vectors = vectors + self.attentions[str(block)](vectors, sight)
        return self.dropout.forward(self.norm(vectors))


class Convolution(nn.Module):
    """Written as one matrix product, which is what int8 runs fastest."""

    def __init__(self, config: EncoderConfig, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(config.hidden_size)
        self.linear = Linear(3 * config.hidden_size, config.hidden_size)
        self.dropout = Dropout(dropout)

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        middle = self.norm(vectors) if mask is None else self.norm(vectors) * mask
        padded = functional.pad(middle, (0, 0, self.dilation, self.dilation))
        left, right = padded[:, : -2 * self.dilation], padded[:, 2 * self.dilation :]
        return self.dropout.forward(self.linear(torch.cat([left, middle, right], -1)).relu())


class Attention(nn.Module):
    """Multi-query attention (Shazeer 2019), whose shared keys and values need no transposing.

    Heads face right and left in turn, and know no positions. Instead each word raises a learned
    barrier, and a score falls by the barriers in between.
    """

    def __init__(self, config: EncoderConfig, dropout: float) -> None:
        super().__init__()
        self.heads = config.attention_heads
        self.size = config.hidden_size // self.heads
        self.norm = nn.LayerNorm(config.hidden_size)
        self.projection = Linear(
            config.hidden_size, config.hidden_size + 2 * self.size + self.heads
        )
        self.output = Linear(config.hidden_size, config.hidden_size)
        self.dropout = Dropout(dropout)
        # Each pair of heads starts out with lower barriers, and so sees farther, than the last.
        self.projection.bias.data[-self.heads :] = -2 - 1.5 * (torch.arange(self.heads) // 2)

    def forward(self, vectors: Tensor, sight: Sight) -> Tensor:
        count, length = sight.sentences, sight.length
        sizes = [self.heads * self.size, self.size, self.size, self.heads]
        queries, keys, values, heights = self.projection(self.norm(vectors)).split(sizes, -1)
        scores = queries.reshape(count, -1, self.size) @ keys.transpose(1, 2) * self.size**-0.5
        # Softmax ignores a constant, so only the climb up to the attended word is needed.
        climbed = (heights.sigmoid() * (-HIGHEST_BARRIER * sight.facing)).cumsum(1).transpose(1, 2)
        scores = scores.view(count, length, self.heads, length) + climbed[:, None] + sight.penalties
        weights = scores.softmax(-1).view(count, -1, length)
        attended = (weights @ values).view(count, length, self.heads * self.size)
        return self.dropout.forward(self.output(attended))
