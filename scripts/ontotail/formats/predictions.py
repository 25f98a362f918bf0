"""Writing calls, a block of proteins at a time, in each of the formats that other tools read."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ontotail.errors import InputError
from ontotail.formats.files import open_text, starts_with, writing_text
from ontotail.formats.tables import write_parquet_parts, write_tsv_parts

ASPECTS = {
    "molecular_function": ("F", "enables"),
    "biological_process": ("P", "involved_in"),
    "cellular_component": ("C", "located_in"),
}
# Prefixes from GO's registry of databases, each with the pattern of its ids.
DATABASES = {
    "UniProtKB": r"(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?",
    "RefSeq": r"[ANWXY]P_\d+(?:\.\d+)?",
    "ENSEMBL": r"ENS[A-Z]*[GPT]\d{11}(?:\.\d+)?",
    "NCBI_GP": r"[A-Z]{3}(?:\d{5}|\d{7})\.\d+",
    "UniParc": r"UPI[\dA-F]{10}",
    "SGD": r"S\d{9}",
    "FB": r"FB(?:gn|pp)\d{7}",
    "WB": r"WBGene\d{8}",
    "AGI_LocusCode": r"AT[1-5CM]G\d{5}(?:\.\d+)?",
}
UNREGISTERED = "local"
_CAFA_TERMS = 1500  # the most terms that CAFA accepts for a protein

# How each of our outputs starts, in this release or in 0.3.0.
_OUR_OPENING = re.compile(
    r"(?:protein|patient|id)([\t,])term\1name\1(?:namespace\1)?score\b"
    r"|term([\t,])rank\2\w+\2score\b"
    r"|protein\tgene\tprotein_name\tdonor\t"
    r"|subject_id\tprediction_time\t.*\bpredicted_boolean_probability\b"
    r"|!gaf-version: 2\.2\n!generated-by: ontotail\n"
    r"|<!doctype html>.{0,300}<title>(?:Predicted terms of|Why) ",
    re.DOTALL,
)
# These formats have no header. A file is ours if every line matches, and no first group repeats.
_OUR_LINE = {
    "cafa": r"(\S+\t\S+)\t[\d.e-]+",
    "goatools": r"(\S+)\t[^\s,]+",
    "topgo": r"(\S+)\t[^\s;]+",
}

Tables = Iterable[pd.DataFrame]


def write_cafa(path: Path, tables: Tables) -> None:
    def lines(table: pd.DataFrame) -> str:
        rank = table.groupby("protein")["score"].rank(method="first", ascending=False)
        table = table[rank <= _CAFA_TERMS]
        return _lines(table["protein"], table["term"], table["score"].map("{:.3g}".format))

    _write(path, map(lines, tables))


def write_gene_sets(path: Path, tables: Tables, separator: str) -> None:
    """A line for each protein, with its terms."""
    sets = (table.groupby("protein", sort=False)["term"].agg(separator.join) for table in tables)
    _write(path, (_lines(terms.index.to_series(), terms) for terms in sets))


def write_gaf(
    path: Path, tables: Tables, notes: Mapping[str, str], reference: str, database: str
) -> None:
    """GAF 2.2, from calls that each have a donor, a `taxon`, and whether the term is a `complex`.

    `database` is the prefix for ids that match none of `DATABASES`. `notes` go into the header.
    """
    today = datetime.date.today()

    def lines(table: pd.DataFrame) -> str:
        aspect, relation = (table["namespace"].map(ASPECTS).str[n] for n in (0, 1))
        protein, donor = table["protein"], table["donor"]
        prefix = databases(protein, database)
        # An isoform is annotated under its parent's accession, and named in the last column.
        parent = protein.mask(prefix == "UniProtKB", protein.str.replace(r"-\d+$", "", regex=True))
        symbol, name = (
            table[column].str.replace(r"[\s|]+", " ", regex=True)
            for column in ("gene", "protein_name")
        )
        return _lines(
            *(prefix, parent, symbol.mask(symbol == "", parent)),
            *(relation.mask(table["complex"], "part_of"), table["term"], reference, "IEA"),
            databases(donor, database) + ":" + donor,
            *(aspect, name, "", "protein", "taxon:" + table["taxon"].astype(str)),
            *(f"{today:%Y%m%d}", "ontotail", ""),
            (prefix + ":" + protein).mask(parent == protein, ""),
        )

    header = {
        "gaf-version": "2.2",
        "generated-by": "ontotail",
        "date-generated": str(today),
        **notes,
    }
    opening = "".join(f"!{key}: {' '.join(text.split())}\n" for key, text in header.items())
    _write(path, (lines(table) for table in tables if len(table)), opening)


def databases(ids: pd.Series, otherwise: str) -> pd.Series:
    """The prefix that GO's registry has for each id."""
    cases = [(ids.str.fullmatch(form), prefix) for prefix, form in DATABASES.items()]
    return pd.Series(otherwise, ids.index, str).case_when(cases)


def is_ours(path: Path, form: str) -> bool:
    """Whether an existing file is empty or an earlier output, so that it may be overwritten."""
    try:
        if starts_with(path, b"PAR1"):
            return bool(_OUR_OPENING.match("\t".join(pq.read_schema(path).names)))
        with open_text(path) as text:
            opening = text.read(1_000_000)
    except (InputError, pa.ArrowException):
        return False
    if form in _OUR_LINE and (lines := opening.split("\n")[:-1]):
        keys = [match[1] for line in lines if (match := re.fullmatch(_OUR_LINE[form], line))]
        if len(set(keys)) == len(lines):
            return True
    return not opening or bool(_OUR_OPENING.match(opening))


def _lines(first: pd.Series, *columns: pd.Series | str) -> str:
    for column in columns:
        first = first + "\t" + (column if isinstance(column, str) else column.astype(str))
    return "".join(first + "\n")


def _write(path: Path, texts: Iterable[str], header: str = "") -> None:
    with writing_text(path) as file:
        file.write(header)
        file.writelines(texts)


WRITERS: dict[str, Callable[[Path, Tables], None]] = {
    "tsv": partial(write_tsv_parts, digits=6),
    "csv": partial(write_tsv_parts, digits=6, sep=","),
    "parquet": write_parquet_parts,
    "per-protein": partial(write_tsv_parts, digits=6),
    "cafa": write_cafa,
    "goatools": partial(write_gene_sets, separator=";"),
    "topgo": partial(write_gene_sets, separator=","),
}
