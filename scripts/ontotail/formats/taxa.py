"""Lineages (a table, NCBI's taxdump or a Swiss-Prot flat file), and GO's taxon constraints."""

import csv
import json
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text
from ontotail.formats.reader import read_table
from ontotail.formats.swissprot import is_flat_file, read_flat_file

ROOT = 1
Lineage = Sequence[tuple[int, str]]  # the id and name of each node, from the top down

# UniProt's lineages skip the clades that NCBI marks as hidden. These are the ones that GO's
# constraints name, each with the clades directly below it.
_HIDDEN = {
    "cellular organisms": "Archaea Bacteria Eukaryota",
    "Opisthokonta": "Metazoa Fungi Choanoflagellata Choanoflagellida",
    "Eumetazoa": "Bilateria Cnidaria Ctenophora Placozoa",
    "Bilateria": "Deuterostomia Protostomia Xenacoelomorpha",
    "Deuterostomia": "Chordata Echinodermata Hemichordata",
    "Protostomia": "Ecdysozoa Spiralia Lophotrochozoa Platyhelminthes Chaetognatha",
    "Gnathostomata": "Euteleostomi Chondrichthyes",
    "Tetrapoda": "Amniota Amphibia",
    "Amniota": "Mammalia Sauropsida",
    "Sauropsida": "Archelosauria Lepidosauria",
    "Theria": "Eutheria Metatheria",
    "saccharomyceta": "Pezizomycotina Saccharomycotina",
}
_HIDDEN_ABOVE = {clade: hidden for hidden, below in _HIDDEN.items() for clade in below.split()}
# The ids of clades that users name often, or that UniProt spells otherwise than GO does.
_CLADE_IDS = {
    "cellular organisms": 131567,
    "Viruses": 10239,
    "Archaea": 2157,
    "Bacteria": 2,
    "Eukaryota": 2759,
    "Fungi": 4751,
    "Metazoa": 33208,
    "Viridiplantae": 33090,
    "Endopterygota": 33392,
    "Magnoliopsida": 3398,
    "Cyanobacteriota": 1117,
}

_DUMP_COLUMNS = {"nodes.dmp": [0, 2], "names.dmp": [0, 2, 6], "merged.dmp": [0, 2]}
_RELATIONS = {
    **dict.fromkeys(("only_in_taxon", "in_taxon", "RO:0002160", "RO:0002162"), "only_in"),
    **dict.fromkeys(("never_in_taxon", "RO:0002161"), "never_in"),
}

Triple = tuple[str, str, str]  # subject, relation, object


@dataclass(frozen=True)
class Constraints:
    rows: pd.DataFrame  # term, relation, and clades: a tuple of ids, empty for an undefined union
    ids: dict[str, int]  # of the clades that the file names


def read_lineages(path: Path, ids: Mapping[str, int]) -> pd.DataFrame:
    """The nodes of a `Taxonomy`. `ids` maps clade names to taxon ids, which a flat file lacks."""
    if path.is_dir() or tarfile.is_tarfile(path):
        return _taxdump(path)
    if is_flat_file(path):
        return named_nodes(read_flat_file(path).lineages, ids)
    optional = {"name": ("scientificname", "organism"), "lineagenames": ()}
    required = {"taxon": ("taxid", "taxonid"), "lineageids": ("lineagetaxids", "lineage")}
    table = read_table(path, required, optional)
    lineages = []
    for line, row in zip(table.index, table.to_dict("records"), strict=True):
        numbers = re.findall(r"[^\s;,|]+", f"{row['lineageids']} {row['taxon']}")
        if wrong := [word for word in numbers if not re.fullmatch(r"[1-9]\d{0,9}", word)]:
            raise InputError(path, f"{wrong[0]!r} is not an NCBI taxonomy id", line)
        names = dict(zip(numbers, row.get("lineagenames", "").split(";"), strict=False))
        names[row["taxon"]] = row.get("name") or names.get(row["taxon"], "")
        lineage = [(int(node), names.get(node, "").strip()) for node in dict.fromkeys(numbers)]
        if len(lineage) > 1:  # else the table has no lineage for this taxon
            lineages.append(lineage)
    if not lineages:
        raise InputError(path, "holds no lineage")
    return _nodes(lineages)


def named_nodes(lineages: Mapping[int, Sequence[str]], ids: Mapping[str, int]) -> pd.DataFrame:
    """The nodes of a flat file's lineages, in which only the organisms have ids."""
    paths = {taxon: _named_path(names) for taxon, names in lineages.items()}
    numbers = {path: taxon for taxon, path in paths.items()}
    members = Counter(path[:depth] for path in paths.values() for depth in range(1, len(path)))
    # An id goes to the largest clade of its name: Vertebrata is also a genus of red algae.
    unused = {name: id_ for name, id_ in ({**ids} | _CLADE_IDS).items() if id_ not in paths}
    for place, (clade, _) in enumerate(members.most_common(), 1):
        numbers.setdefault(clade, unused.pop(clade[-1], -place))
    return _nodes(
        [*((numbers[path[:n]], path[n - 1]) for n in range(1, len(path))), (taxon, path[-1])]
        for taxon, path in paths.items()
    )


def _named_path(names: Sequence[str]) -> tuple[str, ...]:
    """A flat file's lineage, with the hidden clades put back and a strain below its species."""
    path: list[str] = []
    for clade in names[:-1]:
        above = [clade]
        while (hidden := _HIDDEN_ABOVE.get(above[0])) and hidden not in path:
            above.insert(0, hidden)
        # The same name further down is a genus that shares it, such as the crane fly Ctenophora.
        path += above if len(above) == 1 or not {"Insecta", "Sar"} & {*path} else [clade]
    species, _, remarks = names[-1].partition(" (")
    strain = re.match(r"(?:strain|isolate) [^)]*", remarks)
    return (*path, species, f"{species} ({strain[0]})") if strain else (*path, species)


def _nodes(lineages: Iterable[Lineage]) -> pd.DataFrame:
    """A node keeps the parent that it is first seen with, so no cycle can arise."""
    nodes = {ROOT: (0, "root")}
    organisms = set()
    for lineage in lineages:
        parent = ROOT
        for taxon, name in lineage:
            known_parent, known_name = nodes.get(taxon, (parent, ""))
            nodes[taxon], parent = (known_parent, known_name or name), taxon
        organisms.add(parent)
    table = pd.DataFrame(nodes.values(), pd.Index(nodes, name="taxon"), ["parent", "name"])
    return table.assign(organism=table.index.isin(organisms)).sort_index()


def _taxdump(path: Path) -> pd.DataFrame:
    """Read NCBI's taxdump. An id that was merged into another becomes that one's child."""
    try:
        dumps = {
            name: pd.read_csv(
                file,
                sep="\t",
                header=None,
                usecols=_DUMP_COLUMNS[name],
                index_col=0,
                quoting=csv.QUOTE_NONE,
                keep_default_na=False,
            )
            for name, file in _dump_files(path)
        }
        names = dumps["names.dmp"][2][dumps["names.dmp"][6] == "scientific name"]
        merged = [dumps["merged.dmp"][2]] if "merged.dmp" in dumps else []
        parents = pd.concat([dumps["nodes.dmp"][2], *merged], verify_integrity=True).astype(int)
    except (KeyError, ValueError, EOFError, tarfile.TarError) as error:
        cause = "is not a whole taxdump of NCBI's, with nodes.dmp and names.dmp"
        raise InputError(path, cause) from error
    parents = parents.where(parents != parents.index, 0)
    above = parents
    for _ in range(8):  # each round doubles the distance, and no lineage has 256 nodes
        above = above.map(above).fillna(0).astype(int)
    if above.any():
        raise InputError(path, f"has a cycle above taxon {above.idxmax()}")
    return pd.DataFrame(
        {
            "parent": parents,
            "name": names.reindex(parents.index).fillna(parents.map(names)),
            "organism": ~parents.index.isin(dumps["nodes.dmp"][2]),
        }
    ).rename_axis("taxon")


def _dump_files(path: Path) -> Iterator[tuple[str, Path | IO[bytes]]]:
    if path.is_dir():
        yield from ((name, path / name) for name in _DUMP_COLUMNS if (path / name).exists())
        return
    with tarfile.open(path) as archive:
        for member in archive:
            name = Path(member.name).name
            if name in _DUMP_COLUMNS and (file := archive.extractfile(member)):
                yield name, file


def read_constraints(path: Path) -> Constraints:
    """From a folder of GO's tables and OBO files, or from one OBO or JSON file, such as go-plus."""
    triples = _from_folder(path) if path.is_dir() else _from_ontology(path)
    stated, ids, members = set(), {}, defaultdict(set)
    for subject, relation, target in triples:
        if relation in _RELATIONS and subject.startswith("GO:"):
            stated.add((subject, _RELATIONS[relation], target))
        elif relation == "name" and (number := _taxon_id(subject)):
            ids[target.partition(" <")[0]] = number
        elif relation == "union_of":
            members[subject].add(target)
        elif relation == "is_a" and "Union" in target:
            members[target].add(subject)
    if not stated:
        raise InputError(path, "holds no only_in_taxon or never_in_taxon constraint of GO's")

    def clades(group: str) -> tuple[int, ...]:
        groups = {group}
        while more := {member for known in groups for member in members[known]} - groups:
            groups |= more
        return tuple(sorted(filter(None, map(_taxon_id, groups))))

    rows = [(term, relation, clades(group)) for term, relation, group in sorted(stated)]
    return Constraints(pd.DataFrame(rows, columns=["term", "relation", "clades"]), ids)


def _from_folder(folder: Path) -> Iterator[Triple]:
    for relation in ("only_in_taxon", "never_in_taxon"):
        for path in sorted(folder.glob(f"{relation}.[ct]sv*")):
            table = read_table(path, {"definedclass": (), "taxon": ()}, {"taxonlabel": ()})
            for row in table.to_dict("records"):
                yield _curie(row["definedclass"]), relation, _curie(row["taxon"])
                yield _curie(row["taxon"]), "name", row.get("taxonlabel", "")
    for path in sorted(folder.glob("*.obo*")):
        yield from _from_ontology(path)


def _from_ontology(path: Path) -> Iterator[Triple]:
    is_json = first_line(path)[1].lstrip().startswith("{")
    with open_text(path) as text:
        try:
            for subject, relation, target in _json_triples(text) if is_json else _obo_triples(text):
                yield (
                    _curie(subject),
                    _curie(relation),
                    target if relation == "name" else _curie(target),
                )
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(path, f"is not an ontology in OBO or JSON form ({error})") from error


def _obo_triples(lines: Iterable[str]) -> Iterator[Triple]:
    subject = ""
    for line in lines:
        tag, _, value = line.strip().partition(": ")
        if tag == "id":
            subject = value
        elif tag == "name":
            yield subject, tag, value
        elif tag in ("is_a", "union_of"):
            yield subject, tag, value.split()[0]
        elif tag in ("relationship", "property_value"):
            yield subject, value.split()[0], value.split()[1]


def _json_triples(text: IO[str]) -> Iterator[Triple]:
    for graph in json.load(text)["graphs"]:
        yield from ((edge["sub"], edge["pred"], edge["obj"]) for edge in graph.get("edges", ()))
        for node in graph.get("nodes", ()):
            yield node["id"], "name", node.get("lbl", "")
            for value in node.get("meta", {}).get("basicPropertyValues", ()):
                yield node["id"], value["pred"], value.get("val", "")


def _curie(identifier: str) -> str:
    """One spelling for an id and its URL. GO's own files spell a union's id in two ways."""
    short = identifier.strip().rpartition("/")[2]
    return re.sub(r"^(GO|RO|NCBITaxon)_", r"\1:", short).replace("Union:", "Union_")


def _taxon_id(curie: str) -> int | None:
    found = re.fullmatch(r"NCBITaxon:(\d{1,10})", curie)
    return int(found[1]) if found else None
