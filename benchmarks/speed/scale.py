"""Every step and command at a tenth of the run's size, at its size, and at ten times that.

The larger inputs are simulated: copies of the proteins under new ids, with their annotations and
their hits within a copy. (The search itself compares all pairs, so it grows with the square.) The
number of positives that a label needs grows alike, and the CNN trains for one epoch.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from timing import command, in_a_process, seconds

from ontotail.cli.steps.common import aligner_version
from ontotail.formats.fasta import write_fasta
from ontotail.formats.files import read_json
from ontotail.tasks.protein.aligner_options import aligner_options
from ontotail.tasks.protein.hit_store import HitStore
from ontotail.tasks.protein.hits import Distinct, by_row

SEARCH = Path("results/search/diamond")


def write_inputs(results: Path, folder: Path, size: float) -> None:
    sequences = pd.read_parquet(results / "proteins" / "sequences.parquet")["sequence"]
    sequences = sequences[: round(size * len(sequences))]
    pairs = pd.read_parquet(results / "proteins" / "annotations.parquet")[["id", "label"]]
    pairs = pairs[pairs["id"].isin(sequences.index)]
    copies = [f"C{n}_" for n in range(int(size) or 1)]
    # Each copy's sequences get their own tail, since a sequence is searched only once.
    copied = pd.concat(sequences.add_prefix(c) + "W" * n for n, c in enumerate(copies))
    write_fasta(folder / "in.fasta", copied.items())
    write_fasta(folder / "one.fasta", sequences[:1].items())
    write_fasta(folder / "many.fasta", sequences[:1000].items())
    pd.concat(pairs.assign(id=c + pairs["id"]) for c in copies).to_csv(
        folder / "in.csv", index=False
    )
    ontology = read_json(results / "provenance.json")["inputs"]["ontology"]["source"]
    config = {
        "data": {"sequences": "in.fasta", "annotations": "in.csv", "ontology": ontology},
        "models": ["blast", "similarity_bayes", "bayesian"],
        "labels": {"min_positives": max(round(5 * size), 1)},
        "download": {"store": "store"},
        "search": {"tool": "diamond"},
        "train": {"max_epochs": 1},
        "two_stage": {"models": []},
    }
    (folder / "my.json").write_text(json.dumps(config))

    # The store is told that the search is done.
    distinct, ids = Distinct.of(copied), sequences.index
    hits = by_row(pd.read_parquet(results.parent / SEARCH / "hits.parquet"), ids, ids)
    within_copies = (
        hits.assign(**{side: numbers[hits[side]] for side in ("query", "subject")})
        for numbers in distinct.numbers.astype("int32").reshape(len(copies), -1)
    )
    version = aligner_version(results.parent / SEARCH / "version.txt")
    search = "diamond", version, aligner_options("diamond", 10), distinct.digests, distinct.digests
    HitStore(folder / "store", *search).add(pd.concat(within_copies).drop(columns="identity"))


def costs(human: Path, folder: Path, size: float) -> dict[str, tuple[float, float]]:
    """Seconds and peak MB."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    in_a_process(write_inputs, human / "results", folder, size)
    options = "-c1", "-d", folder, "--configfile", folder / "my.json"
    command("ontotail", "run", "all", "results/two_stage/similarity_bayes.rates.npz", *options)

    files = sorted(
        folder.glob("results/benchmarks/**/*.tsv"), key=lambda path: path.stat().st_mtime
    )
    jobs = pd.concat(pd.read_csv(path, sep="\t") for path in files)
    jobs["max_rss"] = pd.to_numeric(jobs["max_rss"], errors="coerce").fillna(0)
    steps = jobs.groupby("rule_name", sort=False).agg({"s": "sum", "max_rss": "max"})
    model, one = folder / "results" / "model", folder / "one.fasta"
    commands = {
        "`predict`, one protein": ("predict", model, one, "-o", folder / "calls.tsv"),
        "`predict`, 1,000": ("predict", model, folder / "many.fasta", "-o", folder / "calls.tsv"),
        "`explain`": (
            "explain",
            model,
            one,
            "--protein",
            one.read_text().split()[0],
            "-o",
            folder / "why.html",
        ),
        "`compare`": ("compare", folder, human, "-o", folder / "comparison"),
        "`init`": ("init", folder / "new.yaml"),
        "A dry run": ("run", "--dry-run", *options),
    }
    return {f"`{rule}`": tuple(row) for rule, row in steps.iterrows()} | {
        name: command("ontotail", *arguments) for name, arguments in commands.items()
    }


def measure(config: Path, folder: Path) -> Iterator[tuple[str, ...]]:
    yield "Step or command", "A tenth", "Human", "Ten times"
    yield "---", *["--:"] * 3
    columns = [costs(folder, folder / f"size-{size}", size) for size in (0.1, 1, 10)]
    for name in columns[0]:
        yield name, *(f"{seconds(own[name][0])}, {own[name][1] / 1000:.1f} GB" for own in columns)
