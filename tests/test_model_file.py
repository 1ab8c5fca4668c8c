import copy
import pickle

import numpy as np
import onnx
import pytest
import safetensors.numpy

import treewright
from treewright.runtime import model_file
from treewright.runtime.embedding_table import EmbeddingTable, quantize_embeddings
from treewright.runtime.loading import BUNDLED
from treewright.training import stages
from treewright.training.export import export, read_weights


@pytest.fixture
def saved(toy_model, tmp_path):
    toy_model.save(tmp_path / "toy.model")
    return tmp_path / "toy.model"


def test_round_trip(toy_model, saved):
    loaded = treewright.load(saved)
    assert loaded("Los lobos miran al faro.") == toy_model("Los lobos miran al faro.")
    assert loaded.info == toy_model.info
    loaded.save(saved.with_name("again"))
    assert saved.with_name("again").read_bytes() == saved.read_bytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:100], "truncated"),
        (lambda data: data[:-5000] + bytes(10) + data[-4990:], "damaged"),
        (lambda data: data.replace(b'format\\": 2', b'format\\": 9'), "newer Treewright"),
        (lambda data: b"", "not a Treewright model"),
        (lambda data: pickle.dumps({"a": 1}), "not a Treewright model"),
        (lambda data: safetensors.numpy.save({"a": np.ones(3)}), "not a Treewright model"),
    ],
)
def test_a_bad_file_says_what_is_wrong(saved, damage, message):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(treewright.ModelError, match=message):
        treewright.load(saved)


def test_a_missing_model_lists_the_bundled_ones():
    with pytest.raises(treewright.ModelError, match=r"bundled model \(en, en-fast, mul, tl\)"):
        treewright.load("xx")


@pytest.mark.parametrize(
    "location", ["weights.bin", "{folder}/weights.bin", "../..{folder}/weights.bin"]
)
def test_loading_reads_no_file_that_the_model_names(toy_model, tmp_path, monkeypatch, location):
    contents = copy.deepcopy(toy_model.contents)
    arrays = contents.stages["annotator"].arrays
    graph = onnx.load_from_string(arrays["graphs/encoder"].tobytes())
    weights = max(graph.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    (tmp_path / "weights.bin").write_bytes(weights.raw_data)
    weights.ClearField("raw_data")
    weights.data_location = onnx.TensorProto.EXTERNAL
    weights.external_data.add(key="location", value=location.format(folder=tmp_path))
    arrays["graphs/encoder"] = np.frombuffer(graph.SerializeToString(), np.uint8)
    model_file.save(contents, tmp_path / "external.model")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(treewright.ModelError, match="does not load"):
        treewright.load("external.model")


def test_a_model_holds_no_path_of_the_machine_that_trained_it(saved, toy_file):
    for path in str(toy_file.parent), "site-packages", "treewright/networks":
        assert path.encode() not in saved.read_bytes()


def test_integer_products_cannot_saturate(en):
    for stage in en.contents.stages.values():
        for graph in stage.under("graphs").values():
            tensors = onnx.load_from_string(graph.tobytes()).graph.initializer
            weights = [onnx.numpy_helper.to_array(t) for t in tensors if t.data_type == t.INT8]
            assert 2 * 255 * max(np.abs(each.astype(int)).max() for each in weights) < 2**15


def test_bundled_models_are_small_and_credited():
    for path in BUNDLED.glob("*.model"):
        info = treewright.load(path).info
        assert path.stat().st_size <= 20_000_000
        assert info["licence"]
        assert info["data"] or info["sources"]


def test_each_weight_is_stored_once_and_read_back_for_fine_tuning(toy_file, monkeypatch):
    networks = []
    monkeypatch.setattr(stages, "export", lambda *each: networks.append(each[0]) or export(*each))
    stage = treewright.train(toy_file, epochs=1, calibrate=False).contents.stages["annotator"]
    trained, restored = networks[-1].trained_state(), read_weights(stage)
    del trained["embeddings.embedding.weight"]
    for name, value in trained.items():
        np.testing.assert_allclose(restored[name], value, atol=value.abs().max() / 100 + 1e-4)
    stored_size = sum(array.nbytes for array in stage.under("graphs").values())
    stored_size += sum(array.nbytes for array in stage.under("weights").values())
    assert stored_size < 1.4 * sum(value.numel() for value in trained.values())


def test_embeddings_round_trip_with_the_error_of_their_tier():
    rows = np.random.default_rng(0).normal(size=(17_000, 32)).astype(np.float32)
    errors = np.square(EmbeddingTable.load(quantize_embeddings(rows), 32).dequantize() - rows)
    assert errors[:2000].mean() < 1e-4
    assert errors[2000:16_000].mean() < 0.012
    assert errors[16_000:].mean() < 0.12


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda settings: settings["tasks"].update(future={}), "newer Treewright.*'future'"),
        (lambda settings: settings["tasks"]["graph"].update(future=1), "newer Treewright"),
        (lambda settings: settings["network"]["encoder"].update(hidden_size=""), "hidden_size"),
    ],
)
def test_invalid_manifest_is_refused_with_its_cause(saved, edit, message):
    contents = model_file.load(saved)
    edit(contents.stages["annotator"].settings)
    model_file.save(contents, saved)
    with pytest.raises(treewright.ModelError, match=message):
        treewright.load(saved)


def test_base_without_a_weight_is_refused(saved, toy_file):
    contents = model_file.load(saved)
    contents.stages["annotator"].settings["network"]["encoder"]["dilations"].append(1)
    model_file.save(contents, saved)
    with pytest.raises(treewright.ModelError, match=r"no weight encoder\.convolutions\.3"):
        treewright.train(toy_file, base=saved, epochs=1)
