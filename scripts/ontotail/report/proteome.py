"""One page that summarises a proteome's calls, and searches them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ontotail.formats.files import replacing
from ontotail.prediction.terms import Terms
from ontotail.report.html import TEMPLATES

_NUMBERS = {"score": 3, "precision": 2, "identity": 3, "coverage": 3}  # with their decimals


def write_page(
    path: Path, blocks: Iterable[tuple[pd.DataFrame, pd.DataFrame]], terms: Terms, **about: Any
) -> None:
    """`blocks` are proteins' names with their calls. They are written as they come."""
    called = np.zeros(len(terms.table), bool)
    donors: dict[tuple[str, ...], int] = {}

    def packed() -> Iterator[dict[str, Any]]:
        for proteins, calls in blocks:
            places = terms.table.index.get_indexer(pd.Index(calls["term"]))
            called[places] = True
            named = calls[["donor", "donor_gene", "donor_name"]].fillna("").to_numpy().tolist()
            yield {
                "proteins": proteins.reset_index().to_numpy().tolist(),
                "protein": proteins.index.get_indexer(pd.Index(calls["protein"])).tolist(),
                "term": places.tolist(),
                "donor": [donors.setdefault(tuple(donor), len(donors)) for donor in named],
                "known": (1 * (calls["status"] == "known")).tolist(),
                "evalue": [float(f"{value:.2g}") for value in calls["evalue"].fillna(-1)],
                **{
                    name: calls[name].astype(float).round(decimals).fillna(-1).tolist()
                    for name, decimals in _NUMBERS.items()
                },
            }

    def described() -> dict[int, list[Any]]:
        """The called terms and their ancestors. The template calls this after the last block."""
        places = np.flatnonzero(terms.dag.descendants @ called)
        named = terms.table[["name", "namespace"]].iloc[places].reset_index().to_numpy().tolist()
        parents = terms.dag.parents[places].tolil().rows
        return {
            int(place): [*names, round(terms.information[place], 2), int(terms.slim[place]), above]
            for place, names, above in zip(places, named, parents, strict=True)
        }

    template = TEMPLATES.get_template("proteome.html")
    page = template.stream(blocks=packed(), terms=described, donors=donors, **about)
    with replacing(path) as scratch:
        page.dump(str(scratch), encoding="utf-8")
