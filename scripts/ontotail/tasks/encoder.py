"""`Encoder`: a task's way from new instances to the `Inputs` that its predictors were fitted on."""

import importlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ontotail.donors import Donors
from ontotail.formats.files import read_npz
from ontotail.inputs import Inputs, directions
from ontotail.tasks.summary import Summary


@dataclass(frozen=True)
class Options:
    """Those of `ontotail predict`. Each task reads the ones that concern it."""

    threads: int = 1
    device: str = "auto"
    aligner: str | os.PathLike[str] | None = None
    embeddings: Path | None = None
    fast: bool = False
    taxon: int | None = None
    own_donor: bool = True  # false keeps a donor from being its own evidence
    index_date: str | None = None
    index_dates: Path | None = None
    date_format: str | None = None


class Block(NamedTuple):
    instances: pd.DataFrame  # by id; proteins have their sequence, names and taxon
    inputs: Inputs


@dataclass
class Encoder:
    """Each task defines one, as `tasks/TASK/encoder.py`."""

    ID_COLUMN: ClassVar[str] = "id"  # in a table of calls
    UNIT: ClassVar[str] = "rows"

    folder: Path  # the model's
    manifest: Mapping[str, Any]
    donors: Donors
    needs_vectors: Callable[[Inputs], np.ndarray]  # that of the model's predictor

    def blocks(self, source: Any, options: Options, summary: Summary) -> Iterator[Block]:
        """Some instances at a time. What is skipped, or assumed, is counted in `summary`."""
        raise NotImplementedError

    def with_known_facts(self, block: Block, scores: np.ndarray) -> np.ndarray:
        """The predictor's scores, corrected by whatever is certain."""
        return scores

    @staticmethod
    def shareable(donors: Donors, needed: Collection[str]) -> Donors:
        """The donors as a saved model holds them. `needed` is its predictors' `DONOR_DATA`."""
        return donors

    @cached_property
    def scaling(self) -> dict[str, np.ndarray]:
        return read_npz(self.folder / "scaling.npz")

    def standardised(self, vectors: np.ndarray) -> dict[str, Any]:
        """The `vectors` and `directions` of `Inputs`, scaled as the training set's were."""
        vectors = (vectors - self.scaling["mean"]) / self.scaling["spread"]
        return {"vectors": vectors, "directions": directions(vectors, self.scaling["axes"])}


def encoder_class(task: str) -> type[Encoder]:
    return getattr(
        importlib.import_module(f"ontotail.tasks.{task}.encoder"), f"{task.title()}Encoder"
    )
