"""Choosing the vocabulary that the labels come from, and building its tree of terms."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ontotail.errors import OntotailError
from ontotail.ontology import Dag
from ontotail.tasks.disease.codes import DIAGNOSES, REVISIONS, ROOT, vocabulary_name, vocabulary_of
from ontotail.tasks.disease.hierarchy import Hierarchy, atc_edges
from ontotail.tasks.disease.icd import LEVELS, TITLES


@dataclass(frozen=True)
class LabelVocabulary:
    name: str
    sources: list[str]  # the vocabularies whose codes count as its labels, itself among them

    @classmethod
    def choose(
        cls, wanted: str | None, in_window: pd.Series, hierarchy: Hierarchy
    ) -> LabelVocabulary:
        """`in_window` counts, for each code, the training patients who have it in the window."""
        counts = in_window.groupby(vocabulary_of(in_window.index)).sum()
        counts = counts.sort_values(ascending=False, kind="stable")
        commonest = next((name for name in counts.index if name in DIAGNOSES), "")
        name = vocabulary_name(wanted) if wanted else commonest
        sources = _sources(name, hierarchy)
        if not counts.index.isin(sources).any():
            what = "a diagnosis of ICD9CM, ICD10CM or SNOMED"
            if wanted:
                what = f"a code of {name}, or one that data.hierarchies maps to it,"
            seen = ", ".join(f"{other[:30]} ({n:,.0f})" for other, n in counts.head(10).items())
            raise OntotailError(
                f"no training patient has {what} in the label window. The vocabularies there: "
                f"{seen or 'none'}. Check the vocabularies, cohort.labels and the index date"
            )
        return cls(name, sources)

    @property
    def title(self) -> str:
        return TITLES.get(self.name, self.name)

    @property
    def unmapped(self) -> list[str]:
        """If just one revision of ICD counts as labels, a list of the other one; or else empty."""
        others = [name for name in REVISIONS if name not in self.sources]
        return others if len(others) == 1 else []

    def tree(
        self, hierarchy: Hierarchy, recorded: pd.Series, depth: str
    ) -> tuple[pd.DataFrame, pd.DataFrame, pd.Index]:
        """The terms down to `depth`, their edges, and those with no child.

        `recorded` names the codes of the training patients. They are terms too, unless ICD's own
        tree says what the terms are.
        """
        prefix = f"{self.name}:"
        rows = hierarchy.rows
        if self.name in REVISIONS:
            rows = rows[rows["child"].str.startswith(prefix) & (rows["level"] != "")]
            level = rows["level"].map(LEVELS.index).set_axis(rows["child"])
        else:
            rows, level = _rooted(prefix, rows, recorded)
        ids = level.index[level <= (np.inf if depth == "leaf" else LEVELS.index(depth))]
        child, parent = (ids.get_indexer(rows[end]) >= 0 for end in ("child", "parent"))
        edges = rows.loc[child & parent, ["child", "parent"]]
        edges = edges.apply(lambda codes: codes.str.removeprefix(prefix)).assign(relation="is_a")
        names = rows[rows["name"] != ""].drop_duplicates("child").set_index("child")["name"]
        terms = names.reindex(ids, fill_value="").to_frame().set_axis(ids.str.removeprefix(prefix))
        terms = terms.rename_axis("id").sort_index().assign(namespace=self.title, former_ids="")
        edges = edges.sort_values(["child", "parent"], ignore_index=True)
        return terms, edges, terms.index.difference(pd.Index(edges["parent"]))


def _sources(name: str, hierarchy: Hierarchy) -> list[str]:
    """The vocabulary `name`, and every other that the user's edges map to it."""
    child, parent = hierarchy.given_vocabularies
    sources = {name}
    while further := set(child[parent.isin(sources)].unique()) - sources:
        sources |= further
    return sorted(sources)


def _rooted(prefix: str, rows: pd.DataFrame, recorded: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
    """The rows of one vocabulary, with a root above its top codes; and each code's depth."""
    codes = pd.concat([rows["child"], rows["parent"], recorded.index.to_series()])
    codes = codes[codes.str.startswith(prefix)]
    rows = pd.concat(
        [rows, recorded.rename_axis("child").reset_index(name="name"), atc_edges(codes)]
    )
    rows = rows[rows["child"].str.startswith(prefix)].fillna("")
    inner = rows[rows["parent"].str.startswith(prefix)]
    root = prefix + ROOT
    tops = pd.Index(pd.concat([codes, inner["parent"]])).difference(
        [*inner["child"].unique(), root]
    )
    above = pd.DataFrame({"child": [*tops, root], "parent": [root] * len(tops) + [""], "name": ""})
    rows = pd.concat([rows, above]).drop_duplicates(["child", "parent"], keep="first")
    ids = pd.Index(rows["child"].unique())
    return rows, pd.Series(Dag.from_edges(ids, rows).depth, ids)
