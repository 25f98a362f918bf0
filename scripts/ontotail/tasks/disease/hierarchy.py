"""The hierarchies that codes roll up through: ICD-9-CM, and any that the user brings."""

import csv
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd
from scipy import sparse

from ontotail.errors import InputError
from ontotail.formats.files import open_text
from ontotail.formats.user_tables import read_table
from ontotail.ontology import Dag, incidence
from ontotail.tasks.disease.codes import ICD9, icd9_tree, standard

_UMLS_SOURCES = ("ATC", "CPT", "HCPCS", "ICD10CM", "ICD10PCS")
_ATC_LEVELS = (1, 3, 4, 5)  # an ATC code starts with each of its ancestors


def read_hierarchies(paths: Sequence[Path]) -> pd.DataFrame:
    """Edges, as child and parent."""
    tree = ICD9 + icd9_tree()["parent"].dropna().rename_axis("child").reset_index()
    edges = pd.concat([tree, *(_umls(p) if p.is_dir() else _edge_table(p) for p in paths)])
    drugs = {code for code in edges.to_numpy().ravel() if code.startswith("ATC:")}
    groups = [(code, code[: len("ATC:") + letters]) for code in drugs for letters in _ATC_LEVELS]
    edges = pd.concat([edges, pd.DataFrame(groups, columns=edges.columns, dtype=str)])
    edges = edges[edges["child"] != edges["parent"]].drop_duplicates()
    return edges.sort_values(["child", "parent"], ignore_index=True)


def _edge_table(path: Path) -> pd.DataFrame:
    """Columns vocabulary, code and parent; or ndc and atc."""
    table = read_table(
        path,
        {"code": ("child", "ndc"), "parent": ("parentcode", "atc", "atc4", "atc5")},
        {"vocabulary": ("vocab",), "parent_vocabulary": ("parentvocabulary",)},
    )
    table = table[table["parent"] != ""]
    if "vocabulary" not in table:
        if not (
            drug := table["parent"].str.fullmatch(r"[A-Za-z](\d\d([A-Za-z]{1,2}(\d\d)?)?)?")
        ).all():
            cause = "does not map NDC to ATC, so the table needs a vocabulary column"
            raise InputError(path, cause, int(drug.idxmin()))
        table = table.assign(vocabulary="NDC", parent_vocabulary="ATC")
    above = table.get("parent_vocabulary", table["vocabulary"])
    above = above.mask(above == "", table["vocabulary"])
    children = list(map(standard, table["vocabulary"], table["code"]))
    parents = list(map(standard, above, table["parent"]))
    return pd.DataFrame({"child": children, "parent": parents}, dtype=str)


def _umls(folder: Path) -> pd.DataFrame:
    """MRHIER links atoms, and MRCONSO gives each atom's code."""
    atoms = _rrf(folder, "MRCONSO", {7: "atom", 11: "source", 13: "code"})
    atoms["code"] = atoms["code"].mask(atoms["code"] == "NOCODE", atoms["atom"])
    code = dict(zip(atoms["atom"], map(standard, atoms["source"], atoms["code"]), strict=True))
    links = _rrf(folder, "MRHIER", {1: "child", 3: "parent", 4: "source"})
    edges = pd.DataFrame({end: links[end].map(code) for end in ("child", "parent")}).dropna()
    if edges.empty:
        raise InputError(folder, f"has no hierarchy of {', '.join(_UMLS_SOURCES)}")
    return edges


def _rrf(folder: Path, name: str, columns: dict[int, str]) -> pd.DataFrame:
    if (path := next(iter(sorted(folder.rglob(f"{name}.RRF*"))), None)) is None:
        raise InputError(folder, f"is a folder, but has no {name}.RRF of the UMLS")
    source, rows = next(place for place in columns if columns[place] == "source"), []
    with open_text(path) as text:
        for line, cells in enumerate(csv.reader(text, delimiter="|", quoting=csv.QUOTE_NONE), 1):
            if cells and len(cells) <= max(columns):
                raise InputError(path, f"has too few columns for {name}", line)
            if cells and cells[source] in _UMLS_SOURCES:
                rows.append([cells[place] for place in columns])
    return pd.DataFrame(rows, columns=list(columns.values()), dtype=str)


class Hierarchy:
    def __init__(self, edges: pd.DataFrame) -> None:
        self.edges = edges
        self._nodes = pd.Index(pd.concat([edges["child"], edges["parent"]]).unique())

    @cached_property
    def _ancestors(self) -> sparse.csr_array:
        return Dag.from_edges(self._nodes, self.edges).ancestors

    def pairs(self, codes: pd.Index) -> tuple[pd.Series, pd.Series]:
        """Each code with itself, and with each of its ancestors."""
        inside = codes[codes.isin(self._nodes)]
        rows, columns = self._ancestors[self._nodes.get_indexer(inside)].nonzero()
        return pd.Series(codes.append(inside[rows])), pd.Series(codes.append(self._nodes[columns]))

    def rollup(self, codes: pd.Index, onto: pd.Index) -> sparse.csr_array:
        """`codes` x `onto`: whether the second is the first, or an ancestor of it."""
        return incidence(*self.pairs(codes), codes, onto)
