"""`treewright distill`"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from treewright.cli import options
from treewright.cli.train import save_trained

_WORK_DIRECTORY_PREFIX = ".treewright-work-"  # a scan of an input directory skips it


def distill(
    paths: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Raw text, or folders of it.")
    ],
    teachers: Annotated[
        list[str],
        typer.Option("--teacher", "-t", metavar="MODEL", help="Labels the text. Repeatable."),
    ],
    output: options.ModelOutput,
    gold: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A treebank to learn from as well. Repeatable."),
    ] = None,
    dev: options.Dev = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Leave out arcs and tags that are less sure.")
    ] = 0.0,
    agreement: Annotated[
        int, typer.Option(min=1, metavar="N", help="Leave out those that fewer teachers give.")
    ] = 1,
    layers: Annotated[
        str, typer.Option("--layers", metavar="LAYERS", help="To label. By default, all.")
    ] = "",
    input_format: options.InputFormat = None,
    sources: options.Sources = None,
    base: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A compact model to start from.")
    ] = None,
    vectors: Annotated[
        str | None,
        typer.Option(metavar="FILE|teacher", help="Word vectors: a file, or the first teacher's."),
    ] = None,
    encoder: options.EncoderFolder = None,
    parser: options.Parser = None,
    blocks: options.Blocks = None,
    architecture: options.Architecture = None,
    batch_size: options.BatchSize = None,
    lexicon: options.Lexicon = None,
    calibrate: options.Calibrate = True,
    seed: options.Seed = 0,
    epochs: options.Epochs = None,
    licence: options.Licence = None,
    jobs: options.Jobs = 1,
    text_column: options.TextColumn = "text",
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Have teachers label raw text, and train a fast, compact model on it.

    If it is killed, the same command resumes from .treewright-work-MODEL.
    """
    from treewright.files import check_model_output
    from treewright.formats import treebank_files
    from treewright.formats.inputs import scan_inputs
    from treewright.workflows.distill import FROM_TEACHER, distill

    vectors_file = None if vectors == FROM_TEACHER else vectors
    others = [*(gold or ()), *(sources or ()), dev, lexicon, vectors_file]
    inputs = *scan_inputs(paths, input_format).files, *treebank_files(filter(None, others))
    check_model_output(output, [*inputs, *teachers, *filter(None, [base])])
    work_directory = Path(output).with_name(_WORK_DIRECTORY_PREFIX + Path(output).name)
    model = distill(
        paths,
        teachers,
        gold=gold or (),
        dev=dev,
        min_confidence=min_confidence,
        agreement=agreement,
        layers=options.listed(layers),
        format=input_format,
        sources=sources or (),
        base=base,
        vectors=vectors,
        work_directory=work_directory,
        encoder=encoder,
        parser=parser,
        blocks=blocks,
        architecture=architecture,
        batch_size=batch_size,
        lexicon=lexicon,
        calibrate=calibrate,
        seed=seed,
        epochs=epochs,
        licence=licence,
        jobs=jobs,
        encoding=encoding,
        text_column=text_column,
        quiet=quiet,
    )
    save_trained(model, output, quiet)  # after Ctrl-C it exits, so the run can still resume
    shutil.rmtree(work_directory, ignore_errors=True)
