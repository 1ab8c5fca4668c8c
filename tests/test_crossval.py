import json
import random
from itertools import product
from xml.etree import ElementTree

import pytest
import toy
from scipy import stats

import treewright
from treewright.training.folds import split_folds


def numbered(read, size):
    return [read("".join(toy.conllu(f"1 {number}") for number in range(size)))]


def numbers_in(document):
    return [int(sentence.forms[0]) for sentence in document.sentences]


def test_each_sentence_is_tested_once_and_never_trained_on_then(read):
    folds = [
        [numbers_in(part) for part in (*fold.train, fold.dev, fold.test)]
        for fold in split_folds(numbered(read, 94), with_dev=True)
    ]
    assert sorted(number for _, _, test in folds for number in test) == list(range(94))
    for index, (train, dev, test) in enumerate(folds):
        assert sorted(train + dev + test) == list(range(94))
        assert test == list(range(index, 94, 10)) == folds[index - 1][1]


def test_a_share_shrinks_only_the_training_part(read):
    whole, half = (next(split_folds(numbered(read, 50), share=share)) for share in (1, 0.5))
    assert set(numbers_in(*half.train)) < set(numbers_in(*whole.train))
    assert (len(half.train[0].sentences), half.test) == (22, whole.test)


def test_sentences_without_whole_trees_are_only_trained_on(read):
    parsed = read("".join(f"# sent_id = s{n}\n" + toy.treebank(1, n) for n in range(6)))
    tagged = read(toy.blanked(toy.treebank(5, seed=9), 6, 7))
    fold = next(split_folds([tagged, parsed], 3))
    assert [sentence.comment("sent_id") for sentence in fold.test.sentences] == ["s0", "s3"]
    assert [len(part.sentences) for part in fold.train] == [4, 5]


def test_means_intervals_and_predictions(cli, toy_file, tmp_path):
    options = "-k", 3, "--epochs", 2, "--given", "words", "--predictions", "kept", "-j", 2
    report = json.loads(cli("crossval", toy_file, *options, "--json").stdout)
    assert "Words" not in report
    assert report["training_sentences"] == pytest.approx(80 * 2 / 3)
    mean, margin, folds = report["LAS"].values()
    interval = stats.ttest_1samp(folds, 0).confidence_interval()
    assert (mean - margin, mean + margin) == pytest.approx(interval)
    pooled = treewright.evaluate(tmp_path / "kept/gold.conllu", tmp_path / "kept/system.conllu")
    assert pooled["Sentences"].gold == 80
    assert min(folds) <= pooled["LAS"].f1 <= max(folds)


def test_a_learning_curve_rises_and_is_drawn(toy_file, tmp_path):
    options = {"folds": 3, "given": "tags", "delexicalize": True, "epochs": 8, "quiet": True}
    runs = treewright.learning_curve(toy_file, [0.05, 1], **options)
    assert runs[0]["LAS"].mean < runs[1]["LAS"].mean
    treewright.draw_learning_curve(runs, tmp_path / "curve.svg")
    assert ElementTree.parse(tmp_path / "curve.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-k", 81], "81 folds of 80 sentences"),
        (["-k", 2], "at least 3 folds"),
        (["--source", "copy.conllu"], "are in the sources"),
        (["copy.conllu"], "are copies of others"),
        (["--base", "toy.model"], "has learned from toy.conllu"),
        (["--delexicalize"], "--given tags"),
        (["--curve", "curve.txt"], ".png, .svg, .pdf"),
    ],
)
def test_misuse_is_refused_before_training(cli, toy_file, toy_model, tmp_path, options, message):
    toy_model.save(tmp_path / "toy.model")
    (tmp_path / "copy.conllu").write_bytes(toy_file.read_bytes())
    assert message in cli("crossval", toy_file, *options).stderr


def with_errors(read, wrong):
    """Sentences of four words, each with so many wrong relations."""
    return read(
        "".join(
            toy.conllu("\n".join(f"{n + 1} w _ _ _ _ {n} {'xy'[n < count]}" for n in range(4)))
            for count in wrong
        )
    )


def test_the_bootstrap_agrees_with_enumerating_every_resample(read):
    first, second = [3, 1, 2, 0, 4], [1, 2, 0, 0, 2]
    gold, *systems = (with_errors(read, wrong) for wrong in ([0] * 5, first, second))
    gains = [sum(draw) for draw in product([a - b for a, b in zip(first, second)], repeat=5)]
    difference = treewright.compare(gold, *systems)["LAS"]
    assert (difference.first, difference.second) == (50, 75)
    exact = 2 * sum(gain <= 0 for gain in gains) / len(gains)
    assert difference.p == pytest.approx(exact, abs=0.015)
    assert difference.low <= 0 < 25 < difference.high


def test_evaluate_compares_two_systems(cli, read, tmp_path):
    rng = random.Random(0)
    for name, most in ("gold", 0), ("worse", 3), ("better", 1):
        treewright.write(with_errors(read, rng.choices(range(most + 1), k=60)), tmp_path / name)
    report = json.loads(cli("evaluate", "gold", "worse", "better", "--json").stdout)
    assert report["LAS"]["p"] < 0.001 < report["UAS"]["p"] == 1
    assert "B: better" in cli("evaluate", "gold", "worse", "better").stdout
