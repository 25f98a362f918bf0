"""Lay out CAFA3 as a run of the all-species preset, whose test set is the no-knowledge targets.

    python benchmarks/cafa3.py data FOLDER [INFERRED]
    ontotail run --directory FOLDER --configfile FOLDER/config.yaml

`data` holds cafa3/ and go_extras/. INFERRED is a folder with proteins.fasta and annotations.tsv
from before the challenge. The figures are in FOLDER/results/tables/cafa.tsv.
"""

import sys
from pathlib import Path

import pandas as pd
import yaml

VALIDATION = 2000  # random training proteins


def main(data: Path, folder: Path, inferred: Path | None = None) -> None:
    cafa, extras = data / "cafa3", data / "go_extras"
    folder.mkdir(parents=True, exist_ok=True)
    sequences = (cafa / f"{name}.fasta.gz" for name in ("train", "targets"))
    (folder / "proteins.fasta.gz").write_bytes(b"".join(path.read_bytes() for path in sequences))
    train, truth = (pd.read_csv(cafa / name, sep="\t") for name in ("train.tsv.gz", "truth_nk.tsv"))
    pd.concat([train, truth[["id", "term"]]]).to_csv(folder / "terms.tsv", sep="\t", index=False)

    split = pd.Series("train", pd.Index(train["id"].unique(), name="id"), name="split")
    split[split.sample(VALIDATION, random_state=0).index] = "valid"
    targets = pd.Series("test", pd.Index(truth["id"].unique(), name="id"), name="split")
    pd.concat([split, targets]).to_csv(folder / "split.tsv", sep="\t")

    files = {
        "sequences": "proteins.fasta.gz",
        "annotations": "terms.tsv",
        "ontology": str(cafa / "go_2016_rebuilt.obo.gz"),
        "taxonomy": str(extras / "lineage.tsv"),
        "taxon_constraints": str(extras / "taxon_constraints_2020-01"),
        "inferred": inferred
        and {
            "sequences": str(inferred / "proteins.fasta"),
            "annotations": str(inferred / "annotations.tsv"),
        },
    }
    config = {
        "preset": "all-species",
        "data": files,
        "split": {"method": "file", "file": "split.tsv"},
        "external": {"goPredSim": str(cafa / "gopredsim_predictions.tsv.gz")},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


if __name__ == "__main__":
    main(*(Path(name).absolute() for name in sys.argv[1:]))
