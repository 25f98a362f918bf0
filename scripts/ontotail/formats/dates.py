"""Parsing the dates in users' tables. Messages never quote a cell, which may be a patient's."""

import re
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError, OntotailError

_NO_DATE = ("", ".", "NA", "N/A", "NAN", "NAT", "NULL", "NONE", "\\N")
_YEAR_FIRST = r"^(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)(?:\.0)?)(?:$|[T ])"
_MONTH_NAMED = ("%d%b%Y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_TIME_OF_DAY = r"[T :]\s*\d\d?:\d\d(:\d\d(\.\d+)?)?\s*([AP]M|Z|UTC|[+-]\d\d:?\d\d)?$"


def check_format(layout: str) -> str:
    """Refuses a format that leaves out the day, the month or the year, or gives one twice."""
    fields = re.findall("%(.?)", layout)
    once = all(sum(map(fields.count, letters)) == 1 for letters in ("d", "mbB", "yY"))
    if not once or len(set(fields)) < len(fields) or not set(fields) <= set("dmbByYHMS"):
        raise OntotailError(
            "a date format must give the day (%d), the month (%m, %b or %B) and the year "
            "(%Y or %y) once each, and nothing else but %H, %M and %S"
        )
    return layout


def parse_dates(column: pd.Series, path: Path, layout: str | None = None) -> pd.Series:
    """Dates with no time of day. With no `layout`, only forms that cannot be misread are taken."""
    texts = pd.Series(column.cat.categories, dtype=str).str.upper()
    dates = _in_format(texts, check_format(layout)) if layout else _unambiguous(texts)
    if (unread := (dates.isna() & ~texts.isin(_NO_DATE)).to_numpy()[column.cat.codes]).any():
        hint = "; put the year first, or for patients set cohort.date_format" * (not layout)
        cause = f"has a date that is not like {layout or '2014-03-31'}{hint}"
        raise InputError(path, cause, int(column.index[unread.argmax()]))
    return pd.Series(dates.dt.normalize().to_numpy("M8[s]")[column.cat.codes], column.index)


def _unambiguous(texts: pd.Series) -> pd.Series:
    parts = texts.str.extract(_YEAR_FIRST)
    iso = parts[0] + "-" + parts[1].fillna(parts[3]) + "-" + parts[2].fillna(parts[4])
    dates = pd.to_datetime(iso, format="%Y-%m-%d", errors="coerce")
    for named in _MONTH_NAMED if (dates.isna() & ~texts.isin(_NO_DATE)).any() else ():
        rest = texts[dates.isna()].str.replace(_TIME_OF_DAY, "", regex=True)
        dates = dates.fillna(pd.to_datetime(rest, format=named, errors="coerce"))
    return dates


def _in_format(texts: pd.Series, layout: str) -> pd.Series:
    """The whole cell must fit, though a time of day may follow the date."""
    if "%H" not in layout:
        texts = texts.str.replace(_TIME_OF_DAY, "", regex=True)
    dates = pd.to_datetime(texts, format=layout, errors="coerce")
    if re.search("%[dmyY]%[dmyY]", layout):
        # With no separators, 1122014 has lost a zero, and could be January or November.
        dates = dates.where(dates.dt.strftime(layout).str.upper() == texts)
    if not layout.startswith("%Y"):
        # The date columns of Parquet files and workbooks arrive in this form.
        dates = dates.fillna(pd.to_datetime(texts, format="%Y-%m-%d", errors="coerce"))
    return dates
