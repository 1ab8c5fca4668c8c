"""Train on 90 sentences from all over a treebank file, and score on 3,000 of its other words.

    python benchmarks/small.py FILE... [--base mul] [--source FILE] [--udpipe]

Settings for small treebanks are settled on these samples.
"""

import argparse
import tempfile
import time
from pathlib import Path

from accuracy import METRICS, score_udpipe

import treewright
from treewright.document.layout import lay_out, plain_copy

SENTENCES, SCORED_WORDS = 90, 3000


def split(path):
    sentences = treewright.read(path).sentences
    chosen = {index * len(sentences) // SENTENCES for index in range(SENTENCES)}
    rest = [each for index, each in enumerate(sentences) if index not in chosen]
    rest = rest[:: sum(map(len, rest)) // SCORED_WORDS + 1]
    sample = [sentences[index] for index in sorted(chosen)]
    return lay_out(map(plain_copy, sample)), lay_out(map(plain_copy, rest))


def run_udpipe(sample, gold):
    import udpipe_peer

    with tempfile.TemporaryDirectory() as folder:
        udpipe_peer.train(treewright.dumps(sample), "", Path(folder, "model"), "epochs=15")
        return score_udpipe(Path(folder, "model"), gold)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--base")
    parser.add_argument("--source", action="append", default=[])
    parser.add_argument("--udpipe", action="store_true")
    options = parser.parse_args()
    print("| sample |", " | ".join(METRICS), "| CPU s |\n" + "|---" * (len(METRICS) + 2) + "|")
    for path in options.files:
        (sample, gold), start = split(path), time.process_time()
        if options.udpipe:
            scores = run_udpipe(sample, gold)
        else:
            model = treewright.train(sample, base=options.base, sources=options.source, quiet=True)
            scores = treewright.evaluate(gold, model)
        cells = " | ".join(f"{scores[metric].f1:.2f}" for metric in METRICS)
        print(f"| {path.stem} | {cells} | {time.process_time() - start:.0f} |", flush=True)


if __name__ == "__main__":
    main()
