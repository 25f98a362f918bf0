"""A saved model of the table task on new rows."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.arff import is_arff, read_arff
from ontotail.formats.features import features_of, is_binary, read_features
from ontotail.formats.files import read_json
from ontotail.formats.wide_tables import cells_of_frame
from ontotail.methods.donors import Queries
from ontotail.methods.neural.devices import choose_device
from ontotail.methods.transfer.alignments import no_hits
from ontotail.prediction.calls import chosen, from_floor
from ontotail.prediction.on_vectors import OnVectors
from ontotail.prediction.saved import SavedModel
from ontotail.tasks.summary import Summary
from ontotail.tasks.table.encoding import Encoding

Rows: TypeAlias = str | os.PathLike[str] | pd.DataFrame


class TableModel:
    """`rows` is a file as for training, or a DataFrame. Columns are matched by name."""

    def __init__(self, folder: str | os.PathLike[str] | SavedModel, device: str = "auto") -> None:
        saved = self._saved = SavedModel.of_task(folder, "table")
        self.terms, self.dag = saved.donors.terms, saved.donors.dag
        self._encoding = Encoding(**read_json(saved.folder / "encoding.json"))
        self._score = OnVectors(saved.folder, saved.manifest, saved.donors, choose_device(device))

    def scores(self, rows: Rows) -> pd.DataFrame:
        """Every score: instances x terms."""
        blocks = self.blocks(rows, Summary())
        return pd.concat(pd.DataFrame(scores, ids, self.terms.index) for ids, scores in blocks)

    def predict(
        self,
        rows: Rows,
        min_score: float | None = None,
        precision: float | None = None,
        ancestors: bool = False,
    ) -> pd.DataFrame:
        """The table of `ontotail predict`."""
        selection = self._saved.selection(min_score, precision, ancestors)
        tables = (
            chosen(ids, from_floor(scores, selection.threshold), self.terms, self.dag, selection)[0]
            for ids, scores in self.blocks(rows, Summary())
        )
        return pd.concat(tables, ignore_index=True)

    def blocks(self, rows: Rows, summary: Summary) -> Iterator[tuple[pd.Index, np.ndarray]]:
        """A few instances at a time, with their scores."""
        kinds = self._encoding.categorical
        if isinstance(rows, pd.DataFrame):
            source: str | Path = "the table"
            features = features_of(cells_of_frame(rows, source), kinds, only=True)
        elif not is_binary(source := Path(rows).expanduser()) and is_arff(source):
            features = read_arff(source).features
        else:
            features = read_features(source, kinds, only=True)
        found = dict.fromkeys(features.numbers, False) | dict.fromkeys(features.categories, True)
        if lacking := [name for name in kinds if found.get(name) != kinds[name]]:
            cause = (
                f"lacks {len(lacking)} of the model's {len(kinds)} features, such as {lacking[0]}"
            )
            raise InputError(source, cause)
        summary.add("rows", "dropped", features.repeats, "repeats an earlier row")
        for name, levels in self._encoding.categories.items():
            unknown = ~features.categories[name].isin(["", *levels])
            summary.add("cells", "read as missing", unknown.sum(), "rare or new category")
        vectors = self._encoding(features)
        for part in Queries(np.arange(len(vectors)), no_hits(), vectors).parts():
            yield features.ids[part.rows].rename("id"), self._score(part.vectors, part)
