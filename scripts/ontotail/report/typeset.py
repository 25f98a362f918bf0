"""The paper's Tables 1 and 2, laid out once and written as TSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from ontotail.report.names import METRIC_NAMES, STAGE_NAMES, model_name

_FREQUENCY = "Training positives"
_LOWER_IS_BETTER = ("smin", "ece")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",  # at the start of a row, either would belong to the line break
}


@dataclass(frozen=True)
class Cell:
    value: str
    spread: str = ""
    bold: bool = False
    paper: str = ""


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
            value = bold.format(cell.value) if cell.bold else cell.value
            return f"{value} ({cell.spread})" if cell.spread else value

        header = [escape(name) for name in self.stubs + self.columns]
        return [header, *([*map(escape, stubs), *map(show, cells)] for stubs, cells in self.rows)]

    def frame(self) -> pd.DataFrame:
        """TSV has no bold, so a last column names the best."""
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
        lines = [
            " & ".join(row).replace("–", "--") + r" \\" for row in self.text(_tex, r"\textbf{{{}}}")
        ]
        begin = rf"\begin{{tabular}}{{{'l' * len(self.stubs)}{'c' * len(self.columns)}}}"
        parts = [begin, r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"]
        return "\n".join([*parts, r"\end{tabular}", ""])


def _tex(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}<>|\[*]", lambda match: _LATEX.get(match[0], "\\" + match[0]), text)


def model_table(
    results: pd.DataFrame, heading: str = _FREQUENCY, paper: pd.Series | None = None
) -> Table:
    """One row a metric and bin, one column a model, and the best of each row in bold."""

    def cells(group: pd.DataFrame) -> list[Cell]:
        rounded = group["value"].round(3)
        best = rounded.min() if group["metric"].iloc[0] in _LOWER_IS_BETTER else rounded.max()
        return [
            Cell(
                *_number(row, "{:.3f}", "–"),
                bold=rounded[index] == best,
                paper=_published(paper, (row["model"], row["metric"], row["bin"])),
            )
            for index, row in group.iterrows()
        ]

    return _table(results, heading, [model_name(name) for name in results["model"].unique()], cells)


def difference_table(differences: pd.DataFrame, heading: str = _FREQUENCY) -> Table:
    """The last model minus each other one, in bold where the interval is clear of zero."""

    def cells(group: pd.DataFrame) -> list[Cell]:
        return [
            Cell(*_number(row, "{:+z.3f}", " to "), bold=row["low"] > 0 or row["high"] < 0)
            for _, row in group.iterrows()
        ]

    last = differences[differences["model"] == differences["model"].iloc[-1]]
    return _table(
        last, heading, [f"− {model_name(name)}" for name in last["baseline"].unique()], cells
    )


def stage_table(results: pd.DataFrame) -> Table:
    """For each model and metric, a column for each way of treating its scores."""
    stages, rows = list(results["bin"].unique()), []
    for (model, metric), group in results.groupby(["model", "metric"], sort=False):
        form = "{:,.0f}" if metric in ("inconsistent", "time_limit_hits") else "{:.3f}"
        cells = {row["bin"]: Cell(*_number(row, form, "–")) for _, row in group.iterrows()}
        stubs = [model_name(model), METRIC_NAMES[metric], f"{group['labels'].iloc[0]:,}"]
        rows.append((stubs, [cells.get(stage, Cell("")) for stage in stages]))
    return Table(["Model", "Metric", "Labels"], [STAGE_NAMES[stage] for stage in stages], rows)


def _table(
    results: pd.DataFrame,
    heading: str,
    columns: list[str],
    cells: Callable[[pd.DataFrame], list[Cell]],
) -> Table:
    """Rows are bins, or namespaces where the table has them."""
    count = "labels" if heading == _FREQUENCY or "instances" not in results else "instances"
    within = "namespace" if heading == "Namespace" else "bin"
    rows = []
    for metric, same_metric in results.groupby("metric", sort=False):
        for name, group in same_metric.groupby(within, sort=False):
            shown = "all, pooled" if name == "micro" else re.sub(r"(?<=\d)-", "–", str(name))
            rows.append(([METRIC_NAMES[metric], shown, f"{group[count].iloc[0]:,}"], cells(group)))
    return Table(["Metric", heading, "Labels" if count == "labels" else "Proteins"], columns, rows)


def _number(row: pd.Series, form: str, between: str) -> tuple[str, str]:
    if pd.isna(row["value"]):
        return "n/a", ""
    ends = row[["low", "high"]].dropna()
    return form.format(row["value"]), between.join(map(form.format, ends))


def _published(paper: pd.Series | None, key: tuple[str, str, str]) -> str:
    if paper is None or key not in paper:
        return ""
    return f"{paper[key]:.3f}" if key[2] == "micro" else f"{paper[key]:.2f}"
