"""Write a tiny simulated analysis of each kind: its inputs, and FOLDER/NAME/my.yaml.

    python checks/analyses.py FOLDER

Prints their names. ANALYSES="table disease" in the environment chooses among them.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.insert(0, str(TESTS))

from support.organisms import CONSTRAINTS, LINEAGES, flat_entry  # noqa: E402
from support.project import Project  # noqa: E402
from support.simulated import proteome, write_inputs  # noqa: E402

# ESM-2's architecture with random weights, so that nothing is downloaded.
ESM = {"model": str(TESTS / "prediction/stored/format-1-ensemble/esm"), "shards": 1}
SHARED = {
    "download": {"store": "store"},
    "search": {"shards": 1, "from_path": True},
    "train": {"max_epochs": 3, "device": "cpu"},
    "evaluate": {"bootstrap_samples": 20},
    "two_stage": {"shards": 1},
    "report": {"dpi": 50},
}


def protein(folder: Path) -> dict:
    return {
        "models": ["blast", "bayesian", "ensemble"],
        "data": write_inputs(folder),
        "esm": ESM,
        "predict": {"proteomes": ["in.fasta"], "shards": 1},
    }


def all_species(folder: Path) -> dict:
    proteins, rng = proteome(400), np.random.default_rng(0)
    taxa, codes = rng.choice(list(LINEAGES), 400), rng.choice(["IDA", "IEA"], 400, p=[0.8, 0.2])
    entries = (
        flat_entry(row.id, row.sequence, int(taxon), {row.term: code})
        for row, taxon, code in zip(proteins.itertuples(), taxa, codes, strict=True)
    )
    (folder / "in.dat").write_text("".join(entries))
    (folder / "constraints").mkdir(exist_ok=True)
    (folder / "constraints" / "constraints.obo").write_text(CONSTRAINTS)
    files = {"sequences": "in.dat", "ontology": write_inputs(folder)["ontology"]}
    return {
        "preset": "all-species",
        "data": files | {"inferred": {"sequences": "in.dat"}, "taxon_constraints": "constraints"},
        "split": {"test_taxa": [4932], "valid_taxa": [1423]},
        "esm": ESM,
    }


def table(folder: Path) -> dict:
    ids = pd.Index([f"S{number:03}" for number in range(240)], name="id")
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 6)), ids).add_prefix("gene")
    features.to_csv(folder / "features.csv")
    pairs = (features.iloc[:, :3].set_axis(["a1", "a2", "b"], axis=1) > 0).stack()
    pairs[pairs].index.to_frame(name=["id", "term"]).to_csv(folder / "labels.csv", index=False)
    (folder / "edges.csv").write_text("child,parent\na1,a\na2,a\na,top\nb,top\n")
    return {
        "task": "table",
        "models": ["similarity_bayes", "ensemble"],
        "data": {"features": "features.csv", "annotations": "labels.csv", "ontology": "edges.csv"},
    }


def disease(folder: Path) -> dict:
    return {
        "preset": "disease-example",
        "data": {"simulated_patients": 1000},
        "cohort": {"target_depth": "chapter", "shards": 1},
        "split": {"valid": 0.2, "test": 0.2},
    }


KINDS = {"protein": protein, "all-species": all_species, "table": table, "disease": disease}

if __name__ == "__main__":
    for name in os.environ.get("ANALYSES", "").split() or KINDS:
        project = Project(Path(sys.argv[1]) / name)
        project.folder.mkdir(parents=True, exist_ok=True)
        project.configure(**SHARED)
        project.configure(**KINDS[name](project.folder))
        print(name)
