import json
from functools import cache

import pytest
import toy

import treewright
from treewright import InputError, ModelError
from treewright.document.brackets import bracket_fault
from treewright.training.corpus import Corpus

NAMES = ["chart", "shift-reduce", "tetra", "pcfg"]
TEXT = "El gato mira al perro."
TREE = "(TOP (S (NP (D El) (N gato)) (VP (V mira) (PP (P a) (NP (D el) (N perro)))) (. .)))\n"


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("phrases") / "toy.mrg"
    path.write_text(toy.bracketed(80))
    return path


@pytest.fixture(scope="module")
def trained(treebank):
    return cache(
        lambda name: treewright.train(treebank, parser=name, epochs=20, calibrate=False, quiet=True)
    )


@pytest.fixture(scope="module")
def joint(treebank, toy_file):
    path = toy_file.with_name("penn.conllu")
    path.write_text(toy_file.read_text().replace("\tF\t", "\t.\t"))
    return treewright.train([path, treebank], epochs=30, calibrate=False, quiet=True)


@pytest.mark.parametrize("name", NAMES)
def test_learns_trees_tags_and_unary_chains(name, trained, read, tmp_path):
    trained(name).save(tmp_path / "saved.model")
    text = toy.bracketed(20, seed=5)
    assert "(S (VP" in text
    parsed = treewright.load(tmp_path / "saved.model")(read(text, "gold.mrg"))
    assert treewright.dumps(parsed, "brackets") == text


@pytest.mark.parametrize("name", NAMES)
def test_any_input_gets_one_tree_whatever_its_company(name, trained, read):
    words = [*TEXT.split(), "el", "a", "☃", "(", "12"]
    sizes = [1, 2, 3, 3, 7, 7, 40, 256, 257, 700]
    lines = [" ".join(words[(n * n + i * i) % len(words)] for i in range(n)) for n in sizes]
    together = trained(name)(read("\n".join(lines), "input.horizontal")).sentences
    for line, sentence in zip(lines, together, strict=True):
        assert bracket_fault(sentence.brackets, len(sentence)) is None and "_" not in sentence.xpos
        [alone] = trained(name)(read(line, "input.horizontal")).sentences
        assert alone.brackets == sentence.brackets


def test_brackets_alone_teach_no_segmenter(treebank, toy_model, cli, tmp_path):
    done = cli("train", treebank, "-o", "a.model", "--epochs", "1")
    assert "this model takes words" in done.stderr
    assert "chart" in cli("info", "a.model").stdout
    assert "--from horizontal" in cli("parse", "-m", "a.model", input=TEXT).stderr
    assert cli("parse", "-m", "a.model", "--from", "horizontal", input=TEXT).stdout[:5] == "(TOP "
    based = treewright.train(treebank, base=toy_model, epochs=20, calibrate=False, quiet=True)
    assert treewright.dumps(based(TEXT), "brackets") == TREE


def test_one_model_learns_both_kinds_of_tree(joint, read):
    assert treewright.evaluate(read(toy.treebank(20, seed=5)), joint)["LAS"].f1 == 100
    assert treewright.evaluate(read(toy.bracketed(20, 5), "gold.mrg"), joint)["Brackets"].f1 == 100
    tree = joint(TEXT, layers="all").sentences[0].tree
    assert [TEXT[each.start : each.end] for each in tree.walk() if each.label == "PP"] == [
        "al perro"
    ]


def test_layers_choose_what_is_predicted(joint, en, cli, tmp_path):
    def layers(**options):
        sentence = joint(TEXT, **options).sentences[0]
        word = sentence.words[0]
        return [bool(each) for each in (word.upos, word.xpos, word.lemma, word.head, sentence.tree)]

    assert layers() == [True, True, True, True, False]
    assert layers(layers="all") == [True] * 5
    assert layers(layers=["brackets"]) == [False, True, False, False, True]
    assert layers(layers=["upos", "lemmas"]) == [True, False, True, False, False]
    joint.save(tmp_path / "joint.model")
    assert cli("parse", "-m", "joint.model", "--to", "brackets", input=TEXT).stdout == TREE
    assert cli("parse", "-m", "joint.model", "--layers", "brackets", input=TEXT).stdout == TREE
    both = cli("parse", "-m", "joint.model", "--layers", "all", "--to", "tree", input=TEXT).stdout
    assert "nsubj" in both and "NP ┬─" in both
    with pytest.raises(InputError, match="no layer 'trees'"):
        joint(TEXT, layers=["trees"])
    with pytest.raises(ModelError, match="gives no brackets"):
        treewright.load("tl")(TEXT, layers=["brackets"])


def test_tags_that_no_file_links_are_all_given(treebank, read):
    files = [read(toy.blanked(toy.treebank(40), 4)), treebank]
    [sentence] = treewright.train(files, epochs=15, calibrate=False, quiet=True)(TEXT).sentences
    assert (sentence.upos[:3], sentence.xpos[:3]) == (["DET", "NOUN", "VERB"], ["D", "N", "V"])


def test_a_held_out_sentence_takes_its_twin_along(read):
    trees = "".join(f"(S {f'(N w{number}) ' * 20})\n" for number in range(400))
    bracketed = read(trees, "twins.mrg")
    plain = read(treewright.dumps(treewright.convert(bracketed, "conllu")))
    [corpus] = Corpus.read([plain, bracketed])
    held = corpus.hold_out({"brackets"})
    assert held.kinds == {"dependencies", "brackets"}
    assert not {s.forms[0] for s, _ in held.samples} & {s.forms[0] for s, _ in corpus.samples}


def test_the_two_kinds_are_not_confused(treebank, toy_file, toy_model):
    with pytest.raises(InputError, match="of the kind that is learned"):
        treewright.train(treebank, dev=toy_file)
    with pytest.raises(InputError, match="give the other as --source"):
        treewright.crossval([treebank, toy_file])
    with pytest.raises(InputError, match="has no phrase tree"):
        treewright.dumps(toy_model(TEXT), "brackets")


def test_a_parser_of_each_kind_can_be_named(treebank, toy_file):
    model = treewright.train(
        [toy_file, treebank], parser="pcfg,mst", epochs=20, calibrate=False, quiet=True
    )
    [sentence] = model(TEXT, layers="all").sentences
    assert sentence.heads == [2, 3, 0, 6, 6, 3, 3] and ("PP", 3, 6) in sentence.brackets
    with pytest.raises(InputError, match="same kind of tree"):
        treewright.train(treebank, parser="pcfg,tetra")
    with pytest.raises(InputError, match="no phrase trees"):
        treewright.train(toy_file, parser="chart")


def test_crossval(treebank, cli, tmp_path):
    text = treebank.read_text()
    (tmp_path / "distinct.mrg").write_text("".join(dict.fromkeys(text.splitlines(True))))
    done = cli(
        "crossval", "distinct.mrg", "-k", "3", "--parser", "pcfg", "--json", "--predictions", "kept"
    )
    assert json.loads(done.stdout)["Brackets"]["mean"] > 90
    assert (
        treewright.evaluate(*(tmp_path / "kept" / n for n in ("gold.mrg", "system.mrg")))[
            "Brackets"
        ].f1
        > 90
    )


def test_spans_and_labels_go_to_the_majority(read, trained):
    trees = (
        "(S (A (x a) (x b)) (C (x c)))",
        "(S (x a) (B (x b) (x c)))",
        "(T (S (x a) (B (x b) (C (x c)))))",
    )
    outputs = [read(tree, "input.mrg") for tree in trees]
    [voted] = treewright.ensemble(outputs).sentences
    assert voted.brackets == [("S", 0, 3), ("B", 1, 3), ("C", 2, 3)]
    assert treewright.ensemble(outputs, [3, 1, 1]).sentences == outputs[0].sentences
    gold = read(toy.bracketed(9, seed=5), "gold.mrg")
    assert treewright.evaluate(gold, treewright.Ensemble([*map(trained, NAMES)]))["Exact"].f1 == 100
