"""Downloading an input, and keeping it in the store by SHA-256."""

import logging
import shutil
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import requests

from ontotail.checksums import require_same, sha256
from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text, read_json, replacing, write_json
from ontotail.sources import uniprot
from ontotail.sources.http import BrokenDownload, get
from ontotail.sources.record import describe

_log = logging.getLogger(__name__)


def fetch(
    request: Mapping[str, Any], target: Path, store: Path, expected: str | None, attempts: int
) -> dict[str, Any]:
    """Put the input at `target`: from the store if `expected` is there, else from its source."""
    if expected and (store / expected).is_file() and sha256(store / expected) == expected:
        _log.info("taking %s from %s", request["url"], store)
        with replacing(target) as scratch:
            shutil.copyfile(store / expected, scratch)
        return dict(read_json(store / f"{expected}.json"))
    _log.info("downloading %s", request["url"])
    with replacing(target) as scratch:
        release = _download(request, scratch, attempts)
        record = describe(scratch, request["url"], release)
        require_same(request["url"], record["sha256"], expected)
        write_json(store / f"{record['sha256']}.json", record)
        with replacing(store / record["sha256"]) as kept:
            shutil.copyfile(scratch, kept)
    return record


def _download(request: Mapping[str, Any], target: Path, attempts: int) -> str | None:
    url = request["url"]
    if request["service"] == "uniprot_rest":
        return uniprot.from_rest(url, target, attempts)
    if request["service"] == "uniprot_archive":
        uniprot.from_archive(url, request["taxon"], request["mnemonic"], target, attempts)
    elif request["service"] == "archive_member":
        uniprot.member_of_archive(url, request["member"], target, attempts)
    else:
        get(url, lambda response: _save(response, target, request.get("binary", False)), attempts)
    return None if request.get("release") == "current" else request.get("release")


def _save(response: requests.Response, target: Path, binary: bool) -> None:
    with target.open("wb") as file:
        file.writelines(response.iter_content(1 << 20))
    if not binary:
        _check_text(target)
    with target.open("rb") as file:
        gzipped = file.read(2) == b"\x1f\x8b"
    if not (gzipped or response.raw.chunked or "Content-Length" in response.headers):
        raise InputError(
            response.url,
            "the server does not say where the file ends, so a cut would go unseen; "
            "download it yourself and give its path",
        )


def _check_text(path: Path) -> None:
    """Refuse an error page, a cut archive, or a body that ends in UniProt's streaming error."""
    try:
        first_line(path)
        with open_text(path) as text:
            last_blocks = deque(iter(lambda: text.read(1 << 20), ""), maxlen=2)
        if uniprot.STREAM_ERROR in "".join(last_blocks):
            raise BrokenDownload(f"the body ends in {uniprot.STREAM_ERROR!r}")
    except InputError as error:
        raise BrokenDownload(f"the body {error.cause}") from error
