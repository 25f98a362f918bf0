"""Which donors are hidden while the stacker's examples are made, to mimic an unseen organism.

A new proteome may be of a well-studied species, of its sister, or of a kingdom that no donor is
from. So there are examples at each of those distances.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ontotail.methods.species.organisms import Organisms

_STUDIED = 14  # the organisms with most proteins are each held out in turn
_ROUNDS = 4  # of random proteins, and of the other organisms
_QUERIES = 700  # the most from one hold-out
_MOST_HIDDEN = 0.75  # of the donors


class Holdout(NamedTuple):
    hidden: np.ndarray  # a mask of the donors
    queries: np.ndarray  # some of those, sorted
    taxa: np.ndarray  # what the model is told of each query's organism


def holdouts(organisms: Organisms, rng: np.random.Generator) -> Iterator[Holdout]:
    of_donor, sizes = organisms.of_donor, np.bincount(organisms.of_donor)
    studied = np.argsort(-sizes, kind="stable")[:_STUDIED]

    def holdout(hidden: np.ndarray, asked: np.ndarray, most: int = _QUERIES) -> Holdout:
        queries = np.sort(rng.permutation(np.flatnonzero(asked))[:most])
        taxa = [_as_told(organisms, taxon, rng) for taxon in organisms.taxa[of_donor[queries]]]
        return Holdout(hidden, queries, np.array(taxa, np.int64))

    # New proteins of the donors' own organisms.
    turn = rng.permutation(len(of_donor)) % 10
    for number in range(_ROUNDS):
        yield holdout(turn == number, turn == number, 2 * _QUERIES)
    # Organisms with few annotations, which often have a sister strain among the donors.
    turn = np.where(
        np.isin(of_donor, studied), -1, rng.integers(_ROUNDS, size=len(sizes))[of_donor]
    )
    for number in np.unique(turn[turn >= 0]):
        yield holdout(turn == number, turn == number)
    # Each studied organism alone, and with all of its relatives up to a class or a kingdom.
    for organism in studied:
        own, shared = of_donor == organism, organisms.shared_ranks(organisms.taxa[organism])
        clades = (shared[of_donor] >= ranks for ranks in range(shared[organism], 3, -1))
        wider = [c for c in clades if 1.1 * own.sum() < c.sum() < _MOST_HIDDEN * len(own)]
        for hidden in [own, *wider[-1:], *wider[: len(wider) > 3]]:
            if hidden.mean() < _MOST_HIDDEN:
                yield holdout(hidden, own)


def _as_told(organisms: Organisms, taxon: int, rng: np.random.Generator) -> int:
    """A taxon that is inferred is only a clade above the organism, or none."""
    lineage, draw = organisms.lineage(taxon), rng.random()
    if draw < 0.04:
        return 0
    return int(rng.choice(lineage[2:6])) if draw < 0.16 and len(lineage) > 2 else taxon
