"""A set of strings that a model stores as checksums: compact, and without the strings."""

import zlib
from collections.abc import Iterable

import numpy as np

_CHECKSUM_TYPE = np.dtype("<u4")


def hash_string(text: str) -> int:
    """Return the checksum that stands for `text` in a set."""
    return zlib.crc32(text.encode(errors="surrogatepass"))


def pack_hashes(hashes: Iterable[int]) -> bytes:
    """Store the differences between sorted checksums, by byte position, which compresses well."""
    ordered = np.unique(np.fromiter(hashes, _CHECKSUM_TYPE))
    differences = np.diff(ordered, prepend=0).astype(_CHECKSUM_TYPE)
    return differences.view(np.uint8).reshape(-1, _CHECKSUM_TYPE.itemsize).T.tobytes()


def unpack_hashes(packed: bytes) -> set[int]:
    """Return the checksums that `pack_hashes` stored."""
    by_byte = np.frombuffer(packed, np.uint8).reshape(_CHECKSUM_TYPE.itemsize, -1)
    return set(by_byte.T.copy().view(_CHECKSUM_TYPE).cumsum().tolist())
