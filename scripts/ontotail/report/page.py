"""report.html: one page that needs no other file and no network."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ontotail.report import paper
from ontotail.report.html import TEMPLATES
from ontotail.report.names import data_note, model_name, split_name
from ontotail.report.typeset import difference_table, model_table, stage_table


def render(
    tables: Mapping[str, pd.DataFrame],
    figures: Mapping[str, Path],
    summary: pd.DataFrame,
    provenance: Mapping[str, Any],
) -> str:
    published = paper.published() if provenance["taxon"] == paper.HUMAN else None
    config, differences = provenance["config"], tables["differences"]
    models = list(tables["binned"]["model"].unique())
    kept = summary[summary["outcome"] == "kept"].groupby("item")["count"].sum()
    references = summary.query("item == 'instances' and reason == 'reference'")["count"].sum()
    return TEMPLATES.get_template("report.html").render(
        config=config,
        seeds=config["seed"] if isinstance(config["seed"], list) else None,
        instances=kept["instances"] - references,
        split=split_name(config),
        note=data_note(config),
        references=references,
        labels=kept["terms"],
        paper_proteins=paper.PROTEINS if published is not None else None,
        binned=model_table(tables["binned"], paper=published),
        micro=model_table(tables["micro"], paper=published),
        cafa="cafa" in tables and model_table(tables["cafa"], "Namespace"),
        identity="identity" in tables and model_table(tables["identity"], "Identity"),
        calibration=model_table(tables["calibration"], "Scores"),
        stages={name: stage_table(tables[name]) for name in ("calls", "rates") if name in tables},
        last_model=model_name(models[-1]),
        differences=[
            difference_table(chosen, *heading)
            for names, *heading in ((["binned", "micro"],), (["cafa"], "Namespace"))
            if len(chosen := differences[differences["table"].isin(names)])
        ],
        figures={
            name: base64.b64encode(path.read_bytes()).decode() for name, path in figures.items()
        },
        terms=_terms(tables["terms"], models),
        summary=summary.to_dict("records"),
        provenance=provenance,
        config_text=json.dumps(config, indent=2, ensure_ascii=False),
    )


def _terms(terms: pd.DataFrame, models: list[str]) -> dict[str, Any]:
    headings = {
        "id": "Term",
        "name": "Name",
        "namespace": "Namespace",
        "train_positives": "Training positives",
        "test_positives": "Test positives",
    } | {
        f"{model}_{metric}": f"{model_name(model)} {metric.upper()}"
        for metric in ("auroc", "ap")
        for model in models
    }
    rows = terms[list(headings)].to_json(orient="values", double_precision=3)
    return {"columns": list(headings.values()), "rows": json.loads(rows)}
