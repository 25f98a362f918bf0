"""A model folder, checked and opened."""

from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.prediction.manifest import read_manifest
from ontotail.prediction.stored_donors import load_donors
from ontotail.prediction.thresholds import Selection, select


class SavedModel:
    def __init__(self, folder: Path) -> None:
        self.folder, self.manifest = folder, read_manifest(folder)
        if self.manifest["task"] != "protein":
            raise InputError(
                folder, f"is a model of the {self.manifest['task']} task, not of proteins"
            )
        self.donors = load_donors(folder)

    def selection(
        self, min_score: float | None, precision: float | None, ancestors: bool
    ) -> Selection:
        return select(self.manifest["thresholds"], min_score, precision, ancestors)

    def capped(self, hits: pd.DataFrame) -> pd.DataFrame:
        """The hits that training would have kept."""
        return hits.groupby("query").head(self.manifest["search"]["max_hits"])
