"""Cutting each patient's events at the index date (Steinberg and Liu, Figure 2).

    |------ 12 ------|--- 6 ---|- 3 -|1|1|1|---- 9 months: labels ----|
                                           ^ the index date

A period includes its first day, and ends the day before the next one starts. So the index date
itself is in the label window.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.shards import load_counts, merged_rows, save_counts
from ontotail.tasks.disease.codes import (
    ADMINISTRATIVE,
    BIRTH,
    DEATH,
    ENROLLED,
    INDEX,
    LEFT,
    UNDATED,
    is_demographic,
    vocabulary_of,
)
from ontotail.tasks.summary import Summary

_AGE_BAND = 5  # years
_DAY = np.timedelta64(1, "D")
_MOST_DAYS = 2**16  # a period is at most 1200 months long


@dataclass(frozen=True)
class Timelines:
    """One shard's patients."""

    ids: np.ndarray  # sorted
    codes: pd.Index
    # Each patient has a row for each period of the history, oldest first, and then one for the
    # metadata. An entry is the number of days with that code.
    history: sparse.csr_array
    # Patients x codes: the first day of the label window with that code. The index date is day 1.
    future: sparse.csr_array
    future_events: np.ndarray  # for each code, the number of its events in the label windows
    index_dates: np.ndarray
    window_days: np.ndarray  # the length of each patient's label window
    enrolled_days: np.ndarray  # the days of it before the patient's cover ends, other than by death

    def ever(self) -> sparse.csr_array:
        """Patients x codes: whether the code is anywhere in the history or the metadata."""
        return merged_rows(self.history, len(self.ids))

    def save(self, path: Path) -> None:
        save_counts(path, **vars(self) | {"codes": self.codes.to_numpy(dtype=str)})

    @classmethod
    def load(cls, path: Path) -> Timelines:
        arrays = load_counts(path)
        return cls(**arrays | {"codes": pd.Index(arrays["codes"], dtype=str)})


class _Events:
    """One shard's events as arrays: a position in `ids`, a position in `codes`, and a date."""

    def __init__(self, events: pd.DataFrame) -> None:
        patients, self.codes = events["patient"].cat, events["code"].cat.categories
        self.ids = patients.categories.sort_values()
        self.patient = self.ids.get_indexer(patients.categories)[patients.codes]
        self.code, self.date = events["code"].cat.codes.to_numpy(), events["date"].to_numpy("M8[D]")
        self.dated = ~np.isnat(self.date)

    def of(self, *codes: str) -> np.ndarray:
        """A mask of the events that have one of these codes."""
        return self.codes.isin(codes)[self.code]

    def patients_with(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.patient[rows], minlength=len(self.ids)) > 0

    def date_of(self, rows: np.ndarray, which: str = "min") -> pd.Series:
        """Each patient's earliest or latest date among these rows."""
        dates = pd.Series(self.date[rows].astype("M8[s]")).groupby(self.patient[rows])
        return dates.agg(which).reindex(range(len(self.ids)))

    def enrolment_steps(self) -> pd.DataFrame:
        """+1 on the first day of each span of cover, and -1 on the day after its last."""
        rows = self.of(ENROLLED, LEFT) & self.dated
        ends = self.of(LEFT)[rows]
        days, steps = self.date[rows] + ends * _DAY, np.where(ends, -1, 1)
        return pd.DataFrame({"patient": self.patient[rows], "day": days, "step": steps})


def timelines(
    table: pd.DataFrame,
    cohort: Mapping[str, Any],
    summary: Summary,
    dated_vocabularies: Collection[str] = (),
) -> Timelines:
    """`table` has patient and code as categories, and date. `cohort` is that config section.

    `dated_vocabularies` have dates somewhere in the data, so their undated rows are not facts.
    """
    events = _Events(table)
    patient, code, date = events.patient, events.code, events.date
    index = events.date_of(events.of(INDEX))
    if cohort["index_date"]:
        index = index.fillna(pd.Timestamp(cohort["index_date"]))
    bins = len(cohort["history_months"])
    before = -np.cumsum(cohort["history_months"][::-1])[::-1]
    edges = np.array([_after(index, months) for months in (*before, 0, cohort["label_months"])])
    # -1 is before the history, `bins` is the label window, and `bins` + 1 is after it.
    period: np.ndarray = sum(
        (date >= edge[patient] for edge in edges), np.full(len(date), -1, "i1")
    )
    coded = ~events.of(*ADMINISTRATIVE)
    past = coded & (period >= 0) & (period < bins)
    kept = _in_cohort(events, index, past, edges[0], cohort, summary)

    timed = [name for name in dated_vocabularies if not is_demographic(name)]
    undated = coded & ~events.dated & vocabulary_of(events.codes).isin(timed)[code]
    used = coded & kept[patient] & ~undated
    fact, past, future = used & ~events.dated, used & past, used & (period == bins)
    age = (index - _birth(events, index, cohort.get("date_format"))).dt.days / 365.25
    unborn = events.of(BIRTH) & (age < 0).to_numpy()[patient]
    no_date = ~coded & ~events.dated
    summary.dropped(
        "events",
        {
            UNDATED: undated.sum(),
            "patient is not in the cohort": (coded & ~undated & ~used).sum(),
            "neither history nor a label": (used & ~fact & ~past & ~future).sum(),
            "birth, death or enrolment with no date": no_date.sum(),
            "a birth after the index date": (unborn & ~no_date).sum(),
        },
    )
    summary.add("events", "kept", fact.sum() + past.sum(), "as history or metadata")
    administrative = ~coded & ~events.of(INDEX) & ~no_date & ~unborn
    summary.add("events", "kept", administrative.sum(), "as birth, death or enrolment")

    aged = np.flatnonzero(kept & (age >= 0))
    band, bands = pd.factorize((age.iloc[aged] // _AGE_BAND * _AGE_BAND).astype(int))
    names = pd.Index([*events.codes, *(f"AGE:{years}" for years in bands)], dtype=str)
    row, patients = kept.cumsum() - 1, int(kept.sum())

    def day_of_period(rows: np.ndarray) -> np.ndarray:
        return (date[rows] - edges[period[rows], patient[rows]]).astype(np.int64)

    # The history's entries are the past events, then the undated facts, then the age bands.
    slots = row[np.r_[patient[past], patient[fact], aged]] * (bins + 1)
    slots += np.r_[period[past], np.full(fact.sum() + len(aged), bins)]
    columns = np.r_[code[past].astype(np.int64), code[fact], len(events.codes) + band]
    days = np.r_[day_of_period(past), np.zeros(fact.sum() + len(aged), int)]
    history, _ = _by_day(slots, columns, days, (patients * (bins + 1), len(names)))
    _, first_days = _by_day(
        row[patient[future]], code[future], day_of_period(future), (patients, len(names))
    )
    window = (edges[-1] - edges[-2]).astype(np.int64)
    return Timelines(
        events.ids[kept].to_numpy(dtype=str),
        names,
        history,
        first_days,
        np.bincount(code[future], minlength=len(names)),
        edges[-2][kept],
        window[kept],
        np.fmin(window, _days_enrolled(events, index))[kept].astype(np.int64),
    )


def _in_cohort(
    events: _Events,
    index: pd.Series,
    past: np.ndarray,
    history_starts: np.ndarray,
    cohort: Mapping[str, Any],
    summary: Summary,
) -> np.ndarray:
    """A mask of the patients who pass every rule. The others are counted in `summary`."""
    listed, recorded = (
        events.patients_with(rows) for rows in (events.of(INDEX), ~events.of(INDEX))
    )
    if listed.any():
        summary.add("index dates", "dropped", (listed & ~recorded).sum(), "patient has no event")
        summary.add("index dates", "kept", (listed & recorded).sum())
    enrolled = np.ones(len(events.ids), bool)
    if cohort["enrolment"] == "history":
        enrolled = events.patients_with(past)
    elif cohort["enrolment"] == "covered":
        end = _after(index, cohort["covered_months"])
        enrolled = _covered(events.enrolment_steps(), history_starts, end)
    rules = {
        "no index date": index.notna(),
        "died before the index date": ~(events.date_of(events.of(DEATH)) < index),
        f"not enrolled ({cohort['enrolment']})": enrolled,
    }
    kept = recorded
    summary.add("patients", "read", kept.sum())
    for reason, passes in rules.items():
        summary.add("patients", "dropped", (kept & ~passes).sum(), reason)
        kept &= np.asarray(passes)
    return kept


def _birth(events: _Events, index: pd.Series, date_format: str | None) -> pd.Series:
    """Each patient's date of birth.

    A year of two digits is read as 1969 to 2068. It is a century earlier if that would put the
    birth over a year after the patient's first event or index date.
    """
    birth = events.date_of(events.of(BIRTH))
    if "%y" not in (date_format or ""):
        return birth
    first = np.fmin(events.date_of(~events.of(BIRTH)), index)
    return birth.mask(birth > first + pd.DateOffset(years=1), birth - pd.DateOffset(years=100))


def _days_enrolled(events: _Events, index: pd.Series) -> np.ndarray:
    """Days from the index date to the end of cover. NaN if cover never ends, or ends in death."""
    steps = events.enrolment_steps().groupby("patient")["step"].sum().reindex(index.index)
    last = events.date_of(events.of(LEFT), "max").where(steps <= 0)
    died = events.date_of(events.of(DEATH)) <= last + pd.DateOffset(months=1)
    return ((last.mask(died) - index).dt.days + 1).clip(lower=0).to_numpy(float)


def _after(dates: pd.Series, months: int) -> np.ndarray:
    return np.asarray((dates + pd.DateOffset(months=int(months))).to_numpy("M8[D]"))


def _covered(steps: pd.DataFrame, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Whether each patient has a span open on every day from `start` until before `end`."""
    steps = steps[steps["day"].to_numpy() < end[steps["patient"]]]
    steps = steps.assign(day=np.maximum(steps["day"].to_numpy("M8[D]"), start[steps["patient"]]))
    open_spans = (
        steps.groupby(["patient", "day"])["step"].sum().astype(int).groupby("patient").cumsum()
    )
    patients = open_spans.reset_index().groupby("patient").min().reindex(range(len(start)))
    return np.asarray((patients["day"].to_numpy() == start) & (patients["step"].to_numpy() > 0))


def _by_day(
    rows: np.ndarray, columns: np.ndarray, days: np.ndarray, shape: tuple[int, int]
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """For each cell, the number of different days that it has, and the first of them plus one."""
    keys = np.sort((rows * shape[1] + columns) * _MOST_DAYS + days)
    cells, days = np.divmod(keys[np.diff(keys, prepend=-1) > 0], _MOST_DAYS)
    firsts = np.flatnonzero(np.diff(cells, prepend=-1))
    places = [part.astype(np.int32) for part in np.divmod(cells[firsts], max(shape[1], 1))]
    counts, first_days = np.diff(firsts, append=len(cells)), days[firsts] + 1
    return (
        sparse.csr_array((counts.astype(np.uint16), places), shape),
        sparse.csr_array((first_days.astype(np.uint16), places), shape),
    )
