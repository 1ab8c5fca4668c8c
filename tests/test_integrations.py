import json
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import treewright
from treewright.document import Sentence
from treewright.document.layout import lay_out
from treewright.integrations.spacy_docs import to_spacy

CONTRACTED = """1\tVa\tir\tVERB\t_\t_\t0\troot\t_\t_
2-3\tal\t_\t_\t_\t_\t_\t_\t_\t_
2\ta\ta\tADP\t_\t_\t3\tcase\t_\t_
3\tel\tel\tPRON\t_\tNumber=Sing\t1\tobl\t_\t_
4\tmismo\tmismo\tADJ\t_\t_\t2\tamod\t_\tSpaceAfter=No
5\t_\t_\tPUNCT\t_\t_\t1\tpunct\t_\t_
"""


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("treewright")
    return nlp


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 7)) + 1)))
    sentence = Sentence.from_words([f"w{id}" for id in sorted(order)])
    for place, id in enumerate(order):
        sentence.heads[id - 1] = draw(st.sampled_from(order[:place] or [0]))
    return sentence


@given(
    st.lists(st.sampled_from([*" \n\t\xa0\u200b.", "don't", "Go", "e\u0301", "😀", "_"])).map(
        "".join
    )
)
def test_spacy_keeps_the_text_and_the_analysis(nlp, en, text):
    doc, ours = nlp(text), en(text)
    assert doc.text == text
    tokens = {token.idx: token for token in doc}
    for word in ours.words:
        if sum(other.start == word.start for other in word.sentence.words) == 1:
            token = tokens[word.start]
            assert (token.text, token.pos_) == (text[word.start : word.end], word.upos)
            assert token.head.idx == (word.parent or word).start
    assert not ours.words or len([*doc.sents]) == len(ours.sentences)


def test_spacy_pipes_in_order_and_saves(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    pairs = spacy.load(tmp_path).pipe([("Dogs barked.", 1), ("", 2), ("Go.", 3)], as_tuples=True)
    (first, _), *rest = pairs
    assert [(doc.text, number) for doc, number in rest] == [("", 2), ("Go.", 3)]
    dogs = first[0]
    assert (dogs.lemma_, dogs.tag_, dogs.dep_, dogs.head.dep_) == ("dog", "NNS", "nsubj", "ROOT")
    assert dogs.morph.get("Number") == ["Plur"]


def test_a_contraction_is_one_spacy_token(nlp, read):
    doc = to_spacy(read(CONTRACTED), nlp.vocab)
    found = [(token.text, token.dep_, token.head.text) for token in doc]
    assert found[:3] == [("Va", "ROOT", "Va"), ("al", "obl", "Va"), ("mismo", "amod", "al")]


def test_dicts_there_and_back(read, en):
    document = read(CONTRACTED)
    [entries] = dicts = treewright.to_dicts(document)
    assert entries[1] == {"id": (2, 3), "text": "al", "start_char": 3, "end_char": 5}
    for each in document, en("I  don't know.\n\nGo!"):
        back = treewright.from_dicts(treewright.to_dicts(each))
        assert back.text == each.text and treewright.to_dicts(back) == treewright.to_dicts(each)
    del entries[4]["misc"]
    assert treewright.from_dicts(dicts).sentences[0].text == "Va al mismo_"
    with pytest.raises(treewright.InputError, match="range"):
        treewright.from_dicts([[{"text": "a", "head": 5}]])


@given(trees())
def test_paths_and_subtrees_agree_with_networkx(sentence):
    import networkx

    graph = sentence.to_networkx("heads")
    for word in sentence.words:
        below = sorted({word.id, *networkx.descendants(graph, word.id)})
        assert word.subtree_text == " ".join(f"w{id}" for id in below)
        for other in sentence.words:
            expected = networkx.shortest_path(graph.to_undirected(), word.id, other.id)
            assert [each.id for each in word.path_to(other)] == expected


@given(trees())
def test_a_linearized_tree_can_be_read_back(sentence):
    open, parents = [{"form": "w0"}], []
    for symbol in treewright.linearize(sentence):
        if symbol == ")":
            parents.append((open.pop(), open[-1]))
        elif symbol[0] == "(":
            open.append({})
        else:
            open[-1]["form"] = symbol
    heads = {word["form"]: int(head["form"][1:]) for word, head in parents}
    assert [heads[form] for form in sentence.forms] == sentence.heads


def test_edges_and_vectors_count_words_alike(en):
    document = en("Dogs bark. The big dogs bark. Cats purr.")
    words, (pairs, labels) = document.words, treewright.edge_list(document)
    arcs = [(word.parent, word, word.deprel) for word in words if word.parent]
    assert [(words[h], words[d], label) for (h, d), label in zip(pairs.T, labels)] == arcs
    assert words[0].path_to(words[-1]) is None
    vectors = en.vectors(document)
    assert np.array_equal(vectors, np.concatenate([*map(en.vectors, document.sentences)]))
    assert len(vectors) == len(words) and not np.array_equal(vectors[1], vectors[6])
    assert en.vectors(lay_out([])).shape == (0, vectors.shape[1])


def test_spacy_has_the_sentences_without_trees(nlp, en):
    document = en(" It rains.\n\nWe don't go. ", layers="tags")
    assert [len(each.text.split()) for each in to_spacy(document, nlp.vocab).sents] == [2, 3]


def build_conllu(rows):
    """From rows of id, form, UPOS, head, relation and optionally DEPS."""
    lines = []
    for row in rows.strip().splitlines():
        word_id, form, upos, head, relation, deps = [*row.split(), "_"][:6]
        lines.append("\t".join([word_id, form, "_", upos, "_", "_", head, relation, deps, "_"]))
    return "\n".join(lines) + "\n\n"


WITH_EMPTY_NODES = build_conllu("""
    0.1 pro PRON _ _ 1:nsubj
    1 Va VERB 0 root 0:root
    2-3 al _ _ _
    2 a ADP 4 case 4:case
    2.1 dentro ADV _ _ 4:advmod
    3 el DET 4 det 4:det
    4 mar NOUN 1 obl 1:obl|4.1:obl
    4.1 va VERB _ _ 1:conj
    4.2 _ X _ _ 4.1:dep
    4.3 y X _ _ 4.1:dep
    4.4 ya X _ _ 4.1:dep
    4.5 no X _ _ 4.1:dep
    5 hoy ADV 1 advmod 4.5:advmod
""")


def test_empty_nodes_round_trip_through_stanza(read):
    import stanza
    from stanza.utils.conll import CoNLL

    document = read(WITH_EMPTY_NODES)
    stanza_document = stanza.Document(treewright.to_dicts(document))
    [sentence] = stanza_document.sentences
    assert [word.id for word in sentence.empty_words[:3]] == [(0, 1), (2, 1), (4, 1)]
    assert [token.text for token in sentence.tokens] == ["Va", "al", "mar", "hoy"]
    from_file = CoNLL.conll2doc(input_str=WITH_EMPTY_NODES, ignore_gapping=False).to_dict()
    for dicts in stanza_document.to_dict(), from_file, json.loads(json.dumps(from_file)):
        [restored] = treewright.from_dicts(dicts).sentences
        assert restored.empty_nodes == document.sentences[0].empty_nodes
        assert (restored.text, restored.deps) == ("Va al mar hoy", document.sentences[0].deps)


def test_misuse_of_dicts_raises():
    for function, argument in (treewright.from_dicts, ""), (treewright.to_dicts, "Go."):
        with pytest.raises(TypeError, match="must be a"):
            function(argument)
    with pytest.raises(treewright.InputError, match="an id must be"):
        treewright.from_dicts([[{"id": "one", "text": "Go"}]])
    assert treewright.from_dicts([iter([{"text": "Go"}])]).sentences[0].forms == ["Go"]


def test_noun_chunks_follow_ud_relations(nlp, read):
    document = read(
        build_conllu("""
            1 Ada PROPN 4 nmod:poss
            2 's PART 1 case
            3 old ADJ 4 amod
            4 friend NOUN 7 nsubj
            5 is AUX 7 cop
            6 a DET 7 det
            7 doctor NOUN 0 root
            8 in ADP 10 case
            9 New PROPN 10 compound
            10 York PROPN 7 nmod
            11 and CCONJ 12 cc
            12 gives VERB 7 conj
            13 Jane PROPN 12 iobj
            14 Doe PROPN 13 flat
            15 pets NOUN 12 obj
            16 fond ADJ 15 amod
            17 of ADP 18 case
            18 them PRON 16 obl
        """)
    )
    doc = to_spacy(document, nlp.vocab)
    expected = ["Ada 's old friend", "a doctor", "New York", "Jane Doe", "pets", "them"]
    assert [chunk.text for chunk in doc.noun_chunks] == expected
    assert [chunk.text for chunk in doc[4:10].noun_chunks] == expected[1:3]
    restored = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())  # as with n_process=2
    assert [chunk.text for chunk in restored.noun_chunks] == expected


def test_noun_chunks_exclude_whitespace(nlp):
    for text in "", " ", "\n\n":
        doc = nlp(text)
        assert doc.text == text and list(doc.noun_chunks) == []
        assert "".join(sentence.text for sentence in doc.sents) == text
    assert [chunk.text for chunk in nlp("\nThe dog saw a cat\n").noun_chunks] == [
        "The dog",
        "a cat",
    ]


@pytest.mark.parametrize("is_set_first", [True, False])
def test_spacy_error_handler_receives_only_the_failing_document(is_set_first):
    pipeline, handler = spacy.blank("en"), mock.Mock()
    steps = [lambda: pipeline.add_pipe("treewright"), lambda: pipeline.set_error_handler(handler)]
    for step in steps[::-1] if is_set_first else steps:
        step()
    failing_doc = pipeline.make_doc("Ada left.")
    failing_doc.ents = [spacy.tokens.Span(failing_doc, 0, 1, "PERSON")]
    docs = pipeline.pipe(["Go.", failing_doc, "Stop."])
    assert [doc.text for doc in docs] == ["Go.", "Stop."]
    handler.assert_called_once_with("treewright", mock.ANY, [failing_doc], mock.ANY)
    pipeline.set_error_handler(spacy.util.raise_error)
    with pytest.raises(treewright.InputError, match="first=True"):
        list(pipeline.pipe([failing_doc]))


def test_saved_pipeline_with_a_relative_model_path_loads_anywhere(en, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).with_name("frozen") / "format-1.model", "mine.model")
    pipeline = spacy.blank("es")
    pipeline.add_pipe("treewright", config={"model": "mine.model"})
    expected = pipeline("El oso toma el barco.").to_json()
    pipeline.to_disk("saved")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert spacy.load("../saved")("El oso toma el barco.").to_json() == expected
    en.save("mine.model")  # another model with the same relative path
    assert spacy.load("../saved")("El oso toma el barco.").to_json() == expected


def test_pipeline_saved_without_component_files_loads(nlp, tmp_path):
    nlp.to_disk(tmp_path, exclude=["treewright"])
    assert spacy.load(tmp_path)("Go.")[0].dep_ == "ROOT"
