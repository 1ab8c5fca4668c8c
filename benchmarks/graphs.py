"""Train graph parsers, and score them with the gold words.

    python benchmarks/graphs.py TRAIN... [--test TEST]... [--parser NAME]... [--base ENCODER]

For roles it also scores a baseline on the model's own trees and predicates: each dependent of a
predicate gets the commonest role of its relation, which may be none.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

import treewright
from treewright import Edge
from treewright.workflows.evaluate import predict

SHOWN = "LF", "UF", "LFNoPunct", "NLF", "LAS", "Predicates", "Senses", "Arguments", "Semantic"


def trained(name, options):
    """The model, and the CPU seconds that its training took."""
    parts = Path(options.train[0]).stem, name, options.base and Path(options.base).name
    path = options.work / ("-".join(filter(None, parts)) + ".model")
    if not path.exists():
        started = time.process_time()
        model = treewright.train(options.train, parser=name, base=options.base)
        path.with_suffix(".seconds").write_text(f"{time.process_time() - started:.0f}")
        model.save(path)
    return treewright.load(path), path.with_suffix(".seconds").read_text()


def give_commonest_roles(parsed, treebanks):
    counts = defaultdict(Counter)
    for sentence in (each for path in treebanks for each in treewright.read(path).sentences):
        for predicate in sentence.predicates:
            roles = {word: role for role, word in predicate.arguments}
            for child in predicate.children:
                counts[child.deprel][roles.get(child)] += 1
    usual = {relation: roles.most_common(1)[0][0] for relation, roles in counts.items()}
    for sentence in parsed.sentences:
        sentence.roles = [
            Edge(predicate.id, child.id, usual[child.deprel])
            for predicate in sentence.predicates
            for child in predicate.children
            if usual.get(child.deprel)
        ]


def report(title, gold, parsed, *others):
    scores = treewright.evaluate(gold, parsed)
    cells = [f"{metric} {scores[metric].f1:.2f}" for metric in SHOWN if metric in scores]
    print(f"| {' | '.join([gold.name, title, *cells, *others])} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", nargs="+")
    parser.add_argument("--test", action="append", default=[])
    parser.add_argument("--parser", action="append")
    parser.add_argument("--base")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.parser or ["biaffine"]:
        model, seconds = trained(name, options)
        for gold in map(treewright.read, options.test):
            started = time.process_time()
            parsed = predict(gold, model, "words")
            rate = len(gold.words) / (time.process_time() - started)
            report(name, gold, parsed, f"{rate:,.0f} words/s", f"trained in {seconds} s")
            if "roles" in model.layers:
                give_commonest_roles(parsed, options.train)
                report("commonest role", gold, parsed)


if __name__ == "__main__":
    main()
