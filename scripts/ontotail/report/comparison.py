"""Several runs side by side, as the panels of the paper's Figure 3 are."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from ontotail.report.names import METRIC_NAMES, Names
from ontotail.report.plots import bin_centres, draw_metric, frequency_axis
from ontotail.report.style import line_styles


def side_by_side(runs: Mapping[str, pd.DataFrame], names: Mapping[str, Names]) -> Figure:
    """One column a run, from its table `binned`. A model looks the same in all."""
    everything = pd.concat(runs.values())
    given = {model: title for run in names.values() for model, title in run.given.items()}
    styles, centres = line_styles(everything["model"], Names(given)), bin_centres(everything)
    figure = Figure(figsize=(max(3.4 * len(runs), 5), 5.6), layout="constrained")
    panels = figure.subplots(2, len(runs), sharex=True, squeeze=False)
    keys: dict[str, Artist] = {}
    for column, (name, table) in zip(panels.T, runs.items(), strict=True):
        for axes, metric in zip(column, ("auroc", "ap"), strict=True):
            draw_metric(axes, table[table["metric"] == metric], centres, styles, names[name])
            keys |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
            axes.set_ylabel(METRIC_NAMES[metric])
        frequency_axis(column[1], centres)
        column[0].set_title(name)
    figure.legend(
        keys.values(), list(keys), loc="outside upper center", ncols=min(2 * len(runs), 5)
    )
    return figure
