import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from test_pretrained import make_encoder
from trees import any_tree

import treewright
from treewright.conversion.projection import project_tree
from treewright.document import NO_HEAD, Sentence
from treewright.document.trees import tree_faults

ENGLISH = "The dog sees a cat .\n\nBirds sing .\n"
OTHER = "gato perro ve .\nsolo\ncantan ya aves .\n"
LINKS = "0-1 1-1 2-2 4-0 5-3 3?0\n\n0-2 1-0 2-3\n"


@pytest.fixture
def project(cli, tmp_path):
    def project(english=ENGLISH, other=OTHER, links=LINKS, encoding="utf-8"):
        for name, text in ("en.txt", english), ("xx.txt", other), ("links", links):
            (tmp_path / name).write_bytes(text.encode(encoding))
        return cli("project", "en.txt", "xx.txt", "--alignments", "links")

    return project


def test_given_links_carry_tags_and_arcs(project, read):
    first, last = read(project().stdout).sentences
    assert (first.heads, first.deprels) == ([3, 3, 0, 3], ["obj", "nsubj", "root", "punct"])
    assert (last.heads, last.upos) == ([0, NO_HEAD, 1, 1], ["VERB", "_", "NOUN", "PUNCT"])
    assert last.is_model_labelled and last.comment("sent_id") == "xx.txt-3"


def test_files_saved_on_windows_give_the_same(project):
    files = (each.replace("\n", " \r\n") + "\r\n" for each in (ENGLISH, OTHER, LINKS))
    assert project(*files, encoding="utf-16").stdout == project().stdout


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"other": "uno\n"}, "en.txt has 3 sentences or lines, and xx.txt has 1"),
        ({"links": "0-0\n"}, "links has 1 lines, for 3 pairs"),
        ({"links": "0-0\n\n3-1\n"}, "links:3: the link 3-1 is outside sentences of 3 and 4 words"),
        ({"links": "0:0\n\n\n"}, "links:1: '0:0' is not a link"),
        ({"links": "\n\n\n"}, "no sentence got enough arcs"),
    ],
)
def test_files_that_do_not_fit_are_refused(project, files, message):
    result = project(**files)
    assert result.returncode == 1 and message in result.stderr


@given(any_tree(8), st.sets(st.tuples(st.integers(0, 7), st.integers(0, 5))))
def test_any_links_give_part_of_a_tree(heads, links):
    source, target = Sentence.from_words(["a"] * len(heads)), Sentence.from_words(["b"] * 6)
    source.heads = [0 if head == word else head + 1 for word, head in enumerate(heads)]
    project_tree(source, target, [link for link in links if link[0] < len(heads)])
    assert not any(tree_faults(target.heads))


def test_found_links_teach_a_language_with_another_order(read, tmp_path, monkeypatch):
    # A random encoder finds words alike by their places, which is no test of another order.
    monkeypatch.setattr("treewright.algorithms.word_alignment._SHARPNESS", 0.0)

    def verb_last(size, seed):
        document = read(toy.treebank(size, seed), "source.conllu")
        plain = [each for each in document.sentences if len(each) == 6]
        lines = [" ".join(each.forms[n][::-1] for n in (1, 0, 4, 3, 2, 5)) for each in plain]
        return treewright.Document("", plain), read("\n".join(lines), "target.horizontal")

    source, target = verb_last(500, 0)
    projected = treewright.project(source, target, aligner=make_encoder(tmp_path), quiet=True)
    model = treewright.train(projected, epochs=10, calibrate=False, quiet=True)
    parsed = model(verb_last(40, 1)[1]).sentences
    right = [each.heads == [5, 1, 5, 3, 0, 5] and each.deprels[2] == "obj" for each in parsed]
    assert sum(right) > 0.9 * len(right)


def test_a_copy_of_the_encoder_serves_to_align(read, tmp_path, monkeypatch):
    monkeypatch.setattr("treewright.pretrained.hub._snapshot", lambda *_, **__: pytest.fail("hub"))
    source = read(toy.treebank(20, 0), "source.conllu")
    projected = treewright.project(source, source, encoder=make_encoder(tmp_path), quiet=True)
    assert projected.sentences[0].heads == source.sentences[0].heads
