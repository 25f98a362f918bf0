"""New rows of a table, encoded as the training rows were. Columns are matched by name."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.donors import Donors
from ontotail.errors import InputError
from ontotail.formats.arff import is_arff, read_arff
from ontotail.formats.features import cells_of_frame, features_of, read_features
from ontotail.formats.files import is_binary, read_json
from ontotail.inputs import Inputs
from ontotail.tasks.encoder import Block, Encoder, Options
from ontotail.tasks.summary import Summary
from ontotail.tasks.table.encoding import Encoding


class TableEncoder(Encoder):
    def blocks(
        self, source: str | os.PathLike[str] | pd.DataFrame, options: Options, summary: Summary
    ) -> Iterator[Block]:
        encoding = Encoding(**read_json(self.folder / "encoding.json"))
        kinds = encoding.categorical
        name: str | Path = "the table"
        if isinstance(source, pd.DataFrame):
            features = features_of(cells_of_frame(source, name), kinds, only=True)
        elif not is_binary(name := Path(source).expanduser()) and is_arff(name):
            features = read_arff(name).features
        else:
            features = read_features(name, kinds, only=True)
        found = dict.fromkeys(features.numbers, False) | dict.fromkeys(features.categories, True)
        if lacking := [column for column in kinds if found.get(column) != kinds[column]]:
            cause = f"lacks {len(lacking)} of the model's {len(kinds)} features"
            raise InputError(name, f"{cause}, such as {lacking[0]}")
        summary.add("rows", "dropped", features.repeats, "repeats an earlier row")
        summary.add("rows", "dropped", features.nameless, "has no id")
        for column, levels in encoding.categories.items():
            unknown = ~features.categories[column].isin(["", *levels])
            summary.add("cells", "read as missing", unknown.sum(), "rare or new category")
        inputs = Inputs(np.arange(len(features.ids)), **self.standardised(encoding(features)))
        for part in inputs.parts(1024):
            yield Block(pd.DataFrame(index=features.ids[part.rows]), part)

    @staticmethod
    def shareable(donors: Donors, needed: Collection[str]) -> Donors:
        """Rows may be people's, so a model keeps no ids, and only rows that its method needs."""
        if not needed:
            donors, _ = donors.holding_out(np.arange(len(donors)))
        return replace(donors, instances=donors.instances.reset_index(drop=True))
