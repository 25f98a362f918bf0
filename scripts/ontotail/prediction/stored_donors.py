"""A model's donors, in its folder."""

from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.formats.files import read_npz, write_npz
from ontotail.formats.tables import write_parquet
from ontotail.methods.donors import Donors, Queries


def save_donors(folder: Path, donors: Donors) -> None:
    write_parquet(folder / "donors.parquet", donors.instances)
    write_parquet(folder / "terms.parquet", donors.terms)
    write_parquet(folder / "edges.parquet", donors.edges)
    write_parquet(folder / "hits.parquet", donors.inputs.hits.reset_index(drop=True))
    write_npz(folder / "donors.npz", carried=donors.carried, vectors=donors.inputs.vectors)


def load_donors(folder: Path) -> Donors:
    instances, terms, edges, hits = (
        pd.read_parquet(folder / f"{name}.parquet") for name in ("donors", "terms", "edges", "hits")
    )
    stored = read_npz(folder / "donors.npz")
    inputs = Queries(np.arange(len(instances)), hits, stored["vectors"])
    return Donors(instances, terms, edges, stored["carried"], inputs)
