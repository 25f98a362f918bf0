"""From all timelines to a `Dataset` and its features. One shard is held at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import Dataset, pairs_of
from ontotail.errors import OntotailError
from ontotail.ontology import Dag
from ontotail.tasks.disease.codes import ICD9, icd9_tree
from ontotail.tasks.disease.hierarchy import Hierarchy
from ontotail.tasks.disease.timelines import Timelines
from ontotail.tasks.labelling import described_terms, vocabulary
from ontotail.tasks.splits import random_split, sampled
from ontotail.tasks.summary import Summary

_LEVELS = ["root", "chapter", "section", "category", "subcategory", "subclassification"]
_FEWEST_PATIENTS = 5  # in training, for a code to be a feature


@dataclass(frozen=True)
class Cohort:
    dataset: Dataset  # with no annotations: `pairs` gives those
    features: pd.Index  # the labels, their ancestors, then all other codes
    splits: list[np.ndarray]  # of each shard's patients; empty for one who is not used


def label_tree(depth: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.Index]:
    """The terms down to `depth`, their edges, and those with no child."""
    tree = icd9_tree().rename_axis("id").sort_index()
    deepest = len(_LEVELS) if depth == "leaf" else _LEVELS.index(depth)
    tree = tree[tree["level"].isin(_LEVELS[: deepest + 1])]
    edges = tree["parent"].dropna().rename_axis("child").reset_index().assign(relation="is_a")
    terms = tree[["name"]].assign(namespace="ICD-9-CM", former_ids="")
    return terms, edges, terms.index.difference(pd.Index(edges["parent"]))


def labels_of(shard: Timelines, hierarchy: Hierarchy, terms: pd.Index) -> sparse.csr_array:
    return shard.future @ hierarchy.rollup(pd.Index(shard.codes), ICD9 + terms)


def bags_of(shard: Timelines, hierarchy: Hierarchy, features: pd.Index) -> sparse.csr_array:
    return (shard.history @ hierarchy.rollup(pd.Index(shard.codes), features)).sorted_indices()


def gather(
    folder: Path,
    paths: Sequence[Path],
    hierarchy: Hierarchy,
    settings: Mapping[str, Any],
    summary: Summary,
) -> Cohort:
    """Split by patient, and choose the labels and features from the training patients."""
    names = [pd.Series(Timelines.load(path).ids, dtype=str) for path in paths]
    ids = pd.Index(pd.concat(names), name="id")
    if ids.empty:
        left = summary.table().query("item == 'patients' and outcome == 'dropped' and count > 0")
        why = "; ".join(left["reason"] + ": " + left["count"].astype(str))
        raise OntotailError(f"no patient is in the cohort ({why}); check the cohort's settings")
    split = random_split(ids, settings["seed"], settings["valid"], settings["test"])
    training = ids[split == "train"]
    unused = training[~sampled(training, settings["seed"], settings["training_share"])]
    summary.add("patients", "dropped", len(unused), "not in the training sample")
    split = split.mask(ids.isin(unused), "")
    splits = np.split(split.to_numpy("U5"), np.cumsum([len(part) for part in names])[:-1])

    terms, edges, leaves = label_tree(settings["target_depth"])
    dag = Dag.from_edges(terms.index, edges)
    positives, eligible, patients = 0, 0, pd.Series(dtype=float)
    for path, part in zip(paths, splits, strict=True):
        shard, trains = Timelines.load(path), part == "train"
        truth = labels_of(shard, hierarchy, terms.index)[trains]
        positives, eligible = positives + truth.sum(axis=0), eligible + dag.with_all_parents(truth)
        codes = pd.Index(shard.codes)
        rolled = pd.Index(hierarchy.pairs(codes)[1].unique())
        counts = (shard.ever()[trains] @ hierarchy.rollup(codes, rolled)).sum(axis=0)
        patients = patients.add(pd.Series(counts, rolled), fill_value=0)

    terms = described_terms(terms, dag, np.asarray(positives), np.asarray(eligible))
    labels = vocabulary(
        terms.loc[leaves].query("train_positives > 0"), settings["min_positives"], summary
    )
    instances = split[split != ""].to_frame("split")
    for name, count in instances["split"].value_counts().items():
        summary.add("instances", "kept", count, str(name))
    none = pd.DataFrame(columns=["id", "label"], dtype=str)
    dataset = Dataset(folder, instances, labels, terms, edges, none)
    tied = ICD9 + dataset.with_ancestors
    features = tied.append(patients.index[patients >= _FEWEST_PATIENTS].difference(tied))
    rare = len(patients.index[patients > 0].difference(features))
    summary.add("features", "dropped", rare, f"in under {_FEWEST_PATIENTS} training patients")
    summary.add("features", "kept", len(features))
    return Cohort(dataset, features, splits)


def pairs(
    cohort: Cohort, paths: Sequence[Path], hierarchy: Hierarchy, splits: Sequence[str]
) -> Iterator[pd.DataFrame]:
    """The propagated pairs of the patients in these `splits`, a shard at a time."""
    terms = cohort.dataset.terms.index
    for path, part in zip(paths, cohort.splits, strict=True):
        shard, chosen = Timelines.load(path), np.isin(part, splits)
        ids = pd.Index(shard.ids[chosen], dtype=str)
        yield pairs_of(labels_of(shard, hierarchy, terms)[chosen], ids, terms)
