"""Simulated claims. They exercise the code, and are no evidence about patients or the methods.

Each patient has three of some latent conditions. A condition raises or lowers the risk of every
node of the ICD tree, and a code's risk is the product along its path: so related codes go
together by construction, which favours the Bayesian head. Base rates have a long tail.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ontotail.ontology import Dag
from ontotail.tasks.disease import icd
from ontotail.tasks.disease.codes import ICD9

FIRST_DAY, DAYS = np.datetime64("2013-01-01"), 1003  # the paper's 33 months
_CONDITIONS = 60
_DRUGS, _PROCEDURES = 2000, 1000
_EVENTS = 40  # for the mean patient
_RECURRING = 0.3  # the share of events that repeat another of the patient's
_AT_ONCE = 20_000
_FACTS = [("SEX", "F"), ("SEX", "M"), ("BIRTH", ""), ("ENROLMENT", "START"), ("ENROLMENT", "END")]


def simulate(patients: int, seed: int, revision: str = ICD9) -> Iterator[pd.DataFrame]:
    """Batches of patient, date, vocabulary and code."""
    rng, tree = np.random.default_rng(seed), icd.tree(revision)
    dag = Dag.from_edges(tree.index, tree["parent"].rename_axis("child").reset_index())
    leaves = (tree["billable"] == 1).to_numpy()
    effects = rng.normal(0, 1, (len(tree), 1)) + rng.normal(0, 1.1, (len(tree), _CONDITIONS))
    others = rng.normal(0, 1.5, (_DRUGS + _PROCEDURES, 1))
    risks = (
        np.exp(dag.ancestors[leaves] @ effects),
        np.exp(others + rng.normal(0, 2, (len(others), _CONDITIONS))),
    )
    risk = np.vstack(
        [share * part / part.sum(axis=0) for share, part in zip((0.6, 0.4), risks, strict=True)]
    )
    cumulative = risk.T.cumsum()  # each condition's risks sum to 1, so condition c has [c, c + 1)
    catalogue = pd.DataFrame(
        [
            *((revision, code) for code in tree.index[leaves]),
            *(("NDC", f"{number:011}") for number in range(_DRUGS)),
            *(("CPT", f"{number:05}") for number in range(_PROCEDURES)),
            *_FACTS,
        ],
        columns=["vocabulary", "code"],
        dtype="category",
    )
    prevalence = rng.dirichlet(np.full(_CONDITIONS, 2))

    for start in range(0, patients, _AT_ONCE):
        size = min(_AT_ONCE, patients - start)
        conditions = rng.choice(_CONDITIONS, (size, 3), p=prevalence)
        counts = rng.poisson(rng.gamma(2, _EVENTS / 2, size))
        patient = np.repeat(np.arange(size), counts)
        draw = conditions[patient, rng.integers(3, size=len(patient))] + rng.random(len(patient))
        event = np.searchsorted(cumulative, draw) % len(risk)
        another = (counts.cumsum() - counts)[patient] + rng.integers(counts[patient])
        event = np.where(rng.random(len(patient)) < _RECURRING, event[another], event)
        dates = FIRST_DAY + rng.integers(DAYS, size=len(patient))
        age = 365 * (15 + conditions[:, 0]) + rng.integers(3650, size=size)
        joined = np.where(rng.random(size) < 0.05, rng.integers(DAYS, size=size), 0)
        # Each is a position in `_FACTS`, and a date.
        facts: list[tuple[int | np.ndarray, np.ndarray]] = [
            (rng.integers(2, size=size), np.full(size, "NaT", "M8[D]")),
            (2, FIRST_DAY - age),
            (3, FIRST_DAY + joined),
            (4, np.full(size, FIRST_DAY + DAYS)),
        ]
        event = np.concatenate(
            [event, *(np.broadcast_to(len(risk) + code, size) for code, _ in facts)]
        )
        yield catalogue.iloc[event].assign(
            patient=start + np.concatenate([patient, np.tile(np.arange(size), len(facts))]),
            date=np.concatenate([dates, *(dates for _, dates in facts)]).astype("M8[s]"),
        )[["patient", "date", "vocabulary", "code"]]
