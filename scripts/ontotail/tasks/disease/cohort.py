"""Choosing the patients, labels and features of a `Dataset`, a shard of timelines at a time."""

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
from ontotail.shards import MOST_COUNTED
from ontotail.tasks.disease.follow_up import follow_up
from ontotail.tasks.disease.hierarchy import Hierarchy
from ontotail.tasks.disease.labels import LabelVocabulary
from ontotail.tasks.disease.timelines import Timelines
from ontotail.tasks.labelling import described_terms, vocabulary
from ontotail.tasks.splits import SPLITS, file_split, random_split, sampled
from ontotail.tasks.summary import Summary

_FEWEST_PATIENTS = 5  # in training, for a code to be a feature


@dataclass(frozen=True)
class Cohort:
    dataset: Dataset  # with no annotations: `pairs` gives those
    features: pd.Index  # the labels, their ancestors, then all other codes
    splits: list[np.ndarray]  # for each shard, its patients' splits; "" if a patient is not used
    # The labels' `vocabulary` and its `title`; their `window` as text, its length in `days`, and
    # whether it was `cut` to where the data ends.
    labels: dict[str, Any]
    eligible: pd.Series  # for each term, the training patients who carry all of its parents


def labels_of(
    shard: Timelines, hierarchy: Hierarchy, terms: pd.Index, labels: Mapping[str, Any]
) -> sparse.csr_array:
    """Patients x `terms`: whether each is in the label window. `labels` is `Cohort.labels`."""
    rollup = hierarchy.rollup(shard.codes, f"{labels['vocabulary']}:" + terms)
    too_late = shard.future > labels["days"]
    return (shard.future.astype(bool) > too_late) @ rollup


def bags_of(shard: Timelines, hierarchy: Hierarchy, features: pd.Index) -> sparse.csr_array:
    """As `shard.history`, with the days of each code added to those of its ancestors."""
    rollup = hierarchy.rollup(shard.codes, features)
    bags = (shard.history.astype(np.int32) @ rollup).sorted_indices()
    bags.data = np.minimum(bags.data, MOST_COUNTED).astype(np.uint8)
    return bags


def gather(
    folder: Path,
    paths: Sequence[Path],
    hierarchy: Hierarchy,
    survey: Mapping[str, Any],
    settings: Mapping[str, Any],
    summary: Summary,
) -> Cohort:
    """Split by patient, and choose the labels and features from the training patients."""
    names = [pd.Series(np.load(path)["ids"], dtype=str) for path in paths]
    ids, ends = pd.Index(pd.concat(names), name="id"), np.cumsum([len(part) for part in names])

    def shards(split: pd.Series) -> Iterator[tuple[Timelines, np.ndarray]]:
        """Each shard's timelines, with a mask of its training patients."""
        trains = np.split((split == "train").to_numpy(), ends[:-1])
        return zip(map(Timelines.load, paths), trains, strict=True)

    split = _split(ids, settings, summary)
    in_window = pd.Series(index=pd.Index([], dtype=str), dtype=float)
    seen = in_window.index
    for shard, trains in shards(split):
        seen = seen.union(shard.codes)
        counts = pd.Series((shard.future[trains] > 0).sum(axis=0), shard.codes)
        in_window = in_window.add(counts[counts > 0], fill_value=0)
    hierarchy.check_match(seen, settings["min_match"])
    chosen = LabelVocabulary.choose(settings["labels"], in_window, hierarchy)
    window = follow_up(map(Timelines.load, paths), chosen, survey["last_days"], settings)
    for reason, patients in window.left_out.items():
        split = _without(split, patients, reason, summary)
    training = ids[split == "train"]
    unused = training[~sampled(training, settings["seed"], settings["training_share"])]
    split = _without(split, ids.isin(unused), "not in the training sample", summary)
    _require_patients(split, summary)
    described = {
        "vocabulary": chosen.name,
        "title": chosen.title,
        "window": window.text(settings["label_months"]),
        "days": window.days,
        "cut": window.cut,
    }

    recorded = pd.Series(survey["names"], dtype=str).reindex(in_window.index, fill_value="")
    terms, edges, leaves = chosen.tree(hierarchy, recorded, settings["target_depth"])
    dag, prefix = Dag.from_edges(terms.index, edges), f"{chosen.name}:"
    roots = prefix + terms.index[dag.depth == 0]
    positives, eligible, patients = 0, 0, pd.Series(dtype=float)
    for shard, trains in shards(split):
        truth = labels_of(shard, hierarchy, terms.index, described)[trains]
        positives, eligible = positives + truth.sum(axis=0), eligible + dag.with_all_parents(truth)
        rolled = pd.Index(hierarchy.pairs(shard.codes)[1].unique())
        counts = (shard.ever()[trains] @ hierarchy.rollup(shard.codes, rolled)).sum(axis=0)
        patients = patients.add(pd.Series(counts, rolled), fill_value=0)
        is_label = hierarchy.rollup(shard.codes, roots).sum(axis=1) > 0
        summary.add("events", "kept", shard.future_events[is_label].sum(), "as labels")
        summary.add(
            "events", "dropped", shard.future_events[~is_label].sum(), "neither history nor a label"
        )

    terms = described_terms(terms, dag, np.asarray(positives), np.asarray(eligible))
    labels = vocabulary(
        terms.loc[leaves].query("train_positives > 0"), settings["min_positives"], summary
    )
    instances = split[split != ""].to_frame("split")
    for name, count in instances["split"].value_counts().items():
        summary.add("instances", "kept", count, str(name))
    summary.add("patients", "kept", len(instances))
    none = pd.DataFrame(columns=["id", "label"], dtype=str)
    dataset = Dataset(folder, instances, labels, terms, edges, none)
    as_features = prefix + dataset.with_ancestors
    common = patients.index[patients >= _FEWEST_PATIENTS]
    features = as_features.append(common.difference(as_features))
    rare = len(patients.index[patients > 0].difference(features))
    summary.add("features", "dropped", rare, f"in under {_FEWEST_PATIENTS} training patients")
    summary.add("features", "kept", len(features))
    splits = np.split(split.to_numpy("U5"), ends[:-1])
    return Cohort(dataset, features, splits, described, pd.Series(eligible, terms.index))


def _split(ids: pd.Index, settings: Mapping[str, Any], summary: Summary) -> pd.Series:
    """Each patient's split. It is "" for a patient whom the user's file does not name."""
    if ids.empty:
        _require_patients(pd.Series(dtype=str), summary)
    if not settings["split_file"]:
        return random_split(ids, settings["seed"], settings["valid"], settings["test"])
    own = Summary()
    path = Path(settings["split_file"])
    split = file_split(ids, path, own, private=True, min_match=settings["min_match"])
    summary.rows += [("patients", *row[1:]) if row[0] == "instances" else row for row in own.rows]
    return split.reindex(ids, fill_value="")


def _without(split: pd.Series, patients: np.ndarray, reason: str, summary: Summary) -> pd.Series:
    summary.add("patients", "dropped", (patients & (split != "")).sum(), reason)
    return split.mask(patients, "")


def _require_patients(split: pd.Series, summary: Summary) -> None:
    if empty := [name for name in SPLITS if not (split == name).any()]:
        left = summary.table().query("item == 'patients' and outcome == 'dropped' and count > 0")
        why = "; ".join(left["reason"] + ": " + left["count"].astype(str))
        where = "cohort" if len(empty) == len(SPLITS) else f"{empty[0]} set"
        raise OntotailError(f"no patient is in the {where} ({why}); check the cohort's settings")


def pairs(
    cohort: Cohort, paths: Sequence[Path], hierarchy: Hierarchy, splits: Sequence[str]
) -> Iterator[pd.DataFrame]:
    """The propagated pairs of the patients in these `splits`, a shard at a time."""
    terms = cohort.dataset.terms.index
    for path, part in zip(paths, cohort.splits, strict=True):
        shard, chosen = Timelines.load(path), np.isin(part, splits)
        ids = pd.Index(shard.ids[chosen], dtype=str)
        yield pairs_of(labels_of(shard, hierarchy, terms, cohort.labels)[chosen], ids, terms)
