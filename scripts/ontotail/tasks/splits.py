"""Assigning instances to the training, validation and test sets."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ontotail.errors import InputError, OntotailError
from ontotail.formats.user_tables import ID_HEADERS, read_table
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
    sizes = _sizes(len(ids), valid, test)
    return pd.Series(np.repeat(SPLITS, sizes), index=ids[_shuffled(ids, seed)]).reindex(ids)


def temporal_split(later: pd.Series, seed: int, valid: float, test: float) -> pd.Series:
    """Train on the instances that are not `later`, and share the rest in the ratio valid : test."""
    new = later.index[later]
    size = np.clip(round(len(new) * valid / (valid + test)), 1, len(new) - 1)
    held_out = np.repeat(SPLITS[1:], [size, len(new) - size])
    return pd.Series(held_out, new[_shuffled(new, seed)]).reindex(later.index, fill_value="train")


def grouped_split(
    ids: pd.Index, links: sparse.csr_array, seed: int, valid: float, test: float
) -> pd.Series:
    """A split that no link crosses: each connected group goes whole to a set with room for it.

    Groups of over a tenth of a held-out set are tried last, so that none dominates it.
    """
    _, *room = _sizes(len(ids), valid, test)
    _, group = connected_components(links, directed=False)
    sizes = np.bincount(group)
    # Each group draws its lot by its first id, so a large one has no more chances than a small.
    order = _shuffled(ids[np.unique(group, return_index=True)[1]], seed)
    order = order[np.argsort(sizes[order] > max(min(room) / 10, 1), kind="stable")]
    assigned = np.zeros(len(sizes), dtype=int)
    for chosen in order:
        emptier = int(room[1] >= room[0])
        if sizes[chosen] <= room[emptier]:
            room[emptier] -= int(sizes[chosen])
            assigned[chosen] = 1 + emptier
    if len(set(assigned)) < len(SPLITS):
        raise OntotailError(
            "the groups of similar instances are too large for the held-out sets; "
            "raise split.max_identity, or split.valid and split.test"
        )
    return pd.Series(np.array(SPLITS)[assigned[group]], index=ids)


def _sizes(instances: int, valid: float, test: float) -> list[int]:
    held_out = [round(valid * instances), round(test * instances)]
    sizes = [instances - sum(held_out), *held_out]
    if min(sizes) < 1:
        raise OntotailError(f"{instances} annotated instances are too few to split three ways")
    return sizes


def _shuffled(ids: pd.Index, seed: int) -> np.ndarray:
    """An order by a hash of seed and id, in which the order of a file plays no part."""
    lots = (hashlib.sha256(f"{seed}:{name}".encode()).digest()[:8] for name in ids)
    return np.fromiter(map(int.from_bytes, lots), np.uint64).argsort(kind="stable")


def sampled(ids: pd.Index, seed: int, share: float) -> np.ndarray:
    """A random `share` of `ids`, as a mask. A larger share holds a smaller."""
    return _shuffled(ids, seed).argsort() < round(share * len(ids))


def file_split(ids: pd.Index, path: Path, summary: Summary) -> pd.Series:
    """The user's own split, for those of `ids` that it names."""
    table = read_table(path, {"id": ID_HEADERS, "split": ("set", "partition")})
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
