"""SHA-256, which names files in the store and ties a run to its inputs."""

import hashlib
from pathlib import Path

from ontotail.errors import InputError


def sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def require_same(source: str | Path, checksum: str, expected: str | None) -> None:
    if expected not in (None, checksum):
        raise InputError(
            source, f"has SHA-256 {checksum}, but the run to reproduce used {expected}"
        )
