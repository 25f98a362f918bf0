"""A model's donors, in its folder."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.formats.files import write_npz
from ontotail.formats.tables import write_parquet
from ontotail.methods.donors import Donors, Queries


def save_donors(folder: Path, donors: Donors) -> None:
    write_parquet(folder / "donors.parquet", donors.instances)
    write_parquet(folder / "terms.parquet", donors.terms)
    write_parquet(folder / "edges.parquet", donors.edges)
    write_parquet(folder / "hits.parquet", donors.inputs.hits.reset_index(drop=True))
    carried, vectors = donors.carried, donors.inputs.vectors
    write_npz(folder / "donors.npz", terms=carried.indices, starts=carried.indptr, vectors=vectors)


def load_donors(folder: Path) -> Donors:
    instances, terms, edges, hits = (
        pd.read_parquet(folder / f"{name}.parquet") for name in ("donors", "terms", "edges", "hits")
    )
    with np.load(folder / "donors.npz") as stored:
        entries = np.ones(len(stored["terms"]), bool), stored["terms"], stored["starts"]
        inputs = Queries(np.arange(len(instances)), hits, stored["vectors"])
    carried = sparse.csr_array(entries, shape=(len(instances), len(terms)))
    return Donors(instances, terms, edges, carried, inputs)
