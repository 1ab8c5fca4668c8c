"""Atoms: the stretches of a text between which a token may end.

An atom is a run of letters, a run of digits, or any other single grapheme. In scripts that a
treebank writes without spaces, each letter is an atom too.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Flags, Ints
from treewright.algorithms.kernels import kernel
from treewright.spelling.characters import (
    BINDING,
    BINDS_ANYTHING,
    BINDS_LETTER,
    BINDS_PICTURE,
    CAPITAL,
    DIGIT,
    FLAG,
    INVISIBLE,
    KIND,
    LETTER,
    MARK,
    NEWLINE,
    PARAGRAPH,
    PICTURE,
    RETURN,
    SCRIPT,
    characters_of,
    script_id,
)

# What follows an atom.
NO_GAP, SPACE_GAP, LINE_GAP, PARAGRAPH_GAP = range(4)

CASE_CONTEXT_COUNT = 4
_CASE_CONTEXT_RADIUS = 60  # atoms


class Atoms(NamedTuple):
    starts: Ints
    ends: Ints
    gaps: Ints

    def forms(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist())]


def find_atoms(text: str, unspaced_scripts: Collection[str] = ()) -> Atoms:
    found, count = np.empty((3, len(text)), np.int64), np.empty(1, np.int64)
    scripts = np.array([script_id(script) for script in unspaced_scripts], np.int64)
    _scan(*characters_of(text), scripts, found, count)
    size = count.item()
    return Atoms(found[0, :size], found[1, :size], found[2, :size])


def find_unspaced(text: str, atoms: Atoms, unspaced_scripts: Collection[str]) -> Flags:
    """Return whether each atom, or the next, is in a script that is written without spaces."""
    if not unspaced_scripts:
        return np.zeros(len(atoms.starts), bool)
    codes, table = characters_of(text)
    beside = np.isin(table[codes[atoms.starts], SCRIPT], list(map(script_id, unspaced_scripts)))
    beside[:-1] |= beside[1:].copy()
    return beside


def unwrap_gaps(gaps: Ints, is_unspaced: Flags) -> Ints:
    """Return `gaps` without the line breaks beside unspaced letters, which stand for no space."""
    return np.where(is_unspaced & (gaps == LINE_GAP), NO_GAP, gaps)


def classify_case_context(text: str, atoms: Atoms) -> Ints:
    """For each atom, 1 if a nearby atom of its paragraph has a capital initial, plus 2 if one has
    another letter. A small letter after a full stop says little where nothing has capitals."""
    contexts = np.zeros(len(atoms.starts), np.int64)
    _classify_case_context(*characters_of(text), atoms.starts, atoms.gaps, contexts)
    return contexts


@kernel
def _classify_case_context(
    codes: Array, table: Array, starts: Ints, gaps: Ints, contexts: Ints
) -> None:
    for step in (1, -1):
        since_capital = since_letter = _CASE_CONTEXT_RADIUS
        for atom in range(len(starts)) if step > 0 else range(len(starts) - 1, -1, -1):
            if gaps[atom - 1 if step > 0 else atom] == PARAGRAPH_GAP:  # the last gap is one too
                since_capital = since_letter = _CASE_CONTEXT_RADIUS
            kind = table[codes[starts[atom]], KIND]
            since_capital = 0 if kind == CAPITAL else since_capital + 1
            since_letter = 0 if kind == LETTER else since_letter + 1
            contexts[atom] |= since_capital < _CASE_CONTEXT_RADIUS
            contexts[atom] |= 2 * (since_letter < _CASE_CONTEXT_RADIUS)


@kernel
def _scan(codes: Array, table: Array, unspaced: Ints, found: Ints, count: Ints) -> None:
    starts, ends, gaps = found[0], found[1], found[2]
    atom = -1
    inside, run, binding, previous = False, 0, 0, 0  # `run` is the kind that would extend the atom
    for position in range(len(codes)):
        facts = table[codes[position]]
        kind = LETTER if facts[KIND] == CAPITAL else facts[KIND]
        if kind <= PARAGRAPH or (kind == INVISIBLE and not inside):
            inside = False
            if atom >= 0:
                gaps[atom] = _widen(gaps[atom], kind, previous)
        elif inside and (kind in (MARK, INVISIBLE)):
            ends[atom] = position + 1
            binding |= facts[BINDING]
        else:
            in_runs = kind == DIGIT or (kind == LETTER and not _holds(unspaced, facts[SCRIPT]))
            continues = inside and kind == run and (in_runs or kind == FLAG)
            if not (continues or (inside and _binds(binding, kind))):
                atom += 1
                starts[atom], gaps[atom] = position, NO_GAP
            ends[atom] = position + 1
            run = kind if in_runs or (kind == FLAG and not continues) else 0  # flags come in pairs
            inside, binding = True, facts[BINDING]
        previous = kind
    if atom >= 0:
        gaps[atom] = PARAGRAPH_GAP
    count[0] = atom + 1


def _widen(gap: int, kind: int, previous: int) -> int:
    if kind == PARAGRAPH:
        return PARAGRAPH_GAP
    if kind == RETURN or (kind == NEWLINE and previous != RETURN):
        return LINE_GAP if gap < LINE_GAP else PARAGRAPH_GAP
    return max(gap, SPACE_GAP)


def _binds(binding: int, kind: int) -> bool:
    wanted = BINDS_LETTER if kind == LETTER else BINDS_PICTURE if kind == PICTURE else 0
    return binding & (wanted | BINDS_ANYTHING) != 0


def _holds(values: Ints, wanted: int) -> bool:
    found = False
    for index in range(len(values)):
        found |= values[index] == wanted
    return found
