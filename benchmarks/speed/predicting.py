"""`ontotail predict` on test proteins, beside DIAMOND's search of the same donors, on 2 cores.

FOLDER holds a finished run whose model has `refit: false`, so that the proteins are new to it.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from timing import command, seconds

import ontotail
from ontotail.dataset import Dataset
from ontotail.formats.fasta import write_fasta
from ontotail.metrics.cafa import Cafa
from ontotail.scores import open_scores

PROTEINS = 4000


def measure(config: Path, folder: Path) -> Iterator[tuple[str, ...]]:
    results = folder / "results"
    table = pd.read_parquet(results / "dataset" / "sequences.parquet")
    test = np.flatnonzero(
        pd.read_csv(results / "dataset/instances.tsv", sep="\t")["split"] == "test"
    )
    places = np.sort(np.random.default_rng(0).permutation(len(test))[:PROTEINS])
    proteins = table.iloc[test[places]]
    donors = pd.read_parquet(results / "model" / "donors.parquet")["sequence"]

    yield f"{len(proteins):,} proteins", "Time", "Peak memory", "Against DIAMOND"
    yield "---", *["--:"] * 3
    with tempfile.TemporaryDirectory() as name:
        many, one, database = (Path(name, file) for file in ("many.fa", "one.fa", "donors"))
        headers = proteins.index + " OX=" + proteins["taxon"].astype(str).to_numpy()
        write_fasta(many, zip(headers, proteins["sequence"], strict=True))
        write_fasta(one, [(headers[0], proteins["sequence"].iloc[0])])
        write_fasta(database.with_suffix(".fa"), donors.items())
        command("diamond", "makedb", "--in", database.with_suffix(".fa"), "-d", database)
        search = "diamond", "blastp", "--very-sensitive", "--threads", "2", "-d", database
        baseline, memory = command(*search, "-q", many, "-o", Path(name, "hits"))
        yield "`diamond blastp --very-sensitive`", seconds(baseline), f"{memory:,.0f} MB", ""

        predict = (
            "ontotail",
            "predict",
            results / "model",
            "--cores",
            "2",
            "-o",
            Path(name, "x.tsv"),
        )
        command(*predict, one, "--fast")  # the first call compiles code and builds the database
        for work, arguments in {
            "`predict`": (many,),
            "`predict --fast`": (many, "--fast"),
            "`predict`, one protein": (one,),
            "`predict --fast`, one protein": (one, "--fast"),
        }.items():
            taken, memory = command(*predict, *arguments)
            ratio = f"{taken / baseline:.2f}×" if many in arguments else ""
            yield work, seconds(taken), f"{memory:,.0f} MB", ratio

    model = ontotail.Model(results / "model", fast=True)
    if model.donors.inferred:  # they include the test proteins, so Fmax would say nothing
        return
    cafa = Cafa(Dataset.load(results / "dataset"), test[places], model.terms.index)
    stored = open_scores(results / "scores" / f"{model.manifest['method']}.test.npz")
    for mode, scores in (("default", stored.dense(places)), ("`--fast`", model.scores(proteins))):
        fmax = cafa.fmax(np.asarray(scores))
        yield f"Mean Fmax, {mode}", f"{np.mean([*fmax.values()]):.3f}", "", ""
