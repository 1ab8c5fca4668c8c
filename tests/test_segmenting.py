"""Line layout, typographic augmentation and the segmenter's early exit."""

import re
import textwrap
import unicodedata

import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

import treewright
from treewright.runtime.segmenter_network import TOWER, rescore_positions
from treewright.spelling.atoms import find_atoms
from treewright.spelling.line_breaks import find_deliberate_breaks
from treewright.tasks.boundaries import FINAL, gold_of
from treewright.training.running_text import RunningText

PROSE = (
    "The harbour master had kept the same ledger for thirty years, and nobody else could read it. "
    "When the inspectors came, he offered them tea and talked about the weather until they left."
)
words = st.lists(st.text("abcé,", min_size=1, max_size=14), min_size=1, max_size=80)


def find_broken_words(text):
    """The atoms that a deliberate line break follows."""
    atoms = find_atoms(text)
    flags = find_deliberate_breaks(text, atoms, np.zeros(len(atoms.gaps), bool))
    return [form for form, is_deliberate in zip(atoms.forms(text), flags) if is_deliberate]


@given(words, st.integers(1, 120), st.sampled_from(["", "    "]), st.sampled_from(["\n", "\r\n"]))
def test_hard_wrapping_has_no_deliberate_break(words, width, indent, newline):
    lines = textwrap.wrap(" ".join(words), width, initial_indent=indent, break_long_words=False)
    assert find_broken_words(newline.join(lines)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"The Ledger\n{textwrap.fill(PROSE, 60)}", ["Ledger"]),
        ("Bring:\n- bread and some cheese\n- water\n- a map", [":", "cheese", "water"]),
        ("1) Drain the tank fully\n2) Refill it", ["fully"]),
        ("hi\nare you coming to the match\nmaybe\nok", ["hi", "match", "maybe"]),
        (f"{PROSE} {PROSE} End\n{PROSE} {PROSE}", ["End"]),
        ("It was written by\nJ. Smith in May.", []),
    ],
    ids=["heading", "bullets", "numbers", "chat", "unwrapped", "initial"],
)
def test_deliberate_breaks_are_found(text, expected):
    assert find_broken_words(text) == expected
    assert find_broken_words(unicodedata.normalize("NFD", text)) == expected


def test_augmented_text_keeps_boundaries_on_atoms(read):
    speech = '1 " _ PUNCT _ _ 2 punct _ SpaceAfter=No\n2 ya _ ADV _ _ 5 ccomp _ SpaceAfter=No\n'
    speech += '3 " _ PUNCT _ _ 2 punct\n4 Eva _ PROPN _ _ 5 nsubj\n'
    speech += "5 dijo _ VERB _ _ 0 root _ SpaceAfter=No\n6 . _ PUNCT _ _ 5 punct"
    sentences = read(toy.treebank(2000) + toy.conllu(speech)).sentences
    text = RunningText(sentences, np.zeros(len(sentences), int))
    document, folds = text.rearrange(np.arange(len(sentences)), np.random.default_rng(0))
    assert (gold_of(document, []).labels >= FINAL).sum() == len(document.sentences) == len(folds)
    for pattern in (
        r"\n[-*•] ",
        r"\n\(?[2b][.)] ",
        r"[?!]. Eva dijo",
        r" \. \. \. ",
        "https://",
        "«",
    ):
        assert re.search(pattern, document.text)


def test_model_trained_on_plain_sentences_follows_layout(read):
    model = treewright.train(read(toy.treebank(600)), epochs=12, calibrate=False, quiet=True)
    lines = ["El Libro", "El faro mira el lago.", "- El oso toma el vaso", "- El gato mira el lago"]
    assert [sentence.text for sentence in model("\n".join(lines)).sentences] == lines


def test_indented_first_paragraph_is_measured_as_in_a_batch():
    text = textwrap.fill(PROSE, 50, initial_indent=" " * 12, subsequent_indent=" " * 12)
    assert find_broken_words(text) == find_broken_words(f"x\n\n{text}") == []


@pytest.mark.parametrize("text", ['El oso toma el vaso. " El gato mira el lago.', "El oso. ’ ”"])
def test_quotation_mark_is_never_a_sentence(toy_model, en, text):
    for model in toy_model, en:
        assert all(any(map(str.isalpha, each.text)) for each in model(text).sentences)


@given(st.sets(st.integers(0, 199), min_size=1, max_size=12))
def test_tower_scores_neighbourhoods_as_it_does_whole_text(toy_model, positions):
    network, random = toy_model.segmenter.network, np.random.default_rng(0)
    vectors = random.normal(size=(200, network.config.encoder.hidden_size)).astype(np.float32)
    mask, positions = np.ones((200, 1), np.float32), np.array(sorted(positions))
    whole = network.head(TOWER)("", network.run(f"towers.{TOWER}", vectors[None], mask[None])[0])
    assert np.array_equal(rescore_positions(network, vectors, mask, positions), whole[positions])
