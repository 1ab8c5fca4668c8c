"""Text as users bring it, through the bundled model."""

import multiprocessing
import random
import unicodedata
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice, product

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from toy import conllu

import treewright
from treewright.document import RawText
from treewright.document.trees import tree_faults
from treewright.runtime import passages
from treewright.tasks.rewrites import Division, Rewrites

PROSE = (
    'The baker didn\'t open her shop on Monday. "We ran out of flour," she said. '
    "Her customers went to the café across the street, where bread costs $4.50.\n\n"
    "Nobody complained! By Friday the ovens were hot again, and the queue reached the corner."
)
AWKWARD = [
    "no\xa0break\u2009thin\ttab\u2028line\fform\u200bzero\ufffd \x00\x1b[0m \u200e end\x85",
    "  \n 👩‍👩‍👧 🇫🇷🇩🇪 1️⃣ Z̷̢a̸l̵g̶o \u0301 alone",
    "key(s) :) _ # <b> =SUM(A1) \\end a|b SpaceAfter=No",
    "see https://example.org/" + "?=&%" * 2500,
]


def analysis(document):
    return [
        (s.forms, s.lemmas, s.upos, s.xpos, s.feats, s.heads, s.deprels) for s in document.sentences
    ]


def assert_trees(document):
    for sentence in document.sentences:
        assert sentence.heads.count(0) == sentence.deprels.count("root") == 1
        assert min(sentence.heads) == 0
        assert not list(tree_faults(sentence.heads))
        assert all(form and form == form.strip() for form in sentence.forms + sentence.lemmas)


def shuffled_prose(sentences, seed=0):
    rng, words = random.Random(seed), PROSE.split()
    return [" ".join(rng.choices(words, k=rng.randint(1, 25))) for _ in range(sentences)]


def test_a_plain_sentence(en):
    text = "Nivre's parser runs in linear time."
    [sentence] = en(text).sentences
    assert [token.form for token in sentence.tokens[:2]] == ["Nivre's", "parser"]
    assert [text[word.start : word.end] for word in sentence.words] == sentence.forms
    assert sentence.forms[:2] == ["Nivre", "'s"]
    assert (sentence.root.lemma, sentence.root.upos) == ("run", "VERB")
    assert [word.deprel for word in sentence.root.children] == ["nsubj", "obl", "punct"]


@pytest.mark.parametrize("text", ["", " \r\n\t\xa0\u200b"])
def test_no_text_gives_an_empty_document(en, text):
    document = en(text)
    assert (document.text, document.sentences, treewright.dumps(document)) == (text, [], "")


def test_awkward_text_gives_valid_output(en, validate):
    texts = [PROSE, *AWKWARD, unicodedata.normalize("NFD", PROSE)]
    # The validator refuses U+FFFD wherever it stands, and we do not drop it from a user's text.
    validate(treewright.dumps(en.pipe(text.replace("\ufffd", "") for text in texts)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.text() | st.sampled_from(AWKWARD) | st.text("an't.\n \r\u200b\xad\u0301é"))
def test_any_text_gives_trees_and_can_be_recovered(en, read, text):
    document = en(text)
    assert_trees(document)
    assert document.text == text
    for token in (token for sentence in document.sentences for token in sentence.tokens):
        assert unicodedata.normalize("NFC", text[token.start : token.end]) == token.form
    if document.sentences:
        recovered = read(treewright.dumps(document)).text
        assert unicodedata.normalize("NFC", recovered) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    "text",
    [
        PROSE.replace("\n", "\r\n"),
        PROSE.replace("her ", "her\n").replace("said. ", "said.\n"),
        PROSE.replace(" ", "\xa0 "),
        unicodedata.normalize("NFD", PROSE),
    ],
)
def test_layout_does_not_change_the_analysis(en, text):
    assert analysis(en(text)) == analysis(en(PROSE))


@pytest.mark.parametrize(
    "text",
    [PROSE.upper(), PROSE.lower(), PROSE.replace("'", "’").replace('"W', "“W").replace('"', "”")],
)
def test_case_and_quotes_change_little(en, text):
    clean, changed = en(PROSE).words, en(text).words
    assert len(changed) == len(clean)
    assert np.mean([(a.upos, a.head) == (b.upos, b.head) for a, b in zip(clean, changed)]) > 0.85


def test_the_last_word_keeps_its_tag_without_a_stop(en):
    for text in "The queue reached the corner", "Nobody complained", "The ovens were hot again":
        assert en(text).words[-1].upos == en(text + ".").words[-2].upos


def test_text_with_no_full_stop_is_cut_into_sentences(en):
    document = en("and the cat on a mat " * 1000)
    assert_trees(document)
    assert len(document.words) == 6000
    assert max(map(len, document.sentences)) <= 250


def test_a_very_long_given_sentence_stays_one_tree(en):
    document = en(RawText(["the cat sat , " * 20_000 + "\nShort one. Still one."], None, True))
    assert [len(sentence) for sentence in document.sentences] == [80_000, 6]
    assert_trees(document)


def test_the_analysis_is_the_same_alone_in_a_batch_and_in_parallel(en):
    texts = shuffled_prose(4000)
    together = list(en.pipe(texts))
    assert together[:300] == [en(text) for text in texts[:300]]
    assert together == list(en.pipe(texts, jobs=2))
    assert [*map(treewright.dumps, together)] == list(en.map(treewright.dumps, texts, jobs=2))


def test_scores_are_bit_identical_in_any_batch(en):
    run = en.annotator.network.run
    for length in 1, 2, 7, 33:
        batch = np.random.default_rng(length).normal(size=(9, length, 128)).astype(np.float32)
        vectors = run("encoder", batch)
        assert np.array_equal(vectors[4:5], run("encoder", batch[4:5]))
        assert np.array_equal(
            run("heads.graph.arcs", vectors)[4:5], run("heads.graph.arcs", vectors[4:5])
        )


@pytest.mark.parametrize(("joiner", "by_line"), [(" ", False), ("\n\n", False), ("\n", True)])
def test_cutting_a_stream_does_not_change_the_analysis(en, monkeypatch, joiner, by_line):
    text = joiner.join(shuffled_prose(600))
    whole = en(RawText([text], None, by_line))
    monkeypatch.setattr(passages, "PASSAGE_SIZE", 3000)
    blocks = [text[start : start + 777] for start in range(0, len(text), 777)]
    parts = list(en.stream([RawText(blocks, None, by_line)]))
    assert len(parts) > 5
    assert treewright.Document.join(parts) == whole
    assert treewright.dumps(parts) == treewright.dumps(whole)


def test_pipe_is_lazy(en):
    endless = (f"This is text {number}." for number in count())
    assert [document.words[3].form for document in islice(en.pipe(endless), 3)] == ["0", "1", "2"]


@pytest.mark.parametrize("method", ["threads", "fork", "spawn"])
def test_a_model_can_be_shared(en, method):
    texts = shuffled_prose(12)
    expected = [en(text) for text in texts]
    if method == "threads":
        pool = ThreadPoolExecutor(4)
    else:
        pool = ProcessPoolExecutor(1, multiprocessing.get_context(method))
    with pool:
        assert list(pool.map(en, texts, chunksize=12)) == expected


ANNOTATED = conllu("""
    # note = mine
    1 They stale PRON _ _ 2 stale 2:stale Mine=1
    2 can _ VERB _ _ 0 stale 0:root
    2.1 ghost _ _ _ _ _ _ 2:conj
    3 fish _ NOUN _ _ 2 stale 2:stale
""")


def test_annotated_input_gets_a_wholly_new_analysis(en, read):
    given = read(ANNOTATED)
    written = treewright.dumps(en(given))
    assert written.startswith("# note = mine\n1\tThey\tthey\tPRON\tPRP")
    assert "Mine=1" in written
    assert "stale" not in written
    assert "ghost" not in written
    assert treewright.dumps(given) == ANNOTATED


def test_kept_tags_stay_and_guide_the_rest(en, read):
    [sentence] = en(read(ANNOTATED), keep=["tags", "lemmas"]).sentences
    assert sentence.upos == ["PRON", "VERB", "NOUN"]
    assert sentence.lemmas == ["stale", "can", "fish"]
    assert sentence.xpos[1].startswith("VB")


def test_kept_tags_sway_ambiguous_trees(en, read):
    def rooted_at_first_word(first_tag, second_tag):
        pairs = product(["book", "love", "watch", "time"], ["calls", "stops", "matches", "plays"])
        given = "".join(conllu(f"1 {a} _ {first_tag}\n2 {b} _ {second_tag}") for a, b in pairs)
        return sum(each.root.id == 1 for each in en(read(given), keep=["upos"]).sentences)

    assert rooted_at_first_word("VERB", "NOUN") >= rooted_at_first_word("NOUN", "VERB") + 4


def test_the_words_of_a_decomposed_token_divide_its_span(en):
    text = unicodedata.normalize("NFD", "It was Zoë's idea.")
    spans = [text[word.start : word.end] for word in en(text).words]
    assert spans[2:4] == [unicodedata.normalize("NFD", "Zoë"), "'s"]


def test_invisible_marks_do_not_stop_a_division():
    rewrites = Rewrites.learn([("rumahnya", Division(["rumah", "nya"], True))], [])
    for words in ["buku", "nya\u200e"], ["buku", "n\xadya"], ["\u200ebuku", "nya"]:
        assert rewrites.divide("".join(words)).words == words
    assert rewrites.divide("\xad") is None


def test_misuse_is_explained(en):
    with pytest.raises(TypeError, match="call the model"):
        list(en.pipe("One text."))
    with pytest.raises(TypeError, match="input 1 is a float"):
        list(en.pipe(["Fine.", float("nan")]))
    with pytest.raises(treewright.InputError, match="cannot keep 'tag'"):
        en("Fine.", keep=["tag"])
