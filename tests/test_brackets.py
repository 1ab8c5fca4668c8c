"""Reading, writing, walking, drawing and converting phrase trees."""

import nltk
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from trees import any_brackets, any_tree, indexes, is_tree

import treewright
from treewright import InputError
from treewright.document import Document, Sentence
from treewright.document.brackets import bracket_fault, clipped
from treewright.formats import brackets
from treewright.formats.source import Source

CLEAN = "(TOP (S (NP (DT The) (NN key-LRB-s-RRB-)) (VP (VBD fell)) (. .)))\n"
TRACED = (
    "( (S (NP-SBJ-1 (DT The) (NN key-LRB-s-RRB-)) (VP=2 (VBD fell) (NP (-NONE- *-1))) (. .)) )\n"
)


def reread(sentence):
    text = treewright.dumps(Document("", [sentence]), "brackets")
    [document] = brackets.read(Source([text]))
    return document.sentences[0], text


@pytest.mark.parametrize(
    "text",
    [
        TRACED,
        CLEAN[5:-2],
        CLEAN.replace("TOP", "ROOT").replace(" (", "\r\n\t("),
        CLEAN.replace(") (", ")(").replace("fell", "fell\u200a"),
        "*x* A notice (c) *x*\n\n# (not a tree\n" + CLEAN + "\n\n( (-NONE- *) )",
        ("\ufeff" + CLEAN).encode("utf-16-le"),
    ],
)
def test_variants_give_the_same_tree(text, read):
    [sentence] = read(text, "input.mrg").sentences
    assert sentence == read(CLEAN, "input.ptb").sentences[0]
    assert sentence.forms == ["The", "key(s)", "fell", "."]
    assert sentence.brackets == [("S", 0, 4), ("NP", 0, 2), ("VP", 2, 3)]


def test_traces_are_written_back_until_the_tree_changes(read):
    document = read(TRACED, "input.mrg")
    assert treewright.dumps(document, "brackets") == TRACED
    document.sentences[0].xpos[2] = "VBN"
    assert treewright.dumps(document, "brackets") == CLEAN.replace("VBD", "VBN")


@pytest.mark.parametrize(
    "text, message",
    [
        (CLEAN + CLEAN[:-2] + "\n" + CLEAN, r"mrg:2: the tree .* lacks a closing"),
        (TRACED + TRACED[:-4] + "\n" + TRACED + "))", r"mrg:2: the tree .* lacks a closing"),
        (CLEAN + "\n(S (NN a)\n))", "mrg:4: a closing bracket too many"),
        ("(S\n(NP the dog))", "mrg:2: 'the' stands where"),
        ("1\tThe\t_\n", "mrg:1: '1' stands where"),
    ],
)
def test_faults_name_their_line(text, message, read):
    with pytest.raises(InputError, match=message):
        read(text, "input.mrg")


@given(any_brackets(), st.data())
def test_any_tree_and_words_survive_writing(tree, data):
    pieces = st.sampled_from(["(", ")", "-", "LRB", "-RRB-", "SPACE", "HYPHEN-", "a b", "#", "["])
    words = st.lists(pieces, min_size=1, max_size=4).map("".join)
    sentence = Sentence.from_words([data.draw(words) for _ in range(tree[0])])
    tags = st.sampled_from(["NN", "-LRB-", "$(", "_"])
    sentence.xpos, sentence.brackets = [data.draw(tags) for _ in sentence.forms], tree[1]
    again, text = reread(sentence)
    assert (again.forms, again.xpos, again.brackets) == (sentence.forms, sentence.xpos, tree[1])
    assert len(nltk.Tree.fromstring(text).leaves()) == len(sentence)


def test_every_public_tree_survives_writing(shared, tmp_path):
    files = [*shared.glob("craft/*.mrg.gz"), *shared.glob("gum/*.mrg.gz")]
    assert files
    for path in files:
        document = treewright.read(path)
        for sentence in document.sentences[::2]:
            sentence.as_written = None
        treewright.write(document, tmp_path / "again.mrg")
        assert treewright.read(tmp_path / "again.mrg").sentences == document.sentences


@given(any_brackets(), st.integers(0, 8), st.integers(1, 9))
def test_a_stretch_of_a_tree_is_a_tree(tree, start, length):
    size, whole = tree
    assert bracket_fault(whole, size) is None and clipped(whole, 0, size) == whole
    assert bracket_fault(clipped(whole, start, start + length), length) is None


def test_phrases_can_be_walked(read):
    document = read(CLEAN * 2, "input.mrg")
    top = document.sentences[1].tree
    found = [(each.label, document.text[each.start : each.end]) for each in top.walk()]
    assert found[1:] == [("S", "The key(s) fell ."), ("NP", "The key(s)"), ("VP", "fell")]
    subject = top.children[0].children[0]
    assert subject.parent.parent is top and [word.id for word in subject.words] == [1, 2]
    assert top.to_nltk() == nltk.Tree.fromstring(CLEAN, read_leaf=brackets.unescape)
    assert read(toy.treebank(1)).sentences[0].tree is None


def test_a_very_deep_tree_needs_no_recursion(read):
    document = read("(S (N a) " * 3000 + ")" * 3000, "input.mrg")
    assert len([*document.sentences[0].tree.walk()]) == 3001
    assert len(treewright.dumps(document, "tree")) < 3000 * 300
    assert is_tree(indexes(treewright.convert(document, "conllu").sentences[0].heads))


def test_drawing(read):
    assert treewright.dumps(read(CLEAN, "input.mrg"), "tree").splitlines() == [
        "The key(s) fell .",
        "S ┬─ NP ┬─ DT  The",
        "  │     ╰─ NN  key(s)",
        "  ├─ VP ── VBD  fell",
        "  ╰─ .  .",
        "",
    ]


def test_head_rules_give_dependencies(cli, tmp_path, read):
    (tmp_path / "a.mrg").write_text(TRACED)
    [sentence] = read(cli("convert", "a.mrg").stdout).sentences
    assert (sentence.heads, sentence.deprels) == ([2, 3, 0, 3], ["dep", "dep", "root", "punct"])
    (tmp_path / "rules").write_text("# determiners rule\r\nNP\tright DT\r\n\r\n* left\r\n")
    assert read(cli("convert", "a.mrg", "--head-rules", "rules").stdout).sentences[0].heads == [
        0,
        1,
        1,
        1,
    ]
    (tmp_path / "rules").write_text("\nNP DT")
    assert "rules:2: a rule is" in cli("convert", "a.mrg", "--head-rules", "rules").stderr
    assert cli("convert", "a.mrg", "-o", "b.ptb").returncode == 0
    assert (tmp_path / "b.ptb").read_text() == TRACED
    assert cli("convert", "a.mrg", "--to", "horizontal").stdout == "The key(s) fell .\n"
    assert "raw text" in cli("convert", input="Hello there").stderr


@given(any_tree())
def test_dependencies_give_a_phrase_for_each_head(heads):
    sentence = Sentence.from_words(["a"] * len(heads))
    sentence.heads = [0 if head == word else head + 1 for word, head in enumerate(heads)]
    [converted] = treewright.convert(Document("", [sentence]), "brackets").sentences
    assert bracket_fault(converted.brackets, len(heads)) is None and sentence.brackets is None
    assert len(heads) == 1 or converted.brackets[0] == ("XP", 0, len(heads))
