"""Time the bundled English model beside spaCy and UDPipe 1, on one pinned core (Linux).

    python benchmarks/speed.py CORPUS... [--udpipe MODEL] [--model MODEL]

A corpus is plain text or CoNLL-U. Use an environment with pyarrow but no torch, which spaCy would
import at start-up, and leave the machine idle. With --model, only that model's `pipe` is timed.
Otherwise `en` is timed through each interface, and `en-fast` through `pipe` and the command line.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import spacy
from corpora import paragraphs_of
from timing import command, pin_to_one_core, race, seconds

import treewright
from treewright.runtime.network import OnnxGraphs

SENTENCE = "The committee will meet again on Tuesday to discuss what the new director proposed."
PARSE = [sys.executable, "-m", "treewright", "parse"]
SPACY_START = "import spacy, sys; spacy.load('en_core_web_sm', exclude=['ner'])(sys.argv[1])"
PYTHON_START = "import treewright, sys; treewright.load('en')(sys.argv[1])"


def report(title, figure, ratio=None):
    print(f"| {title} | {figure} | {f'{ratio:.2f}x' if ratio else ''} |", flush=True)


def start_up(folder):
    cold = os.environ | {"TREEWRIGHT_CACHE": str(folder / "empty")}
    report("first run", f"{seconds(command(*PARSE, '--text', SENTENCE, env=cold)):.1f} s")
    command(*PARSE, "--text", SENTENCE)()
    jobs = {
        "spaCy": command(sys.executable, "-c", SPACY_START, SENTENCE),
        "Python": command(sys.executable, "-c", PYTHON_START, SENTENCE),
        "command line": command(*PARSE, "--text", SENTENCE),
    }
    times = race(jobs, rounds=5)
    for system, taken in times.items():
        report(f"start-up, {system}", f"{taken:.2f} s", times["spaCy"] / taken)
    return times["command line"]


def one_sentence(model, nlp, paragraphs):
    sentences = [s.text for document in model.pipe(paragraphs[:300]) for s in document.sentences]

    def median(parse):
        return statistics.median(seconds(partial(parse, text)) for text in sentences[:500])

    times = race({"spaCy": nlp, "Python": lambda text: treewright.dumps(model(text))}, 3, median)
    for system, taken in times.items():
        report(f"one sentence, {system}", f"{taken * 1000:.2f} ms", times["spaCy"] / taken)


def to_file(model, paragraphs, path):
    treewright.write(model.pipe(paragraphs), path)


def share_outside_network(job):
    """Of the job's time: what is not spent in ONNX Runtime."""
    run, inside = OnnxGraphs.__call__, []

    def timed(*arguments):
        start = time.perf_counter()
        output = run(*arguments)
        inside.append(time.perf_counter() - start)
        return output

    with patch.object(OnnxGraphs, "__call__", timed):
        whole = seconds(job)
    return 1 - sum(inside) / whole


def throughput(name, paragraphs, model, nlp, udpipe_model, start_up_time, folder):
    """Every system gets the same text, and rates all count Treewright's words."""
    text = "\n\n".join(paragraphs)
    (folder / "input.txt").write_text(text, "utf-8")
    words = sum(len(sentence) for sentence in model(text).sentences)
    batch_sizes = iter([16, 64, 256])  # one for each round
    jobs = {
        "spaCy": lambda: sum(map(len, nlp.pipe(paragraphs, batch_size=next(batch_sizes)))),
        "`pipe`": lambda: treewright.dumps(model.pipe(paragraphs)),
    }
    if "deps" in model.layers:
        jobs["`pipe`, enhanced"] = lambda: treewright.dumps(model.pipe(paragraphs, layers="deps"))
    if "brackets" in model.layers:
        trees = partial(model.pipe, paragraphs, layers="brackets")
        jobs["`pipe`, brackets"] = lambda: treewright.dumps(trees(), "brackets")
    if start_up_time:
        fast = treewright.load("en-fast")
        jobs["`pipe`, en-fast"] = lambda: treewright.dumps(fast.pipe(paragraphs))
        jobs["command line"] = command(*PARSE, folder / "input.txt")
        jobs["command line, en-fast"] = command(*PARSE, folder / "input.txt", "-m", "en-fast")
        (ours := spacy.blank("en")).add_pipe("treewright")
        jobs["through spaCy"] = lambda: sum(map(len, ours.pipe(paragraphs)))
        for suffix in "conllu", "parquet", "jsonl":
            jobs[f"to a .{suffix} file"] = partial(
                to_file, model, paragraphs, folder / f"a.{suffix}"
            )
    times = race(jobs)
    if start_up_time:
        times["command line"] -= start_up_time
        fast_start_up = command(*PARSE, "--text", SENTENCE, "-m", "en-fast")
        times["command line, en-fast"] -= race({"start": fast_start_up}, rounds=5)["start"]
    if udpipe_model:
        import udpipe_peer

        times["UDPipe 1"] = seconds(partial(udpipe_peer.load(udpipe_model), text))
    for system, taken in times.items():
        rate = f"{words / taken:,.0f} words/s"
        report(f"{name} ({words:,} words), {system}", rate, times["spaCy"] / taken)
    if start_up_time:
        report(f"{name}, outside the network", f"{share_outside_network(jobs['`pipe`']):.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--udpipe", help="a UDPipe 1 model, as accuracy.py trains")
    parser.add_argument("--model", help="another model than `en`")
    parser.add_argument("--characters", type=int, default=500_000, help="to use of each corpus")
    options = parser.parse_args()
    pin_to_one_core()
    model = treewright.load(options.model or "en")
    nlp = spacy.load("en_core_web_sm", exclude=["ner"])
    corpora = {path.name: paragraphs_of(path, options.characters) for path in options.corpora}
    print("| what | measured | against spaCy |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        start_up_time = None
        if not options.model:
            start_up_time = start_up(Path(folder))
            one_sentence(model, nlp, next(iter(corpora.values())))
        for name, paragraphs in corpora.items():
            throughput(name, paragraphs, model, nlp, options.udpipe, start_up_time, Path(folder))


if __name__ == "__main__":
    main()
