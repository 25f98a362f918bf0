"""The stacker's features for each pair of protein and term, computed from the donors."""

import numpy as np
from scipy import sparse

from ontotail.donors import Donors
from ontotail.inputs import Inputs, hit_matrix
from ontotail.methods.transfer.kernel import DonorLabels, Kernel
from ontotail.methods.transfer.profile_vote import Profiles, ProfileSimilarity

Features = dict[str, np.ndarray]  # each broadcasts to proteins x terms

_FOCUS = 0.7  # a second kernel estimate weights each donor by (its number of terms)^-0.7


class Evidence:
    def __init__(self, donors: Donors) -> None:
        self._donors, self._kernel, self._profiles = donors, Kernel(donors), Profiles(donors)
        self._terms, self._words = self._profiles.terms, self._profiles.words
        self._by_rarest = ProfileSimilarity(self._terms, power=2)
        carried = self._terms.carried
        sizes = carried.sum(axis=1).clip(min=1)
        self._focus = (sizes / sizes.mean()) ** -_FOCUS
        # Terms x words: each word's share of the term's name, by the cube of its rarity.
        weighted = self._profiles.words_of_terms * (self._words.rarity**3 + np.float32(1e-6))
        self._name_weights = (weighted / weighted.sum(axis=1)[:, None]).tocsr()
        self._reference = donors.instances["reference"].to_numpy()
        if self._reference.any():
            own, _ = donors.holding_out(np.flatnonzero(self._reference))
            self._own_kernel, self._own_terms = Kernel(own), DonorLabels(own.carried)

    def __call__(self, queries: Inputs) -> Features:
        weights, nearest = self._kernel(queries)
        terms, words = self._terms(weights), self._words(weights)
        hits, shape = queries.hits, weights.shape
        identity = hit_matrix(hits, hits["identity"].astype(np.float32), shape)
        votes = hit_matrix(hits, (hits["bitscore"] * hits["identity"]).astype(np.float32), shape)
        best = self._highest(identity * ~self._reference)
        features = {
            "kernel": terms,
            "log_kernel": _log(terms),
            "focused_kernel": _log(self._terms(weights * self._focus)),
            "profile_vote": _log(self._profiles(queries, terms, words)),
            "rarest_profile_vote": _log(self._profiles.vote(queries, self._by_rarest(terms))),
            "words": _log(self._name_weights @ np.ascontiguousarray(words.T)).T,
            "identity_vote": np.sqrt(self._donors.share(votes)),
            "identity": np.sqrt(best),
            "best_identity": np.sqrt(best.max(axis=1, keepdims=True)),
            "best_similarity": nearest[:, None].astype(np.float32),
            "expected_terms": _log(terms.sum(axis=1, keepdims=True)),
            "carriers": np.log(self._terms.counts + 0.5),
        }
        if (
            self._reference.any()
        ):  # another species is annotated differently, so it gets its own features
            best = self._highest(identity * self._reference)
            own_weights, _ = self._own_kernel(queries.against(np.flatnonzero(~self._reference)))
            features |= {
                "own_kernel": _log(self._own_terms(own_weights)),
                "reference_kernel": ((weights * self._reference) @ self._terms.carried).toarray(),
                "reference_identity": np.sqrt(best),
                "best_reference_identity": np.sqrt(best.max(axis=1, keepdims=True)),
                "own_carriers": np.log(self._own_terms.counts + 0.5),
            }
        return features

    def _highest(self, values: sparse.sparray) -> np.ndarray:
        """Queries x terms: the highest of `values` among the donors that carry the term."""
        hits = values.tocoo()
        pairs = self._terms.carried[hits.col].tocoo()
        best = np.zeros((values.shape[0], pairs.shape[1]), np.float32)
        cells = hits.row[pairs.row].astype(np.int64) * best.shape[1] + pairs.col
        np.maximum.at(best.ravel(), cells, hits.data[pairs.row])
        return best


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(values + np.float32(1e-9))
