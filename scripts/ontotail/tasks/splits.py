"""Assigning instances to the training, validation and test sets."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.errors import InputError, OntotailError
from ontotail.formats.user_tables import read_table
from ontotail.tasks.summary import Summary

SPLITS = ("train", "valid", "test")
_SPELLINGS = {split: split for split in SPLITS} | {
    "training": "train",
    "val": "valid",
    "validation": "valid",
    "dev": "valid",
    "testing": "test",
}


def random_split(ids: pd.Index, seed: int, valid: float, test: float) -> pd.Series:
    """Order the ids by a hash of seed and id, and cut: the order of a file plays no part."""
    keys = [hashlib.sha256(f"{seed}:{name}".encode()).hexdigest() for name in ids]
    sizes = [0, round(valid * len(ids)), round(test * len(ids))]
    sizes[0] = len(ids) - sum(sizes)
    if min(sizes) < 1:
        raise OntotailError(f"{len(ids)} annotated instances are too few to split three ways")
    return pd.Series(np.repeat(SPLITS, sizes), index=ids[np.argsort(keys)]).reindex(ids)


def file_split(ids: pd.Index, path: Path, summary: Summary) -> pd.Series:
    """The user's own split, for those of `ids` that it names."""
    table = read_table(
        path, {"id": ("protein", "proteinid", "accession", "entry"), "split": ("set", "partition")}
    )
    split = table["split"].str.lower().map(_SPELLINGS)
    if split.isna().any():
        line = int(split.isna().idxmax())
        raise InputError(path, f"{table['split'][line]!r} is not train, valid or test", line)
    table = table.assign(split=split)
    summary.add("split file rows", "read", len(table))
    table = summary.keep("split file rows", table, ~table.duplicated(), "repeats an earlier row")
    if (twice := table["id"].duplicated()).any():
        line = int(twice.idxmax())
        raise InputError(path, f"{table['id'][line]} is already in another split", line)
    table = summary.keep("split file rows", table, table["id"].isin(ids), "id has no annotation")
    if table.empty:
        raise InputError(path, f"shares no ids with the annotated data, such as {ids[0]}")
    for name in SPLITS:
        if not (table["split"] == name).any():
            raise InputError(path, f"puts no annotated instance in {name}")
    summary.add("instances", "dropped", len(ids) - len(table), "not in the split file")
    return table.set_index("id")["split"].sort_index()
