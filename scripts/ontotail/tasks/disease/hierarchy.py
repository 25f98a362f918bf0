"""The hierarchies that codes roll up through: ICD-9-CM, ICD-10-CM, and any that the user brings."""

import csv
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from xopen import xopen

from ontotail.errors import InputError, check_match
from ontotail.formats.layout import column_named, plain_header
from ontotail.formats.reader import open_table, read_table
from ontotail.ontology import Dag, incidence
from ontotail.tasks.disease import icd
from ontotail.tasks.disease.codes import ICD9, ICD10, REVISIONS, ROOT, standard, vocabulary_of

# HCPCS's codes are under the source HCPCS, but the headings above them under MTHHH.
_UMLS_SOURCES = ("ATC", "CPT", "HCPCS", "MTHHH", "ICD10CM", "ICD10PCS")
_ATC_LENGTHS = (1, 3, 4, 5)  # an ATC code starts with each of its ancestors
_NAMED_CODES = ("ndc", "icd9", "icd9cm", "icd10", "icd10cm")
_NAMED_PARENTS = {"atc": "ATC", "atc4": "ATC", "atc5": "ATC", "phecode": "PHECODE"}
_COLUMNS = ["child", "parent", "name", "level"]


def read_hierarchies(paths: Sequence[Path]) -> pd.DataFrame:
    """A row for each edge, with its child's name and level. A top code's parent is empty."""
    releases = [path for path in paths if ".xml" in map(str.lower, path.suffixes)]
    if len(releases) > 1:
        raise InputError(releases[1], "is a second release of ICD-10-CM; give one")
    trees = {ICD9: icd.tree(ICD9)}
    trees[ICD10] = icd.read_tabular(releases[0]) if releases else icd.tree(ICD10)
    parts = [
        tree.assign(child=f"{name}:" + tree.index, parent=f"{name}:" + tree["parent"])
        for name, tree in trees.items()
    ]
    parts += [_umls(p) if p.is_dir() else _edge_table(p) for p in paths if p not in releases]
    rows = pd.concat(parts).reindex(columns=_COLUMNS).fillna("").astype(str)
    rows = pd.concat([rows, atc_edges(pd.concat([rows["child"], rows["parent"]]))]).fillna("")
    rows = rows.assign(parent=rows["parent"].mask(rows["parent"] == rows["child"], ""))
    rows = rows.drop_duplicates(["child", "parent"])
    hierarchy = Hierarchy(rows)
    Dag.from_edges(hierarchy.nodes, hierarchy.edges)  # refuses a cycle
    return rows.sort_values(["child", "parent"], ignore_index=True)


def atc_edges(codes: pd.Series | pd.Index) -> pd.DataFrame:
    """The edges above those of `codes` that are ATC's."""
    drugs = codes[codes.str.startswith("ATC:")].unique()
    edges = {(child, parent) for drug in drugs for parent, child in pairwise(_atc_lineage(drug))}
    return pd.DataFrame(sorted(edges), columns=["child", "parent"], dtype=str)


def _atc_lineage(code: str) -> list[str]:
    """From the anatomical group down to the code itself."""
    return [*dict.fromkeys([*(code[: len("ATC:") + n] for n in _ATC_LENGTHS), code])]


def _edge_table(path: Path) -> pd.DataFrame:
    """Columns vocabulary, code and parent. A header such as `phecode` names its vocabulary."""
    required = {"code": ("child", *_NAMED_CODES), "parent": ("parentcode", *_NAMED_PARENTS)}
    optional = {
        "vocabulary": ("vocab", "vocabularyid"),
        "parent_vocabulary": ("parentvocabulary",),
        "name": ("description",),
    }
    table = read_table(path, required, optional)
    if (table["code"] == "").any():
        raise InputError(path, "has a row with no code", int((table["code"] == "").idxmax()))
    headers = {column_named(x, required): plain_header(x) for x in open_table(path, required).names}
    if headers["code"].startswith("icd") and "vocabulary" not in table:
        table = table.assign(vocabulary=headers["code"])
    if headers["parent"] in _NAMED_PARENTS and "parent_vocabulary" not in table:
        table = table.assign(parent_vocabulary=_NAMED_PARENTS[headers["parent"]])
    if "vocabulary" not in table:
        is_atc = table["parent"].str.fullmatch(r"([A-Za-z](\d\d([A-Za-z]{1,2}(\d\d)?)?)?)?")
        if not is_atc.all():
            cause = "does not map NDC to ATC, so the table needs a vocabulary column"
            raise InputError(path, cause, int(is_atc.idxmin()))
        table = table.assign(vocabulary="NDC", parent_vocabulary="ATC")
    above = table.get("parent_vocabulary", table["vocabulary"])
    above = above.mask(above == "", table["vocabulary"])
    edges = table.assign(
        child=list(map(standard, table["vocabulary"], table["code"])),
        parent=list(map(standard, above, table["parent"])),
    ).astype(str)
    return edges.assign(parent=edges["parent"].mask(table["parent"].isin(["", "NA"]), ""))


def _umls(folder: Path) -> pd.DataFrame:
    """MRHIER links atoms, and MRCONSO gives each atom's code and name."""
    atoms = _rrf(folder, "MRCONSO", {7: "atom", 11: "source", 13: "code", 14: "name"})
    atoms["code"] = atoms["code"].mask(atoms["code"] == "NOCODE", atoms["atom"])
    code = dict(zip(atoms["atom"], map(standard, atoms["source"], atoms["code"]), strict=True))
    name = dict(zip(atoms["atom"], atoms["name"], strict=True))
    links = _rrf(folder, "MRHIER", {1: "child", 3: "parent", 4: "source"})
    edges = pd.DataFrame({end: links[end].map(code) for end in ("child", "parent")})
    if (edges := edges.assign(name=links["child"].map(name)).dropna()).empty:
        raise InputError(folder, f"has no hierarchy of {', '.join(_UMLS_SOURCES)}")
    return edges


def _rrf(folder: Path, name: str, columns: dict[int, str]) -> pd.DataFrame:
    """A release may split the file into parts, NAME.RRF.aa.gz and so on, at any byte."""
    files = sorted(folder.rglob(f"{name}.RRF*"))
    if not files:
        raise InputError(folder, f"is a folder, but has no {name}.RRF of the UMLS")
    whole = files[0].name in (f"{name}.RRF", f"{name}.RRF.gz")
    parts = files[:1] if whole else [file for file in files if file.parent == files[0].parent]
    source, rows = next(place for place in columns if columns[place] == "source"), []
    for line, cells in enumerate(
        csv.reader(_lines(parts), delimiter="|", quoting=csv.QUOTE_NONE), 1
    ):
        if cells and len(cells) <= max(columns):
            raise InputError(files[0], f"has too few columns for {name}", line)
        if cells and cells[source] in _UMLS_SOURCES:
            rows.append([cells[place] for place in columns])
    return pd.DataFrame(rows, columns=list(columns.values()), dtype=str)


def _lines(parts: Sequence[Path]) -> Iterable[str]:
    """The lines of the parts joined end to end."""
    unfinished = b""
    for part in parts:
        try:
            with xopen(part, "rb", threads=0) as file:
                for piece in file:
                    unfinished += piece
                    if piece.endswith(b"\n"):
                        yield unfinished.decode(errors="replace")
                        unfinished = b""
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(part, f"cannot be read to its end ({error})") from error
    yield unfinished.decode(errors="replace")


class Hierarchy:
    """A code's ancestors follow the edges, and for ATC and ICD-10 also the code's own letters."""

    def __init__(self, rows: pd.DataFrame) -> None:
        """`rows` are those of `read_hierarchies`, or just their child and parent."""
        self.rows, self.edges = rows, rows.loc[rows["parent"] != "", ["child", "parent"]]
        self.nodes = pd.Index(pd.concat([self.edges["child"], self.edges["parent"]]).unique())

    @cached_property
    def _ancestors(self) -> sparse.csr_array:
        return Dag.from_edges(self.nodes, self.edges).ancestors

    @cached_property
    def given(self) -> pd.DataFrame:
        """The edges that the user gave: those that are not in ICD's own trees."""
        return self.rows[(self.rows["level"] == "") & (self.rows["parent"] != "")]

    @cached_property
    def given_vocabularies(self) -> tuple[pd.Index, pd.Index]:
        """The vocabulary of each given edge's child, and that of its parent."""
        child, parent = (vocabulary_of(pd.Index(self.given[end])) for end in ("child", "parent"))
        return child, parent

    def pairs(self, codes: pd.Index) -> tuple[pd.Series, pd.Series]:
        """Two columns: a code, and that code itself or one of its ancestors."""
        unlisted = codes[self.nodes.get_indexer(codes) < 0]
        spelled = unlisted[unlisted.str.startswith(("ATC:", f"{ICD10}:"))]
        implied = [(code, above) for code in spelled for above in self._implied(code)]
        below, above = (
            codes.append(pd.Index([pair[end] for pair in implied], dtype=str)) for end in (0, 1)
        )
        places = self.nodes.get_indexer(above)
        listed = np.flatnonzero(places >= 0)
        rows, columns = self._ancestors[places[listed]].nonzero()
        below, above = below.append(below[listed[rows]]), above.append(self.nodes[columns])
        return pd.Series(below), pd.Series(above)

    def check_match(self, recorded: pd.Index, min_match: float) -> None:
        """Stop if, in a vocabulary, the user's edges and the `recorded` codes mostly differ.

        Either may rightly hold far more codes than the other, so the better-matched side counts.
        """
        child, parent = self.given_vocabularies
        # The bundled trees, and ATC's letters, already place the codes that such edges miss.
        needed = (child != parent) | ~child.isin([*REVISIONS, "ATC"])
        children = pd.Index(self.given["child"][needed].unique())
        vocabularies = vocabulary_of(recorded)
        for name, listed in children.groupby(vocabulary_of(children)).items():
            if len(ours := recorded[vocabularies == name]):
                matches = self.rollup(ours, listed)
                reached = matches.sum(axis=1) > 0
                share = max(reached.mean(), (matches.sum(axis=0) > 0).mean())
                if share < min_match:
                    sides = ("data.events", ours[~reached]), ("data.hierarchies", listed)
                    check_match(f"{name} codes", share, min_match, *sides)

    def _implied(self, code: str) -> list[str]:
        """Ancestors that a code's letters imply. In ICD-10, its longest prefix in the tree."""
        if code.startswith("ATC:"):
            return _atc_lineage(code)[:-1]
        return [prefix for prefix in icd.prefixes(code) if prefix in self.nodes][:1]

    def rollup(self, codes: pd.Index, onto: pd.Index) -> sparse.csr_array:
        """`codes` x `onto`: whether the second is the first, or an ancestor of it.

        `VOCABULARY:ROOT` is above every code of its vocabulary, with or without edges to it.
        """
        below, above = self.pairs(codes)
        roots = vocabulary_of(pd.Index(above)) + f":{ROOT}"
        rooted = ~roots.str.startswith(REVISIONS)  # ICD's own trees say what is under their roots
        below = pd.concat([below, below[rooted]])
        above = pd.concat([above, pd.Series(roots[rooted])])
        return incidence(below, above, codes, onto)
