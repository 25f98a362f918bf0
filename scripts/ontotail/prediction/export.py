"""From a finished run to a model folder."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.formats.files import read_json, read_npz
from ontotail.methods.donors import donors_and_queries
from ontotail.methods.transfer.kernel import in_directions
from ontotail.metrics.cafa import Cafa
from ontotail.metrics.evaluation import evaluate
from ontotail.ontology import Dag
from ontotail.prediction.manifest import Manifest
from ontotail.prediction.stored_donors import save_donors
from ontotail.prediction.thresholds import validation_curve
from ontotail.scores import Scores, TiledScores

_MOST_CELLS = 60_000_000


def write_method(
    folder: Path, dataset: Dataset, record: Mapping[str, Any], weights: Sequence[Path]
) -> Manifest:
    """The networks of the method in `record`, and what else it fitted."""
    folder.mkdir(exist_ok=True)
    for path in weights:
        shutil.copyfile(path, folder / path.name)
    networks = [read_json(path.with_suffix(".json")) for path in weights]
    return {
        "method": record["model"],
        "vocabulary": len(dataset.labels),
        "networks": {network["model"]: network["settings"] for network in networks},
        **{name: record[name] for name in ("stacker", "blend") if name in record},
    }


def write_scaling(folder: Path, dataset: Dataset) -> int:
    """Returns the vectors' width."""
    shutil.copyfile(dataset.folder / "scaling.npz", folder / "embedding.npz")
    return len(read_npz(folder / "embedding.npz")["mean"])


def write_proteins(folder: Path, dataset: Dataset, method: str, esm: Path | None) -> Manifest:
    """The donors with their sequences, and for the ensemble their vectors."""
    described: Manifest = {}
    if method == "ensemble":
        donors, _ = in_directions(dataset)
        described = {"embeddings": "esm" if esm else "own", "width": write_scaling(folder, dataset)}
        if esm:
            shutil.copytree(esm, folder / "esm", ignore=shutil.ignore_patterns(".*"))
    else:
        nothing = np.empty((len(dataset.instances), 0), np.float32)
        donors, _ = donors_and_queries(dataset, dataset.labels.index, nothing)
        donors = replace(donors, inputs=replace(donors.inputs, hits=donors.inputs.hits[:0]))
    sequences = pd.read_parquet(dataset.folder / "sequences.parquet")
    save_donors(folder, replace(donors, instances=donors.instances.join(sequences)))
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
