"""Figures as HTML: a fragment for a notebook or the server's page, or a whole page."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from treewright.drawing import svg
from treewright.drawing.figures import Figure, runs_leftward

_OPENING = """<!doctype html>
<html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Treewright</title>
<style>
body { margin: 1.5rem; font: 1rem/1.5 system-ui, sans-serif; color: #16202e; background: #fff }
section { padding: 0.5rem 0; border-top: 1px solid #dde2ea }
figure { margin: 0.5rem 0 }
figcaption { font-size: 0.8rem; color: #47566b }
</style>
"""


def fragment(figures: Iterable[Figure], style: str = "") -> str:
    """A section for each sentence. A wide picture scrolls, by keyboard too."""
    sections = []
    for text, run in groupby(figures, attrgetter("text")):
        # `dir="auto"` would go by the first letter alone.
        direction = "rtl" if runs_leftward(text) else "ltr"
        pictures = "".join(
            f"<figure><figcaption>{svg.text(figure.title)}</figcaption>"
            f'<div class="scroll" tabindex="0" dir="{direction}"'
            f"{style}>{svg.element(figure)}</div></figure>\n"
            for figure in run
        )
        heading = f'<p dir="{direction}">{svg.text(text)}</p>'
        sections.append(f"<section>{heading}\n{pictures}</section>\n")
    return "".join(sections)


def standalone(figures: Iterable[Figure]) -> str:
    """A fragment that needs no style sheet. A notebook's own would shrink wide pictures."""
    html = fragment(figures, ' style="overflow-x: auto"')
    return html.replace("<svg ", '<svg style="max-width: none" ')


def page(figures: Iterable[Figure]) -> str:
    return f"{_OPENING}{standalone(figures)}</html>\n"
