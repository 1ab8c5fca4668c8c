"""Decoding under UD's guidelines, against brute force and the official validator."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from trees import any_tree, is_tree

import treewright
from treewright.algorithms.constrained_trees import (
    choose_labels,
    find_crossing_arcs,
    find_violations,
    repair_heads,
)
from treewright.tasks.trees.guidelines import (
    GUIDELINES,
    PUNCTUATION_TAG,
    compile_rule_masks,
    find_followed_guidelines,
    get_tag_index,
)
from treewright.tasks.trees.label_constraints import enforce_unique_roles

LABELS = ["root", "dep", "case", "punct", "conj", "nsubj", "obl"]
ROLES = np.array([-1, 0, 0, 0, 0, 1, 0])
MASKS = compile_rule_masks(GUIDELINES, LABELS)
TAGS = [get_tag_index(upos, "_") for upos in ("NOUN", "ADP", "DET", "PUNCT", "VERB")]
seeds = st.integers(0, 2**32 - 1)


def to_distances(heads):
    return np.array(heads) - np.arange(len(heads))


def crosses(heads, word):
    """By definition, with the root attached to a position before the sentence."""
    spans = [sorted((index, -1 if head == index else head)) for index, head in enumerate(heads)]
    left, right = spans[word]
    return any(a < left < b < right or left < a < right < b for a, b in spans)


@given(any_tree().filter(lambda heads: len(heads) <= 5), seeds)
def test_chosen_labels_are_best_among_those_without_violations(heads, seed):
    random, words = np.random.default_rng(seed), np.arange(len(heads))
    scores = random.normal(size=(len(heads), len(LABELS))).astype(np.float32)
    tags, distances = random.choice(TAGS[:3] + TAGS[4:], len(heads)), to_distances(heads)
    labels, _ = choose_labels(MASKS, scores.copy(), distances, tags, ROLES)
    choices = itertools.product(*(range(1, len(LABELS)) if each else [0] for each in distances))
    valid = [
        choice
        for choice in map(np.array, choices)
        if not find_violations(MASKS, distances, choice, tags).any()
    ]
    assert labels.tolist() == max(valid, key=lambda choice: scores[words, choice].sum()).tolist()


@given(any_tree(), seeds)
def test_repaired_tree_breaks_no_guideline(heads, seed):
    random, length = np.random.default_rng(seed), len(heads)
    arc_scores = random.normal(size=(1, length, length)).astype(np.float32)
    scores = random.normal(size=(length, len(LABELS))).astype(np.float32)
    tags, distances = random.choice(TAGS, length), to_distances(heads)
    is_punctuation = tags == PUNCTUATION_TAG
    repair_heads(MASKS, arc_scores, scores, distances, tags, ROLES, is_punctuation)
    labels, has_repeated_role = choose_labels(MASKS, scores, distances, tags, ROLES)
    if has_repeated_role:
        enforce_unique_roles(labels, scores, distances, ROLES)
    repaired = (distances + np.arange(length)).tolist()
    assert is_tree(repaired)
    assert not find_violations(MASKS, distances, labels, tags).any()
    assert not any(crosses(repaired, word) for word in np.flatnonzero(is_punctuation * distances))
    subject_heads = [head for head, label in zip(repaired, labels) if ROLES[label] > 0]
    assert len(set(subject_heads)) == len(subject_heads)


@given(any_tree())
def test_crossing_arcs_match_definition(heads):
    is_selected = np.ones(len(heads), bool)
    found = find_crossing_arcs(to_distances(heads), np.array([0, len(heads)]), is_selected)
    expected = [head != word and crosses(heads, word) for word, head in enumerate(heads)]
    assert found.tolist() == expected


@pytest.mark.parametrize(
    ("rows", "broken"),
    [
        ("1 a _ NOUN _ _ 2 det\n2 b _ NOUN _ _ 0 root", "det-tag"),
        ("1 a _ NOUN _ _ 2 conj\n2 b _ NOUN _ _ 0 root", "head-first"),
        ("1 a _ NOUN _ _ 2 obj\n2 b _ ADP _ _ 3 case\n3 c _ NOUN _ _ 0 root", "case-leaf"),
        ("1 , _ PUNCT _ _ 3 punct\n2 a _ VERB _ _ 0 root\n3 b _ NOUN _ _ 2 obj", "projective-"),
    ],
)
def test_guideline_that_training_data_breaks_is_not_enforced(read, rows, broken):
    followed = set(find_followed_guidelines(read(toy.treebank(5)).sentences))
    remaining = find_followed_guidelines(read(toy.treebank(5) + toy.conllu(rows)).sentences)
    [dropped] = followed.difference(remaining)
    assert dropped.startswith(broken)


@pytest.mark.parametrize("name", ["en", "en-fast"])
def test_scrambled_text_passes_validator_at_level_3(name, tmp_path):
    text = 'the of , not " and has ( quickly 12 ) to dog - she ran it : old if is Rome'
    words = text.split()
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(words, 14)) + " ." for _ in range(150)]
    treewright.write(treewright.load(name).pipe(texts), tmp_path / "out.conllu")
    tool = Path(sys.executable).with_name("udvalidate")
    command = [tool, "--lang", "ud", "--level", "3", tmp_path / "out.conllu"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
