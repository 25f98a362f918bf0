"""The result tables, laid out once and written as TSV, Markdown, LaTeX and HTML."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pandas as pd

from ontotail.formats.files import write_text
from ontotail.report.differences import clear_leaders, differences_of
from ontotail.report.names import METRIC_NAMES, STAGE_NAMES, Names

# For each result table, the heading of the column that holds its bins.
_HEADINGS = {
    "binned": "Training positives",
    "micro": "Training positives",
    "cafa": "Namespace",
    "identity": "Identity",
    "calibration": "Scores",
    "organisms": "Organism",
    "first_diagnoses": "Training positives",
}
_FEW_ROWS = 4  # a table with more rows than this is split by metric
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",  # at the start of a row, LaTeX would read [ or * as an option of \\
    "–": "--",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
}


@dataclass(frozen=True)
class Cell:
    value: str
    spread: str = ""  # the interval
    bold: bool = False
    paper: str = ""  # the published figure, if there is one


@dataclass(frozen=True)
class Table:
    stubs: list[str]  # headings of the columns that name a row
    columns: list[str]
    rows: list[tuple[list[str], list[Cell]]]

    @classmethod
    def stacked(cls, tables: Mapping[str, "Table"]) -> "Table":
        """Runs, one under the other. A model that a run lacks is left empty."""
        columns = list(dict.fromkeys(name for table in tables.values() for name in table.columns))
        rows = [
            ([run, *stubs], [own.get(name, Cell("")) for name in columns])
            for run, table in tables.items()
            for stubs, cells in table.rows
            for own in [dict(zip(table.columns, cells, strict=True))]
        ]
        return cls(["Run", *next(iter(tables.values())).stubs], columns, rows)

    def text(self, escape: Callable[[str], str] = str, bold: str = "{}") -> list[list[str]]:
        def show(cell: Cell) -> str:
            value = bold.format(escape(cell.value)) if cell.bold else escape(cell.value)
            return f"{value} ({escape(cell.spread)})" if cell.spread else value

        header = [escape(name) for name in self.stubs + self.columns]
        return [header, *([*map(escape, stubs), *map(show, cells)] for stubs, cells in self.rows)]

    def frame(self) -> pd.DataFrame:
        """TSV has no bold, so a last column names the model that is clearly ahead, if one is."""
        header, *rows = self.text()
        best = [
            ", ".join(name for name, cell in zip(self.columns, cells, strict=True) if cell.bold)
            for _, cells in self.rows
        ]
        return pd.DataFrame(rows, columns=header).assign(Best=best)

    def markdown(self) -> str:
        header, *rows = self.text(lambda text: re.sub(r"([\\|*_<`\[])", r"\\\1", text), "**{}**")
        return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])

    def latex(self) -> str:
        """A `tabular` for the booktabs package."""
        lines = [" & ".join(row) + r" \\" for row in self.text(_tex, r"\textbf{{{}}}")]
        begin = rf"\begin{{tabular}}{{{'l' * len(self.stubs)}{'c' * len(self.columns)}}}"
        parts = [begin, r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"]
        return "\n".join([*parts, r"\end{tabular}", ""])

    def write(self, stem: Path) -> None:
        write_text(stem.with_suffix(".md"), self.markdown())
        write_text(stem.with_suffix(".tex"), self.latex())

    def turned(self) -> list["Table"]:
        """The table transposed, with a row for each model, so that many models fit a narrow page.

        A long table is split into one table for each metric.
        """
        whole = len(self.rows) <= _FEW_ROWS
        parts = []
        for metric, group in groupby(self.rows, lambda row: "" if whole else row[0][0]):
            stubs, cells = zip(*group, strict=True)
            headings = [
                "\n".join([*[title] * whole, within, f"{count} {self.stubs[-1].lower()}"])
                for title, within, count in stubs
            ]
            rows = zip(self.columns, zip(*cells, strict=True), strict=True)
            parts.append(Table([metric], headings, [([name], list(row)) for name, row in rows]))
        return parts


def _tex(text: str) -> str:
    """Escaped for pdfLaTeX, which knows accented letters but not Greek ones."""

    def escaped(character: str) -> str:
        if greek := re.fullmatch(r"GREEK SMALL LETTER (\w+)", unicodedata.name(character, "")):
            # Unicode spells it "lamda", and TeX has no omicron.
            return "o" if greek[1] == "OMICRON" else f"$\\{greek[1].lower()}$".replace("md", "mbd")
        return _LATEX.get(character, f"\\{character}" if character in "&%$#_{}" else character)

    return "".join(map(escaped, text))


def manuscript_tables(tables: Mapping[str, pd.DataFrame], names: Names) -> dict[str, Table]:
    """The typeset tables, by file name. Those of differences exist only with two models or more."""
    files = {"binned": "table1", "micro": "table2", "cafa": "cafa"}
    typeset = {files[name]: model_table(name, tables, names) for name in files if name in tables}
    if len(tables["differences"]):
        typeset["differences"] = difference_table(["binned", "micro"], tables, names)
        if "cafa" in tables:
            typeset["cafa_differences"] = difference_table(["cafa"], tables, names)
    return typeset


def model_table(
    name: str, tables: Mapping[str, pd.DataFrame], names: Names, paper: pd.Series | None = None
) -> Table:
    """The table `name`, with a row for each metric and bin and a column for each model.

    A figure is bold if its model is ahead of every other by more than noise.
    """
    results = tables[name].assign(bold=clear_leaders(tables[name], tables["differences"], name))

    def cell(row: pd.Series) -> Cell:
        published = _published(paper, (row["model"], row["metric"], row["bin"]))
        return Cell(*_number(row, "{:.3f}", "–"), row["bold"], published)

    return _table(results, _HEADINGS[name], "model", names, cell, names.instance)


def difference_table(kinds: list[str], tables: Mapping[str, pd.DataFrame], names: Names) -> Table:
    """The focus model minus each other model. Bold marks an interval that excludes 0."""
    focus = names.focus(tables["binned"]["model"])
    differences = differences_of(focus, tables["differences"])

    def cell(row: pd.Series) -> Cell:
        return Cell(*_number(row, "{:+z.3f}", " to "), bold=row["low"] > 0 or row["high"] < 0)

    chosen = differences[differences["table"].isin(kinds)]
    titles = {model: f"{names(focus)} − {names(model)}" for model in chosen["baseline"]}
    return _table(chosen, _HEADINGS[kinds[0]], "baseline", titles.__getitem__, cell, names.instance)


def stage_table(results: pd.DataFrame, names: Names) -> Table:
    """Stage II's table: a row for each model and metric, a column for raw, MAP, marginals, etc."""
    stages, rows = list(results["bin"].unique()), []
    for (model, metric), group in results.groupby(["model", "metric"], sort=False):
        form = "{:,.0f}" if metric in ("inconsistent", "time_limit_hits") else "{:.3f}"
        cells = {row["bin"]: Cell(*_number(row, form, "–")) for _, row in group.iterrows()}
        stubs = [names(model), METRIC_NAMES[metric], f"{group['labels'].iloc[0]:,}"]
        rows.append((stubs, [cells.get(stage, Cell("")) for stage in stages]))
    titles = [STAGE_NAMES.get(stage, stage) for stage in stages]
    return Table(["Model", "Metric", "Labels"], titles, rows)


def _table(
    results: pd.DataFrame,
    heading: str,
    across: str,
    title: Callable[[str], str],
    cell: Callable[[pd.Series], Cell],
    instance: str,
) -> Table:
    """A column for each value of `across`. Rows are bins, or namespaces if `heading` says so."""
    by_label = heading == _HEADINGS["binned"] or "instances" not in results
    count, columns = "labels" if by_label else "instances", list(results[across].unique())
    metrics = results["metric"].map(lambda metric: METRIC_NAMES.get(metric, metric))
    namespaces = results.get("namespace", metrics.str[:0]).str.replace("_", " ")
    within = (
        results["bin"].str.replace(r"(?<=\d)-", "–", regex=True).replace("micro", "all, pooled")
    )
    if heading == "Namespace":
        within = namespaces
    else:
        metrics = metrics.mask(namespaces != "", metrics + ", " + namespaces)
    rows = []
    for metric, same_metric in results.groupby(metrics, sort=False):
        for name, group in same_metric.groupby(within, sort=False):
            cells = {row[across]: cell(row) for _, row in group.iterrows()}
            stubs = [str(metric), str(name), f"{group[count].iloc[0]:,}"]
            rows.append((stubs, [cells.get(column, Cell("")) for column in columns]))
    counted = "Labels" if by_label else f"{instance.capitalize()}s"
    return Table(["Metric", heading, counted], list(map(title, columns)), rows)


def _number(row: pd.Series, form: str, between: str) -> tuple[str, str]:
    """The value and its interval, as text."""
    if pd.isna(row["value"]):
        return "n/a", ""
    numbers = row[["value", "low", "high"]].dropna()
    value, *ends = (form.format(number).replace("-", "−") for number in numbers)
    return value, between.join(ends)


def _published(paper: pd.Series | None, key: tuple[str, str, str]) -> str:
    if paper is None or key not in paper:
        return ""
    return f"{paper[key]:.3f}" if key[2] == "micro" else f"{paper[key]:.2f}"
