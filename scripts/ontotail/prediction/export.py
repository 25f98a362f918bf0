"""From a finished run to a model folder."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.formats.files import write_npz
from ontotail.methods.donors import donors_and_queries
from ontotail.methods.kernel import in_directions
from ontotail.metrics.cafa import Cafa
from ontotail.metrics.evaluation import evaluate
from ontotail.ontology import Dag
from ontotail.prediction.manifest import Manifest
from ontotail.prediction.stored_donors import save_donors
from ontotail.prediction.thresholds import validation_curve
from ontotail.scores import Scores, TiledScores

_MOST_CELLS = 60_000_000


def write_parts(
    folder: Path,
    dataset: Dataset,
    record: Mapping[str, Any],
    networks: Mapping[Path, Mapping[str, Any]],
    esm: Path | None,
) -> Manifest:
    """The files of the method in `record`. `networks` maps each file of weights to its record."""
    described: Manifest = {
        "method": record["model"],
        "vocabulary": len(dataset.labels),
        "networks": {network["model"]: network["settings"] for network in networks.values()},
    }
    if record["model"] == "ensemble":
        axes, donors, _ = in_directions(dataset)
        with np.load(dataset.folder / "scaling.npz") as scaling:
            write_npz(folder / "embedding.npz", axes=axes, **scaling)
        described |= {name: record[name] for name in ("stacker", "blend")}
        described |= {"embeddings": "esm" if esm else "own", "width": len(axes)}
        if esm:
            shutil.copytree(esm, folder / "esm", ignore=shutil.ignore_patterns(".*"))
    else:
        nothing = np.empty((len(dataset.instances), 0), np.float32)
        donors, _ = donors_and_queries(dataset, dataset.labels.index, nothing)
        donors = replace(donors, inputs=replace(donors.inputs, hits=donors.inputs.hits[:0]))
    sequences = pd.read_parquet(dataset.folder / "sequences.parquet")
    save_donors(folder, replace(donors, instances=donors.instances.join(sequences)))
    for path in networks:
        shutil.copyfile(path, folder / path.name)
    references = int(donors.instances["reference"].sum())
    return described | {"donors": {"own": len(donors) - references, "reference": references}}


def validation(dataset: Dataset, stored: Scores | TiledScores) -> Manifest:
    """The thresholds, and the figures for the card, from the first validation instances."""
    terms, most = pd.Index(stored.labels), max(_MOST_CELLS // len(stored.labels), 1)
    blocks = takewhile(lambda block: block[0].start < most, stored.by_instances(len(terms)))
    values = np.concatenate([block[:most] for _, block in blocks])
    rows = dataset.rows("valid")[: len(values)]
    scores, once = (
        Scores(stored.ids[: len(rows)], stored.labels, values),
        np.ones((len(rows), 1), "i"),
    )
    measures = evaluate(dataset, scores, rows, once).measures
    figures = [
        {"of": m.namespace or m.bin, "metric": m.metric, "value": round(float(m.samples[0]), 4)}
        for m in [*measures, *Cafa(dataset, rows, terms).measures(values, once)]
        if m.table != "reliability" and np.isfinite(m.samples[0])
    ]
    curve = validation_curve(
        values, dataset.carried(terms)[rows], Dag.from_edges(terms, dataset.edges)
    )
    return {
        "validation": {"instances": len(rows), "figures": figures},
        "thresholds": curve.to_dict("records"),
    }
