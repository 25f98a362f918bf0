"""Small simulated inputs. They test the code and say nothing about biology."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.ontology import Dag

AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
FAMILIES = 12


def random_dag(rng, size):
    """Each label takes up to three parents among the earlier ones, so diamonds are common."""
    parents = np.zeros((size, size), dtype=bool)
    for child in range(2, size):
        parents[child, rng.choice(child, rng.integers(1, 4))] = True
    order = rng.permutation(size)
    return Dag(sparse.csr_array(parents[order][:, order]))


def ancestors_by_walking(dag, label):
    found = {label}
    for parent in np.flatnonzero(dag.parents.toarray()[label]):
        found |= ancestors_by_walking(dag, parent)
    return found


def random_truth(rng, dag, instances):
    return dag.propagate(sparse.csr_array(rng.random((instances, len(dag))) < 0.08))


def term(number):
    return f"GO:{number:07}"


def stanza(number, *lines, name=None, namespace="biological_process"):
    head = [f"id: {term(number)}", f"name: {name or f'term {number}'}", f"namespace: {namespace}"]
    return "\n".join(["", "[Term]", *head, *lines, ""])


def gaf_row(
    protein, term, evidence="IDA", qualifier="", product="", cites="PMID:1", date="20190101"
):
    start = ["UniProtKB", protein, "GENE", qualifier, term, cites, evidence, "", "P"]
    end = ['a "name', "", "protein", "taxon:4932", date, "UniProt", "", product]
    return "\t".join(start + end) + "\n"


def proteome(size=120, seed=0):
    """Families of mutated copies. Most members carry their family's term."""
    rng = np.random.default_rng(seed)
    founders = [rng.choice(AMINO_ACIDS, rng.integers(60, 140)) for _ in range(FAMILIES)]
    rows = []
    for number in range(size):
        family = number % FAMILIES
        letters = founders[family].copy()
        mutated = rng.random(len(letters)) < 0.3
        letters[mutated] = rng.choice(AMINO_ACIDS, mutated.sum())
        carried = family if rng.random() < 0.65 else rng.integers(FAMILIES)
        rows.append((f"P{number:05}", "".join(letters), term(10 + carried)))
    return pd.DataFrame(rows, columns=["id", "sequence", "term"])


def write_inputs(folder, proteins=None, name=None, **columns):
    """Write FASTA, GAF and OBO, and return the `data` section that names them."""
    proteins = proteome() if proteins is None else proteins
    obo = "format-version: 1.2\ndata-version: simulated\n" + stanza(1)
    obo += "".join(stanza(number, f"is_a: {term(1)}") for number in range(2, 6))
    for family in range(FAMILIES):
        edges = [f"is_a: {term(2 + family % 3)}", f"relationship: part_of {term(5)}"]
        obo += stanza(10 + family, *edges[: 1 + family % 2], name=name)
    files = {
        "sequences": (
            "in.fasta",
            "".join(">sp|" + proteins["id"] + "|X\n" + proteins["sequence"] + "\n"),
        ),
        "annotations": (
            "in.gaf",
            "".join(map(partial(gaf_row, **columns), proteins["id"], proteins["term"])),
        ),
        "ontology": ("in.obo", obo),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in files.values():
        (folder / file).write_text(text, encoding="utf-8")
    return {kind: file for kind, (file, _) in files.items()}
