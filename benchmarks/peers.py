"""Measure accuracy and speed on EWT's test text, on one pinned core, and draw the README's picture.

    python benchmarks/peers.py UD_English-EWT MODEL

MODEL is the one that accuracy.py trains on EWT with no option. UDPipe 1 and the RoBERTa model take
long to train, so here they train only enough to be timed, and their LAS is accuracy.py's.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import spacy
from matplotlib import rc_context
from matplotlib.figure import Figure
from parsers import brief_udpipe, to_conllu, words_a_second
from timing import pin_to_one_core

import treewright
from treewright.workflows.evaluate import raw_text

PICTURE = Path(__file__).parents[1] / "docs" / "peers.svg"
KNOWN_LAS = {"UDPipe 1": 78.17, "Treewright, RoBERTa": 91.21}
STANZA = 878, 86.77  # published: the speed by spaCy's makers, and the LAS by Stanza's
OURS, THEIRS = "#0b6bcb", "#47566b"


def draw(rates, scores):
    figure = Figure(figsize=(6.6, 3.5), layout="constrained")
    axes = figure.subplots()
    points = [(name, rates[name], score) for name, score in scores.items()]
    for name, rate, score in [*points, ("Stanza", *STANZA)]:
        colour = OURS if name.startswith("Treewright") else THEIRS
        fill = "white" if name == "Stanza" else colour
        axes.plot(rate, score, "o", markersize=8, color=colour, markerfacecolor=fill)
        place = {"xytext": (0, 8), "textcoords": "offset points", "ha": "center"}
        axes.annotate(name, (rate, score), color=colour, **place)
    axes.axvline(rates["spaCy"], color=THEIRS, linewidth=1, linestyle=":")
    axes.text(rates["spaCy"] * 1.06, 76.5, "spaCy's speed\n(its trees are not UD)", color=THEIRS)
    for label, fill in ("measured", THEIRS), ("published", "white"):
        axes.plot([], [], "o", color=THEIRS, markerfacecolor=fill, label=label)
    axes.legend(loc="lower left")
    axes.set(xscale="log", xlim=(150, 200_000), ylim=(76, 94), yticks=range(76, 95, 4))
    axes.set(xlabel="words a second, on one core", ylabel="LAS on EWT, from raw text")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(PICTURE, metadata={"Date": None})


def brief_roberta(ewt, segmenter):
    dev = treewright.read(ewt / "en_ewt-ud-dev.conllu")
    options = {"epochs": 1, "calibrate": False, "quiet": True}
    few = replace(dev, sentences=dev.sentences[:100])
    model = treewright.train(few, base="FacebookAI/roberta-base", **options)
    model.segmenter = segmenter
    return model


def main(ewt, default):
    pin_to_one_core()
    gold = treewright.read(ewt / "en_ewt-ud-test.conllu")
    alone = treewright.load(default)
    models = {"Treewright en": treewright.load("en"), "Treewright, EWT alone": alone}
    scores = {name: treewright.evaluate(gold, each)["LAS"].f1 for name, each in models.items()}
    models["Treewright, RoBERTa"] = brief_roberta(ewt, alone.segmenter)
    nlp, paragraphs = spacy.load("en_core_web_sm", exclude=["ner"]), raw_text(gold).split("\n\n")
    parsers = {name: partial(to_conllu, model) for name, model in models.items()}
    parsers["spaCy"] = lambda _: [*nlp.pipe(paragraphs, batch_size=64)]
    parsers["UDPipe 1"] = brief_udpipe(ewt, default.parent)
    rates, scores = words_a_second(parsers, gold), scores | KNOWN_LAS
    print("| system | LAS | words/s |\n|---|---|---|")
    for name, rate in rates.items():
        print(f"| {name} | {f'{scores[name]:.2f}' if name in scores else ''} | {rate:,.0f} |")
    draw(rates, scores)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
