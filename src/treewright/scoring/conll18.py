"""The metrics of the CoNLL 2018 shared task, with ELAS and EULAS from IWPT 2020."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treewright.document import BLANK, NO_HEAD, Document
from treewright.document.edges import main_relation
from treewright.document.layers import has_layer
from treewright.scoring.alignment import Segmentation, Span, align_words, require_same_text
from treewright.scoring.gold_masks import compute_gold_masks
from treewright.scoring.scores import LENGTH_BANDS, Evaluation, Score, band_of

CONTENT_RELATIONS = {
    *("nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp", "obl", "vocative", "expl", "dislocated"),
    *("advcl", "advmod", "discourse", "nmod", "appos", "nummod", "acl", "amod", "conj", "fixed"),
    *("flat", "compound", "list", "parataxis", "orphan", "goeswith", "reparandum", "root", "dep"),
}
FUNCTION_RELATIONS = {"aux", "cop", "mark", "det", "clf", "case", "cc"}
UNIVERSAL_FEATURES = {
    *("PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr", "Gender", "Animacy", "Number"),
    *("Case", "Definite", "Degree", "VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident"),
    *("Polarity", "Person", "Polite"),
}
METRIC_OF_LAYER = {
    **{"words": "Words", "sentences": "Sentences", "upos": "UPOS", "xpos": "XPOS"},
    **{"feats": "UFeats", "lemmas": "Lemmas", "heads": "UAS", "deprels": "LAS", "deps": "ELAS"},
}

Flags = NDArray[np.bool_]

# Parents are indexes of words in the whole document, or one of these.
_ROOT, _UNATTACHED, _UNALIGNED = -1, -2, -3


class _Words:
    """A document's columns end to end, reduced to what the metrics compare."""

    def __init__(self, document: Document) -> None:
        def column(name: str) -> list[Any]:
            return list(chain.from_iterable(getattr(each, name) for each in document.sentences))

        sizes = np.array([len(sentence) for sentence in document.sentences], dtype=np.intp)
        self.firsts = np.repeat(np.cumsum(sizes) - sizes, sizes)  # of each word's sentence
        self.sentences = np.repeat(np.arange(len(sizes)), sizes)
        self.bands = np.repeat(band_of(sizes), sizes)
        self.upos, self.xpos, self.lemmas = (
            np.array(column(name), dtype=object) for name in ("upos", "xpos", "lemmas")
        )
        self.feats = _map_cells(_universal_features, column("feats"))
        self.relations = _map_cells(main_relation, column("deprels"))
        self.is_content = _map_cells(CONTENT_RELATIONS.__contains__, self.relations).astype(bool)
        self.is_function = _map_cells(FUNCTION_RELATIONS.__contains__, self.relations).astype(bool)
        heads = np.array(column("heads"), dtype=np.intp)
        self.parents = np.select(
            [heads == 0, heads == NO_HEAD], [_ROOT, _UNATTACHED], self.firsts + heads - 1
        )
        self.enhanced_edges = [  # those of empty nodes are skipped, as officially
            (first + word - 1, first + head - 1 if head else _ROOT, label)
            for first, sentence in zip((np.cumsum(sizes) - sizes).tolist(), document.sentences)
            for head, word, label in (sentence.edges("deps") if has_layer(sentence, "deps") else ())
        ]

    def function_children(self) -> NDArray[np.intp]:
        return np.bincount(
            self.parents[self.is_function & (self.parents >= 0)], minlength=len(self.parents)
        )


def score(gold_document: Document, system_document: Document) -> Evaluation:
    """Compare two analyses of one text, on the gold cells that are checked and annotated."""
    gold_units, system_units = Segmentation.of(gold_document), Segmentation.of(system_document)
    require_same_text(gold_units, system_units)
    g, s = np.array(align_words(gold_units, system_units), dtype=np.intp).reshape(-1, 2).T
    gold, system = _Words(gold_document), _Words(system_document)
    in_gold = np.full(len(system.parents) + 2, _UNALIGNED)  # two more, for negative parents
    in_gold[s], in_gold[_ROOT] = g, _ROOT

    masks = compute_gold_masks(gold_document, system_document)
    # A system word counts with the gold word that it is aligned to, or else that it starts in.
    gold_starts = np.array([start for start, _ in gold_units.words], np.intp)
    covering = _find_covering(gold_starts, system_units.words)
    covering[s] = g

    # One flag for each aligned pair of words. In a metric of several columns, a cell that is
    # excluded matches anything.
    upos = gold.upos[g] == system.upos[s]
    xpos = (gold.xpos[g] == system.xpos[s]) | ~masks.xpos[g]
    feats = (gold.feats[g] == system.feats[s]) | ~masks.feats[g]
    lemmas = (gold.lemmas[g] == system.lemmas[s]) | (gold.lemmas[g] == BLANK)
    attached = gold.parents[g] == in_gold[system.parents[s]]
    labelled = attached & (gold.relations[g] == system.relations[s])
    tagged = labelled & upos & feats
    right_children = gold.parents[g][tagged & gold.is_function[g]]
    matches = np.bincount(right_children[right_children >= 0], minlength=len(gold.parents))[g]
    children = (matches == gold.function_children()[g]) & (matches == system.function_children()[s])

    def select_words(
        is_correct: Flags, mask: Flags, in_gold_set: Flags, in_system_set: Flags
    ) -> list[NDArray[np.intp]]:
        """Return the correct, gold, system and aligned words, each as indices of gold words."""
        is_aligned_in_set = in_gold_set[g]
        groups = (
            g[is_correct & is_aligned_in_set],
            np.flatnonzero(in_gold_set),
            covering[in_system_set],
            g[is_aligned_in_set],
        )
        return [indices[mask[indices]] for indices in groups]

    def count_words(groups: list[NDArray[np.intp]]) -> Score:
        return Score(*map(len, groups))

    def count_by_sentence(groups: list[NDArray[np.intp]]) -> NDArray[np.intp]:
        sentence_count = len(gold_document.sentences)
        counts = [np.bincount(gold.sentences[each], minlength=sentence_count) for each in groups]
        return np.stack(counts[:3], axis=1)

    has_arc = masks.heads & masks.deprels
    every_word = np.ones(len(gold.parents), bool), np.ones(len(system.parents), bool)
    content_words = gold.is_content, system.is_content
    word_metrics = {
        "Words": (np.ones(len(g), bool), masks.checked, *every_word),
        "UPOS": (upos, masks.upos, *every_word),
        "XPOS": (xpos, masks.xpos, *every_word),
        "UFeats": (feats, masks.feats, *every_word),
        "AllTags": (upos & xpos & feats, masks.upos, *every_word),
        "Lemmas": (lemmas, masks.lemmas, *every_word),
        "UAS": (attached, masks.heads, *every_word),
        "LAS": (labelled, has_arc, *every_word),
        "CLAS": (labelled, has_arc, *content_words),
        "MLAS": (tagged & children, masks.complete, *content_words),
        "BLEX": (labelled & lemmas, has_arc & masks.lemmas, *content_words),
    }

    def select_spans(spans: list[Span]) -> set[Span]:
        if masks.checked.all():
            return set(spans)
        return set(compress(spans, masks.checked[_find_covering(gold_starts, spans)].tolist()))

    def score_spans(gold_spans: list[Span], system_spans: list[Span]) -> Score:
        gold_set, system_set = select_spans(gold_spans), select_spans(system_spans)
        correct_count, excluded_count = len(gold_set & system_set), len(gold_spans) - len(gold_set)
        return Score(correct_count, len(gold_set), len(system_set), excluded=excluded_count)

    metrics = {
        "Tokens": score_spans(gold_units.tokens, system_units.tokens),
        "Sentences": score_spans(gold_units.sentences, system_units.sentences),
    }
    by_sentence = {}
    for name, (is_correct, mask, in_gold_set, in_system_set) in word_metrics.items():
        groups = select_words(is_correct, mask, in_gold_set, in_system_set)
        metrics[name] = replace(count_words(groups), excluded=int((~mask).sum()))
        by_sentence[name] = count_by_sentence(groups)
    metrics["Words"] = replace(metrics["Words"], aligned=None)

    in_gold_list = in_gold.tolist()
    gold_has_deps, system_has_deps = masks.deps.tolist(), masks.deps[covering].tolist()
    gold_edges = [edge for edge in gold.enhanced_edges if gold_has_deps[edge[0]]]
    system_edges = [
        (in_gold_list[word], in_gold_list[min(parent, len(in_gold_list) + _UNATTACHED)], label)
        for word, parent, label in system.enhanced_edges
        if system_has_deps[word]
    ]
    for name, normalize_label in ("ELAS", str), ("EULAS", _path_without_subtypes):
        edge_score = _edge_score(gold_edges, system_edges, normalize_label)
        metrics[name] = replace(edge_score, excluded=gold_has_deps.count(False))

    by_relation = {
        relation: count_words(
            select_words(
                labelled, has_arc, gold.relations == relation, system.relations == relation
            )
        )
        for relation in sorted({*gold.relations[has_arc], *system.relations[has_arc[covering]]})
    }
    by_length = {
        LENGTH_BANDS[band]: count_words(
            select_words(labelled, has_arc & (gold.bands == band), *every_word)
        )
        for band in np.unique(gold.bands[has_arc])
    }
    own = np.arange(len(system.parents))
    by_word = {"UPOS": np.isin(own, s[upos]), "LAS": np.isin(own, s[labelled])}
    return Evaluation(metrics, by_relation, by_length, by_sentence, by_word=by_word)


def _find_covering(gold_starts: NDArray[np.intp], spans: list[Span]) -> NDArray[np.intp]:
    """Return, for each span, the index of the gold word in which it starts."""
    return np.searchsorted(gold_starts, [start for start, _ in spans], "right") - 1


def _edge_score(
    gold: list[tuple[int, int, str]], system: list[tuple[int, int, str]], key: Callable[[str], str]
) -> Score:
    found = Counter((word, parent, key(label)) for word, parent, label in system)
    right = sum(found[word, parent, key(label)] for word, parent, label in gold) if found else 0
    return Score(right, len(gold), len(system))


def _map_cells(function: Callable[[str], Hashable], cells: Sequence[str] | NDArray[Any]) -> Any:
    results = {cell: function(cell) for cell in set(cells)}
    return np.array([results[cell] for cell in cells], dtype=object)


def _universal_features(cell: str) -> str:
    return "|".join(sorted(f for f in cell.split("|") if f.partition("=")[0] in UNIVERSAL_FEATURES))


def _path_without_subtypes(label: str) -> str:
    return ">".join(map(main_relation, label.split(">")))
