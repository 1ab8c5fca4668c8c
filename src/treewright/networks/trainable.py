"""A stage's whole network: embeddings, an encoder and heads."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np
import torch
from torch import Tensor, nn

from treewright.algorithms.arrays import Array, Floats
from treewright.algorithms.tables import KeyIndex
from treewright.networks.compact import CompactEncoder
from treewright.networks.dropout import Dropout
from treewright.networks.embeddings import Embeddings
from treewright.networks.heads import Head, build_head
from treewright.networks.words import WordHead
from treewright.runtime.embedding_table import EmbeddingTable
from treewright.runtime.network import Network
from treewright.tasks.network_config import NetworkConfig
from treewright.tasks.task import MASKED, HeadShape

if TYPE_CHECKING:
    from treewright.pretrained.encoder import PretrainedEncoder

_PRETRAINED_PREFIX = "pretrained_encoder."


class TrainableNetwork(nn.Module):
    """A head reads the tower of its own name, its `shared_tower`, or else the encoder."""

    def __init__(
        self,
        config: NetworkConfig,
        vocabulary: KeyIndex,
        embeddings: Embeddings,
        heads: Mapping[str, HeadShape],
        dropout: float = 0.0,
        pretrained_encoder: PretrainedEncoder | None = None,
    ) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        self.embeddings, self.pretrained_encoder = embeddings, pretrained_encoder
        self.dropout = Dropout(dropout * 1.2)
        hidden_size = config.encoder.hidden_size
        self.encoder = CompactEncoder(config.encoder, hidden_size, dropout)
        self.heads = nn.ModuleDict()
        self._head_groups: dict[str, list[str]] = {}  # the heads that read the same vectors
        for name, shape in heads.items():
            group = shape.shared_tower or name
            input_size = config.towers.get(group, config.encoder).hidden_size
            self.heads[name] = build_head(shape, input_size, dropout, config.head_sizes)
            self._head_groups.setdefault(group, []).append(name)
        self.towers = nn.ModuleDict(
            {
                name: CompactEncoder(tower, hidden_size, dropout)
                for name, tower in config.towers.items()
            }
        )

    @property
    def device(self) -> torch.device:
        return self.embeddings.embedding.weight.device

    def loss(
        self, rows: Tensor, mask: Tensor, forms: Sequence[list[str]], targets: Mapping[str, Array]
    ) -> Tensor:
        """Return the sum over heads and words. A head sees only the examples with its targets."""
        inputs = self.embeddings(rows)
        if self.pretrained_encoder:
            contextual = self.pretrained_encoder(forms)
            inputs = inputs + torch.zeros_like(inputs).masked_scatter(mask > 0, contextual)
        vectors = self.encoder(self.dropout(inputs), mask)
        losses = []
        for group, names in self._head_groups.items():
            if group_targets := {name: targets[name] for name in names if name in targets}:
                losses += self._compute_group_losses(group, vectors, mask, group_targets)
        return torch.stack(losses).sum() if losses else vectors[:0].sum()

    def _compute_group_losses(
        self, group: str, vectors: Tensor, mask: Tensor, targets: Mapping[str, Array]
    ) -> list[Tensor]:
        has_targets = np.zeros(len(vectors), bool)
        for head_targets in targets.values():
            has_targets |= (head_targets != MASKED).reshape(len(vectors), -1).any(axis=1)
        if not has_targets.any():
            return []
        if not has_targets.all():
            indices = torch.as_tensor(np.flatnonzero(has_targets), device=self.device)
            vectors, mask = vectors.index_select(0, indices), mask.index_select(0, indices)
        if group in self.towers:
            vectors = self.towers[group](vectors, mask)
        losses = []
        for name, head_targets in targets.items():
            tensor = torch.as_tensor(head_targets[has_targets], device=self.device).long()
            losses.append(cast(Head, self.heads[name]).loss(vectors, mask, tensor))
        return losses

    def fold(self) -> None:
        """Put the network in the form that is saved. Its scores stay the same."""
        self.eval().cpu()
        self.embeddings.fold()
        for head in self.heads.values():
            if isinstance(head, WordHead):
                head.fold()

    def trained_state(self) -> dict[str, Tensor]:
        """The state dict, less a pretrained encoder's frozen weights."""
        state = self.state_dict()
        state = {name: state[name] for name in state if not name.startswith(_PRETRAINED_PREFIX)}
        if self.pretrained_encoder:
            trained = self.pretrained_encoder.trained_state()
            state |= {_PRETRAINED_PREFIX + name: value for name, value in trained.items()}
        return state

    def for_running(self) -> Network:
        """The current weights, unquantized, behind the runtime's interface."""
        self.eval()
        table = EmbeddingTable.from_floats(self.embeddings.whole_table().cpu().numpy())
        encode = self.pretrained_encoder.run if self.pretrained_encoder else None
        return Network(self.config, self.vocabulary, table, self._run, self._read, encode)

    def _read(self, name: str) -> Floats:
        return self.get_parameter(name).detach().cpu().numpy()

    @torch.no_grad()
    def _run(self, name: str, /, *inputs: Array) -> Floats:
        tensors = [torch.as_tensor(each, device=self.device) for each in inputs]
        output: Floats = self.get_submodule(name)(*tensors).cpu().numpy()
        return output
