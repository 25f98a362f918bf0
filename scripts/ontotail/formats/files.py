"""Opening text that may be compressed, and writing files whole or not at all."""

import errno
import json
import lzma
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from xopen import xopen

from ontotail.errors import InputError
from ontotail.limits import LINE


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Read UTF-8, plain or compressed, with any line ending."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", threads=0) as text:
            yield text
    except UnicodeDecodeError as error:
        raise InputError(path, "is not UTF-8 text; save it as UTF-8", _garbled(path)) from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(path, f"cannot be read to its end ({error})") from error


def _garbled(path: Path) -> int:
    """The number of the first line that is not UTF-8."""
    with xopen(path, "rt", errors="replace", threads=0) as text:
        return next(number for number, line in enumerate(text, 1) if "\ufffd" in line)


def starts_with(path: Path, *signatures: bytes) -> bool:
    """A download keeps no suffix, so a binary format is known by its first bytes."""
    with path.open("rb") as file:
        return file.read(8).startswith(signatures)


def is_binary(path: Path) -> bool:
    """Whether it is Parquet, a zip archive (.xlsx or .npz) or HDF5."""
    return starts_with(path, b"PAR1", b"PK\3\4", b"\x89HDF")


def read_line(text: TextIO, path: Path) -> str:
    """The next line. One over the length limit is refused before it can fill the memory."""
    line = text.readline(LINE.most + 1)
    LINE.check(len(line), path)
    return line


def first_line(path: Path) -> tuple[int, str]:
    """The number and text of the first line that is not blank. Refuses empty files and HTML."""
    if starts_with(path, b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        raise InputError(path, "is a zip archive or a workbook; unpack it, or save it as text")
    with open_text(path) as text:
        for number, line in enumerate(iter(lambda: read_line(text, path), ""), 1):
            if line.lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "<head")):
                raise InputError(path, "is HTML or XML, such as a server's error page", number)
            if line.strip():
                return number, line
    raise InputError(path, "is empty")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, and move it to `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Unique, since several runs may write the same file into one store.
    scratch = path.with_name(f".partial-{secrets.token_hex(4)}-{path.name}")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise InputError(path, f"could not be written: {os.strerror(error.errno)}") from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def writing_text(path: Path) -> Iterator[TextIO]:
    """Write UTF-8, whole or not at all. It is compressed if the name ends in .gz or the like."""
    with replacing(path) as scratch, xopen(scratch, "wt", threads=0, newline="") as file:
        yield file


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_npz(path: Path, **arrays: Any) -> None:
    """A boolean sparse matrix is stored as its row starts, its columns and its shape."""
    import numpy as np  # not at the top: that would triple the time of jobs that write only JSON
    from scipy import sparse

    plain: dict[str, Any] = {}
    for name, array in arrays.items():
        if sparse.issparse(array):
            parts = {"starts": array.indptr, "columns": array.indices, "shape": array.shape}
            plain |= {f"{name}.{part}": values for part, values in parts.items()}
        else:
            plain[name] = array
    with replacing(path) as scratch, scratch.open("wb") as handle:
        np.savez(handle, **plain)


def read_npz(path: Path) -> dict[str, Any]:
    import numpy as np
    from scipy import sparse

    with np.load(path) as stored:
        arrays = dict(stored)
    for name in [name.removesuffix(".shape") for name in arrays if name.endswith(".shape")]:
        columns, starts, shape = (arrays.pop(f"{name}.{x}") for x in ("columns", "starts", "shape"))
        arrays[name] = sparse.csr_array(
            (np.ones(len(columns), bool), columns, starts), tuple(shape)
        )
    return arrays
