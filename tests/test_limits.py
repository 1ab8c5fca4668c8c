"""Input past a stated limit is refused, and input at it is taken."""

import pytest
from toy import conllu

import treewright
from treewright import InputError, limits
from treewright.document import Document, Sentence
from treewright.runtime import model_file, passages


def one_token_of(size):
    return conllu("\n".join([f"1-{size} x", *(f"{id} x" for id in range(1, size + 1))]))


def test_a_range(read):
    assert len(read(one_token_of(limits.LONGEST_RANGE)).words) == limits.LONGEST_RANGE
    with pytest.raises(InputError, match=r":1: .*at most 100"):
        read(one_token_of(limits.LONGEST_RANGE + 1))


@pytest.mark.parametrize(
    ("format", "word"), [("conllu", conllu("1 x")[:-1]), ("vertical", "x\n"), ("horizontal", "x ")]
)
def test_a_sentence_in_a_file(read, format, word):
    with pytest.raises(InputError, match=r":\d+: the sentence is over the limit of 200,000"):
        read(word * (limits.LONGEST_SENTENCE + 1), format=format)


def test_a_sentence_in_memory(en):
    with pytest.raises(InputError, match="the limit for parsing"):
        en(Document("", [Sentence.from_words(["x"] * (limits.LONGEST_SENTENCE + 1))]))


@pytest.mark.parametrize(
    "job",
    [
        treewright.draw,
        lambda document: treewright.dumps(document, "tree"),
        lambda document: treewright.convert(document, "brackets"),
    ],
)
def test_a_sentence_to_draw_or_bracket(job):
    chain = Sentence.from_words(["x"] * (limits.LONGEST_DRAWN + 1))
    chain.heads = [*range(len(chain))]
    assert job(Document("", [chain.excerpt(0, limits.LONGEST_DRAWN)]))
    with pytest.raises(InputError, match="10,001 words"):
        job(Document("", [chain]))


@pytest.mark.parametrize("before", [0, 1, 49, 50])
def test_combining_marks(en, read, before):
    word = "a" * (before + 1) + "\u0301\u0323" * (limits.MOST_MARKS // 2)
    assert len(en(word).words) == 1
    with pytest.raises(InputError, match="500 combining marks"):
        en(word + "\u0301")
    with pytest.raises(InputError, match="500 combining marks"):
        read(conllu(f"1 {word}\u0301"))


@pytest.mark.parametrize("character", [" ", "x"])
def test_text_with_no_place_to_cut(en, monkeypatch, character):
    monkeypatch.setattr(passages, "LONGEST_LINE", 1000)
    with pytest.raises(InputError, match="a run of spaces is over the limit"):
        en(character * 3 * passages.PASSAGE_SIZE)


def test_deep_brackets_need_no_limit_of_their_own(read):
    tree = "(TOP " + "(X " * 50_000 + "(N x)" + ")" * 50_001 + "\n"
    assert treewright.dumps(read(tree, "deep.mrg"), "brackets") == tree


def test_a_model_file(monkeypatch):
    monkeypatch.setattr(model_file, "LARGEST_MODEL", 1000)
    with pytest.raises(treewright.ModelError, match="over the limit"):
        treewright.load("tl")
