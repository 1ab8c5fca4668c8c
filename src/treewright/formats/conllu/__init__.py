"""CoNLL-U. A valid file is read and written back byte for byte."""

from treewright.formats.conllu.reader import read
from treewright.formats.conllu.writer import draft, finish

__all__ = ["draft", "finish", "read"]
