"""Learning from other models and other treebanks."""

import random

import numpy as np
import pytest
import toy

import treewright
from treewright.document.trees import tree_faults
from treewright.tasks.boundaries import is_unspaced_by_script
from treewright.tasks.lemmas import Lemmas
from treewright.training.augment import Swapper
from treewright.training.corpus import Corpus
from treewright.training.mixture import Mixture
from treewright.training.plan import Plan
from treewright.training.segmenting import SegmenterLesson
from treewright.workflows.plans import read_corpora


def train(*treebank, epochs=20, calibrate=False, **options):
    return treewright.train(*treebank, epochs=epochs, quiet=True, calibrate=calibrate, **options)


def test_fine_tuning_learns_new_labels_and_keeps_old_ones(toy_model, read):
    def renamed(text):
        return text.replace("\tnsubj\t", "\tnsubj:new\t").replace("\tVERB\t", "\tAUX\t")

    model = train(read(renamed(toy.treebank(30))), base=toy_model, epochs=30)
    scores = treewright.evaluate(read(renamed(toy.treebank(20, seed=1))), model)
    assert scores["UPOS"].f1 == scores["LAS"].f1 == 100
    assert model("El gato mira el lago.").words[1].deprel == "nsubj:new"
    assert "nsubj" in model.annotator.tasks["graph"].labels


def test_fine_tuning_starts_from_the_base(toy_model, read):
    gold, few = read(toy.treebank(20, seed=1)), read(toy.treebank(2))
    assert treewright.evaluate(gold, train(few, base=toy_model, epochs=1))["LAS"].f1 == 100
    assert treewright.evaluate(gold, train(few, epochs=1))["LAS"].f1 < 60


def test_a_small_target_keeps_its_conventions_beside_a_large_source(read):
    swapped = toy.treebank(600, seed=2).replace("\tobj\t", "\tobl\t").replace("\tNOUN\t", "\tX\t")
    model = train(read(toy.treebank(12)), sources=[read(swapped)], epochs=None)
    scores = treewright.evaluate(read(toy.treebank(30, seed=1)), model)
    assert scores["UPOS"].f1 == 100
    assert scores.by_relation["obj"].f1 > 80
    assert [each["sentences"] for each in model.info["sources"]] == [600]


def test_a_source_teaches_what_the_target_lacks(read):
    model = train(read(toy.blanked(toy.treebank(30), 6, 7)), sources=read(toy.treebank(200, 2)))
    assert treewright.evaluate(read(toy.treebank(20, seed=1)), model)["LAS"].f1 == 100


def test_a_source_never_overrides_lemmas_and_lends_them_only_in_the_same_language(read):
    def lemmas(*treebanks):
        target, source = Corpus.read(*([read(toy.conllu(text))] for text in treebanks))
        return Lemmas.learn(target.samples, source.samples).lexicon["_"]

    target = "1 fue ser\n2 fue ir\n3 es ser"
    assert lemmas(target, "1 fue X\n2 es ser\n3 va ir") == {"fue": "_", "es": "ser", "va": "ir"}
    assert lemmas(target, "1 es X\n2 va X") == {"fue": "_", "es": "ser"}


def test_the_dev_file_is_not_learned_from_a_source_folder(toy_file, tmp_path):
    for name in "held", "other":
        (tmp_path / f"{name}.conllu").write_text(toy.treebank(3))
    model = train(toy_file, dev=tmp_path / "held.conllu", sources=tmp_path, epochs=1)
    assert [file["name"] for file in model.info["sources"]] == ["other.conllu"]


def test_sources_fade_out_and_a_large_one_does_not_drown_a_small_one(read):
    target, small, large = Corpus.read(*([read(toy.treebank(n))] for n in (20, 100, 2500)))
    mixture = Mixture(target, [small, large])
    early, late = ([len(each) for each in mixture.draw(done)] for done in (0.1, 0.99))
    assert early[2] / early[1] == pytest.approx(5, rel=0.1)
    assert late == [early[0], 0, 0]


def test_a_delexicalized_parser_sees_only_tags(read):
    sources = [read(toy.treebank(60, seed)) for seed in (0, 1)]
    model, gold = train(sources=sources, delexicalize=True), read(toy.treebank(20, seed=2))
    for sentence in gold.sentences:
        sentence.forms = ["zzz"] * len(sentence)
    parsed = model(gold, keep=["tags"])
    assert [s.heads for s in parsed.sentences] == [s.heads for s in gold.sentences]
    for untagged in "El gato mira.", gold:
        with pytest.raises(treewright.ModelError, match="--keep tags"):
            model(untagged)


def test_a_few_foreign_letters_in_one_source_do_not_unspace_a_script(read):
    glued = read(toy.conllu("1 猫 _ _ _ _ _ _ _ SpaceAfter=No\n2 tv"))
    assert is_unspaced_by_script([glued])["LATIN"]
    assert not is_unspaced_by_script([glued, read(toy.treebank(5))])["LATIN"]


def test_one_source_does_not_divide_the_words_of_another(read):
    spanish = toy.blanked(toy.treebank(60), 2, 3, 4, 5, 6, 7)
    dutch = toy.conllu("1 Ik\n2 zie\n3 al\n4 water _ _ _ _ _ _ _ SpaceAfter=No\n5 .") * 30
    model = train(sources=[read(spanish), read(dutch)])
    assert [word.form for word in model("Ik zie al water.").words][2:4] == ["al", "water"]


def test_swapping_subtrees_gives_trees_of_known_arcs(read):
    rng, text = random.Random(0), ""
    for _ in range(60):
        order = rng.sample(range(1, 9), 8)
        heads = {word: rng.choice(order[:at] or [0]) for at, word in enumerate(order)}
        labels = {word: rng.choice("ab") if heads[word] else "root" for word in order}
        rows = (f"{n} {labels[n]} _ _ _ _ {heads[n]} {labels[n]}" for n in range(1, 9))
        text += toy.conllu("\n".join(rows))
    samples = Corpus.read([read(text)])[0].samples
    swapper, generator = Swapper(samples), np.random.default_rng(0)
    results = [swapper.swapped(sample.sentence, generator) for sample in samples * 5]
    assert len({len(sentence) for sentence in results}) > 3
    for sentence in results:
        assert not list(tree_faults(sentence.heads))
        assert sentence.forms == sentence.deprels
        assert sentence.root.form == "root"


def test_little_data_points_to_the_universal_model(read, capsys):
    treewright.train(read(toy.treebank(10)), epochs=1)
    assert "--base mul" in capsys.readouterr().err


def test_tl_parses_tagalog():
    [sentence] = treewright.load("tl")("Bumili ng bagong aklat ang guro.").sentences
    assert (sentence.root.form, sentence.root.upos) == ("Bumili", "VERB")
    assert {"guro", "aklat"} <= {word.form for word in sentence.root.children}


def test_a_base_that_saw_the_sentences_does_not_give_their_tokens_away(read):
    names = (toy.conllu(f"1 {letter}-mail _ NOUN _ _ 0 root") for letter in "abcdefghij")
    treebank = read("".join(names))

    def features(base):
        plan = Plan(*read_corpora([treebank], None, [], "utf-8"), base)
        vocabulary = SegmenterLesson(plan).blueprint.vocabulary
        return dict(zip(vocabulary.index.keys.tolist(), vocabulary.counts.tolist()))

    assert features(train(treebank, epochs=1)) == features(None)


def test_architecture_sets_sizes_and_segmenter_can_be_reused(toy_file, toy_model):
    model = train(toy_file, epochs=5, architecture="fast", segmenter=toy_model)
    assert model.vectors(model("El oso mira el lago.")).shape == (6, 96)
    assert model.contents.stages["segmenter"] is toy_model.contents.stages["segmenter"]
    with pytest.raises(treewright.InputError, match="architecture must be one of"):
        train(toy_file, architecture="huge")


def test_another_language_stays_out_of_the_segmenter(toy_file, read):
    def known(*sources):
        model = treewright.train(toy_file, sources=[*map(read, sources)], epochs=1, quiet=True)
        return model.contents.stages["segmenter"].arrays["vocabulary"].tolist()

    foreign = toy.conllu(
        "1-2 zum\n1 zu _ ADP _ _ 3 case\n2 dem _ DET _ _ 3 det\n3 Haus _ NOUN _ _ 0 root"
    )
    assert known(foreign * 9) == known()
    assert known(foreign * 9 + toy.treebank(20, seed=7)) != known()
