"""The card in a model folder: what the model learnt from, and how it did."""

import pandas as pd

from ontotail.prediction.manifest import Manifest
from ontotail.prediction.thresholds import select
from ontotail.report.html import TEMPLATES
from ontotail.report.names import METRIC_NAMES, model_name, task_words


def render(manifest: Manifest) -> str:
    figures = pd.DataFrame(manifest["validation"]["figures"], columns=["of", "metric", "value"])
    shown = figures[figures["metric"].isin(["auroc", "ap", "fmax", "ece"])]
    return TEMPLATES.get_template("card.md").render(
        **manifest,
        words=task_words(manifest),
        title=model_name(manifest["method"]),
        default=select(manifest).describe(),
        figures={
            METRIC_NAMES[str(metric)]: rows.to_dict("records")
            for metric, rows in shown.groupby("metric", sort=False)
        },
    )
