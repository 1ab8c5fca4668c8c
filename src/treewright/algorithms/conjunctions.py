"""Joining several keys into one. Saved models depend on every detail of the hashing."""

import numpy as np

from treewright.algorithms.arrays import Ints
from treewright.algorithms.kernels import kernel

MULTIPLIER = 0x2545F4914F6CDD1D
NONZERO = 1 << 62


def mix(key: int, value: int) -> int:
    # Unsigned, because numba leaves signed overflow undefined.
    mixed = (np.uint64(key) + np.uint64(value)) * np.uint64(MULTIPLIER)
    return np.int64(mixed ^ (mixed >> np.uint64(32)))  # type: ignore[return-value]


def conjunction_table(features: list[list[int]]) -> Ints:
    """For each feature, the columns that it joins, padded with -1."""
    width = max(map(len, features))
    return np.array([columns + [-1] * (width - len(columns)) for columns in features], np.int64)


def conjoin(table: Ints, feature: int, values: Ints) -> int:
    key = mix(0, feature + 1)
    for column in table[feature]:
        if column >= 0:
            key = mix(key, values[column])
    return key | NONZERO


def conjoined(table: Ints, values: Ints) -> Ints:
    """From [instance, column] to each feature's key, as [instance, feature]."""
    keys = np.empty((len(values), len(table)), np.int64)
    _conjoin_all(table, np.ascontiguousarray(values), keys)
    return keys


@kernel
def _conjoin_all(table: Ints, values: Ints, keys: Ints) -> None:
    for instance in range(len(keys)):
        for feature in range(len(table)):
            keys[instance, feature] = conjoin(table, feature, values[instance])
