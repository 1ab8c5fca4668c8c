"""Corrupt 2% of a treebank's arcs, and count them among the first findings of `audit`.

    python benchmarks/audits.py TREEBANK

Half get another head, at random among those that leave a tree. Half get another word's relation.
"""

import sys
import time

import numpy as np

import treewright


def corrupt(treebank, random):
    """Gives the kind of each corruption, by its place."""
    words = [word for word in treebank.words if word.head]
    kinds = {}
    for index in random.choice(len(words), round(0.02 * len(treebank.words)), replace=False):
        word, kind = words[index], random.choice(["head", "relation"])
        sentence, banned = word.sentence, {word, word.parent, *word.descendants}
        if kind == "head" and (heads := [w.id for w in sentence.words if w not in banned]):
            sentence.heads[word.index] = int(random.choice(heads))
        else:
            kind, own = "relation", word.deprel.partition(":")[0]
            while word.deprel.partition(":")[0] == own:
                sentence.deprels[word.index] = words[random.integers(len(words))].deprel
        kinds[sentence.place(word.index, treebank.name)] = str(kind)
    return kinds


def main(path):
    treebank = treewright.read(path)
    kinds = corrupt(treebank, np.random.default_rng(0))
    started = time.process_time()
    findings = treewright.audit(treebank)
    print(f"{len(kinds)} corrupted arcs; {time.process_time() - started:.0f} CPU s")
    for top in 50, len(kinds):
        found = [kinds.get(each.place) for each in findings[:top] if each.kind == "arc"]
        heads, relations = found.count("head"), found.count("relation")
        share = (heads + relations) / top
        print(f"| top {top} | {share:.0%} | {heads} heads | {relations} relations |")


if __name__ == "__main__":
    main(*sys.argv[1:])
