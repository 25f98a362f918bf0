"""The peak memory and time of the ensemble's evidence with ten times a run's donors.

    python benchmarks/ensemble_memory.py results

The further donors are simulated: copies of the run's, with noise on their embeddings.
"""

import resource
import sys
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.ensemble.evidence import Evidence

COPIES = 10


def main(run: Path) -> None:
    dataset = Dataset.load(run / "dataset", ("hits", "directions"))
    donors = dataset.donors
    size, hits = len(donors), donors.inputs.hits
    vectors = np.tile(donors.inputs.directions, (COPIES, 1))
    vectors += 0.005 * np.random.default_rng(0).standard_normal(vectors.shape, np.float32)
    shifted = (
        hits.assign(query=hits["query"] + n * size, subject=hits["subject"] + n * size)
        for n in range(COPIES)
    )
    many = replace(
        donors,
        instances=pd.concat([donors.instances] * COPIES),
        carried=sparse.vstack([donors.carried] * COPIES, "csr"),
        inputs=Inputs(np.arange(size * COPIES), pd.concat(shifted), directions=vectors),
    )
    evidence, started = Evidence(many), time.process_time()
    scored = sum(len(evidence(part)["kernel"]) for part in islice(dataset.parts("valid"), 4))
    each = 1000 * (time.process_time() - started) / scored
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{len(many):,} donors: {peak:.1f} GB, and {each:.0f} ms a protein")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
