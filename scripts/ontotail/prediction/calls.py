"""From scores to rows that a biologist can read: each call, with the hit that supports it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.methods.alignments import hit_matrix
from ontotail.methods.donors import Donors
from ontotail.prediction.thresholds import Selection


@dataclass(frozen=True)
class Scored:
    """Some proteins, with their scores from a floor up."""

    sequences: pd.Series  # by id
    hits: pd.DataFrame  # as in `Queries`
    scores: sparse.csr_array  # proteins x terms


def calls(scored: Scored, donors: Donors, selection: Selection) -> pd.DataFrame:
    """By protein and namespace, best first. A root says nothing, so it is never a call.

    The `donor` is the best hit that carries the term; `donors` of the protein's `hits` do.
    """
    passed = scored.scores.astype(bool)
    passed.data = scored.scores.data.astype(float) >= selection.threshold
    passed.data &= donors.dag.depth[passed.indices] > 0
    passed.eliminate_zeros()
    if not selection.ancestors:
        passed = passed > passed @ donors.dag.parents
    chosen = scored.scores.multiply(passed).tocoo()
    namespace, _ = pd.factorize(donors.terms["namespace"], sort=True)
    order = np.lexsort((chosen.col, -chosen.data, namespace[chosen.col], chosen.row))
    rows, terms = chosen.row[order], chosen.col[order]

    hits = scored.hits.reset_index(drop=True)
    best, support = _support(hits, donors.carried, rows, terms, len(scored.sequences))
    described = describe_hits(hits, scored.sequences, donors).reindex(best)
    named = donors.terms.iloc[terms]
    return pd.DataFrame(
        {
            "protein": scored.sequences.index[rows],
            "term": named.index,
            "name": named["name"].array,
            "namespace": named["namespace"].array,
            "score": chosen.data[order],
            **{name: described[name].array for name in ("donor", "identity", "coverage", "evalue")},
            "donors": support,
            "hits": np.bincount(hits["query"], minlength=len(scored.sequences))[rows],
        }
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
