"""Dates as users' tables spell them. Messages quote no cell."""

from pathlib import Path

import pandas as pd

from ontotail.errors import InputError

_NO_DATE = ("", "NA", "N/A", "NAN", "NAT", "NULL", "NONE", "\\N")
_YEAR_FIRST = r"^(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)(?:\.0)?)(?:$|[T ])"
_MONTH_NAMED = ("%d%b%Y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")


def parse_dates(column: pd.Series, path: Path, layout: str | None = None) -> pd.Series:
    """Dates with no time of day. With no `layout`, only forms that cannot be misread are taken."""
    texts = pd.Series(column.cat.categories).str.upper()
    if layout:
        dates = pd.to_datetime(texts, format=layout, errors="coerce", exact=False)
    else:
        parts = texts.str.extract(_YEAR_FIRST)
        iso = parts[0] + "-" + parts[1].fillna(parts[3]) + "-" + parts[2].fillna(parts[4])
        dates = pd.to_datetime(iso, format="%Y-%m-%d", errors="coerce")
        for named in _MONTH_NAMED:
            dates = dates.fillna(pd.to_datetime(texts[dates.isna()], format=named, errors="coerce"))
    if (unread := (dates.isna() & ~texts.isin(_NO_DATE)).to_numpy()[column.cat.codes]).any():
        hint = "; put the year first, or for patients set cohort.date_format" * (not layout)
        cause = f"has a date that is not like {layout or '2014-03-31'}{hint}"
        raise InputError(path, cause, int(column.index[unread.argmax()]))
    return pd.Series(dates.dt.normalize().to_numpy("M8[s]")[column.cat.codes], column.index)
