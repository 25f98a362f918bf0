"""The paper's Figures 2 to 4, and the other line plots."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import (
    MaxNLocator,
    MultipleLocator,
    NullFormatter,
    PercentFormatter,
    StrMethodFormatter,
)

from ontotail.report.names import METRIC_NAMES, STAGE_NAMES, Names
from ontotail.report.style import BLUE, GREY, RED, line_styles

_MOST_BANDS = 4  # with more models than this, only the focus model gets an interval band
_DAYS_IN_MONTH = 365.25 / 12
_PRECISION_RECALL_AXES = {"xlim": (0, 1), "ylim": (0, 1.02), "xlabel": "Recall", "box_aspect": 0.9}


def binned_metrics(binned: pd.DataFrame, names: Names) -> Figure:
    """Figure 3: each model's mean per-label metric against the label's frequency."""
    centres = _bin_centres(binned)
    figure = _two_metrics(binned, centres, names)
    for axes in figure.axes:
        _frequency_axis(axes, centres)
    return figure


def side_by_side(runs: Mapping[str, pd.DataFrame], names: Mapping[str, Names]) -> Figure:
    """Figure 3 for several runs, with a column for each. A model keeps its colour in all."""
    everything = pd.concat(runs.values())
    given = {model: title for run in names.values() for model, title in run.given.items()}
    styles, centres = line_styles(everything["model"], Names(given)), _bin_centres(everything)
    figure = Figure(figsize=(max(3.4 * len(runs), 5), 5.6), layout="constrained")
    panels = figure.subplots(2, len(runs), sharex=True, squeeze=False)
    keys: dict[str, Artist] = {}
    for column, (name, table) in zip(panels.T, runs.items(), strict=True):
        for axes, metric in zip(column, ("auroc", "ap"), strict=True):
            _draw_metric(axes, table[table["metric"] == metric], centres, styles, names[name])
            keys |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
            axes.set_ylabel(METRIC_NAMES[metric])
        _frequency_axis(column[1], centres)
        column[0].set_title(name)
    figure.legend(
        keys.values(), list(keys), loc="outside upper center", ncols=min(2 * len(runs), 5)
    )
    return figure


def _bin_centres(binned: pd.DataFrame) -> dict[str, float]:
    return {name: sum(map(int, name.split("-"))) / 2 for name in binned["bin"]}


def _frequency_axis(axes: Axes, centres: Mapping[str, float]) -> None:
    axes.set(xscale="log", xlabel="Training positives of the label")
    axes.set_xlim(min(centres.values()) / 1.3, max(centres.values()) * 1.3)
    axes.set_xticks(list(centres.values()), [name.replace("-", "–\n") for name in centres])
    axes.minorticks_off()


def timeline(history_months: Sequence[int], labels: Mapping[str, Any]) -> Figure:
    """Figure 2: the bins of history, and the label window, whose true length `labels` gives."""
    figure = Figure(figsize=(7.2, 1.35), layout="constrained")
    axes, start = figure.subplots(), -sum(history_months)
    for months in history_months:
        axes.barh(0, months, left=start, color=BLUE, edgecolor="white", lw=1.5)
        axes.text(start + months / 2, 0, str(months), ha="center", va="center", color="white")
        start += months
    window = labels["days"] / _DAYS_IN_MONTH
    axes.barh(0, window, color=RED, edgecolor=RED, lw=0.5)
    axes.text(-sum(history_months) / 2, 0.5, "History: input", ha="center")
    axes.text(window / 2, 0.5, f"Labels: {labels['window']}", ha="center")
    axes.set(yticks=[], ylim=(-0.5, 0.9), xlabel="Months from the index date")
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 3, 6]))
    axes.xaxis.set_minor_locator(MultipleLocator(1))
    axes.spines["left"].set_visible(False)
    axes.grid(False)
    return figure


def by_identity(identity: pd.DataFrame, names: Names) -> Figure:
    """Pooled average precision against the distance to the training set."""
    proteins = identity.groupby("bin", sort=False)["instances"].first()
    figure = _two_metrics(identity, {name: n for n, name in enumerate(proteins.index)}, names)
    ticks = [f"{name.replace('-', '–')}\nn = {count:,}" for name, count in proteins.items()]
    for axes in figure.axes:
        axes.set_xticks(range(len(ticks)), ticks, fontsize=7)
        axes.set_xlabel("Identity to the nearest training protein")
    return figure


def _two_metrics(table: pd.DataFrame, positions: Mapping[str, float], names: Names) -> Figure:
    styles = line_styles(table["model"], names)
    columns = 4 if len(styles) <= _MOST_BANDS else 3
    figure = Figure(figsize=(7.2, 3 + 0.2 * math.ceil(len(styles) / columns)), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 2), table["metric"].unique(), strict=True):
        banded = _draw_metric(axes, table[table["metric"] == metric], positions, styles, names)
        axes.set_ylabel(METRIC_NAMES[metric])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=columns)
    spread = "lowest to highest seed" if "seeds" in table else "95% bootstrap interval"
    whose = "Bands" if len(banded) == len(styles) else f"Band, for {styles[banded[0]]['label']}"
    figure.supxlabel(f"{whose}: {spread}", fontsize=7, color=GREY)
    return figure


def _draw_metric(
    axes: Axes,
    table: pd.DataFrame,
    positions: Mapping[str, float],
    styles: Mapping[str, Any],
    names: Names,
) -> list[str]:
    """Draw a line for each model. Returns the models whose interval is drawn too, as a band."""
    models = list(table["model"].unique())
    banded = [names.focus(models)] if names.chosen or len(models) > _MOST_BANDS else models
    for model, rows in table.groupby("model", sort=False):
        x, style = rows["bin"].map(positions), styles[str(model)]
        axes.plot(x, rows["value"], **style)
        if model in banded:
            axes.fill_between(x, rows["low"], rows["high"], fc=style["color"], alpha=0.13)
    if table["value"].isna().all():
        note = "No label in these bins\nhas a test positive"
        axes.text(0.5, 0.5, note, ha="center", va="center", transform=axes.transAxes)
    return banded


def reliability(table: pd.DataFrame, names: Names) -> Figure:
    """The share of annotated pairs against their mean score, in each tenth of the scores."""
    figure = Figure(figsize=(5.6, 3.3), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.9)
    for model, style in line_styles(table["model"], names).items():
        points = table[table["model"] == model].pivot(index="bin", columns="metric", values="value")
        axes.plot("predicted", "observed", data=points.dropna(), **style)
    axes.set(xlabel="Mean score", ylabel="Share of pairs that are positive", aspect="equal")
    axes.legend(loc="center left", bbox_to_anchor=(1.03, 0.5))
    return figure


def _panels(count: int, legend_inches: float, ylabel: str, **settings: Any) -> Figure:
    """A figure with `count` axes, three to a row. The first in each row has the `ylabel`."""
    rows = max(math.ceil(count / 3), 1)
    figure = Figure(figsize=(7.2, legend_inches + 2.4 * rows), layout="constrained")
    for n in range(count):
        figure.add_subplot(rows, min(count, 3), n + 1, ylabel="" if n % 3 else ylabel, **settings)
    return figure


def precision_recall(table: pd.DataFrame, names: Names) -> Figure:
    """A panel for each model: all pairs ranked by score, local precision rate and marginal."""
    models = table["model"].unique()
    figure = _panels(len(models), 0.4, "Precision, all pairs pooled", **_PRECISION_RECALL_AXES)
    for axes, model in zip(figure.axes, models, strict=True):
        for stage, colour, dashes in (
            ("marginals", RED, "-"),
            ("rates", GREY, ":"),
            ("scores", BLUE, "--"),
        ):
            curve = table[(table["model"] == model) & (table["metric"] == stage)]
            recall = curve["bin"].astype(float)
            axes.plot(recall, curve["value"], dashes, color=colour, label=STAGE_NAMES[stage])
        axes.set_title(names(model), fontsize=8)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def curves(table: pd.DataFrame, names: Names) -> Figure:
    """Precision against recall: a panel for each kind of curve, and a line for each model."""
    styles, panels = line_styles(table["model"], names), table.groupby("curve", sort=False)
    figure = _panels(len(panels), 0.6 + 0.05 * len(styles), "Precision", **_PRECISION_RECALL_AXES)
    for axes, (title, points) in zip(figure.axes, panels, strict=True):
        for model, curve in points.groupby("model", sort=False):
            # Steps, since no threshold gives the points on a straight line between two others.
            style, every = styles[str(model)], len(curve) // 8 + 1
            axes.step("recall", "precision", data=curve, where="pre", markevery=every, **style)
        axes.set_title(title[0].upper() + title[1:].replace("_", " "), fontsize=8)
    keys = [Line2D([], [], **style) for style in styles.values()]
    figure.legend(handles=keys, loc="outside upper center", ncols=3)
    return figure


def label_frequency(train_positives: pd.Series, min_count: int = 0) -> Figure:
    """Figure 4: the share of labels with at most a given number of training positives.

    The curve starts at `min_count`, so that no smaller count can be read from it.
    """
    train_positives = train_positives.clip(lower=min_count)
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
        xlim=(max(train_positives.min(), 1) / 1.2, max(train_positives.max(), 1) * 1.2),
        ylim=(0, 1.03),
        xlabel="Training positives",
        ylabel=f"Cumulative share of {len(train_positives):,} labels",
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def learning_curves(trainings: Mapping[str, Mapping[str, Any]], names: Names) -> Figure:
    """A panel for each network. Each head has its own loss, so the panels share no axis."""
    networks = {model: record for model, record in trainings.items() if "history" in record}
    figure = _panels(len(networks), 0, "Loss for one instance")
    if not networks:
        figure.text(0.5, 0.5, "No network was trained", ha="center")
    for axes, (model, record) in zip(figure.axes, networks.items(), strict=True):
        history = pd.DataFrame(record["history"])
        axes.plot("epoch", "train_loss", "--", data=history, color=GREY, label="Training")
        axes.plot("epoch", "valid_loss", data=history, color=BLUE, label="Validation")
        axes.plot(record["best_epoch"], record["valid_loss"], "o", color=BLUE, ms=5)
        axes.set(title=names(model), xlabel=f"Epoch (kept: {record['best_epoch']})")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.legend()
    return figure
