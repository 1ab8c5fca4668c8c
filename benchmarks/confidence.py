"""How well a model knows its errors, and what a third of the gold arcs does for the rest.

    python benchmarks/confidence.py MODEL TEST

The calibration error is the gap between confidence and accuracy, averaged over the words in ten
equally wide bins.
"""

import sys

import numpy as np

import treewright
from treewright.document import BLANK, NO_HEAD
from treewright.document.layout import lay_out
from treewright.runtime.confidence import Calibration
from treewright.workflows.evaluate import raw_text


def calibration_error(confidences, is_right):
    bins = (np.array(confidences) * 10).astype(int).clip(max=9)
    return np.abs(np.bincount(bins, np.array(confidences) - is_right)).sum() / len(bins)


def report_calibration(title, model, gold):
    for start, given in ("text", raw_text(gold)), ("words", gold):
        parsed = model(given, confidence=True)
        right = treewright.evaluate(gold, parsed).by_word
        arcs = calibration_error([word.arc_confidence for word in parsed.words], right["LAS"])
        tags = calibration_error([word.tag_confidence for word in parsed.words], right["UPOS"])
        print(f"| {title}, from {start} | ArcConf {arcs:.3f} | TagConf {tags:.3f} |", flush=True)


def report_kept(model, gold):
    is_kept = np.random.default_rng(0).random(len(gold.words)) < 1 / 3
    partial = lay_out(each.without_analysis(["heads", "deprels"]) for each in gold.sentences)
    for word in np.array(partial.words, object)[~is_kept]:
        word.sentence.heads[word.index], word.sentence.deprels[word.index] = NO_HEAD, BLANK
    for keep in (), ("all",):
        right = treewright.evaluate(gold, model(partial, keep=keep)).by_word["LAS"] * 100
        cells = f"supplied arcs {right[is_kept].mean():.2f} | the rest {right[~is_kept].mean():.2f}"
        print(f"| {'--keep all' if keep else 'nothing kept'} | {cells} |")


def main(name, test):
    model, gold = treewright.load(name), treewright.read(test)
    report_calibration("calibrated", model, gold)
    report_kept(model, gold)
    model.calibration = Calibration()
    report_calibration("not calibrated", model, gold)


if __name__ == "__main__":
    main(*sys.argv[1:])
