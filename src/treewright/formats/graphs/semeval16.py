"""SemEval-2016: CoNLL-X's ten columns, with a row for each of a word's heads."""

from treewright.document import BLANK, Edge, Sentence
from treewright.document.edges import in_order
from treewright.formats.conllu.sentences import FaultError
from treewright.formats.graphs.table import Row, Table, Variant

_HEAD, _LABEL = 6, 7


def _build(table: Table) -> Sentence:
    table.require(_LABEL + 1, "SemEval-2016")
    words: list[Row] = []
    arcs = []
    for line, cells in table.rows:
        if not words or cells[:2] != words[-1].cells[:2]:
            tag = cells[3] if cells[4] == BLANK else cells[4]
            words.append(Row(line, [*cells[:3], BLANK, tag, cells[5], *[BLANK] * 4]))
        arcs.append((line, cells[_HEAD], len(words), cells[_LABEL]))
    sentence, edges = table.sentence(words), set()
    heads = {str(id): id for id in range(len(words) + 1)}
    for line, head, dependent, label in arcs:
        if head in heads:
            edges.add(Edge(heads[head], dependent, label))
        elif head != BLANK:
            cause = f"HEAD is {head[:40]!r}, where _ or an id from 0 to {len(words)} belongs"
            raise FaultError((line, cause))
    sentence.semantics = in_order(edges) or None
    return sentence


def _render(sentence: Sentence) -> str:
    arcs: list[list[str]] = [[] for _ in sentence.forms]
    for head, dependent, label in in_order(sentence.edges("semantics")):
        arcs[dependent - 1].append(f"{head}\t{label}")
    words = zip(sentence.forms, sentence.lemmas, sentence.tags, sentence.feats, arcs)
    return "\n".join(
        f"{id}\t{form}\t{lemma}\t{tag}\t{tag}\t{feats}\t{arc}\t_\t_"
        for id, (form, lemma, tag, feats, own) in enumerate(words, 1)
        for arc in own or ["_\t_"]
    )


SEMEVAL16 = Variant("semeval16", _build, _render)
