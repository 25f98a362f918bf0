"""Copy an ESM-2 model from Hugging Face or a folder, and record what it is."""

import argparse
import hashlib
import shutil
from pathlib import Path

from huggingface_hub import snapshot_download

from ontotail.checksums import require_same, sha256
from ontotail.cli.steps.common import paths
from ontotail.errors import InputError
from ontotail.formats.files import write_json

_FILES = ["*.json", "vocab.txt", "*.safetensors"]


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", required=True)
    parser.add_argument("--expect", default="", help="the SHA-256 that it must have")
    paths(parser, "folder", "record")


def run(args: argparse.Namespace) -> None:
    source, revision = Path(args.name).expanduser(), None
    if not source.is_dir():
        try:
            source = Path(snapshot_download(args.name, allow_patterns=_FILES))
        except Exception as error:  # the hub's client has no common base for its faults
            raise InputError(args.name, f"is no folder, and was not downloaded: {error}") from error
        revision = source.name
    files = sorted(file for pattern in _FILES for file in source.glob(pattern))
    if not any(file.suffix == ".safetensors" for file in files):
        raise InputError(args.name, "has no weights in safetensors form")
    checksum = hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()
    require_same(args.name, checksum, args.expect or None)
    args.folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(file, args.folder / file.name)
    write_json(args.record, {"source": args.name, "release": revision, "sha256": checksum})
