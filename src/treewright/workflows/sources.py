"""Choosing source languages by WALS distance (Agić 2017; Aquino and de Leon 2020)."""

import difflib
import logging
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import iso639

from treewright.errors import InputError
from treewright.files import PathLike
from treewright.typology.treebanks import IN_UD
from treewright.typology.wals import Language, read_wals

THIN = 30  # shared features; a distance from fewer is flagged
FEWEST_RANKED = 10  # a language that shares fewer is listed only if it is asked for


@dataclass(frozen=True)
class SourceLanguage:
    name: str
    code: str  # ISO 639-3; several, with spaces between, where WALS joins languages
    distance: float | None  # the share of `shared` that differ; None if there are none
    shared: int  # the features that WALS gives for both languages

    @property
    def is_thin(self) -> bool:
        return self.shared < THIN


def rank_sources(
    language: str, *, among: Iterable[str] | None = None, wals: PathLike | None = None
) -> list[SourceLanguage]:
    """The nearest first, of the languages `among`, or else of those with a UD treebank.

    Languages are given by name or ISO 639 code. Without `wals`, WALS is downloaded once.
    """
    languages = sorted(read_wals(wals), key=lambda each: -len(each.features))
    target = _find(language, languages)
    if among is None:
        described = {code: each for each in reversed(languages) for code in each.codes}
        compared = {
            _compare(target, described[c]) for c in IN_UD & described.keys() - {*target.codes}
        }
        fewest = min(FEWEST_RANKED, len(target.features))
        ranked = [each for each in compared if each.shared >= fewest]
    else:
        names = [among] if isinstance(among, str) else among
        ranked = [*dict.fromkeys(_compare(target, _find(name, languages)) for name in names)]
    return sorted(ranked, key=lambda e: (e.distance is None, e.distance, -e.shared, e.name))


def _compare(target: Language, source: Language) -> SourceLanguage:
    shared = target.features.keys() & source.features.keys()
    differing = sum(target.features[feature] != source.features[feature] for feature in shared)
    distance = differing / len(shared) if shared else None
    return SourceLanguage(source.name, " ".join(source.codes), distance, len(shared))


def _find(query: str, languages: list[Language]) -> Language:
    """`languages` start with the best described. Codes are lower case, so `Ik` is a name."""
    wanted = _plain(query)
    by_name = [each for each in languages if wanted == _plain(each.name)] or [
        each for each in languages if wanted == _plain(each.name.partition("(")[0])
    ]
    codes = _codes(query.strip())
    by_code = [each for each in languages if codes.intersection(each.codes)]
    matches = (by_code or by_name) if query.islower() and len(wanted) <= 3 else (by_name or by_code)
    if not matches:
        names = {_plain(each.name): each.name for each in languages}
        near = [names[name] for name in difflib.get_close_matches(wanted, names)]
        hint = f"Did you mean {' or '.join(near)}?" if near else "Try a close relative."
        raise InputError(f"WALS has no language {query!r}. {hint}")
    if len(matches) > 1:
        others = ", ".join(each.name for each in matches[1:4]) + (", ..." if matches[4:] else "")
        logging.getLogger("treewright").warning(
            f"{query} matches {len(matches)} languages. Taking {matches[0].name}, the best "
            f"described ({len(matches[0].features)} features), and not {others}."
        )
    return matches[0]


def _codes(query: str) -> set[str]:
    """The ISO 639-3 codes that a code or an ISO name stands for: a macrolanguage has several."""
    try:
        code = iso639.Language.match(query, strict_case=False).part3
    except iso639.LanguageNotFoundError:
        return {query.lower()} - {""}  # WALS keeps some retired codes
    return {code, *(each.part3 for each in iso639.ALL_LANGUAGES if each.macrolanguage == code)}


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
