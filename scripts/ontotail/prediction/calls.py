"""From scores to rows that a biologist can read: each call, with the hit that supports it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.donors import Donors
from ontotail.inputs import hit_matrix
from ontotail.ontology import Dag
from ontotail.prediction.thresholds import Selection


@dataclass(frozen=True)
class Scored:
    """Some instances, with their scores from a floor up."""

    instances: pd.DataFrame  # as in `Block`; the index is named for the first column of the calls
    hits: pd.DataFrame  # as in `Inputs`
    scores: sparse.csr_array  # instances x terms


def from_floor(scores: np.ndarray, floor: float) -> sparse.csr_array:
    return sparse.csr_array(np.where(scores >= np.float32(floor), scores, 0))


def chosen(
    ids: pd.Index, scores: sparse.csr_array, terms: pd.DataFrame, dag: Dag, selection: Selection
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The calls by instance and namespace, best first, and their rows and columns in `scores`.

    A root says nothing, so it is never a call.
    """
    passed = scores.astype(bool)
    passed.data = (scores.data.astype(float) >= selection.threshold) & (
        dag.depth[scores.indices] > 0
    )
    passed.eliminate_zeros()
    if not selection.ancestors:
        passed = passed > passed @ dag.parents
    cells = scores.multiply(passed).tocoo()
    namespace, _ = pd.factorize(terms["namespace"], sort=True)
    order = np.lexsort((cells.col, -cells.data, namespace[cells.col], cells.row))
    rows, columns = cells.row[order], cells.col[order]
    table = terms[["name", "namespace"]].iloc[columns].rename_axis("term").reset_index()
    table.insert(0, "id", ids[rows])
    return table.assign(score=cells.data[order]), rows, columns


def calls(scored: Scored, donors: Donors, selection: Selection) -> pd.DataFrame:
    """The `donor` is the best hit that carries the term; `donors` of the protein's `hits` do."""
    ids, hits = scored.instances.index, scored.hits.reset_index(drop=True)
    table, rows, terms = chosen(ids, scored.scores, donors.terms, donors.dag, selection)
    table = table.rename(columns={"id": ids.name})
    if "sequence" not in scored.instances:
        return table.drop(columns="namespace") if ids.name == "patient" else table
    best, support = _support(hits, donors.carried, rows, terms, len(ids))
    described = describe_hits(hits, scored.instances["sequence"], donors).reindex(best)
    return table.assign(
        **{name: described[name].array for name in ("donor", "identity", "coverage", "evalue")},
        donors=support,
        hits=np.bincount(hits["query"], minlength=len(ids))[rows],
    )


def describe_hits(hits: pd.DataFrame, sequences: pd.Series, donors: Donors) -> pd.DataFrame:
    """With identity over the alignment, and the share of the query that it covers."""
    length = sequences.str.len().to_numpy()[hits["query"]]
    return hits.assign(
        donor=donors.instances.index[hits["subject"]],
        identity=(hits["identical"] / hits["length"]).round(3),
        coverage=((hits["query_end"] - hits["query_start"] + 1) / length).round(3),
    )


def _support(
    hits: pd.DataFrame, carried: sparse.csr_array, rows: np.ndarray, terms: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each call, the place of the first hit that carries its term (or -1), and their number."""
    if not len(rows):
        return rows, rows
    found = hit_matrix(hits, np.ones(len(hits), np.int32), (size, carried.shape[0]))
    support = (found @ carried).sorted_indices()[rows, terms]
    # Most calls are settled by the first hit or two, so the rest are tried only for the others.
    best, pending = np.full(len(rows), -1), np.flatnonzero(support)
    place, subject = np.searchsorted(hits["query"], rows[pending]), hits["subject"].to_numpy()
    while len(pending):
        carries = carried[subject[place], terms[pending]]
        best[pending[carries]] = place[carries]
        pending, place = pending[~carries], place[~carries] + 1
    return best, support
