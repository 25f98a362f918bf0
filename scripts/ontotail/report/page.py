"""report.html: one page that needs no other file and no network."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ontotail.report import paper
from ontotail.report.finding import finding
from ontotail.report.html import TEMPLATES
from ontotail.report.names import DESCRIPTIONS, Names, data_note, split_name, task_words
from ontotail.report.typeset import difference_table, model_table, stage_table

_BY_MODEL = ("binned", "micro", "first_diagnoses", "cafa", "organisms", "identity", "calibration")
_COUNTS = ["train_positives", "test_positives"]


def render(
    tables: Mapping[str, pd.DataFrame],
    figures: Mapping[str, Path],
    summary: pd.DataFrame,
    provenance: Mapping[str, Any],
    diagnoses: Mapping[str, Any] | None = None,
) -> str:
    """`diagnoses` describes a patient run's labels: their vocabulary and their window."""
    config, names = provenance["config"], Names.of(provenance["config"])
    published = paper.published() if provenance["taxon"] == paper.HUMAN else None
    tables = {name: table for name, table in tables.items() if len(table) or name == "differences"}
    models, words = list(tables["binned"]["model"].unique()), task_words(config)
    kept = summary[summary["outcome"] == "kept"].groupby("item")["count"].sum()
    references = summary.query("item == 'instances' and reason == 'reference'")["count"].sum()
    min_count = config["report"]["min_count"] if diagnoses else 0
    return TEMPLATES.get_template("report.html").render(
        heading=words.title.format(**diagnoses or {}),
        noun=words.instance,
        finding=finding(tables, names),
        models={names(model): DESCRIPTIONS.get(model, "another tool's scores") for model in models},
        config=config,
        seeds=config["seed"] if isinstance(config["seed"], list) else None,
        instances=kept["instances"] - references,
        split=split_name(config),
        note=data_note(config),
        references=references,
        diagnoses=diagnoses,
        min_count=min_count,
        labels=kept["terms"],
        paper_proteins=paper.PROTEINS if published is not None else None,
        results={
            name: model_table(
                name, tables, names, published if name in ("binned", "micro") else None
            )
            for name in _BY_MODEL
            if name in tables
        },
        stages={
            name: stage_table(tables[name], names) for name in ("calls", "rates") if name in tables
        },
        focus=names(names.focus(models)),
        differences=[
            difference_table(kinds, tables, names)
            for kinds in (["binned", "micro"], ["cafa"])
            if len(models) > 1 and kinds[0] in tables
        ],
        figures={
            name: base64.b64encode(path.read_bytes()).decode() for name, path in figures.items()
        },
        terms=_terms(tables["terms"], models, names, min_count),
        summary=summary.to_dict("records"),
        provenance=provenance,
        config_text=json.dumps(config, indent=2, ensure_ascii=False),
    )


def _terms(terms: pd.DataFrame, models: list[str], names: Names, min_count: int) -> dict[str, Any]:
    """The data of the table of terms. A count under `min_count` is left out of the page.

    So are the AP and AUROC of a term with that few test positives, since they reveal the count.
    """
    counts = terms[_COUNTS].where(terms[_COUNTS] >= min_count)

    def rows(table: pd.DataFrame) -> Any:
        return json.loads(table.to_json(orient="values", double_precision=3))

    return {
        "models": list(map(names, models)),
        "minCount": min_count,
        "terms": rows(terms[["id", "name", "namespace"]].join(counts)),
        "metrics": {
            metric: rows(
                terms[[f"{model}_{metric}" for model in models]].where(
                    counts["test_positives"].notna(), axis=0
                )
            )
            for metric in ("ap", "auroc")
        },
    }
