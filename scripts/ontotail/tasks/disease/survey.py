"""Facts about all events together: when each vocabulary's records end, and the codes' names."""

from typing import Any

import numpy as np
import pandas as pd

from ontotail.tasks.disease.codes import REVISIONS, vocabulary_of

# The last events are strays, such as mistyped years, if they follow a gap and are very few.
_GAP = pd.Timedelta(days=31)
_STRAY = 0.01


class Survey:
    def __init__(self) -> None:
        self._days: dict[str, pd.Series] = {}  # for each vocabulary, its events on each day
        self._names: dict[str, str] = {}

    def add(self, batch: pd.DataFrame) -> pd.DataFrame:
        """Count a batch's events, and pass it on."""
        code = batch["code"].cat
        place, vocabularies = pd.factorize(vocabulary_of(code.categories))
        counts = batch.groupby([place[code.codes], "date"]).size()
        for number, days in counts.groupby(level=0):
            name, days = vocabularies[number], days.droplevel(0)
            self._days[name] = (
                days.add(self._days[name], fill_value=0) if name in self._days else days
            )
        if "name" in batch:
            named = batch.drop_duplicates("code")
            self._names |= dict(zip(named["code"], named["name"], strict=True))
        return batch

    def describe(self) -> str:
        totals = pd.Series({name: days.sum() for name, days in self._days.items()}, dtype=float)
        return ", ".join(f"{name} ({count:,.0f})" for name, count in totals.nlargest(8).items())

    def record(self) -> dict[str, Any]:
        """The day on which each dated vocabulary's events end, and names that the files give."""
        last_days = {name: _last_day(days) for name, days in sorted(self._days.items())}
        names = {k: v for k, v in sorted(self._names.items()) if not k.startswith(REVISIONS)}
        return {"last_days": last_days, "names": names}


def _last_day(counts: pd.Series) -> str:
    counts = counts.sort_index()
    share_after = 1 - counts.cumsum() / counts.sum()
    before_gap = np.r_[(counts.index[1:] - counts.index[:-1]) > _GAP, True]
    return str(counts.index[before_gap & (share_after < _STRAY)][0].date())
