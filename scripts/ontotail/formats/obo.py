"""OBO ontologies, through goatools."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd
from goatools.obo_parser import GOTerm, OBOReader

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text
from ontotail.limits import TERMS
from ontotail.ontology import Ontology

_TAGS = (
    *("[", "default-namespace:", "id:", "name:", "namespace:", "alt_id:"),
    *("is_a:", "relationship:", "is_obsolete:", "replaced_by:"),
)
# What follows a value: a comment, and before that qualifiers such as {source="PMID:1"}.
_TRAILING = re.compile(r" (?:\{[\w:/.#-]+ ?=|! |!$).*", re.MULTILINE)


def read_obo(path: Path) -> tuple[Ontology, dict[str, str | None]]:
    """The ontology, and where each retired id went: a term in use, or None.

    A retired id is an `alt_id` or an obsolete term. `replaced_by` is followed to its end
    wherever it names just one term.
    """
    records, lines = _records(path)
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
    terms["former_ids"] = [" ".join(sorted(former.get(term, ()))) for term in sorted(live)]
    table = pd.DataFrame(sorted(edges), columns=["child", "parent", "relation"], dtype=str)
    return Ontology(terms.set_index("id"), table).checked(path, lines), retired


def _records(path: Path) -> tuple[list[GOTerm], dict[str, int]]:
    """And the line at which each starts.

    goatools reads only plain files in GO's own layout, so it is handed a tidy copy.
    """
    first_line(path)
    kept, starts = [], []
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            if (line := line.strip()).startswith(_TAGS):
                kept.append(line if line[0] == "[" or ": " in line else line.replace(":", ": ", 1))
                if line[0] == "[" and line.lower().startswith("[term]"):
                    starts.append(number)
                    TERMS.check(len(starts), path, number)
    tidy = re.sub(r"\t[ \t]*| [ \t]+", " ", "\n".join(kept)).replace("\n[", "\n\n[")
    # Of several replacements it would keep the last, where none can be chosen.
    tidy = re.sub(r"(?:\nreplaced_by:.*){2,}", "", _TRAILING.sub("", tidy))
    records: list[GOTerm] = []
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".obo") as plain:
        print(tidy, file=plain, flush=True)
        try:
            records.extend(OBOReader(plain.name, optional_attrs={"relationship", "replaced_by"}))
        except (AssertionError, ValueError, IndexError) as error:
            cause = "this term has two ids or names, or a relationship with no target"
            raise InputError(path, cause, starts[min(len(records), len(starts) - 1)]) from error
    lines: dict[str, int] = {}
    for record, start in zip(records, starts, strict=True):
        if not record.id or lines.setdefault(record.id, start) != start:
            cause = f"{record.id} is defined twice" if record.id else "this term has no id"
            raise InputError(path, cause, start)
    return records, lines


def _follow(
    term: str | None, successor: dict[str, str | None], live: dict[str, GOTerm]
) -> str | None:
    seen = set()
    while term is not None and term not in live and term not in seen:
        seen.add(term)
        term = successor.get(term)
    return term if term in live else None
