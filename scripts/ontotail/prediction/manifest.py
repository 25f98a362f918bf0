"""`model.json`: it describes a model, and holds the checksum of every file in its folder."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ontotail.checksums import files_in, sha256
from ontotail.errors import InputError

# Raise it with any change to the files, or to how scores follow from them, and extend
# migration.py. tests/prediction/stored/ holds a model of each.
FORMAT = 5
TERM_AP, UNANNOTATED = "term_ap.parquet", "unannotated.parquet"  # earlier formats lack these

Manifest = dict[str, Any]


def sealed(folder: Path, described: Manifest) -> Manifest:
    """The manifest, for the files that are in `folder` now."""
    checksums = {path.relative_to(folder).as_posix(): sha256(path) for path in files_in(folder)}
    manifest = {"format": FORMAT, **described, "files": checksums}
    return manifest | {"sha256": _digest(manifest)}


def read_manifest(folder: Path) -> Manifest:
    """Refuses a folder that is no model, or a newer or a damaged one."""
    path = folder / "model.json"
    if not path.is_file():
        cause = "has no model.json" if folder.is_dir() else "is not a folder"
        raise InputError(folder, f"{cause}; a run leaves its model in results/model/")
    try:
        manifest: Manifest = json.loads(path.read_bytes())
        newer = manifest["format"] > FORMAT
    except (ValueError, LookupError, TypeError):
        raise _damaged(path, "cannot be read") from None
    if newer:
        cause = f"has model format {manifest['format']}, and this ontotail reads up to {FORMAT}"
        raise InputError(folder, f"{cause}; upgrade ontotail")
    if manifest.get("sha256") != _digest(manifest):
        raise _damaged(path, "has been changed")
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file():
            raise _damaged(folder / name, "is missing")
        if sha256(folder / name) != checksum:
            raise _damaged(folder / name, "has been cut or changed")
    return manifest


def _digest(manifest: Manifest) -> str:
    content = {key: value for key, value in manifest.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(path, f"{cause}, so the model is damaged; copy its folder again")
