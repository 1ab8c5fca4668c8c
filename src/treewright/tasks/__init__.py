"""Tasks turn annotation into targets for a head, and the head's scores back into annotation."""

from treewright.tasks.graphs.edges import GraphTask
from treewright.tasks.graphs.enhanced import Enhanced
from treewright.tasks.graphs.semantic import Roles, Semantics
from treewright.tasks.lemmas import Lemmas
from treewright.tasks.parser import Parser
from treewright.tasks.phrases import neural as phrases
from treewright.tasks.phrases.pcfg import PcfgParser
from treewright.tasks.senses import Frames, Senses
from treewright.tasks.tags import SeparateXpos, Tags
from treewright.tasks.task import Task
from treewright.tasks.trees import graph, transition
from treewright.tasks.trees.malt import MaltParser
from treewright.tasks.trees.mst import MstParser
from treewright.tasks.trees.tagging import TaggingParser

# In the order in which they predict: lemmas read tags, and senses lemmas. Parsers follow.
WORD_TASKS: dict[str, type[Task]] = {
    "tags": Tags,
    "xpos": SeparateXpos,
    "lemmas": Lemmas,
    "senses": Senses,
    "frames": Frames,
}

PARSERS: dict[str, type[Parser]] = {
    "graph": graph.GraphParser,
    "eisner": graph.EisnerParser,
    "second-order": graph.SecondOrderParser,
    "arc-eager": transition.ArcEagerParser,
    "arc-standard": transition.ArcStandardParser,
    "swap": transition.SwapParser,
    "easy-first": transition.EasyFirstParser,
    "tagging": TaggingParser,
    "malt": MaltParser,
    "mst": MstParser,
    "chart": phrases.ChartParser,
    "shift-reduce": phrases.ShiftReduceParser,
    "tetra": phrases.TetraParser,
    "pcfg": PcfgParser,
}
DEFAULT_PARSERS = {"heads": "graph", "brackets": "chart"}

# These come last, since they read the tree.
GRAPH_TASKS: dict[str, type[GraphTask]] = {
    kind.layer: kind for kind in (Enhanced, Semantics, Roles)
}


def name_of(parser: Parser) -> str:
    return next(name for name, kind in PARSERS.items() if type(parser) is kind)
