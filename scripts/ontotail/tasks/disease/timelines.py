"""Cutting each patient's events at the index date (Steinberg and Liu, Figure 2).

    |------ 12 ------|--- 6 ---|- 3 -|1|1|1|---- 9 months: labels ----|
                                           ^ the index date

A period holds its first day and not its last edge, so the index date itself is in the labels.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.formats.files import read_npz, write_npz
from ontotail.shards import merged_rows
from ontotail.tasks.disease.codes import BIRTH, DEATH, ENROLLED, ICD9, INDEX, LEFT
from ontotail.tasks.summary import Summary

_AGE_BAND = 5  # years
_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Timelines:
    ids: np.ndarray  # sorted
    codes: np.ndarray
    history: sparse.csr_array  # a row for each patient's each bin, oldest first, then metadata
    future: sparse.csr_array  # patients x codes: the diagnoses in the label window

    def ever(self) -> sparse.csr_array:
        """Patients x codes: in any bin, or the metadata."""
        return merged_rows(self.history, len(self.ids))

    def save(self, path: Path) -> None:
        write_npz(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Timelines:
        return cls(**read_npz(path))


def timelines(events: pd.DataFrame, cohort: Mapping[str, Any], summary: Summary) -> Timelines:
    """`events` has patient and code as categories, and date. `cohort` is that config section."""
    ids, codes = events["patient"].cat.categories.sort_values(), events["code"].cat.categories
    who = ids.get_indexer(events["patient"].cat.categories)[events["patient"].cat.codes]
    what, when = events["code"].cat.codes.to_numpy(), events["date"].to_numpy("M8[D]")

    def among(*names: str) -> np.ndarray:
        return codes.isin(names)[what]

    def date_of(name: str) -> pd.Series:
        rows = among(name)
        return (
            pd.Series(when[rows].astype("M8[s]")).groupby(who[rows]).min().reindex(range(len(ids)))
        )

    index = date_of(INDEX)
    if cohort["index_date"]:
        index = index.fillna(pd.Timestamp(cohort["index_date"]))
    bins = len(cohort["history_months"])
    before = -np.cumsum(cohort["history_months"][::-1])[::-1]
    edges = [_after(index, months) for months in (*before, 0, cohort["label_months"])]
    period = sum((when >= edge[who]).astype(np.int8) for edge in edges) - 1
    coded, dated = ~among(BIRTH, DEATH, ENROLLED, LEFT, INDEX), ~np.isnat(when)
    past = coded & (period >= 0) & (period < bins)

    enrolled = np.ones(len(ids), bool)
    if cohort["enrolment"] == "history":
        enrolled = np.bincount(who[past], minlength=len(ids)) > 0
    elif cohort["enrolment"] == "covered":
        step = among(ENROLLED).astype(np.int8) - among(LEFT)
        spans = pd.DataFrame({"who": who, "day": when + (step < 0) * _DAY, "step": step})
        end = _after(index, cohort["covered_months"])
        enrolled = _covered(spans[(step != 0) & dated], edges[0], end)
    rules = {
        "no index date": index.notna(),
        "died before the index date": ~(date_of(DEATH) < index),
        f"not enrolled ({cohort['enrolment']})": enrolled,
    }
    kept = np.ones(len(ids), bool)
    summary.add("patients", "read", len(ids))
    for reason, passes in rules.items():
        summary.add("patients", "dropped", (kept & ~passes).sum(), reason)
        kept &= np.asarray(passes)

    age = (index - date_of(BIRTH)).dt.days // (365.25 * _AGE_BAND) * _AGE_BAND
    born = np.flatnonzero(kept & (age >= 0))
    band, bands = pd.factorize(age.iloc[born].astype(int))
    row, size = kept.cumsum() - 1, (kept.sum(), len(codes) + len(bands))
    feature = (past | (coded & ~dated)) & kept[who]
    label = codes.str.startswith(ICD9)[what] & (period == bins) & kept[who]
    unused = kept[who] & coded & ~feature & ~label
    summary.add("events", "dropped", (coded & ~kept[who]).sum(), "patient is not in the cohort")
    summary.add("events", "dropped", unused.sum(), "neither history nor a label")
    summary.add("events", "kept", feature.sum(), "as history or metadata")
    summary.add("events", "kept", label.sum(), "as labels")
    summary.add("events", "kept", (~coded & ~among(INDEX)).sum(), "as birth, death or enrolment")
    slots = row[who[feature]] * (bins + 1) + np.where(dated, period, bins)[feature]
    history = _matrix(
        np.concatenate([slots, row[born] * (bins + 1) + bins]),
        np.concatenate([what[feature], len(codes) + band]),
        (size[0] * (bins + 1), size[1]),
    )
    names = np.array([*codes, *(f"AGE:{years}" for years in bands)], dtype=str)
    future = _matrix(row[who[label]], what[label], size)
    return Timelines(ids[kept].to_numpy(dtype=str), names, history, future)


def _after(dates: pd.Series, months: int) -> np.ndarray:
    return np.asarray((dates + pd.DateOffset(months=int(months))).to_numpy("M8[D]"))


def _covered(steps: pd.DataFrame, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Whether each patient has a span open on every day from `start` until before `end`."""
    steps = steps[steps["day"].to_numpy() < end[steps["who"]]]
    steps = steps.assign(day=np.maximum(steps["day"].to_numpy("M8[D]"), start[steps["who"]]))
    open_spans = steps.groupby(["who", "day"])["step"].sum().astype(int).groupby("who").cumsum()
    patients = open_spans.reset_index().groupby("who").min().reindex(range(len(start)))
    return np.asarray((patients["day"].to_numpy() == start) & (patients["step"].to_numpy() > 0))


def _matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    cells = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), bool), cells), shape=shape)
