"""suggest, audit and distill."""

import json

import pytest
import toy

import treewright
from treewright import InputError
from treewright.document import BLANK, NO_HEAD
from treewright.training.corpus import Corpus
from treewright.training.mixture import Mixture
from treewright.workflows.plans import read_corpora

ODD = "Buffalo with buffalo near of buffalo that."


@pytest.fixture
def text(tmp_path, read):
    (tmp_path / "raw.txt").write_text(read(toy.treebank(150, seed=5)).text)
    return tmp_path / "raw.txt"


@pytest.fixture
def saved(toy_model, tmp_path):
    toy_model.save(tmp_path / "toy.model")
    return "toy.model"


def test_suggest_picks_what_is_new_within_the_budget(cli, tmp_path, validate):
    lines = ["The dog saw the cat.", ODD, ODD, "The cat saw the dog.", "The man saw the cat."]
    (tmp_path / "pool.lines").write_text("\n".join(lines))
    command = "suggest", "pool.lines", "--words", 16
    assert cli(*command, "-o", "next.conllu").returncode == 0
    validate((tmp_path / "next.conllu").read_text())
    chosen = treewright.read(tmp_path / "next.conllu")
    assert len(chosen.words) <= 16 and len(chosen.sentences) == 2
    first = chosen.sentences[0]
    assert (first.text, first.comment("sent_id")) == (ODD, "pool.lines-2")
    assert all(each.is_model_labelled for each in chosen.sentences)
    doubts = [("ArcDoubt" in word.misc, word.arc_confidence < 0.8) for word in chosen.words]
    assert {*doubts} == {(True, True), (False, False)}
    assert ODD not in cli(*command, "--annotated", "next.conllu").stdout
    assert "may hold your corrections" in cli(*command, "-o", "next.conllu").stderr
    assert "no new sentence" in cli("suggest", "pool.lines", "--words", 1).stderr


def test_train_counts_model_labelled_sentences(toy_model, toy_file, text, capsys):
    chosen = treewright.suggest(text, toy_model, words=30)
    model = treewright.train([toy_file, chosen], epochs=1, calibrate=False)
    assert f"{len(chosen.sentences)} of the sentences are model-labelled" in capsys.readouterr().err
    assert [each.get("model_labelled") for each in model.info["data"]] == [
        None,
        len(chosen.sentences),
    ]


def test_model_labelled_sentences_are_never_held_out_and_weigh_less(read):
    gold, silver = read(toy.treebank(100)), read(toy.treebank(3000, seed=1))
    for sentence in silver.sentences:
        sentence.mark_model_labelled()
    [corpus] = Corpus.read([gold, silver])
    assert not corpus.hold_out({"dependencies"}).samples
    [drawn] = Mixture(corpus, []).draw(0.5)
    assert (drawn < 100).sum() == 300 and (drawn >= 100).sum() == 3000


def test_a_teacher_cannot_hand_back_the_sentences_that_score_its_student(toy_model, read):
    gold, dev = (read(toy.treebank(3, seed)) for seed in (1, 2))
    texts = [gold, dev, read("# model_labelled = no\n" + toy.treebank(1, seed=3))]
    labelled = treewright.label(texts, toy_model, quiet=True)
    target, *_ = read_corpora([gold, labelled], dev, [], "utf-8")
    assert [each.is_model_labelled for each, _ in target.samples] == [False] * 3 + [True]
    with pytest.raises(InputError, match="all model-labelled"):
        treewright.train(gold, dev=labelled)


def test_suggestions_from_several_parsed_files_are_valid(en, read, validate):
    texts = [read("# newspaper = Times\n" + treewright.dumps(en(each))) for each in ("Hi.", "Go!")]
    validate(written := treewright.dumps(treewright.suggest(texts, en)))
    assert written.count("# newspaper") == 2


def test_audit_puts_planted_errors_first(cli, tmp_path):
    lines = toy.treebank(60).split("\n")
    planted = {}
    for start, column, cell in (50, 6, "3"), (150, 7, "obj"), (250, 3, "VERB"):
        at = next(n for n in range(start, 400) if lines[n].startswith("1\t"))
        cells = lines[at].split("\t")
        lines[at] = "\t".join([*cells[:column], cell, *cells[column + 1 :]])
        planted[f"mine.conllu:{at + 1}"] = "UPOS" if column == 3 else "arc"
    (tmp_path / "mine.conllu").write_text("\n".join(lines))
    result = cli("audit", "mine.conllu", "-k", 2, "--epochs", 25, "--top", 3, "--json", "-j", 2)
    found = json.loads(result.stdout)
    assert {each["place"] for each in found} == planted.keys()
    assert {each["expected"].split(" (")[0] for each in found} == {"det of 2", "DET"}


def test_audit_refuses_what_it_cannot_check(read):
    with pytest.raises(InputError, match="cannot make 5 folds of 2"):
        treewright.audit(read(toy.treebank(2)))
    with pytest.raises(InputError, match="the treebank has none"):
        treewright.audit(read(toy.blanked(toy.treebank(9), 3, 6, 7)))


def test_a_student_learns_from_raw_text_alone(cli, saved, text, read, tmp_path):
    options = "--epochs", 15, "--vectors", "teacher", "--blocks", 2
    assert cli("distill", text, "-t", saved, "-o", "student.model", *options).returncode == 0
    student = treewright.load(tmp_path / "student.model")
    scores = treewright.evaluate(read(toy.treebank(30, seed=1)), student)
    assert scores["LAS"].f1 == scores["Lemmas"].f1 == 100
    assert not student.calibration and not student.info["scores"]
    shown = cli("info", "student.model").stdout
    assert "Teachers    toy.model" in shown and "(150 model-labelled)" in shown


def test_a_student_grows_from_its_base(toy_model, toy_file, text, read):
    options = {"base": toy_model, "blocks": 4, "epochs": 2, "calibrate": False, "quiet": True}
    student = treewright.distill(text, toy_model, gold=toy_file, **options)
    assert (
        student.contents.stages["annotator"].settings["network"]["encoder"]["dilations"] == (1,) * 4
    )
    assert treewright.evaluate(read(toy.treebank(30, seed=1)), student)["LAS"].f1 == 100


def test_confidence_blanks_only_the_doubtful_cells(en, read):
    document = read(f"The dog saw the cat .\n{ODD}", "mixed.horizontal")
    labelled = treewright.label(document, en, min_confidence=0.9, quiet=True)
    for word, own in zip(labelled.words, en(document, confidence=True).words):
        assert word.head == (own.head if own.arc_confidence >= 0.9 else None)
        assert word.upos == (own.upos if own.tag_confidence >= 0.9 else None)
    assert NO_HEAD not in labelled.sentences[0].heads and NO_HEAD in labelled.sentences[1].heads
    assert "Conf" not in treewright.dumps(labelled)


def test_teachers_outvote_one_and_agreement_blanks_their_disputes(toy_model, read):
    treebank = read(toy.treebank(40).replace("nsubj", "agent"))
    odd = treewright.train(treebank, epochs=20, calibrate=False, quiet=True)
    document, teachers = read(toy.treebank(3, seed=1)), [odd, toy_model, toy_model]
    for agreement, subject in (1, "nsubj"), (2, "nsubj"), (3, BLANK):
        labelled = treewright.label(document, teachers, agreement=agreement, quiet=True)
        assert {tuple(each.deprels[:2]) for each in labelled.sentences} == {("det", subject)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agreement": 2}, "between 1 and the number of teachers"),
        ({"min_confidence": 90}, "at least 0 and under 1"),
        ({"base": "mul"}, "a student is compact"),
        ({"blocks": 0}, "1 to 24"),
    ],
)
def test_distill_refuses_bad_options(toy_model, text, options, message):
    with pytest.raises(InputError, match=message):
        treewright.distill(text, toy_model, quiet=True, **options)
