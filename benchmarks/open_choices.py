"""What the paper's open choices do to the Bayesian head, on the validation proteins of a run.

    python benchmarks/open_choices.py results [ROW ...]

The run needs only its data set. Each row trains once from the default settings, and is measured
every third epoch. It shows the measurement with the lowest validation loss.
"""

import sys
from itertools import count
from pathlib import Path

import numpy as np
import torch
import yaml

from ontotail import binned_metrics
from ontotail.dataset import Dataset
from ontotail.launch.paths import WORKFLOW
from ontotail.methods.neural.cnn import OnSequences
from ontotail.methods.neural.training import adam, one_pass

ROWS = {
    "default": {},
    "no bias": {"label_bias": False},
    "no bias, neighbour from 0": {"label_bias": False, "neighbour_weight": 0},
    "epsilon": {"adam_epsilon": 0.001},
    "epsilon, neighbour from 0": {"adam_epsilon": 0.001, "neighbour_weight": 0},
    "epsilon, 256 filters": {"adam_epsilon": 0.001, "filters": 256},
    "epsilon, less dropout": {"adam_epsilon": 0.001, "keep_probability": 0.9},
}
EVERY = 3  # epochs


def measure(dataset: Dataset, settings: dict) -> list[float]:
    """The epoch and its validation loss, AUROC in each bin, and AP in the rarest."""
    predictor = OnSequences("bayesian", dataset.donors, {"settings": settings})
    examples, truth = predictor.examples(dataset)
    torch.manual_seed(0)
    network = predictor.untrained(truth)
    optimizer, valid, size = adam(network, settings), dataset.rows("valid"), settings["batch_size"]
    best = [0, np.inf]
    for epoch in count(1):
        rows = np.random.default_rng([0, epoch]).permutation(dataset.training_rows)
        one_pass(network, examples, rows, size, optimizer)
        if epoch % EVERY:
            continue
        if (loss := one_pass(network, examples, valid, size)) < best[1]:
            with torch.no_grad():
                scores = torch.cat([*map(network, examples.batches(valid, size, network.device))])
            table = binned_metrics(scores, examples.truth[valid], truth.sum(axis=0), samples=0)
            values = table[table["bin"] != "micro"].groupby("metric")["value"].agg(list)
            best = [epoch, loss, *values["auroc"], values["ap"][0]]
        elif epoch - best[0] >= settings["patience"]:
            break
    return best


def main(run: Path, names: list[str]) -> None:
    torch.set_num_threads(1)
    config = yaml.safe_load((WORKFLOW / "config.yaml").read_text())
    defaults = config["search"] | config["train"] | config["cnn"] | config["cnn"]["bayesian"]
    dataset = Dataset.load(run / "dataset", ("hits", "sequences")).without_test_labels()
    for name in names or ROWS:
        epoch, loss, *areas = measure(dataset, defaults | ROWS[name])
        cells = [name, str(epoch), f"{loss:.2f}", *(f"{area:.3f}"[1:] for area in areas)]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
