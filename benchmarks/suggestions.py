"""Simulate annotating what `suggest` picks, beside annotating at random.

    python benchmarks/suggestions.py TRAIN TEST [--seeds 0 1 2]

TRAIN's words are the text, and its trees stand in for the annotator. Both ways begin with the same
random sentences. Scores are LAS, given the words.
"""

import argparse

import numpy as np

import treewright
from treewright.document.layout import lay_out

FIRST, ROUNDS, AT_RANDOM = 500, (1250, 2250), 3000  # words in all


def trained(sentences, seed):
    return treewright.train(lay_out(sentences), seed=seed, calibrate=False, quiet=True)


def at_random(pool, words, seed):
    order = np.random.default_rng(seed).permutation(len(pool))
    return [pool[n] for n in order[np.cumsum([len(pool[n]) for n in order]) <= words]]


def suggested(pool, seed):
    by_id = {sentence.comment("sent_id"): sentence for sentence in pool}
    done = at_random(pool, FIRST, seed)
    for words in ROUNDS:
        left = words - sum(map(len, done))
        chosen = treewright.suggest(
            lay_out(pool), trained(done, seed), words=left, annotated=lay_out(done)
        )
        done += [by_id[sentence.comment("sent_id")] for sentence in chosen.sentences]
    return done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    pool, test = treewright.read(options.train).sentences, treewright.read(options.test)
    print(f"| seed | suggested, {ROUNDS[-1]} | random, {ROUNDS[-1]} | random, {AT_RANDOM} |")
    for seed in options.seeds:
        choices = (
            suggested(pool, seed),
            *(at_random(pool, n, seed) for n in (ROUNDS[-1], AT_RANDOM)),
        )
        scores = (treewright.evaluate(test, trained(each, seed), given="words") for each in choices)
        print(f"| {seed} |", " | ".join(f"{s['LAS'].f1:.2f}" for s in scores), "|", flush=True)


if __name__ == "__main__":
    main()
