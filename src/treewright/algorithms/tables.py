"""Looking up hashed keys, and summing the vectors that they name."""

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.kernels import kernel

_SHORT_KEY_MASK = (1 << 32) - 1


def shorten_keys(keys: Array) -> Array:
    """Return the low 32 bits of each key, which is what a model stores."""
    return keys.astype(np.uint32)


class KeyIndex:
    """Numbers distinct, well-mixed, non-zero keys from 1. Any other key gets 0.

    If `keys` came from `shorten_keys`, a look-up compares only the bits that they have.
    """

    def __init__(self, keys: Array) -> None:
        self.keys = keys
        self._mask = _SHORT_KEY_MASK if keys.dtype == np.uint32 else -1
        # An open-addressing table of (key, number), at most half full.
        self.slots = np.zeros((2 << len(keys).bit_length(), 2), np.int64)
        _insert(np.ascontiguousarray(keys, np.int64).reshape(len(keys)), self.slots)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Array) -> Ints:
        """Return the number of each key, in the shape of `keys`."""
        numbers = np.empty(keys.shape, np.int64)
        _find(keys.astype(np.int64, copy=False).ravel(), self._mask, self.slots, numbers.ravel())
        return numbers

    def sum_rows(self, values: Array, scales: Floats, keys: Ints) -> Floats:
        """For each row of `keys`, sum the scaled rows of `values` that the known keys name."""
        sums = np.zeros((len(keys), values.shape[1]), np.float32)
        _sum_rows(self.find(keys), values, scales, sums)
        return sums


def number_of(key: int, slots: Ints) -> int:
    """`KeyIndex.find`, for kernels."""
    return int(slots[_slot_of(key, slots), 1]) if key else 0


def _slot_of(key: int, slots: Ints) -> int:
    slot = key & (len(slots) - 1)
    while slots[slot, 0] != key and slots[slot, 0] != 0:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _insert(keys: Ints, slots: Ints) -> None:
    for index in range(len(keys)):
        slot = _slot_of(keys[index], slots)
        slots[slot, 0], slots[slot, 1] = keys[index], index + 1


@kernel
def _find(keys: Ints, mask: int, slots: Ints, numbers: Ints) -> None:
    for index in range(len(keys)):
        numbers[index] = number_of(keys[index] & mask, slots)


@kernel
def _sum_rows(rows: Ints, values: Array, scales: Floats, sums: Floats) -> None:
    for item in range(len(rows)):
        for row in rows[item]:
            if row:
                scale = scales[row]
                for column in range(values.shape[1]):
                    sums[item, column] += np.float32(values[row, column]) * scale
