"""Scores made by another tool."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.errors import InputError, check_match
from ontotail.formats.cafa import read_predictions
from ontotail.formats.identifiers import TermFinder, match_ids
from ontotail.inputs import Inputs
from ontotail.methods.predictor import Job, Predictor
from ontotail.metrics.cafa import THRESHOLDS
from ontotail.ontology import Dag, Ontology


class External(Predictor):
    """The file has scores for held-out instances only, so this cannot be the saved model."""

    _given: dict[str, sparse.csr_array]  # by split: instances x terms

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        """As in CAFA, a missing score is 0, and a term takes the best score at or below it."""
        path = Path(job.settings["file"])
        rows, everything = read_predictions(path), dataset.terms.index
        former = dataset.terms["former_ids"].str.split().explode().dropna()
        current = dict(zip(former, former.index, strict=True))
        finder = TermFinder(Ontology(dataset.terms, dataset.edges), current)
        ids, labels = rows["id"].cat, rows["label"].cat
        instance = match_ids(ids.categories, dataset.instances.index)[ids.codes]
        found = (next(iter(finder.in_cell(cell, bare=True)), "") for cell in labels.categories)
        term = everything.get_indexer([finder.current.get(x) for x in found])[labels.codes]
        within = {name: np.isin(instance, dataset.rows(name)) for name in HELD_OUT}
        held_out, known = within["valid"] | within["test"], term >= 0
        if not (known & within["test"]).any():
            example = dataset.instances.index[dataset.rows("test")[0]]
            raise InputError(
                path, f"scores no term of the ontology for a test id, such as {example}"
            )
        # A tool may rightly score many other instances, or only some of the held-out ones.
        covered = len(np.unique(instance[held_out])) / sum(len(dataset.rows(x)) for x in HELD_OUT)
        least = job.settings.get("min_match", 0.5)
        id_share, term_share = max(covered, (instance >= 0).mean()), known[held_out].mean()
        for kind, share, unmatched, ours in (
            ("ids", id_share, rows["id"][instance < 0].unique(), dataset.instances.index),
            ("terms", term_share, rows["label"][~known].unique(), dataset.labels.index),
        ):
            check_match(kind, share, least, (path, unmatched), ("the data set", ours))
        counts = {
            "read": len(rows),
            "protein is not held out": int((~held_out).sum()),
            "term is not in the ontology": int((held_out & ~known).sum()),
        }

        scored = np.bincount(term[held_out & known], minlength=len(everything)) > 0
        above = Dag.from_edges(everything, dataset.edges).descendants @ scored
        terms = dataset.labels.index.append(everything[above].difference(dataset.labels.index))
        donors = dataset.donors_of(dataset.training_rows[:0], terms, len(dataset.labels))
        self = cls(job.model, donors, {"settings": job.settings, "rows": counts})
        self._given, column_of = {}, terms.get_indexer(everything)
        for name in HELD_OUT:
            own, given = dataset.rows(name), within[name] & known
            cells = [np.searchsorted(own, instance[given]), column_of[term[given]]]
            best = pd.Series(_as_float32(rows["score"].to_numpy()[given])).groupby(cells).max()
            places = tuple(best.index.get_level_values(level) for level in (0, 1))
            self._given[name] = sparse.csr_array((best, places), (len(own), len(terms)))
        return self

    def held_out_part(self, job: Job, split: str, part: Inputs) -> np.ndarray:
        return self.donors.dag.raised_to_descendants(self._given[split][part.rows].toarray())


def _as_float32(scores: np.ndarray) -> np.ndarray:
    """Convert so that a score such as 0.07 stays on the same side of each of CAFA's thresholds."""
    nearest = scores.astype(np.float32)
    wanted, passed = (np.searchsorted(THRESHOLDS, x, side="right") for x in (scores, nearest))
    return np.nextafter(nearest, nearest + (wanted - passed).astype(np.float32))
