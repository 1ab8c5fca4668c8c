"""`treewright sources`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from treewright.cli.options import AsJson


def sources(
    language: Annotated[str, typer.Argument(metavar="LANGUAGE", help="A name or an ISO code.")],
    wals: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="WALS as CLDF. By default, it is downloaded once."),
    ] = None,
    among: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Languages to rank. By default, those with UD treebanks."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rank languages to learn from, by how few of their WALS features differ."""
    from treewright.drawing.terminal import printable
    from treewright.workflows.sources import THIN, rank_sources

    names = [name.strip() for name in among.split(",") if name.strip()] if among else None
    ranked = rank_sources(language, among=names, wals=wals)
    if as_json:
        print(json.dumps([asdict(each) | {"thin": each.is_thin} for each in ranked], indent=2))
        return
    width = max([len("Language"), *(len(each.name) for each in ranked)])
    print(f"{'Language':{width}}  Distance  Shared        ISO")
    for each in ranked:
        distance = "-" if each.distance is None else f"{each.distance:.3f}"
        flag = "thin" if each.is_thin else ""
        print(
            printable(f"{each.name:{width}}  {distance:>8}  {each.shared:6}  {flag:4}  {each.code}")
        )
    if any(each.is_thin for each in ranked):
        print(f"\nthin: fewer than {THIN} shared features, so the distance is unreliable")
