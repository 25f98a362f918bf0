"""The account of what a data set kept, and what it dropped and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd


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
        """The `wanted` rows of `table`. The others are counted under `reason`."""
        self.add(item, "dropped", (~wanted).sum(), reason)
        return table[wanted]

    def table(self) -> pd.DataFrame:
        """Counts of the same thing, as shards give them, are added."""
        rows = pd.DataFrame(self.rows, columns=["item", "outcome", "reason", "count"])
        totals = rows.groupby(["item", "outcome", "reason"], sort=False, as_index=False).sum()
        return totals.iloc[pd.factorize(totals["item"])[0].argsort(kind="stable")]
