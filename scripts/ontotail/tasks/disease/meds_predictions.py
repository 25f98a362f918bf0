"""Scores in the prediction schema of MEDS evaluation, with a further column for the label's code.

That schema is for one binary task, so the rows of each `code` are one such table.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ontotail.errors import OntotailError
from ontotail.formats.files import replacing

_SCHEMA = pa.schema(
    {
        "subject_id": pa.int64(),
        "prediction_time": pa.timestamp("us"),
        "boolean_value": pa.bool_(),
        "predicted_boolean_value": pa.bool_(),
        "predicted_boolean_probability": pa.float64(),
        "code": pa.string(),
    }
)


def meds_table(
    index_dates: pd.Series,
    codes: pd.Index,
    scores: np.ndarray,
    truth: np.ndarray | None = None,
    threshold: float | None = None,
) -> pa.Table:
    """`index_dates` is by patient; `scores` and `truth` are patients x codes. Unknowns are null."""
    ids = index_dates.index
    if (
        not ids.str.fullmatch(r"0|-?[1-9]\d{0,18}").all()
        or (subjects := pd.to_numeric(ids)).dtype != np.int64
    ):
        raise OntotailError("MEDS needs patient ids that are whole numbers, with no leading zeros")
    unknown, values = pa.nulls(scores.size), scores.ravel("F")
    columns = [
        np.tile(subjects, len(codes)),
        np.tile(index_dates.to_numpy("M8[us]"), len(codes)),
        unknown if truth is None else truth.ravel("F"),
        unknown if threshold is None else values.astype(float) >= threshold,
        values,
        pa.array(codes).take(np.repeat(np.arange(len(codes)), len(ids))),
    ]
    return pa.table(columns, _SCHEMA.names).cast(_SCHEMA)


def write_meds(path: Path, tables: Iterable[pa.Table]) -> None:
    with replacing(path) as scratch, pq.ParquetWriter(scratch, _SCHEMA) as writer:
        for table in tables:
            writer.write_table(table)
