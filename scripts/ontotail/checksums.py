"""SHA-256, which names files in the store and ties a run to its inputs."""

import hashlib
import os
from pathlib import Path

from ontotail.errors import InputError


def cache_folder() -> Path:
    """Where downloaded models and aligners' databases are kept, under their checksums."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser().absolute() / "ontotail"


def files_in(path: Path) -> list[Path]:
    """The files under a folder, apart from hidden ones. For a file, just that file."""
    return sorted(filter(Path.is_file, path.rglob("[!.]*"))) if path.is_dir() else [path]


def state(path: Path) -> list[tuple[int, int]]:
    """Sizes and dates, which show a change where hashing on every call would be slow."""
    stats = (file.stat() for file in files_in(path) if file.exists())
    return [(stat.st_size, stat.st_mtime_ns) for stat in stats]


def sha256(path: Path) -> str:
    """The checksum of a file. That of a folder is a hash of its files' names and checksums."""
    if path.is_dir():
        listed = [(file.relative_to(path).as_posix(), sha256(file)) for file in files_in(path)]
        return hashlib.sha256(repr(listed).encode()).hexdigest()
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def require_same(source: str | Path, checksum: str, expected: str | None) -> None:
    if expected not in (None, checksum):
        raise InputError(
            source, f"has SHA-256 {checksum}, but the run to reproduce used {expected}"
        )
