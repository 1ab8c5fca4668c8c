"""`treewright info`"""

import json
from typing import Annotated, Any

import typer

from treewright.cli.options import AsJson
from treewright.errors import ModelError


def info(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="A bundled name, or a model file.")
    ] = None,
    model_option: Annotated[str, typer.Option("--model", "-m", hidden=True)] = "en",
    features: Annotated[
        bool, typer.Option("--features", help="Print a malt parser's feature model.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a model's layers, data, scores and licence."""
    from treewright.drawing.terminal import printable
    from treewright.runtime.loading import load

    name = model or model_option
    facts = (loaded := load(name)).describe()
    if features:
        if not (found := [each["features"] for each in facts["parsers"] if "features" in each]):
            raise ModelError(f"{name} has no feature model; only --parser malt makes one")
        print("\n".join(found[0]))
        return
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    ending = ", interrupted" if facts["interrupted"] else ""
    rows = {
        "Model": [name],
        "Layers": [", ".join(facts["layers"])],
        "Parser": [_parser(**each) for each in facts["parsers"]],
        "Data": _sources(facts["data"]),
        "Sources": _sources(facts["sources"]),
        "Base": [f"{each['name']}: {_licence(each)[0]}" for each in facts["base"]],
        "Teachers": [f"{each['name']}: {_licence(each)[0]}" for each in facts["teachers"]],
        "Encoder": [_encoder(**facts["encoder"])] if facts["encoder"] else [],
        "Vectors": [facts["vectors"]] if facts["vectors"] else [],
        "Dev data": _sources(facts["dev"]) or ["none"],
        "Dev scores": [loaded.describe_scores()],
        "Confidence": ["calibrated" if facts["calibrated"] else "not calibrated"],
        "Licence": _licence(facts),
        "Training": [f"Treewright {facts['trained_with']}, seed {facts['seed']}{ending}"],
    }
    for title, lines in rows.items():
        for index, line in enumerate(lines):
            print(f"{'' if index else title:12}{printable(line)}")


def _parser(name: str, features: object = None, **settings: object) -> str:
    return ", ".join([name, *(f"{setting} {value}" for setting, value in settings.items())])


def _licence(facts: dict[str, Any]) -> list[str]:
    return str(facts["licence"] or "licence not stated").splitlines()


def _encoder(name: str, revision: str | None, megabytes: int | None) -> str:
    if revision is None:
        return f"{name}, from a folder (pass it with --encoder)"
    return f"{name} at {revision} ({megabytes:,} MB, downloaded on first use)"


def _sources(sources: list[dict[str, Any]]) -> list[str]:
    return [
        f"{each['name']}: {each['sentences']:,} sentences, {each['words']:,} words"
        + (f" ({each['model_labelled']:,} model-labelled)" if "model_labelled" in each else "")
        for each in sources
    ]
