"""The clade that a proteome belongs to, as far as its hits among the donors show it."""

import numpy as np
import pandas as pd

from ontotail.donors import Donors

SAMPLE = 2000  # proteins, evenly spaced in the file, are enough
_EVALUE = 1e-5
_FEWEST = 5  # proteins with such a hit
_MAJORITY = 0.75
# A file is mixed if over 15% of its close hits, and over three, are in another domain, or phylum.
_CLOSE_FOR_DOMAIN, _CLOSE_FOR_PHYLUM, _CONTAMINATION = 0.6, 0.9, 0.15
_DOMAIN = 3  # ranks: the root, cellular organisms, and Bacteria, Archaea or Eukaryota
_PHYLUM = 7  # about as many ranks as lead to one
# Best hits lean towards the best-studied organisms: a worm's are mostly human. So the identity of
# the most conserved tenth of the proteins limits how many ranks of their lineage are believed.
_IDENTITY, _RANKS = (0.65, 0.75, 0.88, 0.98), (_DOMAIN, 5, 10, 20)
_SAME_ORGANISM = 0.99  # the median identity from which all ranks are believed


def infer_clade(hits: pd.DataFrame, donors: Donors) -> int:
    """The narrowest clade that holds most proteins' best hits; or 0, as for a mixed file.

    A hit weighs its identity cubed.
    """
    best = hits[hits["evalue"] <= _EVALUE].drop_duplicates("query")
    if len(best) < _FEWEST or "taxon" not in donors.instances:
        return 0
    taxa, identity = (
        donors.instances["taxon"].to_numpy()[best["subject"]],
        best["identity"].to_numpy(),
    )
    lineages = {taxon: donors.taxonomy.lineage(taxon) for taxon in np.unique(taxa)}
    longest = max(map(len, lineages.values()))
    ranks = np.array([np.pad(lineages[one], (0, longest - len(lineages[one]))) for one in taxa])
    believed = int(np.interp(np.quantile(identity, 0.9), _IDENTITY, _RANKS))
    believed = ranks.shape[1] if np.median(identity) >= _SAME_ORGANISM else believed
    weight = identity**3 * ranks.any(axis=1)

    clade = 0
    for depth, nodes in enumerate(ranks.T[:believed], 1):
        shares = pd.Series(weight).groupby(nodes).sum() / weight.sum()
        node = int(shares.idxmax())
        certain = identity >= (_CLOSE_FOR_DOMAIN if depth <= _DOMAIN else _CLOSE_FOR_PHYLUM)
        elsewhere = certain & (nodes != node) & (nodes != 0)
        if depth <= _PHYLUM and elsewhere.sum() > max(_CONTAMINATION * certain.sum(), 3):
            return 0
        if not node or shares[node] < _MAJORITY:
            break
        clade = node if depth >= _DOMAIN else 0
    return clade
