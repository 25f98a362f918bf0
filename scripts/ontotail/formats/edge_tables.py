"""An ontology as a table of child and parent."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.identifiers import MISSING
from ontotail.formats.layout import column_named, plain_header
from ontotail.formats.reader import open_table
from ontotail.limits import TERMS
from ontotail.ontology import Dag, Ontology

_REQUIRED = {
    "child": ("id", "term", "termid", "label", "code", "node", "childid", "subject"),
    "parent": ("parents", "parentid", "isa", "object"),
}
_OPTIONAL = {"name": ("childname",), "namespace": (), "relation": ("relationship", "predicate")}
_RELATIONS = {
    **dict.fromkeys(["", "na", "isa", "subclassof", "rdfssubclassof", "biolinksubclassof"], "is_a"),
    **dict.fromkeys(["partof", "bfo0000050", "biolinkpartof"], "part_of"),
}
_GO_ROOTS = {
    "GO0003674": "molecular_function",
    "GO0005575": "cellular_component",
    "GO0008150": "biological_process",
}


def read_edge_table(path: Path) -> Ontology:
    """A root may have a row with no parent, and a cell may hold several parents."""
    table = replace(open_table(path, _REQUIRED | _OPTIONAL), fewest_cells=1)
    children = [at for at, x in enumerate(table.names) if column_named(x, _REQUIRED) == "child"]
    chosen = {}
    if len(children) > 1:  # of `id` and `label`, the child is the one that the parents refer to
        parent = table.places({"parent": _REQUIRED["parent"]})
        columns = table.read({str(at): at for at in children} | parent).astype(str)
        shared = {at: columns["parent"].isin({*columns[str(at)]} - {""}).sum() for at in children}
        if sum(map(bool, shared.values())) == 1:
            chosen["child"] = table.names[max(shared, key=shared.__getitem__)]
    rows = table.read(table.places(_REQUIRED, _OPTIONAL, chosen)).astype(str)
    if rows.empty:
        raise InputError(path, "has a header, but no term")
    TERMS.check(rows["child"].nunique(), path)
    if (rows["child"] == "").any():
        raise InputError(path, "has a parent, but no child", int((rows["child"] == "").idxmax()))
    absent = rows["parent"].str.lower().isin(MISSING) & ~rows["parent"].isin(rows["child"])
    rows["parent"] = rows["parent"].mask(absent, "")
    for end in _REQUIRED:  # pandas writes 7 as 7.0 in a column that has an empty cell
        if rows[end].str.fullmatch(r"(\d+\.0)?").all():
            rows[end] = rows[end].str.removesuffix(".0")
    whole = rows["parent"].isin(rows["child"])
    parents = rows["parent"].mask(whole, "").str.split(r"\s*[,;|]\s*", regex=True)
    rows = rows.assign(parent=parents.mask(whole, rows["parent"])).explode("parent")
    ids = pd.concat([rows["child"], rows["parent"]]).astype(str).sort_index().drop_duplicates()
    if (alike := ids.str.normalize("NFKC").str.casefold().duplicated()).any():
        cause = f"{ids[alike].iloc[0]!r} is also spelled in another way; use one spelling"
        raise InputError(path, cause, int(alike.idxmax()))
    return ontology_of(rows, path)


def ontology_of(rows: pd.DataFrame, path: Path) -> Ontology:
    """The ontology of a table of child and parent, and optionally name, namespace and relation.

    GO's three roots head a namespace each, so a node that only joins them is left out.
    """
    rows = rows.reindex(columns=["child", "parent", "name", "namespace", "relation"], fill_value="")
    aspects = rows["child"].str.replace(":", "").map(_GO_ROOTS)
    joining = rows.loc[aspects.notna(), "parent"]
    rows = rows.assign(parent=rows["parent"].mask(aspects.notna(), ""))
    rows = rows[~(rows["child"].isin(joining) & (rows["parent"] == ""))].astype(str)
    edges = rows.loc[rows["parent"] != "", ["child", "parent", "relation"]]
    typed = edges["relation"].str.lower().replace(r"[ -]", "_", regex=True)
    edges["relation"] = typed.replace({x: _RELATIONS.get(plain_header(x), x) for x in {*typed}})
    ids = pd.Index(sorted({*rows["child"], *edges["parent"]}), name="id")
    described = rows.set_index("child")[["name", "namespace"]].replace("", None)
    terms = described.groupby("child").first().reindex(ids).fillna("").astype(str)
    TERMS.check(len(ids), path)
    edges = edges.drop_duplicates().sort_values(list(edges), ignore_index=True)
    ontology = Ontology(terms.assign(former_ids=""), edges)
    ontology.checked(path, dict(zip(rows["child"], rows.index, strict=True)))
    dag = Dag.from_edges(ids, edges[edges["relation"] == "is_a"])
    for root, aspect in _GO_ROOTS.items():
        ontology.terms.loc[dag.ancestors @ (ids.str.replace(":", "") == root), "namespace"] = aspect
    return ontology
