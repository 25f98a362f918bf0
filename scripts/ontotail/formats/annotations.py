"""Annotations from any table: GAF, GPAD, an export of ids and terms, or a column for each term."""

import logging
import re
from collections import defaultdict
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.fasta import accession
from ontotail.formats.gaf import EVIDENCE_CODES, read_gaf
from ontotail.formats.identifiers import ID_HEADERS, MISSING, NO, TERM_HEADERS, YES, TermFinder
from ontotail.formats.layout import NUMBER, column_named, plain_header
from ontotail.formats.reader import Chosen, Table, open_table
from ontotail.formats.roles import Roles

NEGATION = r"(?:^|[|\s,;])not(?:$|[|\s,;_])"  # in a qualifier, in lower case
_NAMES = {
    "id": ID_HEADERS,
    "term": TERM_HEADERS,
    "evidence": ("evidencecode", "goevidencecode"),
    "qualifier": ("qualifiers", "negation"),
    "value": ("present", "presence", "annotated", "positive", "count", "score"),
    "negated": ("not", "isnot", "negative", "absent", "excluded"),
    "citation": ("reference", "dbreference", "pmid"),
    "date": (),
    "taxon": ("taxonid", "taxid", "organismid", "ncbitaxon", "ncbitaxid"),
    "frequency": (),
    "support": ("with", "withfrom", "annotationextension", "slimmedfrom"),
}
_LOGGED = ("id", "term", "evidence", "qualifier", "value", "negated")
_NOT = re.compile(r"(?i:not)(?:$|\||[ _](?:\w+_\w+|enables)$)|NOT\b|.*[|,]NOT$")
_QUALIFIERS = 100  # a column with more distinct values is not one of qualifiers, even if it has NOT
# IEA or NOT in a cell of terms. The pattern is narrow, since term names hold CCR4-NOT and IMP.
_BESIDE_A_TERM = r"\bIEA\b|(?:^|[;,|(\[\t])\s*NOT\b"

log = logging.getLogger(__name__)


def read_annotations(
    path: Path, finder: TermFinder, ids: pd.Index, chosen: Chosen | None = None
) -> pd.DataFrame:
    """The file's rows, as categorical columns indexed by line number.

    The columns are `id`, `term` (the cell, which may hold several) and any others of `_NAMES`.
    `value` is `1`, `0` or `unknown`. `ids` are the instances that the rows should be about.
    """
    if (rows := read_gaf(path)) is not None:
        log.info(f"{path.name}: read as {'GAF' if 'type' in rows else 'GPAD'}")
        return rows
    table = open_table(path, _NAMES, lambda cells: _is_row(cells, finder, ids))
    if not table.sample:
        raise InputError(path, "holds no annotation")
    if labels := _label_columns(path, table, finder):
        return _from_matrix(open_table(path, _NAMES), labels, ids, chosen)
    last = len(table.names) - 1
    ends_in_terms = any(finder.holds_term(x) for cells in table.sample for x in cells[last:][:1])
    if not table.layout.header:  # InterProScan's later rows may have more columns than its first
        table = table.widened(len(table.names) + 5)
    table = replace(table, fewest_cells=1, open_ended=table.open_ended or ends_in_terms)
    roles = Roles(table, _NAMES, chosen)
    return _from_list(roles, finder, ids, str((chosen or {}).get("ignore", "")).split(","))


def mentioned_ids(path: Path, finder: TermFinder) -> tuple[list[str], set[str]]:
    """The headers, and the cells of the first rows that may be ids."""
    table = open_table(path, _NAMES, lambda cells: _is_row(cells, finder, pd.Index([])))
    if _label_columns(path, table, finder):
        table = open_table(path, _NAMES)
    columns = list(zip_longest(*(cells[:20] for cells in table.sample), fillvalue=""))
    if table.names[:1] == [""] and len(columns) > 2 and all(map(str.isdigit, columns[0])):
        columns = columns[1:]  # row numbers
    cells = {
        cell for n, column in enumerate(columns) for cell in column if not (n and cell.isdigit())
    }
    return table.names, {x for x in cells if x.lower() not in MISSING and not finder.holds_term(x)}


def _is_row(cells: list[str], finder: TermFinder, ids: pd.Index) -> bool:
    """Whether a line is data rather than a title or a header."""
    filled = [cell for cell in cells if cell]
    if len(filled) == 1:
        return cells[0] in ids
    return any(
        finder.holds_term(cell) or accession(cell) in ids or re.fullmatch(r"-|NA|\w+:\d+", cell)
        for cell in filled[:50]
    )


def _from_list(roles: Roles, finder: TermFinder, ids: pd.Index, ignored: list[str]) -> pd.DataFrame:
    """Read a table in long form, which has a column of ids and a column of terms."""
    table = roles.table
    roles.places |= {f"ignored {at}": at for at in roles.free if table.is_called(at, *ignored)}
    for role in ("support", "frequency"):  # these may hold terms, which are not annotations
        roles.places |= {role + str(n or ""): at for n, at in enumerate(roles.named(role))}
    terms = [roles.places["term"]] if "term" in roles.places else _term_columns(roles, finder)
    roles.places |= {"term" + str(n or ""): place for n, place in enumerate(terms)}
    roles.require("term", f": none holds ids like {next(reversed(finder.current))}")
    roles.assign_id(ids)
    _assign_evidence(roles, is_go="GO:" in next(reversed(finder.current)))
    _assign_negation(roles)
    for role in ("citation", "date", "taxon"):
        roles.assign(role, roles.named(role)[:1])
    used = sorted((at, role) for role, at in roles.places.items() if role.rstrip("123") in _LOGGED)
    described = ", ".join(f"{role} is column {table.listed([at])}" for at, role in used)
    unfiltered = "; it has no evidence codes to filter by" * ("evidence" not in roles.places)
    log.info(f"{table.path.name}: {described}{unfiltered}")

    rows = roles.frame().drop(columns=["support", "frequency", "negated"], errors="ignore")
    if len(terms) > 1:
        cells = [roles.columns[place].astype(str) for place in terms]
        rows["term"] = cells[0].str.cat(cells[1:], sep="\t").str.strip().astype("category")
    if (beside := rows["term"].str.contains(_BESIDE_A_TERM)).any():
        cause = "has IEA or NOT in its column of terms; give evidence and qualifiers columns apart"
        raise InputError(table.path, cause, int(beside.idxmax()))
    if (value := _values(roles)) is not None:
        rows["value"] = pd.Categorical(np.where(value.isna(), "unknown", np.where(value, "1", "0")))
    return rows


def _term_columns(roles: Roles, finder: TermFinder) -> list[int]:
    """The columns of terms. Several are all read if they continue one list, or do not conflict."""
    table, named = roles.table, roles.named("term")
    found = [at for at in roles.holding(finder.holds_term) if not _is_flag(roles.columns[at])]
    # A first column of plain numbers holds ids, even if the ontology's terms are numbers too.
    found = [at for at in found if not (roles.values(at).str.fullmatch(r"\d*").all() and at == 0)]
    found += [
        at for at in roles.holding(finder.holds_term, 1e-9) if at in named and at not in found
    ]
    if len(found := sorted(found)) < 2:
        return found or named[:1] or roles.holding(re.compile(r"[A-Za-z]+:\d+").search)[-1:]
    words = all(roles.values(at).str.contains(r"\D").any() for at in found)
    stems = {plain_header(table.names[place]).rstrip("0123456789") for place in found}
    # Rows of `id,term` that all have two terms look like R's, with their ids as row names.
    shifted = table.names[0] == "" and found[0] in roles.named("id") and words
    a_list = found[1] == found[0] + 1 and (shifted or not table.layout.header)
    if a_list or (table.layout.header and len(stems) == 1) or _consistent(roles, found, finder):
        return found
    if len(preferred := [place for place in found if place in named]) == 1:
        return preferred
    raise table.ambiguous("term", found)


def _consistent(roles: Roles, places: list[int], finder: TermFinder) -> bool:
    """Whether columns that share a namespace agree on its terms, as in UniProt's exports."""
    pairs: dict[str, dict[int, set[tuple[int, str]]]] = defaultdict(lambda: defaultdict(set))
    for place in places:
        column = roles.columns[place]
        for line, cell in column[:: len(column) // 2000 + 1].items():
            for term in finder.in_cell(cell):
                if term in finder.namespaces:
                    pairs[finder.namespaces[term]][place].add((line, term))
    return all(len({frozenset(x) for x in columns.values()}) == 1 for columns in pairs.values())


def _assign_evidence(roles: Roles, is_go: bool) -> None:
    """Find the column of GO evidence codes, or else ECO ids. HPO's codes (with PCS) are not it."""

    def is_code(text: str) -> bool:
        return re.split(r"[\s,;|:]", text.upper())[0] in EVIDENCE_CODES

    coded = [place for place in roles.holding(is_code) if "PCS" not in roles.values(place)]
    eco = roles.holding(re.compile(r"(?i)ECO[:_]\d").match)
    in_words = roles.holding(re.compile(r"(?i)inferred from (electronic|direct assay)").match, 1e-9)
    roles.assign("evidence", coded or eco or in_words or roles.named("evidence") * is_go)


def _assign_negation(roles: Roles) -> None:
    """Find the columns that can negate a row. A yes/no column of unknown meaning is refused."""
    few = [place for place in roles.free if len(roles.values(place)) < _QUALIFIERS]
    negating = [at for at in few if any(map(_NOT.match, roles.values(at).tolist()))]
    roles.assign("qualifier", negating or roles.named("qualifier")[:1])
    flags = [place for place in few if _is_flag(roles.columns[place])]
    answers = roles.holding(lambda text: text.lower() in YES + NO or re.fullmatch(NUMBER, text))
    named = roles.named("value") + [at for at in roles.named("term") if at in flags]
    # A score of 0 may be an E-value, so a score counts only if it is always 1 or 0.
    counts = [at for at in named if at in answers and roles.table.names[at].lower() != "score"]
    roles.assign("value", [place for place in named if place in flags] or counts[:1])
    roles.assign("negated", roles.named("negated"))
    if unused := [place for place in roles.free if place in flags + negating]:
        name = roles.table.names[unused[0]]
        raise InputError(
            roles.table.path,
            f"its column {name!r} may mark rows as negative. If it does, set data.columns "
            f"to {{value: {name}}}, or {{negated: {name}}} if 1 means no; else {{ignore: {name}}}",
        )


def _is_flag(column: pd.Series) -> bool:
    """Whether a column says yes in some rows and not in others, but for a stray word or two."""
    if len(column.cat.categories) > 30:
        return False
    counts = column.value_counts()
    counts = counts.groupby(counts.index.str.lower()).sum()
    yes, no, missing = (counts[counts.index.isin(words)].sum() for words in (YES, NO, MISSING))
    others = counts[~counts.index.isin(YES + NO + MISSING)]
    if others.index.str.fullmatch(NUMBER).any() or others.sum() > min(2, (yes + no) / 3):
        return False
    return bool(yes and (no or (missing and counts.index.isin(["1", "1.0", "true", "yes"]).any())))


def _values(roles: Roles) -> pd.Series | None:
    """For each row: 1 if it asserts its term, 0 if it negates it, and NaN if that is unknown."""
    parts = []
    if "value" in roles.places:
        column = roles.columns[roles.places["value"]]
        # A column of only x and blanks has no other way to say no.
        blank = 0.0 if column.cat.categories.str.lower().isin(["", "x"]).all() else np.nan
        parts.append(_truth(column, roles.table, roles.places["value"], blank, counts=True))
    if (place := roles.places.get("negated")) is not None:
        parts.append(1 - _truth(roles.columns[place], roles.table, place, blank=0))
    if (place := roles.places.get("frequency")) is not None:  # HPO's ways to say "in no patient"
        parts.append(1.0 - roles.columns[place].str.fullmatch(r"0/\d+|0%|HP:0040285"))
    return pd.concat(parts, axis=1).min(axis=1, skipna=False) if parts else None


def _truth(
    column: pd.Series, table: Table, place: int, blank: float, counts: bool = False
) -> pd.Series:
    """1, 0 or NaN for each cell. With `counts`, any number above 0 is a yes."""
    meanings = dict.fromkeys(MISSING, np.nan) | dict.fromkeys(NO, 0.0) | {"": blank}
    meanings |= dict.fromkeys((*YES, "not"), 1.0)

    def meaning(text: str) -> float:
        if text not in meanings and re.fullmatch(NUMBER, text):
            number = float(text.replace(",", "."))
            return float(number > 0) if counts or number in (0, 1) else -1
        return meanings.get(text, -1)

    distinct = [meaning(text.lower()) for text in column.cat.categories.tolist()]
    if (unclear := (truth := np.array(distinct, float)[column.cat.codes]) == -1).any():
        cause = f"has {column.iloc[unclear.argmax()]!r} for {table.names[place]}, and not 1 or 0"
        raise InputError(table.path, cause, int(column.index[unclear.argmax()]))
    return pd.Series(truth, column.index)


def _label_columns(path: Path, listed: Table, finder: TermFinder) -> dict[int, str]:
    """The term of each column, if this is a table of 1 and 0 with terms in its header."""
    if any(column_named(name, _NAMES) == "term" for name in listed.names):
        return {}
    try:
        table = open_table(path, _NAMES)
    except InputError:  # no line could be a header
        return {}
    labels = {at: term for at, name in enumerate(table.names) if (term := finder.of_header(name))}
    cells = {cells[at].lower() for cells in table.sample for at in labels if at < len(cells)}
    answers = [text in YES + NO or bool(re.fullmatch(NUMBER, text)) for text in cells - {*MISSING}]
    has_terms = any(finder.holds_term(text) for text in cells - {*YES, *NO})
    return labels if any(answers) and not has_terms else {}


def _from_matrix(
    table: Table, labels: dict[int, str], ids: pd.Index, chosen: Chosen | None
) -> pd.DataFrame:
    """Read a table with a column for each term. If it writes 0 for no, a blank means unknown."""
    others = [place for place in range(len(table.names)) if place not in labels]
    roles = Roles(table, _NAMES, chosen, others[:20])
    roles.assign_id(ids)
    rows = roles.frame()[["id"]]
    matrix = table.read({str(place): place for place in labels})
    says_no = any(matrix[name].cat.categories.str.lower().isin(NO).any() for name in matrix)
    blank = np.nan if says_no else 0
    truth = np.array([_truth(matrix[str(at)], table, at, blank).astype("f2") for at in labels]).T
    terms = np.array(list(labels.values()), object)
    rows["term"] = pd.Categorical(["\t".join(terms[row == 1]) for row in truth])
    rows["value"] = pd.Categorical(np.where(np.isnan(truth).any(axis=1), "unknown", "1"))
    if (differs := rows["id"].duplicated() & ~rows.duplicated() & (rows["id"] != "")).any():
        cause = f"{rows['id'][differs.idxmax()]} was given earlier with other values"
        raise InputError(table.path, cause, int(differs.idxmax()))
    unused = [place for place in others if place != roles.places["id"]]
    log.info(
        f"{table.path.name}: id is {table.listed([roles.places['id']])}; {len(labels):,} columns "
        f"are terms" + f"; not terms of the ontology: {table.listed(unused)}" * bool(unused)
    )
    rows.attrs["unused columns"] = [table.names[place] for place in unused]
    return rows
