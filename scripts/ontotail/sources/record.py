"""The record of an input that goes into the provenance."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ontotail.checksums import files_in, sha256
from ontotail.errors import InputError
from ontotail.formats.files import open_text

_RELEASE_KEYS = ("data-version", "generated", "date-generated")
_HEADER_LINE = re.compile(
    rf"!?\s*({'|'.join(_RELEASE_KEYS)}|gaf-version|go-version):\s*(.+)", re.IGNORECASE
)


def describe(path: Path, source: str, release: str | None = None) -> dict[str, Any]:
    """The file's own header is recorded too, since a dated release can hold an older file."""
    stated = []
    # Not every input is text. One that should be, and cannot be read, is reported by its reader.
    with suppress(InputError), open_text(path) as text:
        stated = [match for line in islice(text, 100) if (match := _HEADER_LINE.match(line))]
    header = {match[1].lower(): match[2].strip() for match in reversed(stated)}
    return {
        "source": source,
        "release": release or next((header[key] for key in _RELEASE_KEYS if key in header), None),
        "header": header,
        "sha256": sha256(path),
        "bytes": sum(file.stat().st_size for file in files_in(path)),
    }
