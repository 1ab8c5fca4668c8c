"""A transition parser's moves as a table: a step a line."""

from treewright.document import Document, Sentence, Step
from treewright.drawing.terminal import printable
from treewright.errors import InputError

_SHOWN = 4  # words of the stack, and of the buffer
_WIDEST = 60  # a column is padded to at most this, however long a word is


def draw_document(document: Document) -> str:
    return "".join(_draw(sentence) + "\n" for sentence in document.sentences)


def _draw(sentence: Sentence) -> str:
    from rich.cells import cell_len  # slow to import, and most runs draw nothing

    if sentence.derivation is None:
        raise InputError("the sentences have no derivations; parse them with derivations=True")
    forms = ["", *map(printable, sentence.forms)]
    rows = [("step", "stack", "buffer", "move", "arc")]
    rows += [_row(number, step, forms) for number, step in enumerate(sentence.derivation, 1)]
    widths = [min(max(map(cell_len, column)), _WIDEST) for column in zip(*rows)]
    lines = [printable(sentence.text)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for width, cell in zip(widths, row)]
        cells = [gap + cell for gap, cell in zip(gaps[:2], row)]
        cells += [cell + gap for gap, cell in zip(gaps[2:], row[2:])]
        lines.append("{}  {} │ {}  {}  {}".format(*cells).rstrip())
    return "\n".join(lines) + "\n"


def _row(number: int, step: Step, forms: list[str]) -> tuple[str, str, str, str, str]:
    stack = ["…"] * (len(step.stack) > _SHOWN) + [forms[word] for word in step.stack[-_SHOWN:]]
    buffer = [forms[word] for word in step.buffer[:_SHOWN]] + ["…"] * (len(step.buffer) > _SHOWN)
    arc = ""
    if step.arc:
        head, dependent, relation = step.arc
        arc = f"{printable(relation)}({forms[head]}, {forms[dependent]})"
    return str(number), " ".join(stack), " ".join(buffer), step.move, arc
