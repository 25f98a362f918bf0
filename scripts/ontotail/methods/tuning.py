"""Methods whose few settings are chosen on validation data."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.predictor import Job, Predictor
from ontotail.metrics.cafa import Cafa

_MOST_INSTANCES = 3000  # of the validation set, evenly spaced


class Tuned(Predictor):
    """Each namespace takes the setting of `GRID` with its best validation Fmax.

    The rival methods were designed for that measure. A namespace with no validation label takes
    the first setting.
    """

    GRID: ClassVar[Mapping[str, Sequence[float]]]

    def score_with(
        self, inputs: Inputs, members: Mapping[str, np.ndarray], setting: Mapping[str, Any]
    ) -> np.ndarray:
        raise NotImplementedError

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        if job.earlier:
            self.state["tuned"] = job.earlier.state["tuned"]
            return self
        rows, terms = dataset.rows("valid"), self.donors.terms
        places = np.arange(0, len(rows), -(-len(rows) // _MOST_INSTANCES))
        inputs = dataset.inputs.subset(rows).subset(places)
        members, cafa = job.member_scores("valid", inputs), Cafa(dataset, rows[places], terms.index)
        settings = [dict(zip(cls.GRID, one, strict=True)) for one in product(*cls.GRID.values())]
        fmax = pd.DataFrame([cafa.fmax(self.score_with(inputs, members, s)) for s in settings])
        best = fmax.reindex(columns=terms["namespace"].unique(), fill_value=0).idxmax()
        self.state["tuned"] = {namespace: settings[chosen] for namespace, chosen in best.items()}
        return self

    def combine(self, inputs: Inputs, members: Mapping[str, np.ndarray]) -> np.ndarray:
        scores = np.empty((len(inputs), self.width), np.float32)
        done: list[dict[str, Any]] = []
        tuned, namespaces = self.state["tuned"], self.donors.terms["namespace"]
        for setting in tuned.values():
            if setting not in done:
                own = namespaces.isin([name for name in tuned if tuned[name] == setting])
                where = own.to_numpy() if done else True
                np.copyto(scores, self.score_with(inputs, members, setting), where=where)
                done.append(setting)
        return scores
