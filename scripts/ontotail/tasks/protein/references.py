"""What further proteomes may give to training without giving away held-out labels."""

import pandas as pd
from scipy import sparse

from ontotail.dataset import HELD_OUT, REFERENCE
from ontotail.tasks.summary import Summary

_ITEM = "reference citations"  # a protein, a term and the source that it cites


def with_references(
    split: pd.Series,
    direct: pd.DataFrame,
    homologous: pd.Index,
    summary: Summary,
) -> tuple[pd.Series, pd.DataFrame]:
    """The split with the reference proteins added, and the `direct` rows that may be used.

    One paper often annotates a protein and its orthologue at once, so a reference row goes if a
    held-out protein has the same term from the same publication. So do the `homologous` proteins.
    """
    own, theirs = direct[~direct["reference"]], direct[direct["reference"]]
    if theirs.empty:
        return split, own
    summary.add(_ITEM, "read", len(theirs))
    close = theirs["id"].isin(homologous)
    theirs = summary.keep(
        _ITEM, theirs, ~close, "protein is a held-out protein's homologue, or of its organism"
    )
    theirs = _independent(theirs, own[own["id"].map(split).isin(HELD_OUT)], _ITEM, summary)
    added = pd.Series(REFERENCE, index=theirs["id"].unique())
    return pd.concat([split, added]).sort_index().rename_axis("id"), pd.concat([own, theirs])


def without_shared_publications(
    split: pd.Series, direct: pd.DataFrame, summary: Summary
) -> tuple[pd.Series, pd.DataFrame]:
    """The rule of `with_references`, for the training rows of a species split.

    A training protein that is left with no row leaves the split.
    """
    sets, item = direct["id"].map(split), "training citations"
    summary.add(item, "read", (sets == "train").sum())
    kept = _independent(direct[sets == "train"], direct[sets.isin(HELD_OUT)], item, summary)
    direct = pd.concat([direct[sets != "train"], kept])
    left = split.index.isin(direct["id"].unique())
    summary.add("instances", "dropped", (~left).sum(), "all its rows share a held-out publication")
    return split[left], direct


def _independent(
    rows: pd.DataFrame, held_out: pd.DataFrame, item: str, summary: Summary
) -> pd.DataFrame:
    cited = _publications(rows)
    shared = cited.index[cited.isin(_publications(held_out).unique())]
    reason = "a held-out protein has the term from the same publication"
    rows = summary.keep(item, rows, ~rows.index.isin(shared), reason)
    summary.close(item, len(rows))
    return rows


def linked_to_held_out(links: sparse.csr_array, ids: pd.Index, split: pd.Series) -> pd.Index:
    """Those of `ids` that a link, in either direction, joins to a held-out protein."""
    return ids[(links + links.T) @ split.reindex(ids).isin(HELD_OUT).to_numpy()]


def _publications(rows: pd.DataFrame) -> pd.Series:
    """Each row's term with each publication that it cites. A GO_REF names a method, not one."""
    sources = rows["citation"].str.upper().str.replace(r"(?:PMID|PUBMED):\s*", "", regex=True)
    sources = sources.str.split(r"[\s,;|]+", regex=True).explode().astype(str)
    sources = sources[(sources != "") & ~sources.str.startswith("GO_REF")]
    return rows["label"].loc[sources.index] + " " + sources
