"""A table's instances with their labels, from three files of the user's or from Clus's three."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.arff import read_arff
from ontotail.formats.edge_tables import ontology_of, read_edge_table
from ontotail.formats.features import Features, read_features
from ontotail.formats.files import open_text
from ontotail.formats.gaf import is_gaf
from ontotail.formats.obo import read_obo
from ontotail.formats.user_tables import (
    ID_HEADERS,
    NoHeader,
    column_named,
    plain_header,
    read_table,
)
from ontotail.ontology import Ontology
from ontotail.tasks.annotation_rows import TERM_HEADERS, RowFilter
from ontotail.tasks.summary import Summary

_YES, _NO = ("1", "true", "yes", "y", "x"), ("0", "false", "no", "n", "")


@dataclass(frozen=True)
class LabelledTable:
    features: Features  # of the instances whose labels are known
    direct: pd.DataFrame  # id, label
    ontology: Ontology
    split: pd.Series | None = None  # by id, where the files give it


def from_tables(
    table: Path, labels: Path, obo: Path, evidence: Collection[str], summary: Summary
) -> LabelledTable:
    """An instance that `labels` lists with no term has none. One that it omits is not used."""
    features = read_features(table)
    ontology, retired = read_obo(obo) if _is_obo(obo) else (read_edge_table(obo), {})
    check = RowFilter(obo, ontology, retired, evidence, summary, "features")
    item = "annotation rows"
    unlabelled, label_columns = features.ids[:0], ontology.terms.index[:0]
    if is_gaf(labels):
        direct = check.usable(labels, table, features.ids, item)
    else:
        rows, label_columns = _label_rows(
            labels, str(features.ids.name), ontology.terms.index, summary
        )
        if not rows["id"].isin(features.ids).any() and rows["id"].isin(features.names).any():
            raise InputError(
                table, "has a column for each instance; transpose it to a row for each"
            )
        unlabelled = features.ids.intersection(rows.loc[rows["term"] == "", "id"])
        direct = check.checked(rows[rows["term"] != ""], labels, table, features.ids, item)
    direct = check.counted(direct, item)
    # Where one file holds both, or the labels were left among the features, they must be no input.
    answers = [
        name
        for name in features.names
        if column_named(name, {"term": TERM_HEADERS, "split": ()}) or name in label_columns
    ]
    summary.add("feature columns", "read", len(features.names))
    summary.add("feature columns", "dropped", len(answers), "holds labels or the split")
    ids = unlabelled.union(pd.Index(direct["id"].unique()))
    summary.add("table rows", "read", len(features.ids) + features.repeats)
    summary.add("table rows", "dropped", features.repeats, "repeats an earlier row")
    summary.add("table rows", "dropped", len(features.ids) - len(ids), "no annotation kept")
    return LabelledTable(features.without(answers).of(ids.sort_values()), direct, ontology)


def _is_obo(path: Path) -> bool:
    with open_text(path) as text:
        return any(line.startswith(("format-version:", "[Term]")) for line in islice(text, 1000))


def _label_rows(
    path: Path, id_header: str, terms: pd.Index, summary: Summary
) -> tuple[pd.DataFrame, pd.Index]:
    """From a column of terms, or else from columns of 1 and 0, whose terms come second."""
    ids = (*ID_HEADERS, plain_header(id_header) or "id")
    try:
        return read_table(path, {"id": ids, "term": TERM_HEADERS}, {"qualifier": ()}), terms[:0]
    except NoHeader:
        table = read_features(path, dict.fromkeys(terms, True))
    wide = table.categories.loc[:, table.categories.columns.isin(terms)]
    others = len(table.names) - wide.shape[1]
    summary.add("annotation columns", "dropped", others, "not a term of the ontology")
    if wide.empty:
        raise InputError(path, "needs the columns id and term, or a column named for each term")
    if (unclear := ~wide.isin(_YES + _NO)).any(axis=None):
        name, term = unclear.stack().idxmax()
        raise InputError(path, f"{name} has {wide.loc[name, term]!r} for {term}, and not 1 or 0")
    rows, columns = wide.isin(_YES).to_numpy().nonzero()
    listed = pd.DataFrame({"id": wide.index, "term": ""})
    carried = pd.DataFrame({"id": wide.index[rows], "term": wide.columns[columns]})
    return pd.concat([listed, carried]), wide.columns


def from_arff(paths: Mapping[str, Path], summary: Summary) -> LabelledTable:
    """`paths` are by split."""
    files = {split: read_arff(path, f"{split}-") for split, path in paths.items()}
    first, seen = files["train"].features, set[str]()
    for split, file in files.items():
        if [*map(list, (file.features.numbers, file.features.categories))] != [
            *map(list, (first.numbers, first.categories))
        ]:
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
    ontology = ontology_of(pd.concat(file.edges for file in files.values()), paths["train"])
    return LabelledTable(features.of(splits.index), direct, ontology, splits)


def with_one_root(ontology: Ontology, relations: Collection[str]) -> Ontology:
    """A root is never a call, so a namespace with several at the top gets one above them."""
    terms, edges = ontology.terms, ontology.edges
    tops = terms.loc[~terms.index.isin(ontology.edges_of(relations)[0]["child"]), "namespace"]
    tops = tops[tops.duplicated(keep=False)]
    roots = ("(" + tops + " root)").str.replace("( ", "(")
    added = pd.DataFrame({"namespace": tops.to_numpy()}, pd.Index(roots, name="id"), dtype=str)
    above = pd.DataFrame({"child": tops.index, "parent": roots.array, "relation": min(relations)})
    terms = pd.concat([terms, added.drop_duplicates().assign(name="", former_ids="")])
    return Ontology(terms.sort_index(), pd.concat([edges, above], ignore_index=True))
