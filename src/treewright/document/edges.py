"""A graph over the words, as a list of edges. A word may have any number of heads."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

TOP_LABEL = "top"  # where a format gives tops none


class Edge(NamedTuple):
    """Words are named by their ids. An edge from 0 makes its dependent a *top*."""

    head: int
    dependent: int
    label: str


def main_relation(label: str) -> str:
    """Without its subtype."""
    return label.partition(":")[0]


def in_order(edges: Iterable[Edge]) -> list[Edge]:
    return sorted(edges, key=lambda edge: (edge.dependent, edge.head, edge.label))


def clipped_edges(edges: Iterable[Edge], start: int, stop: int) -> list[Edge]:
    """The graph of the words `start:stop`."""
    return [
        Edge(head and head - start, dependent - start, label)
        for head, dependent, label in edges
        if start < dependent <= stop and (start < head <= stop or not head)
    ]


def edge_fault(edges: Iterable[Edge], size: int) -> str | None:
    for edge in edges:
        if not (0 <= edge.head <= size and 0 < edge.dependent <= size):
            return f"{edge} is out of range: the sentence has {size} words"
    return None


def edges_in_deps(cells: Sequence[str]) -> Iterator[Edge]:
    """From CoNLL-U's DEPS column, less the edges of empty nodes."""
    for dependent, cell in enumerate(cells, 1):
        for head, _, label in (edge.partition(":") for edge in cell.split("|")):
            if head.isdecimal() and len(head) < 10 and label:
                yield Edge(int(head), dependent, label)


def as_deps(edges: Iterable[Edge], size: int) -> list[str]:
    cells: list[list[str]] = [[] for _ in range(size)]
    for head, dependent, label in sorted(edges):
        cells[dependent - 1].append(f"{head}:{label}")
    return ["|".join(cell) or "_" for cell in cells]


def reachable(edges: Iterable[Edge], start: int = 0) -> set[int]:
    """The words that a path leads to: from a top, or from the word `start`."""
    dependents: dict[int, list[int]] = {}
    for head, dependent, _ in edges:
        dependents.setdefault(head, []).append(dependent)
    reached = dependents.pop(start, [])
    for word in reached:
        reached += dependents.pop(word, [])
    return {*reached}
