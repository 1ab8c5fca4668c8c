"""Compare every dependency parser on a treebank, from raw text on its test file (Linux).

    python benchmarks/parsers.py ud/UD_Wolof-WTB [--only NAME]... [--train-only] [--long] [--udpipe]

Models are kept in --work, and not trained twice. Train them first, and then time them on an idle
machine. --long compares the cost of a word in sentences of 100 and of 10,000 words.
"""

import argparse
import ctypes
import re
from functools import partial
from pathlib import Path

from accuracy import train_treewright
from timing import seconds

import treewright
from treewright.document import Sentence
from treewright.document.layout import lay_out
from treewright.tasks import PARSERS
from treewright.workflows.evaluate import raw_text

VARIANTS = [name for name, kind in PARSERS.items() if kind.layer == "heads"]
VARIANTS += ["arc-standard --beam 8", "malt --learner memory"]
ENSEMBLE = ["eisner", "arc-eager", "malt"]  # the three that gain most on development data
ROUNDS, PATIENCE = 8, 4  # no parser gets another round after so many seconds


def without_deps(path, work):
    """Enhanced graphs would add to the neural parsers' training, and not to the others'."""
    treebank = treewright.read(path)
    for sentence in treebank.sentences:
        sentence.clear("deps")
        sentence.empty_nodes = {}
    treewright.write(treebank, work / path.name)
    return work / path.name


def trained(folder, variant, work, epochs):
    """The model's path, and the CPU seconds that training took."""
    model = work / f"{folder.name}.{variant.replace(' --', '.').replace(' ', '-')}.model"
    model = model.with_stem(f"{model.stem}.{epochs}") if epochs else model
    spent = model.with_suffix(".seconds")
    if not spent.exists():
        train, dev = (next(folder.glob(f"*-{part}.conllu*"), None) for part in ("train", "dev"))
        train = without_deps(train, work)
        options = "--quiet", "--parser", *variant.split(), *["--epochs", epochs] * bool(epochs)
        spent.write_text(f"{train_treewright(train, dev, model, *options):.0f}")
    return model, spent.read_text()


def words_a_second(parsers, gold):
    """The parsers take turns, so that a slow spell of the machine hits them all."""
    text, times = raw_text(gold), {name: [] for name in parsers}
    for _ in range(ROUNDS):
        for name, parse in parsers.items():
            if sum(times[name]) < PATIENCE:
                times[name].append(seconds(partial(parse, text)))
    return {name: len(gold.words) / min(each) for name, each in times.items()}


def to_conllu(model, text):
    return treewright.dumps(model(text))


def brief_udpipe(folder, work):
    """One pass of training is enough to time it."""
    import udpipe_peer

    path = work / f"{folder.name}.brief.udpipe"
    if not path.exists():
        text = next(folder.glob("*-train.conllu")).read_text("utf-8")
        udpipe_peer.train(text, "", path, "epochs=1", "iterations=1", "iterations=1")
    return udpipe_peer.load(path)


def extra_bytes(job):
    """How far the job raises the process's resident memory."""

    def resident(field):
        return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident("VmRSS")
    job()
    return resident("VmHWM") - before


def report_long(name, model, gold):
    """Time is for 10,000 words in all. Memory is for one sentence."""
    forms, cells = [word.form for word in gold.words] * 2, []
    for size in 100, 10_000:
        sentences = [Sentence.from_words(forms[at : at + size]) for at in range(0, 10_000, size)]
        many, one = lay_out(sentences), lay_out(sentences[:1])
        cells.append(f"{min(seconds(partial(model, many)) for _ in range(ROUNDS)) * 100:.1f}")
        cells.append(f"{extra_bytes(lambda one=one: model(one)) / size / 1000:.1f}")
    print(f"| {name} |", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="a UD folder")
    parser.add_argument("--only", action="append", choices=VARIANTS)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--epochs", help="a few are enough for timing")
    for flag in "--train-only", "--long", "--udpipe":
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    runs = {
        name: trained(options.treebank, name, options.work, options.epochs)
        for name in options.only or VARIANTS
    }
    if options.train_only:
        return
    gold = treewright.read(next(options.treebank.glob("*-test.conllu*")))
    models = {name: treewright.load(path) for name, (path, _) in runs.items()}
    if options.long:
        print("| parser | µs a word, 100 | kB a word, 100 | µs, 10,000 | kB, 10,000 |")
        for name, model in models.items():
            report_long(name, model, gold)
        return
    if models.keys() >= {*ENSEMBLE}:
        models["ensemble"] = treewright.Ensemble([models[name] for name in ENSEMBLE])
    parsers = {name: partial(to_conllu, model) for name, model in models.items()}
    if options.udpipe:
        parsers["UDPipe 1"] = brief_udpipe(options.treebank, options.work)
    print("| parser | LAS | LAS, given words | words/s | training, CPU s |\n" + "|---" * 5 + "|")
    for name, rate in words_a_second(parsers, gold).items():
        cells = [
            f"{treewright.evaluate(gold, models[name], given=given)['LAS'].f1:.2f}"
            for given in ("text", "words")
            if name in models
        ]
        spent = runs[name][1] if name in runs else ""
        print(f"| {name} | {' | '.join(cells)} | {rate:,.0f} | {spent} |", flush=True)


if __name__ == "__main__":
    main()
