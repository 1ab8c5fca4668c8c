"""A dependency tree in box-drawing characters: a word a line, indented by its depth."""

from dataclasses import replace

from treewright.document import BLANK, Document, Sentence
from treewright.document.layers import has_layer
from treewright.document.sentence import GRAPH_LAYERS
from treewright.drawing.graphs import draw_graph
from treewright.drawing.phrases import draw_phrases
from treewright.limits import LONGEST_DRAWN, check_length

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_STROKES = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"  # indexed by the directions that a cell connects
_CELLS = [stroke + ("─" if cell & _RIGHT else " ") for cell, stroke in enumerate(_STROKES)]
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}
_DEEPEST = 60  # deeper words are drawn at this depth, or the picture would grow quadratically


def draw_document(document: Document) -> str:
    return "".join(_each_tree(sentence) for sentence in document.sentences)


def _each_tree(sentence: Sentence) -> str:
    check_length(sentence.forms, LONGEST_DRAWN, "a picture")
    pictures = []
    for rank, (heads, deprels, score) in enumerate(sentence.k_best, 1):
        title = f"Tree {rank}" + ("" if score is None else f", score {score:.4f}")
        pictures.append(f"{title}: {draw(replace(sentence, heads=heads, deprels=deprels))}\n")
    others = [draw_graph(sentence, name) for name in GRAPH_LAYERS if has_layer(sentence, name)]
    if sentence.brackets is not None:
        others.insert(0, [sentence.text, *draw_phrases(sentence)])
    if not pictures and (not others or has_layer(sentence, "heads")):
        pictures.append(draw(sentence) + "\n")
    return "".join(pictures + ["\n".join(map(printable, [*lines, "", ""])) for lines in others])


def draw(sentence: Sentence) -> str:
    depths = _depths(sentence.heads)
    # A word's children hang from a stem in the column just right of the word's own branch.
    grid = [[0] * (max(depths) + 2) for _ in depths]
    stems: dict[int, tuple[int, int]] = {}
    for row, head in enumerate(sentence.heads):
        grid[row][depths[row]] |= _RIGHT
        if head > 0:
            top, bottom = stems.get(head - 1, (head - 1, head - 1))
            stems[head - 1] = min(top, row), max(bottom, row)
    for row, (top, bottom) in stems.items():
        column = depths[row] + 1
        grid[row][column] |= _LEFT
        for between in range(top, bottom):
            grid[between][column] |= _DOWN
            grid[between + 1][column] |= _UP
    tangled = _tangled(stems, depths)
    lines = [printable(sentence.text)]
    for row, cells in enumerate(grid):
        branch = "".join(map(_CELLS.__getitem__, cells))
        labels = [cell for cell in (sentence.upos[row], sentence.deprels[row]) if cell != BLANK]
        if (head := sentence.heads[row]) - 1 in tangled:
            labels.append(f"← {sentence.forms[head - 1]} ({head})")
        lines.append(f"{branch.rstrip()} {printable('  '.join([sentence.forms[row], *labels]))}")
    return "\n".join(lines) + "\n"


def _tangled(stems: dict[int, tuple[int, int]], depths: list[int]) -> set[int]:
    """The words whose stems run into another's, as crossing arcs make them."""
    tangled: set[int] = set()
    lowest = (-1, -1, -1)  # of the stems so far: its depth, its bottom and its word
    for depth, (top, bottom), word in sorted((depths[w], ends, w) for w, ends in stems.items()):
        if depth == lowest[0] and top <= lowest[1]:
            tangled |= {word, lowest[2]}
        lowest = max(lowest, (depth, bottom, word))
    return tangled


def _depths(heads: list[int]) -> list[int]:
    depths = []
    for head in heads:
        depth = 0
        while head > 0 and depth < _DEEPEST:
            head, depth = heads[head - 1], depth + 1
        depths.append(depth)
    return depths


def printable(text: str) -> str:
    """Show control characters, which a terminal would obey."""
    return text if text.isprintable() else text.translate(_CONTROLS)
