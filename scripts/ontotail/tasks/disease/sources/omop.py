"""The tables of the OMOP Common Data Model (version 5), as events.

A clinical row takes the first code that it has of these:

1. its source concept, if `concept` shows that to be of a standard billing vocabulary;
2. its source value, if that is a code of such a vocabulary;
3. its standard concept, by the vocabulary and code in `concept`;
4. the id of its standard concept.

OMOP files a row under the domain of its standard concept. So many ICD diagnoses, such as a history
of a disease or a screening, lie among the procedures, observations and measurements. Of the last
two tables, only those diagnoses are taken.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.errors import InputError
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
    "observation": ("observation", "observation_date"),
    "measurement": ("measurement", "measurement_date"),
}
_FOR_DIAGNOSES_ONLY = ("observation", "measurement")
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
# Outside the conditions, `G0439` or `50912` is more likely HCPCS or a local id than a diagnosis.
_CLEARLY_A_DIAGNOSIS = re.compile(r"[VZ].*|\w{3,4}\.\w+")
_EITHER_REVISION = "ICD"
_ICD10_ADOPTED = pd.Timestamp("2015-10-01")  # in the United States
_FACTS = {
    "gender_concept_id": "SEX",
    "race_concept_id": "RACE",
    "ethnicity_concept_id": "ETHNICITY",
}
_SEXES = {8507: "M", 8532: "F"}


def read(folder: Path, date_format: str | None) -> Batches:
    require(folder, "OMOP", "person")
    places = sorted({re.sub(r"/\w+=[^/]*", "", str(x.parent)) for x in files_of(folder, "person")})
    if len(places) > 1:  # other than the partitions of one table
        cause = f"has a table person in {places[0]} and in {places[1]}, whose ids could collide"
        raise InputError(folder, f"{cause}; give the folder of one database")
    yield from _people(folder)
    for table, (vocabulary, codes) in _SPANS.items():
        for path, batch in rows_of(files_of(folder, table), ["person_id", *codes]):
            dates = {code: parse_dates(batch[x], path, date_format) for x, code in codes.items()}
            yield path, stacked(events(batch["person_id"], dates[x], vocabulary, x) for x in dates)
    concepts = _concepts(folder)
    for domain, (table, dated) in _TABLES.items():
        columns = [f"{domain}_{x}" for x in ("source_concept_id", "source_value", "concept_id")]
        for path, batch in rows_of(files_of(folder, table), ["person_id", dated], columns):
            cells = batch.reindex(columns=columns, fill_value="").astype("category")
            vocabulary, code = _codes(domain, cells, concepts)
            unused = ~vocabulary.isin([*REVISIONS, _EITHER_REVISION])
            unused &= domain in _FOR_DIAGNOSES_ONLY
            date = parse_dates(batch[dated].mask(unused, ""), path, date_format)
            # `CodeBook` corrects this guess, and refuses a file whose dates contradict its codes.
            unsure = vocabulary == _EITHER_REVISION
            vocabulary = vocabulary.cat.set_categories(vocabulary.cat.categories.union(REVISIONS))
            vocabulary = vocabulary.mask(unsure, ICD9).mask(
                unsure & (date >= _ICD10_ADOPTED), ICD10
            )
            yield path, events(batch["person_id"], date, vocabulary, code).assign(unused=unused)


def _people(folder: Path) -> Batches:
    """A birth with no month or day, or with a 0 for it, is on the first."""
    birth_columns = {f"{unit}_of_birth": unit for unit in ("year", "month", "day")}
    required, optional = ["person_id", "year_of_birth"], ["month_of_birth", "day_of_birth", *_FACTS]
    for path, batch in rows_of(files_of(folder, "person"), required, optional):
        patient, values = batch["person_id"], batch.drop(columns="person_id").apply(numbers)
        birth = values.reindex(columns=list(birth_columns)).rename(columns=birth_columns)
        birth = birth.where(birth > 0).fillna({"month": 1, "day": 1})
        parts = [events(patient, pd.to_datetime(birth, errors="coerce"), "BIRTH", "")]
        for name in batch.columns.intersection(list(_FACTS)):
            codes = values[name].map(lambda concept: _SEXES.get(concept, f"{concept:.0f}"))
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


def _codes(domain: str, cells: pd.DataFrame, concepts: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each row's vocabulary and code, from its source concept, source value and concept."""
    group = cells.groupby(list(cells), sort=False).ngroup()
    source, value, concept = (column[~group.duplicated()] for _, column in cells.items())
    looked_up = (
        concepts.reindex(numbers(ids)).fillna("").to_numpy().tolist() for ids in (source, concept)
    )
    rows = zip(*looked_up, value.astype(str).str.upper(), numbers(concept), strict=True)
    codes = pd.DataFrame([_code(domain, *row) for row in rows], dtype="category")
    codes = codes.iloc[group].set_axis(cells.index)
    return codes[0], codes[1]


def _code(
    domain: str, source: list[str], standard: list[str], value: str, concept: float
) -> list[str]:
    """`source`, `standard` and the result are each a vocabulary and a code."""
    if (name := vocabulary_name(source[0])) in _BILLING:
        return [name, source[1]]
    if (domain == "condition" or _CLEARLY_A_DIAGNOSIS.fullmatch(value)) and revisions_with(value):
        return [_EITHER_REVISION, value]
    for vocabulary, shape in _SOURCE_VALUES.get(domain, {}).items():
        if re.fullmatch(shape, value):
            return [vocabulary, value]
    vocabulary, code = standard if standard[0] else source
    if (vocabulary, domain) == ("SNOMED", "procedure"):
        return ["SNOMEDPROC", code]  # apart from the conditions, so that they do not become labels
    if vocabulary:
        return [vocabulary, code]
    return [f"OMOP{domain}", f"{concept:.0f}" if concept > 0 else ""]
