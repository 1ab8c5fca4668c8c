"""Training on text that stays on disk, and resuming a run that was killed."""

import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

import treewright
from treewright.document import RawText
from treewright.progress import Reporter
from treewright.training import trainer
from treewright.training.examples import DiskExamples, Example, MemoryExamples, pack_examples
from treewright.workflows.teachers import Teachers


class Killed(BaseException):
    pass


def make_example(length, random):
    targets = {
        "tags": random.integers(9, size=length),
        "arcs": random.integers(9, size=(length, 2)),
        "edges": random.integers(9, size=(length, length, 3)),
    }
    return Example(random.integers(1, 99, (length, 4)), random.random(length) < 0.9, targets)


@given(st.lists(st.integers(1, 9), min_size=2, max_size=12))
def test_batches_from_disk_equal_those_from_memory(tmp_path_factory, lengths):
    random = np.random.default_rng(0)
    examples = [make_example(length, random) for length in lengths]
    packs = map(pack_examples, [examples[:1], [], examples[1:]])
    indices = random.permutation(len(examples))[:5]
    actual = DiskExamples(tmp_path_factory.mktemp("examples"), packs).collate(indices)
    np.testing.assert_equal(actual, MemoryExamples(examples).collate(indices))


@pytest.mark.parametrize("checkpoint_count", [3, 11], ids=["segmenter", "parser"])
def test_resumed_training_gives_same_model(toy_file, tmp_path, monkeypatch, checkpoint_count):
    def train(name, **options):
        model = treewright.train(toy_file, epochs=8, calibrate=False, quiet=True, **options)
        model.save(tmp_path / name)
        return (tmp_path / name).read_bytes()

    steps, take_step, checkpoints = [], trainer._take_step, []
    monkeypatch.setattr(trainer, "_take_step", lambda *step: steps.append(1) or take_step(*step))
    expected, total_step_count = train("whole.model"), len(steps)

    def checkpoint(*_):
        checkpoints.append(1)
        if len(checkpoints) == checkpoint_count:
            raise Killed

    monkeypatch.setattr(Reporter, "checkpoint", checkpoint)
    steps.clear()
    with pytest.raises(Killed):
        train("killed.model", work_directory=tmp_path / "work")
    assert train("resumed.model", work_directory=tmp_path / "work") == expected
    assert len(steps) == total_step_count


def test_other_data_does_not_resume_from_checkpoint(read, tmp_path, capsys):
    for seed in 0, 1:
        treebank = read(toy.treebank(10, seed))
        treewright.train(treebank, epochs=1, calibrate=False, work_directory=tmp_path / "work")
    assert "Resuming" not in capsys.readouterr().err


def test_student_learns_from_shards_and_labelling_resumes(toy_model, read, tmp_path, monkeypatch):
    monkeypatch.setattr("treewright.runtime.model.PASSAGE_SIZE", 500)
    monkeypatch.setattr("treewright.workflows.distill._MAX_WORDS_IN_MEMORY", 150)
    texts = [RawText([read(toy.treebank(10, seed)).text]) for seed in range(1, 25)]
    batches, label_batch = [], Teachers._label_batch

    def count_and_label(self, batch):
        batches.append(batch)
        if len(batches) == 4:
            raise Killed
        return label_batch(self, batch)

    monkeypatch.setattr(Teachers, "_label_batch", count_and_label)
    options = {"work_directory": tmp_path / "work", "epochs": 12, "quiet": True}
    with pytest.raises(Killed):
        treewright.distill(texts, toy_model, **options)
    student = treewright.distill(texts, toy_model, **options)
    assert len(batches) == len(list((tmp_path / "work" / "shards").iterdir())) + 1
    in_memory, on_disk = student.info["data"]
    assert in_memory["words"] < 300 < on_disk["words"]
    assert treewright.evaluate(read(toy.treebank(30, seed=99)), student)["LAS"].f1 > 95


def test_distill_command_removes_its_work_directory(cli, toy_model, read, tmp_path):
    toy_model.save(tmp_path / "teacher.model")
    (tmp_path / "raw.txt").write_text(read(toy.treebank(10)).text)
    cli("distill", "raw.txt", "-t", "teacher.model", "-o", "student.model", "--epochs", 1)
    assert [path.name for path in tmp_path.glob("*student*")] == ["student.model"]
