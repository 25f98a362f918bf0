"""The account of what a data set kept, and what it dropped and why."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ontotail.errors import OntotailError


def file_rows(table: pd.DataFrame) -> int:
    """How many of a file's rows `table` comes from."""
    return table["file_row"].nunique() if "file_row" in table else len(table)


@dataclass
class Summary:
    rows: list[tuple[str, str, str, int]] = field(default_factory=list)

    def add(self, item: str, outcome: str, count: int, reason: str = "") -> None:
        self.rows.append((item, outcome, reason, int(count)))

    def dropped(self, item: str, counts: Mapping[str, int]) -> None:
        for reason, count in counts.items():
            self.add(item, "dropped", count, reason)

    def keep(
        self, item: str, table: pd.DataFrame, wanted: pd.Series | np.ndarray, reason: str
    ) -> pd.DataFrame:
        """The `wanted` rows of `table`. The others are counted under `reason`.

        Where one row of a file has become several, they share a value in the column `file_row`.
        Such a row is dropped only with its last part, and parts lost earlier are counted apart.
        """
        kept = table[wanted]
        lost = file_rows(table) - file_rows(kept)
        self.add(item, "dropped", lost, reason)
        if parts := len(table) - len(kept) - lost:
            self.add(item, "further terms dropped", parts, reason)
        return kept

    def close(self, item: str, kept: int) -> None:
        """Count what is left, check that read = kept + dropped, and log the account."""
        self.add(item, "kept", kept)
        counts = self.table().query("item == @item and count > 0")
        read, dropped = (counts[counts["outcome"] == x] for x in ("read", "dropped"))
        total = read["count"].sum()
        if total != kept + dropped["count"].sum():
            raise OntotailError(
                f"{item}: {total:,} were read, but {kept:,} kept and {dropped['count'].sum():,} "
                "dropped. This is a fault of ontotail's; please report it"
            )
        reasons = [
            f"{n:,}: {why}" for why, n in zip(dropped["reason"], dropped["count"], strict=True)
        ]
        details = f" (dropped {'; '.join(reasons)})" * bool(reasons)
        logging.getLogger(__name__).info(f"{item}: kept {kept:,} of {total:,}{details}")

    def table(self) -> pd.DataFrame:
        """Counts with the same item and reason, as from several shards, are summed."""
        rows = pd.DataFrame(self.rows, columns=["item", "outcome", "reason", "count"])
        totals = rows.groupby(["item", "outcome", "reason"], sort=False, as_index=False).sum()
        return totals.iloc[pd.factorize(totals["item"])[0].argsort(kind="stable")]
