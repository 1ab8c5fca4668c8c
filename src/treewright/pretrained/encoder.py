"""A vector for each word in its context, from a frozen transformer with LoRA (Hu et al. 2022)."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import peft
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from treewright.algorithms.arrays import Array, Floats
from treewright.errors import ModelError
from treewright.hardware import best_device
from treewright.pretrained.exported import export_transformer
from treewright.pretrained.hub import EncoderSource
from treewright.pretrained.integers import Int8Linear, has_int8, is_feed_forward
from treewright.pretrained.loading import load_transformer, on_one_thread
from treewright.pretrained.subwords import NO_WORD, Row

_DEFAULT_ADAPTER_RANK = 16
_UNADAPTED = 1 / 4  # of the layers, from the bottom: no gradient need reach them
_BATCH_PIECES = 1024
_GPU_BATCH_PIECES = 16_384
_MOST_PADDING = 0.12  # as a share of a batch

Sentences = Sequence[list[str]]


class PretrainedEncoder(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(
        self,
        source: EncoderSource,
        width: int,
        layers: int | None = None,
        adapter_rank: int = _DEFAULT_ADAPTER_RANK,
    ) -> None:
        super().__init__()
        self.source, self.adapter_rank = source, adapter_rank
        self._run_exported: Callable[[Tensor, Tensor], Tensor] | None = None
        self.transformer, self.subwords, self.fingerprint = load_transformer(source, layers)
        adapters = peft.LoraConfig(
            r=adapter_rank, lora_alpha=2 * adapter_rank, target_modules=_adapted(self.transformer)
        )
        peft.inject_adapter_in_model(adapters, self.transformer)
        for weights in self.adapters():
            weights.data = weights.data.float()
        size = self.transformer.config.hidden_size
        self.projection = nn.Linear(size, width)
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    @classmethod
    def restore(
        cls,
        source: EncoderSource,
        layers: int,
        adapter_rank: int,
        fingerprint: int,
        weights: Mapping[str, Array],
    ) -> Self:
        """Load the encoder, check that it has `fingerprint`, and set the trained `weights`."""
        with torch.random.fork_rng(devices=[]):
            encoder = cls(source, len(weights["projection.bias"]), layers, adapter_rank)
        if encoder.fingerprint != fingerprint:
            raise ModelError(
                f"{source.folder or source.name} is not the encoder that the model was trained "
                f"on, which is {source.name}"
            )
        for name, value in encoder.trained_state().items():
            value.copy_(torch.tensor(weights[name]))
        return encoder

    def describe(self) -> dict[str, Any]:
        """All that `restore` needs besides the weights."""
        return {
            "source": self.source.describe(),
            "layers": self.transformer.config.num_hidden_layers,
            "adapter_rank": self.adapter_rank,
            "fingerprint": self.fingerprint,
        }

    def adapters(self) -> list[nn.Parameter]:
        return [weights for weights in self.transformer.parameters() if weights.requires_grad]

    def trained_state(self) -> dict[str, Tensor]:
        return {
            name: value
            for name, value in self.state_dict().items()
            if not name.startswith("transformer.") or ".lora_" in name
        }

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.transformer.eval()  # without its own dropout, which is slow on a CPU
        return self

    def only_to_run(self, uses_onnx: bool = False) -> Self:
        """Merge the adapters, and move to the best device. It can then train no more.

        A CPU uses int8: in ONNX Runtime if `uses_onnx`, and otherwise in torch where that is fast.
        """
        self.eval()
        with on_one_thread():
            self._merge_adapters()
            if uses_onnx and best_device().type == "cpu":
                self._run_exported = export_transformer(self.transformer)
            if has_int8() and not self._run_exported:
                self._quantize_feed_forward()
        return self.to(best_device())

    def _merge_adapters(self) -> None:
        for name, module in list(self.transformer.named_modules()):
            if isinstance(module, peft.tuners.lora.LoraLayer):
                module.merge()
                self.transformer.set_submodule(name, module.get_base_layer())

    def _quantize_feed_forward(self) -> None:
        for name, module in list(self.transformer.named_modules()):
            if isinstance(module, nn.Linear) and is_feed_forward(module):
                self.transformer.set_submodule(name, Int8Linear(module))

    @torch.no_grad()
    def standardize(self, sentences: Sentences) -> None:
        """A few dimensions of most transformers dwarf the others, which would slow learning."""
        words = self._pooled(sentences)
        self.mean.copy_(words.mean(0))
        self.scale.copy_(1 / words.std(0, correction=0).clamp(min=0.01))

    def forward(self, sentences: Sentences) -> Tensor:
        """[word, width], through all the sentences. A word "" shares the previous one's vector."""
        if all(map(all, sentences)):
            return self.projection.forward(self._standardized(sentences))
        words, indices = _merge_continuations(sentences)
        vectors = self.projection.forward(self._standardized(words))
        return vectors.index_select(0, torch.as_tensor(indices, device=vectors.device))

    @torch.no_grad()
    def run(self, sentences: Sentences) -> Floats:
        return self.forward(sentences).cpu().numpy()

    @torch.no_grad()
    def run_pooled(self, sentences: Sentences) -> Floats:
        """Before the projection, which keeps only what the heads need."""
        return self._standardized(sentences).cpu().numpy()

    def _standardized(self, sentences: Sentences) -> Tensor:
        return (self._pooled(sentences) - self.mean) * self.scale

    def _pooled(self, sentences: Sentences) -> Tensor:
        """The mean of each word's subwords."""
        device, count = self.mean.device, sum(map(len, sentences))
        sums = torch.zeros(count, len(self.mean), device=device)
        sizes = torch.zeros(count, device=device)
        for batch in _batches(self.subwords.rows(sentences), device.type == "cuda"):
            pieces = _padded([row.pieces for row in batch], self.subwords.padding, device)
            words = _padded([row.words for row in batch], NO_WORD, device)
            mask = _padded([np.ones_like(row.words) for row in batch], 0, device)
            states = (self._run_exported or self._run_transformer)(pieces, mask)
            owned = words != NO_WORD
            sums.index_add_(0, words[owned], states[owned].float())
            sizes += words[owned].bincount(minlength=count)
        return sums / sizes[:, None]

    def _run_transformer(self, pieces: Tensor, mask: Tensor) -> Tensor:
        is_halved = self.transformer.dtype == torch.bfloat16
        with torch.autocast(pieces.device.type, torch.bfloat16, enabled=is_halved):
            states: Tensor = self.transformer(input_ids=pieces, attention_mask=mask)[0]
        return states


def _merge_continuations(sentences: Sentences) -> tuple[list[list[str]], Array]:
    """The sentences without their "" words, and for each original word its index among those."""
    merged, is_kept = [], []
    for forms in sentences:
        merged.append([*forms[:1], *filter(None, forms[1:])])
        is_kept += [index == 0 or form != "" for index, form in enumerate(forms)]
    return merged, np.cumsum(is_kept) - 1


def _adapted(transformer: Any) -> list[str]:
    """The names of the linear modules in the upper layers, or of all if layers share theirs."""
    lowest = int(transformer.config.num_hidden_layers * _UNADAPTED)
    names = [name for name, each in transformer.named_modules() if isinstance(each, nn.Linear)]
    depths = [next(map(int, filter(str.isdigit, name.split("."))), 0) for name in names]
    return [name for name, depth in zip(names, depths) if depth >= lowest] or names


def _batches(rows: list[Row], is_on_gpu: bool) -> Iterator[list[Row]]:
    """On a GPU, one more batch costs more than padding does."""
    max_size = _GPU_BATCH_PIECES if is_on_gpu else _BATCH_PIECES
    batch: list[Row] = []
    filled = 0
    for row in sorted(rows, key=lambda row: len(row.pieces)):
        size = len(row.pieces) * (len(batch) + 1)
        # Every batch reads all the weights, which costs as much as a few dozen subwords.
        is_wasteful = size - filled - len(row.pieces) > max(_MOST_PADDING * size, 32)
        if batch and (size > max_size or (is_wasteful and not is_on_gpu)):
            yield batch
            batch, filled = [], 0
        batch.append(row)
        filled += len(row.pieces)
    if batch:
        yield batch


def _padded(arrays: list[Array], filler: int, device: torch.device) -> Tensor:
    return pad_sequence(list(map(torch.from_numpy, arrays)), True, filler).to(device)
