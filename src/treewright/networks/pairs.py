"""The heads that score each word's partners, and the labeller of the pairs that are chosen."""

import torch
from torch import Tensor, nn

from treewright.networks.distances import barriers, hide_padding, offsets
from treewright.networks.dropout import Dropout
from treewright.networks.factors import MeanField
from treewright.networks.linear import Linear
from treewright.networks.losses import SMOOTHING, cross_entropy
from treewright.tasks.network_config import HeadSizes
from treewright.tasks.task import MASKED, PairLabels, PointerLabels

DRAFT_WEIGHT = 0.5


class PairHead(nn.Module):
    """A score for each pair of words, and a label for chosen pairs."""

    def __init__(self, shape: PairLabels, width: int, dropout: float, sizes: HeadSizes) -> None:
        super().__init__()
        self.refine = Refiner(width, dropout, sizes)
        self.arcs = ArcScorer(width, sizes.arc_rank, shape.is_second_order)
        self.labels = PairLabeller(width, shape.count, dropout)

    @property
    def label_layer(self) -> nn.Linear:
        return self.labels.output

    def loss(self, vectors: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        vectors, draft = self.refine.with_draft(vectors, mask)
        arcs, (partners, labels) = self.arcs(vectors, mask), targets.unbind(-1)
        arc_loss = cross_entropy(arcs, partners) + DRAFT_WEIGHT * cross_entropy(draft, partners)
        if (is_loose := (partners == MASKED) & (labels != MASKED)).any():
            likeliest = arcs.masked_fill(offsets(vectors) == 0, -torch.inf).argmax(-1)
            targets = torch.stack([likeliest.where(is_loose, partners), labels], -1)
        return arc_loss + self.labels.loss(vectors, targets)


class PointerHead(nn.Module):
    """Labels for each word that say where its partner is, and a label for the pair."""

    def __init__(self, shape: PointerLabels, width: int, dropout: float, sizes: HeadSizes) -> None:
        super().__init__()
        self.sizes = list(shape.pointers)
        self.position_classifier = nn.Sequential(
            Linear(width, 2 * width),
            nn.ReLU(),
            Dropout(dropout / 2),
            Linear(2 * width, sum(shape.pointers)),
        )
        self.labels = PairLabeller(width, shape.count, dropout, shape.of_spans)
        # A span's tag turns on what follows its far end, which a draft of that end brings near.
        self.refine = Refiner(width, dropout, sizes) if shape.of_spans else None

    @property
    def label_layer(self) -> nn.Linear:
        return self.labels.output

    def loss(self, vectors: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        losses = []
        if self.refine:
            vectors, draft = self.refine.with_draft(vectors, mask)
            losses.append(cross_entropy(draft, targets[..., 0]))
        pointers = targets[..., -len(self.sizes) :].unbind(-1)
        sets = zip(self.position_classifier(vectors).split(self.sizes, -1), pointers)
        losses += [cross_entropy(scores, right, SMOOTHING) for scores, right in sets]
        return torch.stack(losses).sum() + self.labels.loss(vectors, targets)


class Refiner(nn.Module):
    """Drafts the arcs, and tells each word of its likely partner and of the words that choose it.

    First-order scores can then weigh siblings and grandparents (Ji et al. 2019).
    """

    def __init__(self, width: int, dropout: float, sizes: HeadSizes) -> None:
        super().__init__()
        self.arcs = ArcScorer(width, sizes.initial_arc_rank)
        self.messages = Linear(width, width)
        self.hidden = Linear(2 * width, width)
        self.dropout = Dropout(dropout)
        self.output = Linear(width, width)
        self.norm = nn.LayerNorm(width)
        self.last_dropout = Dropout(dropout / 2)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.with_draft(vectors, None)[0]

    def with_draft(self, vectors: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        draft = self.arcs.forward(vectors, mask)
        chances = draft.softmax(-1) * (offsets(vectors) != 0)  # no messages to oneself
        if mask is not None:
            chances = chances * mask
        down, up = self.messages(vectors).split([self.messages.out_features // 2] * 2, -1)
        heard = torch.cat([vectors, chances @ down, chances.transpose(1, 2) @ up], -1)
        refined = self.norm(vectors + self.output(self.dropout(self.hidden(heard).relu())))
        return self.last_dropout(refined), draft


class ArcScorer(nn.Module):
    """Biaffine scores of low rank, plus each word's preference for a distance and direction."""

    _NEAR = 8

    def __init__(self, width: int, rank: int, is_second_order: bool = False) -> None:
        super().__init__()
        self.sizes = [rank, rank, 2 * self._NEAR + 1, 1]
        self.projection = Linear(width, sum(self.sizes))
        self.factors = MeanField(width) if is_second_order else None

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        """[sentence, word, width] to [sentence, word, partner]."""
        words, partners, distances, heights = self.projection(vectors).split(self.sizes, -1)
        scores = words @ partners.transpose(1, 2) * self.sizes[0] ** -0.5
        near = offsets(vectors).clamp(-self._NEAR, self._NEAR) + self._NEAR
        preferred = distances.gather(2, near.expand_as(scores))
        scores = hide_padding(scores + preferred - barriers(heights), mask)
        return self.factors.forward(vectors, scores, mask) if self.factors else scores


class PairLabeller(nn.Module):
    _NEAR = 4

    def __init__(self, width: int, count: int, dropout: float, of_spans: bool = False) -> None:
        super().__init__()
        self.of_spans = of_spans
        self.hidden = Linear(2 * width, width)
        self.distances = nn.Embedding(2 * self._NEAR + 1, width)
        nn.init.normal_(self.distances.weight, std=0.1)
        self.dropout = Dropout(dropout / 2)
        self.output = Linear(width, count)

    def forward(self, words: Tensor, partners: Tensor, *features: Tensor) -> Tensor:
        """[pair, width] twice, and the distances as [pair], to [pair, label]."""
        hidden = self.hidden(torch.cat([words, partners], -1)) + self._embed(*features)
        return self.output.forward(self.dropout(hidden.relu()))

    def _embed(self, *features: Tensor) -> Tensor:
        return self.distances.forward(features[0].clamp(-self._NEAR, self._NEAR) + self._NEAR)

    def loss(self, vectors: Tensor, targets: Tensor) -> Tensor:
        """`targets` begins with each word's partner and label, or is that of spans."""
        partners, labels = targets[..., 0], targets[..., 1]
        words = torch.arange(targets.shape[1], device=targets.device).expand_as(labels)
        if self.of_spans:
            partners, labels = (
                torch.hstack([partners, words]),
                torch.hstack([labels, targets[..., 3]]),
            )
            words = torch.hstack([targets[..., 2], words])
        known = (labels != MASKED).nonzero(as_tuple=True)
        return self.loss_at(vectors, known[0], words[known], partners[known], labels[known])

    def loss_at(
        self,
        vectors: Tensor,
        sentence: Tensor,
        word: Tensor,
        partner: Tensor,
        labels: Tensor,
        *features: Tensor,
    ) -> Tensor:
        """All but the vectors are [pair]."""
        flat, firsts = vectors.flatten(0, 1), sentence * vectors.shape[1]
        pairs = flat.index_select(0, firsts + word), flat.index_select(0, firsts + partner)
        return cross_entropy(self(*pairs, partner - word, *features), labels, SMOOTHING)
