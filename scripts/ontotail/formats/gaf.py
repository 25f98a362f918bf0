"""GO's annotation files: GAF 2.1 and 2.2, and GPAD 1.1 and 2.0."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from ontotail.formats.files import first_line, is_binary
from ontotail.formats.reader import open_table

# The numbers of the ECO terms that GO's files give for each evidence code.
_ECO_NUMBERS = (
    "EXP 269, IDA 314, IPI 353, IMP 315, IGI 316, IEP 270, HTP 6056, HDA 7005, HMP 7001, HGI 7003, "
    "HEP 7007, IBA 318, IBD 319, IKR 320, IRD 321, ISS 250, ISO 266, ISA 247, ISM 255, IGC 317, "
    "RCA 245, TAS 304, NAS 303, IC 305, ND 307, IEA 501 7669 203 256 265 322 323 363 364 366 7322"
)
ECO = {
    f"ECO:{number:0>7}": code
    for code, *numbers in map(str.split, _ECO_NUMBERS.split(","))
    for number in numbers
}
EVIDENCE_CODES = frozenset(ECO.values())

# The columns, counted from 0.
_GAF = {"id": 1, "gene": 2, "qualifier": 3, "term": 4, "citation": 5, "evidence": 6}
_GAF |= {"name": 9, "synonyms": 10, "type": 11, "taxon": 12, "date": 13, "product": 16}
_GPAD = {"id": 1, "qualifier": 2, "term": 3, "citation": 4, "evidence": 5, "date": 8}
_GPAD_2 = _GPAD | {"id": 0, "qualifier": 1}


def read_gaf(path: Path) -> pd.DataFrame | None:
    """The annotations, as categorical columns by line number. None if it is neither GAF nor GPAD.

    `product` is the UniProt accession in column 17, where model-organism databases put it.
    """
    if is_binary(path):
        return None
    declared = first_line(path)[1].lstrip('" ').lower()
    table = open_table(path, {}, lambda cells: True)
    first = [*next(iter(table.sample), []), *[""] * 15]
    if re.fullmatch(r"\w+:\d+", first[3]) and first[5].startswith("ECO:"):
        return table.widened(12, fewest_cells=9).read(_GPAD_2 if ":" in first[0] else _GPAD)
    like_gaf = re.fullmatch(r"\w+:\d+", first[4]) and first[6].upper() in EVIDENCE_CODES
    if not (declared.startswith("!gaf") or (like_gaf and len(table.sample[0]) >= 15)):
        return None
    rows = table.widened(17, fewest_cells=15).read(_GAF)
    return rows.assign(
        product=recoded(rows["product"], lambda x: x.str.extract(r"^UniProtKB:(\w+)", expand=False))
    )


def recoded(column: pd.Series, change: Callable[[pd.Index], pd.Index]) -> pd.Categorical:
    """Apply `change` to each distinct value of a column of categories."""
    codes, distinct = pd.factorize(change(column.cat.categories))
    return pd.Categorical.from_codes(codes[column.cat.codes], distinct)
