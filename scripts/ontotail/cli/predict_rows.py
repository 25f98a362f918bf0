"""`ontotail predict` with a model of the disease task or the table task."""

import argparse
import sys
from collections.abc import Iterator

import pandas as pd
from tqdm import tqdm

from ontotail.errors import OntotailError
from ontotail.formats.predictions import WRITERS
from ontotail.prediction.calls import chosen, from_floor
from ontotail.prediction.patients import PatientModel
from ontotail.prediction.rows import TableModel
from ontotail.prediction.saved import SavedModel
from ontotail.tasks.summary import Summary


def predict_rows(args: argparse.Namespace, saved: SavedModel, form: str) -> None:
    if form not in ("tsv", "csv", "parquet"):
        raise OntotailError(f"this model's calls are written as tsv, csv or parquet, not {form}")
    selection, summary = saved.selection(args.min_score, args.precision, args.all), Summary()
    model: PatientModel | TableModel
    if saved.manifest["task"] == "table":
        model, unit, header = TableModel(saved, args.device), "rows", "id"
        blocks = model.blocks(args.input, summary)
    elif args.index_date or args.index_dates:
        model = PatientModel(saved.folder, saved.manifest, args.device)
        unit, header, date = "patients", "patient", args.index_date and args.index_date.isoformat()
        options = {"index_date": date, "date_format": args.date_format}
        blocks = model.scores(args.input, options, args.index_dates, summary)
    else:
        raise OntotailError("say when to predict from, with --index-date or --index-dates")

    def tables() -> Iterator[pd.DataFrame]:
        with tqdm(unit=f" {unit}", mininterval=0.2 if sys.stderr.isatty() else 10) as bar:
            for ids, scores in blocks:
                passed = from_floor(scores, selection.threshold)
                table = chosen(ids, passed, model.terms, model.dag, selection)[0]
                summary.add(unit, "kept", len(ids) - table["id"].nunique(), "with no call")
                bar.update(len(ids))
                table = table.rename(columns={"id": header})
                yield table.drop(columns="namespace") if header == "patient" else table

    WRITERS[form](args.output, tables())
    print(f"Wrote {args.output}: {selection.describe()}.", file=sys.stderr)
    for item, outcome, reason, count in summary.table().query("count > 0").itertuples(index=False):
        print(f"{item} {outcome}{reason and f' ({reason})'}: {count:,}", file=sys.stderr)
