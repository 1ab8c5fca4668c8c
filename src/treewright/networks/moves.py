"""The head that scores a parser's moves (Kiperwasser and Goldberg 2016)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from treewright.algorithms.move_network import move_network
from treewright.algorithms.transitions.views import SMALL_VALUES
from treewright.networks.dropout import Dropout
from treewright.networks.linear import Linear
from treewright.networks.losses import cross_entropy
from treewright.networks.pairs import ArcScorer, PairLabeller
from treewright.tasks.network_config import HeadSizes
from treewright.tasks.task import MoveLabels


class MoveChooser(nn.Module):
    def __init__(self, shape: MoveLabels, width: int, dropout: float, sizes: HeadSizes) -> None:
        super().__init__()
        self.explore = shape.explore
        # A word's part in the hidden layer is worked out once, so that a step only adds.
        self.slot_projection = Linear(width, shape.slots * sizes.action_hidden_size)
        self.slot_projection.weight.data *= 0.5
        self.action_mlp = MoveScorer(shape, sizes.action_hidden_size, dropout)

    def move_loss(self, vectors: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        present = mask[..., 0] > 0
        words = self.slot_projection(vectors[present])
        tables = (each.detach().cpu().numpy() for each in (words, *self.action_mlp.tables))
        edges = np.append(0, present.sum(1).cumsum(0).cpu().numpy())
        contests = self.explore(move_network(*tables), targets[present].cpu().numpy(), edges)
        views, options, moves = (torch.as_tensor(a, device=mask.device) for a in contests.filled())
        return _contest_loss(self.action_mlp(words, views), options, moves)


class MoveHead(MoveChooser):
    def __init__(self, shape: MoveLabels, width: int, dropout: float, sizes: HeadSizes) -> None:
        super().__init__(shape, width, dropout, sizes)
        # Only training uses this. Choosing partners outright teaches more than moves do.
        self.arcs = ArcScorer(width, sizes.initial_arc_rank)
        self.labels = PairLabeller(width, shape.count, dropout, shape.of_spans)

    @property
    def label_layer(self) -> nn.Linear:
        return self.labels.output

    def loss(self, vectors: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        move_loss = self.move_loss(vectors, mask, targets)
        arc_loss = cross_entropy(self.arcs(vectors, mask), targets[..., 0])
        return move_loss + arc_loss + self.labels.loss(vectors, targets)


class MoveScorer(nn.Module):
    """One gated hidden layer, whose products let two words be compared.

    Parsing runs its compiled twin, `algorithms.move_network`.
    """

    def __init__(self, shape: MoveLabels, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.slots = shape.slots
        self.values = nn.Parameter(torch.randn(shape.probes, 1 + SMALL_VALUES, hidden_size) * 0.05)
        self.output = nn.Parameter(torch.randn(shape.moves, hidden_size // 2) * 0.05)
        self.dropout = Dropout(dropout / 2)

    @property
    def tables(self) -> tuple[Tensor, Tensor]:
        return self.values, self.output

    def forward(self, words: Tensor, views: Tensor) -> Tensor:
        """[position, slot * hidden] and [view, probe] to [view, move]."""
        probes = torch.arange(views.shape[1], device=views.device)
        words = words.view(-1, self.values.shape[2])
        rows = torch.where(
            (probes < self.slots) & (views >= 0),
            views * self.slots + probes,
            len(words) + probes * self.values.shape[1] + views + 1,
        )
        table = torch.cat([words, self.values.flatten(0, 1)])
        gates, values = functional.embedding_bag(rows, table, mode="sum").chunk(2, -1)
        return functional.linear(self.dropout(gates.relu() * values), self.output)


def _contest_loss(scores: Tensor, options: Tensor, moves: Tensor) -> Tensor:
    """The negative log probability of each contest's right options together."""
    cells = moves[:, 1] * scores.shape[1] + moves[:, 2]
    totals = scores.new_zeros(len(options))
    totals = totals.index_add(0, moves[:, 0], scores.flatten().index_select(0, cells))
    contests, is_right = options[:, 0], options[:, 1] > 0
    return _log_sums(totals, contests) - _log_sums(totals[is_right], contests[is_right])


def _log_sums(values: Tensor, groups: Tensor) -> Tensor:
    """The sum, over groups, of each one's logsumexp. Groups are numbered in order from 0."""
    empty = values.new_zeros(int(groups[-1]) + 1 if len(groups) else 0)
    peaks = empty.scatter_reduce(0, groups, values.detach(), "amax", include_self=False)
    return (empty.index_add(0, groups, (values - peaks[groups]).exp()).log() + peaks).sum()
