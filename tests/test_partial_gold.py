"""Scores count only gold that is checked, annotated and not trained on."""

import json

import pytest
import toy
from typer.testing import CliRunner

import treewright
from treewright.cli import app
from treewright.document import Edge
from treewright.workflows.plans import read_corpora

FIRST = toy.conllu(
    "1 Dogs dog NOUN N Number=Plur 2 nsubj 2:nsubj\n2 bark bark VERB V _ 0 root 0:root"
)
SECOND = toy.conllu("1 She she PRON P Case=Nom 2 nsubj 2:nsubj\n2 naps nap VERB V _ 0 root 0:root")
INCORRECT = toy.conllu("1 She x X X Case=Acc 0 root 0:root\n2 naps x X X Case=Acc 1 obj 1:obj")
MODEL_LABELLED = "# model_labelled = yes\n"


def get_counts(score):
    return score.correct, score.gold, score.system


def test_entirely_model_labelled_gold_is_rejected(read, en):
    suggestions = treewright.suggest([read("Dogs bark at night.", "a.txt", format="horizontal")])
    with pytest.raises(treewright.InputError, match=r"every sentence .* is model-labelled"):
        treewright.evaluate(suggestions, en)


@pytest.mark.parametrize("second", [SECOND, INCORRECT, toy.conllu("1 Sh\n\n1 e\n2 naps")])
def test_model_labelled_sentences_count_in_no_metric(read, second):
    scores = treewright.evaluate(read(FIRST + MODEL_LABELLED + SECOND), read(FIRST + second))
    expected = treewright.evaluate(read(FIRST), read(FIRST))
    assert [*map(get_counts, scores.values())] == [*map(get_counts, expected.values())]
    assert (scores.by_relation, scores.by_length) == (expected.by_relation, expected.by_length)
    assert (scores["Sentences"].excluded, scores["LAS"].excluded) == (1, 2)


@pytest.mark.parametrize(
    ("columns", "metrics"),
    [
        ((6, 7), {"UAS", "LAS", "CLAS", "MLAS", "BLEX"}),
        ((7,), {"LAS", "CLAS", "MLAS", "BLEX"}),
        ((3, 4, 5), {"UPOS", "XPOS", "UFeats", "AllTags", "MLAS"}),
        ((2, 3), {"UPOS", "AllTags", "Lemmas", "MLAS", "BLEX"}),
        ((8,), {"ELAS", "EULAS"}),
    ],
)
def test_unannotated_cells_are_excluded(read, columns, metrics):
    gold = read(FIRST + toy.blanked(SECOND, *columns))
    scores = treewright.evaluate(gold, read(FIRST + INCORRECT))
    assert {metric for metric, score in scores.items() if score.excluded} == metrics
    assert {get_counts(scores[metric]) for metric in metrics} == {(2, 2, 2)}
    assert {scores[metric].excluded for metric in metrics} == {2}


def test_annotated_word_of_partial_sentence_is_scored(read):
    gold = read(toy.conllu("1 She _ _ _ _ 2 nsubj\n2 naps"))
    assert get_counts(treewright.evaluate(gold, read(INCORRECT))["LAS"]) == (0, 1, 1)
    assert get_counts(treewright.evaluate(gold, read(SECOND))["LAS"]) == (1, 1, 1)


def test_column_that_gold_lacks_is_undefined(read):
    gold = read(toy.blanked(FIRST, 2, 4))
    scores = treewright.evaluate(gold, read(FIRST))
    assert scores["XPOS"].as_dict()["f1"] is scores["Lemmas"].as_dict()["f1"] is None
    assert scores["AllTags"].f1 == 100
    assert "XPOS" not in treewright.compare(gold, gold, read(FIRST))
    assert get_counts(treewright.evaluate(gold, gold)["XPOS"]) == (2, 2, 2)  # as officially


def test_model_labelled_brackets_and_graphs_are_excluded(read):
    brackets = read("(S (N a) (V b))\n(S (N c) (V d))", "gold.mrg")
    graphs = read(FIRST + SECOND)
    for sentence in graphs.sentences:
        sentence.semantics = [Edge(2, 1, "ARG1")]
    for gold, metric in (brackets, "Brackets"), (graphs, "LF"):
        gold.sentences[1].mark_model_labelled()
        assert get_counts(treewright.evaluate(gold, gold)[metric]) == (1, 1, 1)


def test_bootstrap_resamples_only_scored_sentences(read):
    unchecked = (MODEL_LABELLED + FIRST) * 50
    gold, incorrect = read(SECOND + unchecked), read(INCORRECT + unchecked)
    difference = treewright.compare(gold, incorrect, gold)["LAS"]
    assert (difference.low, difference.high, difference.excluded) == (100, 100, 100)


def test_command_reports_exclusions(tmp_path):
    gold, system = tmp_path / "gold.conllu", tmp_path / "system.conllu"
    gold.write_text(toy.blanked(FIRST + toy.blanked(SECOND, 6, 7), 4) + MODEL_LABELLED + FIRST)
    system.write_text(FIRST + SECOND + FIRST)
    table, report, comparison = (
        CliRunner().invoke(app, ["evaluate", str(gold), str(system), *options])
        for options in ([], ["--json"], [str(system)])
    )
    for result in table, report, comparison:
        assert "1 of 3 gold sentences" in result.stderr
        assert "2 of 6 gold words from UAS, LAS" in result.stderr
    assert ["XPOS", "-", "-", "-", "0"] in map(str.split, table.stdout.splitlines())
    assert json.loads(report.stdout)["LAS"]["f1"] == 100


def test_training_data_as_dev_gives_no_development_scores(toy_file, read, caplog):
    copy = read(toy_file.read_bytes(), "other-name.conllu")
    model = treewright.train(toy_file, dev=copy, epochs=1, calibrate=False, quiet=True)
    assert (model.info["scores"], model.info["dev"]) == ({}, [])
    assert "80 of the 80 development sentences are also in the training data" in caplog.text


def test_dev_sentences_in_target_or_sources_are_excluded(read):
    dev = read(FIRST + SECOND + toy.conllu("1 New _ X _ _ 0 root"))
    target, held_out, _ = read_corpora([read(FIRST)], dev, [read(INCORRECT)], "utf-8")
    assert [sample.sentence.text for sample in held_out.samples] == ["New"]
    assert len(target.samples) == 1
