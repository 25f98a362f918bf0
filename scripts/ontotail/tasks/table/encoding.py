"""Turning a table's numbers and categories into vectors, with scales from the training rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.features import Features
from ontotail.limits import CELLS, COLUMNS

_FEWEST = 3  # a category needs this many training rows to get a column of its own


@dataclass(frozen=True)
class Encoding:
    """A number x becomes asinh((x - centre) / scale), which tames outliers and raw counts."""

    numbers: dict[str, list[float]]  # centre, scale, and the value imputed for a missing one
    categories: dict[str, list[str]]  # the levels of each column, which are one-hot encoded

    @classmethod
    def fitted(cls, training: Features, source: Path) -> Self:
        """Columns that do not vary are left out."""
        numbers = training.numbers.loc[:, training.numbers.max() > training.numbers.min()]
        centre = numbers.mean()
        scale = numbers.std(ddof=0)
        typical = np.arcsinh((numbers - centre) / scale).mean()
        levels = {}
        for name, column in training.categories.items():
            counts = column[column != ""].value_counts()
            if kept := sorted(counts.index[counts.between(_FEWEST, len(column) - 1)]):
                levels[str(name)] = kept
        width = numbers.shape[1] + sum(map(len, levels.values()))
        COLUMNS.check(width, f"{source}, with a column for each category")
        if not width:
            raise InputError(source, "has no feature that varies among the training rows")
        described = np.column_stack([centre, scale, typical]).tolist()
        return cls(dict(zip(numbers, described, strict=True)), levels)

    @property
    def categorical(self) -> dict[str, bool]:
        return dict.fromkeys(self.numbers, False) | dict.fromkeys(self.categories, True)

    def __call__(self, features: Features) -> np.ndarray:
        width = len(self.numbers) + sum(map(len, self.categories.values()))
        CELLS.check(len(features.ids) * width, "the table, with a column for each category")
        centre, scale, typical = np.reshape(list(self.numbers.values()), (-1, 3)).T
        numbers = np.arcsinh((features.numbers[list(self.numbers)].to_numpy() - centre) / scale)
        entries = [
            pd.Index(levels).get_indexer(features.categories[name])[:, None] == range(len(levels))
            for name, levels in self.categories.items()
        ]
        return np.hstack([np.where(np.isnan(numbers), typical, numbers), *entries], dtype="f")
