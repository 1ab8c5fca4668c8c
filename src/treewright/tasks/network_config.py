"""The settings that define a network. A model file stores them beside its weights."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Self

from msgspec import Meta

from treewright.spelling.features import Affixes

Size = Annotated[int, Meta(ge=1, le=4096)]
OptionalSize = Annotated[int, Meta(ge=0, le=4096)]


@dataclass(frozen=True)
class EncoderConfig:
    """A stack of blocks. Each has a convolution, and those in `attention_blocks` also attend."""

    hidden_size: Size
    dilations: tuple[Size, ...]  # one for each block
    attention_heads: OptionalSize = 0
    attention_blocks: tuple[int, ...] = ()

    @property
    def receptive_radius(self) -> int:
        """The number of positions to each side that the convolutions read."""
        return sum(self.dilations)

    def with_blocks(self, block_count: int | None) -> Self:
        """Return a copy with `block_count` blocks. The last block and any new blocks attend."""
        if not block_count:
            return self
        attention_blocks = tuple(
            block
            for block in range(block_count)
            if block in self.attention_blocks or block >= min(len(self.dilations), block_count - 1)
        )
        return replace(self, dilations=(1,) * block_count, attention_blocks=attention_blocks)


@dataclass(frozen=True)
class HeadSizes:
    """The inner dimensions of the heads."""

    arc_rank: Size = 96
    initial_arc_rank: Size = 48  # of the first pass, whose scores the refiner reads
    action_hidden_size: Size = 128


@dataclass(frozen=True)
class NetworkConfig:
    """Input features, the shared encoder, the towers above it by name, and the heads' sizes."""

    affixes: Affixes
    encoder: EncoderConfig
    towers: dict[str, EncoderConfig] = field(default_factory=dict)
    head_sizes: HeadSizes = field(default_factory=HeadSizes)
