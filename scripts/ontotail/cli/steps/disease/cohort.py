"""Split the patients, and choose the labels and the features."""

import argparse
import json
import logging
from dataclasses import replace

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
    paths(parser, "hierarchy", "folder")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    summary = Summary([row for path in args.records for row in read_json(path)["summary"]])
    hierarchy, folder = Hierarchy(pd.read_parquet(args.hierarchy)), args.folder
    cohort = gather(folder, args.timelines, hierarchy, args.settings, summary)
    held_out = pd.concat(pairs(cohort, args.timelines, hierarchy, HELD_OUT))
    replace(cohort.dataset, annotations=held_out).save_for_loading()
    everyone = pairs(cohort, args.timelines, hierarchy, ("train", *HELD_OUT))
    write_tsv_parts(folder / "annotations.tsv.gz", everyone)
    write_npz(folder / "splits.npz", **{str(n): part for n, part in enumerate(cohort.splits)})
    described = {
        "sizes": [int((part != "").sum()) for part in cohort.splits],
        "bags": args.settings["bins"] + 1,
        "terms": list(cohort.dataset.with_ancestors),
        "features": list(cohort.features),
    }
    write_json(folder / "shards.json", described)
    write_tsv(folder / "summary.tsv", summary.table())
    sizes = len(cohort.dataset.instances), len(cohort.dataset.labels)
    logging.getLogger(__name__).info("%d patients, %d labels", *sizes)
