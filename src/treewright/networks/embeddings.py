"""A word's vector is the sum of its features' vectors."""

import torch
from torch import Tensor, nn

from treewright.algorithms.arrays import Floats
from treewright.spelling.features import WORD

_GIVEN_SCALE = 0.3


class Embeddings(nn.Module):
    """The first `learned` features have vectors of their own. Row 0 stands for no feature.

    Two fixed tables may add to them, with a row for every feature, learned or not. So they also
    serve words that training never shows. `given` holds word vectors, which enter through a
    learned projection, and `inherited` holds a base model's embeddings.
    """

    given: Tensor | None
    inherited: Tensor | None

    def __init__(
        self, learned: int, width: int, given: Floats | None = None, inherited: Floats | None = None
    ) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag(learned + 1, width, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.05 if inherited is None else 0)
        self.projection = None if given is None else nn.Linear(given.shape[1], width, bias=False)
        scaled = None if given is None else torch.from_numpy(given) * _GIVEN_SCALE
        self.register_buffer("given", scaled, persistent=False)
        fixed = None if inherited is None else torch.from_numpy(inherited)
        self.register_buffer("inherited", fixed, persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        """[sentence, word, feature] to [sentence, word, width]."""
        learned = (rows != 0) & (rows < len(self.embedding.weight))
        sizes = learned.sum(-1).flatten()
        vectors: Tensor = self.embedding(rows[learned], sizes.cumsum(0) - sizes)
        vectors = vectors.view(*rows.shape[:2], -1)
        if self.projection and self.given is not None:
            vectors = vectors + self.projection(self.given[rows[..., WORD]])
        if self.inherited is not None:
            vectors = vectors + self.inherited[rows].sum(-2)
        return vectors

    @torch.no_grad()
    def whole_table(self) -> Tensor:
        fixed = [] if self.inherited is None else [self.inherited]
        if self.projection:
            fixed.append(self.projection(self.given))
        if not fixed:
            return self.embedding.weight.detach()
        table = torch.stack(fixed).sum(0)
        table[: len(self.embedding.weight)] += self.embedding.weight
        return table

    def fold(self) -> None:
        """Add the fixed tables into the learned one, once training is over."""
        self.embedding.weight = nn.Parameter(self.whole_table())
        self.projection = self.given = self.inherited = None
