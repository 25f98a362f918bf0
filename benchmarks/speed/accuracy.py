"""What the faster embedding costs: AP with its vectors, and with those of `transformers`."""

import json
import multiprocessing
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from embedding import MODELS, Plain, model_folder
from timing import another_run, command, seconds, timed, workflow

from ontotail.formats.tables import read_tsv
from ontotail.tasks.protein.esm import Esm


def embedded(side: str, sequences: list[str]) -> np.ndarray:
    folder = model_folder(MODELS["8M"][0])
    if side == "transformers":
        plain = Plain(folder)
        return np.vstack([plain([sequence], 1) for sequence in sequences])
    return np.array([*map(Esm(folder, torch.device("cpu")).embed, sequences)])


def measure(config: Path, folder: Path) -> Iterator[tuple[str, ...]]:
    """The kernel has no chance in it, so the difference is the vectors' alone."""
    proteins = pd.read_parquet(folder / "results" / "proteins" / "sequences.parquet")["sequence"]
    proteins = proteins.sort_values(key=lambda sequences: sequences.str.len())
    parts = [list(proteins[start : start + 500]) for start in range(0, len(proteins), 500)]
    run = another_run(folder, "accuracy")
    shutil.copytree(folder / "store", run / "store")
    yield "ESM-2 8M on all proteins", "Time on 2 cores", "The kernel's AP, 5–10", "Its micro AP"
    yield "---", *["--:"] * 3
    for side in ("ontotail", "transformers"):
        with multiprocessing.get_context("fork").Pool(2) as pool:
            taken, rows = timed(partial(pool.map, partial(embedded, side), parts, chunksize=1))
        vectors = run / f"{side}.npz"
        np.savez(vectors, ids=proteins.index.to_numpy(str), embeddings=np.vstack(rows))
        settings = {"data": {"embeddings": str(vectors)}, "models": "kernel", "seed": [0, 1, 2]}
        (run / "my.json").write_text(json.dumps(settings))
        command(*workflow(run, config, run / "my.json"))
        tables = (
            read_tsv(run / "results" / "tables" / f"{name}.tsv") for name in ("binned", "micro")
        )
        values = (table.loc[table["metric"] == "ap", "value"].iloc[0] for table in tables)
        yield side, seconds(taken), *map("{:.4f}".format, values)
