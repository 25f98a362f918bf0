"""An ontology from its file: OBO, or a table of child and parent."""

from collections.abc import Collection
from itertools import islice
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.edge_tables import read_edge_table
from ontotail.formats.files import is_binary, open_text, read_line
from ontotail.formats.obo import read_obo
from ontotail.ontology import Ontology


def read_ontology(
    path: Path, relations: Collection[str] = ("is_a", "part_of")
) -> tuple[Ontology, dict[str, str | None]]:
    """The ontology, with one root in each namespace, and where each retired id went."""
    ontology, retired = read_obo(path) if _is_obo(path) else (read_edge_table(path), {})
    found = ontology.edges["relation"]
    if len(found) and not found.isin([*relations, "is_a"]).any():
        cause = f"has no edge of labels.relations ({', '.join(relations)})"
        raise InputError(path, f"{cause}; its relations are {', '.join(found.unique()[:10])}")
    return with_one_root(ontology, relations), retired


def with_one_root(ontology: Ontology, relations: Collection[str]) -> Ontology:
    """Add a root above any namespace that has several top terms, as EC has seven classes.

    A root is never called, so without this none of those terms could be.
    """
    terms, edges = ontology.terms, ontology.edges
    tops = terms.loc[~terms.index.isin(ontology.edges_of(relations)[0]["child"]), "namespace"]
    tops = tops[tops.duplicated(keep=False)]
    roots = ("(" + tops + " root)").str.replace("( ", "(")
    added = pd.DataFrame({"namespace": tops.to_numpy()}, pd.Index(roots, name="id"), dtype=str)
    above = pd.DataFrame({"child": tops.index, "parent": roots.array, "relation": min(relations)})
    terms = pd.concat([terms, added.drop_duplicates()]).fillna("")
    return Ontology(terms.sort_index(), pd.concat([edges, above], ignore_index=True))


def _is_obo(path: Path) -> bool:
    """Refuses the other forms in which ontologies are released."""
    if is_binary(path):
        return False
    with open_text(path) as text:
        start = text.read(2000).lstrip()
    if start.startswith("{"):
        raise InputError(path, "is JSON, such as OBO Graphs; use the .obo of the same release")
    if start.startswith(("<", "Prefix(", "Prefix:", "@prefix")) and "/owl#" in start:
        raise InputError(path, "is OWL; use the .obo of the same release")
    with open_text(path) as text:
        lines = islice(iter(lambda: read_line(text, path), ""), 1000)
        return any(line.strip().lower().startswith(("format-version:", "[term]")) for line in lines)
