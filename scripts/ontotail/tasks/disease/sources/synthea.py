"""The CSV export of Synthea, the generator of synthetic patients, as events."""

from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.dates import parse_dates
from ontotail.tasks.disease.codes import vocabulary_name
from ontotail.tasks.disease.sources.tables import (
    Batches,
    events,
    files_of,
    require,
    rows_of,
    stacked,
)

# Each table's vocabulary, where a row has no SYSTEM. SNOMED's procedures are kept apart from its
# conditions, so that they do not become labels.
_TABLES = {
    "conditions": "SNOMED",
    "procedures": "SNOMEDPROC",
    "medications": "RXNORM",
    "immunizations": "CVX",
}
_FACTS = {"GENDER": "SEX", "RACE": "RACE", "ETHNICITY": "ETHNICITY"}


def read(folder: Path, date_format: str | None) -> Batches:
    require(folder, "Synthea's CSV export", "patients")
    people = rows_of(files_of(folder, "patients"), ["Id", "BIRTHDATE"], ["DEATHDATE", *_FACTS])
    for path, batch in people:
        lifespan = [
            events(batch["Id"], parse_dates(batch[f"{end}DATE"], path, date_format), end, "")
            for end in ("BIRTH", "DEATH")
            if f"{end}DATE" in batch
        ]
        facts = [events(batch["Id"], pd.NaT, _FACTS[x], batch[x]) for x in _FACTS if x in batch]
        yield path, stacked([lifespan[0], *(part.dropna() for part in lifespan[1:]), *facts])
    for table, usual in _TABLES.items():
        optional = ["START", "DATE", "SYSTEM", "DESCRIPTION"]
        for path, batch in rows_of(files_of(folder, table), ["PATIENT", "CODE"], optional):
            if (dates := batch.get("START", batch.get("DATE"))) is None:
                raise InputError(path, "has no column START or DATE")
            vocabulary = usual
            if "SYSTEM" in batch:
                systems = batch["SYSTEM"].cat.categories
                other = {x: x for x in systems if vocabulary_name(x) not in ("", "SNOMED")}
                vocabulary = batch["SYSTEM"].map(dict.fromkeys(systems, usual) | other)
            dates = parse_dates(dates, path, date_format)
            coded = events(batch["PATIENT"], dates, vocabulary, batch["CODE"])
            yield path, coded.assign(name=batch.get("DESCRIPTION", ""))
