"""New patients' events, cut into histories and rolled up as the training patients' were."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.checksums import files_in
from ontotail.errors import InputError, OntotailError
from ontotail.formats.files import read_json
from ontotail.inputs import Inputs
from ontotail.tasks.disease.codes import REVISIONS, vocabulary_of
from ontotail.tasks.disease.cohort import bags_of
from ontotail.tasks.disease.events import read_shard, shard_events
from ontotail.tasks.disease.hierarchy import Hierarchy
from ontotail.tasks.disease.timelines import timelines
from ontotail.tasks.encoder import Block, Encoder, Options
from ontotail.tasks.summary import Summary

_AT_ONCE = 512
_SHARD_BYTES = 20_000_000


class DiseaseEncoder(Encoder):
    ID_COLUMN, UNIT = "patient", "patients"

    def blocks(
        self, source: str | os.PathLike[str], options: Options, summary: Summary
    ) -> Iterator[Block]:
        if not (options.index_date or options.index_dates):
            raise OntotailError("say when to predict from, with --index-date or --index-dates")
        events, layout = Path(source).expanduser(), options.date_format
        cohort = {**self.manifest["cohort"], "enrolment": "any", "label_months": 0}
        cohort |= {"index_date": options.index_date, "date_format": layout}
        features = pd.Index(read_json(self.folder / "features.json")["features"])
        hierarchy = Hierarchy(
            pd.read_parquet(self.folder / "hierarchy.parquet", columns=["child", "parent"])
        )
        each = len(cohort["history_months"]) + 1  # bags of a patient

        shards = sum(path.stat().st_size for path in files_in(events)) // _SHARD_BYTES + 1
        with tempfile.TemporaryDirectory() as scratch:
            paths = [Path(scratch, f"{number}.parquet") for number in range(min(shards, 500))]
            dates = options.index_dates and Path(options.index_dates).expanduser()
            survey = shard_events(events, dates, paths, {"date_format": layout}, summary)
            used, dated_vocabularies = 0, survey.record()["last_days"]
            _check_revision(events, pd.Index(list(dated_vocabularies)), features)
            for path in paths:
                shard = timelines(read_shard(path), cohort, summary, dated_vocabularies)
                bags = bags_of(shard, hierarchy, features)
                is_known = hierarchy.rollup(shard.codes, features).sum(axis=1)
                unknown = shard.ever()[:, is_known == 0].nnz
                summary.add("patients' codes", "dropped", unknown, "unknown to the model")
                dated = np.arange(bags.shape[0]) % each < each - 1
                known = (np.diff(bags.indptr) * dated).reshape(-1, each).any(axis=1)
                summary.add(
                    "patients", "kept", (~known).sum(), "with no known code in their history"
                )
                used += known.sum()
                for start in range(0, len(shard.ids), _AT_ONCE):
                    rows = slice(start, start + _AT_ONCE)
                    ids = pd.Index(shard.ids[rows], dtype=str)
                    patients = pd.DataFrame({"index_date": shard.index_dates[rows]}, ids)
                    own = bags[start * each : (start + _AT_ONCE) * each]
                    yield Block(patients, Inputs(np.arange(len(ids)), bags=own))
        if not used:
            raise OntotailError("no patient has a known code in the history; check the index date")


def _check_revision(events: Path, vocabularies: pd.Index, features: pd.Index) -> None:
    """Refuses events in one revision of ICD for a model that knows only the other."""
    given, known = (x.intersection(REVISIONS) for x in (vocabularies, vocabulary_of(features)))
    if len(given) and len(known) and not given.isin(known).any():
        raise InputError(events, f"is coded in {given[0]}, but the model knows only {known[0]}")
