"""`treewright evaluate`"""

import json
import sys
from collections.abc import Mapping
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

import treewright
from treewright.cli.options import AsJson, EncoderFolder, Encoding, Shown

if TYPE_CHECKING:
    from treewright.document import Document
    from treewright.scoring.comparison import Difference
    from treewright.scoring.scores import Score


class Breakdown(StrEnum):
    relation = "relation"
    length = "length"


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A gold treebank.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SYSTEM]...", help="A system's file for the same text.", show_default=False
        ),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", "-m", metavar="MODEL", help="A model to score. `en`, if there is no SYSTEM."
        ),
    ] = None,
    encoder: EncoderFolder = None,
    given: Shown = None,
    by: Annotated[
        list[Breakdown] | None, typer.Option(help="Also break the main metric down.")
    ] = None,
    parameters: Annotated[
        str | None,
        typer.Option("--evalb", metavar="PRM", help="Score two bracket files just as EVALB would."),
    ] = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a system's file or a model by its shared task's metrics, or compare two."""
    from treewright.formats import as_document
    from treewright.scoring.scores import as_dicts
    from treewright.workflows.evalb import evalb
    from treewright.workflows.evaluate import Given, System, compare, evaluate

    models = models or ([] if files else ["en"])
    if len(files or ()) + len(models) > (1 if by else 2):
        raise typer.BadParameter("give one system or model, or without --by two to compare")
    if parameters and (models or given or len(files or ()) != 1):
        raise typer.BadParameter("--evalb scores one system's file")
    systems: list[System] = [
        *(files or ()),
        *(treewright.load(name, encoder=encoder) for name in models),
    ]
    given_name: Given | None = given.value if given else None
    if len(systems) == 2:
        gold_document = as_document(gold, encoding)
        differences = compare(gold_document, *systems, given=given_name, encoding=encoding)
        _report_exclusions(gold_document, differences)
        report = {metric: asdict(difference) for metric, difference in differences.items()}
        names = [*(files or ()), *models]
        print(json.dumps(report, indent=2) if as_json else _comparison(names, differences))
        return
    if parameters and files:
        scores = evalb(gold, files[0], parameters, encoding)
    else:
        gold_document = as_document(gold, encoding)
        scores = evaluate(gold_document, systems[0], given=given_name, encoding=encoding)
        _report_exclusions(gold_document, scores)
    breakdowns = {kind: getattr(scores, f"by_{kind}") for kind in by or ()}
    if as_json:
        report = as_dicts(scores) | {
            f"by_{kind}": as_dicts(breakdowns[kind]) for kind in breakdowns
        }
        print(
            json.dumps(
                report | ({"summaries": scores.summaries} if scores.summaries else {}), indent=2
            )
        )
        return
    if scores.summaries:
        print(_summaries(scores.summaries))
    else:  # enhanced dependencies are left out unless the system has some
        print(_table("Metric", {m: s for m, s in scores.items() if m[0] != "E" or s.system}))
    main = next(metric for metric in ("Brackets", "Arguments", "LF", "LAS") if metric in scores)
    for kind, breakdown in breakdowns.items():
        print("\n" + _table(f"{main} by {kind}", breakdown))


def _report_exclusions(gold: Document, scores: Mapping[str, Score | Difference]) -> None:
    """Print to standard error how many gold sentences and words were not scored."""
    unchecked = [sentence for sentence in gold.sentences if sentence.is_model_labelled]
    if unchecked:
        print(
            f"Left out {len(unchecked):,} of {len(gold.sentences):,} gold sentences, "
            "which are model-labelled.",
            file=sys.stderr,
        )
    unchecked_word_count = sum(map(len, unchecked))
    metrics_by_count: dict[int, list[str]] = {}
    for metric, score in scores.items():
        if (unannotated_count := score.excluded - unchecked_word_count) > 0:
            metrics_by_count.setdefault(unannotated_count, []).append(metric)
    word_count = sum(map(len, gold.sentences))
    for unannotated_count, metrics in metrics_by_count.items():
        print(
            f"Left out {unannotated_count:,} of {word_count:,} gold words from "
            f"{', '.join(metrics)}: they are not annotated for that.",
            file=sys.stderr,
        )


def _comparison(names: list[str], differences: Mapping[str, Difference]) -> str:
    lines = [f"{letter}: {name}" for letter, name in zip("AB", names)]
    lines.append(f"{'Metric':10}  {'A':>6}  {'B':>6}  {'B - A':>7}  {'95% interval':>18}  {'p':>6}")
    for metric, each in differences.items():
        interval = f"{each.low:+.2f} to {each.high:+.2f}"
        lines.append(
            f"{metric:10}  {each.first:6.2f}  {each.second:6.2f}  "
            f"{each.second - each.first:+7.2f}  {interval:>18}  {each.p:6.4f}"
        )
    return "\n".join(lines)


def _summaries(summaries: dict[str, dict[str, float]]) -> str:
    lines = [" " * 18 + "".join(f"{name:>10}" for name in summaries)]
    for name in summaries["all"]:
        figures = (summary[name] for summary in summaries.values())
        cells = "".join(
            f"{each:10}" if isinstance(each, int) else f"{each:10.2f}" for each in figures
        )
        lines.append(f"{name:18}{cells}")
    return "\n".join(lines)


def _table(title: str, scores: Mapping[str, Score]) -> str:
    width = max(map(len, [title, *scores]))
    lines = [f"{title:{width}}  Precision  Recall      F1  Aligned      Gold"]
    for name, score in scores.items():
        if not score.is_defined:
            lines.append(f"{name:{width}}  {'-':>9}  {'-':>6}  {'-':>6}  {'':7}  {score.gold:8}")
            continue
        aligned = "" if score.aligned_accuracy is None else f"{score.aligned_accuracy:.2f}"
        lines.append(
            f"{name:{width}}  {score.precision:9.2f}  {score.recall:6.2f}  {score.f1:6.2f}  "
            f"{aligned:>7}  {score.gold:8}"
        )
    return "\n".join(lines)
