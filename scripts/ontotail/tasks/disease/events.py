"""Reading events in any layout, and splitting them into shards by patient."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ontotail.errors import InputError
from ontotail.formats.dates import parse_dates
from ontotail.formats.files import replacing
from ontotail.formats.reader import read_batches
from ontotail.tasks.disease import codes
from ontotail.tasks.disease.codebook import MISSING, CodeBook
from ontotail.tasks.disease.sources import desynpuf, event_table, meds, mimic, omop, synthea
from ontotail.tasks.disease.sources.tables import REASONS_TO_DROP, Batches, files_of
from ontotail.tasks.disease.survey import Survey
from ontotail.tasks.summary import Summary

_SCHEMA = pa.schema({"patient": pa.string(), "date": pa.date32(), "code": pa.string()})

# Batches with a date, and a patient and a standard code as categories.
Events = Iterator[pd.DataFrame]


def shard_events(
    events: Path,
    index_dates: Path | None,
    shards: Sequence[Path],
    options: Mapping[str, Any],
    summary: Summary,
) -> Survey:
    """Write the events and index dates to `shards`. `options` go to `read_events`."""
    survey, layout = Survey(), options.get("date_format")
    dates = [*read_index_dates(index_dates, layout, summary)] if index_dates else []
    batches: Events = map(survey.add, read_events(events, summary=summary, **options))
    if index_dates:
        batches = _matching(batches, events, dates[0], index_dates, options.get("min_match", 0.5))
    write_shards(chain(dates, batches), shards)
    return survey


def read_events(
    path: Path,
    date_format: str | None,
    summary: Summary,
    min_match: float = 0.5,
    columns: Mapping[str, str] | None = None,
) -> Events:
    """The events of a table or folder. `summary` counts those that are dropped or changed."""
    counts, book = Counter[tuple[str, str]](), CodeBook()
    for file, batch in _source(path, date_format, columns or {}):
        counts["read", ""] += len(batch)
        for mark in batch.columns.intersection(list(REASONS_TO_DROP)):
            counts["dropped", REASONS_TO_DROP[mark]] += batch[mark].sum()
            batch = batch[~batch[mark]]
        if batch.empty:
            continue
        rows, which, readings = book.read(file, batch)
        counts["read", "further codes in a cell"] += len(rows) - len(batch)
        batch = batch.iloc[rows] if len(rows) > len(batch) else batch
        named = ~batch["patient"].isin([*MISSING, *map(str.lower, MISSING), "NaN"]).to_numpy()
        counts["dropped", "no patient"] += (~named).sum()
        for (code, note), count in zip(
            readings.to_numpy(), np.bincount(which[named], minlength=len(readings)), strict=True
        ):
            if note:
                counts["changed" if code else "dropped", note] += count
        kept = named & (readings["code"] != "").to_numpy()[which]
        # A clinical code with no date could be from the label window. Other undated rows are facts.
        undated = kept & batch["date"].isna().to_numpy()
        suspects = np.unique(which[undated])
        clinical = suspects[[codes.is_clinical(code) for code in readings["code"].iloc[suspects]]]
        undated[undated] = np.isin(which[undated], clinical)
        counts["dropped", codes.UNDATED] += undated.sum()
        kept &= ~undated
        place, standard = pd.factorize(readings["code"])
        column = pd.Categorical.from_codes(place[which[kept]], standard)
        yield batch[kept].drop(columns="vocabulary").assign(code=column)
    if not counts["read", ""]:
        raise InputError(path, "holds no event")
    book.check(min_match)
    for (outcome, reason), count in (+counts).items():
        summary.add("events", outcome, count, reason)


def _source(path: Path, date_format: str | None, columns: Mapping[str, str]) -> Batches:
    if not path.is_dir():
        return event_table.read(path, date_format, columns)
    if files_of(path, "condition_occurrence"):
        return omop.read(path, date_format)
    if files_of(path, "diagnoses_icd"):
        return mimic.read(path, date_format)
    if files_of(path, "conditions"):
        return synthea.read(path, date_format)
    if meds.files_of(path):
        return meds.read(path)
    if desynpuf.files_of(path):
        return desynpuf.read(path)
    cause = (
        "is a folder with none of OMOP's condition_occurrence, MIMIC-IV's diagnoses_icd, "
        "Synthea's conditions, MEDS's data/*.parquet and DE-SynPUF's DE1_0_*.csv"
    )
    raise InputError(path, cause)


def read_index_dates(path: Path, date_format: str | None, summary: Summary | None = None) -> Events:
    """The index dates, in the form of events, so that each goes to its patient's shard."""
    summary, parts = summary or Summary(), []
    roles = {
        "patient": event_table.PATIENT,
        "date": ("indexdate", "index", "predictiontime", *event_table.DATE),
    }
    for batch in read_batches(path, roles):
        dates = parse_dates(batch["date"], path, date_format)
        parts.append(batch.astype({"patient": str}).assign(date=dates))
    if not any(part["date"].notna().any() for part in parts):
        raise InputError(path, "holds no date")
    table = pd.concat(parts)
    summary.add("index dates", "read", len(table))
    complete = table["date"].notna() & (table["patient"] != "")
    table = summary.keep("index dates", table, complete, "no patient or no date")
    table = summary.keep("index dates", table, ~table.duplicated(), "repeats an earlier row")
    if (twice := table["patient"].duplicated()).any():
        raise InputError(path, "gives a patient a second index date", int(twice.idxmax()))
    yield table.assign(code=codes.INDEX).astype({"patient": "category", "code": "category"})


def _matching(
    batches: Iterable[pd.DataFrame], events: Path, dates: pd.DataFrame, path: Path, min_match: float
) -> Events:
    """Pass the batches on, then refuse index dates of which too few are for their patients."""
    listed, examples = dates["patient"].cat.categories, pd.Index([], dtype=str)
    found = np.zeros(len(listed) + 1, bool)  # the last place takes all who are not listed
    for batch in batches:
        patients = batch["patient"].cat.remove_unused_categories().cat.categories
        found[listed.get_indexer(patients)] = True
        examples = examples.append(patients[:100])[:100]
        yield batch
    if not (matched := found[:-1]).any() or matched.mean() < min_match:
        cause = (
            f"only {matched.sum():,} of its {len(listed):,} patients are in {events}. With digits "
            f"and letters hidden, its other ids look like {masked(listed[~matched][:100])}, and "
            f"those of the events like {masked(examples)}"
        )
        raise InputError(path, cause + ". Lower data.min_match to go on" * bool(matched.any()))


def masked(ids: Iterable[str]) -> str:
    """The shapes of some ids, which identify nobody: `P0042` becomes `A00##`."""

    def shape(text: str) -> str:
        text = re.sub(r"[^\W\d]", lambda letter: "A" if letter[0].isupper() else "a", text[:40])
        return re.sub(r"[1-9]\d*", lambda digits: "#" * len(digits[0]), text)

    return ", ".join([*dict.fromkeys(map(shape, ids))][:3])


def write_shards(batches: Iterable[pd.DataFrame], paths: Sequence[Path]) -> None:
    """All of a patient's events go to one shard, by a hash of the id."""
    with ExitStack() as stack:
        scratch = [stack.enter_context(replacing(path)) for path in paths]
        writers = [stack.enter_context(pq.ParquetWriter(path, _SCHEMA)) for path in scratch]
        for batch in batches:
            patient = batch["patient"].cat
            hashes = np.fromiter(
                (zlib.crc32(name.encode()) for name in patient.categories.tolist()), np.int64
            )
            shard = (hashes % len(paths)).astype(np.int16)[patient.codes]
            table = pa.Table.from_pandas(batch[_SCHEMA.names], preserve_index=False)
            table = table.take(np.argsort(shard, kind="stable")).cast(_SCHEMA)
            sizes = np.bincount(shard, minlength=len(paths))
            for writer, end, size in zip(writers, sizes.cumsum(), sizes, strict=True):
                writer.write_table(table.slice(end - size, size))


def read_shard(path: Path) -> pd.DataFrame:
    table = pq.read_table(path, read_dictionary=["patient", "code"])
    return table.to_pandas(date_as_object=False)
