"""Train phrase parsers, and score them with the gold words.

    python benchmarks/phrases.py TRAIN DEV TEST [--parser NAME]... [--trees 900] [--base ENCODER]

--trees trains on only so many trees, from all over the file. Speed is from words to brackets.
Models are kept in --work, so that they can be trained on a busy machine and timed on an idle one.
"""

import argparse
import time
from pathlib import Path

import treewright
from treewright.document.layout import lay_out
from treewright.tasks import PARSERS


def trained(name, options):
    """The model, and the CPU seconds that its training took."""
    parts = name, options.trees, options.base and Path(options.base).name, options.epochs
    path = options.work / ("-".join(str(part) for part in parts if part) + ".model")
    if not path.exists():
        sentences = treewright.read(options.train).sentences
        count = options.trees or len(sentences)
        treebank = lay_out(sentences[index * len(sentences) // count] for index in range(count))
        started = time.process_time()
        model = treewright.train(
            treebank, dev=options.dev, parser=name, base=options.base, epochs=options.epochs
        )
        path.with_suffix(".seconds").write_text(f"{time.process_time() - started:.0f}")
        model.save(path)
    return treewright.load(path), path.with_suffix(".seconds").read_text()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "train", "dev", "test":
        parser.add_argument(name)
    parser.add_argument("--parser", action="append")
    parser.add_argument("--trees", type=int)
    parser.add_argument("--base")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--train-only", action="store_true")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    print("| parser | F1 | exact | tags | words/s | training, CPU s |\n" + "|---" * 6 + "|")
    for name in options.parser or [n for n, kind in PARSERS.items() if kind.layer == "brackets"]:
        model, seconds = trained(name, options)
        if options.train_only:
            continue
        gold = treewright.read(options.test)
        model(lay_out(gold.sentences[:1]))
        started = time.process_time()
        treewright.dumps(parsed := model(gold), "brackets")
        rate = sum(map(len, gold.sentences)) / (time.process_time() - started)
        scores = treewright.evaluate(gold, parsed)
        cells = " | ".join(f"{scores[metric].f1:.2f}" for metric in ("Brackets", "Exact", "Tags"))
        print(f"| {name} | {cells} | {rate:,.0f} | {seconds} |", flush=True)


if __name__ == "__main__":
    main()
