"""Carrying a tree across word links, as far as they are certain (Hwa et al. 2005)."""

from collections import Counter
from collections.abc import Iterable

from treewright.document import NO_HEAD, Sentence
from treewright.document.edges import main_relation


def project_tree(source: Sentence, target: Sentence, links: Iterable[tuple[int, int]]) -> None:
    """Give the target's words the UPOS of their twins, and the arcs whose ends both have one.

    A source word with several links has no twin. Nor has a target word, unless one of its source
    words is above the others, as a noun is above its article.
    """
    links = {*links}
    counts, linked = Counter(ours for ours, _ in links), dict[int, set[int]]()
    for ours, theirs in links:
        linked.setdefault(theirs, set()).add(ours)
    twins = {}
    for theirs, words in linked.items():
        tops = [word for word in words if source.heads[word] - 1 not in words]
        if len(tops) == 1 and counts[tops[0]] == 1:
            twins[tops[0]] = theirs
    for ours, theirs in twins.items():
        target.upos[theirs], head = source.upos[ours], source.heads[ours]
        if head == 0 or (head != NO_HEAD and head - 1 in twins):
            target.heads[theirs] = head and twins[head - 1] + 1
            target.deprels[theirs] = main_relation(source.deprels[ours])
