"""`--preset hmc` on every set in a folder of Clus ARFF files, as Markdown tables.

    python benchmarks/hmc.py DATA_FOLDER WORK_FOLDER [Snakemake's arguments]

The files are named SET.train.arff, SET.valid.arff and SET.test.arff, compressed or not. Pooled AP
is the mean of five seeds; the two stages are tried on the first.
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from ontotail.formats.tables import read_tsv

SETTINGS = {
    "seed": [0, 1, 2, 3, 4],
    "two_stage": {"models": ["similarity_bayes", "ensemble"]},
    "models": ["similarity_bayes", "chmcnn", "ensemble"],
}
TABLES = ["tables/micro.tsv", "seed-0/tables/calls.tsv", "seed-0/tables/rates.tsv"]


def run(train: Path, folder: Path, arguments: list[str]) -> list[pd.DataFrame]:
    splits = ("train", "valid", "test")
    data = {s: str(train.with_name(train.name.replace(".train.", f".{s}."))) for s in splits}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "my.json").write_text(json.dumps(SETTINGS | {"data": data}))
    command = ["ontotail", "run", *(f"results/{table}" for table in TABLES), "--preset", "hmc"]
    with (folder / "log").open("w") as log:
        command += ["--configfile", "my.json", *arguments]
        subprocess.run(command, cwd=folder, check=True, stdout=log, stderr=log)
    return [read_tsv(folder / "results" / table) for table in TABLES]


def show(rows: dict[str, dict[str, str]]) -> None:
    table = pd.DataFrame(rows)
    print(f"| | {' | '.join(table)} |\n|---|{'--:|' * table.shape[1]}")
    print(*(f"| {name} | {' | '.join(row)} |" for name, row in table.iterrows()), "", sep="\n")


def main(data: Path, work: Path, arguments: list[str]) -> None:
    pooled, stages = {}, {}
    for train in sorted(data.resolve().glob("*.train.arff*")):
        name = train.name.partition(".")[0]
        micro, calls, rates = run(train, work / name, arguments)
        pooled[name] = {
            row.model: f"{row.value:.3f}" + (f" ± {row.sd:.3f}" if row.seeds > 1 else "")
            for row in micro.query("metric == 'ap'").itertuples()
        }
        both = pd.concat([calls, rates]).query("metric in ('f1', 'optimal', 'ap')")
        stages[name] = {
            f"{row.model}, {row.metric}, {row.bin}": f"{row.value:.3f}" for row in both.itertuples()
        }
    show(pooled)
    show(stages)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
