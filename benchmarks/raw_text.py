"""What raw and parallel text add to 90 annotated sentences, or to none.

    python benchmarks/raw_text.py distill TRAIN TEST TEXT [--rest]
    python benchmarks/raw_text.py self-train TRAIN TEST TEXT [--min-confidence P]...
    python benchmarks/raw_text.py project ENGLISH TEST TEXT

The 90 sentences come from all over TRAIN, and --rest adds the text of its others. ENGLISH and TEXT
have a sentence a line. Scores are LAS, from raw text and given the words.
"""

import argparse
import time

from small import SENTENCES

import treewright
from treewright.document import RawText
from treewright.document.layout import lay_out

QUICKLY = {"calibrate": False, "quiet": True}


def report(title, model, test):
    scores = (treewright.evaluate(test, model, given=each)["LAS"].f1 for each in ("text", "words"))
    cells = " | ".join(f"{score:.2f}" for score in scores)
    print(f"| {title} | {cells} | at {time.process_time():.0f} CPU s |", flush=True)


def sample(options):
    """The 90 sentences, and the texts to label."""
    sentences = treewright.read(options.first).sentences
    chosen = {index * len(sentences) // SENTENCES for index in range(SENTENCES)}
    rest = RawText([s.text + "\n" for n, s in enumerate(sentences) if n not in chosen], None, True)
    return lay_out(sentences[n] for n in sorted(chosen)), [options.text, *[rest] * options.rest]


def distill(options, test):
    gold, texts = sample(options)
    report("90 sentences", treewright.train(gold, **QUICKLY), test)
    report("teacher", teacher := treewright.train(gold, base="mul", **QUICKLY), test)
    student = treewright.distill(
        texts, teacher, gold=gold, format="lines", vectors="teacher", **QUICKLY
    )
    report("student", student, test)


def self_train(options, test):
    gold, texts = sample(options)
    report("90 sentences", first := treewright.train(gold, quiet=True), test)
    for least in options.min_confidence or [0.0]:
        student = treewright.distill(
            texts, first, gold=gold, format="lines", min_confidence=least, **QUICKLY
        )
        report(f"self-trained, at least {least}", student, test)


def project(options, test):
    report("en", treewright.load("en"), test)
    projected = treewright.project(options.first, options.text)
    report("projected", treewright.train(projected, **QUICKLY), test)


def main():
    studies = {"distill": distill, "self-train": self_train, "project": project}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    for name in "first", "test", "text":
        parser.add_argument(name)
    parser.add_argument("--rest", action="store_true")
    parser.add_argument("--min-confidence", type=float, action="append")
    options = parser.parse_args()
    studies[options.study](options, treewright.read(options.test))


if __name__ == "__main__":
    main()
