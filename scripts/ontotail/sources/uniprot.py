"""Swiss-Prot, or one organism's part of it, from an archived release or the current one."""

import gzip
import logging
import os
import re
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

import requests
from Bio.SeqIO.FastaIO import SimpleFastaParser

from ontotail.errors import InputError
from ontotail.formats.fasta import write_fasta
from ontotail.sources.http import BrokenDownload, T, get

# UniProt can answer 200 and end the body with this.
STREAM_ERROR = "Error encountered when streaming data"

_MEMBER = "uniprot_sprot.fasta.gz"
_log = logging.getLogger(__name__)


def from_archive(url: str, taxon: int, mnemonic: str, target: Path, attempts: int) -> None:
    """Filter the 1.5 GB archive as it streams. The member's own checksum shows that it is whole."""

    def ours(header: str) -> bool:
        if stated := re.search(r" OX=(\d+)", header):
            return int(stated[1]) == taxon
        return header.partition(" ")[0].endswith(f"_{mnemonic}")  # older headers lack OX=

    def consume(file: IO[bytes]) -> list[tuple[str, str]]:
        with gzip.open(file, "rt", encoding="utf-8") as text:
            return [entry for entry in SimpleFastaParser(text) if ours(entry[0])]

    records = _from_member(url, _MEMBER, consume, attempts)
    if not records:
        raise InputError(url, f"has no reviewed protein of taxon {taxon}")
    write_fasta(target, records)


def member_of_archive(url: str, name: str, target: Path, attempts: int) -> None:
    """Save one gzipped file of a release's archive."""

    def save(file: IO[bytes]) -> None:
        with target.open("wb") as saved:
            shutil.copyfileobj(file, saved)
        with gzip.open(target) as unpacked:
            unpacked.seek(0, os.SEEK_END)  # which reads it through, and so tests its checksum

    _from_member(url, name, save, attempts)


def _from_member(url: str, name: str, consume: Callable[[IO[bytes]], T], attempts: int) -> T:
    def find(response: requests.Response) -> T:
        try:
            with tarfile.open(fileobj=response.raw, mode="r|gz") as archive:
                for member in archive:
                    if Path(member.name).name == name and (file := archive.extractfile(member)):
                        return consume(file)
        except gzip.BadGzipFile as error:
            raise BrokenDownload(str(error)) from error
        raise BrokenDownload(f"the archive ended with no {name}")

    return get(url, find, attempts)


def from_rest(url: str, target: Path, attempts: int) -> str:
    """Follow the pages of a search, and return the release that all of them are from."""
    pages: list[str] = []
    stated = set()
    following: str | None = url
    while following:
        text, release, total, following = get(following, _page, attempts)
        pages.append(text)
        stated.add((release, total))
        _log.info("page %d of %d records", len(pages), total)
        if len(stated) > 1:
            raise InputError(url, "UniProt changed its release between two pages; run again")
    fasta = "".join(pages)
    headers = set(re.findall(r"^>\S+", fasta, re.MULTILINE))
    if total == 0:
        raise InputError(url, "finds no protein; check download.taxon")
    if len(headers) != total:
        raise InputError(url, f"gave {len(headers)} records of the {total} it announced; run again")
    target.write_text(fasta, encoding="utf-8")
    return release


def _page(response: requests.Response) -> tuple[str, str, int, str | None]:
    text, headers = response.text, response.headers
    if STREAM_ERROR in text:
        raise BrokenDownload(f"the body ends in {STREAM_ERROR!r}")
    if text and not (text.startswith(">") and text.endswith("\n")):
        raise BrokenDownload("the page is not whole FASTA")
    if "x-uniprot-release" not in headers or not headers.get("x-total-results", "").isdigit():
        raise BrokenDownload("the answer does not state its release and number of records")
    following = response.links.get("next", {}).get("url")
    return text, headers["x-uniprot-release"], int(headers["x-total-results"]), following
