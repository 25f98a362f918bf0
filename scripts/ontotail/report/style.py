"""Colours and settings that all figures share."""

from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ontotail.formats.files import replacing
from ontotail.report.names import Names

# Okabe and Ito's colours, with a marker each, so that lines stay apart in grey too.
BLUE, RED, GREY = "#0072B2", "#D55E00", "#666666"
_LINES = {
    "blast": (GREY, "v"),
    "logistic": (GREY, "v"),
    "boosting": ("#E69F00", "D"),
    "ensemble": ("#000000", "*"),
    "flat": (BLUE, "s"),
    "weighted": ("#009E73", "^"),
    "bayesian": (RED, "o"),
}
_OTHER_COLOURS = ("#CC79A7", "#56B4E9", "#332288", "#999933", "#882255", "#E69F00", "#44AA99")
_OTHER_MARKERS = "PX<>hpDd"

mpl.rcParams.update(
    {
        "font.size": 8,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "figure.constrained_layout.wspace": 0.06,
        "grid.color": "#e8e8e8",
        "grid.linewidth": 0.6,
        "legend.frameon": False,
        "lines.linewidth": 1.3,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
        "text.parse_math": False,  # a $ in a term's name stays a $
    }
)


def line_styles(models: Iterable[str], names: Names) -> dict[str, dict[str, Any]]:
    """The main models look the same in every run; the rest take the spare colours in turn."""
    spare = zip(cycle(_OTHER_COLOURS), cycle(_OTHER_MARKERS), strict=False)
    looks = {model: _LINES.get(model) or next(spare) for model in dict.fromkeys(models)}
    return {
        model: {"color": colour, "marker": marker, "label": names(model)}
        for model, (colour, marker) in looks.items()
    }


def footnote(figure: Figure, text: str) -> None:
    """In a strip of its own, under all the rest."""
    width, height = figure.get_size_inches()
    if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
        engine.set(rect=(0, 0.1 / height, 1, 1 - 0.1 / height))
    figure.text(1 - 0.04 / width, 0.03 / height, text, ha="right", fontsize=6, color=GREY)


def save(figure: Figure, stem: Path, dpi: int) -> None:
    """As PDF and PNG. The PDF holds no date, so the same results give the same file."""
    for suffix, metadata in ((".pdf", {"CreationDate": None}), (".png", {})):
        with replacing(stem.with_suffix(suffix)) as scratch:
            figure.savefig(scratch, dpi=dpi, metadata=metadata)
