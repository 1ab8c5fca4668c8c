import unicodedata
from itertools import accumulate

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from treewright.spelling.atoms import find_atoms
from treewright.spelling.features import SHAPE, WORD, Affixes, spelling_keys
from treewright.tasks.lemma_rules import find_rule
from treewright.tasks.rewrites import Division, Rewrites

AFFIXES = Affixes(2, 2, 2)
TRICKY = "aé1.ℹ中กั่ำक्षि각\u1100\u1161\u11a8\u0301\u200d\u200c\ufe0f\u20e3\u0600👩💻🏽🇫🇷"


@pytest.mark.parametrize(
    ("text", "atoms", "gaps"),
    [
        ("don't 42nd", ["don", "'", "t", "42", "nd"], [0, 0, 1, 0, 3]),
        ("a\r\nb\r\n \r\nc\u2029d", ["a", "b", "c", "d"], [2, 3, 3, 3]),
        ("a\u200bb \u200e c\xadd", ["a", "b", "c\xadd"], [1, 1, 3]),
        ("🇫🇷🇩🇪👩‍💻!", ["🇫🇷", "🇩🇪", "👩‍💻", "!"], [0, 0, 0, 3]),
        ("வந்தான்.", ["வந்தான்", "."], [0, 3]),
    ],
)
def test_atoms(text, atoms, gaps):
    found = find_atoms(text)
    assert (found.forms(text), found.gaps.tolist()) == (atoms, gaps)


def test_unspaced_scripts_have_an_atom_for_each_letter():
    assert find_atoms("我用word了", ["CJK"]).forms("我用word了") == ["我", "用", "word", "了"]


@settings(max_examples=2000)
@given(st.text(TRICKY, max_size=8), st.booleans())
def test_no_atom_ends_inside_a_grapheme(text, unspaced):
    scripts = ["CJK", "THAI", "DEVANAGARI", "HANGUL", "LATIN"] * unspaced
    edges = accumulate(map(len, regex.findall(r"\X", text)))
    assert set(find_atoms(text, scripts).ends.tolist()) <= set(edges)


def test_features_ignore_composition_and_quote_style():
    variants = ["bébé's", unicodedata.normalize("NFD", "bébé's"), "bé\xadbé’s"]
    first, *others = spelling_keys(variants, AFFIXES).tolist()
    assert others == [first, first]


@given(st.text("abcxyz", min_size=1))
def test_hashing_is_as_saved_models_expect(word):
    key = 0
    for value in 1, *map(ord, word):
        key = (key + value) * 0x2545F4914F6CDD1D % 2**64
        key ^= key >> 32
    assert int(spelling_keys([word], AFFIXES)[0, WORD]) % 2**64 == key | 1 << 62


def test_case_shows_only_in_the_shape():
    lower, upper = spelling_keys(["парсер", "ПАРСЕР"], AFFIXES)
    assert (lower != upper).nonzero()[0].tolist() == [SHAPE]


@given(st.text("abAİıß-", min_size=1, max_size=8), st.text("abAİı-", min_size=1, max_size=8))
def test_a_lemma_rule_rebuilds_its_lemma(form, lemma):
    assert find_rule(form, lemma).apply(form) == lemma


def test_lemma_rules_generalize():
    assert find_rule("Cities", "city").apply("PARTIES") == "party"
    assert find_rule("gemacht", "machen").apply("gesagt") == "sagen"


def test_rewrites_use_only_what_training_showed():
    seen = {"al": ["a", "el"], "cat's": ["cat", "'s"], "dog's": ["dog", "'s"]}
    rewrites = Rewrites.learn([(unit, Division(words, True)) for unit, words in seen.items()], [])
    assert rewrites.divide("Al").words == ["A", "el"]
    assert rewrites.divide("AL").words == ["A", "EL"]
    assert rewrites.divide("McCoy’s").words == ["McCoy", "’s"]
    assert rewrites.divide("del") is None


def test_divided_words_keep_their_spelling():
    seen = {"στους": ["σ", "τους"], "στις": ["σε", "τις"], "housedel": ["house", "de", "el"]}
    rewrites = Rewrites.learn([(unit, Division(words, True)) for unit, words in seen.items()], [])
    assert rewrites.divide("Στους").words == ["Σ", "τους"]
    assert rewrites.divide("στις").words == ["σε", "τις"]
    assert rewrites.divide("McDonalddel").words == ["McDonald", "de", "el"]
    assert rewrites.divide("İzmirdel").words == ["İzmir", "de", "el"]
