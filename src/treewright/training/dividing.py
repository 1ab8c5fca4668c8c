"""Fitting a divider, by ridge regression with one example for each distinct unit."""

from collections import defaultdict

import numpy as np

from treewright.algorithms.arrays import Array
from treewright.runtime.divider import Divider, unit_forms, vectors_of
from treewright.runtime.network import Encode
from treewright.spelling.characters import fold
from treewright.spelling.contact_details import is_contact_detail
from treewright.tasks.boundaries import FINAL, INSIDE, Boundaries, divides, gold_of
from treewright.training.corpus import MOST_WORDS_IF_TINY
from treewright.training.plan import Plan

_RIDGE = 0.2
_BIAS_SCALE = 0.5  # beside vectors of length 1
_FEWEST_EXAMPLES = 30
_MOST_ERROR = 0.9  # as a share of the error with the affixes alone


def learn_divider(plan: Plan, task: Boundaries, encode: Encode) -> Divider | None:
    """None where the segmenter has seen enough itself, or the encoder does not know better."""
    inherited = sum(file["words"] for file in plan.parent.info["data"]) if plan.parent else 0
    if not plan.target.samples or plan.target.words + inherited > MOST_WORDS_IF_TINY:
        return None
    document = plan.target.document()
    gold = gold_of(document, task.unspaced_scripts)
    [lasts] = (gold.labels != INSIDE).nonzero()
    starts, labels = gold.atoms.starts[np.append(0, lasts[:-1] + 1)], gold.labels[lasts]
    forms = unit_forms(document.text, starts, gold.atoms.ends[lasts])
    is_divided = divides(labels)
    places = defaultdict(list)
    for unit, form in enumerate(forms):
        if task.mwt_rules.productive_affixes(form) and not is_contact_detail(form):
            places[fold(form)].append(unit)
    if len(places) < _FEWEST_EXAMPLES:
        return None

    firsts = np.array([units[0] for units in places.values()])
    vectors = vectors_of(firsts, forms, labels >= FINAL, encode)
    mean = vectors.mean(axis=0)
    scale = np.linalg.norm(vectors - mean, axis=1).mean() or 1
    affixes = [task.mwt_rules.productive_affixes(forms[unit]) for unit in firsts]
    kinds, kind_of = np.unique(affixes, return_inverse=True)
    indicators = np.eye(len(kinds))[kind_of] * _BIAS_SCALE
    features = np.hstack([(vectors - mean) / scale, indicators])
    signs = is_divided[firsts] * 2.0 - 1
    solution, error = _ridge(features, signs)
    if error > _MOST_ERROR * _ridge(indicators, signs)[1]:
        return None
    weights = (solution[: len(mean)] / scale).astype(np.float32)
    biases = solution[len(mean) :] * _BIAS_SCALE - mean @ weights
    answers = {form: set(is_divided[units].tolist()) for form, units in places.items()}
    verdicts = {form: each.pop() for form, each in answers.items() if len(each) == 1}
    return Divider(verdicts, dict(zip(kinds.tolist(), biases.tolist())), weights, encode)


def _ridge(features: Array, signs: Array) -> tuple[Array, float]:
    """The weights, and the squared error on examples that are left out one by one."""
    inverse = np.linalg.inv(features @ features.T + _RIDGE * np.eye(len(signs)))
    shares = inverse @ signs
    return features.T @ shares, float(np.square(shares / inverse.diagonal()).sum())
