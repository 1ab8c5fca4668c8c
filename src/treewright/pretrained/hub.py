"""Naming an encoder, and getting its files."""

import logging
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from treewright.errors import ModelError
from treewright.extras import require
from treewright.files import PathLike

# Settings, vocabularies and weights that are only data: no pickles and no code.
_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.codes", "model*.safetensors"],
    "ignore_patterns": ["*/*"],
}
_COMMIT = re.compile("[0-9a-f]{40}")
_MIN_HASH_PREFIX_LENGTH = 7
_log = logging.getLogger("treewright")


@dataclass(frozen=True)
class EncoderSource:
    """A model file keeps all but `folder`, so that opening one never reads a path that it names."""

    name: str
    revision: str | None = None  # None for an encoder that came from a folder
    megabytes: int | None = None
    folder: Path | None = field(default=None, compare=False)

    @classmethod
    def find(cls, name: PathLike) -> Self:
        """Resolve a directory, or a hub repository as `NAME` or `NAME@REVISION`.

        `REVISION` is a branch, a tag or a commit hash. The result is pinned to a commit.
        """
        require("pretrained", "a pretrained encoder")
        if Path(name).is_dir():
            return cls(Path(name).resolve().name, folder=Path(name))
        repository, separator, revision = str(name).partition("@")
        if separator and not revision:
            raise ModelError(f"{name} has no revision after the @")
        try:
            files = _snapshot(repository, revision=revision or None, dry_run=True)
        except _Unavailable as error:
            if cached := _find_cached_revision(repository, revision):
                return cls(repository, cached.commit_hash, round(cached.size_on_disk / 1e6))
            raise ModelError(
                f"{name} is not a model file, a bundled model or a directory, and {error}"
            ) from None
        if not any(file.filename.endswith(".safetensors") for file in files):
            raise ModelError(f"{name} has no weights as safetensors, the only kind that is read")
        size = sum(file.file_size or 0 for file in files)
        return cls(repository, files[0].commit_hash, round(size / 1e6))

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "revision": self.revision, "megabytes": self.megabytes}

    def fetch(self) -> Path:
        """The folder that holds the files, which are downloaded if need be."""
        if self.folder:
            if not (self.folder / "config.json").is_file():
                raise ModelError(f"{self.folder} holds no encoder: it has no config.json")
            return self.folder
        if not _COMMIT.fullmatch(self.revision or ""):
            raise ModelError(
                f"the model was trained on an encoder in a folder called {self.name!r}. "
                "Say where that is, with --encoder FOLDER."
            )
        try:
            folder = Path(_snapshot(self.name, revision=self.revision, local_files_only=True))
            if any(folder.glob("*.safetensors")):
                return folder
        except _Unavailable:
            pass
        _log.warning(f"Downloading {self.name} ({self.megabytes:,} MB) from Hugging Face, once.")
        try:
            return Path(_snapshot(self.name, revision=self.revision))
        except _Unavailable as error:
            raise ModelError(
                f"the encoder {self.name} ({self.megabytes:,} MB) could not be downloaded: "
                f"{error} If you have a copy, pass it with --encoder FOLDER."
            ) from None


class _Unavailable(Exception):
    """The hub client failed. The message gives the cause, and what to do about it."""


def _find_cached_revision(name: str, revision: str) -> Any:
    """Return the newest cached revision that matches `revision`, or any if that is empty.

    A download by commit hash leaves no branch to look it up by.
    """
    from huggingface_hub import CacheNotFound, scan_cache_dir

    try:
        found = [
            each
            for repo in scan_cache_dir().repos
            if (repo.repo_type, repo.repo_id) == ("model", name)
            for each in repo.revisions
            if not revision or revision in each.refs or _is_hash_prefix(revision, each.commit_hash)
        ]
    except CacheNotFound:
        return None
    return max(found, key=lambda each: each.last_modified, default=None)


def _is_hash_prefix(revision: str, commit_hash: str) -> bool:
    return len(revision) >= _MIN_HASH_PREFIX_LENGTH and commit_hash.startswith(revision)


def _snapshot(name: str, **options: Any) -> Any:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    try:
        if options.get("dry_run"):
            with disable_progress_bars():
                return snapshot_download(name, **_FILES, **options)
        return snapshot_download(name, **_FILES, **options)
    except Exception as error:  # the hub's errors, and its HTTP client's, share no base
        raise _Unavailable(_describe_error(error, name, options.get("revision"))) from None


def _describe_error(error: BaseException, name: str, revision: str | None) -> str:
    """Return the cause of a hub client's `error`, which may wrap the one that says why."""
    from httpx2 import TransportError
    from huggingface_hub import errors

    match error:
        case errors.GatedRepoError():  # a subclass of RepositoryNotFoundError
            return (
                f"the repository is gated. Request access at https://huggingface.co/{name}, "
                "then run `hf auth login`."
            )
        case errors.RepositoryNotFoundError():
            return (
                "the Hugging Face hub has no repository of that name. Check its spelling, or "
                "if it is private, run `hf auth login`."
            )
        case errors.RevisionNotFoundError():
            return f"the repository has no revision {revision!r}."
        case errors.HFValidationError():
            return "it is not a valid name for a Hugging Face repository."
        case errors.OfflineModeIsEnabled():
            return "the Hugging Face client is offline. Unset HF_HUB_OFFLINE and try again."
        case errors.HfHubHTTPError() if error.response.status_code == 404:  # as a mirror sends it
            return "the Hugging Face hub has no such repository or revision. Check the spelling."
        case errors.HfHubHTTPError():
            return f"the Hugging Face hub answered with HTTP status {error.response.status_code}."
        case TransportError():
            return "the Hugging Face hub cannot be reached. Connect to the network and try again."
    if error.__cause__:
        return _describe_error(error.__cause__, name, revision)
    first_line = str(error).strip().partition("\n")[0]
    return f"the Hugging Face client failed ({first_line})."
