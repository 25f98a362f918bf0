"""Time and peak memory for 100,000 and a million proteins, with `predict` and in the workflow.

The proteins are simulated: random pieces of the run's own, 50 residues each, which keeps the search
short. The model is `vote`. The workflow is killed once it has scored a shard, and started again.
"""

import filecmp
import json
import os
import random
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from timing import another_run, command, seconds, timed, workflow

from ontotail.formats.fasta import write_fasta

PIECE = 50


def scored_before_a_kill(run: Sequence[str | Path], folder: Path) -> dict[Path, float]:
    """The shards that were finished, with the times at which they were written."""
    job = subprocess.Popen(run, stderr=subprocess.DEVNULL, start_new_session=True)
    # Snakemake writes a job's benchmark once the job has ended.
    while not (done := [*folder.glob("results/benchmarks/score/pieces/*.tsv")]):
        if job.poll() is not None:
            raise SystemExit("the workflow ended before it was killed")
        time.sleep(0.2)
    time.sleep(1)
    os.killpg(job.pid, signal.SIGKILL)
    job.wait()
    return {path: path.stat().st_mtime for path in done}


def measure(config: Path, folder: Path) -> Iterator[tuple[str, ...]]:
    vote = another_run(folder, "vote")
    shutil.copytree(folder / "store", vote / "store")
    command(*workflow(vote, config), "models=vote")
    model = vote / "results" / "model"
    residues = "".join(pd.read_parquet(model / "donors.parquet")["sequence"])

    yield "Proteins", "`predict`", "The workflow, killed once", "Shards scored twice", "Same calls"
    yield *["--:"] * 4, "---"
    for size in (100_000, 1_000_000):
        work = another_run(folder, f"pieces-{size}")
        fasta, calls, settings = work / "pieces.fasta", work / "calls.tsv", work / "my.json"
        starts = random.Random(0).sample(range(len(residues) - PIECE), size)
        write_fasta(fasta, ((f"piece{at}", residues[at : at + PIECE]) for at in starts))
        alone = command("ontotail", "predict", model, fasta, "--cores", "2", "-o", calls)

        predict = {"model": str(model), "proteomes": [str(fasta)], "formats": ["tsv"]}
        settings.write_text(json.dumps({"predict": predict}))
        run = workflow(work, settings)
        before, finished = timed(partial(scored_before_a_kill, run, work))
        command(*run, "--unlock")
        after, memory = command(*run)
        twice = sum(path.stat().st_mtime != written for path, written in finished.items())
        same = filecmp.cmp(calls, work / "results" / "predictions" / "pieces.tsv", shallow=False)
        cells = (
            f"{seconds(taken)}, {mb:,.0f} MB" for taken, mb in (alone, (before + after, memory))
        )
        yield f"{size:,}", *cells, str(twice), "Yes" if same else "No"
