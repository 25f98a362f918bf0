"""The stacker's features for a protein of any organism, for the few hundred terms with any support.

Five sources speak: alignment hits, inferred donors, neighbours in embedding space, donors with a
similar profile of terms, and the clade's term frequencies with the regression on the sequence.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ontotail.inputs import Inputs, cells, hit_matrix
from ontotail.methods.species.ballot import Ballot, hit_weights
from ontotail.methods.species.context import Context
from ontotail.methods.species.frequencies import Frequencies
from ontotail.methods.species.organisms import Organisms

_HITS, _NEIGHBOURS, _PROFILES = 60, 40, 30  # donors of each kind, for a protein
_CANDIDATES = 750  # the most terms that are scored for a protein
_LEAST_RARITY = 2.3  # -log frequency; a commoner term links nearly all donors, and says little
_LEAST_SUPPORT = 0.004


class Candidates(NamedTuple):
    """Pairs of protein and term."""

    rows: np.ndarray
    terms: np.ndarray
    support: np.ndarray  # the highest estimate from any one source
    features: dict[str, np.ndarray]


class Evidence:
    """From the `kept` donors. The inputs must have no hit to any other."""

    def __init__(self, organisms: Organisms, kept: np.ndarray) -> None:
        self._organisms, self._kept = organisms, kept
        self._frequencies = Frequencies(organisms, kept)
        carriers = self._frequencies.carriers
        self._context = Context(organisms, carriers)
        self._rarity = np.log((kept.sum() + 1) / (carriers + 0.5), dtype=np.float32)
        profiles = organisms.carried * self._rarity
        length = np.sqrt(profiles.power(2).sum(axis=1)) + 1e-6
        self._profiles = (profiles * (kept / length)[:, None]).tocsc()

    def __call__(self, inputs: Inputs, deviations: np.ndarray, fast: bool) -> Candidates:
        """`deviations` (proteins x terms) are the regression's. `fast` uses no embeddings."""
        organisms, size, donors = self._organisms, len(inputs), self._organisms.donors
        frequencies = self._frequencies
        taxa, clade = np.unique(inputs.taxa, return_inverse=True)
        priors = np.array([*map(frequencies.priors, taxa)])
        regression = priors[:, :2].mean(axis=1)[clade] + deviations

        def ballot(queries: np.ndarray, voters: np.ndarray) -> tuple[Ballot, np.ndarray]:
            related = organisms.related(inputs.taxa, queries, voters)
            return Ballot(organisms, size, queries, frequencies.trusted(voters, related)), related

        hits = inputs.hits.groupby("query").head(_HITS)
        subjects, weights = hits["subject"].to_numpy(), hit_weights(hits)
        aligned, related = ballot(hits["query"].to_numpy(), subjects)
        vote = aligned.shares(weights)
        support, ballots = np.maximum(np.sqrt(vote) / 2, regression), [aligned]
        expected = vote + regression.clip(min=0) / 2

        if donors.inferred:
            found = inputs.inferred_hits
            carried = organisms.where_known(donors.inferred.carried_by(found["subject"].to_numpy()))
            ballots.append(inferred := Ballot(organisms, size, found["query"].to_numpy(), carried))
            np.maximum(support, shares := inferred.shares(hit_weights(found)), out=support)
            expected += shares / 2
        if not fast:
            cosines = inputs.directions @ donors.inputs.directions.T
            queries, voters, cosine = self._nearest(inputs, cosines * self._kept, _NEIGHBOURS)
            neighbours, neighbour_related = ballot(queries, voters)
            np.maximum(support, shares := neighbours.shares(np.exp(8 * cosine)), out=support)
            ballots.append(neighbours)
            expected += shares / 2

        # Donors whose terms look like the expected ones share their rare terms too.
        queries, voters, likeness = self._nearest(inputs, self._likeness(expected), _PROFILES)
        ballots.append(profiles := ballot(queries, voters)[0])
        np.maximum(support, profiles.shares(likeness**4), out=support)

        for row, taxon in zip(support, inputs.taxa, strict=True):
            row[donors.forbidden(taxon)] = 0
        rows, terms = _best_supported(support)
        places = np.full(support.shape, -1, np.int32)
        places[rows, terms] = np.arange(len(rows))
        for each in ballots:
            each.restrict(rows, terms, places)

        near, wide, overall, plain = priors[clade[rows], :, terms].T
        aspect, length = organisms.aspect[terms], np.array([*map(len, inputs.sequences)])
        closest = [organisms.relatedness(one)[frequencies.studied].max(initial=0) for one in taxa]
        lengths = length[hits["query"]], organisms.lengths[subjects]
        overlap = np.minimum(*lengths) / np.maximum(*lengths)
        usual = aligned.mean_of_rows(weights, frequencies.group[subjects], frequencies.by_group)
        related_identity = hits["identity"].to_numpy() * (0.3 + related)
        depth = organisms.sizes[subjects].sum(axis=1).clip(min=1)
        features = {
            **_of_hits("hit", aligned, hits, length),
            "related_vote": aligned.share(weights * np.exp(5 * related)),
            "focused_vote": aligned.share(weights / depth),
            "whole_length_vote": aligned.share(weights * overlap**4),
            "related_identity": aligned.best(related_identity),
            "best_related_identity": aligned.best_of_all(related_identity),
            # A vote says less where the voters' own organisms have the term anyway.
            "usual_vote": np.sqrt(usual),
            "log_usual_vote": _log(usual),
            **self._context(rows, terms, expected, hit_matrix(hits, weights, (size, len(donors)))),
            "profile_vote": profiles.share(likeness**4),
            "profile_likeness": profiles.best(likeness),
            "best_profile_likeness": profiles.best_of_all(likeness),
            "near_prior": _log(near),
            "wide_prior": _log(wide),
            "clade_prior": _log(plain),
            "root_clade_prior": np.sqrt(plain),
            "root_wide_prior": np.sqrt(wide),
            "prior": _log(overall),
            "regression": np.sqrt(regression[rows, terms].clip(0, 1)),
            "deviation": np.arcsinh(deviations[rows, terms] / np.sqrt(overall + 0.002) * 4),
            "carriers": np.log1p(frequencies.carriers[terms]),
            "carrier_organisms": np.log1p(frequencies.carrier_organisms[terms]),
            "depth": donors.dag.depth[terms],
            "length": np.log(length)[rows],
            "closest_studied_organism": np.array(closest)[clade[rows]],
            **{f"in_{name}": aspect == number for number, name in enumerate(organisms.aspects)},
        }
        if donors.inferred:
            features |= _of_hits("inferred", inferred, found, length)
        if not fast:
            close = np.exp(8 * cosine)
            features |= {
                "neighbour_vote": neighbours.share(close),
                "related_neighbour_vote": neighbours.share(close * np.exp(5 * neighbour_related)),
                "neighbour_cosine": neighbours.best(cosine),
                "best_neighbour_cosine": neighbours.best_of_all(cosine),
            }
        features = {name: values.astype(np.float32) for name, values in features.items()}
        return Candidates(rows, terms, support[rows, terms], features)

    def _likeness(self, expected: np.ndarray) -> np.ndarray:
        """Queries x donors: the cosine between their terms, with rare terms weighted up."""
        likely = expected > 0.1
        terms = np.flatnonzero(likely.any(axis=0) & (self._rarity > _LEAST_RARITY))
        profiles = (expected[:, terms] * likely[:, terms] * self._rarity[terms]).T.copy()
        # The sum is of float64, so that it does not depend on the other queries' terms.
        profiles /= np.sqrt(np.square(profiles).sum(axis=0, dtype=float)) + 1e-6
        return np.ascontiguousarray((self._profiles[:, terms] @ profiles).T)

    def _nearest(
        self, inputs: Inputs, similarity: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From queries x donors: each pair's query, donor and similarity."""
        similarity = inputs.hide_itself(similarity)
        # The best of each slice of donors gives a floor, under which nothing need be sorted.
        starts = np.unique(np.linspace(0, len(self._kept), 8 * count, endpoint=False, dtype=int))
        peaks = np.sort(np.maximum.reduceat(similarity, starts, axis=1), axis=1)
        queries, voters = cells(similarity >= peaks[:, -count:][:, :1].clip(min=1e-30))
        values = similarity[queries, voters]
        order = np.lexsort((-values, queries))
        best = order[np.arange(len(order)) - np.searchsorted(queries, queries) < count]
        return queries[best], voters[best], values[best]


def _of_hits(
    kind: str, ballot: Ballot, hits: pd.DataFrame, length: np.ndarray
) -> dict[str, np.ndarray]:
    weights, bits = hit_weights(hits), hits["bitscore"].to_numpy(np.float32)
    relative = bits / hits.groupby("query")["bitscore"].transform("max").to_numpy()
    measures = {
        "identity": np.sqrt(hits["identity"].to_numpy()),
        "bits": np.log(bits.clip(min=20) / 20),
        "bits_a_residue": np.sqrt(bits / length[hits["query"]]),
    }
    features = {
        "vote": ballot.share(weights),
        "sharp_vote": ballot.share(weights * relative**4),
        "even_vote": ballot.share(np.sqrt(weights)),
        "carriers": np.log1p(ballot.total(relative)),
        "voters": np.log1p(ballot.turnout(relative)),
        "relative_bits": ballot.best(relative),
        **{name: ballot.best(values) for name, values in measures.items()},
        **{f"best_{name}": ballot.best_of_all(values) for name, values in measures.items()},
    }
    return {f"{kind}_{name}": values for name, values in features.items()}


def _best_supported(support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    floors = np.full((len(support), 1), _LEAST_SUPPORT, np.float32)
    for floor, row in zip(floors, support, strict=True):
        if len(values := row[row > _LEAST_SUPPORT]) > _CANDIDATES:
            floor[0] = np.partition(values, -_CANDIDATES)[-_CANDIDATES]
    return cells(support >= floors)


def _log(frequency: np.ndarray) -> np.ndarray:
    return np.log(frequency + np.float32(1e-5))
