"""Debian's `metastudent` beside a finished CAFA3 run, on a sample of the targets in each aspect.

    python benchmarks/metastudent.py cafa3 [TARGETS]

It searches Swiss-Prot of 2014 with PSI-BLAST, for up to half a minute a protein. Its output is kept
in cafa3/metastudent/, and is not computed again.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.formats.fasta import write_fasta
from ontotail.metrics.cafa import Cafa
from ontotail.scores import open_scores

ASPECTS = {"MFO": "molecular_function", "BPO": "biological_process", "CCO": "cellular_component"}


def predictions(sequences: pd.Series, aspect: str, folder: Path) -> pd.DataFrame:
    """Proteins x terms."""
    prefix = folder / f"sample{len(sequences)}"
    if not (output := prefix.with_suffix(f".{aspect}.txt")).exists():
        write_fasta(prefix.with_suffix(".fasta"), sequences.items())
        options = f"--ontologies={aspect}", "--all-predictions", "--no-names", "--silent"
        files = "-i", prefix.with_suffix(".fasta"), "-o", prefix
        subprocess.run(["metastudent", *files, *options], check=True)
    rows = pd.read_csv(output, sep="\t", names=["id", "term", "score"])
    return rows.pivot_table("score", "id", "term", "max").reindex(sequences.index).fillna(0)


def main(folder: Path, size: int) -> None:
    dataset = Dataset.load(folder / "results" / "dataset", ["sequences"])
    test, terms = dataset.rows("test"), dataset.terms
    ours = open_scores(folder / "results" / "scores" / "cross_species.test.npz")
    print("| Aspect | Targets | `metastudent` | `cross_species` | Lead, 95% interval |")
    print("|---|--:|--:|--:|--:|")
    for aspect, namespace in ASPECTS.items():
        rng = np.random.default_rng(0)
        judged = dataset.carried(terms.index[terms["namespace"] == namespace])[test].sum(axis=1)
        places = np.sort(rng.permutation(np.flatnonzero(judged))[:size])
        rows = test[places]
        sequences = pd.Series(dataset.inputs.sequences[rows], dataset.instances.index[rows])
        theirs = predictions(sequences, aspect, folder / "metastudent")
        # The first column is the sample itself, and the rest are bootstrap samples.
        weights = np.vstack([np.ones(size), rng.multinomial(size, [1 / size] * size, 1000)]).T
        fmax = []
        for table in (theirs, pd.DataFrame(ours.dense(places), columns=ours.labels)):
            scores = table.reindex(columns=terms.index, fill_value=0).to_numpy(np.float32)
            measures = Cafa(dataset, rows, terms.index).measures(scores, weights)
            fmax += [m.samples for m in measures if (m.namespace, m.metric) == (namespace, "fmax")]
        low, high = np.quantile((fmax[1] - fmax[0])[1:], [0.025, 0.975])
        figures = f"{fmax[0][0]:.3f} | {fmax[1][0]:.3f} | {low:.2f} to {high:.2f}"
        print(f"| {namespace} | {size} | {figures} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), int(sys.argv[2]) if sys.argv[2:] else 25)
