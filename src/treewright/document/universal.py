"""The label inventories of Universal Dependencies, version 2."""

from treewright.document.sentence import BLANK, Sentence

UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)
UNIVERSAL_RELATIONS = frozenset(
    {"acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound"}
    | {"conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat"}
    | {"goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan"}
    | {"parataxis", "punct", "reparandum", "root", "vocative", "xcomp"}
)


def has_legal_multiple_roots(sentence: Sentence) -> bool:
    """Return whether several words have head 0 in a sentence that does not use UD's labels.

    UD requires a single root. CoNLL-X and CoNLL-2009 do not. Blank labels count as UD's.
    """
    if sentence.heads.count(0) < 2:
        return False
    root_labels = {label for head, label in zip(sentence.heads, sentence.deprels) if head == 0}
    tags = [xpos if upos == BLANK else upos for upos, xpos in zip(sentence.upos, sentence.xpos)]
    other_tag_count = sum(tag != BLANK and tag not in UNIVERSAL_TAGS for tag in tags)
    return root_labels.isdisjoint(("root", BLANK)) or 2 * other_tag_count > len(tags)
