"""The organisms of a data set: their taxonomy, and a split that holds out whole ones."""

import logging
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.errors import OntotailError
from ontotail.formats.taxa import named_nodes, read_constraints, read_lineages
from ontotail.ontology import Dag, Ontology
from ontotail.tasks.summary import Summary
from ontotail.taxonomy import Taxonomy

_ENOUGH_PROTEINS = 100  # for an organism's own figures to mean something
_log = logging.getLogger(__name__)


def build_taxonomy(
    lineages: Path | Mapping[int, Sequence[str]],
    constraints: Path | None,
    ontology: Ontology,
    summary: Summary,
) -> Taxonomy:
    """`lineages` is a file, or those that came with the sequences in a flat file."""
    if not lineages:
        if constraints:
            raise OntotailError("data.taxon_constraints needs lineages; set data.taxonomy too")
        return Taxonomy()
    stated = read_constraints(constraints) if constraints else None
    ids = stated.ids if stated else {}
    nodes = (
        read_lineages(lineages, ids) if isinstance(lineages, Path) else named_nodes(lineages, ids)
    )
    if stated is None:
        return Taxonomy(nodes)

    item, terms = "taxon constraints", ontology.terms.index
    summary.add(item, "read", len(stated.rows))
    # A retired term's constraint need not hold for the broader term that took its place.
    rows = summary.keep(item, stated.rows, stated.rows["term"].isin(terms), "term is not in use")
    rows = summary.keep(item, rows, rows["clades"].map(len) > 0, "union of taxa is not defined")
    if (nodes.index < 0).any():
        # Where lineages are names, a missing clade may be one that they skip or spell otherwise.
        placed = rows["clades"].map(lambda clades: all(clade in nodes.index for clade in clades))
        usable = placed | (rows["relation"] == "never_in")
        rows = summary.keep(item, rows, usable, "no lineage names the clade")
    summary.close(item, len(rows))
    dag = Dag.from_edges(terms, ontology.edges_of({"is_a", "part_of"})[0])
    row, descendant = dag.descendants[terms.get_indexer(pd.Index(rows["term"]))].nonzero()
    rows = rows.assign(clades=[" ".join(map(str, clades)) for clades in rows["clades"]])
    inherited = rows.iloc[row].assign(term=terms[descendant]).astype(str)
    return Taxonomy(nodes, inherited.drop_duplicates(ignore_index=True))


def held_out_taxa(
    taxa: pd.Series,
    taxonomy: Taxonomy,
    listed: Mapping[str, Sequence[int]],
    shares: Mapping[str, float],
) -> dict[int, str]:
    """The set, test or valid, of each held-out taxon. `taxa` are those of the proteins.

    A set with none `listed` gets organisms that are far apart, up to its share of the proteins.
    """
    if both := set(listed["test"]) & set(listed["valid"]):
        raise OntotailError(f"taxon {min(both)} is in both split.test_taxa and split.valid_taxa")
    counts = taxa[taxa != 0].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(counts) < 3:
        raise OntotailError(
            f"split.method: species needs proteins of three taxa or more, and found {len(counts)}; "
            "a taxon is read from OX= in the FASTA header, or from the annotations' taxon column"
        )
    given = {taxon: name for name in listed for taxon in listed[name]}
    rooms = {name: shares[name] * len(taxa) for name in ("valid", "test") if not listed[name]}
    return _with_chosen_taxa(given, rooms, counts, taxonomy) if rooms else given


def _with_chosen_taxa(
    given: Mapping[int, str], rooms: dict[str, float], counts: pd.Series, taxonomy: Taxonomy
) -> dict[int, str]:
    """The validation and test sets take turns to pick an organism, up to `rooms` proteins each.

    A set picks the one that shares the least of its lineage with its earlier picks, and the larger
    in a tie. None takes over half of a set. A clade larger than that keeps two thirds of its
    proteins for training, so that the model still learns bacteria, say. A set in which no
    organism fits takes the smallest.
    """
    lineages = {taxon: set(_lineage(taxon, taxonomy)) for taxon in [*counts.index, *given]}
    sizes, lost = Counter[int](), Counter[int]()  # proteins at or below a node: all, and held out
    for taxon, count in counts.items():
        sizes.update(dict.fromkeys(lineages[taxon], count))
    large = {node for node, size in sizes.items() if size > min(rooms.values()) / 2}
    held_out: dict[int, str] = {}
    covered: dict[str, set[int]] = {"valid": set(), "test": set()}

    def take(taxon: int, name: str) -> None:
        held_out[taxon] = name
        covered[name] |= lineages[taxon]
        lost.update(dict.fromkeys(lineages[taxon], sizes[taxon]))

    def free() -> list[int]:
        return [t for t in counts.index if not lost[t] and lineages[t].isdisjoint(held_out)]

    def spared(taxon: int) -> bool:
        return all(lost[node] + sizes[taxon] <= sizes[node] / 3 for node in lineages[taxon] & large)

    for taxon, name in given.items():
        take(taxon, name)
    least = min(
        _ENOUGH_PROTEINS, max(map(sizes.__getitem__, filter(spared, free())), default=0) / 2
    )
    turns = deque(rooms)
    while turns:
        name = turns.popleft()
        if fitting := [t for t in free() if least <= sizes[t] <= rooms[name] and spared(t)]:
            best = min(fitting, key=lambda t: (len(lineages[t] & covered[name]), -sizes[t]))
            take(best, name)
            rooms[name] -= sizes[best]
            turns.append(name)
        elif not covered[name] and free():
            take(min(free(), key=sizes.__getitem__), name)
    return held_out


def species_split(taxa: pd.Series, taxonomy: Taxonomy, held_out: Mapping[int, str]) -> pd.Series:
    """Each protein goes with the nearest held-out taxon at or above its own, or else trains."""

    def nearest(taxon: int) -> str:
        sets = [held_out[node] for node in _lineage(taxon, taxonomy) if node in held_out]
        return sets[-1] if sets else "train"

    return taxa.map({taxon: nearest(taxon) for taxon in taxa.unique()})


def check_species_split(
    split: pd.Series, taxa: pd.Series, taxonomy: Taxonomy, held_out: Mapping[int, str]
) -> None:
    """Logs the held-out organisms, and refuses a taxon or a set that has no protein."""
    for taxon, name in held_out.items():
        within = species_split(taxa, taxonomy, {taxon: name}) == name
        if not (count := (within & (split == name)).sum()):
            raise OntotailError(f"split.{name}_taxa: no annotated protein is of taxon {taxon}")
        _log.info("%s: taxon %d %s, %d proteins", name, taxon, taxonomy.name(taxon), count)
    if empty := {"train", "valid", "test"} - set(split):
        raise OntotailError(
            f"the species split leaves no organism for {min(empty)}; "
            "set split.test_taxa and split.valid_taxa"
        )


def _lineage(taxon: int, taxonomy: Taxonomy) -> np.ndarray:
    lineage = taxonomy.lineage(taxon)
    return lineage if len(lineage) else np.array([taxon])
