"""The comments and MISC items that mean something here, most of them a model's own remarks."""

import re

ARC_CONFIDENCE, TAG_CONFIDENCE = "ArcConf", "TagConf"
DOUBTFUL = "ArcDoubt=Yes"
DOUBTFUL_BELOW = 0.8  # of an arc's confidence
MODEL_LABELLED = "model_labelled"  # the key of a comment

TREE_RANK, TREE_SCORE, CONFIDENCE = "# tree_rank = ", "# tree_score = ", "# sent_conf = "
CONSTITUENCY = "# constituency = "  # a phrase tree, as Stanza writes it
OPENS_PARAGRAPH = re.compile(r"#\s*new(?:par|doc)(?:\s|$)")
_FIGURES = f"{ARC_CONFIDENCE}=", f"{TAG_CONFIDENCE}="


def unmarked_misc(cells: list[str], keeps_doubts: bool = False) -> list[str]:
    """A copy for another analysis, of which the marks would not be true."""
    joined, stale = "".join(cells), _FIGURES if keeps_doubts else (*_FIGURES, DOUBTFUL)
    if not any(mark in joined for mark in stale):
        return cells[:]
    kept = ((item for item in cell.split("|") if not item.startswith(stale)) for cell in cells)
    return ["|".join(items) or "_" for items in kept]


def unmarked_comments(comments: list[str]) -> list[str]:
    return [each for each in comments if not each.startswith((TREE_RANK, TREE_SCORE, CONFIDENCE))]
