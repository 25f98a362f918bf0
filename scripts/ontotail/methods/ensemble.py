"""A stacker that all terms share, so that one with five positives borrows from the rest.

A small network maps the members' scores for a pair of protein and term to a probability. It is
fitted on the validation set, in folds by protein: a validation protein is scored by the network
that did not see it, and a test protein by the mean of all.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from ontotail.dataset import Dataset
from ontotail.errors import OntotailError
from ontotail.methods.alignments import hit_matrix, load_hits
from ontotail.methods.chunks import parts, score_in_chunks
from ontotail.methods.job import Fitted, Job
from ontotail.ontology import Dag

FOLDS = 5
_HIDDEN = 16
_BATCH = 2048
_STEPS = 4000
_PENALTY = 3.0  # L2, over the whole sample, so that it matters only where that is small


class Evidence:
    """What the stacker knows of each pair."""

    def __init__(self, dataset: Dataset, job: Job, dag: Dag) -> None:
        self._dataset, self._dag, self._members = dataset, dag, job.members
        terms = dataset.training_terms
        self._carried = dataset.carried(terms)
        self._log_positives = np.log(
            dataset.terms.loc[terms, "train_positives"].to_numpy(np.float32)
        )
        hits = load_hits(dataset)
        self._identity = hit_matrix(hits, hits["identity"], len(dataset.instances))

    def __call__(self, split: str, part: slice) -> np.ndarray:
        """Proteins x terms x features. The first feature is the kernel's score."""
        kernel, profile, vote, *networks = (member[split].scores[part] for member in self._members)
        identity = np.array([self._best_identity(row) for row in self._dataset.rows(split)[part]])
        features = [
            kernel,
            *map(_logit, (kernel, profile, *map(self._with_rarer_terms, networks))),
            *map(np.sqrt, (vote, identity, identity.max(axis=1, keepdims=True))),
            self._log_positives,
        ]
        return np.stack(np.broadcast_arrays(*features), axis=-1)

    def _best_identity(self, row: int) -> np.ndarray:
        """For each term, the highest identity among the hits that carry it."""
        hits = self._identity[[row]]
        donors = self._carried[hits.indices].tocoo()
        best = np.zeros(len(self._dag), np.float32)
        np.maximum.at(best, donors.col, hits.data.astype(np.float32)[donors.row])
        return best

    def _with_rarer_terms(self, scores: np.ndarray) -> np.ndarray:
        """A network knows the vocabulary only. A rarer term takes its ancestors' lowest score."""
        known = scores.shape[1]
        padded = np.pad(scores, ((0, 0), (0, len(self._dag) - known)), constant_values=1)
        return np.hstack([scores, self._dag.capped_by_ancestors(padded)[:, known:]])


def fit(dataset: Dataset, job: Job) -> Fitted:
    valid = dataset.rows("valid")
    if len(valid) < 2 * FOLDS:
        raise OntotailError(f"the ensemble needs {2 * FOLDS} validation proteins, not {len(valid)}")
    dag = Dag.from_edges(dataset.training_terms, dataset.edges)
    evidence, chance = Evidence(dataset, job, dag), np.random.default_rng(job.seed)
    fold = chance.permutation(len(valid)) % FOLDS
    truth = dataset.carried(dataset.training_terms)[valid]
    samples = [
        _sample(evidence("valid", part), truth[part].toarray(), fold[part], chance)
        for part in parts(len(valid))
    ]
    x, y, weight, in_fold = map(np.concatenate, zip(*samples, strict=True))
    stackers = [
        _stacker(x[others], y[others], weight[others], job.seed + number)
        for number in range(FOLDS)
        for others in [in_fold != number]
    ]

    def score(split: str, part: slice) -> np.ndarray:
        features = evidence(split, part)
        scores = []
        for row, pairs in enumerate(features):
            judges = [stackers[fold[part][row]]] if split == "valid" else stackers
            scores.append(np.mean([judge.predict_proba(pairs)[:, 1] for judge in judges], axis=0))
        # Each of these keeps a child at or under its parents, and so does their mean.
        raw = np.array(scores)
        return (dag.raised_to_descendants(raw) + dag.capped_by_ancestors(raw)) / 2

    return Fitted(score_in_chunks(dataset, score), {"stacked_pairs": len(y)})


def _sample(
    features: np.ndarray, truth: np.ndarray, fold: np.ndarray, chance: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """All positives and the likelier negatives, weighted so that probabilities stay true."""
    rate = np.where(truth, 1, np.clip(8 * features[..., 0], 0.015, 1))
    rows, terms = np.nonzero(chance.random(rate.shape) < rate)
    return features[rows, terms], truth[rows, terms], 1 / rate[rows, terms], fold[rows]


def _stacker(x: np.ndarray, y: np.ndarray, weight: np.ndarray, seed: int) -> Pipeline:
    batch = min(_BATCH, len(x))
    epochs = -(-_STEPS * batch // len(x))
    network = MLPClassifier(
        (_HIDDEN,),
        alpha=_PENALTY * batch / len(x),
        batch_size=batch,
        learning_rate_init=0.005,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(StandardScaler(), network).fit(
            x, y, mlpclassifier__sample_weight=weight / weight.mean()
        )


def _logit(scores: np.ndarray) -> np.ndarray:
    p = np.clip(scores, 1e-11, 1 - 1e-6)
    return np.log(p / (1 - p))
