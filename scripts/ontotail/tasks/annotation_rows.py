"""Filtering an annotation file to the rows that can become labels, and counting the others."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ontotail.errors import InputError, check_match
from ontotail.formats.annotations import NEGATION, read_annotations
from ontotail.formats.gaf import ECO, recoded
from ontotail.formats.identifiers import MISSING, TermFinder, match_ids
from ontotail.formats.reader import Chosen
from ontotail.ontology import Ontology
from ontotail.tasks.summary import Summary, file_rows

# `Summary.keep` for one item
Keep: TypeAlias = Callable[[pd.DataFrame, pd.Series | np.ndarray, str], pd.DataFrame]


@dataclass(frozen=True)
class RowFilter:
    obo: Path
    ontology: Ontology
    retired: dict[str, str | None]
    evidence: Collection[str] | None  # the codes to keep; None keeps every row
    summary: Summary
    needs: str = "sequence"  # what an id must have, to be used
    columns: Chosen | None = None  # data.columns
    min_match: float = 0.5

    @cached_property
    def finder(self) -> TermFinder:
        return TermFinder(self.ontology, self.retired)

    def usable(self, path: Path, source: Path, ids: pd.Index, item: str) -> pd.DataFrame:
        """The rows whose `id` is among the `ids` of `source`, and whose `label` is in the ontology.

        A cell with several terms gives a row for each. The other rows are counted under `item`.
        """
        rows = read_annotations(path, self.finder, ids, self.columns)
        return self.checked(rows, path, source, ids, item)

    def checked(
        self, rows: pd.DataFrame, path: Path, source: Path, ids: pd.Index, item: str
    ) -> pd.DataFrame:
        """Like `usable`, for rows that are already read. They need `id` and `term`."""
        self.summary.add(item, "read", len(rows))
        if rows.empty:
            raise InputError(path, "holds no annotation")
        keep = partial(self.summary.keep, item)
        text = [name for name in ("id", "term", "evidence", "qualifier", "taxon") if name in rows]
        rows = self._asserted(rows.astype(dict.fromkeys(text, "category")), path, keep)
        rows = self._with_known_id(rows, path, source, ids, keep)
        rows = self._with_current_term(rows, path, keep)
        moved = "alt_id or replaced_by mapped to the current term"
        self.summary.add(item, "changed", rows["moved"].sum(), moved)
        if "taxon" in rows:
            rows["taxon"] = recoded(
                rows["taxon"], lambda taxa: taxa.astype(str).str.extract(r"(\d+)", expand=False)
            )
        return rows if "citation" in rows else rows.assign(citation="")

    def counted(self, rows: pd.DataFrame, item: str) -> pd.DataFrame:
        """Drop repeated (id, label) pairs, and check that every row of `item` is accounted for."""
        first = ~rows.duplicated(["id", "label"])
        distinct = self.summary.keep(item, rows, first, "repeats an id and term")
        self.summary.close(item, file_rows(distinct))
        return distinct

    def _asserted(self, rows: pd.DataFrame, path: Path, keep: Keep) -> pd.DataFrame:
        """The rows that state a term, with evidence of a wanted kind."""
        if "value" in rows:
            rows = keep(rows, rows["value"] != "unknown", "a label is unknown")
            rows = keep(rows, rows["value"] != "0", "its value is 0")
        blank = _where(
            rows["term"], lambda x: x.lower() in MISSING and x not in self.finder.current
        )
        if blank.all():
            raise InputError(path, "holds no annotation")
        if blank.any():
            rows = keep(rows, ~blank, "has no term")
        if "qualifier" in rows:
            negated = _where(rows["qualifier"], re.compile(NEGATION, re.IGNORECASE).search)
            rows = keep(rows, ~negated, "NOT qualifier")
        found = ""
        if "evidence" in rows and self.evidence is not None:
            found = "; it has " + ", ".join(map(repr, rows["evidence"].unique()[:3]))
            rows = keep(rows, self._accepted(rows, path), "evidence code not in labels.evidence")
        if rows.empty:
            codes = ", ".join(self.evidence or ())
            raise InputError(path, f"no row is left by NOT and labels.evidence ({codes}){found}")
        return rows

    def _accepted(self, rows: pd.DataFrame, path: Path) -> np.ndarray:
        """A cell may list several codes. One is enough, if they are all about one term."""

        def wanted(cell: str) -> list[bool]:
            codes = re.findall(r"ECO:\d+|(?:^|(?<=[,;|])) ?[A-Z]+", cell.upper().replace("_", ":"))
            return [ECO.get(code, code.strip()) in (self.evidence or ()) for code in codes]

        accepted = _where(rows["evidence"], lambda cell: any(wanted(cell)))
        mixed = rows.loc[accepted & ~_where(rows["evidence"], lambda x: all(wanted(x))), "term"]
        if len(mixed) and (several := _where(mixed, lambda x: self.finder.in_cell(x)[1:])).any():
            cause = "has several terms and several evidence codes; give each term a row of its own"
            raise InputError(path, cause, int(mixed.index[several.argmax()]))
        return accepted

    def _with_known_id(
        self, rows: pd.DataFrame, path: Path, source: Path, known: pd.Index, keep: Keep
    ) -> pd.DataFrame:
        places = id_places(rows["id"], known)
        if "product" in rows:  # column 17 of a complex could name one of its subunits
            other = (places < 0) & _where(
                rows["type"], re.compile(r"(?i)complex|(?<!^m)rna").search
            )
            rows, places = keep(rows, ~other, "a complex or an RNA"), places[~other]
            places = np.where(places >= 0, places, id_places(rows["product"], known))
            if 2 * (places >= 0).sum() < len(places):
                places = _by_other_names(rows, places, known)
        share = (places >= 0).sum() / max(len(places), 1)
        unmatched = rows["id"][places < 0][:10_000].unique()
        check_match("ids", share, self.min_match, (path, unmatched), (source, known))
        rows = keep(rows, places >= 0, f"id has no {self.needs}")
        return rows.assign(id=known.array.take(places[places >= 0]))

    def _with_current_term(self, rows: pd.DataFrame, path: Path, keep: Keep) -> pd.DataFrame:
        """A row for each term of a cell. `moved` marks the terms that were retired."""
        cell_of_row, cells = pd.factorize(rows["term"])
        lists = [self.finder.in_cell(cell, bare=True) or [cell] for cell in cells.tolist()]
        term_of_part, terms = pd.factorize(pd.Series(list(chain(*lists)), dtype=str))
        sizes = np.fromiter(map(len, lists), int)
        parts = cell_of_row
        if sizes.max() > 1:
            row = np.repeat(np.arange(len(rows)), sizes[cell_of_row])
            within = np.arange(len(row)) - np.searchsorted(row, row)
            parts = (sizes.cumsum() - sizes)[cell_of_row[row]] + within
            rows = rows.iloc[row].assign(file_row=row)
        term = term_of_part[parts]
        labels = pd.Index([self.finder.current.get(x) for x in terms.tolist()], dtype=str)
        defined = np.array([x in self.finder.current for x in terms.tolist()])
        rows = rows.assign(label=labels.array.take(term), moved=(terms != labels)[term])
        usable, rows = file_rows(rows), keep(rows, defined[term], "term is not in the ontology")
        examples = (path, terms[~defined]), (self.obo, self.ontology.terms.index)
        check_match("terms", file_rows(rows) / usable, self.min_match, *examples)
        rows = keep(rows, rows["label"].notna(), "term is obsolete, with no replacement")
        if rows.empty:
            raise InputError(path, f"has only terms that are obsolete in {self.obo}")
        return rows


def id_places(column: pd.Series, known: pd.Index) -> np.ndarray:
    """Each row's place among the `known` ids, or -1."""
    return np.append(match_ids(column.cat.categories, known), -1)[column.cat.codes]


def _by_other_names(rows: pd.DataFrame, places: np.ndarray, known: pd.Index) -> np.ndarray:
    """Match a GAF's remaining genes by symbol, or else by synonym, where that is one-to-one."""
    for column in ("gene", "synonyms"):
        genes = rows.loc[places < 0, ["id", column]].drop_duplicates().astype(str)
        names = genes.set_index("id")[column].str.split("|").explode().astype("category")
        pairs = pd.DataFrame({"gene": names.index, "place": id_places(names, known)})
        pairs = pairs[(pairs["place"] >= 0) & ~pairs["place"].isin(places)].drop_duplicates()
        pairs = pairs[
            ~(pairs.duplicated("gene", keep=False) | pairs.duplicated("place", keep=False))
        ]
        found = pairs.set_index("gene")["place"].reindex(rows["id"].cat.categories, fill_value=-1)
        places = np.where(places >= 0, places, found.to_numpy()[rows["id"].cat.codes])
    return places


def _where(column: pd.Series, test: Callable[[str], object]) -> np.ndarray:
    """A mask of the rows whose cell passes the `test`, which is run once for each category."""
    passed = [bool(test(text)) for text in column.cat.categories.tolist()]
    return np.array([*passed, False])[column.cat.codes]
