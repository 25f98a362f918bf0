"""Excel's .xlsx, through openpyxl."""

import csv
import datetime
import io
import warnings
import zipfile
from functools import lru_cache
from pathlib import Path

from ontotail.errors import InputError
from ontotail.formats.files import starts_with
from ontotail.limits import WORKBOOK_BYTES


def is_workbook(path: Path) -> bool:
    if not (starts_with(path, b"PK\3\4") and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def sheet_as_text(path: Path) -> str:
    """The one visible sheet that has cells, as tab-separated text with a line for each row."""
    status = path.stat()
    return _converted(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)  # a table is opened several times, and openpyxl is slow
def _converted(path: Path, *version: int) -> str:
    import openpyxl

    sheets = {}
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        WORKBOOK_BYTES.check(sum(part.file_size for part in zipfile.ZipFile(file).infolist()), path)
        try:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows
                text = io.StringIO()
                rows = (map(_as_text, row) for row in sheet.values)
                csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
                if sheet.sheet_state == "visible" and text.getvalue().strip('\t\n" '):
                    sheets[sheet.title] = text.getvalue()
        except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
            raise InputError(path, "is a damaged workbook") from error
    if len(sheets) > 1:
        raise InputError(path, f"has the sheets {', '.join(sheets)}; save the right one by itself")
    if not sheets:
        raise InputError(path, "is empty")
    return sheets.popitem()[1]


def _as_text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        value = value.date()
    return "" if value is None else " ".join(str(value).splitlines())
