"""Rebuild the bundled English models, `en` and `en-fast`. Needs the `pretrained` extra.

    python recipes/en.py EWT_DIRECTORY GUM_CONLLU GUM_BRACKETS CRAFT_BRACKETS WORDNET TEXT...

EWT_DIRECTORY is UD_English-EWT, release 2.16. The GUM files hold the academic, bio, court,
interview, news and voyage documents of GUM 11.1's training set, whose texts are openly licensed.
Then come CRAFT's training set, WordNet 3.0's directory (Debian's wordnet-base installs it as
/usr/share/wordnet), and the texts that docs/models.md lists: .xz files with a paragraph a line.

Both models start from the `en` of the commit FIRST_COMMIT, so run this in a Git checkout. That
commit's recipes/en.py rebuilds it. Each step resumes if it is killed.
"""

import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from steps import BUILD_DIRECTORY, step
from text_selection import read_paragraphs, select_paragraphs
from wordnet import write_lexicon

import treewright
from treewright.document import RawText, Sentence
from treewright.runtime.loading import BUNDLED
from treewright.runtime.model import Model
from treewright.runtime.model_file import Contents
from treewright.tasks.task import Sample

FIRST_COMMIT = "8616323"
ROBERTA = "FacebookAI/roberta-base"
SELECTED_WORD_COUNT = 1_100_000  # between spaces
LABELLED_PARAGRAPH_COUNT = 27_161  # the first of those selected
VECTOR_COUNT = 24_000
LICENCE = """CC BY-SA 4.0
UD English EWT 2.16 (Silveira et al. 2014 and the UD contributors): CC BY-SA 4.0.
GUM 11.1 (Zeldes and contributors), documents with open texts only: annotations CC BY 4.0.
Its phrase trees are parser output.
CRAFT (Verspoor et al. 2012; University of Colorado), phrase trees: CC BY 3.0.
WordNet 3.0, Copyright 2006 by Princeton University, all rights reserved: the WordNet licence.
Word vectors from the input table of bert-base-uncased (Devlin et al. 2019): Apache-2.0.
Model-labelled text: AMALGUM, Wikipedia, Stack Exchange, Tatoeba, OneStopEnglish and the others in
docs/models.md, each under CC BY, CC BY-SA or CC0, or in the public domain.
The teachers are built on RoBERTa base (Liu et al. 2019): MIT."""
STUDENTS = {
    "en-fast": {"architecture": "fast", "vocabulary": 36_000, "epochs": 15},
    "en": {"vocabulary": 50_000, "epochs": 3},
}


def load_first_model():
    """Return the annotator of the first `en`, without its lemmas, which have invented ones."""
    path = BUILD_DIRECTORY / "first-en.model"
    command = ["git", "show", f"{FIRST_COMMIT}:src/treewright/models/en.model"]
    path.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    contents = treewright.load(path).contents
    annotator = contents.stages["annotator"]
    tasks = {name: task for name, task in annotator.settings["tasks"].items() if name != "lemmas"}
    stages = {"annotator": replace(annotator, settings=annotator.settings | {"tasks": tasks})}
    Model(Contents(contents.info, stages)).save(path)
    return path


def write_vectors(model_path, paragraphs, path):
    """Write a model's input vectors of the commonest words."""
    counts = Counter(word for each in paragraphs for word in each.lower().split() if word.isalpha())
    words = [word for word, _ in counts.most_common(VECTOR_COUNT)]
    samples = [Sample(Sentence.from_words([word]), frozenset()) for word in words]
    table, rows = treewright.load(model_path).annotator.embed(samples)
    with path.open("w", encoding="utf-8") as file:
        for word, vector in zip(words, table[rows].tolist()):
            print(word, *(f"{value:.4f}" for value in vector), file=file)


def read_basic_layers(path):
    """Read a treebank without its enhanced dependencies."""
    document = treewright.read(path)
    for sentence in document.sentences:
        sentence.clear("deps")
    return document


def main(ewt, gum, gum_brackets, craft, wordnet, *text_paths):
    """Train the teacher, and then each student."""
    BUILD_DIRECTORY.mkdir(parents=True, exist_ok=True)
    lexicon, vectors = BUILD_DIRECTORY / "wordnet-3.0.tsv", BUILD_DIRECTORY / "first-en.vec"
    write_lexicon(wordnet, lexicon)
    first_model, paragraphs = load_first_model(), read_paragraphs(text_paths)
    write_vectors(first_model, paragraphs, vectors)
    selected = select_paragraphs(paragraphs, SELECTED_WORD_COUNT)
    texts = [RawText([paragraph]) for paragraph in selected[:LABELLED_PARAGRAPH_COUNT]]
    train = ewt / "en_ewt-ud-train.conllu"
    basic_gold = [read_basic_layers(train), read_basic_layers(gum)]
    shared = {
        "dev": ewt / "en_ewt-ud-dev.conllu",
        "lexicon": lexicon,
        "work_directory": BUILD_DIRECTORY / "en-work",
        "jobs": os.cpu_count(),
    }
    teacher_options = {"base": ROBERTA, "epochs": 2, "calibrate": False, "licence": "CC BY-SA 4.0"}
    teacher = step("en-teacher", partial(treewright.train, basic_gold, **teacher_options, **shared))

    def distill(name, **options):
        options |= shared | STUDENTS[name] | {"licence": LICENCE}
        path = step(name, partial(treewright.distill, texts, teacher, **options))
        return shutil.copyfile(path, BUNDLED / f"{name}.model")

    fast = distill("en-fast", gold=basic_gold, vectors=vectors)
    # CRAFT is a source, so that its labels for titles and citations stay out.
    distill("en", gold=[train, gum, gum_brackets], sources=craft, base=first_model, segmenter=fast)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
