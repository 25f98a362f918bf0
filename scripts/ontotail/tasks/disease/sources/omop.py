"""The tables of the OMOP Common Data Model (version 5), as events.

A clinical row takes the first code that it has of these:

1. its source concept, if `concept` shows that to be of a standard billing vocabulary;
2. its source value, if that is a code of such a vocabulary;
3. its standard concept, by the vocabulary and code in `concept`;
4. the id of its standard concept.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.formats.dates import parse_dates
from ontotail.tasks.disease.codebook import revisions_with
from ontotail.tasks.disease.codes import ICD9, ICD10, REVISIONS, vocabulary_name
from ontotail.tasks.disease.sources.tables import (
    Batches,
    events,
    files_of,
    numbers,
    require,
    rows_of,
    stacked,
)

# By the prefix of their columns: the table, and the column of its dates.
_TABLES = {
    "condition": ("condition_occurrence", "condition_start_date"),
    "procedure": ("procedure_occurrence", "procedure_date"),
    "drug": ("drug_exposure", "drug_exposure_start_date"),
}
# For each table, its vocabulary, and the code that each column of dates gives.
_SPANS = {
    "observation_period": (
        "ENROLMENT",
        {"observation_period_start_date": "START", "observation_period_end_date": "END"},
    ),
    "death": ("DEATH", {"death_date": ""}),
}
_SOURCE_VALUES = {
    "procedure": {
        "CPT": r"\d{4}[\dFTU]|[A-V]\d{4}",
        "ICD10PCS": r"(?=.*[A-Z])[\dBCDFGHX][\dA-Z]{6}",
        "ICD9PROC": r"\d\d\.?\d\d?",
    },
    "drug": {"NDC": r"\d{11}|\d{4,5}-\d{3,4}-\d\d?"},
}
_BILLING = (*REVISIONS, *_SOURCE_VALUES["procedure"], *_SOURCE_VALUES["drug"])
_ICD10_ADOPTED = pd.Timestamp("2015-10-01")  # in the United States
_FACTS = {
    "gender_concept_id": "SEX",
    "race_concept_id": "RACE",
    "ethnicity_concept_id": "ETHNICITY",
}
_SEXES = {"8507": "M", "8532": "F"}


def read(folder: Path, date_format: str | None) -> Batches:
    require(folder, "OMOP", "person")
    yield from _people(folder)
    for table, (vocabulary, codes) in _SPANS.items():
        for path, batch in rows_of(files_of(folder, table), ["person_id", *codes]):
            dates = {code: parse_dates(batch[x], path, date_format) for x, code in codes.items()}
            yield path, stacked(events(batch["person_id"], dates[x], vocabulary, x) for x in dates)
    concepts = _concepts(folder)
    for domain, (table, dated) in _TABLES.items():
        columns = [f"{domain}_{x}" for x in ("source_concept_id", "source_value", "concept_id")]
        for path, batch in rows_of(files_of(folder, table), ["person_id", dated], columns):
            date = parse_dates(batch[dated], path, date_format)
            cells = batch.reindex(columns=columns, fill_value="").astype("category")
            cells = cells.assign(late=date >= _ICD10_ADOPTED)
            which = cells.groupby(list(cells), sort=False).ngroup()
            coded = _codes(domain, cells[~which.duplicated()], concepts)
            coded = coded.iloc[which].set_axis(batch.index)
            yield path, events(batch["person_id"], date, coded["vocabulary"], coded["code"])


def _people(folder: Path) -> Batches:
    """A birth with no month or day is on the first."""
    required, optional = ["person_id", "year_of_birth"], ["month_of_birth", "day_of_birth", *_FACTS]
    for path, batch in rows_of(files_of(folder, "person"), required, optional):
        patient, values = batch["person_id"], batch.iloc[:, 1:].apply(numbers)
        birth = values.reindex(columns=[f"{unit}_of_birth" for unit in ("year", "month", "day")])
        birth = birth.set_axis(["year", "month", "day"], axis=1).fillna({"month": 1, "day": 1})
        parts = [events(patient, pd.to_datetime(birth, errors="coerce"), "BIRTH", "")]
        for name in batch.columns.intersection(list(_FACTS)):
            codes = batch[name].map(lambda concept: _SEXES.get(concept, concept))
            parts.append(events(patient, pd.NaT, _FACTS[name], codes)[values[name] > 0])
        yield path, stacked(parts)


def _concepts(folder: Path) -> pd.DataFrame:
    """The vocabulary and code of each concept, by id. Concept 0 means that none matched."""
    columns = ["vocabulary_id", "concept_code"]
    parts = [
        batch[columns].astype(str).set_axis(numbers(batch["concept_id"]))
        for _, batch in rows_of(files_of(folder, "concept"), ["concept_id", *columns])
    ]
    table = pd.concat(parts) if parts else pd.DataFrame(columns=columns, index=np.empty(0))
    return table[(table.index > 0) & ~table.index.duplicated()]


def _codes(domain: str, cells: pd.DataFrame, concepts: pd.DataFrame) -> pd.DataFrame:
    """`cells` has the source concept, source value, concept, and whether ICD-10 was in use."""
    source, value, concept, late = (cells[name] for name in cells)
    looked_up = (
        concepts.reindex(numbers(ids)).fillna("").to_numpy().tolist() for ids in (source, concept)
    )
    rows = zip(*looked_up, value.astype(str).str.upper(), numbers(concept), late, strict=True)
    codes = [_code(domain, *row) for row in rows]
    return pd.DataFrame(codes, columns=["vocabulary", "code"], dtype="category")


def _code(
    domain: str, source: list[str], standard: list[str], value: str, concept: float, late: bool
) -> list[str]:
    if vocabulary_name(source[0]) in _BILLING:
        return source
    if domain == "condition" and revisions_with(value):
        # `CodeBook` corrects this guess, and refuses a file whose dates do not tell the revision.
        return [ICD10 if late else ICD9, value]
    for vocabulary, shape in _SOURCE_VALUES.get(domain, {}).items():
        if re.fullmatch(shape, value):
            return [vocabulary, value]
    vocabulary, code = standard if standard[0] else source
    if vocabulary:
        return [
            "SNOMEDPROC" if (vocabulary, domain) == ("SNOMED", "procedure") else vocabulary,
            code,
        ]
    return [f"OMOP{domain}", f"{concept:.0f}" if concept > 0 else ""]
