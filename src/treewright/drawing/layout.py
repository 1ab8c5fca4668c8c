"""From a figure to a scene."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from treewright.drawing.figures import Arc, Figure, Leaf, Node, levels_of
from treewright.drawing.scene import Label, Scene, Stroke, width_of

_MARGIN, _GAP = 10, 14
_STEP = 21  # from one level of arcs to the next
_PORT = 7  # between the arcs that meet a word
_WORDS = 42  # the height of the words with their tags
_ROW = 38  # from one level of phrases to the next


def lay_out(figure: Figure) -> Scene:
    if figure.phrases is None:
        scene = _arc_scene(figure.leaves, figure.above, figure.below)
    else:
        scene = _phrase_scene(figure.leaves, figure.phrases)
    return scene.mirrored() if figure.is_right_to_left else scene


class _Side(NamedTuple):
    """The arcs on one side of the words."""

    arcs: Sequence[Arc]
    levels: list[int]
    ports: dict[tuple[int, int], float]  # by arc and word: how far from the word's middle

    @classmethod
    def of(cls, arcs: Sequence[Arc], size: int) -> _Side:
        levels = levels_of(arcs, size)
        top = max(levels, default=0) + 1
        meeting = defaultdict(list)
        for index, (arc, level) in enumerate(zip(arcs, levels)):
            for word, other in (
                (arc.head, arc.dependent),
                (arc.dependent, arc.head or arc.dependent),
            ):
                # The highest arcs stand innermost, so that those of one word do not cross.
                meeting[word].append((((other > word) - (other < word)) * (top - level), index))
        ports = {
            (index, word): _PORT * (rank - (len(ends) - 1) / 2)
            for word, ends in meeting.items()
            for rank, (_, index) in enumerate(sorted(ends))
            if word
        }
        return cls(arcs, [level or top for level in levels], ports)

    @property
    def height(self) -> float:
        return _STEP * max(self.levels) + 12 if self.arcs else 0

    def draw(self, scene: Scene, middles: list[float], base: float, sign: int) -> None:
        for index, ((head, dependent, label, mark), level) in enumerate(
            zip(self.arcs, self.levels)
        ):
            y = base + sign * _STEP * level
            end = start = middles[dependent] + self.ports[index, dependent]
            points = [(end, y), (end, base)]
            if head:
                start = middles[head] + self.ports[index, head] - _PORT * (head == dependent)
                points = [(start, base), (start, y), *points]
            scene.strokes.append(Stroke(points, mark, is_arrow=True))
            baseline = y + 11 if sign > 0 else y - 3
            scene.labels.append(Label(label, (start + end) / 2, baseline, "relation", mark))


def _arc_scene(leaves: list[Leaf], above: list[Arc], below: list[Arc]) -> Scene:
    sides = upper, lower = _Side.of(above, len(leaves)), _Side.of(below, len(leaves))
    widths = [0.0, *map(_width, leaves)]
    room = defaultdict(list)  # by word: how far it must be from earlier ones, for the labels
    for side in sides:
        for (_, word), offset in side.ports.items():
            widths[word] = max(widths[word], 2 * abs(offset))
        for index, (head, dependent, label, _) in enumerate(side.arcs):
            needed = width_of(label, "relation")
            if head in (0, dependent):
                widths[dependent] = max(widths[dependent], needed)
            else:
                left, right = sorted((head, dependent))
                inset = side.ports[index, left] - side.ports[index, right]
                room[right].append((left, needed + inset + 8))
    middles = [_MARGIN - _GAP + 0.0]
    for word in range(1, len(widths)):
        beside = middles[-1] + (widths[word - 1] + widths[word]) / 2 + _GAP
        middles.append(max([beside, *(middles[left] + span for left, span in room[word])]))
    top = _MARGIN + upper.height
    scene = Scene(middles[-1] + widths[-1] / 2 + _MARGIN, top + _WORDS + lower.height + _MARGIN)
    for (form, tag, mark), x in zip(leaves, middles[1:]):
        scene.labels += [Label(form, x, top + 18, "word"), Label(tag, x, top + 35, "tag", mark)]
    upper.draw(scene, middles, top, -1)
    lower.draw(scene, middles, top + _WORDS, 1)
    return scene


class _Branch(NamedTuple):
    x: float
    level: int  # 0 for a word


def _phrase_scene(leaves: list[Leaf], nodes: list[Node]) -> Scene:
    """The words stand in one row, and each phrase just above its highest child."""
    widths = [*map(_width, leaves)]
    for (label, start, stop), _ in nodes:
        for word in start, stop - 1:
            widths[word] = max(widths[word], width_of(label, "phrase"))
    scene, tops = Scene(_MARGIN), {}  # by first word: the highest branch so far, and its stop
    for word, ((form, tag, mark), width) in enumerate(zip(leaves, widths)):
        x = scene.width + width / 2
        scene.labels += [Label(tag, x, 0, "tag", mark), Label(form, x, 21, "word")]
        scene.width += width + _GAP
        tops[word] = _Branch(x, 0), word + 1
    for (label, start, stop), mark in reversed(nodes):
        children, word = [], start
        while word < stop:
            child, word = tops.pop(word)
            children.append(child)
        level = max(child.level for child in children) + 1
        x, y = (children[0].x + children[-1].x) / 2, -_ROW * level
        scene.labels.append(Label(label, x, y, "phrase", mark))
        for child in children:
            corner, foot = y + _ROW - 21, -_ROW * child.level - 13
            scene.strokes.append(Stroke([(x, y + 5), (child.x, corner), (child.x, foot)], mark))
        tops[start] = _Branch(x, level), stop
    drop = _MARGIN + 13 + _ROW * max(branch.level for branch, _ in tops.values())
    return Scene(
        scene.width - _GAP + _MARGIN,
        drop + 26 + _MARGIN,
        [label._replace(y=label.y + drop) for label in scene.labels],
        [each._replace(points=[(x, y + drop) for x, y in each.points]) for each in scene.strokes],
    )


def _width(leaf: Leaf) -> float:
    return max(width_of(leaf.form, "word"), width_of(leaf.tag, "tag"))
