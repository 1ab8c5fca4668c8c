"""`treewright audit`"""

import json
from typing import Annotated

import typer

from treewright.cli import options


def audit(
    paths: options.Treebanks,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 50,
    folds: options.Folds = 5,
    sources: options.Sources = None,
    base: options.Base = None,
    encoder: options.EncoderFolder = None,
    seed: options.Seed = 0,
    epochs: options.Epochs = None,
    jobs: options.Jobs = 1,
    as_json: options.AsJson = False,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """List a treebank's likeliest errors, by what a model of the rest of it least expects."""
    from treewright.drawing.terminal import printable
    from treewright.workflows.audit import audit

    findings = audit(
        paths,
        folds=folds,
        sources=sources or (),
        base=base,
        encoder=encoder,
        seed=seed,
        epochs=epochs,
        jobs=jobs,
        encoding=encoding,
        quiet=quiet,
    )[:top]
    if as_json:
        print(json.dumps([each._asdict() for each in findings], indent=2))
        return
    for each in findings:
        claim = f"{each.form} is {each.annotated}; expected {each.expected}"
        print(printable(f"{each.place}: {claim} [{each.surprise:.1f} bits]"))
    if not findings and not quiet:
        typer.echo("The models agree with all of the annotation.", err=True)
