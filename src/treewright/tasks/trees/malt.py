"""Inductive dependency parsing (Nivre 2006): arc-eager, with a classifier that picks each move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.conjunctions import conjunction_table
from treewright.algorithms.neighbours import score_by_neighbours
from treewright.algorithms.sparse_linear import score_linearly
from treewright.algorithms.transitions.oracles import gold_tree
from treewright.algorithms.transitions.search import Search, new_search, parse
from treewright.algorithms.transitions.systems import ARC_EAGER, MOVES, NONE
from treewright.algorithms.transitions.teaching import gold_derivations
from treewright.algorithms.transitions.views import Observer, probe_table
from treewright.tasks.task import Request, Sample
from treewright.tasks.trees.attributes import attribute_keys, edges_of, layers_read
from treewright.tasks.trees.classic import ClassicParser
from treewright.tasks.trees.derivations import transition_steps
from treewright.tasks.trees.feature_model import compile_features, read_features
from treewright.tasks.trees.learners import fit_memory, fit_svm, open_memory, open_svm


class _Classifier(NamedTuple):
    model: Any
    choices: Ints  # [class, (move, label)]
    votes: Floats  # by class
    any_label: int  # for a move that training never showed


def _judge_by_svm(classifier: _Classifier, view: Ints, scores: Floats, labels: Ints) -> None:
    score_linearly(classifier.model, view, classifier.votes)
    _best_of_each_move(classifier, scores, labels)


def _judge_by_memory(classifier: _Classifier, view: Ints, scores: Floats, labels: Ints) -> None:
    score_by_neighbours(classifier.model, view, classifier.votes)
    _best_of_each_move(classifier, scores, labels)


def _best_of_each_move(classifier: _Classifier, scores: Floats, labels: Ints) -> None:
    for move in range(len(scores)):
        scores[move], labels[move] = -np.inf, classifier.any_label
    for index in range(len(classifier.votes)):
        move = classifier.choices[index, 0]
        if classifier.votes[index] > scores[move]:
            scores[move], labels[move] = classifier.votes[index], classifier.choices[index, 1]


class _Learner(NamedTuple):
    fit: Callable[..., dict[str, Any]]
    open: Callable[..., Any]
    judge: Callable[[_Classifier, Ints, Floats, Ints], None]


LEARNERS = {
    "svm": _Learner(fit_svm, open_svm, _judge_by_svm),
    "memory": _Learner(fit_memory, open_memory, _judge_by_memory),
}


def default_features(learner: str) -> list[str]:
    text = files(__package__).joinpath(f"{learner}.features").read_text("utf-8")
    return read_features(text.splitlines(), learner)


@dataclass
class MaltParser(ClassicParser):
    is_projective: ClassVar = True
    offers: ClassVar = ("derivations",)

    learner: str = "svm"
    features: list[str] = field(default_factory=list)  # by default, the learner's
    root_label: str = ""  # no move makes the root's arc

    def __post_init__(self) -> None:
        self._model = compile_features(self.feature_model)
        self._conjunctions = conjunction_table(self._model.features)
        if self.tables:
            choices = self.tables["choices"]
            if not ((choices >= (0, NONE)) & (choices < (MOVES, len(self.names)))).all():
                raise ValueError("the parser has moves or labels that do not exist")
            self._open = LEARNERS[self.learner].open(self.tables, self._conjunctions, len(choices))

    @property
    def feature_model(self) -> list[str]:
        return self.features or default_features(self.learner)

    @property
    def layers_read(self) -> set[str]:
        return layers_read(self._model.attributes)

    def fit(self, samples: Sequence[Sample], seed: int, advance: Callable[[float], None]) -> Self:
        gold = np.concatenate([gold_tree(*self.gold(sample.sentence)) for sample in samples])
        views, choices, _ = gold_derivations(self._search(samples), gold)
        choices, classes = np.unique(choices, axis=0, return_inverse=True)
        tables = LEARNERS[self.learner].fit(self._conjunctions, views, classes.ravel(), seed)
        roots = [sample.sentence.deprels[sample.sentence.heads.index(0)] for sample in samples]
        root_label = max(self.root_labels, key=roots.count)
        tables["choices"] = choices
        return replace(self, features=self.feature_model, root_label=root_label, tables=tables)

    def parse(self, samples: Sequence[Sample], request: Request) -> None:
        if request.derivations and len(samples) > 1:  # only the last sentence's states are kept
            for sample in samples:
                self.parse([sample], request)
            return
        search, choices = self._search(samples), self.tables["choices"]
        votes = np.empty(len(choices), np.float32)
        classifier = _Classifier(self._open(), choices, votes, len(self.root_labels))
        heads, labels, final = parse(search, LEARNERS[self.learner].judge, classifier)
        labels[labels == NONE] = self.root_labels.index(self.root_label)
        if request.derivations:
            names = [self.names[label] for label in labels]
            samples[0].sentence.derivation = transition_steps(search.machine, final, names)
        self.write_all(samples, heads, labels)

    def _search(self, samples: Sequence[Sample]) -> Search:
        words = attribute_keys(samples, self._model.attributes, self.is_lexicalized)
        observer = Observer(probe_table(self._model.probes), words, edges_of(samples))
        return new_search(ARC_EAGER, observer, 1)
