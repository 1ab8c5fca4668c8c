import random
import re
import textwrap

import pytest
import torch
import toy

import treewright
from treewright.progress import Reporter
from treewright.spelling.features import SHAPE, Affixes, name_key, spelling_keys
from treewright.training import stages
from treewright.training.corpus import Corpus
from treewright.training.export import export
from treewright.training.splits import find_splits
from treewright.training.vocabulary import Vocabulary


def train(document, epochs=25, calibrate=False, **options):
    return treewright.train(document, epochs=epochs, quiet=True, calibrate=calibrate, **options)


def test_every_layer_is_learned(toy_model, read, validate):
    gold = read(toy.treebank(30, seed=1))
    scores = treewright.evaluate(gold, toy_model)
    assert {scores[metric].f1 for metric in ("Words", "Sentences", "AllTags", "Lemmas", "LAS")} == {
        100
    }
    validate(treewright.dumps(toy_model(gold.text)))


def test_unseen_words_follow_the_pattern(toy_model):
    [sentence] = toy_model("Los lobos cantan al pato.").sentences
    assert sentence.lemmas == ["el", "lobo", "cantar", "a", "el", "pato", "."]
    assert [(word.start, word.end) for word in sentence.words[3:5]] == [(17, 19), (17, 19)]


def test_the_seed_decides_the_model(toy_file, tmp_path):
    def model_bytes(seed):
        train(toy_file, epochs=2, seed=seed, calibrate=True).save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert model_bytes(1) == model_bytes(1) != model_bytes(2)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_ten_sentences_with_default_settings_keep_a_label_seen_once(read):
    rare = toy.conllu("1 Oh oh INTJ I _ 2 discourse\n2 mira mirar VERB V Number=Sing 0 root")
    gold = read(toy.treebank(9) + rare)
    [oh, _] = train(gold, epochs=None)(gold).sentences[-1].words
    assert (oh.upos, oh.deprel) == ("INTJ", "discourse")


@pytest.mark.parametrize(
    ("blank", "layers"),
    [
        ((2, 4, 5), ["upos", "heads", "deprels"]),
        ((6, 7), ["upos", "xpos", "feats", "lemmas"]),
        ((2, 3, 4, 5, 7), ["heads"]),
        ((2, 3, 4, 5, 6, 7), []),
    ],
)
def test_only_the_layers_that_are_there_are_learned(read, blank, layers):
    model = train(read(toy.blanked(toy.treebank(60), *blank)))
    assert model.info["layers"] == ["sentences", "words", *layers]
    full = toy.treebank(5, seed=3)
    rows = re.sub("(?m)^#.*\n", "", treewright.dumps(model(read(full))))
    assert rows == toy.blanked(full, *blank)


def test_files_with_different_layers_add_up(read):
    tagged = read(toy.blanked(toy.treebank(60), 6, 7))
    parsed = read(toy.blanked(toy.treebank(120, seed=1), 2, 4, 5))
    scores = treewright.evaluate(read(toy.treebank(20, seed=2)), train([tagged, parsed]))
    assert scores["AllTags"].f1 == scores["LAS"].f1 == scores["Lemmas"].f1 == 100


def test_one_word_sentences_with_a_different_xpos_on_each(read):
    gold = read("".join(toy.conllu(f"1 w{n} _ NOUN X{n} _ 0 root") for n in range(12)))
    [sentence] = train(gold, epochs=2)(read(toy.conllu("1 w1\n2 w2"))).sentences
    assert sorted(sentence.deprels) == ["dep", "root"]


def segmented(vocabulary, misc, seed, size=120):
    """Sentences of random entries. An entry of several tokens has them glued together."""
    rng, text = random.Random(seed), ""
    for _ in range(size):
        entries = [*rng.choices(vocabulary, k=rng.randint(3, 6)), "!"]
        tokens = [
            (token, misc if token == entry.split("+")[-1] else "SpaceAfter=No")
            for entry in entries
            for token in entry.split("+")
        ]
        rows = (
            f"{n}\t{form}" + "\t_" * 7 + f"\t{cell}\n" for n, (form, cell) in enumerate(tokens, 1)
        )
        text += "".join(rows) + "\n"
    return text


@pytest.mark.parametrize(
    ("vocabulary", "misc"),
    [
        (["我们", "喜欢", "猫", "图书馆", "看", "学生"], "SpaceAfter=No"),
        (["học sinh", "đi", "Hà Nội", "sách", "thư viện", "đọc"], "_"),
        (["do+n't", "is+n't", "elephants", "remembered", "something", "yesterday"], "_"),
    ],
    ids=["no spaces", "spaces inside words", "tokens inside a run of letters"],
)
def test_segmentation_needs_no_rules(read, vocabulary, misc):
    model, gold = train(read(segmented(vocabulary, misc, 0))), read(segmented(vocabulary, misc, 1))
    scores = treewright.evaluate(gold, model)
    assert scores["Tokens"].f1 == scores["Sentences"].f1 == 100
    wrapped = gold.text.replace(" ", "\n") if " " in gold.text else textwrap.fill(gold.text, 17)
    document = model(wrapped)
    assert [word.form for word in document.words] == [word.form for word in gold.words]
    assert read(treewright.dumps(document)).text == wrapped


def test_a_treebank_without_spacing_still_learns_to_split_punctuation(read):
    model = train(read(toy.blanked(toy.treebank(60), 9)))
    assert [len(s) for s in model("El oso toma el vaso. El gato mira el lago.").sentences] == [6, 6]


def test_a_large_treebank_gives_up_a_small_part(read):
    small, large = Corpus.read(*([read(toy.treebank(size))] for size in (100, 4000)))
    assert (len(small.hold_out({"dependencies"}).samples), len(small.samples)) == (0, 100)
    assert (len(large.hold_out({"dependencies"}).samples), len(large.samples)) == (200, 3800)


def test_a_folder_is_split_by_its_file_names(tmp_path):
    train, dev, test, other = (
        tmp_path / f"{name}.conllu" for name in ("x-train", "x-dev", "x-ud-test", "protests")
    )
    for path in train, dev, test, other:
        path.touch()
    assert find_splits([tmp_path]) == ([other, train], [dev])
    assert find_splits([tmp_path], tmp_path) == ([other, train], [dev])
    assert find_splits([tmp_path], other) == ([train], [other])
    assert find_splits([test]) == ([test], [])
    train.unlink()
    other.unlink()
    with pytest.raises(treewright.InputError, match="name the file"):
        find_splits([tmp_path])


def test_layers_that_the_dev_file_lacks_are_not_scored(toy_file, read):
    model = train(toy_file, dev=read(toy.blanked(toy.treebank(9, seed=1), 2, 4, 5, 6, 7)), epochs=2)
    assert list(model.info["scores"]) == ["Words", "Sentences", "UPOS"]


def test_ctrl_c_while_the_model_is_stored_keeps_it(toy_file, monkeypatch):
    calls = []

    def export_with_a_break(*arguments):
        calls.append(export(*arguments))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return calls[-1]

    monkeypatch.setattr(stages, "export", export_with_a_break)
    model = train(toy_file)
    assert model.info["interrupted"]
    assert treewright.evaluate(toy_file, model)["LAS"].f1 == 100


def test_all_faults_are_reported_before_training(tmp_path):
    for name in "a", "b", "dev":
        (tmp_path / name).write_text(toy.conllu("1 x _ _ _ _ 1"))
    with pytest.raises(treewright.InputError, match=r"(?s)a:1: .*cycle.*b:1: .*dev:1: "):
        train([tmp_path / "a", tmp_path / "b"], dev=tmp_path / "dev")


def test_ctrl_c_keeps_the_best_model_so_far(toy_file, read, monkeypatch):
    scores = []

    def checkpoint(self, loss, score):
        scores.append(score)
        if len(scores) == 12:  # halfway through the second stage
            raise KeyboardInterrupt

    monkeypatch.setattr(Reporter, "checkpoint", checkpoint)
    dev = read(toy.treebank(40, seed=1))
    model = train(toy_file, dev=dev)
    assert model.info["interrupted"]
    assert treewright.evaluate(dev, model, given="words")["LAS"].f1 >= max(scores[8:]) - 1 > 80


def test_word_vectors_reach_words_that_training_never_shows(read, tmp_path):
    rng, letters = random.Random(0), "abcdefghijklmnop"
    tags = {"".join(rng.choices(letters, k=7)): rng.choice(["NOUN", "VERB"]) for _ in range(400)}
    lines = [f"{word} {int(tag == 'NOUN')} {rng.random()}\n" for word, tag in tags.items()]
    (tmp_path / "words.vec").write_text("400 2\n" + "".join(lines))
    rows = [toy.conllu(f"1 {word} _ {tag}") for word, tag in tags.items()]
    model = train(read("".join(rows[:300])), vectors=tmp_path / "words.vec")
    assert treewright.evaluate(read("".join(rows[300:])), model, given="words")["UPOS"].f1 > 95


def test_bad_word_vectors_are_refused(toy_file, tmp_path):
    (tmp_path / "words.vec").write_text("gato 1 2 3\nperro 1 2\n")
    with pytest.raises(treewright.InputError, match=r"words\.vec:2: "):
        train(toy_file, vectors=tmp_path / "words.vec")


def test_full_vocabulary_keeps_rare_features_of_a_common_word():
    forms = ["the"] * 50 + ["THE"] * 9 + [f"w{letter}x" for letter in "abcdefghij"] * 2
    affixes = Affixes(prefixes=2, suffixes=2, trigrams=0)
    keys = spelling_keys(forms, affixes, spare_columns=1)
    keys[:9, -1] = name_key("line=end")
    index = Vocabulary.of(keys, affixes, max_size=8).index
    assert index.find(keys[0, -1:]) and index.find(keys[50, SHAPE : SHAPE + 1])
    assert not index.find(keys[0, SHAPE + 1 : -1]).any()  # affixes that no other word has
