"""Encoded training examples, in memory or on disk, and their padded batches."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

import numpy as np

from treewright.algorithms.arrays import Array, Flags, Ints
from treewright.tasks.task import MASKED

Columns = dict[str, Array]  # many examples end to end, as `pack_examples` gives them

_LENGTHS, _ROWS, _PRESENT = "lengths", "rows", "present"
_WORD_TARGETS, _PAIR_TARGETS = "targets.", "pair-targets."
_PAIR_TARGET_RANK = 3  # [position, position, value]


class Example(NamedTuple):
    """One sentence, or one window of running text."""

    rows: Array  # [position, feature], in the network's vocabulary
    present: Flags  # false where a position only separates others
    targets: dict[str, Ints]  # by head
    forms: Sequence[list[str]] = ()  # the sequences that a pretrained encoder reads


class Batch(NamedTuple):
    """The fields of Example, padded, with a first axis for the example."""

    rows: Array
    present: Flags
    targets: dict[str, Array]
    forms: list[list[str]]


class ExampleSet(Protocol):
    """Examples that may share a batch."""

    lengths: Ints

    def collate(self, indices: Ints) -> Batch:
        """Return the examples at `indices`, in arrays that the caller may overwrite."""


class MemoryExamples:
    """An ExampleSet over a list."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self.lengths = np.array([len(example.rows) for example in examples], np.int64)

    def collate(self, indices: Ints) -> Batch:
        """See ExampleSet."""
        chosen = [self._examples[index] for index in indices.tolist()]
        return Batch(
            _pad([example.rows for example in chosen], 0),
            _pad([example.present for example in chosen], False),
            {
                name: _pad([example.targets[name] for example in chosen], MASKED)
                for name in chosen[0].targets
            },
            [forms for example in chosen for forms in example.forms],
        )


class DiskExamples:
    """An ExampleSet over memory-mapped files. Only the examples' offsets stay in memory."""

    def __init__(self, directory: Path, packs: Iterable[Columns]) -> None:
        """Write `packs`, which all have the same columns, to files in `directory`."""
        directory.mkdir(parents=True, exist_ok=True)
        files: dict[str, BinaryIO] = {}
        templates: Columns = {}
        with ExitStack() as stack:
            for pack in packs:
                for name, column in pack.items():
                    if name not in files:
                        files[name] = stack.enter_context((directory / name).open("wb"))
                        templates[name] = column[:0].copy()
                    files[name].write(np.ascontiguousarray(column).data)
        self._columns = {
            name: np.asarray(np.memmap(directory / name, template.dtype, "r")).reshape(
                -1, *template.shape[1:]
            )
            for name, template in templates.items()
        }
        self.lengths = self._columns.pop(_LENGTHS, np.zeros(0)).astype(np.int64)
        self._offsets = self.lengths.cumsum() - self.lengths
        self._pair_offsets = (self.lengths**2).cumsum() - self.lengths**2

    def collate(self, indices: Ints) -> Batch:
        """See ExampleSet."""
        lengths = self.lengths[indices, None]
        steps = np.arange(lengths.max())
        is_inside = steps < lengths
        positions = self._offsets[indices, None] + steps
        targets = {}
        for name in self._columns:
            if name.startswith(_WORD_TARGETS):
                column = self._gather(name, positions, is_inside, MASKED)
                targets[name.removeprefix(_WORD_TARGETS)] = column
            elif name.startswith(_PAIR_TARGETS):
                row_starts = self._pair_offsets[indices, None] + steps * lengths
                is_pair = is_inside[:, :, None] & is_inside[:, None]
                column = self._gather(name, row_starts[..., None] + steps, is_pair, MASKED)
                targets[name.removeprefix(_PAIR_TARGETS)] = column
        rows = self._gather(_ROWS, positions, is_inside, 0)
        return Batch(rows, self._gather(_PRESENT, positions, is_inside, False), targets, [])

    def _gather(self, name: str, positions: Ints, is_inside: Flags, filler: int) -> Array:
        values: Array = self._columns[name].take(positions, axis=0, mode="clip")
        values[~is_inside] = filler
        return values


def pack_examples(examples: Sequence[Example]) -> Columns:
    """Concatenate `examples` for DiskExamples, without their `forms`."""
    if not examples:
        return {}
    columns = {
        _LENGTHS: np.array([len(example.rows) for example in examples], np.int32),
        _ROWS: np.concatenate([example.rows for example in examples], dtype=np.int32),
        _PRESENT: np.concatenate([example.present for example in examples]),
    }
    for name, first in examples[0].targets.items():
        targets = [example.targets[name] for example in examples]
        if first.ndim == _PAIR_TARGET_RANK:
            flattened = [each.reshape(-1, each.shape[-1]) for each in targets]
            columns[_PAIR_TARGETS + name] = np.concatenate(flattened)
        else:
            columns[_WORD_TARGETS + name] = np.concatenate(targets, dtype=np.int32)
    return columns


def _pad(arrays: list[Array], filler: int) -> Array:
    shape = (len(arrays), *map(max, zip(*(array.shape for array in arrays))))
    padded = np.full(shape, filler, arrays[0].dtype)
    for row, array in zip(padded, arrays):
        row[(*map(slice, array.shape),)] = array
    return padded
