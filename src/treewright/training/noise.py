"""Sentences as people also write them, so that a model trained on edited text copes."""

import unicodedata
from collections.abc import Callable

from treewright.document import Sentence
from treewright.document.layout import set_spacing
from treewright.document.spacing import is_glued


def recased(sentence: Sentence, change: Callable[[str], str]) -> Sentence:
    copy = sentence.excerpt(0, len(sentence))
    copy.forms = [change(form) for form in copy.forms]
    copy.multiword = {
        first: token._replace(form=change(token.form)) for first, token in copy.multiword.items()
    }
    return copy


def as_headline(sentence: Sentence) -> Sentence:
    """Return a copy with a capital at the start of each token, and no final stop."""
    copy = recased(without_final_stop(sentence), lambda form: form[0].upper() + form[1:])
    for first, token in copy.multiword.items():
        copy.forms[first + 1 : first + token.size] = sentence.forms[first + 1 : first + token.size]
    return copy


def without_final_stop(sentence: Sentence) -> Sentence:
    is_stop = all(unicodedata.category(character) == "Po" for character in sentence.forms[-1])
    can_go = len(sentence) > 1 and is_stop and sentence.token_firsts()[-1] == len(sentence) - 1
    return sentence.excerpt(0, len(sentence) - can_go)


def with_tight_punctuation(sentence: Sentence) -> Sentence:
    """Punctuation against its word, which a treebank that kept no spacing never shows."""
    copy = sentence.excerpt(0, len(sentence))
    forms, glued = copy.token_forms(), [is_glued(cell) for cell in copy.token_misc()]
    quoting = False
    for index, form in enumerate(forms):
        category = unicodedata.category(form[0]) if len(set(form)) == 1 else ""
        quoting ^= form == '"'
        if category in ("Ps", "Pi") or form in "¿¡" or (form == '"' and quoting):
            glued[index] |= index < len(forms) - 1
        elif category in ("Pe", "Pf", "Po") and index:
            glued[index - 1] = True
    set_spacing(copy, glued)
    return copy
