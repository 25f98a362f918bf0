"""The paper's Figures 3 and 4, and learning curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from ontotail.report.names import METRIC_NAMES
from ontotail.report.style import BLUE, GREY, line_style


def binned_metrics(binned: pd.DataFrame) -> Figure:
    """Figure 3: each model's mean per-label metric against the label's frequency."""
    figure = Figure(figsize=(7.2, 3.2), layout="constrained")
    centres = {name: np.mean([int(end) for end in name.split("-")]) for name in binned["bin"]}
    for axes, (metric, title) in zip(figure.subplots(1, 2), METRIC_NAMES.items(), strict=True):
        for model, rows in binned[binned["metric"] == metric].groupby("model", sort=False):
            x, style = rows["bin"].map(centres), line_style(str(model))
            axes.plot(x, rows["value"], **style)
            axes.fill_between(x, rows["low"], rows["high"], color=style["color"], alpha=0.13, lw=0)
        axes.set(xscale="log", xlabel="Training positives of the label", ylabel=title)
        axes.set_xlim(min(centres.values()) / 1.3, max(centres.values()) * 1.3)
        axes.set_xticks(list(centres.values()), [name.replace("-", "–\n") for name in centres])
        axes.minorticks_off()
        if binned["value"].isna().all():
            note = "No label in these bins\nhas a test positive"
            axes.text(0.5, 0.5, note, ha="center", va="center", transform=axes.transAxes)
    bands = "lowest to highest seed" if "seeds" in binned else "95% bootstrap intervals"
    _legend(figure, f"Bands: {bands}")
    return figure


def label_frequency(train_positives: pd.Series) -> Figure:
    """Figure 4: the share of labels with at most a given number of training positives."""
    figure = Figure(figsize=(3.6, 2.8), layout="constrained")
    axes = figure.subplots()
    axes.ecdf(train_positives, color=BLUE)
    for limit in (10, 100, 1000):
        if train_positives.min() <= limit < train_positives.max():
            share = (train_positives <= limit).mean()
            axes.plot(limit, share, "o", color=BLUE)
            axes.annotate(f"{share:.0%}", (limit, share), (4, -10), textcoords="offset points")
    axes.set(
        xscale="log",
        ylim=(0, 1.03),
        xlabel="Training positives",
        ylabel=f"Cumulative share of {len(train_positives):,} labels",
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def learning_curves(trainings: Mapping[str, Mapping[str, Any]]) -> Figure:
    """One panel a network: the heads' losses are different sums, so they share no axis."""
    networks = {model: record for model, record in trainings.items() if "history" in record}
    figure = Figure(figsize=(7.2, 2.5), layout="constrained")
    if not networks:
        figure.text(0.5, 0.5, "No network was trained", ha="center")
        return figure
    panels = figure.subplots(1, len(networks), squeeze=False)[0]
    for axes, (model, record) in zip(panels, networks.items(), strict=True):
        history, style = pd.DataFrame(record["history"]), line_style(model)
        axes.plot("epoch", "train_loss", "--", data=history, color=GREY, label="Training")
        axes.plot("epoch", "valid_loss", data=history, color=style["color"], label="Validation")
        axes.plot(record["best_epoch"], record["valid_loss"], "o", color=style["color"], ms=5)
        axes.set(title=style["label"], xlabel=f"Epoch (kept: {record['best_epoch']})")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.legend()
    panels[0].set_ylabel("Loss for one instance")
    return figure


def _legend(figure: Figure, note: str) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=min(len(labels), 6))
    figure.supxlabel(note, fontsize=7, color=GREY)
