"""The head that scores spans, as a conditional random field (Zhang, Zhou and Li 2020)."""

import torch
from torch import Tensor, nn

from treewright.algorithms.cky import span_marginals
from treewright.networks.dropout import Dropout
from treewright.networks.linear import Linear
from treewright.networks.pairs import ArcScorer, PairLabeller
from treewright.tasks.network_config import HeadSizes
from treewright.tasks.task import MASKED, SpanLabels


class SpanHead(nn.Module):
    def __init__(self, shape: SpanLabels, width: int, dropout: float, sizes: HeadSizes) -> None:
        super().__init__()
        self.spans = nn.Sequential(
            Linear(width, width), nn.ReLU(), Dropout(dropout / 2), ArcScorer(width, sizes.arc_rank)
        )
        self.labels = PairLabeller(width, shape.count, dropout, of_spans=True)

    @property
    def label_layer(self) -> nn.Linear:
        return self.labels.output

    def loss(self, vectors: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        scores, sizes = self.spans(vectors), mask.sum((1, 2))
        totals, marginals = span_marginals(
            scores.detach().cpu().numpy(), sizes.long().cpu().numpy()
        )
        # The gradient of the log partition is the marginals, so torch need not follow its sums.
        expected = (scores * torch.as_tensor(marginals, device=scores.device)).sum()
        partition = expected - expected.detach() + float(totals.sum())
        sentence, gap = (targets[..., 2] != MASKED).nonzero(as_tuple=True)
        gold = scores[sentence, targets[sentence, gap, 2], targets[sentence, gap, 0]].sum()
        return torch.add(partition - gold, self.labels.loss(vectors, targets))
