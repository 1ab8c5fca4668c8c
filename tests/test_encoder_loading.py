"""Encoders of several architectures, and a mock of the hub's HTTP interface."""

import hashlib
import string

import httpx2
import huggingface_hub
import pytest
import sentencepiece
import torch
import toy
import transformers
from huggingface_hub.utils import _http

import treewright
from treewright.pretrained import loading
from treewright.pretrained.encoder import PretrainedEncoder
from treewright.pretrained.hub import EncoderSource

LETTERS = string.ascii_letters + "."
SUBWORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
COMMITS = {"main": "a" * 40, "v1": "b" * 40}


def save_model(directory, model_type, **settings):
    settings = {"vocab_size": len(SUBWORDS), **SIZES, **settings}
    config = transformers.AutoConfig.for_model(model_type, **settings)
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    model.save_pretrained(directory)
    return model


def save_tokenizer(directory):
    vocabulary = {subword: index for index, subword in enumerate(SUBWORDS)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(directory)


def assert_encodes(source):
    vectors = PretrainedEncoder(source, width=4)([["el", "gato"], ["oso"] * 100])
    assert vectors.shape == (102, 4) and vectors.isfinite().all()


@pytest.mark.parametrize("has_bfloat16", [False, True])
@pytest.mark.parametrize(
    ("model_type", "settings"),
    [("xlnet", {"d_head": 16}), ("xmod", {"default_language": "en_XX"})],
)
def test_encoder_gives_finite_vectors(tmp_path, monkeypatch, model_type, settings, has_bfloat16):
    monkeypatch.setattr(loading, "has_bfloat16", lambda: has_bfloat16)
    save_model(tmp_path, model_type, **settings)
    save_tokenizer(tmp_path)
    assert_encodes(EncoderSource.find(tmp_path))


@pytest.mark.parametrize(
    ("model_type", "settings", "cause"),
    [
        ("gpt2", {}, "no linear layers"),
        ("canine", {}, "no subword embeddings"),
        ("xmod", {}, "set default_language"),
        ("fnet", {}, "depends on the batch's padding"),
        ("bert", {"vocab_size": 100}, "has 100 embeddings"),
        ("bert", {"layer_norm_eps": -1e9}, "NaN"),
    ],
)
def test_unusable_encoder_is_rejected_before_training(
    toy_file, tmp_path, capsys, model_type, settings, cause
):
    save_model(tmp_path, model_type, **settings)
    save_tokenizer(tmp_path)
    with pytest.raises(treewright.ModelError, match=cause):
        treewright.train(toy_file, base=tmp_path, epochs=1)
    assert "segmenter" not in capsys.readouterr().err


def test_sentencepiece_vocabulary_loads_without_tokenizer_json(tmp_path):
    save_model(tmp_path, "xlm-roberta")
    with (tmp_path / "sentencepiece.bpe.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(toy.NOUNS), model_writer=file, vocab_size=20, minloglevel=2
        )
    assert_encodes(EncoderSource.find(tmp_path))


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The directory that the mock hub serves, as `test/tiny` and as the gated `test/gated`."""
    directory = tmp_path / "repository"
    save_model(directory, "roberta", tokenizer_class="PhobertTokenizer")
    (directory / "vocab.txt").write_text("".join(f"{c} 1\n{c}@@ 1\n" for c in "abegostl"))
    (directory / "bpe.codes").write_text("e l</w> 1\n")

    def handle_request(request):
        path = request.url.path
        if "test/unreachable" in path:
            raise httpx2.ConnectError("no route")
        if "test/missing" in path:
            return httpx2.Response(404, headers={"X-Error-Code": "RepoNotFound"})
        if "/tree/" in path:
            files = [
                {"type": "file", "path": file.name, "size": file.stat().st_size, "oid": "0"}
                for file in directory.iterdir()
            ]
            return httpx2.Response(200, json=files)
        if "/resolve/" in path:
            if "test/gated" in path:
                return httpx2.Response(401, headers={"X-Error-Code": "GatedRepo"})
            commit, filename = path.split("/")[-2:]
            content = (directory / filename).read_bytes()
            headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha1(content).hexdigest()}
            return httpx2.Response(200, headers=headers, content=content)
        if commit := COMMITS.get(path.partition("/revision/")[2] or "main"):
            return httpx2.Response(200, json={"id": "test/tiny", "sha": commit})
        return httpx2.Response(404, headers={"X-Error-Code": "RevisionNotFound"})

    def create_client():
        hooks = {"request": [_http.hf_request_event_hook]}  # which enforces offline mode
        return httpx2.Client(transport=httpx2.MockTransport(handle_request), event_hooks=hooks)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    huggingface_hub.set_client_factory(create_client)
    yield directory
    huggingface_hub.set_client_factory(_http.default_client_factory)


def test_bpe_codes_are_downloaded(repository):
    assert_encodes(EncoderSource.find("test/tiny"))


def test_revision_is_pinned_to_its_commit(repository, monkeypatch):
    source = EncoderSource.find("test/tiny@v1")
    assert (source.name, source.revision) == ("test/tiny", COMMITS["v1"])
    assert source.fetch().name == COMMITS["v1"]
    assert EncoderSource.find("test/tiny").fetch().name == COMMITS["main"]
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert EncoderSource.find(f"test/tiny@{COMMITS['v1'][:7]}").revision == COMMITS["v1"]
    with pytest.raises(treewright.ModelError, match="Unset HF_HUB_OFFLINE"):
        EncoderSource.find("test/tiny@v2")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("test/missing", "no repository of that name"),
        ("test/gated", "is gated. Request access"),
        ("test/unreachable", "cannot be reached"),
        ("test/tiny@v2", "no revision 'v2'"),
        ("test/tiny@", "no revision after"),
        ("./no/such/directory", "not a valid name"),
    ],
)
def test_hub_error_names_its_cause(repository, name, cause):
    with pytest.raises(treewright.ModelError, match=cause):
        EncoderSource.find(name)


def test_download_for_a_saved_model_names_its_cause(repository):
    with pytest.raises(treewright.ModelError, match=r"\(5 MB\) could not .* is gated"):
        EncoderSource("test/gated", COMMITS["main"], 5).fetch()
