"""Scored blocks on disk, between the jobs that score a proteome and those that write its calls.

A file is a zip archive with a folder for each block, and in it a file for each field of `Scored`.
Blocks are written and read one at a time, so memory does not grow with the proteome.
"""

import io
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.formats.files import replacing
from ontotail.prediction.calls import Scored

_READERS: dict[str, Any] = {".parquet": pd.read_parquet, ".npz": sparse.load_npz, ".npy": np.load}


def write_scored(path: Path, blocks: Iterable[Scored]) -> None:
    with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
        for number, block in enumerate(blocks):
            for name, value in vars(block).items():
                if value is not None:
                    suffix, content = _serialised(value)
                    archive.writestr(f"{number}/{name}{suffix}", content)


def read_scored(paths: Iterable[Path]) -> Iterator[Scored]:
    for path in paths:
        with ZipFile(path) as archive:
            members = map(PurePosixPath, archive.namelist())
            for _, files in groupby(members, lambda file: file.parent):
                contents = {file: io.BytesIO(archive.read(str(file))) for file in files}
                yield Scored(**{f.stem: _READERS[f.suffix](data) for f, data in contents.items()})


def _serialised(value: Any) -> tuple[str, bytes]:
    if isinstance(value, pd.DataFrame):
        return ".parquet", value.to_parquet()
    buffer = io.BytesIO()
    if sparse.issparse(value):
        sparse.save_npz(buffer, value, compressed=False)
        return ".npz", buffer.getvalue()
    np.save(buffer, value, allow_pickle=False)
    return ".npy", buffer.getvalue()
