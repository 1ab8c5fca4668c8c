"""Heads score the encoder's vectors, and bring their own loss. This builds the one for a shape."""

from treewright.networks.edges import EdgeHead
from treewright.networks.moves import MoveHead
from treewright.networks.pairs import PairHead, PointerHead
from treewright.networks.spans import SpanHead
from treewright.networks.words import WordHead
from treewright.tasks.network_config import HeadSizes
from treewright.tasks.task import (
    EdgeLabels,
    HeadShape,
    MoveLabels,
    PairLabels,
    PointerLabels,
    SpanLabels,
    WordLabels,
)

Head = WordHead | PairHead | SpanHead | PointerHead | MoveHead | EdgeHead


def build_head(shape: HeadShape, width: int, dropout: float, sizes: HeadSizes) -> Head:
    match shape:
        case WordLabels():
            return WordHead(shape, width)
        case PairLabels():
            return PairHead(shape, width, dropout, sizes)
        case SpanLabels():
            return SpanHead(shape, width, dropout, sizes)
        case PointerLabels():
            return PointerHead(shape, width, dropout, sizes)
        case MoveLabels():
            return MoveHead(shape, width, dropout, sizes)
        case EdgeLabels():
            return EdgeHead(shape, width, dropout, sizes)
    raise TypeError(f"no head has the shape {shape}")
