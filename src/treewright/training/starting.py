"""The network that training starts from: fresh, or with a base model's weights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import torch

from treewright.errors import ModelError
from treewright.networks.embeddings import Embeddings
from treewright.networks.heads import Head
from treewright.networks.trainable import TrainableNetwork
from treewright.runtime.model_file import StoredStage
from treewright.tasks.network_config import NetworkConfig
from treewright.tasks.task import NEW, HeadShape
from treewright.training.export import read_weights
from treewright.training.vocabulary import Vocabulary

if TYPE_CHECKING:
    from treewright.pretrained.encoder import PretrainedEncoder

_NEW_BLOCK_SCALE = 0.1  # a block that the base lacks begins by changing little


@dataclass(frozen=True)
class Inheritance:
    stage: StoredStage
    config: NetworkConfig
    # By head: the base's head to start from, and for each label the base's label, or NEW.
    labels: Mapping[str, tuple[str, list[int]]]


@dataclass(frozen=True)
class Blueprint:
    config: NetworkConfig
    heads: Mapping[str, HeadShape]
    vocabulary: Vocabulary
    inheritance: Inheritance | None = None
    load_pretrained_encoder: Callable[[], PretrainedEncoder] | None = None

    def build(self, dropout: float) -> TrainableNetwork:
        """Return the network, with the base's weights if there is an `inheritance`."""
        words, hidden_size = self.vocabulary, self.config.encoder.hidden_size
        embeddings = Embeddings(len(words.counts), hidden_size, words.given, words.inherited)
        encoder = self.load_pretrained_encoder() if self.load_pretrained_encoder else None
        network = TrainableNetwork(
            self.config, words.index, embeddings, self.heads, dropout, encoder
        )
        if self.inheritance:
            _inherit(network, self.inheritance)
        return network


@torch.no_grad()
def _inherit(network: TrainableNetwork, inheritance: Inheritance) -> None:
    """The base must have every weight, but for new blocks and the head of another parser."""
    weights, base_encoder = read_weights(inheritance.stage), inheritance.config.encoder

    def get_weight(name: str, shape: tuple[int, ...]) -> torch.Tensor:
        """`shape` is that of the last axes, since the number of labels may differ."""
        if name not in weights or weights[name].shape[weights[name].ndim - len(shape) :] != shape:
            raise ModelError(f"the base model is damaged: it has no weight {name} of shape {shape}")
        return torch.tensor(weights[name]).float()

    base_blocks = {
        "convolutions": range(len(base_encoder.dilations)),
        "attentions": base_encoder.attention_blocks,
    }
    for name, value in network.encoder.state_dict(prefix="encoder.").items():
        _, module, index, *_ = name.split(".")
        if module not in base_blocks or int(index) in base_blocks[module]:
            value.copy_(get_weight(name, tuple(value.shape)))
        elif ".linear." in name or ".output." in name:
            value *= _NEW_BLOCK_SCALE
    for head_name, (base_name, ancestors) in inheritance.labels.items():
        head, rows = cast(Head, network.heads[head_name]), torch.tensor(ancestors)
        label_weights = set(head.label_layer.parameters())
        named = [*head.named_parameters(f"heads.{base_name}")]
        if head_name in network.towers:
            named += network.towers[head_name].named_parameters(f"towers.{base_name}")
        for name, value in named:
            if value in label_weights:
                value[rows != NEW] = get_weight(name, tuple(value.shape[1:]))[rows[rows != NEW]]
            elif name in weights and weights[name].shape == value.shape:
                # Weights that labels share are folded in before saving, and parsers' heads differ.
                value.copy_(torch.tensor(weights[name]))
