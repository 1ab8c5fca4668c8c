"""Scenes as SVG. Colours are attributes, so that a picture needs no style sheet but obeys one."""

from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from math import copysign

from treewright.drawing.figures import Figure, Mark, runs_leftward
from treewright.drawing.layout import lay_out
from treewright.drawing.scene import (
    COLOURS,
    DASHED,
    INK,
    SIZES,
    Role,
    Scene,
    Stroke,
    is_ink,
    showable,
)

_RADIUS = 7
_FONTS = "system-ui, 'Segoe UI', 'Noto Sans', Helvetica, Arial, sans-serif"
_CAPTION = 22


def text(raw: str) -> str:
    return escape(showable(raw))


def element(figure: Figure) -> str:
    scene = lay_out(figure)
    title = f"{figure.title}: {figure.text}"
    return _svg(scene.width, scene.height, title, _shapes(scene, figure))


def file(figures: Sequence[Figure]) -> str:
    """One under another, with their titles if they are of several kinds."""
    titles = {figure.title for figure in figures}
    is_titled = len(titles) > 1 or any(figure.below for figure in figures)
    groups, width, height = [], 360.0 if is_titled else 1.0, 0.0
    for figure in figures:
        if is_titled:
            height += _CAPTION
            style = f'font-size="12" font-weight="600" text-anchor="start" fill="{INK}"'
            groups.append(f'<text x="10" y="{height:g}" {style}>{text(figure.title)}</text>')
        scene = lay_out(figure)
        groups.append(f'<g transform="translate(0 {height:g})">{_shapes(scene, figure)}</g>')
        width, height = max(width, scene.width), height + scene.height
    return _svg(width, height or 1, figures[0].text if figures else "", "\n".join(groups)) + "\n"


def _svg(width: float, height: float, title: str, content: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="img" font-family="{_FONTS}" '
        f'text-anchor="middle"><title>{text(title)}</title>'
        f'<rect class="paper" width="100%" height="100%" fill="#fff"/>\n{content}</svg>'
    )


def _shapes(scene: Scene, figure: Figure) -> str:
    shapes, runs_left = [*map(_stroke, scene.strokes)], figure.is_right_to_left
    for content, x, y, role, mark in scene.labels:
        if content:
            opening, rest = _label(content, role, mark, runs_left)
            shapes.append(f'{opening} x="{x:.1f}" y="{_number(y)}" {rest}')
    return "\n".join(shapes)


@lru_cache(maxsize=1 << 14)
def _label(content: str, role: Role, mark: Mark, in_leftward_text: bool) -> tuple[str, str]:
    """What stands before its place, and after it."""
    colour = INK if is_ink(role, mark) else COLOURS[mark]
    # A word's own letters decide. Brackets and other signs are mirrored with their sentence.
    is_leftward = runs_leftward(content) if any(map(str.isalnum, content)) else in_leftward_text
    style = ' direction="rtl"' * (role == "word" and is_leftward)
    if role == "phrase" or mark != "plain":
        style += ' font-weight="600"'
    rest = f'font-size="{SIZES[role]}" fill="{colour}"{style}>{text(content)}</text>'
    return f'<text class="{role} {mark}"', rest


def _stroke(stroke: Stroke) -> str:
    points, mark, is_arrow = stroke
    (start, base), (end, y), (_, foot) = points[0], points[-2], points[-1]
    last, bottom = f"{end:.1f}", _number(foot)
    if is_arrow and len(points) == 4:
        across = copysign(min(_RADIUS, abs(end - start) / 2), end - start)
        first, top, back = f"{start:.1f}", _number(y), _number(y + copysign(_RADIUS, base - y))
        route = (
            f"M{first} {_number(base)}V{back}Q{first} {top} {start + across:.1f} {top}"
            f"H{end - across:.1f}Q{last} {top} {last} {back}V{bottom}"
        )
    else:
        route = "M" + " ".join([f"{x:.1f} {_number(y)}" for x, y in points])
    line = f'<path class="line {mark}" d="{route}" fill="none" {_pen(mark)}/>'
    if not is_arrow:
        return line
    shape = f"M{last} {bottom}l-3 {-7 if y < foot else 7}h6z"
    return f'{line}<path class="tip {mark}" d="{shape}" fill="{COLOURS[mark]}"/>'


@cache
def _pen(mark: Mark) -> str:
    dashes = ' stroke-dasharray="4 3"' * (mark in DASHED)
    return f'stroke="{COLOURS[mark]}" stroke-width="{1 if mark == "plain" else 1.6}"{dashes}'


@lru_cache(maxsize=1024)  # there are few heights, and formatting them is slow
def _number(height: float) -> str:
    return f"{height:.0f}"
