"""A table with a row for each event: patient, date, vocabulary and code."""

import logging
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.dates import parse_dates
from ontotail.formats.layout import plain_header
from ontotail.formats.reader import open_table
from ontotail.tasks.disease.sources.tables import Batches

PATIENT = ("patientid", "patid", "subjectid", "subject", "personid", "memberid")
DATE = ("time", "eventdate", "servicedate", "datetime", "timestamp")
_ROLES = {
    "patient": PATIENT,
    "date": DATE,
    "vocabulary": (
        "vocab",
        "vocabularyid",
        "system",
        "codesystem",
        "codetype",
        "icdversion",
        "dxtype",
    ),
    "code": ("icdcode", "dx", "conceptcode"),
}

# Columns that can say that an event did not happen, with the cells that say so.
_YES, _NO = ("1", "10", "y", "yes", "t", "true"), ("0", "00", "n", "no", "f", "false")
_DENIALS = ("not", "absent", "negated", "refuted", "ruledout", "enteredinerror", "notdone")
_DENYING = {
    **dict.fromkeys(("negated", "isnegated", "ruledout", "absent"), _YES),
    **dict.fromkeys(("present", "ispresent"), _NO),
    **dict.fromkeys(("status", "verificationstatus", "assertion", "qualifier"), _DENIALS),
}


def read(path: Path, date_format: str | None, columns: Mapping[str, str]) -> Batches:
    """`columns` is data.columns, where the patient may also be called the id."""
    table = open_table(path, _ROLES)
    chosen = {"patient" if role == "id" else role: name for role, name in columns.items()}
    places = table.places(_ROLES, dict.fromkeys(_DENYING, ()), chosen)
    roles = (f"{role} is {table.names[place]!r}" for role, place in places.items())
    logging.getLogger(__name__).info("%s: %s", path, ", ".join(roles))
    for batch in table.batches(places):
        denied = pd.Series(False, batch.index)
        for name in batch.columns.intersection(list(_DENYING)):
            words = batch[name].cat.categories.map(plain_header)
            unclear = ~words.isin(["", "na", *_YES, *_NO])[batch[name].cat.codes]
            if _DENYING[name] != _DENIALS and unclear.any():
                cause = f"the column {table.names[places[name]]!r} holds neither yes nor no"
                raise InputError(path, cause, int(batch.index[unclear.argmax()]))
            denied |= words.isin(_DENYING[name])[batch[name].cat.codes]
        dates = parse_dates(batch["date"], path, date_format)
        yield path, batch[list(_ROLES)].assign(date=dates, denied=denied)
