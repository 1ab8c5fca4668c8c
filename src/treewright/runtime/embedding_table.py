"""A network's embeddings, and their storage in few bits."""

from typing import NamedTuple, Self

import numpy as np

from treewright.algorithms.arrays import Array, Floats

# Rows are in order of frequency. Each tier has its bits per value and the row where it ends.
_TIERS = ((8, 2_000), (4, 16_000), (2, None))
# The step between levels with the least squared error on a unit normal distribution (Max 1960).
_OPTIMAL_STEPS = {4: 0.3352, 2: 0.9957}
_INT8_LIMIT = 127


class EmbeddingTable(NamedTuple):
    """Row `i` is `values[i] * scales[i]`. `values` is [row, hidden], as int8 or float32."""

    values: Array
    scales: Floats

    @classmethod
    def from_floats(cls, rows: Array) -> Self:
        """Wrap rows that are not quantized."""
        return cls(np.ascontiguousarray(rows, np.float32), np.ones(len(rows), np.float32))

    @classmethod
    def load(cls, arrays: dict[str, Array], hidden_size: int) -> Self:
        """Unpack the arrays that `quantize_embeddings` made, or take a table of `floats`."""
        if "floats" in arrays:
            table = cls.from_floats(arrays["floats"])
        else:
            tiers = [_unpack(arrays[f"{bits}-bit"], bits, hidden_size) for bits, _ in _TIERS]
            table = cls(np.concatenate(tiers), arrays["scales"].astype(np.float32).ravel())
        if table.values.shape != (len(table.scales), hidden_size):
            raise ValueError(f"the embeddings have the wrong shape, {table.values.shape}")
        return table

    def dequantize(self) -> Floats:
        """Return the rows as floats, [row, hidden]."""
        return np.asarray(self.values * self.scales[:, None], np.float32)


def quantize_embeddings(rows: Floats) -> dict[str, Array]:
    """Round [row, hidden] with a scale for each row, and with fewer bits for later rows."""
    arrays, scales, start = {}, [], 0
    for bits, stop in _TIERS:
        tier = rows[start:stop]
        start += len(tier)
        if bits == 8:
            arrays["8-bit"], tier_scales = _round_to_bytes(tier)
        else:
            arrays[f"{bits}-bit"], tier_scales = _round_and_pack(tier, bits)
        scales.append(tier_scales)
    return arrays | {"scales": np.concatenate(scales).astype(np.float16)}


def _round_to_bytes(rows: Floats) -> tuple[Array, Array]:
    scales = np.abs(rows).max(axis=1, keepdims=True) / _INT8_LIMIT
    return np.round(rows / scales.clip(min=1e-12)).astype(np.int8), scales[:, 0]


def _round_and_pack(rows: Floats, bits: int) -> tuple[Array, Array]:
    """The levels are the odd integers around zero. Each byte holds several, the first lowest."""
    max_code = (1 << bits) - 1
    steps = _OPTIMAL_STEPS[bits] * np.sqrt(np.square(rows).mean(axis=1, keepdims=True))
    codes = np.round(rows / steps.clip(min=1e-12) + max_code / 2).clip(0, max_code)
    levels = 2 * codes - max_code
    scales = (rows * levels).sum(axis=1) / np.square(levels).sum(axis=1)  # least squares
    shifts = np.arange(0, 8, bits, dtype=np.uint8)
    grouped = codes.astype(np.uint8).reshape(len(rows), rows.shape[1] // len(shifts), len(shifts))
    return (grouped << shifts).sum(axis=2, dtype=np.uint8), scales


def _unpack(packed: Array, bits: int, hidden_size: int) -> Array:
    if bits == 8:
        return packed.view(np.int8)
    max_code = (1 << bits) - 1
    codes = (np.arange(256)[:, None] >> np.arange(0, 8, bits)) & max_code
    # One integer holds all the levels of a byte, so that a look-up copies them at once.
    levels_by_byte = (2 * codes - max_code).astype(np.int8).view(f"i{8 // bits}").ravel()
    levels = levels_by_byte.take(packed.view(np.uint8)).view(np.int8)
    return np.asarray(levels.reshape(len(packed), hidden_size))
