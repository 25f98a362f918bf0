"""From direct annotations and a split to a `Dataset`: propagation and the vocabulary."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.dataset import HELD_OUT, Dataset, pairs_of
from ontotail.errors import OntotailError
from ontotail.limits import SCORES
from ontotail.ontology import Dag, Ontology, incidence
from ontotail.tasks.summary import Summary

# An ontology may lack these. Any other relation that it lacks is taken for a typing error.
_USUAL_RELATIONS = {"is_a", "part_of", "regulates", "positively_regulates", "negatively_regulates"}


def label_instances(
    folder: Path,
    split: pd.Series,
    direct: pd.DataFrame,
    ontology: Ontology,
    relations: Sequence[str],
    min_positives: int,
    summary: Summary,
    roots: bool = True,
) -> Dataset:
    """Propagate the `direct` pairs (id, label), and keep the labels with enough training positives.

    A parent has at least its child's positives, so the vocabulary includes every label's ancestors,
    unless the `roots` are left out. With a minimum of 0 it is the whole ontology.
    """
    known = _USUAL_RELATIONS | set(ontology.edges["relation"].unique())
    if unknown := set(relations) - known:
        raise OntotailError(f"labels.relations: the ontology has no relation {min(unknown)}")
    edges, dropped = ontology.edges_of(relations)
    others = int((~ontology.edges["relation"].isin(relations)).sum())
    summary.add("ontology edges", "read", len(ontology.edges))
    summary.dropped("ontology edges", {"relation not in labels.relations": others} | dropped)
    summary.close("ontology edges", len(edges))

    ids, terms = split.index.rename("id"), ontology.terms.index
    dag = Dag.from_edges(terms, edges)
    truth = dag.propagate(incidence(direct["id"], direct["label"], ids, terms))
    training = truth[(split == "train").to_numpy()]
    described = described_terms(
        ontology.terms, dag, training.sum(axis=0), dag.with_all_parents(training)
    )
    for name, count in split.value_counts().items():
        summary.add("instances", "kept", count, str(name))
    summary.add("propagated pairs", "kept", truth.nnz)
    candidates = (truth.sum(axis=0) > 0) | (min_positives == 0)
    if not roots:
        summary.add("terms", "dropped", (candidates & (dag.depth == 0)).sum(), "a root")
    labels = vocabulary(described[candidates & (roots | (dag.depth > 0))], min_positives, summary)
    SCORES.check(split.isin(HELD_OUT).sum() * len(labels), "the data set")
    instances = pd.DataFrame({"split": split.to_numpy()}, index=ids)
    return Dataset(folder, instances, labels, described, edges, pairs_of(truth, ids, terms))


def described_terms(
    terms: pd.DataFrame, dag: Dag, positives: np.ndarray, eligible: np.ndarray
) -> pd.DataFrame:
    information = dag.information_accretion(positives, eligible)
    return terms.assign(train_positives=positives, information=information)


def vocabulary(annotated: pd.DataFrame, min_positives: int, summary: Summary) -> pd.DataFrame:
    """Those of the described terms that have enough training positives."""
    positives = annotated["train_positives"]
    labels = annotated.loc[positives >= min_positives, ["name", "namespace", "train_positives"]]
    if labels.empty:
        most = max(positives, default=0)
        raise OntotailError(
            f"no term has {min_positives} training positives (the most is {most}); "
            "bring more annotations or lower labels.min_positives"
        )
    rare = len(annotated) - len(labels)
    summary.add("terms", "annotated" if min_positives else "defined", len(annotated))
    summary.add("terms", "dropped", rare, f"under {min_positives} training positives")
    summary.add("terms", "kept", len(labels))
    return labels
