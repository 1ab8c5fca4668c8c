"""Resolving a request's `model` parameter, which UDPipe's clients may give as a language."""

import re
from collections.abc import Collection
from functools import cache

from treewright.errors import InputError


def resolve_model_name(requested: str | None, names: Collection[str]) -> str:
    """Return the name that equals `requested`, or the first with that prefix or of that language.

    If `requested` is None or empty, return the first of `names`.
    """
    if not requested:
        return next(iter(names))
    if requested in names:
        return requested
    for name in names:
        if name.startswith(f"{requested}-"):
            return name
    for name in names:
        if requested.lower() in _get_language_aliases(name):
            return name
    raise InputError(f"there is no model {requested!r}; choose from {', '.join(names)}")


@cache
def _get_language_aliases(model_name: str) -> set[str]:
    """Return the ISO 639 codes and the English name of the language that starts `model_name`."""
    import iso639  # slow to import

    prefix = model_name.partition("-")[0]
    for candidate in prefix.replace("_", " "), prefix.partition("_")[0]:  # scottish_gaelic, en_ewt
        try:
            language = iso639.Language.match(candidate, strict_case=False)
        except iso639.LanguageNotFoundError:
            continue
        name = re.sub(r" \(.*\)", "", language.name).lower().replace(" ", "_")
        return {name, *filter(None, (language.part1, language.part2b, language.part3))}
    return set()
