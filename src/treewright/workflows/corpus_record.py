"""The state of a job's output directory: its lock, and the record of what it was made from."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from treewright.errors import InputError
from treewright.files import replacing, tag_temporary_files
from treewright.formats.directories import JOB_RECORD_NAME
from treewright.runtime.model_file import fingerprint
from treewright.workflows.corpus_job import InputFile, Job

_LOCK_NAME = ".treewright.lock"


@contextmanager
def lock_output_directory(directory: Path) -> Iterator[None]:
    """Create `directory` and hold its lock. The system releases the lock of a killed process."""
    import filelock

    directory.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(directory / _LOCK_NAME, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"{directory} is locked by another running job. Wait for that job to end, "
            "or write to another directory."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows the file is open, and `release` deletes it
            (directory / _LOCK_NAME).unlink()
        lock.release()


def find_pending_files(job: Job, files: list[InputFile]) -> tuple[list[InputFile], dict[str, str]]:
    """Update the record. Return the files to parse, and a message for each that cannot be parsed.

    The record is written before any output, and an output is never replaced: it may have been
    corrected since.
    """
    settings = _get_settings(job)
    checksums, pending, failures = _read_checksums(job, settings), [], {}
    for file in files:
        output_path = job.get_output_path(file.name)
        try:
            with file.path.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
            is_written = output_path.exists()
        except OSError as error:
            failures[file.name] = f"{error.filename or file.name}: {error.strerror}"
            continue
        checksum = f"{digest} {job.encoding}"
        if not is_written:
            pending.append(file)
            checksums[file.name] = checksum
        elif checksums.get(file.name) != checksum:
            failures[file.name] = (
                f"{output_path} was not made from this {file.name} as it now is, in "
                f"{job.encoding}. Delete it to parse that file again."
            )
    record_path = job.output_directory / JOB_RECORD_NAME
    with tag_temporary_files(job.temporary_file_owner), replacing(record_path) as record:
        record.write(json.dumps({"settings": settings, "files": checksums}, indent=1).encode())
    return pending, failures


def _get_settings(job: Job) -> dict[str, Any]:
    """These keys are stored in users' records, so they do not follow the names in the code."""
    return {
        "model": fingerprint(job.model.contents),
        "from": job.format,
        "to": job.to,
        "keep": job.keep,
        "text_column": job.text_column,
        "layers": sorted(job.request.layers or ()),
        "k_best": job.request.k_best,
        "derivations": job.request.derivations,
        "confidence": job.request.confidence,
    }


def _read_checksums(job: Job, settings: dict[str, Any]) -> dict[str, str]:
    path = job.output_directory / JOB_RECORD_NAME
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        is_same_job, checksums = record["settings"] == settings, dict(record["files"])
    except ValueError, LookupError, TypeError:
        raise InputError(f"{path} is damaged. Write to another directory.") from None
    if not is_same_job:
        raise InputError(
            f"{job.output_directory} has the work of another model or other options "
            f"(see its {JOB_RECORD_NAME}). Write to another directory."
        )
    return checksums
