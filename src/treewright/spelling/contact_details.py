"""Recognizing the strings from training data that a model must not store."""

import re

_CONTACT_DETAIL = re.compile(
    r"""
    \w[@＠] | [@＠]\w                  # an e-mail address or a user name, or a part of one
    | :// | \bwww\. | \bmailto:    # a link
    | \w[\w-]\.[^\W\d_]{2}         # a host name or a file name
    | \w\.(?:(?:com|org|net|edu|gov)\b|[^\W\d_]{2,}/)
    | \d(?:[\s().+/\u2010-\u2015\u2212-]{0,2}\d){4}  # five digits: a part of a phone number
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_contact_detail(text: str) -> bool:
    """Return whether `text` may be an e-mail address, a link or a phone number."""
    return not text.isalpha() and _CONTACT_DETAIL.search(text) is not None
