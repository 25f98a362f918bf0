"""Writing calls, a block of proteins at a time, in each of the formats that other tools read."""

import datetime
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import pandas as pd
from xopen import xopen

from ontotail.errors import OntotailError
from ontotail.formats.files import replacing
from ontotail.formats.tables import as_text, write_parquet_parts

_CAFA_TERMS = 1500  # its limit for a protein
_ACCESSION = r"(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?"
_ASPECTS = {
    "molecular_function": ("F", "enables"),
    "biological_process": ("P", "involved_in"),
    "cellular_component": ("C", "located_in"),
}

Tables = Iterable[pd.DataFrame]


def write_table(path: Path, tables: Tables, separator: str) -> None:
    texts = (
        as_text(table.assign(score=table["score"].map("{:.6g}".format).astype(str))).to_csv(
            sep=separator, index=False, header=not number, lineterminator="\n"
        )
        for number, table in enumerate(tables)
    )
    _write(path, texts)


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


def write_gaf(path: Path, tables: Tables, taxon: int, complexes: pd.Index) -> None:
    """GAF 2.2. A protein is `part_of` the `complexes`, and `located_in` other components."""
    today = datetime.date.today()

    def lines(table: pd.DataFrame) -> str:
        if len(foreign := table.loc[~table["namespace"].isin(_ASPECTS), "term"]):
            raise OntotailError(
                f"a GAF holds GO's three aspects only, and {foreign.iloc[0]} has none"
            )
        aspect, relation = (table["namespace"].map(_ASPECTS).str[n] for n in (0, 1))
        protein, donor = table["protein"], table["donor"]
        return _lines(
            *(_database(protein), protein, protein),
            relation.mask(table["term"].isin(complexes), "part_of"),
            *(table["term"], "ontotail:predict", "IEA"),
            (_database(donor) + ":" + donor).fillna(""),
            *(aspect, "", "", "protein", f"taxon:{taxon}", f"{today:%Y%m%d}", "ontotail", "", ""),
        )

    header = f"!gaf-version: 2.2\n!generated-by: ontotail\n!date-generated: {today}\n"
    _write(path, (lines(table) for table in tables if len(table)), header)


def _database(ids: pd.Series) -> pd.Series:
    return ids.str.fullmatch(_ACCESSION).map({True: "UniProtKB", False: "local"}).astype(str)


def _lines(first: pd.Series, *columns: pd.Series | str) -> str:
    for column in columns:
        first = first + "\t" + (column if isinstance(column, str) else column.astype(str))
    return "".join(first + "\n")


def _write(path: Path, texts: Iterable[str], header: str = "") -> None:
    """Compressed, if the name says so."""
    with replacing(path) as scratch, xopen(scratch, "wt", threads=0, newline="") as file:
        file.write(header)
        file.writelines(texts)


WRITERS: dict[str, Callable[[Path, Tables], None]] = {
    "tsv": partial(write_table, separator="\t"),
    "csv": partial(write_table, separator=","),
    "parquet": write_parquet_parts,
    "cafa": write_cafa,
    "goatools": partial(write_gene_sets, separator=";"),
    "topgo": partial(write_gene_sets, separator=","),
}
