"""Keeping the label window to what the records can show.

A code that is absent from the window counts as a negative. That is wrong where the data or the
patient's cover has ended, or where diagnoses are coded in the other revision of ICD.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ontotail.errors import OntotailError
from ontotail.tasks.disease.codes import vocabulary_of
from ontotail.tasks.disease.icd import TITLES
from ontotail.tasks.disease.labels import LabelVocabulary
from ontotail.tasks.disease.timelines import Timelines


@dataclass(frozen=True)
class FollowUp:
    days: int  # the length of the longest label window
    cut: bool  # whether that is shorter than cohort.label_months
    left_out: dict[str, np.ndarray]  # for each reason, a mask of the patients

    def text(self, months: int) -> str:
        count, unit = (self.days, "day") if self.cut else (months, "month")
        return f"{count} {unit}{'s' * (count != 1)}"


def follow_up(
    shards: Iterable[Timelines],
    labels: LabelVocabulary,
    last_days: Mapping[str, str],
    settings: Mapping[str, Any],
) -> FollowUp:
    """The label window's length, and the patients whose labels in it cannot be known.

    If the data ends within most patients' windows, all windows are cut to the median patient's.
    Either way, a patient who is followed for less than the window is left out.
    """
    patients = pd.concat([_described(shard, labels) for shard in shards], ignore_index=True)
    ends = [last_days[name] for name in (*labels.sources, *labels.unmapped) if name in last_days]
    window = patients["window"].to_numpy()
    recorded = np.minimum(
        window, (pd.Timestamp(max(ends)) - patients["index"]).dt.days.to_numpy() + 1
    )
    if cut := bool((recorded < window).mean() > 0.5):
        window = np.minimum(window, np.quantile(recorded, 0.5, method="higher"))
    if window.max() < 1:
        raise OntotailError("the diagnoses end before most patients' index dates; set earlier ones")
    left_out = {"the data ends within the label window": recorded < window}

    labelled = patients["first_label"].to_numpy() <= window
    ended = patients["enrolled"].to_numpy() < window
    if settings["enrolment"] == "history" and 0 < ended.sum() < len(ended):
        # Spans say nothing about the end of a record if diagnoses go on as before after them.
        goes_on = (patients["last_label"] > patients["enrolled"]).to_numpy()
        if goes_on[ended].mean() <= labelled[~ended].mean() / 2:
            left_out["enrolment ends within the label window"] = ended

    for revision in labels.unmapped:
        other = patients["first_unmapped"].to_numpy() <= window
        left_out[f"a diagnosis of {TITLES[revision]} in the label window"] = other
        diagnoses = patients["diagnoses"].to_numpy()
        if diagnoses[~other].sum() < settings["min_match"] * diagnoses.sum():
            raise OntotailError(
                f"the labels are of {labels.title}, but {other.sum():,} of the "
                f"{(labelled | other).sum():,} patients with a diagnosis in the label window have "
                f"one of {TITLES[revision]} there. Move the window to one side of the change, or "
                "set cohort.labels to a vocabulary that data.hierarchies maps both to, such as "
                "phecodes. Or lower data.min_match, to leave those patients out"
            )
    return FollowUp(int(window.max()), cut, left_out)


def _described(shard: Timelines, labels: LabelVocabulary) -> pd.DataFrame:
    """A row for each patient. `first_*` and `last_*` are days of the window with a new code."""
    entries, vocabularies = shard.future.tocoo(), vocabulary_of(shard.codes)

    def day(names: list[str], which: str) -> np.ndarray:
        chosen = vocabularies.isin(names)[entries.col]
        days = pd.Series(entries.data[chosen]).groupby(entries.row[chosen]).agg(which)
        return np.asarray(days.reindex(range(len(shard.ids))), np.float32)

    is_diagnosis = vocabularies.isin([*labels.sources, *labels.unmapped])[entries.col]
    return pd.DataFrame(
        {
            "index": shard.index_dates.astype("M8[s]"),
            "window": shard.window_days,
            "enrolled": shard.enrolled_days,
            "diagnoses": np.bincount(entries.row[is_diagnosis], minlength=len(shard.ids)),
            "first_label": day(labels.sources, "min"),
            "last_label": day(labels.sources, "max"),
            "first_unmapped": day(labels.unmapped, "min"),
        }
    )
