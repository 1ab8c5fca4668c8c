"""Finding and repairing the arcs of dependency trees that break a set of rules.

Words of several trees lie end to end. A word's `distance` leads to its head, and is 0 for a root.
"""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Flags, Floats, Ints
from treewright.algorithms.kernels import kernel

LEFT, RIGHT = range(2)  # where a dependent is, seen from its head
SIDE_COUNT = 2
_PENALTY = 100  # outweighs a network's scores, but not the bonus of a label that the user keeps


class RuleMasks(NamedTuple):
    """Each rule has a bit. An arc breaks the rules whose bits are set in all five look-ups."""

    labels: Ints
    head_labels: Ints
    tags: Ints
    head_tags: Ints
    sides: Ints


def find_violations(masks: RuleMasks, distances: Ints, labels: Ints, tags: Ints) -> Ints:
    """Return, for each word, the bits of the rules that its arc breaks."""
    violations = np.empty(len(labels), np.int64)
    _find_violations(masks, distances, labels, tags, violations)
    return violations


def find_crossing_arcs(distances: Ints, offsets: Ints, is_selected: Flags) -> Flags:
    """Return whether each selected word's arc crosses another. `offsets` delimit the trees."""
    is_crossing = np.zeros(len(distances), bool)
    _find_crossing_arcs(distances, offsets, is_selected, is_crossing)
    return is_crossing


def choose_labels(
    masks: RuleMasks, scores: Floats, distances: Ints, tags: Ints, roles: Ints
) -> tuple[Ints, bool]:
    """Return the best labelling that breaks no rule, and whether a head then has a role twice.

    `scores` is [word, label]. `roles` is by label: a positive number for a role, 0 for none, and
    -1 for the labels of a root, which come first. In a tree with a broken rule or a repeated role,
    `scores` is changed so that no single label can be replaced by one that breaks a rule.
    """
    labels, has_repeated_role = np.empty(len(scores), np.int64), np.zeros(1, bool)
    workspace = np.zeros((4, len(scores)), np.int64)
    totals = np.empty_like(scores)
    _choose_labels(
        masks, scores, distances, tags, roles, workspace, totals, labels, has_repeated_role
    )
    return labels, bool(has_repeated_role[0])


def repair_heads(
    masks: RuleMasks,
    arc_scores: Floats,
    label_scores: Floats,
    distances: Ints,
    tags: Ints,
    roles: Ints,
    is_punctuation: Flags,
) -> None:
    """Change `distances` where a new head is the cheapest way to follow the rules.

    A word under a head that may not have it moves up to its grandparent, unless relabelling either
    costs less. Each word of `is_punctuation` becomes a leaf, and takes the best head for which its
    arc crosses no other. `arc_scores` is [sentence, word, head].
    """
    labels = np.empty(len(distances), np.int64)
    _repair_heads(masks, arc_scores, label_scores, distances, tags, roles, is_punctuation, labels)


def _get_context_bits(masks: RuleMasks, distances: Ints, tags: Ints, word: int) -> int:
    """The rules that the arc of `word` may break, depending on the labels at its ends."""
    distance = distances[word]
    side = LEFT if distance > 0 else RIGHT
    bits = masks.tags[tags[word]] & masks.head_tags[tags[word + distance]] & masks.sides[side]
    return int(bits) if distance else 0


def _get_violation_bits(
    masks: RuleMasks, distances: Ints, labels: Ints, tags: Ints, word: int
) -> int:
    label_bits = masks.labels[labels[word]] & masks.head_labels[labels[word + distances[word]]]
    return int(label_bits & _get_context_bits(masks, distances, tags, word))


@kernel
def _find_violations(
    masks: RuleMasks, distances: Ints, labels: Ints, tags: Ints, violations: Ints
) -> None:
    for word in range(len(labels)):
        violations[word] = _get_violation_bits(masks, distances, labels, tags, word)


def _find_best_label(scores: Floats, roles: Ints, is_root: bool, masks: Ints, bits: int) -> int:
    """The best of a word's labels, with a penalty for those whose `masks` share any of `bits`."""
    best, best_score = -1, np.float32(0)
    for label in range(len(scores)):
        if (roles[label] < 0) == is_root:
            score = scores[label] - np.float32(_PENALTY if masks[label] & bits else 0)
            if best < 0 or score > best_score:
                best, best_score = label, score
    return best


def _set_best_labels(scores: Floats, distances: Ints, roles: Ints, labels: Ints) -> None:
    root_label_count = 0
    while roles[root_label_count] < 0:
        root_label_count += 1
    for word in range(len(labels)):
        best = root_label_count if distances[word] else 0
        best_score = scores[word, best]
        for label in range(best + 1, len(roles) if distances[word] else root_label_count):
            if scores[word, label] > best_score:
                best, best_score = label, scores[word, label]
        labels[word] = best


def _mark_repeated_roles(
    distances: Ints, labels: Ints, roles: Ints, filled_roles: Ints, is_marked: Ints
) -> bool:
    has_repeated_role = False
    for word in range(len(labels)):
        filled_roles[word] = 0
    for word in range(len(labels)):
        role, head = roles[labels[word]], word + distances[word]
        if role > 0:
            if filled_roles[head] & (1 << role):
                has_repeated_role = True
                is_marked[word] = 1
            filled_roles[head] |= 1 << role
    return has_repeated_role


def _sort_bottom_up(distances: Ints, child_counts: Ints, order: Ints) -> None:
    """Kahn's topological sort: each word comes after all its dependents."""
    for word in range(len(distances)):
        if distances[word]:
            child_counts[word + distances[word]] += 1
    position = 0
    for start in range(len(distances)):
        word = start
        while child_counts[word] == 0:
            order[position] = word
            position += 1
            child_counts[word] = -1
            if distances[word]:
                word += distances[word]
                child_counts[word] -= 1


@kernel
def _choose_labels(
    masks: RuleMasks,
    scores: Floats,
    distances: Ints,
    tags: Ints,
    roles: Ints,
    workspace: Ints,
    totals: Floats,
    labels: Ints,
    has_repeated_role: Flags,
) -> None:
    is_marked, filled_roles, order = workspace[0], workspace[1], workspace[2]
    _set_best_labels(scores, distances, roles, labels)
    needs_search = _mark_repeated_roles(distances, labels, roles, filled_roles, is_marked)
    for word in range(len(labels)):
        if _get_violation_bits(masks, distances, labels, tags, word):
            is_marked[word] = 1
            needs_search = True
    if not needs_search:
        return
    _sort_bottom_up(distances, workspace[3], order)
    for word in order:
        is_marked[word + distances[word]] |= is_marked[word]
    for word in order[::-1]:
        is_marked[word] = is_marked[word + distances[word]]
    _run_viterbi(masks, scores, distances, tags, roles, order, is_marked, totals, labels)
    for word in range(len(labels)):
        if is_marked[word]:
            _penalize_alternatives(masks, scores, distances, tags, labels, word)
    has_repeated_role[0] = _mark_repeated_roles(distances, labels, roles, filled_roles, is_marked)


def _run_viterbi(
    masks: RuleMasks,
    scores: Floats,
    distances: Ints,
    tags: Ints,
    roles: Ints,
    order: Ints,
    is_marked: Ints,
    totals: Floats,
    labels: Ints,
) -> None:
    """Max-product over the marked trees. `totals` is the best score of a subtree, by its label."""
    for word in order:
        for label in range(len(roles) if is_marked[word] else 0):
            totals[word, label] = scores[word, label]
    for word in order:
        if not is_marked[word] or not distances[word]:
            continue
        context = _get_context_bits(masks, distances, tags, word)
        previous_bits, best_total = -1, np.float32(0)
        for head_label in range(len(roles)):
            bits = context & masks.head_labels[head_label]
            if bits != previous_bits:
                best = _find_best_label(totals[word], roles, False, masks.labels, bits)
                penalty = np.float32(_PENALTY if masks.labels[best] & bits else 0)
                previous_bits, best_total = bits, totals[word, best] - penalty
            totals[word + distances[word], head_label] += best_total
    for word in order[::-1]:
        if is_marked[word]:
            head_bits = masks.head_labels[labels[word + distances[word]]]
            bits = _get_context_bits(masks, distances, tags, word) & head_bits
            is_root = distances[word] == 0
            labels[word] = _find_best_label(totals[word], roles, is_root, masks.labels, bits)


def _penalize_alternatives(
    masks: RuleMasks, scores: Floats, distances: Ints, tags: Ints, labels: Ints, word: int
) -> None:
    """Lower the labels, at either end of the arc of `word`, that would make it break a rule."""
    head, context = word + distances[word], _get_context_bits(masks, distances, tags, word)
    for label in range(scores.shape[1]):
        if context & masks.labels[label] & masks.head_labels[labels[head]]:
            scores[word, label] -= _PENALTY
        if context & masks.labels[labels[word]] & masks.head_labels[label]:
            scores[head, label] -= _PENALTY


def _crosses_any(distances: Ints, first: int, stop: int, word: int, head: int) -> bool:
    """Whether an arc from `head` to `word` would cross another, or pass over the root."""
    left, right = min(word, head), max(word, head)
    for other in range(first, stop):
        other_head = other + distances[other]
        if left < other < right:
            if other_head == other or other_head < left or other_head > right:
                return True
        elif other != left and other != right and left < other_head < right:
            return True
    return False


@kernel
def _find_crossing_arcs(
    distances: Ints, offsets: Ints, is_selected: Flags, is_crossing: Flags
) -> None:
    for tree in range(len(offsets) - 1):
        first, stop = offsets[tree], offsets[tree + 1]
        for word in range(first, stop):
            if is_selected[word] and abs(distances[word]) > 1:
                head = word + distances[word]
                is_crossing[word] = _crosses_any(distances, first, stop, word, head)


@kernel
def _repair_heads(
    masks: RuleMasks,
    arc_scores: Floats,
    label_scores: Floats,
    distances: Ints,
    tags: Ints,
    roles: Ints,
    is_punctuation: Flags,
    labels: Ints,
) -> None:
    _set_best_labels(label_scores, distances, roles, labels)
    length = arc_scores.shape[1]
    for sentence in range(len(arc_scores)):
        first, stop = sentence * length, (sentence + 1) * length
        for word in range(first, stop):
            head = word + distances[word]
            while distances[head]:
                grandparent, word_scores = (
                    head + distances[head],
                    arc_scores[sentence, word - first],
                )
                cost = word_scores[head - first] - word_scores[grandparent - first]
                if not is_punctuation[head] and not _is_cheaper_to_move(
                    masks, label_scores, distances, tags, roles, labels, word, cost
                ):
                    break
                head = grandparent
                distances[word] = head - word
        _attach_punctuation(arc_scores[sentence], distances[first:stop], is_punctuation[first:stop])


def _is_cheaper_to_move(
    masks: RuleMasks,
    scores: Floats,
    distances: Ints,
    tags: Ints,
    roles: Ints,
    labels: Ints,
    word: int,
    move_cost: float,
) -> bool:
    """Whether the head's label forbids `word`, and relabelling either of them costs more."""
    # The rules that also match the first label, a root's, do not depend on the head's label.
    bits = _get_violation_bits(masks, distances, labels, tags, word) & ~masks.head_labels[0]
    if not bits:
        return False
    head = word + distances[word]
    label = _find_best_label(scores[word], roles, False, masks.labels, bits)
    head_label = _find_best_label(scores[head], roles, False, masks.head_labels, bits)
    label_cost = scores[word, labels[word]] - scores[word, label]
    head_label_cost = scores[head, labels[head]] - scores[head, head_label]
    return bool(move_cost < min(label_cost, head_label_cost))


def _attach_punctuation(arc_scores: Floats, distances: Ints, is_punctuation: Flags) -> None:
    """If the arc of any mark in one sentence crosses another, reattach all from left to right.

    A head always exists: the adjacent word, or the head of an adjacent mark.
    """
    length = len(distances)
    has_crossing = False
    for word in range(length):
        if is_punctuation[word] and abs(distances[word]) > 1:
            has_crossing |= _crosses_any(distances, 0, length, word, word + distances[word])
    if not has_crossing:
        return
    for word in range(length):
        if is_punctuation[word] and distances[word]:
            distances[word] = -1 if word else 1  # an arc to a neighbour crosses nothing
    for word in range(length):
        if is_punctuation[word] and distances[word]:
            head = _find_projective_head(arc_scores[word], distances, is_punctuation, word)
            distances[word] = head - word


def _find_projective_head(scores: Floats, distances: Ints, is_punctuation: Flags, word: int) -> int:
    best = -1
    for head in range(len(distances)):
        is_possible = not is_punctuation[head] or distances[head] == 0
        is_better = is_possible and (best < 0 or scores[head] > scores[best])
        if is_better and not _crosses_any(distances, 0, len(distances), word, head):
            best = head
    return best if best >= 0 else word + int(distances[word])
