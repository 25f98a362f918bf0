"""Split the patients, and choose the labels and the features."""

import argparse
import json
import logging
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.dataset import HELD_OUT
from ontotail.formats.files import read_json, write_json, write_npz
from ontotail.formats.tables import write_tsv, write_tsv_parts
from ontotail.tasks.disease.cohort import gather, pairs
from ontotail.tasks.disease.hierarchy import Hierarchy
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "timelines", "records", many=True)
    paths(parser, "survey", "hierarchy", "folder")
    parser.add_argument("--split", type=Path, nargs="?")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    records = [read_json(path) for path in (args.survey, *args.records)]
    summary = Summary([tuple(row) for record in records for row in record["summary"]])
    settings = args.settings | {"split_file": args.split}
    hierarchy, folder = Hierarchy(pd.read_parquet(args.hierarchy)), args.folder
    cohort = gather(folder, args.timelines, hierarchy, records[0]["survey"], settings, summary)
    _check_accounts(summary)
    held_out = pd.concat(pairs(cohort, args.timelines, hierarchy, HELD_OUT))
    replace(cohort.dataset, annotations=held_out).save_for_loading()
    everyone = pairs(cohort, args.timelines, hierarchy, ("train", *HELD_OUT))
    write_tsv_parts(folder / "annotations.tsv.gz", everyone)
    write_npz(folder / "splits.npz", **{str(n): part for n, part in enumerate(cohort.splits)})
    described = {
        "sizes": [int((part != "").sum()) for part in cohort.splits],
        "bags": args.settings["bins"] + 1,
        "labels": cohort.labels,
        "terms": list(cohort.dataset.with_ancestors),
        "eligible": cohort.eligible[cohort.dataset.with_ancestors].tolist(),
        "features": list(cohort.features),
    }
    write_json(folder / "shards.json", described)
    write_tsv(folder / "summary.tsv", summary.table())
    cut = ", cut to where the data ends" * cohort.labels["cut"]
    logging.getLogger(__name__).info(
        f"labels: {len(cohort.dataset.labels):,} of {cohort.labels['title']}, "
        f"in a window of {cohort.labels['window']}{cut}"
    )


def _check_accounts(summary: Summary) -> None:
    """Several jobs have counted these. Check that read = kept + dropped, and log each account."""
    kept = summary.table().query("outcome == 'kept'").groupby("item")["count"].sum()
    others = Summary([row for row in summary.rows if row[1] != "kept"])
    for item in pd.Index(["events", "index dates", "patients"]).intersection(kept.index):
        others.close(item, kept[item])
