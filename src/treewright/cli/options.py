"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer


class Given(StrEnum):
    text = "text"
    words = "words"
    tags = "tags"


ModelName = Annotated[
    str, typer.Option("--model", "-m", metavar="MODEL", help="A bundled name, or a model file.")
]
EncoderFolder = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="Holds the model's pretrained encoder, if it has one."),
]
Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="Of input files that have no byte-order mark.")
]
Jobs = Annotated[int, typer.Option("--jobs", "-j", min=1, metavar="N", help="Cores to use.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]
Shown = Annotated[
    Given | None,
    typer.Option(help="What the model is shown. By default text; for brackets and graphs, words."),
]

# Of parsing.
Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE|DIR|-]...", help="Standard input, if none.", show_default=False),
]
Text = Annotated[
    str | None, typer.Option("--text", metavar="TEXT", help="Parse this, and no files.")
]
InputFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help="text, lines, horizontal, vertical, conllu, conllup, brackets, sdp, semeval16, "
        "conll09, propbank, jsonl, parquet, csv, tsv, markdown, html, srt or vtt. By default, by "
        "the extension and content.",
    ),
]
TextColumn = Annotated[
    str, typer.Option(metavar="NAME", help="Of a table, such as csv. The others are carried.")
]
OutputFormat = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        help="tree, derivation, or any of --from's up to tsv. By default, one that holds the "
        "layers.",
    ),
]
Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="PATH", help="Standard output, if none.")
]
Layers = Annotated[
    str,
    typer.Option(
        "--layers",
        metavar="LAYERS",
        help="To predict, with commas: all, basic, tags, upos, xpos, feats, lemmas, heads, "
        "deprels, deps (enhanced), brackets, semantics, frames, roles, senses. By default the "
        "basic ones, or what --to needs.",
    ),
]
Keep = Annotated[
    str,
    typer.Option(
        metavar="LAYERS",
        help="Hold supplied annotation fixed: all, or layers such as tags,heads,deprels.",
    ),
]

# Of training.
Treebanks = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Treebank files, or folders of them.")
]
Folds = Annotated[int, typer.Option("--folds", "-k", metavar="K", help="How many.")]
ModelOutput = Annotated[
    str, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
]
Dev = Annotated[
    str | None, typer.Option(metavar="FILE", help="To choose the best model by, and to score it.")
]
Licence = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Licence and credits, kept in the model.")
]
Blocks = Annotated[
    int | None,
    typer.Option(metavar="N", help="Of the encoder. More are slower and more accurate."),
]
Architecture = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The size of a new compact model: fast, default or large."),
]
BatchSize = Annotated[
    int | None,
    typer.Option(min=1, metavar="WORDS", help="By default, to suit the data. Raise it on a GPU."),
]
Lexicon = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="For the lemmatizer: form, lemma and UPOS, with tabs."),
]
Calibrate = Annotated[
    bool, typer.Option(help="Prepare for --confidence. On a small treebank, that takes time.")
]
Sources = Annotated[
    list[str] | None,
    typer.Option("--source", metavar="FILE", help="Another treebank to learn from. Repeatable."),
]
Base = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL_OR_ENCODER",
        help="Start from a model, such as mul, or from a Hugging Face encoder: its directory, "
        "NAME or NAME@REVISION.",
    ),
]
Parser = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="graph (default), eisner, second-order, arc-eager, arc-standard, swap, easy-first, "
        "tagging, malt or mst. For brackets: chart (default), shift-reduce, tetra or pcfg. "
        "For graphs: biaffine (default), mean-field or list-based. One of each, with commas.",
    ),
]
Beam = Annotated[
    int | None,
    typer.Option(metavar="N", help="Of arc-eager, arc-standard or swap. By default 1: greedy."),
]
Learner = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of malt: svm (default) or memory.")
]
Features = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="A feature model for malt, as `info --features` prints."),
]
Delexicalize = Annotated[
    bool, typer.Option("--delexicalize", help="Learn a parser that sees only tags.")
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same model.")]
Epochs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Passes over the data. By default, to suit its size."),
]
Vectors = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Word vectors to start from, in word2vec's text format."),
]


def listed(option: str) -> list[str]:
    return option.replace(",", " ").split()
