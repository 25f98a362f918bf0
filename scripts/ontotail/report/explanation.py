"""The page of `ontotail explain`."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ontotail.prediction.explanation import Explanation
from ontotail.report.html import TEMPLATES
from ontotail.report.subgraph import ancestor_graph


def render(
    explanations: Sequence[Explanation], calls: pd.DataFrame, edges: pd.DataFrame, **about: Any
) -> str:
    sections = [
        {
            "term": shown.term,
            **shown.ancestors.loc[shown.term].to_dict(),
            "graph": _graph(shown, edges),
            "ancestors": shown.ancestors.sort_values("score", ascending=False).to_dict("index"),
            "donors": shown.donors.to_dict("records"),
            "windows": None if shown.windows is None else shown.windows.to_dict("records"),
        }
        for shown in explanations
    ]
    rows = calls.astype(object).where(calls.notna(), None).to_dict("records")
    return TEMPLATES.get_template("explanation.html").render(sections=sections, calls=rows, **about)


def _graph(shown: Explanation, edges: pd.DataFrame) -> str:
    """The term's ancestors, as an SVG image in base 64."""
    terms = shown.ancestors
    steps = terms["conditional"].map("× {:.2f}".format) + terms["score"].map(" → {:.2f}".format)
    image = io.BytesIO()
    figure = ancestor_graph(terms.assign(caption=steps), edges, shown.term)
    figure.savefig(image, format="svg", metadata={"Date": None})
    return base64.b64encode(image.getvalue()).decode()
