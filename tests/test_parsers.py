"""Every parser, through the same training, model file and commands."""

import json
import pickle
from functools import cache

import pytest
import toy
from trees import indexes, is_tree

import treewright
from treewright import InputError, ModelError
from treewright.runtime.model import Model
from treewright.tasks import PARSERS
from treewright.training import stages

VARIANTS = {name: {"parser": name} for name in PARSERS if PARSERS[name].layer == "heads"} | {
    "beam": {"parser": "arc-standard", "beam": 4},
    "memory": {"parser": "malt", "learner": "memory"},
}
DERIVING = ["arc-eager", "arc-standard", "swap", "easy-first", "beam", "malt"]
TEXT = "El gato mira al perro. Los osos buscan el faro."
# The adjective belongs to the subject, across the verb.
CROSSING = toy.conllu("""
    1 El el DET D Number=Sing 2 det
    2 oso oso NOUN N Number=Sing 3 nsubj
    3 salta saltar VERB V Number=Sing 0 root
    4 rojo rojo ADJ A _ 2 amod _ SpaceAfter=No
    5 . . PUNCT F _ 3 punct
""")


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("parsers") / "crossing.conllu"
    path.write_text("".join(toy.treebank(5, seed) + CROSSING for seed in range(12)))
    return path


@pytest.fixture(scope="module")
def trained(treebank):
    return cache(
        lambda name: treewright.train(
            treebank, epochs=24, calibrate=False, quiet=True, **VARIANTS[name]
        )
    )


@pytest.mark.parametrize("name", VARIANTS)
def test_learns_crossing_arcs_and_survives_saving(name, trained, read, tmp_path, validate):
    gold = read(toy.treebank(20, seed=99) + CROSSING)
    assert treewright.evaluate(gold, trained(name), given="words")["LAS"].f1 > 97
    assert trained(name)(gold).sentences[-1].heads == [2, 3, 0, 2, 3]
    assert trained(name)(gold).sentences[-1].deprels[3] == "amod"
    trained(name).save(tmp_path / "saved.model")
    reopened = pickle.loads(pickle.dumps(treewright.load(tmp_path / "saved.model")))
    assert treewright.dumps(reopened(TEXT)) == treewright.dumps(trained(name)(TEXT))


@pytest.mark.parametrize("name", VARIANTS)
def test_any_input_gets_one_tree_whatever_its_company(name, trained, read):
    words = [*TEXT.split(), "rojo", "☃", "x" * 300, "12"]
    sizes = [1, 2, 3, 3, 7, 7, 40, 256, 257, 700]
    lines = [" ".join(words[(n * n + i * i) % len(words)] for i in range(n)) for n in sizes]
    together = trained(name)(read("\n".join(lines), "input.horizontal")).sentences
    for line, sentence in zip(lines, together, strict=True):
        assert is_tree(indexes(sentence.heads))
        assert [label == "root" for label in sentence.deprels] == [h == 0 for h in sentence.heads]
        assert trained(name)(read(line, "input.horizontal")).sentences[0].heads == sentence.heads
    assert not trained(name)("").sentences


@pytest.mark.parametrize("name", DERIVING)
def test_a_derivation_makes_the_tree(name, trained):
    document = trained(name)(TEXT, derivations=True)
    assert treewright.dumps(document) == treewright.dumps(trained(name)(TEXT))
    for sentence in document.sentences:
        arcs = sorted(step.arc for step in sentence.derivation if step.arc)
        assert arcs == sorted((w.head, w.id, w.deprel) for w in sentence.words if w.head)
        for step in sentence.derivation:
            assert not step.arc or {*step.arc[:2]} <= {*step.stack[-2:], *step.buffer[:1]}


def test_the_command_prints_a_derivation(trained, cli, tmp_path):
    trained("arc-eager").save(tmp_path / "eager.model")
    done = cli("parse", "-m", "eager.model", "--to", "derivation", "--text", "El oso salta rojo.")
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert rows[2:4] == [
        "1 │ El oso salta rojo … shift",
        "2 El │ oso salta rojo . left-arc det(oso, El)",
    ]
    assert "amod↑nsubj(salta, rojo)" in done.stdout
    assert "this model has graph" in cli("parse", "--to", "derivation", "--text", "Hi").stderr
    with pytest.raises(InputError, match="derivations=True"):
        treewright.dumps(trained("arc-eager")(TEXT), "derivation")


def test_k_best_trees_are_distinct_and_ranked(en, trained):
    text = "I saw a man with a telescope.\n\nYes"
    long, short = en(text, k_best=5).sentences
    assert (
        long.k_best[0][:2] == (long.heads, long.deprels)
        and long.heads == en(text).sentences[0].heads
    )
    assert len({tuple(tree.heads) for tree in long.k_best}) == 5
    scores = [tree.score for tree in long.k_best]
    assert scores == sorted(scores, reverse=True) and scores[0] < 0
    assert short.k_best == [([0], ["root"], pytest.approx(0))]
    with pytest.raises(ModelError, match="this model has malt"):
        trained("malt")(TEXT, k_best=2)
    with pytest.raises(InputError, match="k-best is 0"):
        en(text, k_best=0)


def test_k_best_output_is_valid_and_leaves_no_stale_scores(cli, validate, read):
    first = cli("parse", "--k-best", "2", "--text", "Dogs bark. Cats sleep.").stdout
    validate(first)
    assert [s.comment("sent_id") for s in read(first).sentences] == ["1", "1.2", "2", "2.2"]
    assert [s.comment("tree_rank") for s in read(first).sentences] == ["1", "2", "1", "2"]
    plain = cli("parse", "--text", "Dogs bark. Cats sleep.").stdout
    assert cli("parse", "--from", "conllu", "--k-best", "2", input=plain).stdout == first
    assert "tree_" not in cli("parse", "--from", "conllu", input=first).stdout
    assert "Tree 2, score -" in cli("parse", "--k-best", "2", "--to", "tree", input="Go on").stdout


def test_a_feature_model_can_be_read_and_replaced(trained, treebank, cli, tmp_path):
    trained("malt").save(tmp_path / "malt.model")
    assert "upos(stack0) upos(buffer0)\n" in cli("info", "malt.model", "--features").stdout
    assert "malt, learner svm" in cli("info", "malt.model").stdout
    assert "no feature model" in cli("info", "--features").stderr
    (tmp_path / "mine").write_bytes(
        b"\xef\xbb\xbf# mine\r\n\r\nlemma(stack0)\tNumber(buffer0) \r\n"
    )
    options = "--parser", "malt", "--features", "mine", "--epochs", "2", "-q"
    assert cli("train", treebank, "-o", "mine.model", *options).returncode == 0
    parser = json.loads(cli("info", "mine.model", "--json").stdout)["parsers"][0]
    assert parser["features"] == ["lemma(stack0) Number(buffer0)"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("upos(stack0)\npos(stack0)", "mine:2: 'pos' is no attribute"),
        ("UPOS(stack0)", "mine:1: 'UPOS' is no attribute"),
        ("upos (stack0)", "mine:1: 'upos' is not a term"),
        ("upos(stack0.mother)", "is not a term"),
        ("deprel(buffer0-1)", "cannot be read at an offset"),
        ("# nothing", "must have from 1"),
    ],
)
def test_a_bad_feature_model_is_refused(text, message, treebank, tmp_path):
    (tmp_path / "mine").write_text(text)
    with pytest.raises(InputError, match=message):
        treewright.train(treebank, parser="malt", features=tmp_path / "mine")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"parser": "earley"}, "choose from graph, eisner"),
        ({"beam": 4}, "--beam is for --parser arc-eager, arc-standard, swap, not graph"),
        ({"parser": "swap", "beam": 0}, "from 1 to 64"),
        ({"parser": "mst", "learner": "svm"}, "--learner is for --parser malt"),
        ({"parser": "malt", "learner": "forest"}, "choose from svm, memory"),
    ],
)
def test_settings_must_suit_the_parser(options, message, treebank):
    with pytest.raises(InputError, match=message):
        treewright.train(treebank, **options)


def test_classic_parsers_train_on_tags_from_taggers_that_have_not_seen_them(read, monkeypatch):
    """Each fold's noun has a tag of its own, which only a leak could give back."""
    seen, jackknifed = [], stages.jackknifed
    monkeypatch.setattr(stages, "jackknifed", lambda *a: seen.extend(jackknifed(*a)) or seen)
    rows = "1 the _ DET _ _ 2 det\n2 {0} _ {0} _ _ 0 root"
    gold = read("".join(toy.conllu(rows.format(noun)) * 8 for noun in toy.NOUNS[:4]))
    model = treewright.train(gold, parser="mst", epochs=80, quiet=True)
    assert [s.upos for s in model(gold).sentences] == [s.upos for s in gold.sentences]
    for (sentence, _), true in zip(seen, gold.sentences, strict=True):
        assert sentence.heads == true.heads and sentence.upos[1] not in ("_", true.upos[1])


@pytest.mark.parametrize("name", ["arc-eager", "easy-first", "tagging", "eisner", "malt", "mst"])
def test_partial_trees_and_missing_layers(name, read, capsys):
    holed = CROSSING.replace("3\tnsubj", "_\t_")
    data = read(toy.blanked(toy.treebank(12) + holed + toy.conllu("1 Sí _ _ _ _ 0"), 2, 3, 4, 5, 7))
    model = treewright.train(data, parser=name, epochs=4)
    assert ("not from 1 of the 14" in capsys.readouterr().err) == PARSERS[name].needs_whole_trees
    for sentence in model(data).sentences:
        assert is_tree(indexes(sentence.heads)) and set(sentence.deprels) == {"_"}


def test_a_parser_needs_trees_that_it_can_learn_from(read):
    with pytest.raises(InputError, match="whole trees of at most 256"):
        treewright.train(read(CROSSING.replace("3\tnsubj", "_\t_")), parser="swap")
    with pytest.raises(InputError, match="no dependency trees"):
        treewright.train(read(toy.blanked(CROSSING, 6, 7)), parser="swap")


@pytest.mark.parametrize("name", ["swap", "tagging", "malt", "mst"])
def test_delexicalized(name, treebank, read):
    model = treewright.train(
        sources=treebank, parser=name, delexicalize=True, epochs=20, quiet=True
    )
    foreign = read(toy.blanked(toy.treebank(10, seed=5), 2, 4).replace("o\t", "u\t"))
    assert treewright.evaluate(foreign, model, given="tags")["LAS"].f1 > 95
    assert treewright.evaluate(foreign, model(foreign, keep=["upos"]))["LAS"].f1 > 95
    with pytest.raises(ModelError, match="tags alone"):
        model(foreign)


def test_fine_tuning_keeps_the_parser_unless_another_is_named(trained, toy_file):
    kept = treewright.train(toy_file, base=trained("beam"), epochs=1, quiet=True)
    assert (
        type(kept.parsers["heads"]) is PARSERS["arc-standard"] and kept.parsers["heads"].beam == 4
    )
    changed = treewright.train(
        toy_file, base=trained("eisner"), parser="graph", epochs=1, quiet=True
    )
    assert "amod" in changed.parsers["heads"].labels and not any(
        "\t" in n for n in changed.parsers["heads"].labels
    )
    assert treewright.evaluate(toy_file, changed, given="words")["LAS"].f1 > 97


def test_tagging_learns_from_tags_and_trees_in_different_files(read):
    text = toy.treebank(40)
    files = [read(toy.blanked(text, 6, 7)), read(toy.blanked(text, 3, 4, 5))]
    model = treewright.train(files, parser="tagging", epochs=40, quiet=True)
    assert treewright.evaluate(read(text), model, given="words")["UAS"].f1 > 95


def test_fine_tuned_pointers_keep_their_tags(trained, toy_file):
    model = treewright.train(toy_file, base=trained("tagging"), epochs=1, quiet=True)
    assert "ADJ" in model.parsers["heads"].tags
    assert treewright.evaluate(toy_file, model, given="words")["LAS"].f1 > 97


def test_crossval_takes_a_parser(toy_file, cli):
    options = "-k", "3", "--given", "tags", "--delexicalize", "--json"
    done = cli("crossval", toy_file, "--parser", "malt", "--learner", "memory", *options)
    assert json.loads(done.stdout)["LAS"]["mean"] > 90


@pytest.mark.parametrize(
    "name, table", [("malt", "classes"), ("memory", "instances"), ("mst", "arcs")]
)
def test_tables_that_do_not_fit_are_refused(name, table, trained):
    contents = pickle.loads(pickle.dumps(trained(name).contents))
    contents.stages["parser"].arrays[table] = contents.stages["parser"].arrays[table][:-1]
    with pytest.raises(ValueError, match=r"do not fit|power of two"):
        Model(contents)
