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
    *("is_a:", "relationship:", "is_obsolete:", "replaced_by:", "subset:", "xref: EC:"),
)
_OPTIONAL = {"relationship", "replaced_by", "subset", "xref"}
# GO marks EC numbers that are narrower than the term, or only related. The term implies neither.
_LOOSE_XREF = re.compile(r"\nxref: .*skos:(?:narrow|related)Match.*")
# What follows a value: a comment, and before that qualifiers such as {source="PMID:1"}.
_TRAILING = re.compile(r" (?:\{[\w:/.#-]+ ?=|! |!$).*", re.MULTILINE)


def read_obo(path: Path) -> tuple[Ontology, dict[str, str | None]]:
    """The ontology, and where each retired id went: a term in use, or None.

    A retired id is an `alt_id` or an obsolete term. `replaced_by` is followed to its end
    wherever it names just one term. A term's `former_ids`, `subsets` and `ec` numbers are each
    one string, separated by spaces.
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
        for relation, parents in record.relationship.items()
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
    terms["subsets"] = [" ".join(sorted(live[term].subset)) for term in sorted(live)]
    terms["ec"] = [" ".join(sorted(map(_ec_number, live[term].xref))) for term in sorted(live)]
    table = pd.DataFrame(sorted(edges), columns=["child", "parent", "relation"], dtype=str)
    return Ontology(terms.set_index("id"), table).checked(path, lines), retired


def _ec_number(xref: str) -> str:
    """All four levels: `EC:1.18.6` is `1.18.6.-`."""
    levels = re.findall(r"n?\d+", xref)
    return ".".join([*levels, *"----"][:4])


def _records(path: Path) -> tuple[list[GOTerm], dict[str, int]]:
    """The file's terms, and the line at which each starts.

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
    tidy = _TRAILING.sub("", _LOOSE_XREF.sub("", tidy))
    # An obsolete term with several replacements gets none; goatools would keep the last.
    tidy = re.sub(r"(?:\nreplaced_by:.*){2,}", "", tidy)
    # Written as a relationship, is_a is read like every other edge.
    tidy = re.sub(r"\nis_a: ?(\S*).*", r"\nrelationship: is_a \1", tidy)
    records: list[GOTerm] = []
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".obo") as plain:
        print(tidy, file=plain, flush=True)
        try:
            records.extend(OBOReader(plain.name, optional_attrs=_OPTIONAL))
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
    """The term in use at the end of a chain of replacements, if there is one."""
    seen = set()
    while term is not None and term not in live and term not in seen:
        seen.add(term)
        term = successor.get(term)
    return term if term in live else None
