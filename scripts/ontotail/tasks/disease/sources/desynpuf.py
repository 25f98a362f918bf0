"""CMS's DE-SynPUF claims, as events."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.dates import parse_dates
from ontotail.tasks.disease.sources.tables import Batches, events, rows_of, stacked

# A stay's diagnoses are known only when it ends, so the first of these that it has is its date.
_DATES = ("CLM_THRU_DT", "NCH_BENE_DSCHRG_DT", "CLM_FROM_DT", "CLM_ADMSN_DT", "SRVC_DT")
_CODES = {
    "ADMTNG_ICD9_DGNS_CD": "ICD9CM",
    **{f"{line}ICD9_DGNS_CD_{n}": "ICD9CM" for line in ("", "LINE_") for n in range(1, 14)},
    "ICD9_PRCDR_CD_1": "ICD9PROC",
    # These hold diagnoses in place of procedures, so they are features of their own kind.
    **{f"ICD9_PRCDR_CD_{n}": "SYNPUFOTHER" for n in range(2, 7)},
    **{f"HCPCS_CD_{n}": "CPT" for n in range(1, 46)},
    "PROD_SRVC_ID": "NDC",
}
_STATIC = {"BENE_SEX_IDENT_CD": "SEX", "BENE_RACE_CD": "RACE"}
_COVERED = "BENE_HI_CVRAGE_TOT_MONS"
_BENEFICIARY = (*_STATIC, "BENE_BIRTH_DT", "BENE_DEATH_DT", "SP_STATE_CODE", _COVERED)


def files_of(folder: Path) -> list[Path]:
    return sorted(folder.rglob("DE1_0_*.csv*"))


def read(folder: Path) -> Batches:
    for path in files_of(folder):
        if year := re.search(r"_(\d{4})_Beneficiary", path.name):
            for _, batch in rows_of([path], ["DESYNPUF_ID", *_BENEFICIARY]):
                yield path, stacked(_beneficiaries(batch, path, int(year[1])))
        else:
            for _, batch in rows_of([path], ["DESYNPUF_ID"], [*_DATES, *_CODES]):
                yield path, stacked(_claims(batch, path))


def _claims(batch: pd.DataFrame, path: Path) -> Iterator[pd.DataFrame]:
    dates = [parse_dates(batch[name], path) for name in _DATES if name in batch]
    codes = batch[batch.columns.intersection(list(_CODES))]
    if not dates or codes.columns.empty:
        raise InputError(path, "lacks DE-SynPUF's columns of dates or of codes")
    patient, date = batch["DESYNPUF_ID"], pd.concat(dates, axis=1).bfill(axis=1).iloc[:, 0]
    for name in codes:
        yield events(patient, date, _CODES[name], codes[name])[codes[name] != ""]
    # A claim with no code at all is counted among the dropped events.
    yield events(patient, date, "", "")[(codes == "").all(axis=1)]


def _beneficiaries(batch: pd.DataFrame, path: Path, year: int) -> Iterator[pd.DataFrame]:
    """A summary file describes its whole year, so what can change is dated to the year's end."""
    patient = batch["DESYNPUF_ID"]
    first, last = pd.Timestamp(year, 1, 1), pd.Timestamp(year, 12, 31)
    born, died = (parse_dates(batch[f"BENE_{name}_DT"], path) for name in ("BIRTH", "DEATH"))
    for name, vocabulary in _STATIC.items():
        yield events(patient, pd.NaT, vocabulary, batch[name])
    yield events(patient, born, "BIRTH", "")
    yield events(patient, died, "DEATH", "").dropna()
    yield events(patient, last, "STATE", batch["SP_STATE_CODE"])
    # The file does not say which months were covered, unless all were.
    covered = patient[batch[_COVERED] == "12"]
    yield events(covered, first, "ENROLMENT", "START")
    yield events(covered, last, "ENROLMENT", "END")
