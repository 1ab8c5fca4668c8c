"""A figure laid out: labels and strokes, in pixels, with y growing downward."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from treewright.drawing.figures import Mark

Point = tuple[float, float]
Role = Literal["word", "tag", "relation", "phrase"]

SIZES: dict[Role, int] = {"word": 16, "tag": 11, "relation": 11, "phrase": 13}
COLOURS: dict[Mark, str] = {
    "plain": "#47566b",
    "doubtful": "#b45309",
    "gold": "#0b6bcb",
    "system": "#c81e3c",
}
INK = "#16202e"
DASHED = ("doubtful", "system")  # so that colour is not the only sign

# In ems, and generous, since the reader's fonts are not known. The first that matches counts.
_WIDTHS = [
    (regex.compile(pattern), width)
    for pattern, width in (
        (r"[\p{Mn}\p{Me}\p{Cf}]", 0.0),
        (r"[ijlftrI.,:;!'’|()\[\] -]", 0.38),
        (r"[mwMW@%]", 0.98),
        (r"[\p{Lu}&#+<>=~^]", 0.76),
        (r"[\p{ASCII}\p{Latin}\p{Greek}\p{Hebrew}\p{Arabic}]", 0.63),
        (r"[\p{Cyrillic}\p{Devanagari}\p{Thai}]", 0.72),
        (r"\p{Extended_Pictographic}", 1.3),
    )
]
_UNSHOWABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}]")


class Label(NamedTuple):
    text: str
    x: float  # of its middle
    y: float  # of its baseline
    role: Role
    mark: Mark = "plain"


def is_ink(role: Role, mark: Mark) -> bool:
    """Otherwise a label has its mark's colour."""
    return role in ("word", "phrase") and mark == "plain"


class Stroke(NamedTuple):
    points: list[Point]
    mark: Mark = "plain"
    is_arrow: bool = False  # with rounded corners


@dataclass
class Scene:
    width: float
    height: float = 0
    labels: list[Label] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)

    def mirrored(self) -> Scene:
        labels = [label._replace(x=self.width - label.x) for label in self.labels]
        strokes = [
            each._replace(points=[(self.width - x, y) for x, y in each.points])
            for each in self.strokes
        ]
        return replace(self, labels=labels, strokes=strokes)


def showable(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return _UNSHOWABLE.sub("\N{REPLACEMENT CHARACTER}", text)


@lru_cache(maxsize=1 << 14)
def width_of(text: str, role: Role) -> float:
    return SIZES[role] * sum(map(_ems, showable(text)))


@lru_cache(maxsize=1 << 12)
def _ems(character: str) -> float:
    return next((width for pattern, width in _WIDTHS if pattern.match(character)), 1.05)
