"""Deciding which column is the id, the term and so on, from its cells. Headers only break ties."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.identifiers import ID_HEADERS, match_ids, spread
from ontotail.formats.layout import Names, column_named
from ontotail.formats.reader import Chosen, Table


class Roles:
    """A table's `columns` by number, and in `places` the column number that has each role."""

    def __init__(
        self, table: Table, names: Names, chosen: Chosen | None, among: Iterable[int] = ()
    ) -> None:
        self.table, self.names = table, names
        self.places = table.chosen_places(chosen)
        wanted = sorted({*(among or range(len(table.names))), *self.places.values()})
        self.columns = table.read({str(place): place for place in wanted}).rename(columns=int)

    @property
    def free(self) -> list[int]:
        return [place for place in self.columns if place not in self.places.values()]

    def values(self, place: int) -> pd.Index:
        return self.columns[place].cat.categories

    def named(self, role: str) -> list[int]:
        return [at for at in self.free if column_named(self.table.names[at], self.names) == role]

    def holding(self, test: Callable[[str], object], share: float = 0.5) -> list[int]:
        """The free columns where at least this `share` of distinct values pass the `test`."""
        passed = {at: [bool(test(text)) for text in spread(self.values(at))] for at in self.free}
        return [place for place, results in passed.items() if results and np.mean(results) >= share]

    def assign(self, role: str, candidates: Iterable[int]) -> None:
        """Of several candidates, take the one whose header names the role, or refuse."""
        if role in self.places or not (places := list(candidates)):
            return
        places = [place for place in places if place in self.named(role)] or places
        if not all(self._agree(places[0], other) for other in places[1:]):
            raise self.table.ambiguous(role, places)
        self.places[role] = places[0]

    def assign_id(self, known: pd.Index) -> None:
        """Take the column with most `known` ids, but not row numbers that match by chance."""
        free, named = self.free, self.named("id")
        numeric = [at for at in free if self.values(at).str.fullmatch(r"[\d.]*").all()]
        # Entrez's ids are numbers too, but long ones.
        long = [at for at in numeric if np.mean(self.values(at).str.fullmatch(r"\d{4,}|")) > 0.8]
        numbered = 0 in numeric and is_unnamed(self.table.names[0])
        if numbered and 1 in free:
            free, numbered = free[1:], False
        possible = named or free[: 1 + numbered] + long
        free = [place for place in free if place not in numeric or place in possible]
        if "id" in self.places or not free:
            self.require("id")
            return
        matched = {
            place: match_ids(self.values(place), known)[self.columns[place].cat.codes]
            for place in free
        }
        counts = {at: len(pd.unique(places[places >= 0])) for at, places in matched.items()}
        best = max(free, key=lambda place: (counts[place], place in named))
        rivals = [
            place
            for place, theirs in matched.items()
            if counts[place] * (1000 if place in named else 2) > counts[best]
            and ((theirs != matched[best]) & (theirs >= 0) & (matched[best] >= 0)).any()
        ]
        self.assign("id", sorted([best, *rivals]))

    def require(self, role: str, detail: str = "") -> None:
        if role not in self.places:
            headers = f"; its headers are {self.table.listed()}" * bool(self.table.layout.header)
            raise InputError(self.table.path, f"has no column for the {role}{detail}{headers}")

    def frame(self) -> pd.DataFrame:
        columns = {role: self.columns[at] for role, at in self.places.items() if role in self.names}
        return pd.DataFrame(columns)

    def _agree(self, first: int, second: int) -> bool:
        return bool(self.columns[first].astype(str).equals(self.columns[second].astype(str)))


def is_unnamed(header: str) -> bool:
    """Whether this is how pandas or R heads a column of row numbers."""
    return header in ("", "X", "...1", "index", "level_0") or header.startswith("Unnamed: ")


def is_id_header(header: str) -> bool:
    """`sample`, `Patient ID`, `mouse_id` or `donorID`, but not `lipid`."""
    return (
        bool(column_named(header, {"id": ID_HEADERS}))
        or header.lower().endswith(("_id", " id", ".id", "-id"))
        or (header.endswith(("Id", "ID")) and not header.isupper())
    )
