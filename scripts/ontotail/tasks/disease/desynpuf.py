"""CMS's DE-SynPUF claims, as events."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ontotail.errors import InputError
from ontotail.formats.dates import parse_dates
from ontotail.formats.large_tables import read_batches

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


def read(files: Sequence[Path]) -> Iterator[pd.DataFrame]:
    for path in files:
        year = re.search(r"_(\d{4})_Beneficiary", path.name)
        needed = _named(_BENEFICIARY if year else ())
        others = {} if year else _named([*_DATES, *_CODES])
        for batch in read_batches(path, {"patient": ("desynpufid",), **needed}, others):
            parts = _beneficiaries(batch, path, int(year[1])) if year else _claims(batch, path)
            if len(batch):
                yield _stacked(list(parts))


def _named(columns: Sequence[str]) -> dict[str, tuple[str]]:
    return {name: (name.replace("_", "").lower(),) for name in columns}


def _claims(batch: pd.DataFrame, path: Path) -> Iterator[pd.DataFrame]:
    dates = [parse_dates(batch[name], path) for name in _DATES if name in batch]
    if not dates or not batch.columns.isin(list(_CODES)).any():
        raise InputError(path, "lacks DE-SynPUF's columns of dates or of codes")
    date = pd.concat(dates, axis=1).bfill(axis=1).iloc[:, 0]
    for name in batch.columns.intersection(list(_CODES)):
        yield _events(batch, date, _CODES[name], batch[name])[batch[name] != ""]


def _beneficiaries(batch: pd.DataFrame, path: Path, year: int) -> Iterator[pd.DataFrame]:
    """A summary file describes its whole year, so what can change is dated to the year's end."""
    first, last = pd.Timestamp(year, 1, 1), pd.Timestamp(year, 12, 31)
    born, died = (parse_dates(batch[f"BENE_{name}_DT"], path) for name in ("BIRTH", "DEATH"))
    for name, vocabulary in _STATIC.items():
        yield _events(batch, pd.NaT, vocabulary, batch[name])
    yield _events(batch, born, "BIRTH", "")
    yield _events(batch, died, "DEATH", "").dropna()
    yield _events(batch, last, "STATE", batch["SP_STATE_CODE"])
    # The file does not say which months were covered, unless all were.
    covered = batch[batch[_COVERED] == "12"]
    yield _events(covered, first, "ENROLMENT", "START")
    yield _events(covered, last, "ENROLMENT", "END")


def _events(batch: pd.DataFrame, date: object, vocabulary: str, code: object) -> pd.DataFrame:
    events = batch[["patient"]].assign(date=date, vocabulary=vocabulary, code=code)
    return events.astype({"date": "M8[s]", "vocabulary": "category", "code": "category"})


def _stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    parts = [part for part in parts if len(part)] or parts[:1]
    texts = ("patient", "vocabulary", "code")
    columns = {name: union_categoricals([part[name] for part in parts]) for name in texts}
    return pd.DataFrame(columns).assign(date=np.concatenate([part["date"] for part in parts]))
