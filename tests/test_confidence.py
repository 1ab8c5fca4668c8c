import pickle

import numpy as np
import pytest
import toy

import treewright
from treewright import ModelError
from treewright.training.calibrating import _regression

TEXT = "The dog barked. Buffalo buffalo with buffalo buffalo near of buffalo that."


def test_doubt_goes_where_the_sentence_is_odd(en, validate, read):
    document = en(TEXT, confidence=True)
    plain, odd = document.sentences
    assert plain.confidence > 0.9 > 0.8 > odd.confidence
    assert odd.confidence == pytest.approx(np.mean([w.arc_confidence for w in odd.words]), abs=1e-3)
    assert all(0 <= word.tag_confidence <= 1 for word in document.words)
    validate(text := treewright.dumps(document))
    assert f"# sent_conf = {plain.confidence:.3f}\n" in text
    assert read(text).words[0].arc_confidence == plain.words[0].arc_confidence


def test_it_changes_no_analysis_and_goes_with_a_new_one(en, read):
    marked = read(treewright.dumps(en(TEXT, confidence=True)))
    assert treewright.dumps(en(marked)) == treewright.dumps(en(TEXT))
    assert treewright.dumps(en(marked, confidence=True)).count("ArcConf") == len(marked.words)


def test_it_is_the_same_in_any_company(en):
    texts = [TEXT, "The cat slept.", "", "Hi"]
    together = en.pipe(texts, confidence=True)
    assert treewright.dumps(together) == treewright.dumps(en(t, confidence=True) for t in texts)


def test_kept_cells_get_none(en, read):
    document = read(toy.conllu("1 Dogs _ NOUN _ _ 2 nsubj\n2 bark\n3 loudly"))
    words = en(document, keep="all", confidence=True).words
    assert [word.arc_confidence is None for word in words] == [True, False, False]
    assert [word.tag_confidence is None for word in words] == [True, False, False]


def test_tags_alone_and_very_long_sentences(en, read):
    words = en("Dogs bark.", layers="tags", confidence=True).words
    assert all(word.tag_confidence and word.arc_confidence is None for word in words)
    long = en(read("the dog barked and " * 150, "long.horizontal"), confidence=True)
    assert all(0 <= word.arc_confidence <= 1 for word in long.words)


def test_cross_fitting_finds_out_labels_that_cannot_be_learned(read, tmp_path):
    def noisy(size, seed):
        document, random = read(toy.treebank(size, seed)), np.random.default_rng(seed)
        for sentence in document.sentences:
            sentence.deprels[1] = str(random.choice(["nsubj", "csubj", "dislocated"]))
        return document

    treewright.train(noisy(45, 0), epochs=60, quiet=True).save(tmp_path / "noisy.model")
    model, gold = (
        pickle.loads(pickle.dumps(treewright.load(tmp_path / "noisy.model"))),
        noisy(99, 1),
    )
    parsed = model(gold, confidence=True)
    assert np.mean([each.words[1].arc_confidence for each in parsed.sentences]) < 0.55
    assert np.mean([each.words[0].arc_confidence for each in parsed.sentences]) > 0.9


def test_a_base_that_has_learned_the_file_leaves_nothing_to_calibrate_on(toy_model, toy_file):
    assert toy_model.calibration
    assert not treewright.train(toy_file, base=toy_model, epochs=1, quiet=True).calibration


def test_the_regression_recovers_true_odds():
    random = np.random.default_rng(0)
    features = np.column_stack([np.ones(20_000), random.normal(0, 3, 20_000)])
    is_right = random.random(20_000) < 1 / (1 + np.exp(-features @ [-0.5, 0.4]))
    assert _regression(features, is_right, np.array([0.0, 1])) == pytest.approx(
        [-0.5, 0.4], abs=0.05
    )


def test_what_cannot_give_it_says_why(toy_file, en):
    options = {"epochs": 1, "quiet": True}
    with pytest.raises(ModelError, match="not calibrated"):
        treewright.train(toy_file, calibrate=False, **options)("El oso", confidence=True)
    with pytest.raises(ModelError, match="graph, second-order"):
        treewright.train(toy_file, dev=toy_file, parser="eisner", **options)("El", confidence=True)
    with pytest.raises(treewright.InputError, match="best tree alone"):
        en("Hi", confidence=True, k_best=2)
