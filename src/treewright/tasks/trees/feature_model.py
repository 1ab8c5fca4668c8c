"""Feature models: what a transition parser looks at, in a notation that users can write.

A line is a feature, which joins one or more terms such as `upos(stack1)`, `deprel(stack0.left)`
or `form(buffer0-1)`. docs/parsers.md has the whole notation.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from treewright.algorithms.transitions import systems, views
from treewright.algorithms.transitions.views import Probe
from treewright.errors import InputError
from treewright.tasks.trees.attributes import WORD_ATTRIBUTES

MOST_TERMS = 1000

_OF_THE_STATE = {
    "deprel": views.RELATION,
    "lefts": views.LEFT_COUNT,
    "rights": views.RIGHT_COUNT,
    "distance": views.DISTANCE,
}
_LISTS = {"stack": systems.STACK, "buffer": systems.BUFFER}
_STEPS = {"head": views.TO_HEAD, "left": systems.LEFTMOST, "right": systems.RIGHTMOST}
_ADDRESS = r"(stack|buffer)([0-9])((?:\.(?:head|left|right)){0,9})([+-][0-9])?"
_TERM = re.compile(rf"([A-Za-z0-9\[\]]+)\(({_ADDRESS})\)")


class FeatureModel(NamedTuple):
    attributes: list[str]  # the columns of a sentence that the probes read
    probes: list[Probe]
    features: list[list[int]]  # the probes that each joins


def read_features(lines: Iterable[str], name: str) -> list[str]:
    """The lines that hold a feature, checked, and without their comments."""
    features = []
    for number, line in enumerate(lines, 1):
        feature = " ".join(line.partition("#")[0].split())
        try:
            compile_features([feature])
        except ValueError as error:
            raise InputError(f"{name}:{number}: {error}") from None
        features += [feature] if feature else []
    if not 0 < len(" ".join(features).split()) <= MOST_TERMS:
        raise InputError(f"{name} must have from 1 to {MOST_TERMS:,} terms, such as upos(stack0)")
    return list(dict.fromkeys(features))


def compile_features(features: Iterable[str]) -> FeatureModel:
    attributes: dict[str, int] = {}
    probes: dict[Probe, int] = {}
    joined = [
        [probes.setdefault(_probe(term, attributes), len(probes)) for term in feature.split()]
        for feature in features
    ]
    return FeatureModel(list(attributes), list(probes), joined)


def probe_at(address: str, attribute: int) -> Probe:
    match = re.fullmatch(_ADDRESS, address)
    assert match
    which, depth, steps, offset = match.groups("0")
    path = [systems.LINK] * int(depth) + [_STEPS[step] for step in steps.split(".")[1:]]
    return Probe(attribute, _LISTS[which], tuple(path), int(offset))


def _probe(term: str, attributes: dict[str, int]) -> Probe:
    if not (match := _TERM.fullmatch(term)):
        raise ValueError(
            f"{term[:60]!r} is not a term like upos(stack1), deprel(stack0.left) or "
            "form(buffer0-1). Spaces go only between terms."
        )
    attribute, address, *_, offset = match.groups()
    if attribute in _OF_THE_STATE:
        if offset and attribute != "distance":
            raise ValueError(f"in {term}, {attribute} cannot be read at an offset")
        return probe_at(address, _OF_THE_STATE[attribute])
    known = [*WORD_ATTRIBUTES, *_OF_THE_STATE]
    is_shouted = attribute.isupper() and attribute.lower() in known
    is_feature = attribute[0].isupper() and not is_shouted
    if attribute not in known and not is_feature:
        raise ValueError(
            f"{attribute[:60]!r} is no attribute; choose from {', '.join(known)}, "
            "or a name in FEATS such as Case"
        )
    return probe_at(address, attributes.setdefault(attribute, len(attributes)))
