"""Second-order arc scores, by mean-field inference (Wang and Tu 2020)."""

import torch
from torch import Tensor, nn

from treewright.networks.distances import offsets
from treewright.networks.linear import Linear

_ROUNDS = 3


class MeanField(nn.Module):
    """Adds to each arc's score that of the factors that it is likely to be in.

    A factor joins a head and two siblings, or a grandparent, a parent and a child. Its score is a
    trilinear product of low rank. So the sum over third words is a matrix product, and no cubic
    array is made.
    """

    _ROLES = 5

    def __init__(self, width: int, rank: int = 32) -> None:
        super().__init__()
        self.rank = rank
        self.projection = Linear(width, self._ROLES * rank)

    def forward(self, vectors: Tensor, scores: Tensor, mask: Tensor | None = None) -> Tensor:
        """Scores are [sentence, dependent, head], with root arcs on the diagonal."""
        roles = self.roles(vectors)
        is_arc = (offsets(vectors) != 0).float()
        is_real = is_arc if mask is None else is_arc * mask
        total = scores
        for _ in range(_ROUNDS):
            total = scores + self.heard(total, is_real, roles) * is_arc
        return total

    def heard(self, scores: Tensor, is_real: Tensor, roles: tuple[Tensor, ...]) -> Tensor:
        return messages(scores.softmax(-1) * is_real, *roles)

    def roles(self, vectors: Tensor) -> tuple[Tensor, ...]:
        return torch.split(
            self.projection(vectors) * self.rank**-0.25, [self.rank] * self._ROLES, -1
        )


class GraphMeanField(MeanField):
    """Each edge is there or not by itself, and a factor may also join a word's two heads."""

    _ROLES = 7

    def heard(self, scores: Tensor, is_real: Tensor, roles: tuple[Tensor, ...]) -> Tensor:
        chances = scores.sigmoid() * is_real
        coparents = _shared(chances.transpose(1, 2), *roles[-2:]).transpose(1, 2)
        return messages(chances, *roles[:-2]) + coparents


def messages(
    chances: Tensor, head: Tensor, sibling: Tensor, elder: Tensor, parent: Tensor, child: Tensor
) -> Tensor:
    """Each arc's expected factor scores. The roles are [sentence, word, rank]."""
    # Each sum takes in one word that cannot be the third, whose term is then taken out.
    reverse = chances.transpose(1, 2)
    above = _pairs(child, parent * (chances @ elder)) - reverse * _pairs(child * elder, parent)
    below = _pairs(parent * (reverse @ child), elder) - reverse * _pairs(parent, elder * child)
    return _shared(chances, head, sibling) + above + below


def _shared(chances: Tensor, head: Tensor, sibling: Tensor) -> Tensor:
    """Of the factors that join two arcs from one head."""
    others = chances.transpose(1, 2) @ sibling
    return _pairs(sibling, head * others) - chances * _pairs(sibling * sibling, head)


def _pairs(dependents: Tensor, heads: Tensor) -> Tensor:
    return dependents @ heads.transpose(1, 2)
