"""A ridge regression for each common term, on a protein's sequence and its homologues' terms.

It predicts how a protein differs from its organism's average, so it learns what proteins do, and
not what their organism's curators record. It has a closed form, so an organism is left out exactly,
by subtracting its part of two sums.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import linalg

from ontotail.inputs import Inputs, hit_matrix
from ontotail.methods.species.ballot import hit_weights
from ontotail.methods.species.organisms import Organisms

_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
_HYDROPATHY = (  # Kyte and Doolittle
    *(1.8, 2.5, -3.5, -3.5, 2.8, -0.4, -3.2, 4.5, -3.9, 3.8),
    *(1.9, -3.5, -1.6, -3.5, -4.5, -0.8, -0.7, 4.2, -0.9, -1.3),
)
_NUMBERS = np.array([_AMINO_ACIDS.find(chr(byte)) % 21 for byte in range(256)])  # 20 is any other
_HELIX, _LEADER = 19, 35  # residues that span a membrane, and that hold a targeting signal

_AXES, _HOMOLOGUES = 192, 30
_WEAK_HIT = 15  # its bit score x identity
_RANDOM_FEATURES = 640
_PENALTY = 0.1  # for each protein, beside features of unit variance
_FEWEST_CARRIERS = 25  # a rarer term is left to the donors
_SMALLEST_ORGANISM = 30  # proteins; smaller organisms share one average


def composition(sequences: Iterable[str]) -> np.ndarray:
    """The amino acids of the whole and of the N-terminus, the length, and hydrophobic stretches."""
    rows, scale = [], np.array([*_HYDROPATHY, 0])
    for sequence in sequences:
        residues = _NUMBERS[np.frombuffer(sequence.encode(), np.uint8)]
        parts = (residues, residues[:_LEADER])
        shares = np.sqrt([np.bincount(part, minlength=21)[:20] / len(part) for part in parts])
        helix = np.convolve(scale[residues], np.ones(_HELIX) / _HELIX, "same")
        stretches = helix.max(), helix[:_LEADER].max(), *np.log1p([(helix > 1.6).sum()])
        rows.append([*shares.ravel(), *stretches, np.log(len(residues)), len(residues) ** 0.5])
    return np.array(rows, np.float32).reshape(-1, 45)


def profile_axes(organisms: Organisms, seed: int) -> np.ndarray:
    """Terms x the main axes of the donors' profiles, with the rarer terms weighted up."""
    from sklearn.utils.extmath import randomized_svd  # `predict` needs no scikit-learn

    carried = organisms.carried.astype(np.float32)
    rarity = np.log((carried.shape[0] + 1) / (carried.sum(axis=0) + 0.5))
    profiles = (carried * rarity).tocsr()
    profiles = profiles / (np.sqrt(profiles.power(2).sum(axis=1))[:, None] + 1e-6)
    axes = randomized_svd(profiles.tocsr(), _AXES, n_iter=3, random_state=seed)[2]
    return np.asarray(axes.T * rarity[:, None], np.float32)


def homologues_profile(inputs: Inputs, profiles: np.ndarray) -> np.ndarray:
    """The mean of the hits' `profiles`, which shrinks to zero as the hits get weak.

    So the regression learns which terms go with the homologues' terms, in any aspect.
    """
    hits = inputs.hits.groupby("query").head(_HOMOLOGUES)
    weights = hit_matrix(hits, hit_weights(hits), (len(inputs), len(profiles)))
    return np.asarray(weights @ profiles / (weights.sum(axis=1)[:, None] + _WEAK_HIT))


def expansion(parts: Sequence[np.ndarray], seed: int) -> dict[str, np.ndarray]:
    """The scaling and the random projection that `expanded` applies to the `parts`, side by side.

    Composition is standardised. In the other parts, the leading axes keep their greater weight.
    """
    spreads = [part.std(axis=0) for part in parts]
    spreads[1:] = [np.full_like(one, np.sqrt(np.mean(one**2))) for one in spreads[1:]]
    spread = np.concatenate(spreads).clip(min=1e-3)
    random = np.random.default_rng(seed).standard_normal((len(spread), _RANDOM_FEATURES), "f")
    mean = np.concatenate([part.mean(axis=0) for part in parts])
    return {"mean": mean, "spread": spread, "random": random / np.float32(len(spread) ** 0.5)}


def expanded(
    raw: np.ndarray, mean: np.ndarray, spread: np.ndarray, random: np.ndarray
) -> np.ndarray:
    """The standardised features x, and the centred |x R| for what is not linear in them."""
    x = (raw - mean) / spread
    length = np.sqrt(np.mean(x**2, axis=1, keepdims=True))
    return np.hstack([x, (np.abs(x @ random) - 0.8 * length) * 1.5])


class Regression:
    """For each aspect, W = (X'X + penalty)^-1 (X - its organism's mean)'Y, over its proteins."""

    def __init__(self, organisms: Organisms, features: np.ndarray) -> None:
        self._organisms, self._x = organisms, features
        self.terms = np.flatnonzero(organisms.carried.sum(axis=0) >= _FEWEST_CARRIERS)
        self._y = organisms.carried[:, self.terms].astype(np.float32)
        sizes = np.bincount(organisms.of_donor)[organisms.of_donor]
        self._group = np.where(sizes < _SMALLEST_ORGANISM, -1, organisms.of_donor)
        self._means = [
            pd.DataFrame(features[known]).groupby(self._group[known]).mean()
            for known in organisms.annotated.T
        ]
        self._all = self._sums(np.ones(len(features), bool))

    def weights(self, held_out: np.ndarray) -> np.ndarray:
        """Features x `terms`, from the donors that are not `held_out`."""
        weights = np.zeros((self._x.shape[1], len(self.terms)), np.float32)
        for aspect, (whole, part) in enumerate(zip(self._all, self._sums(held_out), strict=True)):
            gram, products = whole[0] - part[0], whole[1] - part[1]
            proteins = (self._organisms.annotated[:, aspect] & ~held_out).sum()
            gram += np.eye(len(gram)) * max(_PENALTY * proteins, 100)
            inverse = linalg.inv(gram.astype(float), assume_a="pos").astype(np.float32)
            weights[:, self._organisms.aspect[self.terms] == aspect] = inverse @ products
        return weights

    def _sums(self, chosen: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        sums = []
        for aspect, means in enumerate(self._means):
            rows = np.flatnonzero(chosen & self._organisms.annotated[:, aspect])
            x, y = self._x[rows], self._y[rows][:, self._organisms.aspect[self.terms] == aspect]
            sums.append((x.T @ x, (y.T @ (x - means.loc[self._group[rows]].to_numpy())).T))
        return sums
