"""The hospital tables of MIMIC-IV, as events.

Diagnoses and procedures are coded for billing once a stay has ended, so they take its last day.
"""

from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.dates import parse_dates
from ontotail.tasks.disease.sources.tables import (
    Batches,
    events,
    files_of,
    numbers,
    require,
    rows_of,
    stacked,
)

_BILLED = {
    "diagnoses_icd": {9: "ICD9CM", 10: "ICD10CM"},
    "procedures_icd": {9: "ICD9PROC", 10: "ICD10PCS"},
}


def read(folder: Path, date_format: str | None) -> Batches:
    require(folder, "MIMIC-IV", "patients", "admissions")
    yield from _patients(folder, date_format)
    stays = []
    columns = ["subject_id", "hadm_id", "admittime", "dischtime", "admission_type"]
    for path, batch in rows_of(files_of(folder, "admissions"), columns):
        admitted, left = (
            parse_dates(batch[x], path, date_format) for x in ("admittime", "dischtime")
        )
        stays.append(left.set_axis(numbers(batch["hadm_id"])))
        yield path, events(batch["subject_id"], admitted, "ADMISSION", batch["admission_type"])
    if not stays:
        raise InputError(folder, "has no admission, so its diagnoses have no dates")
    discharged = pd.concat(stays).groupby(level=0).max()

    def end_of_stay(batch: pd.DataFrame) -> object:
        return discharged.reindex(numbers(batch["hadm_id"])).to_numpy()

    for table, vocabularies in _BILLED.items():
        columns = ["subject_id", "hadm_id", "icd_code", "icd_version"]
        for path, batch in rows_of(files_of(folder, table), columns):
            names = numbers(batch["icd_version"]).map(vocabularies).fillna("").astype(str)
            yield path, events(batch["subject_id"], end_of_stay(batch), names, batch["icd_code"])
    columns = ["subject_id", "hadm_id", "hcpcs_cd"]
    for path, batch in rows_of(files_of(folder, "hcpcsevents"), columns):
        yield path, events(batch["subject_id"], end_of_stay(batch), "CPT", batch["hcpcs_cd"])
    columns = ["subject_id", "starttime", "ndc"]
    for path, batch in rows_of(files_of(folder, "prescriptions"), columns):
        started = parse_dates(batch["starttime"], path, date_format)
        yield path, events(batch["subject_id"], started, "NDC", batch["ndc"].map(_ndc))


def _ndc(text: str) -> str:
    """In 11 digits, also if the column was saved as numbers. 0 means that there is no code."""
    number = pd.to_numeric(text, errors="coerce")
    return "" if number == 0 else f"{number:011.0f}" if number > 0 else text


def _patients(folder: Path, date_format: str | None) -> Batches:
    """A patient was `anchor_age` years old in `anchor_year`, on the patient's shifted calendar."""
    columns = ["subject_id", "gender", "anchor_age", "anchor_year", "dod"]
    for path, batch in rows_of(files_of(folder, "patients"), columns):
        patient = batch["subject_id"]
        year = numbers(batch["anchor_year"]) - numbers(batch["anchor_age"])
        born = pd.to_datetime({"year": year, "month": 1, "day": 1}, errors="coerce")
        facts = [
            events(patient, pd.NaT, "SEX", batch["gender"]),
            events(patient, born, "BIRTH", "").dropna(),
            events(patient, parse_dates(batch["dod"], path, date_format), "DEATH", "").dropna(),
        ]
        yield path, stacked(facts)
