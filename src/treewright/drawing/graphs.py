"""A graph in box-drawing characters: a word a line, and a lane for each head's edges."""

from treewright.document import BLANK, Sentence
from treewright.document.layers import TITLES, senses_of

_MOST_LANES = 24  # further heads are only named, or the picture would grow quadratically


def draw_graph(sentence: Sentence, layer: str) -> list[str]:
    notes: list[list[str]] = [[] for _ in sentence.forms]
    dependents: dict[int, set[int]] = {}
    for head, dependent, label in sentence.edges(layer):
        source = f" ← {sentence.forms[head - 1]} ({head})" if head else ""
        notes[dependent - 1].append(label + source)
        if head not in (0, dependent):
            dependents.setdefault(head - 1, set()).add(dependent - 1)
    senses = senses_of(sentence, layer)
    lines, digits = [f"{TITLES[layer]}: {sentence.text}"], len(str(len(sentence)))
    for row, lanes in enumerate(_lanes(dependents, len(sentence))):
        sense = senses[row] if senses else BLANK
        cells = sentence.forms[row], f"[{sense}]" * (sense != BLANK), ", ".join(notes[row])
        lines.append(f"{lanes}{row + 1:{digits}} {'  '.join(filter(None, cells))}")
    return lines


def _lanes(dependents: dict[int, set[int]], size: int) -> list[str]:
    """For each word. A dot marks a lane's head, and short lanes lie nearest to the words."""
    spans = {head: (min(head, *rows), max(head, *rows)) for head, rows in dependents.items()}
    lanes: list[list[str]] = []
    for head, (top, bottom) in sorted(spans.items(), key=lambda each: each[1][1] - each[1][0]):
        lane = next((each for each in lanes if {*each[top : bottom + 1]} == {" "}), None)
        if lane is None and len(lanes) == _MOST_LANES:
            continue
        if lane is None:
            lanes.append(lane := [" "] * size)
        lane[top : bottom + 1] = "│" * (bottom + 1 - top)
        for row in dependents[head]:
            lane[row] = "╭" if row == top else "╰" if row == bottom else "├"
        lane[head] = "●"
    return [_row([lane[row] for lane in reversed(lanes)]) for row in range(size)]


def _row(cells: list[str]) -> str:
    """An arrow runs from the first lane that reaches the word, behind the others."""
    first = next((at for at, cell in enumerate(cells) if cell in "╭├╰"), len(cells))
    arrow = "".join(cell + " " for cell in cells[first:]).replace(" ", "─")
    return "".join(cell + " " for cell in cells[:first]) + arrow + ("▸ " if arrow else "  ")
