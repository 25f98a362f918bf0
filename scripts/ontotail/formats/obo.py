"""OBO ontologies, through goatools."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd
from goatools.obo_parser import GOTerm, OBOReader

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text
from ontotail.ontology import Ontology

_TAGS = (
    "[",
    "default-namespace:",
    "id:",
    "name:",
    "namespace:",
    "alt_id:",
    "is_a:",
    "relationship:",
    "is_obsolete:",
    "replaced_by:",
)


def read_obo(path: Path) -> tuple[Ontology, dict[str, str | None]]:
    """The ontology, and where each retired id went: a term in use, or None.

    A retired id is an `alt_id` or an obsolete term. `replaced_by` is followed to its end
    wherever it names just one term.
    """
    records = _records(path)
    live = {record.id: record for record in records if not record.is_obsolete}
    if not live:
        raise InputError(path, "is not an OBO file: it has no [Term] in use")
    successor: dict[str, str | None] = {
        record.id: record.replaced_by or None for record in records if record.is_obsolete
    }
    successor |= {alt: record.id for record in records for alt in record.alt_ids}
    retired = {old: _follow(old, successor, live) for old in successor if old not in live}
    edges = {
        (record.id, retired.get(parent) or parent, relation)
        for record in live.values()
        for relation, parents in (record.relationship | {"is_a": record._parents}).items()
        for parent in parents
    }
    terms = pd.DataFrame(
        sorted((record.id, record.name, record.namespace) for record in live.values()),
        columns=["id", "name", "namespace"],
    )
    former = defaultdict(list)
    for old, new in retired.items():
        former[new].append(old)
    terms["former_ids"] = [" ".join(sorted(former[term])) for term in terms["id"]]
    table = pd.DataFrame(sorted(edges), columns=["child", "parent", "relation"], dtype=str)
    return Ontology(terms.set_index("id"), table), retired


def _records(path: Path) -> list[GOTerm]:
    """goatools reads only plain files in GO's own layout, so it is handed a tidy copy."""
    first_line(path)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".obo") as plain:
        with open_text(path) as text:
            lines = [line.partition(" !")[0].strip() for line in text if line.startswith(_TAGS)]
        tidy = "\n".join(lines).replace("\n[", "\n\n[")
        # Of several replacements it would keep the last, where none can be chosen.
        plain.write(re.sub(r"(?:\nreplaced_by:.*){2,}", "", tidy) + "\n")
        plain.flush()
        records: list[GOTerm] = []
        try:
            records.extend(OBOReader(plain.name, optional_attrs={"relationship", "replaced_by"}))
        except (AssertionError, ValueError) as error:
            where = f"the stanza after {records[-1].id}" if records else "the first stanza"
            cause = "has two ids or names, or a relationship with no target"
            raise InputError(path, f"{where} {cause}") from error
    ids = pd.Index([record.id for record in records])
    if ids.has_duplicates:
        raise InputError(path, f"{ids[ids.duplicated()][0]} is defined twice")
    return records


def _follow(
    term: str | None, successor: dict[str, str | None], live: dict[str, GOTerm]
) -> str | None:
    seen = set()
    while term is not None and term not in live and term not in seen:
        seen.add(term)
        term = successor.get(term)
    return term if term in live else None
