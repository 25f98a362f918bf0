"""What each part of the ensemble adds, on the validation proteins of a finished run.

    python benchmarks/ablation.py results

The stacker never sees a validation protein, and the ensemble's own scores are cross-fitted.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from ontotail import binned_metrics
from ontotail.dataset import Dataset
from ontotail.methods.ensemble.evidence import Evidence
from ontotail.methods.ensemble.stacker import fit_stacker, training_sample
from ontotail.methods.transfer.kernel import DonorLabels, Kernel
from ontotail.scores import Scores

PARTS = {
    "profile votes": ("profile_vote", "rarest_profile_vote"),
    "words of the term's name": ("words",),
    "focused kernel": ("focused_kernel",),
    "identity and its vote": ("identity_vote", "identity", "best_identity"),
    "protein's overall similarity and terms": ("best_similarity", "expected_terms"),
    "last four together": (
        *("words", "focused_kernel", "identity_vote", "identity"),
        *("best_identity", "best_similarity", "expected_terms"),
    ),
    "references' own features": (
        *("own_kernel", "reference_kernel", "reference_identity"),
        *("best_reference_identity", "own_carriers"),
    ),
}


def main(run: Path) -> None:
    dataset = Dataset.load(run / "dataset", ("hits", "directions")).without_test_labels()
    donors, size = dataset.donors, len(dataset.labels)
    valid = dataset.inputs.subset(dataset.rows("valid"))

    def report(name: str, scores: np.ndarray) -> None:
        truth, positives = dataset.truth[valid.rows], dataset.labels["train_positives"]
        table = binned_metrics(scores[:, :size], truth, positives, samples=0)
        values = table.set_index(["bin", "metric"])["value"]
        shown = [("5-10", "auroc"), ("5-10", "ap"), ("11-25", "ap"), ("micro", "ap")]
        print("|", name, *(f"| {values[key]:.3f}".replace("0.", ".") for key in shown), "|")

    print("| | AUROC, 5–10 | AP, 5–10 | AP, 11–25 | micro AP |\n|---|--:|--:|--:|--:|")
    report("The ensemble", Scores.load(run / "scores" / "ensemble.valid.npz").scores)
    names, sample = training_sample(donors, np.random.default_rng(0))
    evidence = [
        {name: values[..., :size].copy() for name, values in features.items()}
        for features in map(Evidence(donors), valid.parts())
    ]

    def stacked(without: tuple[str, ...] = (), proteins: int = len(donors)) -> np.ndarray:
        kept = [name for name in names if name not in without]
        chosen = sample.where(
            np.isin(sample.instance, list(dict.fromkeys(sample.instance))[:proteins])
        )
        chosen = chosen._replace(inputs=chosen.inputs[:, np.isin(names, kept)])
        return np.vstack([*map(fit_stacker(kept, chosen, 0), evidence)])

    report("The stacker, without the networks", stacked())
    for part, features in PARTS.items():
        if features[0] in names:
            report(f"… without the {part}", stacked(without=features))
    report("… fitted on as many proteins as validation has", stacked(proteins=len(valid)))
    report("The kernel alone", np.vstack([features["kernel"] for features in evidence]))
    none = np.empty(0, int)
    kernel = Kernel(replace(donors, inputs=donors.inputs.against(none)))
    weights = (kernel(part)[0] for part in valid.against(none).parts())
    report("… without alignments", np.vstack([*map(DonorLabels(donors.carried), weights)]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
