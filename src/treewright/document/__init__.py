"""Document > Sentence > Token > Word. Sentences hold columns; tokens and words are views."""

from treewright.document.brackets import Bracket
from treewright.document.document import Document, RawText
from treewright.document.edges import Edge
from treewright.document.phrases import Phrase
from treewright.document.sentence import (
    BLANK,
    NO_HEAD,
    DeclaredColumns,
    Multiword,
    Original,
    ScoredTree,
    Sentence,
    Step,
)
from treewright.document.views import Token, Word

__all__ = [
    "BLANK",
    "NO_HEAD",
    "Bracket",
    "DeclaredColumns",
    "Document",
    "Edge",
    "Multiword",
    "Original",
    "Phrase",
    "RawText",
    "ScoredTree",
    "Sentence",
    "Step",
    "Token",
    "Word",
]
