"""Inferred donors: proteins whose terms, of any evidence code, are features and never labels."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import HELD_OUT
from ontotail.ontology import incidence
from ontotail.tasks.annotation_rows import RowFilter
from ontotail.tasks.protein.annotations import read_source
from ontotail.tasks.protein.hits import by_row


def inferred_donors(
    sequences: Path, annotations: Path | None, check: RowFilter
) -> tuple[pd.DataFrame, sparse.csr_array]:
    """The proteins that have a term, sorted by id, and their direct terms: donors x ontology."""
    source, item = read_source(sequences), "inferred annotation rows"
    rows = source.usable_rows(annotations, check, item)
    if "evidence" in rows:
        rows = check.summary.keep(item, rows, rows["evidence"] != "ND", "ND: there is no data")
    rows = check.counted(rows, item)
    donors = source.annotated(rows, check.summary, "inferred sequences").sort_index()
    return donors, incidence(rows["id"], rows["label"], donors.index, check.ontology.terms.index)


def inferred_hits(
    hits: pd.DataFrame, proteins: pd.DataFrame, donors: pd.Series, split: pd.Series
) -> tuple[pd.DataFrame, np.ndarray]:
    """The hits that a data set may use, by row, and each donor's twin.

    A donor's twin is the data set's row with its id, or else the first with its sequence, or -1.
    A donor is left out if it has a held-out protein's id or sequence, or the sequence of a donor
    with such an id. No protein hits its own id or sequence in either version.
    """
    numbers = pd.factorize(pd.concat([proteins["sequence"], donors]))[0]
    own, theirs = numbers[: len(proteins)], numbers[len(proteins) :]
    namesake = donors.index.get_indexer(proteins.index)
    # The donors may be of another release, in which a protein has another sequence.
    versions = np.array([own, np.where(namesake >= 0, theirs[namesake], own)])
    leaking = np.isin(theirs, versions[:, split.isin(HELD_OUT)])
    hits = by_row(hits, proteins.index, donors.index)
    itself = (versions[:, hits["query"]] == theirs[hits["subject"]]).any(axis=0)

    first_row = np.full(len(numbers), -1)
    first_row[own[::-1]] = np.arange(len(own))[::-1]
    same_id = proteins.index.get_indexer(donors.index)
    twin = np.where(same_id >= 0, same_id, first_row[theirs])
    return hits[~itself & ~leaking[hits["subject"]]].reset_index(drop=True), twin
