"""A phrase tree in box-drawing characters: a word a line, beside the phrases that it begins."""

from treewright.document import BLANK, Sentence, Word
from treewright.document.phrases import Phrase

_WIDEST = 200  # of the indentation, or the picture would grow quadratically


def draw_phrases(sentence: Sentence) -> list[str]:
    from rich.cells import cell_len  # slow to import, and most runs draw nothing

    top, lines = Phrase.top_of(sentence), []
    first = top.children[0] if len(top.children) == 1 else top
    pending = [(first, "", "")]  # a node, what precedes it on its line, and on those below
    while pending:
        node, line, indent = pending.pop()
        if isinstance(node, Word):
            lines.append(f"{line}{node.xpos or node.upos or BLANK}  {node.form}")
            continue
        line, indent = line + node.label, indent + " " * cell_len(node.label)
        indent, last = indent[:_WIDEST], len(node.children) - 1
        for index, child in reversed([*enumerate(node.children)]):
            if index:
                opening = indent + (" ╰─ " if index == last else " ├─ ")
            else:
                opening = line + (" ┬─ " if last else " ── ")
            pending.append((child, opening, indent + ("    " if index == last else " │  ")))
    return lines
