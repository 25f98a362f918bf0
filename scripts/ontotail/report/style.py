"""Colours and settings that all figures share."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from ontotail.formats.files import replacing
from ontotail.report.names import model_name

# Okabe and Ito's colours, with a marker each, so that lines stay apart in grey too.
BLUE, RED, GREY = "#0072B2", "#D55E00", "#666666"
_LINES = {
    "blast": (GREY, "v"),
    "flat": (BLUE, "s"),
    "weighted": ("#009E73", "^"),
    "bayesian": (RED, "o"),
}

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


def line_style(model: str) -> dict[str, str]:
    colour, marker = _LINES[model]
    return {"color": colour, "marker": marker, "label": model_name(model)}


def save(figure: Figure, stem: Path, dpi: int) -> None:
    """As PDF and PNG. The PDF holds no date, so the same results give the same file."""
    for suffix, metadata in ((".pdf", {"CreationDate": None}), (".png", {})):
        with replacing(stem.with_suffix(suffix)) as scratch:
            figure.savefig(scratch, dpi=dpi, metadata=metadata)
