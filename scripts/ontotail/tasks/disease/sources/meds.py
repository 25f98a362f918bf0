"""A data set in MEDS, the Medical Event Data Standard, as events."""

import re
from pathlib import Path

import pandas as pd

from ontotail.formats.dates import parse_dates
from ontotail.formats.reader import read_batches
from ontotail.tasks.disease.sources.tables import Batches

_COLUMNS = {"patient": ("subjectid", "patientid"), "time": (), "code": ()}
# The vocabulary and the code of `DIAGNOSIS//ICD//9//49390`, or of `ICD9CM/493.90`.
_CODE = re.compile(r"^((?:DIAGNOSIS|PROCEDURE)//ICD//\d+|[^/]*)/*(.*)", re.DOTALL)


def files_of(folder: Path) -> list[Path]:
    return sorted((folder / "data").rglob("[!.]*.parquet"))


def read(folder: Path) -> Batches:
    for path in files_of(folder):
        for batch in read_batches(path, _COLUMNS):
            parts = batch["code"].cat.categories.str.extract(_CODE).astype("category")
            parts = parts.set_axis(["vocabulary", "code"], axis=1).iloc[batch["code"].cat.codes]
            table = pd.concat([batch["patient"], parts.set_axis(batch.index)], axis=1)
            yield path, table.assign(date=parse_dates(batch["time"], path))
