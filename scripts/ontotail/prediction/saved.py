"""A model folder, checked once and then opened."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.methods.donors import Donors
from ontotail.prediction.manifest import read_manifest
from ontotail.prediction.stored_donors import load_donors
from ontotail.prediction.thresholds import Selection, select


class SavedModel:
    def __init__(self, folder: Path) -> None:
        self.folder, self.manifest = folder, read_manifest(folder)

    @classmethod
    def of_task(cls, folder: str | os.PathLike[str] | SavedModel, task: str) -> SavedModel:
        if not isinstance(folder, SavedModel):
            folder = cls(Path(folder).expanduser().absolute())
        if (found := folder.manifest["task"]) != task:
            raise InputError(folder.folder, f"is a model of the {found} task, not the {task} task")
        return folder

    @cached_property
    def donors(self) -> Donors:
        return load_donors(self.folder)

    def selection(
        self, min_score: float | None, precision: float | None, ancestors: bool
    ) -> Selection:
        return select(self.manifest["thresholds"], min_score, precision, ancestors)

    def capped(self, hits: pd.DataFrame) -> pd.DataFrame:
        """The hits that training would have kept."""
        return hits.groupby("query").head(self.manifest["search"]["max_hits"])
