"""Stage I of Huang, Liu and Zhou (2010), reconstructed from its outline in Jiang et al.

A donor that carries label k, at similarity s to the query, multiplies the label's prior odds by

    1 - rho + rho * exp(a_k + b_k * s)

where rho is the probability that an annotation is true; a wrong one leaves the odds unchanged. The
donors beyond a query's 30 nearest together add one constant to each label's log-odds, c_k.

The fit is leave-one-out: each training instance is a query to the others. Each label's a, b and c
are shrunk towards linear functions of its log frequency, which all labels share.
"""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs, unit_length
from ontotail.methods.predictor import Job, Predictor

NEIGHBOURS = 30
_SPREAD = np.array([[0.3], [0.15], [0.3]])  # prior SD of a label's a, b and c around the shared fit
_LEVELS = 24  # similarities are rounded to this many values for the fit
_MOST_QUERIES = 20_000  # in the fit
_CERTAIN = 10.0  # log-odds beyond this are compressed, so that float32 keeps their order


def log_ratio(rho: float, a: np.ndarray, b: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    return np.logaddexp(np.log1p(-rho), np.log(rho) + a + b * similarity)


class SimilarityBayes(Predictor):
    """Similarity is the log bit score for proteins, and the correlation for a table's rows."""

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        size = len(self.donors)
        pairs = self.neighbours(replace(self.donors.inputs, itself=np.arange(size)))
        known = pairs["similarity"]
        centre, scale = (known.mean(), known.std(ddof=0) or 1) if len(known) else (0, 1)
        pairs["similarity"] = (known - centre) / scale
        queries = np.sort(np.random.default_rng(job.seed).permutation(size)[:_MOST_QUERIES])
        rho, ratios = fit_ratios(pairs[pairs["query"].isin(queries)], self._truth, queries)
        self.state |= {"rho": rho, "centre": float(centre), "scale": float(scale)}
        self.arrays = dict(zip(("a", "b", "prior"), ratios, strict=True))
        return self

    @property
    def width(self) -> int:
        return self.donors.vocabulary

    def score(self, inputs: Inputs) -> np.ndarray:
        pairs, state = self.neighbours(inputs), self.state
        a, b, prior = (self.arrays[name] for name in ("a", "b", "prior"))
        similarity = (pairs["similarity"].to_numpy() - state["centre"]) / state["scale"]
        odds = np.tile(prior.astype(np.float32), (len(inputs), 1))
        pair, label = self._truth[pairs["subject"].to_numpy()].nonzero()
        ratios = log_ratio(state["rho"], a[label], b[label], similarity[pair])
        np.add.at(odds, (pairs["query"].to_numpy()[pair], label), ratios.astype("f"))
        return expit(np.minimum(odds, _CERTAIN) + np.log1p((odds - _CERTAIN).clip(min=0)) / 2)

    def neighbours(self, inputs: Inputs) -> pd.DataFrame:
        """Each query's nearest donors: query, subject and similarity."""
        hits = inputs.hits.groupby("query").head(NEIGHBOURS)
        return hits[["query", "subject"]].assign(similarity=np.log(hits["bitscore"].astype(float)))

    @cached_property
    def _truth(self) -> sparse.csr_array:
        return self.donors.carried[:, : self.width]


class CorrelationBayes(SimilarityBayes):
    DONOR_DATA = ("labels", "vectors")

    def neighbours(self, inputs: Inputs) -> pd.DataFrame:
        size, found = min(NEIGHBOURS, len(self.donors) - 1), []
        for part in inputs.parts(256):
            alike = part.hide_itself(_standardised(part.vectors) @ self._donor_vectors.T, -2)
            nearest = np.argpartition(-alike, size - 1, axis=1)[:, :size]
            values = np.take_along_axis(alike, nearest, 1).ravel()
            found.append((part.rows.repeat(size), nearest.ravel(), values.astype(float)))
        columns = map(np.concatenate, zip(*found, strict=True))
        return pd.DataFrame(dict(zip(("query", "subject", "similarity"), columns, strict=True)))

    @cached_property
    def _donor_vectors(self) -> np.ndarray:
        return _standardised(self.donors.inputs.vectors)


def _standardised(vectors: np.ndarray) -> np.ndarray:
    """Scale rows so that a dot product is Pearson's r, or with under three features the cosine."""
    return unit_length(vectors - vectors.mean(axis=1, keepdims=True) * (vectors.shape[1] > 2))


def fit_ratios(
    pairs: pd.DataFrame, truth: sparse.csr_array, queries: np.ndarray
) -> tuple[float, np.ndarray]:
    """Returns rho, and for each label a, b, and its log-odds when no neighbour carries it."""
    labels, positives = truth.shape[1], truth[queries].sum(axis=0)
    level = (pairs["similarity"].rank(pct=True).to_numpy() * (_LEVELS - 1)).astype(int)
    sizes = np.bincount(level, minlength=_LEVELS).clip(min=1)
    levels = np.bincount(level, pairs["similarity"], _LEVELS) / sizes

    # A cell is a query and a label that some neighbour carries. `seen` counts those, by level.
    pair, label = truth[pairs["subject"].to_numpy()].nonzero()
    cell, cells = pd.factorize(pairs["query"].to_numpy(np.int64)[pair] * labels + label)
    entries = np.ones(len(cell), np.float32), (cell, label * _LEVELS + level[pair])
    seen, of_cell = sparse.csr_array(entries, (len(cells), labels * _LEVELS)), cells % labels
    carried = truth.tocoo()
    sign = np.where(pd.Index(cells).isin(carried.row.astype(int) * labels + carried.col), 1, -1)
    sign = sign.astype(np.float32)
    other_true = positives - np.bincount(of_cell, sign > 0, labels)
    other_false = len(queries) - positives - np.bincount(of_cell, sign < 0, labels)

    prior = logit((positives + 0.5) / (len(queries) + 1))
    frequency = np.log(positives + 1)
    lines = np.array([np.ones(labels), frequency - np.average(frequency, weights=positives + 1)])
    # Steps are scaled to each parameter's evidence, or the optimiser would crawl.
    own_step, step = (_SPREAD**-2 + positives / 2) ** -0.5, (positives.sum() + 1) ** -0.5

    def unpacked(x: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """rho; (a, b, c) x labels; and the labels' own deviations from the shared fit."""
        rho_logit, intercepts_and_slopes, deviations = np.split(x, [1, 7])
        shared = step * intercepts_and_slopes.reshape(3, 2) @ lines
        own = deviations.reshape(3, labels) * own_step
        return float(expit(1 + 3 * step * rho_logit[0])), shared + own, own

    def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log posterior, and its gradient. `by_x` is the derivative by x."""
        rho, (a, b, c), own = unpacked(x)
        ratios, bare = log_ratio(rho, a[:, None], b[:, None], levels), prior + c
        margin = sign * (seen @ ratios.ravel().astype("f") + bare.astype("f")[of_cell])
        excess = np.exp(-abs(margin))
        total = (np.log1p(excess) - margin.clip(max=0)).sum(dtype=float)
        total -= other_true @ log_expit(bare) + other_false @ log_expit(-bare)
        error = -sign * np.where(margin > 0, excess, 1) / (1 + excess)
        by_ratio = (error @ seen).reshape(labels, _LEVELS)
        true_share = 1 - (1 - rho) * np.exp(-ratios)  # of a ratio, from the annotation being true
        by_c = np.bincount(of_cell, error, labels) + other_false * expit(bare)
        by_a = by_ratio * true_share
        by = np.array([by_a.sum(axis=1), by_a @ levels, by_c - other_true * expit(-bare)])
        by_rho = (by_ratio * (true_share - rho)).sum() * 3 * step
        slopes = [by_rho], step * by @ lines.T, (by + own / _SPREAD**2) * own_step
        return total + ((own / _SPREAD) ** 2).sum() / 2, np.concatenate([*map(np.ravel, slopes)])

    limits = [(-2 / step, 2 / step)] + [(None, None)] * (6 + 3 * labels)
    options = {"maxiter": 100, "ftol": 1e-6}
    best = minimize(loss, np.zeros(len(limits)), jac=True, bounds=limits, options=options)
    rho, (a, b, c), _ = unpacked(best.x)
    return rho, np.array([a, b, prior + c])
