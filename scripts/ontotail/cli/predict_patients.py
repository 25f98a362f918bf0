"""`ontotail predict` with a disease model."""

import argparse
import datetime
import sys
from collections.abc import Iterator

import pandas as pd
from tqdm import tqdm

from ontotail.errors import OntotailError
from ontotail.formats.predictions import WRITERS
from ontotail.prediction.calls import chosen, from_floor
from ontotail.prediction.manifest import Manifest
from ontotail.prediction.patients import PatientModel
from ontotail.prediction.thresholds import select
from ontotail.tasks.summary import Summary


def predict_patients(args: argparse.Namespace, manifest: Manifest, form: str) -> None:
    if form not in ("tsv", "csv", "parquet"):
        raise OntotailError(f"patients' scores are written as tsv, csv or parquet, not {form}")
    if not (args.index_date or args.index_dates):
        raise OntotailError("say when to predict from, with --index-date or --index-dates")
    selection = select(manifest["thresholds"], args.min_score, args.precision, args.all)
    model, summary = PatientModel(args.model, manifest, args.device), Summary()
    date: datetime.date | None = args.index_date
    options = {"index_date": date and date.isoformat(), "date_format": args.date_format}

    def tables() -> Iterator[pd.DataFrame]:
        with tqdm(unit=" patients", mininterval=0.2 if sys.stderr.isatty() else 10) as bar:
            for ids, scores in model.scores(args.input, options, args.index_dates, summary):
                passed = from_floor(scores, selection.threshold)
                table = chosen(ids, passed, model.terms, model.dag, selection)[0]
                summary.add("patients", "kept", len(ids) - table["id"].nunique(), "with no call")
                bar.update(len(ids))
                yield table.rename(columns={"id": "patient"}).drop(columns="namespace")

    WRITERS[form](args.output, tables())
    print(f"Wrote {args.output}: {selection.describe()}.", file=sys.stderr)
    for item, outcome, reason, count in summary.table().query("count > 0").itertuples(index=False):
        print(f"{item} {outcome}{reason and f' ({reason})'}: {count:,}", file=sys.stderr)
