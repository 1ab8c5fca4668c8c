import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest
import ray_cluster

import treewright
from treewright import InputError
from treewright.files import replacing
from treewright.workflows import corpus_job


@pytest.fixture
def corpus(tmp_path):
    files = {
        "a.txt": "It rains.",
        "a.jsonl": '{"text": "Go."}',
        "deep/b.txt": "We stay.",
        "c.jsonl": "",
    }
    (tmp_path / "in/deep").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "in" / name).write_text(text)
    return tmp_path / "in"


@pytest.fixture
def large(tmp_path):
    """Each file is padded to be a piece of work by itself."""
    (tmp_path / "large").mkdir()
    for number in range(8):
        text = f"File {number} has this sentence many times. " * 1500
        (tmp_path / f"large/{number}.jsonl").write_text(f'{{"text": "{text}"}}' + " " * 600_000)
    return tmp_path / "large"


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


def start(*arguments, **options):
    command = [sys.executable, "-m", "treewright", "parse", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def wait_for_an_output(folder, process):
    while not [*folder.glob("*.conllu")]:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def wait_for_partial_output(directory, process):
    while True:
        assert process.poll() is None, process.stderr.read()
        with suppress(FileNotFoundError):  # the record's temporary file has been renamed
            if any(path.stat().st_size > 10_000 for path in directory.glob("*.part")):
                return
        time.sleep(0.02)


def test_each_file_gets_its_own_output(en, corpus, tmp_path):
    report = treewright.parse_corpus(en, corpus, tmp_path / "out")
    assert (report.parsed, report.words, report.failures) == (4, 8, {})
    written = contents(tmp_path / "out")
    expected = treewright.dumps(en("We stay.")).replace("newdoc", "newdoc id = deep/b.txt")
    assert written["deep/b.txt.conllu"].decode() == expected and written["c.jsonl.conllu"] == b""
    assert str(tmp_path).encode() not in written[".treewright.json"]


def test_only_new_files_are_parsed_again_and_no_output_is_replaced(en, corpus):
    out = corpus / "out"  # which must not become an input
    treewright.parse_corpus(en, corpus, out)
    (out / "a.jsonl.conllu").write_text("corrected by its user")
    before = contents(out)
    for name in "new.txt", "a.txt", "foreign.txt", "out/foreign.txt.conllu":
        (corpus / name).write_text("Changed.")
    os.utime(corpus / "a.txt", (0, 0))
    report = treewright.parse_corpus(en, corpus, out)
    assert (report.parsed, report.skipped, [*report.failures]) == (1, 3, ["a.txt", "foreign.txt"])
    assert all(contents(out)[name] == before[name] for name in before if name[0] != ".")
    assert treewright.parse_corpus(en, corpus, out, encoding="cp1252").skipped == 0
    assert treewright.parse_corpus(en, corpus, corpus / "second").parsed == 6


def test_bad_files_are_listed_and_the_rest_finished(cli, corpus, tmp_path):
    (corpus / "b.txt").write_bytes(b"caf\xe9")
    (corpus / "z.txt.gz").write_text("plain")
    (corpus / "link.txt").symlink_to("nowhere")
    (corpus / f"{'long' * 62}.txt").write_text("Its output can have no name.")
    result = cli("parse", "in", "-o", "out")
    assert (
        result.returncode == 1
        and "b.txt:1: byte 0xE9" in result.stderr
        and "z.txt.gz" in result.stderr
    )
    assert "4 could not" in result.stderr and "link.txt" in result.stderr
    assert len(contents(tmp_path / "out")) == 5


def test_a_folder_holds_one_job(en, corpus, tmp_path):
    treewright.parse_corpus(en, corpus, tmp_path / "out")
    for model, options in (treewright.load("tl"), {}), (en, {"layers": "tags"}):
        with pytest.raises(InputError, match="another model or other options"):
            treewright.parse_corpus(model, corpus, tmp_path / "out", **options)
    (tmp_path / "out/.treewright.json").write_text("[]")
    for folder, cause in (tmp_path / "out", "damaged"), (corpus, "holds the input"):
        with pytest.raises(InputError, match=cause):
            treewright.parse_corpus(en, corpus, folder)
    with pytest.raises(InputError, match="unknown encoding"):
        treewright.parse_corpus(en, corpus, tmp_path / "new", encoding="none")


def test_a_killed_run_resumes(en, large, tmp_path):
    treewright.parse_corpus(en, large, tmp_path / "whole")
    with start(large, "-o", out := tmp_path / "out") as process:
        wait_for_an_output(out, process)
        process.kill()
    done = {path: path.stat().st_mtime_ns for path in out.glob("*.conllu")}
    assert treewright.parse_corpus(en, large, out, jobs=2).skipped == len(done)
    assert contents(out) == contents(tmp_path / "whole")
    assert done == {path: path.stat().st_mtime_ns for path in done}


def test_job_deletes_only_its_own_temporary_files(en, corpus, tmp_path):
    output_directory = tmp_path / "out"
    (output_directory / "other").mkdir(parents=True)
    with replacing(output_directory / "other/result.conllu") as other_output:
        other_output.write(b"another run")
        treewright.parse_corpus(en, corpus, output_directory)
    assert (output_directory / "other/result.conllu").read_bytes() == b"another run"


def test_job_keeps_the_temporary_files_of_a_nested_job(en, corpus, tmp_path, monkeypatch):
    save = corpus_job.save

    def save_during_outer_job(chunks, path):
        def run_outer_job():
            monkeypatch.undo()
            treewright.parse_corpus(en, corpus, tmp_path / "out")
            yield from chunks

        save(run_outer_job(), path)

    monkeypatch.setattr(corpus_job, "save", save_during_outer_job)
    assert treewright.parse_corpus(en, corpus, tmp_path / "out/nested").parsed == 4


def test_running_job_locks_its_directory(en, large, tmp_path):
    output_directory = tmp_path / "out"
    with start(large, "-o", output_directory) as process:
        wait_for_an_output(output_directory, process)
        process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(InputError, match="locked by another running job"):
                treewright.parse_corpus(en, large, output_directory)
        finally:
            process.send_signal(signal.SIGCONT)
        assert process.wait() == 0
    assert len(contents(output_directory)) == 9


@pytest.mark.parametrize(
    ("output", "jobs", "is_sent_to_group"),
    [("all.conllu", 1, False), ("", 2, False), ("", 2, True)],
)
def test_sigterm_leaves_no_temporary_file(tmp_path, output, jobs, is_sent_to_group):
    for name in "in", "out":
        (tmp_path / name).mkdir()
    for index in range(4):  # each is far too long to finish within the timeout
        (tmp_path / f"in/{index}.txt").write_text("It rains again today. " * 1_000_000)
    arguments = tmp_path / "in", "-o", tmp_path / "out" / output, "-j", jobs
    with start(*arguments, start_new_session=True) as process:
        try:
            wait_for_partial_output(tmp_path / "out", process)
            (os.killpg if is_sent_to_group else os.kill)(process.pid, signal.SIGTERM)
            _, stderr = process.communicate(timeout=15)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGTERM and "Traceback" not in stderr
    assert set(contents(tmp_path / "out")) <= {".treewright.json"}


def test_job_keeps_a_finished_file_that_cannot_be_renamed(en, corpus, tmp_path, monkeypatch):
    replace = Path.replace

    def replace_record_only(source, target):
        if target.suffix == ".conllu":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_record_only)
    monkeypatch.setattr(Path, "rename", replace_record_only)
    with pytest.raises(PermissionError, match="kept as") as raised:
        treewright.parse_corpus(en, corpus / "a.txt", tmp_path / "out")
    assert "rains" in Path(raised.value.strerror.partition("kept as ")[2]).read_text()


@pytest.fixture
def ray_init(monkeypatch):
    """Replaces `ray.init`, so that no test of an address can connect to or start a cluster."""
    monkeypatch.setattr("ray.init", init := mock.Mock(side_effect=AssertionError("ray.init")))
    return init


@pytest.mark.parametrize("option", ["ray://127.0.0.1:10001", "auto"])
def test_ray_client_address_is_refused(en, corpus, tmp_path, monkeypatch, ray_init, option):
    monkeypatch.setenv("RAY_ADDRESS", "ray://127.0.0.1:10001")
    with pytest.raises(InputError, match=r"Ray Data cannot.*--ray auto.*ray job submit"):
        treewright.parse_corpus(en, corpus, tmp_path / "out", ray=option)
    assert not ray_init.called and not (tmp_path / "out").exists()


@pytest.mark.parametrize("option", ["local", "auto"])
def test_ray_local_starts_no_cluster(en, corpus, tmp_path, monkeypatch, ray_init, option):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    assert treewright.parse_corpus(en, corpus, tmp_path / "out", ray=option).parsed == 4
    assert not ray_init.called


@pytest.fixture(scope="module")
def cluster_address():
    with ray_cluster.two_nodes() as address:
        yield address


def test_a_cluster_that_loses_a_worker_gives_the_local_output(en, large, tmp_path, cluster_address):
    (large / "bad.txt").write_bytes(b"\xff")
    treewright.parse_corpus(en, large, tmp_path / "local")
    out = tmp_path / "out"
    with start(large, "-o", out, "--ray", cluster_address) as process:
        wait_for_an_output(out, process)
        ray_cluster.workers()[0].kill()
        assert "1 could not be parsed" in process.stderr.read()
    assert contents(out) == contents(tmp_path / "local")


def test_file_that_kills_its_cluster_worker_is_a_failure(en, corpus, tmp_path, cluster_address):
    class CrashingModel(treewright.Model):  # local, so that Ray sends the class to its workers
        def __reduce__(self):
            return type(self), (self.contents,)

        def analyse(self, texts, *arguments):
            def exit_on_crash_file(text):
                if text.name == "crash.txt":
                    os._exit(1)
                return text

            return super().analyse(map(exit_on_crash_file, texts), *arguments)

    (corpus / "crash.txt").write_text("It is read first, being the largest.")
    model = CrashingModel(en.contents)
    report = treewright.parse_corpus(model, corpus, tmp_path / "out", ray=cluster_address)
    assert (report.parsed, list(report.failures)) == (4, ["crash.txt"])
    assert "worker died" in report.failures["crash.txt"]
    assert len(contents(tmp_path / "out")) == 5
