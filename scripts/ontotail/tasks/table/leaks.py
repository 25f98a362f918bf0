"""The columns of a table that must not be features: labels, the split, and further ids."""

import re

import numpy as np
import pandas as pd

from ontotail.formats.features import Features
from ontotail.formats.identifiers import NO, TERM_HEADERS, YES, TermFinder, spread
from ontotail.formats.layout import column_named, plain_header
from ontotail.formats.roles import is_id_header, is_unnamed
from ontotail.tasks.splits import SPELLINGS

_PERSON = re.compile(
    r"(patient|subject|person|participant|individual|mrn)(id|no|nbr|number)?|(donor|animal|mouse)id"
)
_MANY = 50  # more different values than a column of codes, such as admission_type_id, would have


def label_columns(features: Features, finder: TermFinder) -> list[str]:
    """The columns that give away labels or the split, judged by their header or their cells."""
    found = []
    for name in features.names:
        if column_named(name, {"term": TERM_HEADERS, "split": ()}):
            found.append(name)
        elif term := finder.of_header(name):
            # `weight` and `7` may be both a measurement's header, and a term's name or id.
            by_id = not term.isdigit() and plain_header(term) in plain_header(name)
            if (by_id and re.search(r"\d", term)) or _is_yes_or_no(features, name):
                found.append(name)
    for name, column in features.categories.items():
        levels = spread(pd.Index(column.unique()))
        terms = [x for x in levels if not x.isdigit() and (finder.holds_term(x) or finder.named(x))]
        if 2 * len(terms) > len(levels) or (len(levels) > 1 and set(levels) <= set(SPELLINGS)):
            found.append(str(name))
    return list(dict.fromkeys(found))


def id_columns(features: Features) -> list[str]:
    """The columns of row numbers and of further ids, which cannot generalise to new rows."""
    rows, found = len(features.ids), []
    whole = features.numbers.loc[:, (features.numbers.fillna(0) % 1 == 0).all()]
    for name, column in [*whole.items(), *features.categories.items()]:
        values, is_text = column.dropna().unique(), name in features.categories
        counts_up = not is_text and len(values) == rows and (np.diff(values) == 1).all()
        if is_text:
            serial = all(re.fullmatch(r"[a-z]+[-_]?\d{5,}", x) for x in spread(pd.Index(values)))
        else:
            serial = counts_up and rows >= 100
        if (
            serial
            or (_PERSON.fullmatch(plain_header(name)) and not _is_yes_or_no(features, name))
            or (is_unnamed(name) and (counts_up if name == "X" else 2 * len(values) > rows))
            or (is_id_header(name) and len(values) > min(_MANY, rows / 2))
        ):
            found.append(name)
    return found


def people(features: Features) -> pd.Series | None:
    """The person behind each row, if a column such as `patient` gives someone several rows."""
    for name in features.names:
        if _PERSON.fullmatch(plain_header(name)) and not _is_yes_or_no(features, name):
            column = features.categories.get(name, features.numbers.get(name))
            nobody = column.isna() | (column == "")
            owners = column.astype(str).mask(nobody, "row " + features.ids)
            if owners.duplicated().any():
                return owners
    return None


def _is_yes_or_no(features: Features, name: str) -> bool:
    if name in features.categories:
        return bool(features.categories[name].isin(["", *YES, *NO]).all())
    return bool(features.numbers[name].dropna().isin([-1, 0, 1]).all())
