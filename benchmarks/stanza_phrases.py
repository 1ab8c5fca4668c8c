"""Time Stanza's constituency parser beside one of ours, from words to trees on one core.

    python benchmarks/stanza_phrases.py TRAIN TEST MODEL

Stanza trains on a hundred trees, which is enough to time it. It is given the tags, and has
random word vectors and none of its character models, all of which flatter its speed.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from stanza.models import constituency_parser
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
from stanza.models.constituency import parser_training

import treewright
from treewright.document.layout import lay_out
from treewright.formats.brackets import escape

TRAINED_TREES, TIMED_TREES = 100, 150


def spread(path, count):
    sentences = treewright.read(path).sentences
    return lay_out(replace(each, as_written=None) for each in sentences[:: len(sentences) // count])


def trained(treebank, folder):
    trees, vectors = folder / "train.mrg", str(folder / "vectors.pt")
    trees.write_text(treewright.dumps(treebank, "brackets").replace("(TOP ", "(ROOT "))
    vocabulary = PretrainedWordVocab(sorted({word.form for word in treebank.words}))
    table = np.random.default_rng(0).normal(size=(len(vocabulary), 100)).astype(np.float32)
    Pretrain(vocab=vocabulary, emb=torch.from_numpy(table)).save(vectors)
    options = (
        f"--shorthand en_craft --no_retag --no_multistage --epochs 1 --epoch_size {TRAINED_TREES}"
    )
    files = "--train_file", trees, "--eval_file", trees, "--wordvec_pretrain_file", vectors
    arguments = [*options.split(), *map(str, (*files, "--save_dir", folder))]
    with (  # its scorer needs CoreNLP
        mock.patch.object(parser_training, "EvaluateParser"),
        mock.patch.object(parser_training, "run_dev_set", return_value=(0.5, None, None)),
    ):
        return parser_training.train(constituency_parser.parse_args(arguments), None, None).model


def main(train, test, name):
    torch.set_num_threads(1)
    gold, ours = spread(test, TIMED_TREES), treewright.load(name)
    tagged = [[*zip(map(escape, each.forms), each.xpos)] for each in gold.sentences]
    with tempfile.TemporaryDirectory() as folder:
        theirs = trained(spread(train, TRAINED_TREES), Path(folder))
    jobs = [("Stanza", lambda n=n: theirs.parse_tagged_words(tagged, n)) for n in (50, 200)]
    jobs += [("Treewright", lambda: ours(gold, layers=["brackets"]))] * 2
    rates = {}
    for system, job in jobs:
        started = time.process_time()
        job()
        rates[system] = max(len(gold.words) / (time.process_time() - started), rates.get(system, 0))
    for system, rate in rates.items():
        print(f"| {system} | {rate:,.0f} words/s |")


if __name__ == "__main__":
    main(*sys.argv[1:])
