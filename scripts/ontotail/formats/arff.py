"""Clus's ARFF: features, and a last attribute that holds a hierarchy and each row's classes."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ontotail.errors import InputError
from ontotail.formats.cells import Cells
from ontotail.formats.features import Features, features_of
from ontotail.formats.files import first_line, open_text
from ontotail.limits import CELLS, COLUMNS

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\{|\w+)\s*(.*)""", re.I)
_KINDS = ("numeric", "real", "integer", "{", "string", "hierarchical")


@dataclass(frozen=True)
class Arff:
    features: Features
    classes: pd.Series  # by id, a list each; empty where they are unknown
    edges: pd.DataFrame  # child, parent, by line


def is_arff(path: Path) -> bool:
    return first_line(path)[1].lstrip().lower().startswith(("@relation", "%"))


def read_arff(path: Path, prefix: str = "") -> Arff:
    """A row's id is its first `string` attribute, or else `prefix` and its number."""
    if not is_arff(path):
        raise InputError(path, "is not ARFF, which starts with @RELATION", first_line(path)[0])
    with open_text(path) as text:
        numbered = ((number, line.strip()) for number, line in enumerate(text, 1))
        lines = ((number, line) for number, line in numbered if line and line[0] != "%")
        names, kinds, edges = _attributes(path, lines)
        cells = _cells(path, names, lines)

    size = len(cells.lines)
    ids = pa.chunked_array([[f"{prefix}{row + 1:0{len(str(size))}}" for row in range(size)]])
    ids = cells.columns[kinds.index("string")] if "string" in kinds else ids
    used = [place for place, kind in enumerate(kinds) if kind not in ("string", "hierarchical")]
    given = replace(
        cells,
        names=["", *(names[place] for place in used)],
        columns=[ids, *(cells.columns[place] for place in used)],
    )
    features = features_of(given, {names[place]: kinds[place] == "{" for place in used})

    known = {*edges["child"], *edges["parent"]}
    classes: dict[str, list[str]] = {}
    listed = cells.columns[kinds.index("hierarchical")].to_pylist()
    for row, (name, cell) in enumerate(zip(ids.to_pylist(), listed, strict=True)):
        own = [label.strip() for label in cell.split("@") if label.strip() not in ("", "?")]
        if unknown := set(own) - known:
            raise cells.fault(f"the class {min(unknown)} is not in the header's hierarchy", row)
        classes[name] = classes.get(name, []) + own
    return Arff(features, pd.Series(classes), edges)


def _attributes(
    path: Path, lines: Iterator[tuple[int, str]]
) -> tuple[list[str], list[str], pd.DataFrame]:
    names, kinds, edges = [], [], pd.DataFrame()
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            if not (match := _ATTRIBUTE.match(line)) or match[2].lower() not in _KINDS:
                cause = "is not an @ATTRIBUTE that is numeric, {nominal}, string or hierarchical"
                raise InputError(path, cause, number)
            names.append(match[1].strip("'\""))
            kinds.append(match[2].lower())
            if kinds[-1] == "hierarchical":
                edges = _edges(match[3]).assign(line=number).set_index("line")
    if kinds.count("hierarchical") != 1 or edges.empty:
        raise InputError(path, "needs one `hierarchical` attribute that lists its classes")
    return names, kinds, edges


def _cells(path: Path, names: list[str], lines: Iterator[tuple[int, str]]) -> Cells:
    COLUMNS.check(len(names), path)
    rows = {}
    for number, line in lines:
        if line.startswith("{"):
            raise InputError(path, "is in sparse form; save the file with every value", number)
        row = re.sub(r"%[^']*$", "", line).rstrip() if "%" in line else line
        cells = next(csv.reader([row], quotechar="'", skipinitialspace=True))
        if len(cells) < len(names) or any(cells[len(names) :]):
            raise InputError(path, f"has {len(cells)} cells, and not {len(names)}", number)
        rows[number] = pa.array(cells[: len(names)], pa.string())
        CELLS.check(len(rows) * len(names), path)
    if not rows:
        raise InputError(path, "has a header, but no row")
    flat = pa.concat_arrays(list(rows.values()))
    places = np.arange(len(flat)).reshape(len(rows), -1).T
    return Cells(path, names, [pa.chunked_array([flat.take(x)]) for x in places], np.array([*rows]))


def _edges(hierarchy: str) -> pd.DataFrame:
    """Clus gives a DAG as parent/child pairs under `root`, and a tree as paths such as 01/02/03."""
    paths = [entry.strip().split("/") for entry in hierarchy.split(",") if entry.strip()]
    if all(len(path) == 2 for path in paths) and any(path[0] == "root" for path in paths):
        edges = [(child, parent) for parent, child in paths]
    else:
        edges = [
            ("/".join(path[: depth + 1]), "/".join(path[:depth]) or "root")
            for path in paths
            for depth in range(len(path))
        ]
    table = pd.DataFrame(edges, columns=["child", "parent"], dtype=str).drop_duplicates()
    return table[table["child"] != "root"]
