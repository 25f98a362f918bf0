"""Figure 1: a term and its ancestors, the labels whose sigmoids the Bayesian head multiplies."""

import textwrap
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path as Curve

from ontotail.dataset import Dataset
from ontotail.errors import OntotailError
from ontotail.ontology import Dag
from ontotail.report.style import BLUE, GREY, RED

# In inches.
_BOX_WIDTH, _BOX_HEIGHT, _GAP, _LAYER = 1.6, 0.56, 0.12, 0.88
_DASHES: list[Any] = ["-", "--", "-.", ":", (0, (6, 2, 1, 2, 1, 2))]

Node = str | tuple[str, str, int]  # a term, or where an edge passes through a layer


def choose_term(dataset: Dataset, wanted: str | None) -> str:
    """The user's term, or a rare one with about eight ancestors and more than one path to them."""
    if wanted is not None:
        if wanted.upper() not in (ids := dataset.labels.index.str.upper()):
            raise OntotailError(f"report.term: {wanted} is not among the terms in labels.tsv")
        return str(dataset.labels.index[ids == wanted.upper()][0])
    dag, size = Dag.from_edges(dataset.with_ancestors, dataset.edges), len(dataset.labels)
    candidates = dataset.labels.assign(
        unseen=dataset.labels["train_positives"] < 5,
        one_parent=dag.parents.sum(axis=1)[:size] < 2,
        misfit=abs(dag.ancestors.sum(axis=1)[:size] - 9),
    )
    order = ["unseen", "one_parent", "misfit", "train_positives", "id"]
    return str(candidates.sort_values(order).index[0])


def term_with_ancestors(dataset: Dataset, term: str, min_count: int = 0) -> Figure:
    """A count of training positives that is under `min_count` is not shown."""
    labels = dataset.terms.loc[dataset.with_ancestors]
    dag = Dag.from_edges(labels.index, dataset.edges)
    labels = labels.iloc[dag.ancestors[[labels.index.get_loc(term)]].indices]
    counts = labels["train_positives"]
    captions = counts.map("n = {:,}".format).mask(counts < min_count, f"n < {min_count}")
    return ancestor_graph(labels.assign(caption=captions), dataset.edges, term)


def ancestor_graph(labels: pd.DataFrame, edges: pd.DataFrame, term: str) -> Figure:
    """`labels` are `term` and its ancestors, by id, each with a name and a caption."""
    edges = edges[edges["child"].isin(labels.index)]
    labels = labels.assign(depth=Dag.from_edges(labels.index, edges).depth)
    depth = labels["depth"].to_dict()
    routes: list[list[Node]] = [
        [parent, *((parent, child, d) for d in range(depth[parent] + 1, depth[child])), child]
        for parent, child in zip(edges["parent"], edges["child"], strict=True)
    ]
    layer: dict[Node, int] = {
        node: depth[node] if isinstance(node, str) else node[2]
        for node in [*depth, *(node for route in routes for node in route)]
    }
    x = _arrange(layer, routes)
    width = max(2 * max(map(abs, x.values())) + _BOX_WIDTH + 0.3, 3.4)
    top, bottom = _BOX_HEIGHT / 2 + 0.1, -max(depth.values()) * _LAYER - _BOX_HEIGHT / 2 - 0.45
    figure = Figure(figsize=(width, top - bottom))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-width / 2, width / 2), ylim=(bottom, top))
    axes.set_axis_off()

    dashes = dict(zip(["is_a", *sorted(set(edges["relation"]) - {"is_a"})], _DASHES, strict=False))
    for route, relation in zip(routes, edges["relation"], strict=True):
        curve = _curve([(x[node], -layer[node] * _LAYER) for node in route])
        style = {"color": GREY, "linewidth": 0.8, "linestyle": dashes.get(relation, ":")}
        axes.add_patch(FancyArrowPatch(path=curve, arrowstyle="-|>", mutation_scale=7, **style))
    for name, row in labels.iterrows():
        centre, y = x[str(name)], -row["depth"] * _LAYER
        box = FancyBboxPatch(
            (centre - _BOX_WIDTH / 2, y - _BOX_HEIGHT / 2),
            _BOX_WIDTH,
            _BOX_HEIGHT,
            "round,pad=0,rounding_size=0.05",
            edgecolor=RED if name == term else BLUE,
            facecolor="#fdf0e6" if name == term else "#eef5fa",
        )
        axes.add_patch(box)
        title = textwrap.fill(row["name"] or str(name), 27, max_lines=3, placeholder=" …")
        axes.text(centre, y + 0.07, title, ha="center", va="center", fontsize=7)
        caption = f"{name}   {row['caption']}" if row["name"] else row["caption"]
        axes.text(centre, y - 0.2, caption, ha="center", va="center", fontsize=6, color=GREY)
    keys = [Line2D([], [], color=GREY, ls=dash, lw=0.8, label=r) for r, dash in dashes.items()]
    figure.legend(handles=keys, loc="lower center", ncols=3, fontsize=7)
    return figure


def _arrange(layer: dict[Node, int], routes: list[list[Node]]) -> dict[Node, float]:
    """Order each layer by the mean position of its neighbours, so that few edges cross."""
    neighbours: dict[Node, list[Node]] = {node: [] for node in layer}
    for upper, lower in (pair for route in routes for pair in pairwise(route)):
        neighbours[upper].append(lower)
        neighbours[lower].append(upper)
    x = dict.fromkeys(layer, 0.0)
    levels = sorted(set(layer.values()))
    for level in (levels + levels[::-1]) * 4:
        nodes = [node for node in layer if layer[node] == level]
        nodes.sort(key=lambda node: np.mean([x[other] for other in neighbours[node] or [node]]))
        widths = np.array([_BOX_WIDTH * isinstance(node, str) + _GAP for node in nodes])
        x.update(zip(nodes, np.cumsum(widths) - widths / 2 - widths.sum() / 2, strict=True))
    return x


def _curve(centres: list[tuple[float, float]]) -> Curve:
    """From the foot of the parent's box to the head of the child's, straight through each layer."""
    half = _BOX_HEIGHT / 2
    lean = np.clip(np.diff([x for x, _ in centres]) * 0.25, -0.55, 0.55)
    points = [(x, y + side) for x, y in centres for side in (half, -half)][1:-1]
    points[0] = (points[0][0] + lean[0], points[0][1])
    points[-1] = (points[-1][0] - lean[-1], points[-1][1])
    return Curve(points)
