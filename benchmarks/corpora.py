"""Text for the speed benchmarks."""

import sys

import treewright
from treewright.formats.catalogue import format_of
from treewright.formats.source import open_source
from treewright.workflows.evaluate import raw_text


def paragraphs_of(path, characters=sys.maxsize):
    """The first paragraphs of a text or a treebank, up to about so many characters."""
    if format_of(path, "text") == "conllu":
        text = raw_text(treewright.read(path))
    else:
        text = "".join(open_source(path).blocks)
    return [paragraph for paragraph in text[:characters].split("\n\n") if paragraph.strip()]
