"""UD gives a head one subject and one object at most. Their labels must then be chosen together."""

from itertools import product

import numpy as np

from treewright.algorithms.arrays import Floats, Ints


def enforce_unique_roles(labels: Ints, scores: Floats, distances: Ints, roles: Ints) -> None:
    """Relabel the dependents of each head that has a role twice.

    `scores` is [word, label]. `roles` is by label: 0 for none, and -1 for those of the root.
    """
    heads = np.where(distances, np.arange(len(labels)) + distances, -1)
    word_roles = roles.take(labels)
    role_keys = np.sort((heads * len(roles) + word_roles)[word_roles > 0])
    repeated_keys = role_keys[1:][role_keys[1:] == role_keys[:-1]]
    order = np.argsort(heads, kind="stable")
    sorted_heads = heads[order]
    for head in sorted(set((repeated_keys // len(roles)).tolist())):
        start, stop = sorted_heads.searchsorted([head, head + 1])
        siblings = order[start:stop]
        labels[siblings] = best_together(scores[siblings], roles)


def best_together(scores: Floats, roles: Ints) -> Ints:
    """The labels of one head's dependents that score most, with no role twice."""
    count, rows = int(roles.max()), np.arange(len(scores))
    by_role = [np.where(roles == role, scores, -np.inf).argmax(1) for role in range(count + 1)]
    gains = [scores[rows, best] - scores[rows, by_role[0]] for best in by_role]
    # A role goes to nobody, or to one of so few that the other roles cannot have taken them all.
    candidates = [[None, *np.argsort(-gain, kind="stable")[:count].tolist()] for gain in gains[1:]]
    options = [
        {word: role for role, word in enumerate(holders, 1) if word is not None}
        for holders in product(*candidates)
    ]
    chosen = max(options, key=lambda held: sum(gains[role][word] for word, role in held.items()))
    return np.array([by_role[chosen.get(word, 0)][word] for word in range(len(scores))])
