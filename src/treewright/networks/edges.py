"""The pair head's parts, with a yes or no for each pair of words (Dozat and Manning 2018)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from treewright.networks.factors import GraphMeanField
from treewright.networks.moves import MoveChooser
from treewright.networks.pairs import DRAFT_WEIGHT, ArcScorer, PairLabeller, Refiner
from treewright.tasks.network_config import HeadSizes
from treewright.tasks.task import MASKED, EdgeLabels

_PRIOR = -3.0  # in log odds: most pairs have no edge
_PATH_SCALE = 8.0  # a lone weight must move faster than those that work together


class EdgeHead(nn.Module):
    def __init__(self, shape: EdgeLabels, width: int, dropout: float, sizes: HeadSizes) -> None:
        super().__init__()
        self.path_dropout = shape.path_dropout
        self.refine = Refiner(width, dropout, sizes)
        self.edges = EdgeScorer(shape, width, sizes.arc_rank)
        self.labels = EdgeLabeller(shape, width, dropout)
        self.transition_scorer = (
            MoveChooser(shape.moves, width, dropout, sizes) if shape.moves else None
        )

    @property
    def label_layer(self) -> nn.Linear:
        return self.labels.output

    def loss(self, vectors: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        is_edge, labels, paths = targets.long().unbind(-1)
        paths = paths.clamp(min=0) * (torch.rand_like(mask) >= self.path_dropout)
        vectors, draft = self.refine.with_draft(vectors, mask)
        scores, wanted = self.edges(vectors, paths, mask), (is_edge > 0).float()
        known = (is_edge != MASKED).float()
        loss = functional.binary_cross_entropy_with_logits(scores, wanted, known, reduction="sum")
        # Choosing among heads teaches faster than judging each alone.
        shares = wanted / wanted.sum(-1, keepdim=True).clamp(min=1)
        loss -= DRAFT_WEIGHT * (shares * (scores.log_softmax(-1) + draft.log_softmax(-1))).sum()
        if self.transition_scorer:
            loss += self.transition_scorer.move_loss(vectors, mask, is_edge)
        sentence, word, head = at = (labels != MASKED).nonzero(as_tuple=True)
        return loss + self.labels.loss_at(vectors, sentence, word, head, labels[at], paths[at])


class EdgeScorer(nn.Module):
    def __init__(self, shape: EdgeLabels, width: int, rank: int) -> None:
        super().__init__()
        self.arcs = ArcScorer(width, rank)
        self.paths = nn.Parameter(torch.zeros(shape.paths))
        self.factors = GraphMeanField(width) if shape.is_second_order else None

    def forward(self, vectors: Tensor, paths: Tensor, mask: Tensor | None = None) -> Tensor:
        """Log odds as [sentence, dependent, head], with tops on the diagonal."""
        biases = self.paths * _PATH_SCALE + _PRIOR
        by_path = biases.index_select(0, paths.flatten()).view(paths.shape)
        scores = self.arcs.forward(vectors, mask) + by_path
        return self.factors.forward(vectors, scores, mask) if self.factors else scores


class EdgeLabeller(PairLabeller):
    def __init__(self, shape: EdgeLabels, width: int, dropout: float) -> None:
        super().__init__(width, shape.count, dropout)
        self.paths = nn.Embedding(shape.paths, width)
        nn.init.normal_(self.paths.weight, std=0.1)

    def _embed(self, *features: Tensor) -> Tensor:
        distances, paths = features
        return super()._embed(distances) + self.paths.forward(paths)
