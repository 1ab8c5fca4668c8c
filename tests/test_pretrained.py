import json
import random
import string
from functools import partial
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import torch
import toy
import transformers

import treewright
from treewright.document.trees import tree_faults
from treewright.pretrained.hub import EncoderSource
from treewright.pretrained.integers import Int8Linear
from treewright.pretrained.subwords import NO_WORD, Subwords
from treewright.tasks.boundaries import Boundaries
from treewright.training.corpus import Corpus
from treewright.training.dividing import learn_divider
from treewright.training.plan import Plan

COMMIT = "0123456789" * 4


def make_encoder(folder, seed=0):
    """A random BERT that spells most words out, and sees only 32 subwords at a time."""
    letters = string.ascii_letters + "."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *toy.NOUNS, *letters]
    pieces += [f"##{letter}" for letter in letters]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=128,
        max_position_embeddings=34,
    )
    torch.manual_seed(seed)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("tiny-bert"))


@pytest.fixture(scope="module")
def model(toy_file, encoder):
    return treewright.train(toy_file, base=encoder, epochs=15, quiet=True)


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "tiny.model")
    return tmp_path / "tiny.model"


def test_every_layer_is_learned(model, read):
    scores = treewright.evaluate(read(toy.treebank(30, seed=1)), model)
    assert scores["AllTags"].f1 == scores["Lemmas"].f1 == scores["LAS"].f1 == 100


@pytest.mark.parametrize("parser", ["arc-eager", "second-order"])
def test_other_parsers_sit_on_it_too(parser, toy_file, encoder, read):
    model = treewright.train(
        toy_file, base=encoder, parser=parser, epochs=10, calibrate=False, quiet=True
    )
    assert treewright.evaluate(read(toy.treebank(30, seed=1)), model, given="words")["LAS"].f1 > 95


def linked_words(count, seed, share=0.5):
    """`-ng` is a word after some middles, which the segmenter's affixes do not reach."""
    rng, text = random.Random(seed), ""
    for _ in range(count):
        is_linked = rng.random() < share
        stem = "ka" + "".join(rng.choices("bcde" if is_linked else "wxyz", k=4)) + "la"
        rows = f"1 {stem}ng _ ADJ _ _ 2 amod\n2 oso _ NOUN _ _ 0 root"
        if is_linked:
            rows = f"1-2 {stem}ng\n1 {stem} _ ADJ _ _ 3 amod\n2 ng _ PART _ _ 1 mark\n"
            rows += "3 oso _ NOUN _ _ 0 root"
        text += "# newpar\n" + toy.conllu(rows)
    return text


def test_the_encoder_decides_which_new_words_divide(encoder, read, tmp_path):
    known, new = read(linked_words(80, seed=0)), read(linked_words(60, seed=1))
    treewright.train(known, base=encoder, epochs=2, quiet=True).save(tmp_path / "linked.model")
    model = treewright.load(tmp_path / "linked.model", encoder=encoder)
    assert treewright.evaluate(known, model)["Words"].f1 == 100
    assert treewright.evaluate(new, model)["Words"].f1 > 95
    model.segmenter.divider = None
    assert treewright.evaluate(new, model)["Words"].f1 < 85


def test_an_encoder_that_knows_nothing_has_no_say(read):
    mostly, seldom = linked_words(60, 0, 0.9), linked_words(60, 1, 0.1).replace("ng", "ko")
    [target] = Corpus.read([read(mostly + seldom)])
    task = Boundaries.learn(target.document(), [])

    def noise(sentences):
        return np.random.default_rng(0).normal(size=(sum(map(len, sentences)), 768))

    assert learn_divider(Plan(target, Corpus()), task, noise) is None


def test_the_file_holds_trained_adapters_and_neither_the_encoder_nor_its_path(
    model, saved, encoder
):
    weights = model.contents.stages["annotator"].under("weights")
    stored = {name: value for name, value in weights.items() if "transformer" in name}
    assert all("lora_" in name for name in stored)
    assert any(value.any() for name, value in stored.items() if "lora_B" in name)
    assert str(encoder).encode() not in saved.read_bytes()


def test_a_local_encoder_must_be_passed_and_be_the_same(model, saved, encoder, tmp_path):
    text = "El gato mira al perro. Los osos toman el vaso."
    assert treewright.load(saved, encoder=encoder)(text) == model(text)
    with pytest.raises(treewright.ModelError, match="--encoder FOLDER"):
        treewright.load(saved)(text)
    with pytest.raises(treewright.ModelError, match="not the encoder that the model was trained"):
        treewright.load(saved, encoder=make_encoder(tmp_path / "other", seed=1))(text)


def test_long_sentences_and_words_without_subwords_get_trees(model, read):
    words = ["el", "\N{COMBINING ACUTE ACCENT}", "\ufffd", "[SEP]", "x" * 5000, "gato"] * 100
    [sentence] = model(read(" ".join(words), "long.horizontal")).sentences
    assert len(sentence) == 600
    assert sentence.heads.count(0) == 1
    assert not list(tree_faults(sentence.heads))


def test_no_text_gives_an_empty_document(model):
    assert model(" ").sentences == []


@pytest.mark.parametrize("length", [1, 5, 15, 16, 90])
def test_each_subword_is_read_once_in_a_row_that_fits(encoder, length):
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    rows = Subwords(tokenizer, 32).rows([["gato"], ["ab"] * length])
    owners = np.concatenate([row.words for row in rows])
    assert np.bincount(owners[owners != NO_WORD]).tolist() == [1] + [2] * length
    assert max(len(row.pieces) for row in rows) <= 32


def test_a_sentence_gets_nearly_the_same_vectors_in_any_batch(model):
    short, long = ["el", "gato", "mira"], ["Los", "barcos", "llevan", "a", "el", "oso"]
    assert np.allclose(model.context([short]), model.context([long, short])[6:], atol=0.1)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_int8_is_close_to_floats_and_the_same_in_any_batch(dtype):
    torch.manual_seed(0)
    linear, vectors = torch.nn.Linear(32, 128, dtype=dtype), torch.randn(5, 40, 32, dtype=dtype)
    vectors[0, 0] = 0
    with torch.no_grad():
        results = Int8Linear(linear)(vectors)
        assert torch.allclose(results, linear(vectors), atol=0.05)
        assert torch.equal(results[:1], Int8Linear(linear)(vectors[:1]))


def test_workers_give_the_same_analysis(model, monkeypatch):
    monkeypatch.setattr("treewright.runtime.model.PASSAGE_SIZE", 100)
    texts = [f"El {noun} mira al perro." for noun in toy.NOUNS]
    assert list(model.pipe(texts, jobs=2)) == list(model.pipe(texts))


def test_it_can_be_fine_tuned_from_the_command_line(cli, saved, encoder, tmp_path):
    (tmp_path / "new.conllu").write_text(toy.treebank(40).replace("\tobl\t", "\tiobj\t"))
    shared = ["--encoder", encoder]
    cli("train", "new.conllu", "-o", "new.model", "--base", saved, "--epochs", 15, *shared)
    assert (
        "\tiobj\t" in cli("parse", "-m", "new.model", *shared, input="El oso mira al gato.").stdout
    )
    assert "tiny.model" in cli("info", "new.model").stdout


@pytest.mark.parametrize(
    ("removed", "cause"), [("config.json", "no config.json"), ("model.safetensors", "not load")]
)
def test_a_broken_encoder_is_refused_before_training(toy_file, tmp_path, removed, cause, capsys):
    (make_encoder(tmp_path) / removed).unlink()
    with pytest.raises(treewright.ModelError, match=cause):
        treewright.train(toy_file, base=tmp_path)
    assert "segmenter" not in capsys.readouterr().err


def test_a_hub_encoder_is_pinned_and_its_download_announced(encoder, monkeypatch, caplog):
    downloads = []

    def snapshot(name, revision=None, dry_run=False, local_files_only=False, **patterns):
        if dry_run:
            return [
                SimpleNamespace(
                    filename="a.safetensors", commit_hash=COMMIT, file_size=1_234_000_000
                )
            ]
        if not local_files_only:
            downloads.append((name, revision))
        if not downloads:
            raise OSError("not cached")
        return str(encoder)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    source = EncoderSource.find("someone/tiny")
    assert source.fetch() == source.fetch() == encoder
    assert downloads == [("someone/tiny", COMMIT)]
    assert caplog.text.count("Downloading someone/tiny (1,234 MB)") == 1


def test_offline_an_earlier_download_is_found(tmp_path, monkeypatch):
    make_encoder(tmp_path / "models--someone--tiny" / "snapshots" / COMMIT)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    scan = partial(huggingface_hub.scan_cache_dir, tmp_path)
    monkeypatch.setattr(huggingface_hub, "scan_cache_dir", scan)
    assert EncoderSource.find("someone/tiny").revision == COMMIT


def test_an_encoder_without_a_base_is_refused(toy_file, encoder):
    with pytest.raises(treewright.InputError, match="as --base"):
        treewright.train(toy_file, encoder=encoder)


def test_offline_a_missing_encoder_is_named_with_its_size(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    encoder = json.loads(cli("info", "mul", "--json").stdout)["encoder"]
    result = cli("parse", "-m", "mul", "--text", "Oo.")
    assert result.returncode == 1
    assert f"xlm-roberta-base ({encoder['megabytes']:,} MB) could not be" in result.stderr


def test_mul_parses_a_language_that_it_has_not_seen(validate):
    mul = treewright.load("mul")
    try:
        mul.context.source.fetch()
    except treewright.ModelError:
        pytest.skip("needs to download XLM-R base")
    document = mul("De oude vrouw leest een boek. Het kind slaapt in de tuin.")
    assert [sentence.root.form for sentence in document.sentences] == ["leest", "slaapt"]
    assert document.sentences[0].deprels == ["det", "amod", "nsubj", "root", "det", "obj", "punct"]
    validate(treewright.dumps(document))


def test_teacher_runs_in_onnx_runtime_with_nearly_same_vectors(model):
    sentences = [["el", "gato", "mira"], ["Los", "barcos", "llevan", "a", "el", "oso"]]
    context = model.with_onnx_encoder().context
    assert context.open()._run_exported or context.is_on_gpu
    assert np.allclose(context(sentences), model.context(sentences), atol=0.1)


def test_encoder_segments_and_stays_when_fine_tuned(encoder, read, toy_file, tmp_path, monkeypatch):
    monkeypatch.setattr("treewright.training.corpus.MOST_WORDS_IF_TINY", 1000)
    options = {"calibrate": False, "quiet": True}
    large = treewright.train(read(toy.treebank(300)), base=encoder, epochs=6, **options)
    treewright.train(toy_file, base=large, epochs=1, **options).save(tmp_path / "tuned.model")
    tuned, gold = (
        treewright.load(tmp_path / "tuned.model", encoder=encoder),
        read(toy.treebank(30, 1)),
    )
    for model in large, tuned:
        assert model.segmenter.network.pretrained_encoder
        scores = treewright.evaluate(gold, model)
        assert scores["Words"].f1 == scores["Sentences"].f1 == 100
