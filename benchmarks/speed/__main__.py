"""Each stage beside a plain baseline, as a Markdown table.

    python benchmarks/speed benchmarks/human.yaml FOLDER [STAGE ...]

The config names the inputs, which lie in FOLDER/data. The whole analysis runs in FOLDER first, on
2 cores, unless it has been run there; the other stages work on its results, both sides on one
thread. The stages `best`, `scale`, `accuracy`, `predicting` and `million` run only if named, and
the last four print tables of their own.
"""

import importlib
import os
import sys
from pathlib import Path

from timing import in_a_process

STAGES = ("analysis", "training", "bootstrap", "cafa", "reading", "embedding", "startup")


def show(stage: str, config: Path, folder: Path) -> None:
    for row in importlib.import_module(stage).measure(config.resolve(), folder.resolve()):
        print(f"| {' | '.join(row)} |", flush=True)


def main(config: Path, folder: Path, stages: list[str]) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    if not {"scale", "accuracy", "predicting", "million"} & set(stages):
        print(
            "| Stage | Baseline | Its time | ontotail | Gain |\n|---|---|--:|--:|--:|", flush=True
        )
    for stage in stages or STAGES:
        in_a_process(show, stage, config, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
