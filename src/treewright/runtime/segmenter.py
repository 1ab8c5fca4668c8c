"""The stage that finds sentences, tokens and words in raw text."""

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
import regex

from treewright.algorithms.arrays import Array, Flags
from treewright.algorithms.tables import KeyIndex
from treewright.document import Document
from treewright.runtime.divider import Divider, unit_forms
from treewright.runtime.manifest import parse_settings, serialize_settings
from treewright.runtime.model_file import StoredStage
from treewright.runtime.network import Encode, Network
from treewright.runtime.passages import Passage
from treewright.runtime.segmenter_network import score_atoms
from treewright.runtime.units import Units, build_sentences
from treewright.spelling.atoms import (
    LINE_GAP,
    NO_GAP,
    PARAGRAPH_GAP,
    Atoms,
    find_atoms,
    find_unspaced,
    unwrap_gaps,
)
from treewright.spelling.line_breaks import find_deliberate_breaks
from treewright.tasks.boundaries import FINAL, Boundaries, division_margins
from treewright.tasks.rewrites import Rewrites
from treewright.tasks.tally import Tally

_CONTEXT_COUNTS = ("join_counts", "split_counts")
_RARE_BREAK = re.compile("[\x85\u2028\u2029]")
_QUOTATION_MARKS = regex.compile(r"[\p{Quotation_Mark}\s]+")
_MAX_NESTED_QUOTES = 2
_LINE_BREAK_BIAS = 2.0  # in log odds: training has more breaks inside sentences than real text


@dataclass(frozen=True)
class _TaskSettings:
    unspaced_scripts: list[str]
    spaces_in_tokens: bool
    mwt_rules: Rewrites
    sentence_bias: float = 0.0


@dataclass
class Segmenter:
    task: Boundaries
    network: Network
    divider: Divider | None = None
    exit_margin: float = 4.0  # in log odds; see `score_atoms`

    @classmethod
    def load(cls, stage: StoredStage, pretrained_encoder: Encode | None) -> Self:
        """Rebuild the stage from what `describe` and export stored."""
        settings, arrays = parse_settings(stage.settings["task"], _TaskSettings), stage.arrays
        counts = [
            Tally(KeyIndex(arrays[f"{name}/contexts"]), arrays[f"{name}/count_buckets"])
            for name in _CONTEXT_COUNTS
        ]
        if any(each.count_buckets.shape != (1, len(each.contexts) + 1) for each in counts):
            raise ValueError("the segmenter's counts do not fit their contexts")
        join_counts, split_counts = counts
        task = Boundaries(
            settings.unspaced_scripts,
            settings.spaces_in_tokens,
            settings.mwt_rules,
            join_counts,
            split_counts,
            settings.sentence_bias,
        )
        return cls(task, Network.load(stage, pretrained_encoder))

    def describe(self) -> StoredStage:
        """All that `load` needs besides the network."""
        task = self.task
        settings = _TaskSettings(
            task.unspaced_scripts, task.spaces_in_tokens, task.mwt_rules, task.sentence_bias
        )
        arrays: dict[str, Array] = {}
        for name in _CONTEXT_COUNTS:
            counts = getattr(task, name)
            arrays[f"{name}/contexts"] = counts.contexts.keys
            arrays[f"{name}/count_buckets"] = counts.count_buckets[:1]
        return StoredStage({"task": serialize_settings(settings)}, arrays)

    def segment(self, passages: list[Passage]) -> list[Document]:
        """A document for each passage. All are segmented at once, as paragraphs of one text."""
        documents = [
            Document(p.text[p.start : p.end], [], p.name, p.offset, p.columns) for p in passages
        ]
        text = "\n\n".join([passage.text for passage in passages])
        scripts = self.task.unspaced_scripts
        starts, ends, gaps = atoms = find_atoms("\n\n".join(map(_as_read, passages)), scripts)
        if not len(starts):
            return documents
        offsets = accumulate([len(passage.text) + 2 for passage in passages], initial=0)
        table = [
            (at, at + p.start, at + p.end, p.sentence_per_line) for at, p in zip(offsets, passages)
        ]
        origins, firsts, limits, are_lines = np.array(table).T
        owners = origins.searchsorted(starts, "right") - 1
        by_line = are_lines[owners] > 0
        ends_line = by_line & (gaps == LINE_GAP)
        is_unspaced = find_unspaced(text, atoms, scripts)
        context_gaps = unwrap_gaps(gaps, is_unspaced)
        context_gaps[ends_line] = PARAGRAPH_GAP
        must_end = context_gaps == PARAGRAPH_GAP
        context_atoms = Atoms(starts, ends, context_gaps)
        has_line_break = find_deliberate_breaks(text, atoms, is_unspaced) & ~by_line
        keys = self.task.keys(text, context_atoms, has_line_break, self.network.config.affixes)
        scores = score_atoms(self.network, text, context_atoms, is_unspaced, keys, self.exit_margin)
        scores[has_line_break, FINAL:] += _LINE_BREAK_BIAS

        # Margins are there only to be seen: end sentences at them, and then drop their units.
        owned = (starts >= firsts[owners]) & (starts < limits[owners])
        must_end[:-1] |= owned[:-1] != owned[1:]
        decisions = self.task.decide(scores, context_gaps, must_end, may_end=~by_line)
        _attach_lone_quotes(text, atoms, must_end, decisions.ends_sentence)
        opens_unit = owned.copy()
        opens_unit[1:] &= decisions.ends_unit[:-1]
        [heads], [lasts] = opens_unit.nonzero(), (decisions.ends_unit & owned).nonzero()
        is_spaced = gaps != NO_GAP
        spaces_before = is_spaced.cumsum() - is_spaced
        units = Units(
            starts=starts[heads],
            ends=ends[lasts],
            has_spaces=spaces_before[lasts] > spaces_before[heads],
            is_divided=decisions.is_divided[lasts],
            ends_sentence=decisions.ends_sentence[lasts],
            opens_paragraph=gaps[heads - 1] == PARAGRAPH_GAP,  # the last gap is one too
            documents=owners[heads],
        )
        if self.divider:
            forms = unit_forms(text, units.starts, units.ends)
            units.is_divided[:] = self.divider.decide(
                forms, units.ends_sentence, division_margins(scores[lasts]), self.task.mwt_rules
            )
        build_sentences(text, units, documents, firsts, self.task)
        return documents


def _attach_lone_quotes(text: str, atoms: Atoms, must_end: Flags, ends_sentence: Flags) -> None:
    """Join each sentence of quotation marks alone to the one that they are written against."""
    lasts = ends_sentence.nonzero()[0]
    firsts = np.concatenate([[0], lasts[:-1] + 1])
    is_short = lasts - firsts < _MAX_NESTED_QUOTES
    for first, last in zip(firsts[is_short].tolist(), lasts[is_short].tolist()):
        if not _QUOTATION_MARKS.fullmatch(text, atoms.starts[first], atoms.ends[last]):
            continue
        opens_next = atoms.gaps[last] == NO_GAP and atoms.gaps[first - 1] != NO_GAP
        if not must_end[first - 1] and not opens_next:  # the last atom of the text must end too
            ends_sentence[first - 1] = False
        elif not must_end[last]:
            ends_sentence[last] = False


def _as_read(passage: Passage) -> str:
    """Where lines are sentences, only CR and LF end one, so that the output lines up with them."""
    return _RARE_BREAK.sub(" ", passage.text) if passage.sentence_per_line else passage.text
