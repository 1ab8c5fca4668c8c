"""`treewright crossval`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from treewright.cli import options

if TYPE_CHECKING:
    from treewright.workflows.crossval import CrossValidation


def crossval(
    paths: options.Treebanks,
    folds: options.Folds = 10,
    given: options.Shown = None,
    predictions: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Keep the gold and the system's sentences here."),
    ] = None,
    curve: Annotated[
        str | None,
        typer.Option(metavar="PICTURE", help="Also train on less, and draw a .png, .svg or .pdf."),
    ] = None,
    sources: options.Sources = None,
    base: options.Base = None,
    encoder: options.EncoderFolder = None,
    parser: options.Parser = None,
    beam: options.Beam = None,
    learner: options.Learner = None,
    features: options.Features = None,
    delexicalize: options.Delexicalize = False,
    blocks: options.Blocks = None,
    seed: options.Seed = 0,
    epochs: options.Epochs = None,
    vectors: options.Vectors = None,
    jobs: options.Jobs = 1,
    as_json: options.AsJson = False,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Estimate how well `train` does on a treebank, by training and testing on each fold."""
    from treewright.drawing.curve import picture_kind
    from treewright.files import check_output
    from treewright.formats import treebank_files
    from treewright.workflows import crossval as workflow

    inputs = treebank_files(filter(None, [*paths, *(sources or ()), vectors, features]))
    if curve:
        picture_kind(curve)
        check_output(curve, inputs)
    if predictions:
        Path(predictions).mkdir(parents=True, exist_ok=True)
        for name in workflow.PREDICTION_FILES:
            check_output(Path(predictions, name), inputs)
    runs = workflow.learning_curve(
        paths,
        workflow.CURVE_SHARES if curve else [1],
        folds=folds,
        given=given.value if given else None,
        sources=sources,
        base=base,
        encoder=encoder,
        parser=parser,
        beam=beam,
        learner=learner,
        features=features,
        delexicalize=delexicalize,
        blocks=blocks,
        seed=seed,
        epochs=epochs,
        vectors=vectors,
        jobs=jobs,
        encoding=encoding,
        quiet=quiet,
    )
    if as_json:
        report = _as_dict(runs[-1]) | ({"curve": list(map(_as_dict, runs))} if curve else {})
        print(json.dumps(report, indent=2))
    else:
        print("\n\n".join(map(_table, runs)))
    if predictions:
        runs[-1].save_predictions(predictions)
    if curve:
        workflow.draw_learning_curve(runs, curve)


def _as_dict(run: CrossValidation) -> dict[str, Any]:
    return {"training_sentences": run.training_sentences} | {
        metric: run[metric]._asdict() | {"folds": [fold.scores[metric].f1 for fold in run.folds]}
        for metric in run.metrics
    }


def _table(run: CrossValidation) -> str:
    lines = [f"{len(run.folds)} folds, trained on about {run.training_sentences:.0f} sentences"]
    lines.append(f"{'Metric':9}  Mean F1  95% interval")
    lines += [f"{name:9}  {run[name].mean:7.2f}  ± {run[name].margin:.2f}" for name in run.metrics]
    return "\n".join(lines)
