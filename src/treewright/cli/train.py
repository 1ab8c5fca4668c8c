"""`treewright train`"""

from typing import TYPE_CHECKING, Annotated

import typer

from treewright.cli import options

if TYPE_CHECKING:
    from treewright.runtime.model import Model


def train(
    output: options.ModelOutput,
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="The target treebank: annotated files, or folders of them.",
            show_default=False,
        ),
    ] = None,
    dev: options.Dev = None,
    sources: options.Sources = None,
    base: options.Base = None,
    encoder: options.EncoderFolder = None,
    parser: options.Parser = None,
    beam: options.Beam = None,
    learner: options.Learner = None,
    features: options.Features = None,
    delexicalize: options.Delexicalize = False,
    blocks: options.Blocks = None,
    architecture: options.Architecture = None,
    batch_size: options.BatchSize = None,
    lexicon: options.Lexicon = None,
    calibrate: options.Calibrate = True,
    seed: options.Seed = 0,
    epochs: options.Epochs = None,
    vectors: options.Vectors = None,
    licence: options.Licence = None,
    jobs: options.Jobs = 1,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Learn a model from a treebank: every layer that it has."""
    from treewright.files import check_model_output
    from treewright.formats import treebank_files
    from treewright.workflows.train import train

    inputs = treebank_files(
        filter(None, [*(paths or ()), *(sources or ()), dev, vectors, features, lexicon])
    )
    check_model_output(output, [*inputs, *filter(None, [base])])
    model = train(
        paths or (),
        dev=dev,
        sources=sources or (),
        base=base,
        encoder=encoder,
        parser=parser,
        beam=beam,
        learner=learner,
        features=features,
        delexicalize=delexicalize,
        blocks=blocks,
        architecture=architecture,
        batch_size=batch_size,
        lexicon=lexicon,
        calibrate=calibrate,
        seed=seed,
        epochs=epochs,
        vectors=vectors,
        jobs=jobs,
        licence=licence,
        encoding=encoding,
        quiet=quiet,
    )
    save_trained(model, output, quiet)


def save_trained(model: Model, output: str, quiet: bool) -> None:
    """Save `model` as `output`, or beside it if it must not replace the file that is there."""
    from pathlib import Path

    from treewright.files import find_unused_path, has_content, is_model_file

    is_interrupted = model.info["interrupted"]
    # A file that is not a model can have appeared during training.
    if has_content(output) and (is_interrupted or not is_model_file(output)):
        label = "interrupted" if is_interrupted else "trained"
        alternative_path = find_unused_path(Path(output), label)
        model.save(alternative_path)
        typer.echo(
            f"{output} is unchanged. Saved the {label} model as {alternative_path}", err=True
        )
        raise typer.Exit(130 if is_interrupted else 1)
    model.save(output)
    if not quiet:
        typer.echo(f"Saved {output}", err=True)
    if is_interrupted:
        raise typer.Exit(130)
