"""Rerun the experiments of Aquino and de Leon (2020) on the Tagalog treebank Ugnayan.

    python benchmarks/tagalog.py UD_2.6_FOLDER NEWSCRAWL_FOLDER [-j N] [--only TEXT]...

Every row is scored on Ugnayan. Rows that learn from it are means of ten folds. A source is its
train file, or else its dev file, or else its only file.
"""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path

import treewright
from treewright.runtime.workers import map_in_order
from treewright.training.folds import split_folds

METRICS = ["Words", "UPOS", "Lemmas", "UAS", "LAS"]
NEAREST = [
    "Indonesian-GSD",
    "Ukrainian-IU",
    "Vietnamese-VTB",
    "Romanian-Nonstandard",
    "Romanian-RRT",
    "Catalan-AnCora",
]
PARALLEL = ["English-PUD", "Indonesian-PUD", "Spanish-PUD"]


def file_of(folder):
    parts = ("train", "dev", "test")
    return next(path for part in parts for path in folder.glob(f"*-{part}.conllu*"))


def experiments(release, newscrawl):
    """Each row's title, and its runs. A run is a way to get a model, and what to test it on."""
    ugnayan = treewright.read(file_of(release / "UD_Tagalog-Ugnayan"))
    names = ["Tagalog-TRG", *NEAREST, *PARALLEL]
    sources = {name: file_of(release / f"UD_{name}") for name in names}
    sources["Tagalog-NewsCrawl"] = file_of(newscrawl)
    train = partial(treewright.train, quiet=True)

    def by_folds(**options):
        folds = split_folds([ugnayan], with_dev=True)
        return [(partial(train, fold.train, dev=fold.dev, **options), fold.test) for fold in folds]

    yield "monolingual", by_folds()
    yield "monolingual, `--base mul`", by_folds(base="mul")
    yield "zero-shot, `mul`", [(partial(treewright.load, "mul"), ugnayan)]
    for name, path in sources.items():
        yield f"cross-lingual, {name}", [(partial(train, path), ugnayan)]
    for name in [*NEAREST, "Tagalog-NewsCrawl"]:
        yield f"multilingual, {name}", by_folds(sources=sources[name])


def measure(run):
    (get_model, gold), start = run, time.process_time()
    model = get_model()
    raw = treewright.evaluate(gold, model)
    seconds = time.process_time() - start
    given = [treewright.evaluate(gold, model, given=each)["LAS"].f1 for each in ("words", "tags")]
    return [*(raw[metric].f1 for metric in METRICS), *given, seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("newscrawl", type=Path)
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--only", action="append", help="the rows whose titles end with this")
    options = parser.parse_args()
    columns = ["trained on", *METRICS, "LAS, gold words", "LAS, gold tags", "CPU s a run"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    for title, runs in experiments(options.release, options.newscrawl):
        if title.endswith(tuple(options.only or [""])):
            *means, seconds = map(statistics.mean, zip(*map_in_order(measure, runs, options.jobs)))
            cells = " | ".join(f"{mean:.2f}" for mean in means)
            print(f"| {title} | {cells} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
