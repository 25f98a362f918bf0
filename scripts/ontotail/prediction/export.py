"""From a finished run to a model folder."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset, Scores
from ontotail.formats.files import write_npz
from ontotail.methods.donors import donors_and_queries
from ontotail.methods.kernel import in_directions
from ontotail.metrics import binned, ranking
from ontotail.metrics.cafa import Cafa
from ontotail.metrics.calibration import calibration
from ontotail.ontology import Dag
from ontotail.prediction.manifest import Manifest
from ontotail.prediction.stored_donors import save_donors
from ontotail.prediction.thresholds import validation_curve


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


def validation(dataset: Dataset, scores: Scores) -> Manifest:
    """The thresholds, and the figures for the card."""
    rows, terms = dataset.rows("valid"), pd.Index(scores.labels)
    once = np.ones((len(rows), 1), np.int32)
    truth, positives = dataset.truth[rows], dataset.labels["train_positives"].to_numpy()
    values = np.ascontiguousarray(scores.scores[:, : len(positives)])
    measures = [
        *binned.by_frequency(ranking.per_label(values, truth, once), truth, positives, once),
        *binned.pooled(values, truth, once),
        *Cafa(dataset, "valid", terms).measures(scores.scores, once),
        *calibration(values, truth, once),
    ]
    figures = [
        {"of": m.namespace or m.bin, "metric": m.metric, "value": round(float(m.samples[0]), 4)}
        for m in measures
        if m.table != "reliability" and np.isfinite(m.samples[0])
    ]
    dag = Dag.from_edges(terms, dataset.edges)
    curve = validation_curve(scores.scores, dataset.carried(terms)[rows], dag)
    return {
        "validation": {"proteins": len(rows), "figures": figures},
        "thresholds": curve.to_dict("records"),
    }
