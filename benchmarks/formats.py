"""Time each reader, writer, scorer and picture beside its peers, on one pinned core.

    python benchmarks/formats.py CONLLU BRACKETS [--only WORD]

The two files hold the large input, and their first twenty sentences are the small one. The peers
are `pip install conllu udapi udtools ufal.udpipe nltk PYEVALB spacy`.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

import conllu
import nltk
import udapi
from PYEVALB import parser as pyevalb_parser
from PYEVALB import scorer as pyevalb_scorer
from spacy import displacy
from timing import command, pin_to_one_core, race
from udapi.block.write.textmodetrees import TextModeTrees
from udpipe_peer import read_sentences, write_sentences
from udtools import udeval

import treewright
from treewright.document.layers import BASIC_LAYERS
from treewright.formats.inputs import read_files

SMALL = 20  # sentences
TOOLS = Path(sys.executable).parent
OURS = "Treewright"


def tool(name, *arguments):
    return command(TOOLS / name, *arguments, stderr=DEVNULL)


def dependency_jobs(path, system):
    ours, text = treewright.read(path), path.read_text("utf-8")
    basic = replace(ours, sentences=[s.without_analysis(BASIC_LAYERS) for s in ours.sentences])
    lists, trees, sentences = conllu.parse(text), udapi.Document(str(path)), read_sentences(text)
    yield (
        "read CoNLL-U",
        {
            OURS: lambda: treewright.read(path),
            "conllu": lambda: conllu.parse(path.read_text("utf-8")),
            "udapi": lambda: udapi.Document(str(path)),
            "UDPipe 1": lambda: read_sentences(path.read_text("utf-8")),
        },
    )
    yield (
        "write CoNLL-U",
        {
            OURS: lambda: treewright.dumps(ours),
            "conllu": lambda: "".join(each.serialize() for each in lists),
            "udapi": trees.to_conllu_string,
            "UDPipe 1": lambda: write_sentences(sentences),
        },
    )
    yield (
        "read and score CoNLL-U",
        {
            OURS: lambda: treewright.evaluate(path, system),
            "udtools": lambda: udeval.evaluate(*map(udeval.load_conllu_file, (path, system))),
        },
    )
    yield (
        "`convert`",
        {
            OURS: tool("treewright", "convert", path),
            "udapi": tool("udapy", "read.Conllu", f"files={path}", "write.Conllu"),
        },
    )
    yield (
        "`evaluate`",
        {
            OURS: tool("treewright", "evaluate", path, system),
            "udtools": tool("udeval", "-v", path, system),
        },
    )
    yield (
        "draw in the terminal",
        {
            OURS: lambda: treewright.dumps(basic, "tree"),
            "udapi": lambda: TextModeTrees(
                files=system.with_name("drawn").as_posix()
            ).apply_on_document(trees),
        },
    )
    yield (
        "draw as HTML",
        {
            OURS: lambda: treewright.draw(ours, layers="heads").render("html"),
            "spaCy": partial(displacy.render, [*map(as_displacy, ours.sentences)], manual=True),
        },
    )


def as_displacy(sentence):
    arcs = [
        {"start": min(ends) - 1, "end": max(ends) - 1, "label": label, "dir": direction}
        for *ends, label in sentence.edges("heads")
        for direction in ["left" if ends[0] > ends[1] else "right"] * bool(ends[0])
    ]
    return {"words": [{"text": w.form, "tag": w.upos} for w in sentence.words], "arcs": arcs}


def bracket_jobs(path, system):
    def with_nltk():
        return [*map(nltk.Tree.fromstring, path.read_text("utf-8").splitlines())]

    def with_pyevalb():
        lines = (each.read_text("utf-8").splitlines() for each in (path, system))
        sides = (map(pyevalb_parser.create_from_bracket_string, each) for each in lines)
        return [*map(pyevalb_scorer.Scorer().score_trees, *sides)]

    ours, trees = treewright.read(path), with_nltk()
    yield "read brackets", {OURS: lambda: treewright.read(path), "NLTK": with_nltk}
    yield (
        "write brackets",
        {
            OURS: lambda: treewright.dumps(ours, "brackets"),
            "NLTK": lambda: "\n".join(each.pformat(sys.maxsize) for each in trees),
        },
    )
    yield (
        "read and score brackets",
        {
            OURS: lambda: treewright.evaluate(path, system),
            "PYEVALB": with_pyevalb,
        },
    )


def jobs_without_peers(path, system):
    for format in (
        "horizontal",
        "vertical",
        "sdp",
        "semeval16",
        "conll09",
        "propbank",
        "jsonl",
        "parquet",
    ):
        document = treewright.convert(treewright.read(path), format)
        write = partial(treewright.write, document, file := system.with_name(format), format)
        write()
        yield f"write {format}", {OURS: write}
        yield f"read {format}", {OURS: lambda: [*read_files([file], format, "utf-8")]}  # noqa: B023
        if format == "sdp":
            yield "score graphs", {OURS: partial(treewright.evaluate, document, document)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conllu")
    parser.add_argument("brackets")
    parser.add_argument("--only", default="", help="the jobs with this in their title")
    options = parser.parse_args()
    pin_to_one_core()
    model = treewright.load("en")
    print("| job | words | ms | the peers' ms | against the fastest |\n|---|---|---|---|---|")
    for source, suffix, layers, jobs_of in (
        (options.conllu, "conllu", "basic", dependency_jobs),
        (options.brackets, "mrg", "brackets", bracket_jobs),
        (options.conllu, "conllu", "basic", jobs_without_peers),
    ):
        whole = treewright.read(source)
        for size in SMALL, None:
            gold = replace(whole, sentences=whole.sentences[:size])
            with tempfile.TemporaryDirectory() as folder:
                paths = [Path(folder, f"{side}.{suffix}") for side in ("gold", "system")]
                treewright.write(gold, paths[0])
                treewright.write(model(gold, layers=layers), paths[1])
                for title, jobs in jobs_of(*paths):
                    if options.only in title:
                        report(title, len(gold.words), race(jobs, rounds=7 if size else 3))


def report(title, words, times):
    ours = times.pop(OURS)
    peers = ", ".join(f"{name} {1000 * taken:,.1f}" for name, taken in times.items())
    ratio = f"{min(times.values()) / ours:.1f}x" if times else ""
    print(f"| {title} | {words:,} | {1000 * ours:,.1f} | {peers} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
