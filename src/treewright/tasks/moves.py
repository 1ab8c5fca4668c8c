"""A move head's tables, as compiled code takes them."""

from treewright.algorithms.arrays import Floats
from treewright.algorithms.move_network import MoveNetwork, move_network
from treewright.algorithms.transitions.views import SMALL_VALUES
from treewright.errors import ModelError
from treewright.tasks.task import MoveLabels, Scorer


def checked_network(
    head: MoveLabels, vectors: Floats, score: Scorer, prefix: str = ""
) -> MoveNetwork:
    """Compiled code trusts the shapes, so they are checked."""
    words = score(f"{prefix}slot_projection", vectors)
    values, output = (score.weights(f"{prefix}action_mlp.{name}") for name in ("values", "output"))
    hidden = words.shape[-1] // head.slots
    if (words.shape, values.shape, output.shape) != (
        (*vectors.shape[:2], head.slots * hidden),
        (head.probes, 1 + SMALL_VALUES, hidden),
        (head.moves, hidden // 2),
    ):
        raise ModelError("the model is damaged: its parser's tables do not fit each other")
    return move_network(words, values, output)
