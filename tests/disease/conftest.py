from functools import cache

import pandas as pd
import pytest

from ontotail.launch.config import resolve
from ontotail.tasks.disease.cohort import gather, pairs
from ontotail.tasks.disease.events import read_events, read_shard, shard_events
from ontotail.tasks.disease.hierarchy import Hierarchy, read_hierarchies
from ontotail.tasks.disease.timelines import timelines
from ontotail.tasks.summary import Summary


@cache
def _hierarchy(*paths):
    return Hierarchy(read_hierarchies(paths))


@pytest.fixture
def events():
    """The events of a file or folder, as (patient, date, code)."""

    def read(path, layout=None, summary=None, **options):
        return [
            (row.patient, "" if pd.isna(row.date) else f"{row.date:%F}", row.code)
            for batch in read_events(path, layout, summary or Summary(), **options)
            for row in batch.itertuples()
        ]

    return read


@pytest.fixture
def build(tmp_path, write):
    """From events to a cohort, with the pairs of patient and label and the summary's counts.

    `rows` is a path, or the rows of 24 patients, as a function of the patient's number. Each row
    is `date,vocabulary,code`. Whatever the test, every event and patient must be accounted for.
    """
    defaults = resolve({"preset": "disease-example"})["cohort"] | {"enrolment": "history"}

    def cohort(rows, index_dates=None, hierarchies=(), split_file=None, min_match=0.5, **given):
        if callable(rows):
            lines = (f"{n},{row}\n" for n in range(1, 25) for row in rows(n))
            rows = write("patient,date,vocabulary,code\n" + "".join(lines), "events.csv")
        settings = defaults | given | {"split_file": split_file, "min_match": min_match}
        settings |= {"seed": 0, "valid": 0.2, "test": 0.2, "min_positives": 1}
        summary, hierarchy = Summary(), _hierarchy(*hierarchies)
        options = {"date_format": settings["date_format"], "min_match": min_match}
        shard, cut = tmp_path / "0.parquet", tmp_path / "0.npz"
        survey = shard_events(rows, index_dates, [shard], options, summary).record()
        timelines(read_shard(shard), settings, summary, survey["last_days"]).save(cut)
        found = gather(tmp_path, [cut], hierarchy, survey, settings, summary)
        table = summary.table()
        for item in ("events", "patients", "index dates"):
            totals = table[table["item"] == item].groupby("outcome")["count"].sum()
            assert totals.get("read", 0) == totals.get("kept", 0) + totals.get("dropped", 0)
        carried = pd.concat(pairs(found, [cut], hierarchy, ["train", "valid", "test"])).astype(str)
        carried = carried[carried["label"].isin(found.dataset.labels.index)]
        carriers = carried.groupby("label")["id"].agg(set).to_dict()
        return found, carriers, table.groupby("reason")["count"].sum().to_dict()

    return cohort
