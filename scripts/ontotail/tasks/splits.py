"""Assigning instances to the training, validation and test sets."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ontotail.errors import InputError, OntotailError, check_match
from ontotail.formats.identifiers import ID_HEADERS, match_ids
from ontotail.formats.reader import Chosen, open_table
from ontotail.formats.roles import Roles
from ontotail.tasks.summary import Summary

SPLITS = ("train", "valid", "test")
SPELLINGS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "val", "validate", "validation", "dev", "tuning"], "valid"),
    **dict.fromkeys(["test", "testing", "held_out"], "test"),
}


def random_split(ids: pd.Index, seed: int, valid: float, test: float) -> pd.Series:
    sizes = _sizes(len(ids), valid, test)
    return pd.Series(np.repeat(SPLITS, sizes), index=ids[_shuffled(ids, seed)]).reindex(ids)


def split_by_person(people: pd.Series, seed: int, valid: float, test: float) -> pd.Series:
    """A random split of three or more people, each with all of their rows."""
    distinct = pd.Index(people.unique())
    shares = (max(share, 1 / len(distinct)) for share in (valid, test))
    return people.map(random_split(distinct, seed, *shares)).rename(None)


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
    # Groups are shuffled by their first id, so a group's size does not affect its position.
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
    """A random order from a hash of seed and id, so that it does not depend on the file's order."""
    hashes = (hashlib.sha256(f"{seed}:{name}".encode()).digest()[:8] for name in ids)
    return np.fromiter(map(int.from_bytes, hashes), np.uint64).argsort(kind="stable")


def sampled(ids: pd.Index, seed: int, share: float) -> np.ndarray:
    """A random `share` of `ids`, as a mask. With one seed, a larger sample contains a smaller."""
    return _shuffled(ids, seed).argsort() < round(share * len(ids))


def file_split(
    ids: pd.Index,
    path: Path,
    summary: Summary,
    private: bool = False,
    columns: Chosen | None = None,
    min_match: float = 0.5,
) -> pd.Series:
    """The user's own split, for those of `ids` that it names. If `private`, no id is quoted."""
    item, names = "split file rows", {"id": ID_HEADERS, "split": ("set", "partition")}
    table = open_table(path, names, _is_row)
    chosen = {role: x for role, x in (columns or {}).items() if role in names and x in table.names}
    roles = Roles(table, names, chosen)
    roles.assign("split", roles.holding(lambda x: x.lower() in SPELLINGS) or roles.named("split"))
    roles.require("split")
    roles.assign_id(ids)
    given = roles.frame()
    rows = pd.DataFrame({"split": given["split"].str.lower().map(SPELLINGS)})
    if rows["split"].isna().any():
        line = int(rows["split"].isna().idxmax())
        cell = "its split" if private else repr(given["split"][line])
        raise InputError(path, f"{cell} is not train, valid or test", line)
    places = match_ids(given["id"].cat.categories, ids)[given["id"].cat.codes]
    rows["id"] = given["id"].astype(str).mask(places >= 0, ids[places].array)
    summary.add(item, "read", len(rows))
    rows = summary.keep(item, rows, ~rows.duplicated(), "repeats an earlier row")
    if (twice := rows["id"].duplicated()).any():
        name = "its id" if private else rows["id"][twice.idxmax()]
        raise InputError(path, f"{name} is already in another split", int(twice.idxmax()))
    # A split may rightly name many instances with no annotation, or only some that have one.
    known = rows["id"].isin(ids)
    share = known.sum() / max(min(len(rows), len(ids)), 1)
    ours, theirs = (
        examples.str.replace(r"[^\W_]", "#", regex=True) if private else examples
        for examples in (pd.Index(rows["id"][~known][:3]), ids[:3])
    )
    if not share:
        raise InputError(path, f"shares no ids with the annotated data, such as {theirs[0]}")
    check_match("ids", share, min_match, (path, ours), ("the annotated data", theirs))
    rows = summary.keep(item, rows, known, "id has no annotation")
    for name in SPLITS:
        if not (rows["split"] == name).any():
            raise InputError(path, f"puts no annotated instance in {name}")
    summary.close(item, len(rows))
    summary.add("instances", "dropped", len(ids) - len(rows), "not in the split file")
    return rows.set_index("id")["split"].astype(str).sort_index()


def _is_row(cells: list[str]) -> bool:
    return any(cell.lower() in SPELLINGS for cell in cells) and sum(map(bool, cells)) > 1
