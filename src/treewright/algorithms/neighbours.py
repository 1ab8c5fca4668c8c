"""Memory-based classification: the stored instances nearest to a new one vote on its class.

The search is exact. Instances are sorted by their features, heaviest first, so all that begin with
values too far from the query are passed over at once (Daelemans and van den Bosch 2005).
"""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.conjunctions import conjoin
from treewright.algorithms.tables import number_of

NEIGHBOURS = 9
LEAST_SEEN = 3  # a rarer value's classes say little, so it is simply the same or different
_PRIOR = 1e-3
_CLOSEST = 0.05  # a vote is inverse to the distance plus this, where the heaviest weight is 1


class Query(NamedTuple):
    values: Ints
    reached: Array  # by feature: the distance of the current instance's values before it
    differences: Floats  # by profile; negative until needed
    nearest: Ints
    distances: Array


class Memory(NamedTuple):
    conjunctions: Ints
    features: Ints  # which conjunction each is, heaviest first
    weights: Floats
    slots: Ints  # of a KeyIndex, which numbers the values of all the features
    profiles: Floats  # [profile, class]: the chance of each class, given a value
    profile_of: Array  # by value. 0 for a rare one.
    instances: Array  # [instance, feature], sorted
    classes: Array
    priors: Array  # by class: a tiny vote, for when the neighbours' choices are ruled out
    shared: Array  # by instance: how many values it begins with that the one before does too
    skips: Array  # [instance, feature]: the next instance that differs by that feature
    query: Query


def memory_of(
    conjunctions: Ints,
    features: Ints,
    weights: Floats,
    slots: Ints,
    instances: Array,
    classes: Array,
) -> Memory:
    """`instances` must be sorted, and hold numbers from 1."""
    count = len(instances)
    seen = np.bincount(instances.ravel())
    profile_of = ((seen >= LEAST_SEEN).cumsum() * (seen >= LEAST_SEEN)).astype(np.int32)
    shape = int(profile_of.max()) + 1, int(classes.max()) + 1
    cells = profile_of[instances] * np.int64(shape[1]) + classes[:, None]
    counts = np.bincount(cells.ravel(), minlength=shape[0] * shape[1]).reshape(shape)
    profiles = (counts / counts.sum(1, keepdims=True).clip(1)).astype(np.float32)
    shared = np.append(0, (instances[1:] == instances[:-1]).cumprod(1).sum(1)).astype(np.int32)
    skips = np.empty(instances.shape, np.int32)
    for feature in range(len(features)):
        starts = np.append(np.flatnonzero(shared <= feature), count)
        skips[:, feature] = np.repeat(starts[1:], np.diff(starts))
    priors = np.bincount(classes) / count * _PRIOR
    tables = slots, profiles, profile_of, instances, classes, priors, shared, skips
    return Memory(conjunctions, features, weights, *tables, _new_query(len(features), shape[0]))


def for_another_thread(memory: Memory) -> Memory:
    return memory._replace(query=_new_query(len(memory.weights), len(memory.profiles)))


def _new_query(features: int, profiles: int) -> Query:
    return Query(
        np.empty(features, np.int64),
        np.zeros(features + 1, np.float64),
        np.empty(profiles, np.float32),
        np.empty(NEIGHBOURS, np.int64),
        np.empty(NEIGHBOURS, np.float64),
    )


def score_by_neighbours(memory: Memory, values: Ints, scores: Floats) -> None:
    for feature in range(len(memory.weights)):
        key = conjoin(memory.conjunctions, memory.features[feature], values)
        memory.query.values[feature] = number_of(key, memory.slots)
    for profile in range(len(memory.query.differences)):
        memory.query.differences[profile] = -1
    for rank in range(NEIGHBOURS):
        memory.query.distances[rank] = np.inf
    # Those that begin like the query come first, since they soon rule out most others.
    first, stop = _narrowest(memory)
    _scan(memory, first, stop)
    _scan(memory, stop, len(memory.instances))
    _scan(memory, 0, first)
    for index in range(len(scores)):
        scores[index] = memory.priors[index] if index < len(memory.priors) else 0
    for rank in range(min(NEIGHBOURS, len(memory.instances))):
        scores[memory.classes[memory.query.nearest[rank]]] += 1 / (
            memory.query.distances[rank] + _CLOSEST
        )


def _narrowest(memory: Memory) -> tuple[int, int]:
    """The shortest run that begins like the query and is long enough to choose from."""
    first, stop = 0, len(memory.instances)
    for feature in range(len(memory.weights)):
        at = first
        while at < stop and memory.instances[at, feature] != memory.query.values[feature]:
            at = memory.skips[at, feature]
        if at >= stop or memory.skips[at, feature] - at < 4 * NEIGHBOURS:
            break
        first, stop = at, memory.skips[at, feature]
    return first, stop


def _scan(memory: Memory, instance: int, stop: int) -> None:
    feature, reached, distances = 0, memory.query.reached, memory.query.distances
    while instance < stop:
        difference = _difference(
            memory, memory.query.values[feature], memory.instances[instance, feature]
        )
        distance = reached[feature + 1] = reached[feature] + memory.weights[feature] * difference
        if distance >= distances[-1]:
            instance = memory.skips[instance, feature]
        elif feature + 1 < len(memory.weights):
            feature += 1
            continue
        else:
            _insert(memory, instance, distance)
            instance += 1
        if instance < stop:
            feature = min(feature, memory.shared[instance])


def _difference(memory: Memory, ours: int, theirs: int) -> float:
    """The value difference metric (Cost and Salzberg 1993), from 0 to 1."""
    one, other = memory.profile_of[ours], memory.profile_of[theirs]
    if ours == theirs or not one or not other:
        return 0.0 if ours == theirs else 1.0
    if (
        memory.query.differences[other] < 0
    ):  # a value belongs to one feature, so to one of the query's
        total = np.float32(0)
        for index in range(memory.profiles.shape[1]):
            total += abs(memory.profiles[one, index] - memory.profiles[other, index])
        memory.query.differences[other] = total / 2
    return float(memory.query.differences[other])


def _insert(memory: Memory, instance: int, distance: float) -> None:
    rank = NEIGHBOURS - 1
    while rank and distance < memory.query.distances[rank - 1]:
        memory.query.nearest[rank] = memory.query.nearest[rank - 1]
        memory.query.distances[rank] = memory.query.distances[rank - 1]
        rank -= 1
    memory.query.nearest[rank], memory.query.distances[rank] = instance, distance
