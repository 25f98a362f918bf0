"""Reading events from a table, MEDS or DE-SynPUF, and dealing them into shards."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ontotail.errors import InputError
from ontotail.formats.dates import parse_dates
from ontotail.formats.files import replacing
from ontotail.formats.large_tables import read_batches
from ontotail.tasks.disease import codes, desynpuf
from ontotail.tasks.summary import Summary

_PATIENT = ("patientid", "subjectid", "subject", "personid", "memberid")
_DATE = ("time", "eventdate", "servicedate", "datetime", "timestamp")
_VOCABULARY = ("vocab", "vocabularyid", "system", "codesystem", "codetype")
_SCHEMA = pa.schema({"patient": pa.string(), "date": pa.date32(), "code": pa.string()})

# Batches with a date column, and text as categories.
Events = Iterator[pd.DataFrame]


def read_events(path: Path, date_format: str | None, summary: Summary) -> Events:
    """Batches of patient, date and standard code. What is dropped is counted in `summary`."""
    counts = Counter[tuple[str, str]]()
    for batch in _source(path, date_format):
        vocabulary, code = batch["vocabulary"].cat, batch["code"].cat
        pair = vocabulary.codes.astype(np.int64) * len(code.categories) + code.codes
        which, distinct = pd.factorize(pair)
        names = vocabulary.categories[distinct // len(code.categories)]
        given = pd.Series(
            map(codes.standard, names, code.categories[distinct % len(code.categories)]), dtype=str
        )
        known = given.map(codes.within_icd9).astype(str)
        clinical = given.str.startswith(tuple(f"{name}:" for name in codes.CLINICAL)).to_numpy()
        blank = given.str.startswith(":") | (clinical & given.str.endswith(":"))
        reasons = {
            "no patient": (batch["patient"] == "").to_numpy(),
            "no vocabulary or no code": blank.to_numpy()[which],
            "not in ICD-9-CM": known.isna().to_numpy()[which],
            "a clinical code with no date": clinical[which] & batch["date"].isna().to_numpy(),
        }
        kept = np.ones(len(batch), bool)
        counts["read", ""] += len(batch)
        for reason, faulty in reasons.items():
            counts["dropped", reason] += (kept & faulty).sum()
            kept &= ~faulty
        shortened = (known != given).to_numpy()[which[kept]].sum()
        counts["changed", "cut to the longest start that ICD-9-CM v32 has"] += shortened
        place, standard = pd.factorize(known)
        column = pd.Categorical.from_codes(place[which[kept]], standard)
        yield batch.loc[kept, ["patient", "date"]].assign(code=column)
    if not counts["read", ""]:
        raise InputError(path, "holds no event")
    for (outcome, reason), count in counts.items():
        summary.add("events", outcome, count, reason)


def _source(path: Path, date_format: str | None) -> Events:
    if not path.is_dir():
        columns = {"patient": _PATIENT, "date": _DATE, "vocabulary": _VOCABULARY, "code": ()}
        for batch in read_batches(path, columns):
            yield batch.assign(date=parse_dates(batch["date"], path, date_format))
    elif files := sorted((path / "data").rglob("[!.]*.parquet")):
        for file in files:
            yield from _meds(file)
    elif files := sorted(path.rglob("DE1_0_*.csv*")):
        yield from desynpuf.read(files)
    else:
        raise InputError(
            path, "has neither MEDS's data/*.parquet nor DE-SynPUF's DE1_0_*.csv files"
        )


def _meds(path: Path) -> Events:
    for batch in read_batches(
        path, {"patient": ("subjectid", "patientid"), "time": (), "code": ()}
    ):
        parts = [codes.split_meds(text) for text in batch["code"].cat.categories]
        split = pd.DataFrame(parts, columns=["vocabulary", "code"], dtype="category")
        yield split.iloc[batch["code"].cat.codes].assign(
            patient=batch["patient"].array, date=parse_dates(batch["time"], path).array
        )


def read_index_dates(path: Path, date_format: str | None) -> Events:
    """As events, so that they go to the patient's shard."""
    seen = []
    for batch in read_batches(path, {"patient": _PATIENT, "date": ("indexdate", "index", *_DATE)}):
        dates = batch.assign(date=parse_dates(batch["date"], path, date_format))
        seen.append(dates.astype({"patient": str}).dropna())
    table = pd.concat(seen).drop_duplicates() if seen else pd.DataFrame()
    if table.empty:
        raise InputError(path, "holds no date")
    if (twice := table["patient"].duplicated()).any():
        raise InputError(path, "gives a patient a second index date", int(twice.idxmax()))
    yield table.assign(code=codes.INDEX).astype({"patient": "category", "code": "category"})


def write_shards(batches: Iterable[pd.DataFrame], paths: Sequence[Path]) -> None:
    """All of a patient's events go to one shard, by a hash of the id."""
    with ExitStack() as stack:
        scratch = [stack.enter_context(replacing(path)) for path in paths]
        writers = [stack.enter_context(pq.ParquetWriter(path, _SCHEMA)) for path in scratch]
        for batch in batches:
            patient = batch["patient"].cat
            hashes = np.fromiter(
                (zlib.crc32(name.encode()) for name in patient.categories), np.int64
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
