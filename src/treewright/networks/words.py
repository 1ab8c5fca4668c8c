"""The head that gives each word a label."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from treewright.networks.linear import training_product
from treewright.networks.losses import SMOOTHING, cross_entropy
from treewright.tasks.task import MASKED, WordLabels


class WordHead(nn.Module):
    """A label for each word."""

    parts: Tensor
    part_starts: Tensor
    choices: Tensor

    def __init__(self, shape: WordLabels, width: int) -> None:
        super().__init__()
        self.weight = shape.weight
        self.smoothing = SMOOTHING if shape.is_smoothed else 0.0
        self.output = nn.Linear(width, shape.count)
        parts = torch.tensor([part for label in shape.parts for part in label], dtype=torch.long)
        sizes = torch.tensor([len(label) for label in shape.parts], dtype=torch.long)
        self.shared = nn.Parameter(torch.zeros(int(parts.max()) + 1, width)) if len(parts) else None
        choices = torch.zeros(len(shape.choices), shape.count, dtype=torch.bool)
        for row, labels in zip(choices, shape.choices):
            row[labels] = True
        self.register_buffer("parts", parts, persistent=False)
        self.register_buffer("part_starts", sizes.cumsum(0) - sizes, persistent=False)
        self.register_buffer("choices", choices, persistent=False)

    @property
    def label_layer(self) -> nn.Linear:
        return self.output

    def forward(self, words: Tensor) -> Tensor:
        """[word, width] to [word, label]."""
        product = training_product if self.training else functional.linear
        return product(words, self._weights(), self.output.bias)

    def loss(self, vectors: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        known = targets != MASKED
        scores, targets = self(vectors[known]), targets[known]
        if not len(self.choices):
            return self.weight * cross_entropy(scores, targets, self.smoothing)
        partial = targets >= self.output.out_features
        allowed = self.choices[targets[partial] - self.output.out_features]
        either = scores[partial].log_softmax(-1).masked_fill(~allowed, -torch.inf).logsumexp(-1)
        exact = cross_entropy(scores, targets.masked_fill(partial, MASKED), self.smoothing)
        return self.weight * exact.sub(either.sum())

    def fold(self) -> None:
        """Add the shared weights into each label's own, once training is over."""
        self.output.weight.data = self._weights().detach()
        self.shared = None

    def _weights(self) -> Tensor:
        if self.shared is None:
            return self.output.weight
        sums = functional.embedding_bag(self.parts, self.shared, self.part_starts, mode="sum")
        return self.output.weight + sums
