"""The stacker's features for a protein of any organism, for the few hundred terms with any support.

Five sources speak: alignment hits, inferred donors, neighbours in embedding space, donors with a
similar profile of terms, and the clade's term frequencies with the regression on the sequence.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.inputs import Inputs
from ontotail.methods.species.ballot import Ballot, hit_weights
from ontotail.methods.species.organisms import Organisms

_HITS, _NEIGHBOURS, _PROFILES = 60, 40, 30  # donors of each kind, for a protein
_CANDIDATES = 750  # the most terms that are scored for a protein
_LEAST_RARITY = 2.3  # -log frequency; a commoner term links nearly all donors, and says little
_STUDIED = 300  # annotated aspects of proteins, from which an organism has a style of its own
_LEAST_SUPPORT = 0.004
_CLADE_SHARPNESS = {"near": 14, "wide": 5}  # an organism weighs exp(this x its relatedness)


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
        self._counts = organisms.counts(kept)
        self._carriers = self._counts[0].sum(axis=0)
        self._carrier_organisms = (self._counts[0] > 0).sum(axis=0)
        # A well-studied organism has one style of annotation, so its proteins weigh less each.
        self._balance = self._counts[1].sum(axis=1).clip(min=100) ** -0.5
        self._priors = cache(self._clade_priors)
        self._rarity = np.log((kept.sum() + 1) / (self._carriers + 0.5), dtype=np.float32)
        profiles = organisms.carried * self._rarity
        length = np.sqrt(profiles.power(2).sum(axis=1)) + 1e-6
        self._profiles = (profiles * (kept / length)[:, None]).tocsc()

    @cached_property
    def _trust(self) -> tuple[np.ndarray, np.ndarray]:
        """Each organism's row in a table, and the table: min(1, (2 g + 0.01) / f) for each term.

        f is the term's frequency in that organism, and g in its relatives. One screen can put half
        of an organism's proteins in the cell wall, which then says little of their homologues.
        """
        organisms, (carriers, proteins) = self._organisms, self._counts
        studied = np.flatnonzero(proteins.sum(axis=1) >= _STUDIED)
        table = np.ones((len(studied) + 1, carriers.shape[1]), np.float32)
        for row, organism in zip(table, studied, strict=False):
            own = np.arange(len(proteins)) == organism
            related = organisms.relatedness(organisms.taxa[organism])
            relatives = np.exp(_CLADE_SHARPNESS["near"] * related) * self._balance * ~own
            if relatives @ proteins.sum(axis=1):
                f, g = (organisms.frequency(self._counts, each) for each in (own, relatives))
                row[:] = np.minimum((2 * g + 0.01) / (f + 1e-9), 1)
        return pd.Index(studied).get_indexer(np.arange(len(proteins))), table

    def _trusted(self, voters: np.ndarray, related: np.ndarray) -> sparse.csr_array:
        """These donors' terms, each with its `_trust`; within one organism, that is 1."""
        (rows, table), carried = self._trust, self._organisms.carried[voters].astype(np.float32)
        rows = np.where(related == 1, -1, rows[self._organisms.of_donor[voters]])
        carried.data = table[rows.repeat(np.diff(carried.indptr)), carried.indices]
        return carried

    def _clade_priors(self, taxon: int) -> np.ndarray:
        """Term frequencies in a near and a wide clade, in all organisms, and as the baseline's."""
        related = self._organisms.relatedness(taxon)
        weights = [np.exp(k * related) * self._balance for k in (*_CLADE_SHARPNESS.values(), 0)]
        weights.append(self._organisms.clade_of(taxon, self._kept))
        return np.array([self._organisms.frequency(self._counts, each) for each in weights])

    def __call__(self, inputs: Inputs, deviations: np.ndarray, fast: bool) -> Candidates:
        """`deviations` (proteins x terms) are the regression's. `fast` uses no embeddings."""
        organisms, size, donors = self._organisms, len(inputs), self._organisms.donors
        taxa, clade = np.unique(inputs.taxa, return_inverse=True)
        priors = np.array([*map(self._priors, taxa)])
        regression = priors[clade, :2].mean(axis=1) + deviations

        def ballot(queries: np.ndarray, voters: np.ndarray) -> tuple[Ballot, np.ndarray]:
            related = organisms.related(inputs.taxa, queries, voters)
            return Ballot(organisms, size, queries, self._trusted(voters, related)), related

        hits = inputs.hits.groupby("query").head(_HITS)
        aligned, related = ballot(hits["query"].to_numpy(), hits["subject"].to_numpy())
        vote = aligned.shares(hit_weights(hits))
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
            queries, voters, cosine = self._nearest(inputs, cosines, _NEIGHBOURS)
            neighbours, neighbour_related = ballot(queries, voters)
            np.maximum(support, shares := neighbours.shares(np.exp(8 * cosine)), out=support)
            ballots.append(neighbours)
            expected += shares / 2

        # Donors whose terms look like the expected ones share their rare terms too.
        telling = (expected > 0.1) & (self._rarity > _LEAST_RARITY)
        expected = sparse.csr_array(np.where(telling, expected * self._rarity, 0))
        expected = expected / (np.sqrt(expected.power(2).sum(axis=1))[:, None] + 1e-6)
        alike = (expected.tocsr() @ self._profiles.T).toarray()
        queries, voters, likeness = self._nearest(inputs, alike, _PROFILES)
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
        proteins = self._counts[1].sum(axis=1)
        closest = [
            organisms.relatedness(taxon)[proteins >= _STUDIED].max(initial=0) for taxon in taxa
        ]
        depth = organisms.sizes[hits["subject"]].sum(axis=1).clip(min=1)
        features = {
            **_of_hits("hit", aligned, hits, length),
            "related_vote": aligned.share(hit_weights(hits) * np.exp(5 * related)),
            "focused_vote": aligned.share(hit_weights(hits) / depth),
            "related_identity": aligned.best(hits["identity"].to_numpy() * (0.3 + related)),
            "best_related_identity": aligned.best_of_all(
                hits["identity"].to_numpy() * (0.3 + related)
            ),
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
            "carriers": np.log1p(self._carriers[terms]),
            "carrier_organisms": np.log1p(self._carrier_organisms[terms]),
            "depth": donors.dag.depth[terms],
            "length": np.log(length)[rows],
            "closest_studied_organism": np.array(closest)[clade[rows]],
            **{f"in_{name}": aspect == number for number, name in enumerate(organisms.aspects)},
        }
        if donors.inferred:
            features |= _of_hits("inferred", inferred, found, length)
        if not fast:
            weights = np.exp(8 * cosine)
            features |= {
                "neighbour_vote": neighbours.share(weights),
                "related_neighbour_vote": neighbours.share(weights * np.exp(5 * neighbour_related)),
                "neighbour_cosine": neighbours.best(cosine),
                "best_neighbour_cosine": neighbours.best_of_all(cosine),
            }
        features = {name: values.astype(np.float32) for name, values in features.items()}
        return Candidates(rows, terms, support[rows, terms], features)

    def _nearest(
        self, inputs: Inputs, similarity: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From queries x donors: each pair's query, donor and similarity."""
        similarity, count = inputs.hide_itself(similarity * self._kept), min(count, len(self._kept))
        nearest = np.argpartition(similarity, -count, axis=1)[:, -count:]
        queries = np.arange(len(inputs)).repeat(count)
        values = similarity[queries, nearest.ravel()]
        return queries[values > 0], nearest.ravel()[values > 0], values[values > 0]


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
    rows, terms = np.nonzero(support >= floors)
    return rows, terms


def _log(frequency: np.ndarray) -> np.ndarray:
    return np.log(frequency + np.float32(1e-5))
