"""One row for each protein, as a supplementary table has it."""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.ontology import incidence
from ontotail.prediction.evidence import Evidence, names_of
from ontotail.prediction.terms import Terms, only


def per_protein(
    proteins: pd.DataFrame, calls: pd.DataFrame, evidence: Evidence, terms: Terms
) -> pd.DataFrame:
    """Its names, its best donor, its terms in each namespace, its slim terms and its EC numbers."""
    ids = proteins.index
    table = names_of(proteins).rename(columns={"name": "protein_name"}).join(evidence.best_hits())
    for namespace in terms.namespaces.categories:
        own = calls[calls["namespace"] == namespace]
        table[namespace or "terms"] = _listed(
            _labels(own["name"], own["term"]), own["protein"], ids
        )

    implied = terms.dag.propagate(
        incidence(calls["protein"], calls["term"], ids, terms.table.index)
    )
    rows, columns = _most_specific(implied, terms.slim, terms)
    slim = terms.table.iloc[columns].rename_axis("term").reset_index()
    table["slim"] = _listed(_labels(slim["name"], slim["term"]), ids[rows], ids)
    rows, columns = only(implied, (terms.ec != "")[implied.indices]).nonzero()
    numbers = pd.Series(terms.ec[columns], dtype=str).groupby(ids[rows]).agg(_fullest)
    return table.assign(ec=numbers.reindex(ids, fill_value="").astype(str)).reset_index()


def _most_specific(
    marked: sparse.csr_array, allowed: np.ndarray, terms: Terms
) -> tuple[np.ndarray, np.ndarray]:
    return terms.most_specific(only(marked, allowed[marked.indices])).sorted_indices().nonzero()


def _labels(names: pd.Series, terms: pd.Series) -> pd.Series:
    """As UniProt's exports write them: `DNA repair [GO:0006281]`."""
    return (names + " [" + terms + "]").mask(names == "", terms)


def _listed(labels: pd.Series, owners: pd.Series | pd.Index, ids: pd.Index) -> pd.Series:
    return labels.groupby(np.asarray(owners)).agg("; ".join).reindex(ids, fill_value="").astype(str)


def _fullest(numbers: pd.Series) -> str:
    """Join EC numbers, leaving out a class such as 2.7.-.- if a number within it is listed."""
    starts = {number: number.partition("-")[0] for number in sorted(numbers)}
    return "; ".join(
        number
        for number, start in starts.items()
        if start == number
        or not any(other != number and other.startswith(start) for other in starts)
    )
