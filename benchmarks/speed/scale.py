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

from ontotail.formats.fasta import write_fasta
from ontotail.formats.files import read_json

SEARCH = Path("results/search/diamond")


def write_inputs(results: Path, folder: Path, size: float) -> None:
    sequences = pd.read_parquet(results / "proteins" / "sequences.parquet")["sequence"]
    sequences = sequences[: round(size * len(sequences))]
    pairs = pd.read_parquet(results / "proteins" / "annotations.parquet")[["id", "label"]]
    pairs, copies = (
        pairs[pairs["id"].isin(sequences.index)],
        [f"C{n}_" for n in range(int(size) or 1)],
    )
    write_fasta(folder / "in.fasta", (x for c in copies for x in sequences.add_prefix(c).items()))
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
        "search": {"tool": "diamond"},
        "train": {"max_epochs": 1},
        "two_stage": {"models": []},
    }
    (folder / "my.json").write_text(json.dumps(config))

    hits = pd.read_csv(results.parent / SEARCH / "hits/0.tsv.gz", sep="\t", header=None, dtype=str)
    ends = hits[[0, 1]].apply(lambda names: names.str[1:].astype(int))
    within = (ends < len(sequences)).all(axis=1)
    for number in range(len(copies)):
        hits[[0, 1]] = "p" + (ends + number * len(sequences)).astype(str)
        hits[within].to_csv(folder / "hits.tsv.gz", sep="\t", header=False, index=False, mode="a")


def costs(human: Path, folder: Path, size: float) -> dict[str, tuple[float, float]]:
    """Seconds and peak MB."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    in_a_process(write_inputs, human / "results", folder, size)
    options = "-c1", "-d", folder, "--configfile", folder / "my.json", "--rerun-triggers", "mtime"
    command("ontotail", "run", SEARCH / "proteins.fasta", *options)
    (folder / SEARCH / "hits").mkdir()
    shutil.copyfile(folder / "hits.tsv.gz", folder / SEARCH / "hits/0.tsv.gz")
    shutil.copyfile(human / SEARCH / "version.txt", folder / SEARCH / "version.txt")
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
