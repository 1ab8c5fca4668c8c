"""One file for each family of metrics."""

from treewright.document import Document
from treewright.document.layers import gold_layers, kind_of, layers_in
from treewright.errors import InputError
from treewright.garbage import without_collection
from treewright.scoring import conll18, evalb, graphs
from treewright.scoring.scores import Evaluation

METRIC_OF_LAYER = conll18.METRIC_OF_LAYER | {"brackets": "Brackets"} | graphs.METRIC_OF_LAYER
_NAMES = {"brackets": "phrase trees", "semantics": "semantic graphs"}


@without_collection()
def score(gold: Document, system: Document) -> Evaluation:
    """By the metrics of the gold document's kind."""
    wanted, found = gold_layers(gold.sentences), layers_in(system.sentences)
    kind = kind_of(wanted)
    if kind == "brackets" and all(each.brackets is not None for each in system.sentences):
        return evalb.score(gold, system)
    if "semantics" in wanted & found and "semantics" in (kind, kind_of(found)):
        return graphs.score_semantics(gold, system)
    if name := _NAMES.get(kind) or _NAMES.get(kind_of(found)):
        raise InputError(
            f"one side has {name}, and the other has not. Use `convert` on either one."
        )
    scores = conll18.score(gold, system)
    for layer, scorer in ("semantics", graphs.score_semantics), ("roles", graphs.score_roles):
        if layer in wanted & found:
            more = scorer(gold, system)
            by_sentence = scores.by_sentence | more.by_sentence
            scores = Evaluation(scores | more, more.by_relation, more.by_length, by_sentence)
    return scores
