"""Partial annotation, in parsing and in training, and the guidelines' single roles."""

import random

import pytest
import toy
from trees import indexes, is_tree

import treewright
from treewright import InputError, ModelError
from treewright.document import BLANK, NO_HEAD, Sentence
from treewright.document.layout import lay_out
from treewright.tasks.task import Sample
from treewright.tasks.trees.graph import GraphParser

WORDS = ["She", "saw", "the", "man", "with", "a", "telescope", "."]


def given(**cells):
    """CoNLL-U in which `man="2 obj"` supplies that word's HEAD and DEPREL."""
    rows = (f"{id} {form} _ _ _ _ {cells.get(form, '_')}" for id, form in enumerate(WORDS, 1))
    return toy.conllu("# sent_id = 1\n" + "\n".join(rows))


@pytest.mark.parametrize(("head", "label"), [(2, "obl"), (4, "nmod")])
def test_a_kept_head_chooses_the_relation_and_a_kept_relation_the_head(en, read, head, label):
    for cells in f"{head} _", f"_ {label}":
        word = en(read(given(telescope=cells)), keep="all").words[6]
        assert (word.head, word.deprel) == (head, label)


def test_only_the_named_layers_are_kept(en, read):
    document = read(given(the="7 made:up"))
    arcs = [en(document, keep=keep).words[2] for keep in ("all", "heads", "tags")]
    assert [(word.head, word.deprel == "made:up") for word in arcs] == [
        (7, True),
        (7, False),
        (4, False),
    ]


def test_a_relation_that_the_model_lacks_is_no_root_unless_it_is_given_as_one(en, read):
    assert en(read(given(saw="_ clf")), keep="all").words[1].head > 0
    assert en(read(given(saw="0 top")), keep="all").sentences[0].root.deprel == "top"


def test_a_kept_root_relation_makes_the_root(en, read):
    assert en(read(given(man="_ root")), keep="all").sentences[0].root.form == "man"


@pytest.mark.parametrize("size", [1, 2, 9, 40, 256, 257, 700])
def test_any_kept_part_of_any_tree_stays_in_one_tree(en, size):
    rng = random.Random(size)
    order = rng.sample(range(1, size + 1), size)
    heads = {id: rng.choice(order[:at]) if at else 0 for at, id in enumerate(order)}
    sentence = Sentence.from_words(rng.choices(WORDS, k=size))
    for id, head in heads.items():
        sentence.heads[id - 1] = rng.choice([head, NO_HEAD])
        sentence.deprels[id - 1] = rng.choice([BLANK, "obj" if head else "root"])
    [parsed] = en(lay_out([sentence]), keep="all").sentences
    assert is_tree(indexes(parsed.heads)) and BLANK not in parsed.deprels
    assert all(old in (NO_HEAD, new) for old, new in zip(sentence.heads, parsed.heads))
    assert all(old in (BLANK, new) for old, new in zip(sentence.deprels, parsed.deprels))
    assert [label == "root" for label in parsed.deprels] == [not head for head in parsed.heads]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"the": "4 _", "man": "3 _"}, "bad.conllu:4: the heads form a cycle"),
        ({"saw": "0 _", "man": "_ root"}, "bad.conllu:5: a second root"),
        ({"man": "9 _"}, "bad.conllu:5: head 9 is out of range"),
        ({"man": "4 _"}, "bad.conllu:5: the heads form a cycle"),
        ({"saw": "0 obj"}, "bad.conllu:3: the head is 0, but obj"),
        ({"saw": "1 root"}, "bad.conllu:3: the relation is root, but the head is 1"),
        (dict.fromkeys(WORDS, "_ obj"), "bad.conllu:2: no word can be the root"),
    ],
)
def test_a_contradiction_gets_its_line(cli, tmp_path, cells, message):
    (tmp_path / "bad.conllu").write_text(given(**cells))
    result = cli("parse", "bad.conllu", "--keep", "all")
    assert result.returncode == 1 and message in result.stderr and not result.stdout


def test_keeping_all_of_a_whole_file_changes_nothing(en, read):
    text = toy.conllu("""
        # sent_id = 1
        1 Go go VERB VB Mood=Imp 0 root 0:root
        1.1 go go VERB VB _ _ _ 1:conj
        2 home home NOUN NN Number=Sing 1 obj 1.1:obj Note=mine
    """)
    assert treewright.dumps(en(read(text), keep="all", layers="all"), "conllu") == text
    bare = text.replace("0:root", "_").replace("1.1:obj", "_").replace("Note=mine", "ArcDoubt=Yes")
    assert treewright.dumps(en(read(bare), keep="all")) == bare


def test_parsers_that_cannot_keep_arcs_say_so(toy_file, read, en):
    model = treewright.train(toy_file, parser="arc-eager", epochs=1, calibrate=False, quiet=True)
    assert model(read(given()), keep="all").sentences[0].root
    with pytest.raises(ModelError, match="graph, second-order; this model has arc-eager"):
        model(read(given(man="2 obj")), keep="all")
    with pytest.raises(InputError, match="k-best"):
        en(read(given(man="2 obj")), keep="all", k_best=2)
    with pytest.raises(ModelError, match="only tags and lemmas"):
        treewright.Ensemble([en, en])(read(given()), keep="all")


def test_training_learns_from_scattered_cells(read):
    document, rng = read(toy.treebank(150)), random.Random(0)
    for word in document.words:
        for layer in "upos", "heads", "deprels":
            if rng.random() < 0.6:
                getattr(word.sentence, layer)[word.index] = NO_HEAD if layer == "heads" else BLANK
    model = treewright.train(document, epochs=25, calibrate=False, quiet=True)
    scores = treewright.evaluate(read(toy.treebank(30, seed=1)), model, given="words")
    assert scores["LAS"].f1 > 97 and scores["UPOS"].f1 > 97


def test_a_relation_without_its_head_is_a_target(read):
    parser = GraphParser(["root"], ["det", "obj"])
    [sentence] = read(given(saw="_ root", the="4 _", man="_ obj")).sentences
    targets = parser.targets(Sample(sentence, frozenset(["heads", "deprels"])))
    assert targets[:4].tolist() == [[-1, -1], [1, 0], [3, -1], [-1, 2]]


@pytest.mark.parametrize("parser", ["graph", "arc-eager", "mst"])
def test_a_head_gets_two_objects_only_if_training_shows_some(read, parser):
    twice = toy.conllu("""
        1 El el DET D _ 2 det
        2 oso oso NOUN N _ 3 nsubj
        3 mira mirar VERB V _ 0 root
        4 el el DET D _ 5 det
        5 gato gato NOUN N _ 3 obj
        6 el el DET D _ 7 det
        7 faro faro NOUN N _ 3 obj
    """)
    probe = read("El oso mira el gato el faro", "probe.horizontal")
    options = {"parser": parser, "epochs": 20, "calibrate": False, "quiet": True}
    for extra, single in ("", ["object", "subject"]), (twice * 20, ["subject"]):
        model = treewright.train(read(toy.treebank(40) + extra), **options)
        objects = [word.head for word in model(probe).words if word.deprel == "obj"]
        assert model.parsers["heads"].unique_roles == single
        assert objects and (len({*objects}) < len(objects)) == bool(extra)
