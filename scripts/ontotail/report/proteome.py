"""One page that summarises a proteome's calls, and searches them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ontotail.formats.files import replacing
from ontotail.report.html import TEMPLATES


def write_page(
    path: Path, blocks: Iterable[tuple[pd.Index, pd.DataFrame]], about: dict[str, str]
) -> None:
    """`blocks` are proteins with their calls. They are written as they come."""
    terms: dict[tuple[str, str, str], int] = {}

    def packed() -> Iterator[dict[str, Any]]:
        for proteins, calls in blocks:
            named = zip(calls["term"], calls["name"], calls["namespace"], strict=True)
            yield {
                "proteins": list(proteins),
                "protein": proteins.get_indexer(pd.Index(calls["protein"])).tolist(),
                "term": [terms.setdefault(term, len(terms)) for term in named],
                "donor": calls["donor"].fillna("").tolist(),
                **{
                    name: calls[name].astype(float).fillna(0).round(3).tolist()
                    for name in ("score", "identity", "coverage")
                },
            }

    page = TEMPLATES.get_template("proteome.html").stream(blocks=packed(), terms=terms, **about)
    with replacing(path) as scratch:
        page.dump(str(scratch), encoding="utf-8")
