"""A saved disease model on new patients."""

import tempfile
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from ontotail.checksums import files_in
from ontotail.errors import OntotailError
from ontotail.methods.neural.devices import choose_device
from ontotail.methods.neural.heads import Counts
from ontotail.methods.neural.network import Batch
from ontotail.methods.patients import patient_net
from ontotail.ontology import Dag
from ontotail.prediction.manifest import Manifest
from ontotail.prediction.on_vectors import trained
from ontotail.tasks.disease.cohort import bags_of
from ontotail.tasks.disease.events import read_events, read_index_dates, read_shard, write_shards
from ontotail.tasks.disease.hierarchy import Hierarchy
from ontotail.tasks.disease.timelines import timelines
from ontotail.tasks.summary import Summary

_AT_ONCE = 512
_SHARD_BYTES = 20_000_000


class PatientModel:
    def __init__(self, folder: Path, manifest: Manifest, device: str) -> None:
        self.terms, edges, features, hierarchy = (
            pd.read_parquet(folder / f"{name}.parquet")
            for name in ("terms", "edges", "features", "hierarchy")
        )
        self.dag, self._features = Dag.from_edges(self.terms.index, edges), features.index
        self._hierarchy, self._cohort = Hierarchy(hierarchy), manifest["cohort"]
        self._bags, nothing = len(self._cohort["history_months"]) + 1, np.zeros(len(self.dag))
        settings, counts = manifest["networks"]["bayesian"], Counts(nothing, nothing, 0)
        network = patient_net.build(
            "bayesian", settings, self.dag, counts, len(features), self._bags
        )
        self._network = trained(network, folder, "bayesian", choose_device(device))

    def scores(
        self, events: Path, options: Mapping[str, Any], index_dates: Path | None, summary: Summary
    ) -> Iterator[tuple[pd.Index, np.ndarray]]:
        """Some patients at a time. `options` has index_date and date_format; each may be None."""
        cohort = {**self._cohort, **options, "enrolment": "any", "label_months": 0}
        shards = sum(path.stat().st_size for path in files_in(events)) // _SHARD_BYTES + 1
        dates = read_index_dates(index_dates, cohort["date_format"]) if index_dates else ()
        with tempfile.TemporaryDirectory() as scratch:
            paths = [Path(scratch, f"{number}.parquet") for number in range(min(shards, 500))]
            write_shards(chain(dates, read_events(events, cohort["date_format"], summary)), paths)
            used = 0
            for path in paths:
                shard = timelines(read_shard(path), cohort, summary)
                bags = bags_of(shard, self._hierarchy, self._features)
                dated = np.arange(bags.shape[0]) % self._bags < self._bags - 1
                known = (np.diff(bags.indptr) * dated).reshape(-1, self._bags).any(axis=1)
                summary.add(
                    "patients", "kept", (~known).sum(), "with no known code in their history"
                )
                used += known.sum()
                for start in range(0, len(shard.ids), _AT_ONCE):
                    inputs = bags[start * self._bags : (start + _AT_ONCE) * self._bags]
                    with torch.no_grad():
                        scores = self._network(Batch(inputs, torch.empty(0), None)).cpu().numpy()
                    yield pd.Index(shard.ids[start : start + _AT_ONCE], dtype=str), scores
        if not used:
            raise OntotailError("no patient has a known code in the history; check the index date")
