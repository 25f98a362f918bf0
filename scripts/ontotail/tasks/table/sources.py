"""A table's labelled instances: from features, annotations and an ontology, or from Clus ARFF."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.annotations import mentioned_ids, read_annotations
from ontotail.formats.arff import read_arff
from ontotail.formats.edge_tables import ontology_of
from ontotail.formats.features import Features, read_features
from ontotail.formats.identifiers import TermFinder
from ontotail.formats.ontologies import read_ontology, with_one_root
from ontotail.formats.reader import Chosen
from ontotail.ontology import Ontology
from ontotail.tasks.annotation_rows import RowFilter, id_places
from ontotail.tasks.summary import Summary
from ontotail.tasks.table.leaks import id_columns, label_columns, people

_RELATIONS = ("is_a", "part_of")


@dataclass(frozen=True)
class LabelledTable:
    features: Features  # of the instances whose labels are known
    direct: pd.DataFrame  # id, label
    ontology: Ontology
    split: pd.Series | None = None  # by id, where the files give it
    people: pd.Series | None = None  # by id, where some person has several rows


def from_tables(
    table: Path,
    labels: Path,
    obo: Path,
    evidence: Collection[str],
    summary: Summary,
    relations: Collection[str] = _RELATIONS,
    columns: Chosen | None = None,
    min_match: float = 0.5,
) -> LabelledTable:
    """Join the features to their labels. An instance listed with no term is a negative for all.

    One that `labels` omits is not used. Nor is one with an unknown label, since that would
    otherwise train as a negative.
    """
    ontology, retired = read_ontology(obo, relations)
    check = RowFilter(obo, ontology, retired, evidence, summary, "features", min_match=min_match)
    chosen = dict(columns or {})
    headers, mentioned = mentioned_ids(labels, check.finder)
    features = read_features(table, id_column=chosen.get("id", ""), wanted=mentioned)
    if chosen.get("id") == features.ids.name and chosen["id"] not in headers:
        del chosen["id"]
    if not features.ids.isin(mentioned).any() and mentioned & set(features.names) - set(headers):
        raise InputError(table, "has a column for each instance; transpose it to a row for each")
    if features.ids.name in mentioned - set(headers):
        raise InputError(table, "has a row where its header should be", 1)

    rows = read_annotations(labels, check.finder, features.ids, chosen)
    places = id_places(rows["id"], features.ids)
    value = rows.get("value", pd.Series("1", rows.index))
    listed, unknown = (
        features.ids[places[(places >= 0) & wanted]].unique()
        for wanted in ((rows["term"] == "") | (value == "0"), value == "unknown")
    )
    item = "annotation rows"
    direct = check.checked(rows, labels, table, features.ids, item)
    if len(unknown):
        direct = summary.keep(item, direct, ~direct["id"].isin(unknown), "a label is unknown")
    direct = check.counted(direct, item)
    annotated = listed.union(unknown).union(pd.Index(direct["id"].unique()))
    ids = annotated.difference(unknown).sort_values()
    if len(ids) < min_match * len(annotated) or direct.empty:
        raise InputError(
            labels,
            f"{len(unknown):,} of {len(annotated):,} instances, such as {unknown[0]}, have an "
            "unknown label. Write 0 for a negative; to go on without them, set data.min_match: 0",
        )
    summary.add("table rows", "read", len(features.ids) + features.repeats + features.nameless)
    summary.add("table rows", "dropped", features.nameless, "has no id")
    summary.add("table rows", "dropped", features.repeats, "repeats an earlier row")
    summary.add("table rows", "dropped", len(features.ids) - len(annotated), "no annotation kept")
    summary.add("table rows", "dropped", len(unknown), "a label is unknown")
    logging.getLogger(__name__).info(f"{table.name}: id is {features.ids.name!r}")
    summary.close("table rows", len(ids))
    if unused := len(rows.attrs.get("unused columns", ())):
        summary.add("annotation columns", "dropped", unused, "not a term of the ontology")
    inputs = _without_leaks(features, check.finder, summary).of(ids)
    return LabelledTable(inputs, direct, ontology, people=people(features.of(ids)))


def _without_leaks(features: Features, finder: TermFinder, summary: Summary) -> Features:
    summary.add("feature columns", "read", len(features.names))
    labels = label_columns(features, finder)
    ids = id_columns(features.without(labels))
    for names, reason in ((labels, "holds labels or the split"), (ids, "holds ids or row numbers")):
        summary.add("feature columns", "dropped", len(names), reason)
        if names:
            listed = ", ".join(map(repr, names[:10])) + ", ..." * (len(names) > 10)
            logging.getLogger(__name__).info(f"not used as a feature, since it {reason}: {listed}")
    return features.without(labels + ids)


def from_arff(
    paths: Mapping[str, Path], summary: Summary, relations: Collection[str] = _RELATIONS
) -> LabelledTable:
    """`paths` holds the train, valid and test files, which also give the split."""
    files = {split: read_arff(path, f"{split}-") for split, path in paths.items()}
    first, seen = files["train"].features, set[str]()
    for split, file in files.items():
        if file.features.names != first.names or [*file.features.numbers] != [*first.numbers]:
            raise InputError(paths[split], f"has other attributes than {paths['train']}")
        if twice := seen.intersection(file.features.ids):
            raise InputError(paths[split], f"{min(twice)} is already in another split")
        if not file.classes.map(len).any():
            raise InputError(paths[split], "has no row with a class")
        seen.update(file.features.ids)
    features = Features(
        pd.concat(file.features.numbers for file in files.values()),
        pd.concat(file.features.categories for file in files.values()),
    )
    classes = pd.concat(
        {split: file.classes for split, file in files.items()}, names=["split", "id"]
    )
    direct = classes.explode().dropna().astype(str).rename("label").reset_index()
    splits = direct.groupby("id")["split"].first()
    repeats = sum(file.features.repeats for file in files.values())
    summary.add("feature columns", "read", len(features.names))
    summary.add("table rows", "read", len(classes) + repeats)
    summary.add("table rows", "dropped", repeats, "repeats an earlier row")
    summary.add("table rows", "dropped", len(classes) - len(splits), "its class is unknown")
    summary.close("table rows", len(splits))
    ontology = ontology_of(pd.concat(file.edges for file in files.values()), paths["train"])
    return LabelledTable(
        features.of(splits.index), direct, with_one_root(ontology, relations), splits
    )
