"""The sizes of a new compact model's networks, by the name that `--architecture` takes."""

from dataclasses import dataclass, field

from treewright.errors import InputError
from treewright.tasks.network_config import EncoderConfig, HeadSizes


@dataclass(frozen=True)
class Architecture:
    """The annotator's encoder and heads, and the segmenter's two encoders and vocabulary size."""

    encoder: EncoderConfig
    segmenter_tower: EncoderConfig
    head_sizes: HeadSizes = field(default_factory=HeadSizes)
    segmenter_encoder: EncoderConfig = field(default=EncoderConfig(32, (1, 2)))
    max_segmenter_features: int = 24_000


ARCHITECTURES = {
    "default": Architecture(
        EncoderConfig(128, (1, 1, 1), attention_heads=4, attention_blocks=(0, 1, 2)),
        segmenter_tower=EncoderConfig(64, (1, 2, 4)),
        segmenter_encoder=EncoderConfig(64, (1, 2)),  # a small treebank needs wider embeddings
    ),
    "fast": Architecture(
        EncoderConfig(96, (1, 1, 1), attention_heads=4, attention_blocks=(1, 2)),
        segmenter_tower=EncoderConfig(96, (1, 2, 4)),
        head_sizes=HeadSizes(arc_rank=64, initial_arc_rank=32),
    ),
    "large": Architecture(
        EncoderConfig(128, (1,) * 5, attention_heads=4, attention_blocks=(0, 1, 2, 3, 4)),
        segmenter_tower=EncoderConfig(96, (1, 2, 4)),
    ),
}


def get_architecture(name: str | None, has_base: bool) -> Architecture:
    """Return the architecture called `name`, or the default."""
    if name is not None and has_base:
        raise InputError("architecture is for a new compact model; with a base it is the base's")
    if name is not None and name not in ARCHITECTURES:
        raise InputError(f"architecture must be one of {', '.join(ARCHITECTURES)}, got {name!r}")
    return ARCHITECTURES[name or "default"]
